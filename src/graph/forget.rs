//! Hiding edges that were loaded directly, and bringing them back.

use uuid::Uuid;

use crate::queries::edges as sql;
use crate::write::Writer;

impl Writer<'_> {
    /// The edge that search results and events know by this id.
    pub fn loaded_edge(&self, hit_id: Uuid) -> Option<String> {
        self.db.value(&sql::BY_HIT_ID, &[&self.container, &hit_id])
    }

    /// Returns whether no caller had forgotten it yet.
    pub fn hide_edge(&mut self, hit_id: Uuid, batch: Uuid) -> bool {
        self.changes.graph += 1;
        self.db.run(&sql::FORGET, &[&self.container, &hit_id, &self.clock, &batch]) > 0
    }

    /// Brings back one edge that was forgotten or has faded, or those of a batch. Returns their ids in search results.
    pub fn restore_edges(&mut self, hit_or_batch_id: Uuid) -> Vec<Uuid> {
        let used_at = self.clock.max(crate::evolve::evolved_at(self.db, self.container).unwrap_or(self.clock));
        let restored: Vec<(String, Uuid)> =
            self.db.all(&sql::RESTORE, &[&self.container, &hit_or_batch_id, &used_at], |row| {
                (row.get(c"id"), row.get(c"hit_id"))
            });
        for (id, _) in &restored {
            if let Some((relation, end, entity)) = self.contest_of(id) {
                self.settle_rivals(&relation, end, &entity);
            }
            self.changes.graph += 1;
            self.changes.may_fade = true;
        }
        restored.into_iter().map(|(_, hit_id)| hit_id).collect()
    }
}
