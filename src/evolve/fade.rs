//! Expiry and decay.

use memory_core::chain::Forgotten;
use memory_core::{ForgetCause, Time};
use uuid::Uuid;

use super::pass::BATCH;
use crate::store;
use crate::write::{self, Writer};

/// Notes a batch of the memories whose time is up, which reads hide already. Returns whether there were any.
pub(super) fn expire(writer: &mut Writer, at: Time) -> bool {
    let due = store::evolve::due_to_expire(writer.db, writer.container, at, BATCH);
    for stored in &due {
        let summary = &stored.memory.summary;
        let reason = summary.expiry_reason.is_none().then(|| "expired".to_owned());
        let at = summary.forget_after.unwrap_or(at);
        write::set_forgotten(writer, stored, &Forgotten { at, cause: ForgetCause::Expired, batch: None, reason });
        writer.log("expiry", "A memory expired.", None, &[stored.memory.id]);
    }
    !due.is_empty()
}

/// Forgets the trivial episodes, and the memories and edges of low importance, that have faded. Returns when the next will.
pub(super) fn decay(writer: &mut Writer, at: Time) -> Option<Time> {
    let (db, container, settings) = (writer.db, writer.container, writer.settings());
    let mut next: Option<Time> = None;
    let mut is_faded = |fades_at: Option<Time>| {
        next = next.into_iter().chain(fades_at.filter(|fades_at| *fades_at > at)).min();
        fades_at.is_some_and(|fades_at| fades_at <= at)
    };
    let mut memories: Vec<Uuid> = Vec::new();
    for row in store::evolve::fading_memories(db, container) {
        // What has yet to happen is not forgotten before it does.
        let kept_until = row.kept_until;
        if is_faded(row.vitals.fades_at(settings).map(|fades_at| fades_at.max(kept_until.unwrap_or(fades_at)))) {
            memories.push(row.id);
        }
    }
    let (mut edges, mut hit_ids): (Vec<String>, Vec<Uuid>) = Default::default();
    for (id, hit_id, vitals) in store::evolve::fading_edges(db, container) {
        if is_faded(vitals.fades_at(settings)) {
            edges.push(id);
            hit_ids.push(hit_id);
        }
    }

    let (now, later) = memories.split_at(memories.len().min(BATCH as usize * 10));
    for stored in now.iter().filter_map(|id| store::chains::memory(writer.db, writer.container, *id)) {
        let reason = Some("decayed".to_owned());
        write::set_forgotten(writer, &stored, &Forgotten { at, cause: ForgetCause::Decayed, batch: None, reason });
        writer.log("decay", "A memory faded from lack of use.", None, &[stored.memory.id]);
    }
    if !edges.is_empty() {
        store::evolve::decay_edges(db, container, &edges, at);
        writer.log("decay", &format!("Archived {} edge(s) that faded from lack of use.", edges.len()), None, &hit_ids);
        writer.changes.graph += edges.len() as i64;
    }
    if later.is_empty() { next } else { Some(at) }
}
