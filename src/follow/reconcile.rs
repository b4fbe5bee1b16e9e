//! Finding what the triggers did not see, by comparing a table with what is known of it, a page at a time.

use chrono::TimeDelta;
use memory_core::{Code, Error, Json, Result, Time};
use pgrx::pg_sys::Oid;
use uuid::Uuid;

use super::source::{KEYS_PER_PAGE, Table};
use super::sync::is_in_step;
use super::{Follow, load};
use crate::jobs::{Lane, Runner, wake};
use crate::pg::Db;
use crate::store::{self, KnownRow};

const INTERVAL: TimeDelta = TimeDelta::hours(6);

/// Takes the table as it is now, and begins to compare.
pub(super) fn restart(db: &Db, id: Uuid, now: Time) {
    store::follow::note_shape(db, id);
    store::follow::restart(db, id, now + INTERVAL);
}

/// Begins a comparison for each table whose turn it is, or whose key, partitions or triggers have changed.
pub(super) fn begin_due(runner: &Runner) -> Result<()> {
    let reshaped = runner.transaction(|db| {
        store::follow::note_dropped_tables(db);
        for id in store::follow::due_for_check(db, runner.now()) {
            store::follow::restart(db, id, runner.now() + INTERVAL);
        }
        Ok(store::follow::reshaped(db))
    })?;
    for id in reshaped {
        attempt(runner, id, |db, follow| {
            Table::open(db, follow.source, follow.role)?.require_followable(follow.role)?;
            store::follow::set_triggers(db, id, follow.source, !follow.is_stopped);
            restart(db, id, runner.now());
            Ok(true)
        })?;
    }
    Ok(())
}

/// A table that an expression reads has changed. Which rows that bears on, only a comparison can tell.
pub(super) fn after_change_elsewhere(db: &Db, id: Uuid, follow: Option<Follow>) {
    match follow.filter(|follow| !follow.is_stopped) {
        Some(_) => store::follow::hasten_check(db, id),
        None => store::follow::set_watchers(db, id, Oid::INVALID, &Json::default()),
    }
}

/// Compares one more page of each table: its own rows first, then the known ones. False if there were none.
pub(super) fn compare_pages(runner: &Runner) -> Result<bool> {
    let mut has_compared = false;
    for id in runner.transaction(|db| Ok(store::follow::scans(db)))? {
        has_compared |= attempt(runner, id, |db, follow| {
            store::follow::lock(db);
            match store::follow::scanned_to(db, id) {
                Some(after) => scan_table(db, follow, &after),
                None => check_known(db, follow),
            }
            .map(|()| true)
        })?;
    }
    Ok(has_compared)
}

/// A failure shows in `memory.follows`, and is tried again.
fn attempt(runner: &Runner, id: Uuid, work: impl FnOnce(&Db, &Follow) -> Result<bool>) -> Result<bool> {
    let outcome = runner.transaction(|db| load(db, id)?.map_or(Ok(false), |follow| work(db, &follow)));
    outcome.or_else(|error| {
        runner.transaction(|db| {
            if error.code != Code::Stale {
                store::follow::fail_scan(db, id, &error.message);
            }
            wake(Lane::Local, runner.now() + TimeDelta::seconds(if error.code == Code::Stale { 5 } else { 60 }));
            Ok(false)
        })
    })
}

fn scan_table(db: &Db, follow: &Follow, after: &[String]) -> Result<()> {
    let table = Table::open(db, follow.source, follow.role)?;
    let keys = table.keys_after(db, follow, after)?;
    for key in keys.iter().filter(|key| store::follow::known_row(db, follow.id, key).is_none()) {
        enqueue_if_behind(db, follow, &table, key, None);
    }
    store::follow::advance_scan(db, follow.id, keys.last().filter(|_| keys.len() == KEYS_PER_PAGE));
    Ok(())
}

fn check_known(db: &Db, follow: &Follow) -> Result<()> {
    let page = store::follow::known_to_check(db, follow.id, KEYS_PER_PAGE as i64);
    if follow.is_stopped {
        for (key, known) in &page {
            if store::documents::by_id(db, &known.target, known.document_id).is_none() {
                store::follow::drop_row(db, follow.id, key);
            }
        }
        store::follow::remove_if_spent(db, follow.id);
    } else {
        let table = Table::open(db, follow.source, follow.role)?;
        page.iter().for_each(|(key, known)| enqueue_if_behind(db, follow, &table, key, Some(known)));
    }
    store::follow::advance_check(
        db,
        follow.id,
        page.last().map(|(key, _)| key).filter(|_| page.len() == KEYS_PER_PAGE),
    );
    Ok(())
}

fn enqueue_if_behind(db: &Db, follow: &Follow, table: &Table, key: &[String], known: Option<&KnownRow>) {
    let is_behind = match (table.row(db, follow, key), known) {
        (Ok(None), None) => false,
        (Ok(Some(row)), Some(known)) => !is_in_step(follow, known, &row),
        _ => true,
    };
    if is_behind {
        store::follow::enqueue(db, follow.id, Some(key));
    }
}

/// For `mem_status`: what following cannot put right by itself. `None` if the caller follows nothing.
pub fn status(db: &Db) -> Option<Result<String>> {
    let follows = store::follow::problems(db, db.caller());
    let problems: Vec<String> =
        follows.iter().filter_map(|(label, problem)| Some(format!("{label}: {}", problem.as_ref()?))).collect();
    let hint = "See memory.follows. Put the table right and call mem_follow again, or call mem_unfollow.";
    match problems.is_empty() {
        true => follows.first().map(|_| Ok("no problems".to_owned())),
        false => Some(Err(Error::new(Code::WrongState, problems.join("; "), hint))),
    }
}
