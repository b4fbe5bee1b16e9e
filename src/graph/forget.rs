//! Hiding edges that were loaded directly, and bringing them back.

use uuid::Uuid;

use super::rivals::{contest_of, settle_rivals};
use crate::store;
use crate::write::Writer;

/// Returns whether no caller had forgotten it yet.
pub fn hide_edge(writer: &mut Writer, hit_id: Uuid, batch: Uuid) -> bool {
    writer.changes.graph += 1;
    store::edges::forget(writer.db, writer.container, hit_id, writer.clock, batch) > 0
}

/// Brings back one edge that was forgotten or has faded, or those of a batch. Returns their ids in search results.
pub fn restore_edges(writer: &mut Writer, hit_or_batch_id: Uuid) -> Vec<Uuid> {
    let used_at = writer.clock.max(store::evolve::evolved_at(writer.db, writer.container).unwrap_or(writer.clock));
    let restored: Vec<(String, Uuid)> = store::edges::restore(writer.db, writer.container, hit_or_batch_id, used_at);
    for (id, _) in &restored {
        if let Some((relation, end, entity)) = contest_of(writer, id) {
            settle_rivals(writer, &relation, end, &entity);
        }
        writer.changes.graph += 1;
        writer.changes.may_fade = true;
    }
    restored.into_iter().map(|(_, hit_id)| hit_id).collect()
}
