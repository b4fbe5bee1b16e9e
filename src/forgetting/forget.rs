//! Hiding memories and passages, and bringing them back. Everything hidden by one call shares a batch id.

use std::ops::Range;

use memory_core::chain::Forgotten;
use memory_core::visibility::ForgottenSpan;
use memory_core::{Code, Error, ForgetCause, Result, limits};
use uuid::Uuid;

use super::echoes::{Echoes, echoes};
use crate::jobs::schedule;
use crate::store::{self, Chunk, StoredMemory};
use crate::write::{self, Target, Writer};
use crate::{graph, pg};

pub struct Batch<'a> {
    pub id: Uuid,
    reason: Option<&'a str>,
    ids: Vec<Uuid>,
}

/// Runs `work`, which forgets things in one batch, and logs it.
pub fn in_batch<T>(
    writer: &mut Writer,
    reason: Option<&str>,
    work: impl FnOnce(&mut Writer, &mut Batch) -> Result<T>,
) -> Result<T> {
    limits::note("reason", reason)?;
    let mut batch = Batch { id: store::new_id(), reason, ids: Vec::new() };
    let result = work(writer, &mut batch)?;
    if !batch.ids.is_empty() {
        let description = format!("A caller forgot {} item(s) in batch {}.", batch.ids.len(), batch.id);
        writer.log("forgotten", &description, reason, &batch.ids);
    }
    Ok(result)
}

/// Returns the id of what was forgotten: for a root_id, the current version's.
pub fn forget(writer: &mut Writer, batch: &mut Batch, target: Target) -> Result<Uuid> {
    let id = match target {
        Target::Memory(stored) => {
            forget_with_echoes(writer, batch, &stored);
            stored.memory.id
        }
        Target::Chunk(chunk) => {
            for memory in store::forget::said_in_chunk(writer.db, writer.container, chunk.ord) {
                forget_memory(writer, batch, &memory);
            }
            forget_words(writer, batch, &chunk, std::iter::once(0..chunk.content.len()));
            chunk.id
        }
        Target::Edge(_, id) => {
            forget_edge(writer, batch, id);
            id
        }
        Target::Document(document) => {
            let (db, container) = (writer.db, writer.container);
            // Forgetting more of it later joins the same batch, so that one restore undoes all.
            batch.id = document.forget_batch.unwrap_or(batch.id);
            for chunk in store::documents::chunks(db, container, document.id) {
                forget_words(writer, batch, &chunk, std::iter::once(0..chunk.content.len()));
            }
            for memory in store::forget::said_in_document(db, container, document.id) {
                if !write::is_still_said(writer, memory.memory.id) {
                    forget_memory(writer, batch, &memory);
                }
            }
            if document.forget_batch.is_none() {
                store::forget::mark_document(writer.db, container, document.id, pg::now(), batch.id);
                batch.ids.push(document.id);
            }
            follow_document(writer, document.id);
            document.id
        }
    };
    if batch.ids.is_empty() {
        return Err(Error::new(Code::WrongState, format!("{id} is already forgotten"), "mem_restore brings it back."));
    }
    Ok(id)
}

pub fn forget_content(writer: &mut Writer, batch: &mut Batch, content: &str) -> Result<Uuid> {
    for memory in store::chains::current_with_content(writer.db, writer.container, content) {
        forget_with_echoes(writer, batch, &memory);
    }
    batch.ids.first().copied().ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!(
                "container \"{}\" has no current memory that reads \"{}\"",
                writer.container,
                Error::excerpt(content)
            ),
            "The content must match exactly. Find the id with mem_search, or use mem_forget_matching.",
        )
    })
}

pub fn forget_memory(writer: &Writer, batch: &mut Batch, stored: &StoredMemory) {
    for version in with_same_words(writer, stored) {
        let (id, cause) = (version.memory.id, ForgetCause::Caller);
        if version.memory.state().forget_cause != Some(cause) {
            let reason = batch.reason.map(String::from);
            write::set_forgotten(writer, &version, &Forgotten { at: pg::now(), cause, batch: Some(batch.id), reason });
            batch.ids.push(id);
        }
    }
}

fn echoes_of(writer: &Writer, stored: &StoredMemory) -> Echoes {
    let ids: Vec<Uuid> = with_same_words(writer, stored).iter().map(|version| version.memory.id).collect();
    echoes(writer, &store::chains::sayings_of(writer.db, writer.container, &ids))
}

fn forget_with_echoes(writer: &Writer, batch: &mut Batch, stored: &StoredMemory) {
    let (db, container) = (writer.db, writer.container);
    if stored.memory.state().forget_cause == Some(ForgetCause::Caller) {
        return;
    }
    forget_memory(writer, batch, stored);
    let Echoes { sentences, memories } = echoes_of(writer, stored);
    store::chains::memories(db, container, &memories).iter().for_each(|echo| forget_memory(writer, batch, echo));
    for (ord, spans) in sentences {
        store::documents::chunk_at(db, container, ord).inspect(|chunk| forget_words(writer, batch, chunk, spans));
    }
}

/// Restores a memory, and the echoes that were forgotten in its batch.
fn restore_with_echoes(writer: &mut Writer, stored: &StoredMemory) -> Result<Option<Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let batch_of = |stored: &StoredMemory| stored.memory.forgotten.as_ref().and_then(|forgotten| forgotten.batch);
    if let Some(batch) = batch_of(stored) {
        let Echoes { sentences, memories } = echoes_of(writer, stored);
        for echo in store::chains::memories(db, container, &memories) {
            if batch_of(&echo) == Some(batch) && echo.memory.id != stored.memory.id {
                restore_memory(writer, &echo)?;
            }
        }
        for (ord, spans) in sentences {
            let Some(mut chunk) = store::documents::chunk_at(db, container, ord) else { continue };
            let before = chunk.clone();
            chunk.forgotten.retain(|span| span.batch != batch || !spans.contains(&(span.start..span.end)));
            set_forgotten_words(writer, &before, &chunk.forgotten);
        }
    }
    restore_memory(writer, stored)
}

pub fn forget_edge(writer: &mut Writer, batch: &mut Batch, id: Uuid) {
    if graph::hide_edge(writer, id, batch.id) {
        batch.ids.push(id);
    }
}

/// The memory, and then the versions that differ from it only by a patch of their labels. The first of those holds
/// the source's span, so they are forgotten and restored together.
fn with_same_words(writer: &Writer, stored: &StoredMemory) -> Vec<StoredMemory> {
    store::forget::with_same_words(writer.db, writer.container, stored.memory.id)
}

pub fn forget_words(writer: &Writer, batch: &mut Batch, chunk: &Chunk, spans: impl IntoIterator<Item = Range<usize>>) {
    let mut forgotten = chunk.forgotten.clone();
    for Range { start, end } in spans {
        if !forgotten.iter().any(|known| known.start <= start && end <= known.end) {
            forgotten.push(ForgottenSpan { start, end, batch: batch.id, at: writer.clock });
        }
    }
    if forgotten != chunk.forgotten {
        set_forgotten_words(writer, chunk, &forgotten);
        batch.ids.push(chunk.id);
    }
}

fn set_forgotten_words(writer: &Writer, chunk: &Chunk, spans: &[ForgottenSpan]) {
    store::forget::set_forgotten_words(writer.db, writer.container, chunk.ord, store::forgotten_spans(spans));
    if chunk.is_unread && spans.len() < chunk.forgotten.len() {
        schedule::extraction(writer.db, writer.container, chunk.document, chunk.position);
    }
}

/// Returns how many memories, passages and edges came back.
pub fn restore(writer: &mut Writer, id: Uuid) -> Result<i64> {
    let restored = match write::find(writer, id, false)? {
        Some(Target::Memory(head)) => {
            // A root_id is also the first version's own id, and that version may be the forgotten one.
            let first =
                store::chains::memory(writer.db, writer.container, id).filter(|first| first.memory.forgotten.is_some());
            let restored = restore_with_echoes(writer, &head)?;
            match first.filter(|_| restored.is_none()) {
                Some(first) => restore_with_echoes(writer, &first)?.into_iter().collect(),
                None => restored.into_iter().collect(),
            }
        }
        Some(Target::Chunk(chunk)) => {
            set_forgotten_words(writer, &chunk, &[]);
            let mut restored: Vec<Uuid> = chunk.forgotten.first().map(|_| chunk.id).into_iter().collect();
            for memory in store::forget::said_in_chunk(writer.db, writer.container, chunk.ord) {
                let batch = memory.memory.forgotten.as_ref().and_then(|forgotten| forgotten.batch);
                if chunk.forgotten.iter().any(|span| Some(span.batch) == batch) {
                    restored.extend(restore_memory(writer, &memory)?);
                }
            }
            restored
        }
        Some(Target::Document(document)) => match document.forget_batch {
            Some(batch) => restore_batch(writer, batch)?,
            None => Vec::new(),
        },
        Some(Target::Edge(..)) => graph::restore_edges(writer, id),
        None => Some(restore_batch(writer, id)?)
            .filter(|restored| !restored.is_empty())
            .ok_or_else(|| store::not_found("memory, document or forgotten batch", writer.container, id))?,
    };
    if restored.is_empty() {
        let hint = "To make a superseded memory current again, use mem_undo.";
        return Err(Error::new(Code::WrongState, format!("{id} is not forgotten"), hint));
    }
    writer.log("restored", &format!("A caller restored {} item(s).", restored.len()), None, &restored);
    Ok(restored.len() as i64)
}

fn restore_batch(writer: &mut Writer, batch: Uuid) -> Result<Vec<Uuid>> {
    let (mut restored, documents) = (Vec::new(), store::forget::documents_in_batch(writer.db, writer.container, batch));
    let hidden = store::forget::memories_in_batch(writer.db, writer.container, batch);
    store::forget::unmark_documents(writer.db, writer.container, batch);
    for chunk in store::forget::chunks_in_batch(writer.db, writer.container, batch) {
        let others: Vec<_> = chunk.forgotten.iter().filter(|span| span.batch != batch).cloned().collect();
        set_forgotten_words(writer, &chunk, &others);
        restored.push(chunk.id);
    }
    restored.extend(graph::restore_edges(writer, batch));
    for document in &documents {
        write::set_withdrawn(writer, *document, None)?;
    }
    for StoredMemory { memory, .. } in hidden {
        let stored = store::chains::memory(writer.db, writer.container, memory.id);
        if let Some(stored) = stored.filter(|it| it.memory.state().forget_cause == Some(ForgetCause::Caller)) {
            restore_memory(writer, &stored)?;
        }
        restored.push(memory.id);
    }
    restored.extend(documents.into_iter().flat_map(|document| follow_document(writer, document)));
    Ok(restored)
}

fn follow_document(writer: &Writer, document: Uuid) -> Vec<Uuid> {
    let said = store::forget::said_in_document(writer.db, writer.container, document);
    write::follow_sources(writer, &Vec::from_iter(said.iter().map(|stored| stored.memory.id)))
}

/// Undoes what hides it: a caller's forgetting or decay, else its expiry, or the loss of its text.
fn restore_memory(writer: &mut Writer, stored: &StoredMemory) -> Result<Option<Uuid>> {
    let (id, state) = (stored.memory.id, stored.memory.state());
    let is_expired = state.forget_after.is_some_and(|end| end <= pg::now());
    match state.forget_cause {
        Some(ForgetCause::Caller | ForgetCause::Decayed) => {
            for version in with_same_words(writer, stored) {
                if version.memory.state().forget_cause == state.forget_cause {
                    write::remember_state(writer, &version);
                    store::forget::clear_forgotten(writer.db, writer.container, version.memory.id, writer.clock);
                }
            }
            // Its text may have been replaced as well.
            if !store::documents::wholly_withdrawn(writer.db, writer.container, &[id]).is_empty() {
                write::replay(writer, &[id], stored.memory.first)?;
            }
        }
        None if !is_expired => return Ok(None),
        _ => {
            store::forget::reinstate_sayings(writer.db, writer.container, id, pg::now());
            write::replay(writer, &[id], stored.memory.first)?;
        }
    }
    Ok(Some(id))
}
