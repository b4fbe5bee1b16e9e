//! The one write path: split → extract → find candidates → judge → store → embed and index.

mod candidates;
mod chains;
mod conclude;
mod contests;
mod derived;
mod documents;
mod hiding;
mod index;
mod ingest;
mod judging;
mod memories;
mod mentions;
mod replace;
mod reread;
mod resend;
mod resolve;
mod retract;
mod save;

mod support;
mod tombstones;
mod unread;
mod unsay;
mod vectors;

use memory_core::{Code, Error, Result, Settings, Time};
use memory_judge::Judge;
use uuid::Uuid;

use self::conclude::conclude;
use self::unread::queue_unread;
use self::vectors::load_models;
use crate::pg::{self, Db};
use crate::store;

pub use chains::{derive, replay, replay_groups, say_judged};
pub use conclude::settle;
pub use contests::review_contests;
pub use derived::{originals, refile, revive_by_alias, unmerge_around};
pub use documents::{all_messages, patch_document};
pub use hiding::{follow_sources, is_still_said};
pub use index::{Item, index_item, reindex_from, unindex};
pub use ingest::{ingest, insert_chunk, move_span};
pub use judging::{bind, judge_again, record};
pub use memories::{add, describe, patch, undo};
pub use mentions::{flush_graph, mend_entities, name_id, regroup, unguess_aliases};
pub use replace::set_withdrawn;
pub use reread::{Reread, reread};
pub use resolve::{Target, find, require};
pub use save::{Indexing, index_memory, remember_state, set_forgotten};
pub use support::{withdraw_inference, withdraw_unsupported};
pub use tombstones::{bury, carry_tombstones};
pub use unread::{Passage, read_passage, still_stands, unread_repeats};
pub use unsay::{Erased, ErasedRow, Gone, Removal, delete_memories, delete_sayings, dissolve, remove_sayings, unsay};
pub use vectors::{store_vectors, switch_model_if_ready};

/// A view that is not part of the extension, so that a plain DROP EXTENSION stops at it once there is data.
const DROP_GUARD: &std::ffi::CStr = c"stored_memories";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Change,
    /// It counts as no use of a memory, and calls for no further pass.
    Maintenance,
}

/// The sole writer of one container until the transaction ends, and what it has yet to store. The work itself is
/// done by functions that take one.
pub struct Writer<'a> {
    pub db: &'a Db,
    pub container: &'a str,
    pub judge: Judge,
    /// When this call's changes became known. Read after the lock, so it never runs backwards within a container.
    pub clock: Time,
    pub changes: conclude::Changes,
    pub index: index::Pending,
    purpose: Purpose,
    emerging: mentions::Emerging,
    last_seq: i64,
    /// The position of the first new unread chunk of each document.
    unread: std::collections::BTreeMap<Uuid, u32>,
}

pub struct Written<T> {
    pub result: T,
    /// The settings for a pass, if they call for one at once.
    pub pass_due: Option<Settings>,
}

/// Waits for the container's writers and keeps out the next, without counting as a write. False if there is none.
pub fn hold(db: &Db, container: &str) -> bool {
    store::jobs::hold_container(db, container)
}

/// Waits for the container's other writers, and runs `work`. The caller has checked access.
pub fn run<T>(
    db: &Db,
    container: &str,
    settings: &Settings,
    purpose: Purpose,
    work: impl FnOnce(&mut Writer) -> Result<T>,
) -> Result<Written<T>> {
    if pg::is_read_only() {
        let hint = "Write on the primary, outside a read-only transaction.";
        return Err(Error::new(Code::ReadOnly, "cannot change memory in a read-only transaction", hint));
    }
    if pg::keeps_one_snapshot() {
        store::containers::require_unchanged(db, container);
    }
    store::containers::lock(db, container, pg::clock(), pg::transaction_token(), store::RULES);
    if !pg::storage_has(DROP_GUARD) && !db.is_distributed() && store::containers::claim_drop_guard(db) {
        store::containers::create_drop_guard(db);
    }

    let (next_ord, last_seq, has_remote_models, has_verdicts) =
        store::containers::counters(db, container).unwrap_or_default();
    if !has_verdicts {
        store::verdicts::derive(db, container, &store::export::root_ids(db, container));
        store::containers::mark_verdicts_derived(db, container);
    }

    let (judge, index) = (Judge::new(settings), index::Pending::new(next_ord));
    let (emerging, changes) = Default::default();
    let mut writer = Writer {
        db,
        container,
        judge,
        clock: pg::clock(),
        purpose,
        emerging,
        changes,
        last_seq,
        index,
        unread: Default::default(),
    };
    if has_remote_models {
        load_models(&mut writer);
    }
    let result = work(&mut writer)?;
    let pass_due = conclude(&mut writer)?.then(|| writer.settings().clone());
    queue_unread(&mut writer);
    Ok(Written { result, pass_due })
}

impl<'a> Writer<'a> {
    pub fn settings(&self) -> &Settings {
        self.judge.settings()
    }

    /// Taken from the clock, so that a number is not given out again after its saying is erased.
    fn next_seq(&mut self) -> i64 {
        self.last_seq = (self.last_seq + 1).max(pg::clock().timestamp_micros());
        self.last_seq
    }

    /// For a saying that comes with its number.
    pub fn reserve_seq(&mut self, seq: i64) {
        self.last_seq = self.last_seq.max(seq);
    }

    /// Adds a row to `memory.events`. `description` must not quote stored text, which may be erased later.
    pub fn log(&self, kind: &str, description: &str, reason: Option<&str>, ids: &[Uuid]) {
        let actor = pg::role_name(self.db.caller());
        let reason = reason.map(|reason| self.settings().without_secrets(reason));
        store::containers::log_event(
            self.db,
            self.container,
            store::new_id(),
            self.clock,
            kind,
            &actor,
            description,
            reason.as_deref(),
            ids,
        );
    }
}
