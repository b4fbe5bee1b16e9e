//! The one write path: split → extract → find candidates → judge → store → embed and index.

mod chains;
mod derived;
mod documents;
mod erase;
mod forget;
mod import;
mod index;
mod ingest;
mod memories;
mod merge;
mod replace;
mod resolve;
mod rulings;
mod save;
mod splice;
mod tombstones;
mod unread;
mod vectors;

pub use erase::{Erased, Erasure};
pub use import::HINT as IMPORT_HINT;
pub use index::Item;
use memory_core::chain::Judge;
use memory_core::{Access, Code, Error, Result, Settings, Time};
pub use merge::{MergeStep, merge};
pub use resolve::Target;
pub use rulings::Ruling;
pub use tombstones::carry_tombstones;
pub use unread::is_evidence;
use uuid::Uuid;
pub use vectors::{Unembedded, halves, stored_vector};

use crate::access;
use crate::pg::{self, Db};
use crate::queries::containers as sql;

/// A view that is not part of the extension, so that a plain DROP EXTENSION stops at it once there is data.
const DROP_GUARD: &std::ffi::CStr = c"stored_memories";

/// The sole writer of one container, until the transaction ends.
pub struct Writer<'a> {
    pub db: &'a Db,
    pub container: &'a str,
    pub judge: Judge,
    /// When this call's changes became known. Read after the lock, so it never runs backwards within a container.
    pub clock: Time,
    pub emerging: crate::graph::Emerging,
    pub changes: crate::evolve::Changes,
    last_seq: i64,
    index: index::Pending,
    /// The position of the first new unread chunk of each document.
    unread: std::collections::BTreeMap<Uuid, u32>,
}

/// Checks the caller's access, waits for the container's other writers, and runs `work`.
pub fn write<T>(container: &str, wanted: Access, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
    Db::write(|db| {
        let settings = access::container(db, container, wanted)?;
        Writer::run(db, container, &settings, work)
    })
}

/// Waits for the container's writers and keeps out the next, without counting as a write. False if there is none.
pub fn hold(db: &Db, container: &str) -> bool {
    db.value::<bool>(&crate::queries::jobs::HOLD_CONTAINER, &[&container]).is_some()
}

impl<'a> Writer<'a> {
    /// For callers that have checked access themselves.
    pub fn run<T>(
        db: &'a Db,
        container: &'a str,
        settings: &Settings,
        work: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        if pg::is_read_only() {
            let hint = "Write on the primary, outside a read-only transaction.";
            return Err(Error::new(Code::ReadOnly, "cannot change memory in a read-only transaction", hint));
        }
        if pg::keeps_one_snapshot() {
            db.run(&sql::REQUIRE_UNCHANGED, &[&container]);
        }
        db.run(&sql::LOCK, &[&container, &pg::clock(), &pg::transaction_token()]);
        if !pg::storage_has(DROP_GUARD) && !db.is_distributed() && db.value(&sql::CLAIM_DROP_GUARD, &[]) == Some(true) {
            db.run(&sql::CREATE_DROP_GUARD, &[]);
        }
        let counters = |row: &pg::Row| (row.get(c"next_ord"), row.get(c"last_seq"), row.get(c"has_remote_models"));
        let (next_ord, last_seq, has_remote_models) =
            db.first(&sql::COUNTERS, &[&container], counters).unwrap_or_default();

        let (judge, index) = (Judge::new(settings), index::Pending::new(next_ord));
        let (emerging, changes) = Default::default();
        let mut writer = Writer {
            db,
            container,
            judge,
            clock: pg::clock(),
            emerging,
            changes,
            last_seq,
            index,
            unread: Default::default(),
        };
        if has_remote_models {
            writer.load_models();
        }
        let result = work(&mut writer)?;
        writer.conclude()?;
        writer.queue_unread();
        Ok(result)
    }

    pub fn settings(&self) -> &Settings {
        self.judge.settings()
    }

    /// Taken from the clock, so that a number is not given out again after its saying is erased.
    fn next_seq(&mut self) -> i64 {
        self.last_seq = (self.last_seq + 1).max(pg::clock().timestamp_micros());
        self.last_seq
    }

    /// Adds a row to `memory.events`. `description` must not quote stored text, which may be erased later.
    pub fn log(&self, kind: &str, description: &str, reason: Option<&str>, ids: &[Uuid]) {
        let actor = pg::role_name(self.db.caller());
        self.db.run(
            &sql::LOG_EVENT,
            &[&self.container, &new_id(), &self.clock, &kind, &actor, &description, &reason, &ids],
        );
    }
}

/// Ordered by time, which keeps index inserts together.
pub fn new_id() -> Uuid {
    Uuid::now_v7()
}
