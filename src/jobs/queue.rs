//! The rows of the queue. Delivery is at least once: an attempt is committed before the work starts.

use chrono::TimeDelta;
use memory_core::{Json, Time};
use uuid::Uuid;

use super::{Job, Kind, Lane, Outcome, kind_named, kinds_in, wake};
use crate::pg::{self, Db};
use crate::queries::jobs as sql;
use crate::write::new_id;

/// A job whose process is gone is taken back at once. This is for one whose process lives and has stopped working.
const LEASE: TimeDelta = TimeDelta::minutes(30);
const FIRST_DELAY_SECONDS: i64 = 5;
const LONGEST_DELAY_SECONDS: i64 = 3600;
const STOPPED: &str = "the process that was running it stopped";

/// Queues a job, unless the same one is still waiting for its first try: that then runs at the earlier of the times.
/// `payload` must be small, and hold none of a user's words.
pub fn enqueue(db: &Db, container: &str, kind: &Kind, subject: Option<Uuid>, payload: &Json, run_at: Time) {
    db.run(&sql::ENQUEUE, &[&container, &new_id(), &kind.name, &subject.unwrap_or_default(), payload, &run_at]);
    wake(kind.lane, run_at);
}

/// Queues failed jobs again, and returns how many.
pub fn retry(db: &Db, container: &str, id: Option<Uuid>) -> usize {
    let kinds: Vec<String> = db.column(&sql::RETRY, &[&container, &id]);
    kinds.iter().filter_map(|name| kind_named(name)).for_each(|kind| wake(kind.lane, pg::clock()));
    kinds.len()
}

#[derive(Default)]
pub struct Backlog {
    pub due: i64,
    pub failed: i64,
    /// Since when the oldest due job has waited.
    pub since: Option<Time>,
}

pub fn backlog(db: &Db, counts: impl Fn(&str) -> bool) -> Backlog {
    let mut all = Backlog::default();
    db.each(&sql::BACKLOG, &[&kinds_in(&Lane::ALL)], |row| {
        if counts(&row.get::<String>(c"container")) {
            all.due += row.get::<i64>(c"due");
            all.failed += row.get::<i64>(c"failed");
            all.since = all.since.into_iter().chain(row.get::<Option<Time>>(c"since")).min();
        }
    });
    all
}

pub(super) fn earliest(db: &Db, lanes: &[Lane]) -> Option<Time> {
    db.on_each_shard(|db| db.value(&sql::EARLIEST, &[&kinds_in(lanes)])).into_iter().flatten().min()
}

/// The first container after `after` with a due job, and the kind of its oldest.
pub(super) fn next_container(db: &Db, after: &str, lanes: &[Lane], now: Time) -> Option<(String, &'static Kind)> {
    let read = |row: &pg::Row| (row.get(c"container"), row.get::<String>(c"kind"));
    let firsts = db.on_each_shard(|db| db.first(&sql::NEXT_CONTAINER, &[&after, &now, &kinds_in(lanes)], read));
    let (container, kind) = firsts.into_iter().flatten().min()?;
    Some((container, kind_named(&kind)?))
}

/// Oldest first.
pub(super) fn claim(db: &Db, container: &str, kind: &'static Kind, now: Time) -> Vec<Job> {
    let mut jobs = db.all(&sql::CLAIM, &[&container, &kind.name, &now, &kind.batch, &(now + LEASE)], |row| Job {
        container: container.to_owned(),
        id: row.get(c"id"),
        subject: Some(row.get::<Uuid>(c"subject")).filter(|subject| !subject.is_nil()),
        payload: row.get(c"payload"),
        created_at: row.get(c"created_at"),
        attempt: row.get(c"attempts"),
        claim: row.get(c"claims"),
        kind,
    });
    jobs.sort_by_key(|job| (job.created_at, job.id));
    // Its last attempt never reported back, so it may be what brings its process down.
    for job in jobs.extract_if(.., |job| job.attempt > kind.attempts) {
        db.run(&sql::SETTLE, &[&container, &job.id, &job.claim, &"failed", &None::<Time>, &Some(STOPPED), &1]);
    }
    jobs
}

pub(super) fn take_back_abandoned(db: &Db, now: Time) {
    let read = |row: &pg::Row| (row.get::<String>(c"container"), row.get::<Uuid>(c"id"), row.get::<u32>(c"claims"));
    for (container, id, claim) in db.on_each_shard(|db| db.all(&sql::ABANDONED, &[], read)).concat() {
        db.run(&sql::SETTLE, &[&container, &id, &claim, &"queued", &Some(now), &Some(STOPPED), &0]);
    }
}

/// False if the claim is not the job's latest, or the job is settled or gone.
pub(super) fn settle(db: &Db, job: &Job, outcome: &Outcome, now: Time) -> bool {
    let (status, run_at, error) = match outcome {
        Outcome::Done => ("done", None, None),
        Outcome::Later(at, reason) => ("queued", Some((*at).max(now + TimeDelta::milliseconds(1))), reason.as_ref()),
        Outcome::Error(error) if job.attempt < job.kind.attempts => ("queued", Some(now + delay(job)), Some(error)),
        Outcome::Error(error) | Outcome::Failed(error) => ("failed", None, Some(error)),
    };
    let refund = i32::from(matches!(outcome, Outcome::Later(..)));
    let error = error.map(|error| error.replace('\0', ""));
    if db.run(&sql::SETTLE, &[&job.container, &job.id, &job.claim, &status, &run_at, &error, &refund]) == 0 {
        return false;
    }
    if let Some(run_at) = run_at {
        let subject = job.subject.unwrap_or_default();
        db.run(&sql::DROP_TWINS, &[&job.container, &job.id, &subject, &job.kind.name, &job.payload]);
        wake(job.kind.lane, run_at);
    }
    true
}

/// Four times longer after each attempt, and up to a quarter more so that jobs that failed together spread out.
fn delay(job: &Job) -> TimeDelta {
    let seconds = (FIRST_DELAY_SECONDS << (2 * (job.attempt.clamp(1, 10) - 1))).min(LONGEST_DELAY_SECONDS);
    TimeDelta::milliseconds(seconds * (1000 + i64::from(job.id.as_bytes()[15])))
}
