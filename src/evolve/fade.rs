//! Expiry and decay.

use memory_core::{ForgetCause, Time};
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::pass::BATCH;
use crate::pg::Row;
use crate::queries::{evolve as sql, forget};
use crate::stored::{self, StoredMemory};
use crate::write::Writer;

/// Of a memory.
pub fn vitals(row: &Row) -> Vitals {
    Vitals {
        level: row.get(c"importance"),
        is_static: row.get(c"is_static"),
        sources: row.get(c"sources"),
        last_used: row.get(c"last_used"),
        uses: row.get(c"uses"),
        hub: row.get(c"hub"),
    }
}

impl Writer<'_> {
    pub(super) fn set_forgotten(&self, stored: &StoredMemory, at: Time, cause: ForgetCause, reason: Option<&str>) {
        self.remember_state(stored);
        self.db.run(
            &forget::SET_FORGOTTEN,
            &[&self.container, &stored.memory.id, &self.clock, &at, &cause, &None::<Uuid>, &reason],
        );
    }

    /// Notes a batch of the memories whose time is up, which reads hide already. Returns whether there were any.
    pub(super) fn expire(&mut self, at: Time) -> bool {
        let due = self.db.all(&sql::DUE_TO_EXPIRE, &[&self.container, &at, &BATCH], stored::memory);
        for stored in &due {
            let summary = &stored.memory.summary;
            let reason = summary.expiry_reason.is_none().then_some("expired");
            self.set_forgotten(stored, summary.forget_after.unwrap_or(at), ForgetCause::Expired, reason);
            self.log("expiry", "A memory expired.", None, &[stored.memory.id]);
        }
        !due.is_empty()
    }

    /// Forgets the episodes, and the memories and edges of low importance, that have faded. Returns when the next will.
    pub(super) fn decay(&mut self, at: Time) -> Option<Time> {
        let (db, container, settings) = (self.db, self.container, self.settings());
        let mut next: Option<Time> = None;
        let mut is_faded = |fades_at: Option<Time>| {
            next = next.into_iter().chain(fades_at.filter(|fades_at| *fades_at > at)).min();
            fades_at.is_some_and(|fades_at| fades_at <= at)
        };
        let mut memories: Vec<Uuid> = Vec::new();
        db.each(&sql::FADING_MEMORIES, &[&container], |row| {
            // What has yet to happen is not forgotten before it does.
            let kept_until: Option<Time> = row.get(c"kept_until");
            if is_faded(vitals(row).fades_at(settings).map(|fades_at| fades_at.max(kept_until.unwrap_or(fades_at)))) {
                memories.push(row.get(c"id"));
            }
        });
        let (mut edges, mut hit_ids): (Vec<String>, Vec<Uuid>) = Default::default();
        db.each(&sql::FADING_EDGES, &[&container], |row| {
            if is_faded(crate::graph::vitals(row).fades_at(settings)) {
                edges.push(row.get(c"id"));
                hit_ids.push(row.get(c"hit_id"));
            }
        });

        let (now, later) = memories.split_at(memories.len().min(BATCH as usize * 10));
        for stored in now.iter().filter_map(|id| self.memory(*id)) {
            self.set_forgotten(&stored, at, ForgetCause::Decayed, Some("decayed"));
            self.log("decay", "A memory faded from lack of use.", None, &[stored.memory.id]);
        }
        if !edges.is_empty() {
            db.run(&sql::DECAY_EDGES, &[&container, &edges, &at]);
            self.log(
                "decay",
                &format!("Archived {} edge(s) that faded from lack of use.", edges.len()),
                None,
                &hit_ids,
            );
            self.changes.graph += edges.len() as i64;
        }
        if later.is_empty() { next } else { Some(at) }
    }
}
