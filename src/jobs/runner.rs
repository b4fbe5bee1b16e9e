//! Running due jobs, the same way in a worker and in `mem_work`.

use std::cell::Cell;
use std::time::{Duration, Instant};

use memory_core::{Code, Result, Time};

use super::{Handler, Job, Kind, Lane, Outcome, queue};
use crate::pg::{self, Db, Transactions};

const HOOK_INTERVAL: Duration = Duration::from_secs(1);

/// What there is to do.
pub struct Duties {
    pub handlers: &'static [(&'static Kind, Handler)],
    /// Run at the start of each round, and every second in a long one. Each returns whether it has more to do at once.
    pub hooks: &'static [fn(&Runner) -> Result<bool>],
}

pub struct Runner<'a> {
    duties: &'static Duties,
    transactions: &'a Transactions,
    /// A worker's lane. `mem_work` serves them all.
    lane: Option<Lane>,
    /// Whether to run a container's jobs.
    serves: &'a dyn Fn(&str) -> bool,
    not_before: Option<Time>,
    round_began: Cell<Time>,
}

impl<'a> Runner<'a> {
    pub fn of_worker(transactions: &'a Transactions, duties: &'static Duties, lane: Lane) -> Self {
        Runner { lane: Some(lane), ..Runner::new(transactions, duties, &|_| true, None) }
    }

    /// With `at`, it acts as if that time had come.
    pub fn new(
        transactions: &'a Transactions,
        duties: &'static Duties,
        serves: &'a dyn Fn(&str) -> bool,
        at: Option<Time>,
    ) -> Self {
        Runner { duties, transactions, lane: None, serves, not_before: at, round_began: Cell::new(pg::clock()) }
    }

    /// The time by which jobs are due.
    pub fn now(&self) -> Time {
        self.not_before.map_or_else(pg::clock, |at| at.max(pg::clock()))
    }

    /// Runs `work` with access to everything, and commits. Any error rolls it back and is returned.
    pub fn transaction<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        pg::poll();
        self.transactions.run(|| Db::write(work))
    }

    /// Settles a job, in the transaction that stores its result. If this returns false, the job was erased or has
    /// been claimed again since: store nothing.
    #[must_use]
    pub fn finish(&self, db: &Db, job: &Job, outcome: &Outcome) -> bool {
        queue::settle(db, job, outcome, self.now())
    }

    pub fn round_began(&self) -> Time {
        self.round_began.get()
    }

    pub fn serves(&self, container: &str) -> bool {
        (self.serves)(container)
    }

    /// Gives one batch to each container that has due jobs, so that a long queue in one delays no other.
    /// Returns whether another round may find more.
    pub fn round(&self) -> Result<bool> {
        let lanes = self.lane.as_ref().map_or(&Lane::ALL[..], std::slice::from_ref);
        self.round_began.set(self.now());
        let mut has_more = self.run_hooks();
        let mut hooks_ran = Instant::now();
        let earliest = self.transaction(|db| {
            queue::take_back_abandoned(db, self.now());
            Ok(queue::earliest(db, lanes))
        })?;
        if earliest.is_none_or(|at| at > self.now()) {
            return Ok(has_more);
        }

        let mut cursor = String::new();
        let mut gathered: Vec<Job> = Vec::new();
        let claim_next = |db: &Db, after: &str| {
            let (container, kind) = queue::next_container(db, after, lanes, self.now())?;
            let jobs = if self.serves(&container) { queue::claim(db, &container, kind, self.now()) } else { vec![] };
            Some((container, kind, jobs))
        };
        while let Some((container, kind, jobs)) = self.transaction(|db| Ok(claim_next(db, &cursor)))? {
            cursor = container;
            has_more |= !jobs.is_empty();
            if kind.lane == Lane::Network {
                gathered.extend(jobs);
                if gathered.len() >= kind.batch as usize {
                    self.run_gathered(&mut gathered)?;
                }
            } else if !jobs.is_empty() {
                self.run(kind, &jobs)?;
            }
            if hooks_ran.elapsed() > HOOK_INTERVAL {
                has_more |= self.run_hooks();
                hooks_ran = Instant::now();
            }
        }
        self.run_gathered(&mut gathered)?;
        Ok(has_more)
    }

    /// Network jobs of many containers run together, so that their requests can overlap.
    fn run_gathered(&self, jobs: &mut Vec<Job>) -> Result<()> {
        jobs.sort_by_key(|job| job.kind.name);
        let gathered = std::mem::take(jobs);
        gathered.chunk_by(|one, next| one.kind.name == next.kind.name).try_for_each(|jobs| self.run(jobs[0].kind, jobs))
    }

    fn run(&self, kind: &Kind, jobs: &[Job]) -> Result<()> {
        if self.lane.is_some() {
            pg::report_activity(Some(kind.name));
        }
        let handlers = self.duties.handlers;
        let (_, handle) = handlers.iter().find(|(own, _)| own.name == kind.name).expect("each kind has a handler");
        let outcome = match pg::catching(|| handle(self, jobs)) {
            Ok(()) => Outcome::Done,
            Err(error) => Outcome::after(error, self.now()),
        };
        let settle_all = |db: &Db| {
            jobs.iter().for_each(|job| _ = self.finish(db, job, &outcome));
            Ok(())
        };
        match self.transaction(settle_all) {
            // Something that is erasing these jobs holds them. If it rolls back, the next round takes them back.
            Err(error) if error.code == Code::Stale => Ok(()),
            settled => settled,
        }
    }

    fn run_hooks(&self) -> bool {
        let run = |hook: &fn(&Runner) -> Result<bool>| {
            pg::catching(|| hook(self)).unwrap_or_else(|error| {
                pgrx::warning!("memory maintenance failed: {error}");
                false
            })
        };
        self.lane != Some(Lane::Network) && self.duties.hooks.iter().map(run).fold(false, |any, more| any | more)
    }
}
