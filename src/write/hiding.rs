//! Forgetting a document hides a memory for as long as no other source says it.

use std::collections::HashSet;

use memory_core::ForgetCause;
use memory_core::chain::Forgotten;
use uuid::Uuid;

use super::Writer;
use super::save::{remember_state, set_forgotten};
use crate::store;

/// Whether a source that is not forgotten says it, in this version or in those just before that have its words.
pub fn is_still_said(writer: &Writer, memory: Uuid) -> bool {
    let versions = store::forget::said_alike_before(writer.db, writer.container, memory);
    store::forget::is_still_said(writer.db, writer.container, &versions)
}

/// For memories whose sources have changed. Returns those that are no longer hidden.
pub fn follow_sources(writer: &Writer, ids: &[Uuid]) -> Vec<Uuid> {
    let (db, container) = (writer.db, writer.container);
    let mut shown = Vec::new();
    if ids.is_empty() || !store::forget::any_document(db, container) {
        return shown;
    }
    let (mut left, mut seen) = (store::chains::memories(db, container, ids), HashSet::new());
    while let Some(stored) = left.pop() {
        let (id, successor) = (stored.memory.id, stored.place().replaced_by);
        if !seen.insert(id) {
            continue;
        }
        let successor = successor.and_then(|next| store::chains::memory(db, container, next));
        left.extend(successor.filter(|next| next.memory.summary.content == stored.memory.summary.content));
        let hidden_by = stored.memory.forgotten.as_ref().map(|forgotten| forgotten.batch);
        let is_documents = |batch: Uuid| !store::forget::documents_in_batch(db, container, batch).is_empty();
        if hidden_by.is_some_and(|batch| !batch.is_some_and(is_documents)) {
            continue;
        }
        let versions = store::forget::said_alike_before(db, container, id);
        if store::forget::is_still_said(db, container, &versions) {
            if hidden_by.is_some() {
                remember_state(writer, &stored);
                store::forget::clear_forgotten(db, container, id, writer.clock);
                shown.push(id);
            }
        } else {
            let batch = store::forget::forgotten_source(db, container, &versions);
            if batch != hidden_by.flatten() {
                // With no forgotten source left, all that is left was replaced.
                let cause = if batch.is_some() { ForgetCause::Caller } else { ForgetCause::Replaced };
                let (at, reason) =
                    stored.memory.forgotten.clone().map_or((writer.clock, None), |it| (it.at, it.reason));
                set_forgotten(writer, &stored, &Forgotten { at, cause, batch, reason });
            }
        }
    }
    shown
}
