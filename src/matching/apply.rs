//! Forgetting or erasing what matched.

use memory_core::Result;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Match, Part, Selection};
use crate::forgetting::{self, Erasure};
use crate::pg::{Db, record};
use crate::write::{Erased, Writer};
use crate::{graph, store};

record! {
    /// `memory.forgotten`
    #[derive(Deserialize, Serialize)]
    pub struct Forgotten {
        pub(super) id: Uuid,
        hit: String,
        content: String,
        pub(super) score: f64,
        batch_id: Option<Uuid>,
        pub(super) container: String,
    }
}

fn rows(container: &str, matches: Vec<Match>, batch_id: Option<Uuid>) -> Vec<Forgotten> {
    matches
        .into_iter()
        .map(|m| Forgotten {
            id: m.id,
            hit: m.hit().into(),
            content: m.content,
            score: m.score,
            batch_id,
            container: container.into(),
        })
        .collect()
}

pub fn preview_forgetting(container: &str, matches: Vec<Match>) -> Vec<Forgotten> {
    rows(container, matches, None)
}

pub fn forget(writer: &mut Writer, matches: Vec<Match>, reason: Option<&str>) -> Result<Vec<Forgotten>> {
    forgetting::in_batch(writer, reason, |writer, batch| {
        for found in &matches {
            match &found.part {
                Part::Words(ord, spans) => {
                    let chunk = store::documents::chunk_at(writer.db, writer.container, *ord);
                    chunk
                        .iter()
                        .for_each(|chunk| forgetting::forget_words(writer, batch, chunk, spans.iter().cloned()));
                }
                Part::Memory => store::chains::memory(writer.db, writer.container, found.id)
                    .iter()
                    .for_each(|memory| forgetting::forget_memory(writer, batch, memory)),
                Part::Edge => forgetting::forget_edge(writer, batch, found.id),
            }
        }
        Ok(rows(writer.container, matches, Some(batch.id)))
    })
}

/// Metadata entries, contexts, labels, reasons and logged queries that spell out the topic.
fn notes(db: &Db, container: &str, selection: &Selection) -> Vec<String> {
    let mut notes: Vec<String> = store::matching::notes(db, container);
    notes.retain(|note| selection.is_spelled_in(note));
    notes
}

/// The entities that spell out the topic with all their edges, and the other edges that matched.
fn loaded(db: &Db, container: &str, selection: &Selection, matches: &[Match]) -> graph::Matches {
    let picked = matches.iter().filter(|found| matches!(found.part, Part::Edge));
    graph::matching(db, container, |words| selection.is_spelled_in(words))
        .with_edges(picked.map(|found| (found.id, found.content.clone())))
}

pub fn preview_erasure(db: &Db, container: &str, selection: &Selection, matches: Vec<Match>) -> Vec<Erased> {
    let loaded = loaded(db, container, selection, &matches);
    let texts = matches.into_iter().filter(|found| !matches!(found.part, Part::Edge)).map(|found| {
        let count = if let Part::Words(_, spans) = &found.part { spans.len() as i64 } else { 1 };
        Erased { id: Some(found.id), kind: found.hit(), content: Some(found.content), count }
    });
    let note = |note| Erased { id: None, kind: "note", content: Some(note), count: 1 };
    texts.chain(loaded.report(true)).chain(notes(db, container, selection).into_iter().map(note)).collect()
}

pub fn erase(
    writer: &mut Writer,
    selection: &Selection,
    matches: Vec<Match>,
    allow_resend: bool,
) -> Result<Vec<Erased>> {
    // Notes go first, so that a redacted passage is not indexed again under its speaker's name.
    let notes = notes(writer.db, writer.container, selection);
    if !notes.is_empty() {
        use store::matching::{
            clear_documents, clear_events, clear_memories, clear_messages, clear_recalls, clear_sayings,
        };
        for clear in [clear_documents, clear_messages, clear_sayings, clear_memories, clear_events, clear_recalls] {
            clear(writer.db, writer.container, &notes);
        }
    }
    let mut erasure = Erasure { allow_resend, ..Erasure::default() };
    for found in &matches {
        match &found.part {
            Part::Words(ord, spans) => erasure.words.entry(*ord).or_default().extend(spans.iter().cloned()),
            Part::Memory => erasure.versions.push(found.id),
            Part::Edge => {}
        }
    }
    let mut report = forgetting::erase(writer, erasure)?;
    let loaded = loaded(writer.db, writer.container, selection, &matches);
    graph::erase_loaded(writer, &loaded);
    report.extend(loaded.report(false));
    report.extend((!notes.is_empty()).then_some(Erased {
        id: None,
        kind: "note",
        content: None,
        count: notes.len() as i64,
    }));
    Ok(report)
}
