//! One container's chains, as a replay reads them.

use std::collections::HashMap;

use memory_core::Time;
use memory_core::chain::{Ledger, Moment, Place, Saying, Verdict, Version};
use uuid::Uuid;

use super::{StoredMemory, chains, verdicts};
use crate::pg::{self, Db};

pub struct StoredChains<'a> {
    db: &'a Db,
    container: &'a str,
    /// Each memory that has been read.
    pub read: HashMap<Uuid, StoredMemory>,
}

impl<'a> StoredChains<'a> {
    pub fn new(db: &'a Db, container: &'a str) -> Self {
        StoredChains { db, container, read: HashMap::new() }
    }

    fn keep(&mut self, rows: impl IntoIterator<Item = StoredMemory>) -> Vec<Version> {
        pg::poll();
        let keep = |stored: StoredMemory| {
            let version = Version { memory: stored.memory.clone(), place: stored.place() };
            self.read.insert(stored.memory.id, stored);
            version
        };
        rows.into_iter().map(keep).collect()
    }
}

impl Ledger for StoredChains<'_> {
    fn versions(&mut self, ids: &[Uuid]) -> Vec<Version> {
        self.keep(chains::memories(self.db, self.container, ids))
    }

    fn head(&mut self, root: Uuid) -> Option<Version> {
        self.keep(chains::head(self.db, self.container, root)).pop()
    }

    fn live_at(&mut self, root: Uuid, start: Moment, moment: Moment, said_after: Time) -> Vec<Version> {
        self.keep(chains::live_at(self.db, self.container, root, start, moment, said_after))
    }

    fn later(&mut self, root: Uuid, moment: Moment, most: u32) -> Vec<Version> {
        self.keep(chains::later(self.db, self.container, root, moment, most.into()))
    }

    fn sayings(&mut self, memories: &[Uuid]) -> Vec<Saying> {
        chains::sayings_of(self.db, self.container, memories)
    }

    fn verdicts(&mut self, newer: &[Uuid]) -> Vec<Verdict> {
        verdicts::sure(self.db, self.container, newer)
    }

    fn bound_to(&mut self, memories: &[Uuid]) -> Vec<Uuid> {
        verdicts::bound_to(self.db, self.container, memories)
    }

    fn places(&mut self, roots: &[Uuid]) -> Vec<Place> {
        chains::places(self.db, self.container, roots)
    }

    fn landmarks(&mut self, root: Uuid, moment: Moment) -> Vec<Place> {
        chains::landmarks(self.db, self.container, root, moment).iter().map(StoredMemory::place).collect()
    }
}
