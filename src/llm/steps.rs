//! What every job that calls an endpoint does: plan in one transaction, call with none open, and store in another.

use memory_core::{Access, Code, Error, Result, Settings};
use memory_llm::{Endpoint, Failure, Fault};

use crate::endpoints::{self, Answer, Ask, Calls, Pause, Stored};
use crate::jobs::{Cursor, Job, Outcome, Runner};
use crate::pg::{self, Db};
use crate::write::Writer;
use crate::{access, evolve, store};

/// A reply has been paid for, so it waits for a busy container this many times over.
const LOCK_TRIES: usize = 80;

pub type Planned<S> = (<S as Step>::Plan, Vec<Ask<'static, <S as Step>::Reply>>);

pub trait Step: Sized {
    /// What the requests were made from.
    type Plan;
    type Reply;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>>;

    /// Up to `share` requests. Without an endpoint, none.
    fn plan(
        db: &Db,
        job: &Job,
        settings: &Settings,
        endpoint: Option<&Endpoint>,
        share: usize,
    ) -> Result<Planned<Self>>;

    /// Stores the first of the replies asked for, perhaps all. Anything may have changed since the plan.
    fn store(writer: &mut Writer, job: &Job, plan: &Self::Plan, replies: &[Self::Reply]) -> Result<()>;

    /// Whether the first request held several items, of which only one may be at fault.
    fn can_split(_: &Self::Plan) -> bool {
        false
    }

    /// Lets the rest of the work go on without the first request's.
    fn skip(_: &Db, _: &Job, _: &Self::Plan) {}
}

pub fn run_each<S: Step>(runner: &Runner, jobs: &[Job]) -> Result<()> {
    run::<S>(runner, jobs.iter().collect())
}

pub fn run_from_cursor<S: Step>(runner: &Runner, jobs: &[Job]) -> Result<()> {
    run::<S>(runner, Cursor::earliest(jobs))
}

/// The jobs may be of several containers. Those that share an endpoint go in waves that keep it busy.
fn run<S: Step>(runner: &Runner, mut jobs: Vec<&Job>) -> Result<()> {
    while let Some(task) = jobs.first().map(|job| job.kind.name) {
        let Wave { stored, plans, asks } = runner.transaction(|db| Wave::<S>::take(runner, db, &mut jobs))?;
        let mut answers = Vec::new();
        let mut pause = None;
        if let Some(stored) = stored.as_ref().filter(|_| !asks.is_empty()) {
            let mut calls = Calls::new(&stored.endpoint, task);
            answers = calls.ask(asks, &mut pg::poll);
            let outage = answers.iter().filter_map(|answer| answer.as_ref().err()).find(|failure| is_outage(failure));
            pause = outage.map(|failure| stored.pause_for(failure, runner.now()));
            // The replies matter more than the counts, so an administrator's lock on the endpoint is no error.
            _ = runner.transaction(|db| {
                note(db, stored, &calls, pause.as_ref(), runner);
                Ok(())
            });
        }
        let mut answers = answers.into_iter();
        for (job, plan, count) in plans {
            let own: Vec<_> = answers.by_ref().take(count).collect();
            let settled = settle::<S>(runner, job, &plan, own, stored.as_ref().zip(pause.as_ref()));
            if let Err(error) = settled {
                let outcome = Outcome::after(error, runner.now());
                runner.transaction(|db| Ok(runner.finish(db, job, &outcome)))?;
            }
        }
    }
    Ok(())
}

fn is_outage(failure: &Failure) -> bool {
    matches!(failure.fault, Fault::Unavailable | Fault::Misconfigured)
}

fn note(db: &Db, stored: &Stored, calls: &Calls, pause: Option<&Pause>, runner: &Runner) {
    let name = &stored.endpoint.name;
    calls.record(db);
    match pause {
        Some(Pause { until, reason, is_misconfigured, .. }) => {
            store::endpoints::pause(db, name, runner.now(), *until, reason, *is_misconfigured);
        }
        None if stored.pause.is_some() => endpoints::resume(db, name),
        None => {}
    }
}

fn waiting(stored: &Stored, pause: &Pause) -> Outcome {
    Outcome::Later(pause.until, Some(format!("endpoint \"{}\": {}", stored.endpoint.name, pause.reason)))
}

struct Wave<'j, S: Step> {
    stored: Option<Stored>,
    /// Each with the number of its requests.
    plans: Vec<(&'j Job, S::Plan, usize)>,
    asks: Vec<Ask<'static, S::Reply>>,
}

impl<'j, S: Step> Wave<'j, S> {
    /// Takes out of `jobs` the first, and as many as suit of those with the same endpoint.
    fn take(runner: &Runner, db: &Db, jobs: &mut Vec<&'j Job>) -> Result<Self> {
        let look_up = |job: &Job| {
            let settings = access::container(db, &job.container, Access::Read)?;
            Ok((S::endpoint(db, job, &settings)?, settings))
        };
        let name = |stored: &Option<Stored>| {
            stored.as_ref().map(|stored| (stored.endpoint.name.clone(), stored.endpoint.hides_secrets))
        };
        let mut wave = Wave { stored: look_up(jobs[0])?.0, plans: Vec::new(), asks: Vec::new() };
        let endpoint = wave.stored.as_ref().map(|stored| &stored.endpoint);
        let width = endpoint.map_or(1, Endpoint::concurrency);
        let mut members = Vec::new();
        let mut at = 0;
        while at < jobs.len() && members.len() < width {
            match look_up(jobs[at])? {
                (own, settings) if members.is_empty() || name(&own) == name(&wave.stored) => {
                    members.push((jobs.remove(at), settings));
                }
                _ => at += 1,
            }
        }
        let share = width.div_ceil(members.len());
        for (job, settings) in members {
            if let Some((stored, pause)) = wave.stored.as_ref().and_then(|s| Some((s, s.paused_at(runner.now())?))) {
                _ = runner.finish(db, job, &waiting(stored, pause));
                continue;
            }
            let (plan, asks) = S::plan(db, job, &settings, endpoint, share)?;
            wave.plans.push((job, plan, asks.len()));
            wave.asks.extend(asks);
        }
        Ok(wave)
    }
}

/// Replies are stored in order, up to the first failure: of two things said at one time, the later has to win.
fn settle<S: Step>(
    runner: &Runner,
    job: &Job,
    plan: &S::Plan,
    answers: Vec<Answer<S::Reply>>,
    outage: Option<(&Stored, &Pause)>,
) -> Result<()> {
    if let Some(Err(failure)) = answers.first() {
        let outcome = match outage.filter(|_| is_outage(failure)) {
            Some((stored, pause)) => waiting(stored, pause),
            None if job.attempt < job.kind.attempts && (failure.fault != Fault::Rejected || S::can_split(plan)) => {
                Outcome::Error(failure.to_string())
            }
            None => Outcome::Failed(failure.to_string()),
        };
        return runner.transaction(|db| {
            if runner.finish(db, job, &outcome) && matches!(outcome, Outcome::Failed(_)) {
                S::skip(db, job, plan);
            }
            Ok(())
        });
    }
    let replies: Vec<S::Reply> = answers.into_iter().map_while(|answer| answer.ok()).collect();
    let store = || {
        evolve::write_in_job(runner, &job.container, |writer| match runner.finish(writer.db, job, &Outcome::Done) {
            true => S::store(writer, job, plan, &replies),
            false => Ok(()),
        })
    };
    let mut tries = 1;
    loop {
        match store() {
            Err(Error { code: Code::Stale, .. }) if tries < LOCK_TRIES && !replies.is_empty() => tries += 1,
            stored => return stored.map(drop),
        }
    }
}
