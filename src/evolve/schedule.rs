//! When maintenance runs. Each container queues its own next job, so one with nothing to do costs nothing.

use std::time::{Duration, Instant};

use memory_core::{Access, AutoEvolve, Json, Result, Time, pattern};
use serde_json::json;

use super::fade::expire;
use super::maintain;
use super::pass::{evolve_step, interval};
use crate::access;
use crate::jobs::schedule::{delay, retention, upkeep};
use crate::jobs::{self, ERASE, EVOLVE, EXPIRE, Job, Runner, TIDY};
use crate::pg::{self, Db};
use crate::store::{self, Progress};
use crate::write::Writer;

/// Constant writing puts a pass off by at most this many delays.
const MOST_DELAYS: i32 = 12;
/// A transaction starts no new step after this long, since writers wait for it.
const TURN: Duration = Duration::from_millis(50);

/// After a pass. The daily one is skipped for as long as it could change nothing.
pub(super) fn schedule_upkeep(writer: &Writer, progress: &Progress, due_since: Time) {
    let settings = writer.settings();
    let unranked = (progress.graph_changes > 0).then_some(writer.clock);
    let next = [unranked, progress.next_boundary, progress.next_fading].into_iter().flatten().min();
    if let Some(next) = next.filter(|_| settings.auto_evolve != AutoEvolve::Off) {
        upkeep(writer.db, writer.container, &EVOLVE, next.max(due_since + interval(settings)));
    }
    upkeep(writer.db, writer.container, &TIDY, writer.clock + retention(settings));
    // A write that overlapped the change of the setting has queued none.
    if settings.lifetime().is_some() && !store::retention::is_planned(writer.db, writer.container) {
        upkeep(writer.db, writer.container, &ERASE, writer.clock);
    }
}

/// Runs `work` for jobs of one container, with the time of its last write.
pub(super) fn step(runner: &Runner, jobs: &[Job], work: impl FnOnce(&mut Writer, Time) -> Result<()>) -> Result<()> {
    runner.transaction(|db| {
        let container = &jobs[0].container;
        let settings = access::container(db, container, Access::Write)?;
        maintain(db, container, &settings, work).map(drop)
    })
}

pub fn run_passes(runner: &Runner, jobs: &[Job]) -> Result<()> {
    step(runner, jobs, |writer, written_at| {
        let (now, settings) = (runner.now(), writer.settings());
        if settings.auto_evolve == AutoEvolve::Off {
            upkeep(writer.db, writer.container, &TIDY, writer.clock + retention(settings));
            return Ok(());
        }
        let quiet_at = written_at + delay(settings);
        if quiet_at > now
            && settings.auto_evolve == AutoEvolve::Delayed
            && jobs.iter().all(|job| job.payload == Json::default())
        {
            let since: Time = store::evolve::put_off(writer.db, writer.container, now).unwrap_or(now);
            let latest = since + delay(settings) * MOST_DELAYS;
            if latest > now {
                upkeep(writer.db, writer.container, &EVOLVE, quiet_at.min(latest));
                return Ok(());
            }
        }
        // Other containers get their turn between the steps of a long pass.
        let started = Instant::now();
        while evolve_step(writer, now, now)? {
            if started.elapsed() > TURN {
                jobs::enqueue(writer.db, writer.container, &EVOLVE, None, &Json::of(&json!({"continued": true})), now);
                break;
            }
        }
        Ok(())
    })
}

pub fn run_expiry(runner: &Runner, jobs: &[Job]) -> Result<()> {
    step(runner, jobs, |writer, _| {
        let now = runner.now();
        if expire(writer, now) && writer.settings().auto_evolve != AutoEvolve::Off {
            upkeep(writer.db, writer.container, &EVOLVE, now + delay(writer.settings()));
        }
        if let Some(next) = store::evolve::next_expiry(writer.db, writer.container) {
            upkeep(writer.db, writer.container, &EXPIRE, next);
        }
        Ok(())
    })
}

/// Deletes old events, recalls and finished jobs.
pub fn tidy(runner: &Runner, jobs: &[Job]) -> Result<()> {
    runner.transaction(|db| {
        let (container, now) = (&jobs[0].container, runner.now());
        let settings = access::container(db, container, Access::Write)?;
        store::evolve::tidy(db, container, now - retention(&settings));
        if let Some(oldest) = store::evolve::oldest_log(db, container) {
            upkeep(
                db,
                container,
                &TIDY,
                (oldest + retention(&settings)).max(now + interval(&settings).min(retention(&settings))),
            );
        }
        Ok(())
    })
}

/// In two statements, because the log is this node's and the container may be another's.
pub(super) fn take_uses(db: &Db, container: &str, now: Time) {
    if let Some((ids, uses, times)) = store::evolve::take_uses(db, container, now) {
        store::evolve::fold_uses(db, container, &ids, &uses, &times);
    }
}

/// Folds the uses that searches have logged into the memories. A container that is being written to can wait.
pub fn fold_uses(runner: &Runner) -> Result<bool> {
    let mut cursor = String::new();
    let fold = |db: &Db, container: &str| {
        if store::evolve::hold_quietly(db, container) {
            take_uses(db, container, runner.now());
            let settings = access::container(db, container, Access::Read)?;
            if settings.log_recalls {
                upkeep(db, container, &TIDY, runner.now() + retention(&settings));
            }
        } else if !store::evolve::exists(db, container) {
            store::erase::all_uses(db, container);
        }
        Ok(())
    };
    let mut outcome = Ok(false);
    while let Some(container) = runner.transaction(|db| Ok(store::evolve::used_containers(db, &cursor)))? {
        // One that fails, because its node is down, does not hold up the rest.
        if let Err(error) = runner.transaction(|db| fold(db, &container)) {
            outcome = Err(error);
        }
        cursor = container;
    }
    outcome
}

/// After `changes` to the settings of these containers: maintenance that was put off under the old ones may be due.
pub fn reschedule(db: &Db, containers: &str, changes: &Json) -> Result<()> {
    const WORDS: [&str; 6] = ["evolve", "decay", "retention", "consolidation", "infer", "single_valued"];
    let changed: serde_json::Map<String, serde_json::Value> = changes.parse_object("settings")?;
    if changed.keys().any(|name| WORDS.iter().any(|word| name.contains(word))) {
        let now = pg::clock();
        let waiting = match containers.strip_suffix('*') {
            Some(prefix) => store::evolve::waiting_to_tidy(db, prefix, now),
            None => vec![containers.to_owned()],
        };
        for container in waiting.iter().filter(|container| store::evolve::hurry(db, container, now) > 0) {
            upkeep(db, container, &EVOLVE, now);
        }
    }
    if changed.contains_key("erase_after_days") {
        let (first, last) = pattern::bounds(containers);
        for listed in store::containers::between(db, first, &last) {
            upkeep(db, &listed.container, &ERASE, pg::clock());
        }
    }
    Ok(())
}
