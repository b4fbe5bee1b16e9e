//! Bringing memory into line with followed tables, one row a transaction. A queued key only says "look again", so
//! it does not matter how often or how late it is handled.

use std::collections::HashSet;

use chrono::TimeDelta;
use memory_core::{Code, Error, Importance, Json, Result, Role};
use memory_input::layout::joined_as_html;
use sha2::{Digest, Sha256};

use super::source::{SourceRow, Table};
use super::step::{RowStep, Storing, require_access};
use super::{Follow, load, reconcile};
use crate::jobs::{Lane, Runner, wake};
use crate::pg::{self, Db, citus};
use crate::store::{self, KnownRow};
use crate::write::{carry_tombstones, hold};

/// Then other work gets a turn.
const ROWS_PER_ROUND: usize = 50;
/// How many rows with the same text a new key is compared with.
const MOST_ALIKE: i64 = 20;
const FIRST_DELAY_SECONDS: i64 = 5;
const LONGEST_DELAY: TimeDelta = TimeDelta::hours(1);

/// Returns whether there is more to do at once.
pub fn catch_up(runner: &Runner) -> Result<bool> {
    if !runner.transaction(|db| Ok(store::follow::any(db)))? {
        return Ok(false);
    }
    reconcile::begin_due(runner)?;
    let mut locked = Locked::default();
    for _ in 0..ROWS_PER_ROUND {
        // A backfill goes on only when nothing else waits, so it never delays a live change by more than a page.
        if !handle_next(runner, &mut locked)? && !reconcile::compare_pages(runner)? {
            return runner.transaction(|db| {
                store::follow::earliest_due(db).inspect(|due| wake(Lane::Local, *due));
                Ok(!store::follow::due_for_check(db, runner.now()).is_empty())
            });
        }
    }
    Ok(true)
}

/// The tables and containers that a row has waited for in vain this round. The next rows do not wait for them again.
#[derive(Default)]
struct Locked {
    names: HashSet<String>,
    awaited: Option<String>,
}

impl Locked {
    fn go_on_to(&mut self, name: String) -> Result<()> {
        let is_locked = self.names.contains(&name);
        self.awaited = Some(name);
        if is_locked { Err(Error::new(Code::Stale, "it is locked", "Try again.")) } else { Ok(()) }
    }
}

/// False if nothing is due.
fn handle_next(runner: &Runner, locked: &mut Locked) -> Result<bool> {
    let mut taken = None;
    let outcome = runner.transaction(|db| {
        store::follow::lock(db);
        taken = store::follow::next_change(db, runner.now());
        let Some(change) = &taken else { return Ok(()) };
        let is_done = match (load(db, change.follow)?, &change.key) {
            (follow, Some(key)) if key.is_empty() => {
                reconcile::after_change_elsewhere(db, change.follow, follow);
                true
            }
            (Some(follow), Some(key)) => sync(&db.acting_for(follow.role), &follow, key, locked)?,
            (Some(follow), None) => {
                store::follow::enqueue_known(db, follow.id);
                true
            }
            (None, _) => true,
        };
        if is_done {
            store::follow::dequeue(db, change.due, change.id);
        }
        Ok(())
    });
    let awaited = locked.awaited.take();
    locked.names.extend(awaited.filter(|_| outcome.as_ref().is_err_and(|error| error.code == Code::Stale)));
    match (outcome, taken) {
        (Ok(()), taken) => Ok(taken.is_some()),
        // Someone else is at it, and may be for a while.
        (Err(error), None) if error.code == Code::Stale => Ok(true),
        (Err(error), None) => Err(error),
        (Err(error), Some(change)) => runner.transaction(|db| {
            let failure = (error.code != Code::Stale).then_some(error.message);
            let delay = TimeDelta::seconds(FIRST_DELAY_SECONDS << change.attempts.min(10)).min(LONGEST_DELAY);
            store::follow::postpone(db, change.due, change.id, runner.now() + delay, failure.as_deref());
            Ok(true)
        }),
    }
}

/// False if the row has only left its old container so far: a transaction that wrote to two could deadlock.
fn sync(db: &Db, follow: &Follow, key: &[String], locked: &mut Locked) -> Result<bool> {
    let known = store::follow::known_row(db, follow.id, key);
    // What was changed before mem_unfollow is still carried out, but no row is added.
    if follow.is_stopped && (known.is_none() || follow.source == pgrx::pg_sys::Oid::INVALID) {
        return Ok(true);
    }
    locked.go_on_to(format!("table {}", follow.id))?;
    let table = Table::open(db, follow.source, follow.role)?;
    let row = table.row(db, follow, key)?;
    if let Some(container) = known.as_ref().map(|known| &known.target).or(row.as_ref().map(|row| &row.container)) {
        locked.go_on_to(format!("container {container}"))?;
    }
    match (known, row) {
        // What was erased stays so, wherever its row goes.
        (Some(known), Some(row)) if row.container != known.target && is_erased(db, follow, &known, &row) => {
            require_access(db, follow.erases(), &row.container)?;
            carry_tombstones(db, &custom_id(&follow.label, key), &known.target, &row.container);
            store::follow::remember_row(db, follow.id, key, &KnownRow { target: row.container, ..known });
            Ok(true)
        }
        (Some(known), row) if row.as_ref().is_none_or(|row| row.container != known.target) => {
            remove(db, follow, key, &known, row.as_ref().map(|row| row.container.as_str()))?;
            store::follow::drop_row(db, follow.id, key);
            Ok(row.is_none())
        }
        (Some(known), Some(row)) => store(db, follow, &table, key, Some(&known), row).map(|()| true),
        (None, Some(row)) => {
            let known = take_over(db, follow, &table, key, &row)?;
            store(db, follow, &table, key, known.as_ref(), row).map(|()| true)
        }
        (_, None) => Ok(true),
    }
}

/// If the row only has a new key, it keeps its document, and with that all that was forgotten or erased from it.
fn take_over(db: &Db, follow: &Follow, table: &Table, key: &[String], row: &SourceRow) -> Result<Option<KnownRow>> {
    let (content, _) = digests(follow, row);
    for (old_key, known) in store::follow::with_text(db, follow.id, &row.container, &content, MOST_ALIKE) {
        if table.row(db, follow, &old_key)?.is_none() {
            let (document, custom_id) = (known.document_id, custom_id(&follow.label, key));
            let step = RowStep::Rename { erases: follow.erases(), document, custom_id, said_at: row.said_at };
            if citus::take_step(db, &known.target, step)?.is_none() {
                break;
            }
            store::follow::drop_row(db, follow.id, &old_key);
            store::follow::remember_row(db, follow.id, key, &known);
            return Ok(Some(known));
        }
    }
    Ok(None)
}

/// `next` is the container that the row is moving to.
fn remove(db: &Db, follow: &Follow, key: &[String], known: &KnownRow, next: Option<&str>) -> Result<()> {
    if !hold(db, &known.target) {
        return Ok(());
    }
    let erases = follow.erases();
    if let Some(next) = next.filter(|next| require_access(db, erases, next).is_ok()) {
        carry_tombstones(db, &custom_id(&follow.label, key), &known.target, next);
    }
    let step = RowStep::Remove { erases, document: known.document_id };
    citus::take_step(db, &known.target, step).map(drop)
}

/// Of the row's text, and of its labels.
fn digests(follow: &Follow, row: &SourceRow) -> (Vec<u8>, Vec<u8>) {
    let digest = |text: &str| Sha256::new().chain_update(follow.id).chain_update(text).finalize().to_vec();
    let labels = Json::of(&(&row.speaker, &row.metadata, &follow.options));
    (digest(&row.content), digest(&format!("{}{}", labels.text(), row.role.map_or("", Role::name))))
}

/// Whether the row still has the text whose document is gone.
fn is_erased(db: &Db, follow: &Follow, known: &KnownRow, row: &SourceRow) -> bool {
    known.content_digest == digests(follow, row).0
        && store::documents::by_id(db, &known.target, known.document_id).is_none()
}

pub(super) fn is_in_step(follow: &Follow, known: &KnownRow, row: &SourceRow) -> bool {
    let (content, labels) = digests(follow, row);
    (&known.target, &known.content_digest, &known.labels_digest) == (&row.container, &content, &labels)
}

fn store(
    db: &Db,
    follow: &Follow,
    table: &Table,
    key: &[String],
    known: Option<&KnownRow>,
    row: SourceRow,
) -> Result<()> {
    if known.is_some_and(|known| is_in_step(follow, known, &row)) {
        return Ok(());
    }
    let (options, (content, labels)) = (&follow.options, digests(follow, &row));
    require_access(db, follow.erases(), &row.container)?;
    if known.is_some_and(|known| is_erased(db, follow, known, &row)) {
        return Ok(());
    }
    let container = row.container;
    let is_joined = follow.expressions.contains_key(&follow.content_column);

    let step = RowStep::Store(Box::new(Storing {
        erases: follow.erases(),
        is_known: known.is_some(),
        content: is_joined.then(|| joined_as_html(&row.content)).flatten().unwrap_or(row.content),
        custom_id: custom_id(&follow.label, key),
        said_at: row.said_at.unwrap_or_else(pg::now),
        speaker: row.speaker,
        role: row.role,
        source: options.source.clone().unwrap_or_else(|| table.name.clone()),
        importance: options.importance.unwrap_or(Importance::Medium),
        metadata: row.metadata,
        extract_facts: options.extract_facts.unwrap_or(true),
    }));
    let document_id = citus::take_step(db, &container, step)?.ok_or_else(pg::out_of_date)?;
    let known = KnownRow { target: container, document_id, content_digest: content, labels_digest: labels };
    store::follow::remember_row(db, follow.id, key, &known);
    Ok(())
}

/// `tickets.body:42`. A key of several columns is a JSON array, and one that is too long is a digest.
fn custom_id(label: &str, key: &[String]) -> String {
    let readable = match key {
        [only] => format!("{label}:{only}"),
        _ => format!("{label}:{}", Json::of(&key).text()),
    };
    match readable.len() {
        ..=memory_core::limits::NAME_BYTES => readable,
        _ => format!("{}:{:x}", &label[..label.floor_char_boundary(128)], Sha256::digest(&readable)),
    }
}
