//! What a write changed, and what must follow from that before anyone reads.

use std::cell::RefCell;

use memory_core::chain::Memory;
use memory_core::{AutoEvolve, Result, Time};
use uuid::Uuid;

use super::derived::unmerge_around;
use super::index::flush_index;
use super::mentions::{flush_graph, submerge, unguess_aliases};
use super::support::withdraw_unsupported;
use super::{Purpose, Writer};
use crate::jobs::{self, schedule};
use crate::store;

/// Enough changes for any graph to be ranked again.
const REGROUPING: i64 = 1 << 30;

#[derive(Default)]
pub struct Changes {
    /// Memories that were there before and have changed.
    touched: RefCell<Vec<Uuid>>,
    earliest_expiry: Option<Time>,
    /// When the oldest new text was said.
    earliest_text: Option<Time>,
    /// Whether there is anything new for a pass to look at.
    is_news: bool,
    /// Loaded or removed names and edges.
    pub graph: i64,
    /// Entities were merged or split.
    pub is_regrouped: bool,
    /// An edge that can fade was loaded.
    pub may_fade: bool,
}

impl Changes {
    pub fn touch(&self, memory: Uuid) {
        self.touched.borrow_mut().push(memory);
    }

    pub(super) fn stored_text(&mut self, said_at: Time) {
        self.earliest_text = Some(self.earliest_text.map_or(said_at, |earlier| earlier.min(said_at)));
    }

    pub fn stored(&mut self, memory: &Memory) {
        self.is_news = true;
        self.earliest_expiry = self.earliest_expiry.into_iter().chain(memory.summary.forget_after).min();
    }
}

/// The last step of every write. Returns whether the settings call for a pass at once.
pub(super) fn conclude(writer: &mut Writer) -> Result<bool> {
    let (db, container, clock) = (writer.db, writer.container, writer.clock);
    settle(writer)?;
    if let Some(at) = writer.changes.earliest_expiry.take() {
        schedule::upkeep(db, container, &jobs::EXPIRE, at);
    }
    if let Some((said_at, lifetime)) = writer.changes.earliest_text.take().zip(writer.settings().lifetime()) {
        schedule::upkeep(db, container, &jobs::ERASE, said_at + lifetime);
    }
    if writer.purpose == Purpose::Maintenance || !writer.changes.is_news || !store::evolve::exists(db, container) {
        return Ok(false);
    }
    let settings = writer.settings();
    match settings.auto_evolve {
        AutoEvolve::Delayed => schedule::upkeep(db, container, &jobs::EVOLVE, clock + schedule::delay(settings)),
        AutoEvolve::Off => schedule::upkeep(db, container, &jobs::TIDY, clock + schedule::retention(settings)),
        AutoEvolve::Immediate => return Ok(true),
    }
    Ok(false)
}

/// Stores the graph and the index, and takes back what rested on memories that are no longer current.
pub fn settle(writer: &mut Writer) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    loop {
        flush_graph(writer);
        let touched = writer.changes.touched.take();
        if touched.is_empty() {
            break;
        }
        writer.changes.is_news = true;
        let used_at = (writer.purpose == Purpose::Change)
            .then(|| writer.clock.max(store::evolve::evolved_at(db, container).unwrap_or(writer.clock)));

        let changed = store::evolve::changed(db, container, &touched, used_at);
        let ids = |keep: fn(bool, bool) -> bool| -> Vec<Uuid> {
            changed
                .iter()
                .filter(|(_, is_original, is_forgotten)| keep(*is_original, *is_forgotten))
                .map(|(id, ..)| *id)
                .collect()
        };
        let forgotten = ids(|_, is_forgotten| is_forgotten);
        if !forgotten.is_empty() {
            unmerge_around(writer, &ids(|is_original, is_forgotten| is_original && is_forgotten))?;
            if writer.purpose == Purpose::Change {
                unguess_aliases(writer, &store::names::mentioned_in(db, container, &forgotten));
            }
        }
        withdraw_unsupported(writer, &ids(|_, _| true));
    }

    let graph = std::mem::take(&mut writer.changes.graph)
        + REGROUPING * i64::from(std::mem::take(&mut writer.changes.is_regrouped));
    // After its erasure a container has no row, and must not be given any.
    if graph > 0 && store::evolve::exists(db, container) {
        let fading = std::mem::take(&mut writer.changes.may_fade).then_some(Time::UNIX_EPOCH);
        store::evolve::note_graph_changes(db, container, graph, fading);
        writer.changes.is_news = true;
    }
    flush_index(writer)
}

/// Removes all that was worked out from a memory's words, because they are changing or being erased.
pub(super) fn unlearn(writer: &mut Writer, memory: Uuid) {
    submerge(writer, &[memory]);
    store::evolve::drop_cues(writer.db, writer.container, memory);
}
