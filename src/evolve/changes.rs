//! What a write changed, and what must follow from that before anyone reads.

use std::cell::RefCell;

use memory_core::chain::Memory;
use memory_core::{Result, Time};
use uuid::Uuid;

use crate::pg::Row;
use crate::queries::{evolve as sql, names};
use crate::write::Writer;

/// Enough changes for any graph to be ranked again.
const REGROUPING: i64 = 1 << 30;

#[derive(Default)]
pub struct Changes {
    /// Memories that were there before and have changed.
    touched: RefCell<Vec<Uuid>>,
    earliest_expiry: Option<Time>,
    /// Whether there is anything new for a pass to look at.
    pub(super) is_news: bool,
    /// Loaded or removed names and edges.
    pub graph: i64,
    /// Entities were merged or split.
    pub is_regrouped: bool,
    /// An edge that can fade was loaded.
    pub may_fade: bool,
    /// A derived memory is being stored.
    pub is_deriving: bool,
    /// The chunk that it is indexed with.
    pub derived_from: Option<u32>,
    pub(super) is_maintenance: bool,
    /// The time by which the job that is running fell due, which `mem_work` can set ahead of the clock.
    pub(super) due_since: Option<Time>,
}

impl Changes {
    pub fn touch(&self, memory: Uuid) {
        self.touched.borrow_mut().push(memory);
    }

    pub fn stored(&mut self, memory: &Memory) {
        self.is_news = true;
        self.earliest_expiry = self.earliest_expiry.into_iter().chain(memory.summary.forget_after).min();
    }
}

impl Writer<'_> {
    /// The last step of every write.
    pub fn conclude(&mut self) -> Result<()> {
        self.settle()?;
        if let Some(at) = self.changes.earliest_expiry.take() {
            self.schedule_expiry(at);
        }
        if !self.changes.is_maintenance && self.changes.is_news {
            self.schedule_pass()?;
        }
        Ok(())
    }

    /// Stores the graph and the index, and takes back what rested on memories that are no longer current.
    pub(super) fn settle(&mut self) -> Result<()> {
        let (db, container) = (self.db, self.container);
        loop {
            self.flush_graph();
            let touched = self.changes.touched.take();
            if touched.is_empty() {
                break;
            }
            self.changes.is_news = true;
            let used_at = (!self.changes.is_maintenance)
                .then(|| self.clock.max(super::evolved_at(db, container).unwrap_or(self.clock)));
            let read =
                |row: &Row| (row.get::<Uuid>(c"id"), row.get::<bool>(c"is_original"), row.get::<bool>(c"is_forgotten"));
            let changed = db.all(&sql::CHANGED, &[&container, &touched, &used_at], read);
            let ids = |keep: fn(bool, bool) -> bool| -> Vec<Uuid> {
                changed
                    .iter()
                    .filter(|(_, is_original, is_forgotten)| keep(*is_original, *is_forgotten))
                    .map(|(id, ..)| *id)
                    .collect()
            };
            let forgotten = ids(|_, is_forgotten| is_forgotten);
            if !forgotten.is_empty() {
                self.unmerge_around(&ids(|is_original, is_forgotten| is_original && is_forgotten))?;
                if !self.changes.is_maintenance {
                    self.unguess_aliases(&db.column(&names::MENTIONED_IN, &[&container, &forgotten]));
                }
            }
            self.withdraw_unsupported(&ids(|_, _| true));
        }

        let graph = std::mem::take(&mut self.changes.graph)
            + REGROUPING * i64::from(std::mem::take(&mut self.changes.is_regrouped));
        // After its erasure a container has no row, and must not be given any.
        if graph > 0 && db.value::<bool>(&sql::EXISTS, &[&container]).is_some() {
            let fading = std::mem::take(&mut self.changes.may_fade).then_some(Time::UNIX_EPOCH);
            db.run(&sql::NOTE_GRAPH_CHANGES, &[&container, &graph, &fading]);
            self.changes.is_news = true;
        }
        self.flush_index()
    }

    /// Removes all that was worked out from a memory's words, because they are changing or being erased.
    pub fn unlearn(&mut self, memory: Uuid) {
        self.submerge(memory);
        self.db.run(&sql::DROP_CUES, &[&self.container, &memory]);
    }
}
