//! When maintenance runs. Each container queues its own next job, so one with nothing to do costs nothing.

use std::time::{Duration, Instant};

use chrono::TimeDelta;
use memory_core::{Access, AutoEvolve, Json, Result, Settings, Time};
use serde_json::json;

use super::maintain;
use super::pass::{Progress, interval};
use crate::access;
use crate::jobs::{self, Job, Kind, Lane, Runner};
use crate::pg::{self, Db, Record, ToSql};
use crate::queries::{erase, evolve as sql};
use crate::write::Writer;

/// Constant writing puts a pass off by at most this many delays.
const MOST_DELAYS: i32 = 12;
/// A transaction starts no new step after this long, since writers wait for it.
const TURN: Duration = Duration::from_millis(50);

pub static EVOLVE: Kind = Kind { name: "evolve", lane: Lane::Local, batch: 8, attempts: 5, run: evolve };
pub static EXPIRE: Kind = Kind { name: "expire", lane: Lane::Local, batch: 8, attempts: 5, run: expire };
pub static TIDY: Kind = Kind { name: "tidy", lane: Lane::Local, batch: 8, attempts: 5, run: tidy };

fn delay(settings: &Settings) -> TimeDelta {
    TimeDelta::milliseconds((settings.evolve_delay_seconds * 1000.0) as i64)
}

fn retention(settings: &Settings) -> TimeDelta {
    TimeDelta::milliseconds((settings.retention_days * 86_400_000.0) as i64)
}

fn enqueue(db: &Db, container: &str, kind: &Kind, at: Time) {
    jobs::enqueue(db, container, kind, None, &Json::default(), at);
}

impl Writer<'_> {
    pub(super) fn schedule_pass(&mut self) -> Result<()> {
        if self.db.value::<bool>(&sql::EXISTS, &[&self.container]).is_none() {
            return Ok(());
        }
        match self.settings().auto_evolve {
            AutoEvolve::Delayed => enqueue(self.db, self.container, &EVOLVE, self.clock + delay(self.settings())),
            AutoEvolve::Immediate => return self.evolve(pg::now()),
            AutoEvolve::Off => enqueue(self.db, self.container, &TIDY, self.clock + retention(self.settings())),
        }
        Ok(())
    }

    pub(super) fn schedule_expiry(&self, at: Time) {
        enqueue(self.db, self.container, &EXPIRE, at);
    }

    /// After a pass. The daily one is skipped for as long as it could change nothing.
    pub(super) fn schedule_upkeep(&self, progress: &Progress) {
        let settings = self.settings();
        let unranked = (progress.graph_changes > 0).then_some(self.clock);
        let next = [unranked, progress.next_boundary, progress.next_fading].into_iter().flatten().min();
        if let Some(next) = next.filter(|_| settings.auto_evolve != AutoEvolve::Off) {
            enqueue(
                self.db,
                self.container,
                &EVOLVE,
                next.max(self.changes.due_since.unwrap_or(self.clock) + interval(settings)),
            );
        }
        enqueue(self.db, self.container, &TIDY, self.clock + retention(settings));
    }
}

/// Runs `work` for jobs of one container, with the time of its last write.
fn step(runner: &Runner, jobs: &[Job], work: impl FnOnce(&mut Writer, Time) -> Result<()>) -> Result<()> {
    runner.transaction(|db| {
        let container = &jobs[0].container;
        let settings = access::container(db, container, Access::Write)?;
        maintain(db, container, &settings, |writer, written_at| {
            writer.changes.due_since = Some(runner.now());
            work(writer, written_at)
        })
        .map(drop)
    })
}

fn evolve(runner: &Runner, jobs: &[Job]) -> Result<()> {
    step(runner, jobs, |writer, written_at| {
        let (now, settings) = (runner.now(), writer.settings());
        if settings.auto_evolve == AutoEvolve::Off {
            enqueue(writer.db, writer.container, &TIDY, writer.clock + retention(settings));
            return Ok(());
        }
        let quiet_at = written_at + delay(settings);
        if quiet_at > now
            && settings.auto_evolve == AutoEvolve::Delayed
            && jobs.iter().all(|job| job.payload == Json::default())
        {
            let since: Time = writer.db.value(&sql::PUT_OFF, &[&writer.container, &now]).unwrap_or(now);
            let latest = since + delay(settings) * MOST_DELAYS;
            if latest > now {
                enqueue(writer.db, writer.container, &EVOLVE, quiet_at.min(latest));
                return Ok(());
            }
        }
        // Other containers get their turn between the steps of a long pass.
        let started = Instant::now();
        while writer.evolve_step(now)? {
            if started.elapsed() > TURN {
                jobs::enqueue(writer.db, writer.container, &EVOLVE, None, &Json::of(&json!({"continued": true})), now);
                break;
            }
        }
        Ok(())
    })
}

fn expire(runner: &Runner, jobs: &[Job]) -> Result<()> {
    step(runner, jobs, |writer, _| {
        let now = runner.now();
        if writer.expire(now) && writer.settings().auto_evolve != AutoEvolve::Off {
            enqueue(writer.db, writer.container, &EVOLVE, now + delay(writer.settings()));
        }
        if let Some(next) = writer.db.value(&sql::NEXT_EXPIRY, &[&writer.container]) {
            writer.schedule_expiry(next);
        }
        Ok(())
    })
}

/// Deletes old events, recalls and finished jobs.
fn tidy(runner: &Runner, jobs: &[Job]) -> Result<()> {
    runner.transaction(|db| {
        let (container, now) = (&jobs[0].container, runner.now());
        let settings = access::container(db, container, Access::Write)?;
        db.run(&sql::TIDY, &[container, &(now - retention(&settings))]);
        if let Some(oldest) = db.value::<Time>(&sql::OLDEST_LOG, &[container]) {
            enqueue(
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
    for used in db.all(&sql::TAKE_USES, &[&container, &now], pg::Row::copy) {
        db.run(&sql::FOLD_USES, &[&[&container as &dyn ToSql], &used.columns()[..]].concat());
    }
}

/// Folds the uses that searches have logged into the memories. A container that is being written to can wait.
pub fn fold_uses(runner: &Runner) -> Result<bool> {
    let mut cursor = String::new();
    let fold = |db: &Db, container: &str| {
        if db.value::<bool>(&sql::HOLD_QUIETLY, &[&container]).is_some() {
            take_uses(db, container, runner.now());
            let settings = access::container(db, container, Access::Read)?;
            if settings.log_recalls {
                enqueue(db, container, &TIDY, runner.now() + retention(&settings));
            }
        } else if db.value::<bool>(&sql::EXISTS, &[&container]).is_none() {
            db.run(&erase::ALL_USES, &[&container]);
        }
        Ok(())
    };
    let mut outcome = Ok(false);
    while let Some(container) = runner.transaction(|db| Ok(db.value::<String>(&sql::USED_CONTAINERS, &[&cursor])))? {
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
            Some(prefix) => db.column(&sql::WAITING_TO_TIDY, &[&prefix, &now]),
            None => vec![containers.to_owned()],
        };
        for container in waiting.iter().filter(|container| db.run(&sql::HURRY, &[container, &now]) > 0) {
            enqueue(db, container, &EVOLVE, now);
        }
    }
    Ok(())
}
