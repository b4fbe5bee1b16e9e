//! The rows of the queue. Delivery is at least once: an attempt is committed before the work starts.

use chrono::TimeDelta;
use memory_core::{Json, Time};
use uuid::Uuid;

use super::kinds::kind_named;
use super::{Job, Kind, Lane, Outcome, kinds_in, wake};
use crate::pg::{self, Db};
use crate::store::{self, ClaimedJob};

/// A job whose process is gone is taken back at once. This is for one whose process lives and has stopped working.
const LEASE: TimeDelta = TimeDelta::minutes(30);
const FIRST_DELAY_SECONDS: i64 = 5;
const LONGEST_DELAY_SECONDS: i64 = 3600;
const STOPPED: &str = "the process that was running it stopped";

/// Queues a job, unless the same one is still waiting for its first try: that then runs at the earlier of the times.
/// `payload` must be small, and hold none of a user's words.
pub fn enqueue(db: &Db, container: &str, kind: &Kind, subject: Option<Uuid>, payload: &Json, run_at: Time) {
    store::jobs::enqueue(db, container, store::new_id(), kind.name, subject.unwrap_or_default(), payload, run_at);
    wake(kind.lane, run_at);
}

/// Queues failed jobs again, and returns how many.
pub fn retry(db: &Db, container: &str, id: Option<Uuid>) -> usize {
    let kinds: Vec<String> = store::jobs::retry(db, container, id);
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
    for (due, failed, since, container) in store::jobs::backlog(db, &kinds_in(&Lane::ALL)) {
        if counts(&container) {
            all.due += due;
            all.failed += failed;
            all.since = all.since.into_iter().chain(since).min();
        }
    }
    all
}

pub fn earliest(db: &Db, lanes: &[Lane]) -> Option<Time> {
    db.on_each_shard(|db| store::jobs::earliest(db, &kinds_in(lanes))).into_iter().flatten().min()
}

/// The first container after `after` with a due job, and the kind of its oldest.
pub(super) fn next_container(db: &Db, after: &str, lanes: &[Lane], now: Time) -> Option<(String, &'static Kind)> {
    let firsts = db.on_each_shard(|db| store::jobs::next_container(db, after, now, &kinds_in(lanes)));
    let (container, kind) = firsts.into_iter().flatten().min()?;
    Some((container, kind_named(&kind)?))
}

/// Oldest first.
pub(super) fn claim(db: &Db, container: &str, kind: &'static Kind, now: Time) -> Vec<Job> {
    let job = |row: ClaimedJob| Job {
        container: container.to_owned(),
        id: row.id,
        subject: Some(row.subject).filter(|subject| !subject.is_nil()),
        payload: row.payload,
        created_at: row.created_at,
        attempt: row.attempts,
        claim: row.claims,
        kind,
    };
    let claimed = store::jobs::claim(db, container, kind.name, now, kind.batch, now + LEASE, STOPPED);
    let mut jobs: Vec<Job> = claimed.into_iter().map(job).collect();
    jobs.sort_by_key(|job| (job.created_at, job.id));
    // Its last attempt never reported back, so it may be what brings its process down.
    for job in jobs.extract_if(.., |job| job.attempt > kind.attempts) {
        store::jobs::settle(db, container, job.id, job.claim, "failed", None, Some(STOPPED), 1);
    }
    jobs
}

pub(super) fn take_back_abandoned(db: &Db, now: Time) {
    for (container, id, claim) in db.on_each_shard(store::jobs::abandoned).concat() {
        store::jobs::settle(db, &container, id, claim, "queued", Some(now), Some(STOPPED), 0);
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
    if store::jobs::settle(db, &job.container, job.id, job.claim, status, run_at, error.as_deref(), refund) == 0 {
        return false;
    }
    if let Some(run_at) = run_at {
        let subject = job.subject.unwrap_or_default();
        store::jobs::drop_twins(db, &job.container, job.id, subject, job.kind.name, &job.payload);
        wake(job.kind.lane, run_at);
    }
    true
}

/// Four times longer after each attempt, and up to a quarter more so that jobs that failed together spread out.
fn delay(job: &Job) -> TimeDelta {
    let seconds = (FIRST_DELAY_SECONDS << (2 * (job.attempt.clamp(1, 10) - 1))).min(LONGEST_DELAY_SECONDS);
    TimeDelta::milliseconds(seconds * (1000 + i64::from(job.id.as_bytes()[15])))
}
