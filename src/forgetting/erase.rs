//! Permanent removal. Afterwards the words are in no table.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use memory_core::chain::Span;
use memory_core::document::ERASED;
use memory_core::visibility::{Cut, ForgottenSpan};
use memory_core::{Code, Error, Result};
use uuid::Uuid;

use super::echoes::echoes;
use crate::graph;
use crate::pg::Db;
use crate::store::{self, Document, Note};
use crate::write::{self, Erased, Gone, Removal, Target, Writer};

/// What one erasure is to remove.
#[derive(Default)]
pub struct Erasure {
    /// Each goes with its whole chain, and with its words in every source.
    pub memories: Vec<Uuid>,
    /// Each goes alone, with its words in every source; the rest of its chain stays.
    pub versions: Vec<Uuid>,
    /// More words to take out, by the ordinal of their chunk.
    pub words: BTreeMap<u32, Vec<Range<usize>>>,
    pub documents: Vec<Document>,
    /// Leaves no tombstones, so the same text can be sent again.
    pub allow_resend: bool,
}

pub fn erase_target(writer: &mut Writer, target: Target, allow_resend: bool) -> Result<Vec<Erased>> {
    let mut erasure = Erasure { allow_resend, ..Erasure::default() };
    match target {
        Target::Memory(stored) => erasure.memories.push(stored.memory.id),
        Target::Document(document) => erasure.documents.push(document),
        Target::Edge(id, _) => return graph::erase_edge(writer, &id),
        Target::Chunk(chunk) => {
            let said = store::forget::said_in_chunk(writer.db, writer.container, chunk.ord);
            erasure.memories.extend(said.iter().map(|stored| stored.memory.id));
            erasure.words.entry(chunk.ord).or_default().push(0..chunk.content.len());
        }
    }
    erase(writer, erasure)
}

pub fn erase(writer: &mut Writer, mut erasure: Erasure) -> Result<Vec<Erased>> {
    let (db, container) = (writer.db, writer.container);
    let mut report = Vec::new();
    let mut gone = Gone { leaves_tombstones: !erasure.allow_resend, ..Gone::default() };

    let roots: Vec<Uuid> = store::chains::roots(db, container, &erasure.memories);
    let versions = store::erase::chains(db, container, &roots);
    let ids: Vec<Uuid> = versions.iter().map(|stored| stored.memory.id).collect();
    let sayings = store::chains::sayings_of(db, container, &ids);
    let repeats = write::unread_repeats(writer, &sayings)?;
    for Span { chunk, bytes } in sayings.iter().filter_map(|saying| saying.span.clone()).chain(repeats) {
        erasure.words.entry(chunk).or_default().push(bytes);
    }
    let echoes = echoes(writer, &sayings);
    echoes.sentences.into_iter().for_each(|(ord, spans)| erasure.words.entry(ord).or_default().extend(spans));
    erasure.versions.extend(echoes.memories.into_iter().filter(|id| !ids.contains(id)));
    write::delete_sayings(writer, &sayings, &mut gone);
    write::delete_memories(writer, &versions, &mut gone)?;
    report.extend(versions.iter().map(|stored| Erased::new(stored.memory.id, "memory", 1)));

    erasure.versions.extend(write::originals(writer, &erasure.versions));
    erasure.versions.sort();
    erasure.versions.dedup();
    let sayings = store::chains::sayings_of(db, container, &erasure.versions);
    for Span { chunk, bytes } in sayings.iter().filter_map(|saying| saying.span.clone()) {
        erasure.words.entry(chunk).or_default().push(bytes);
    }
    let versions =
        erasure.versions.iter().filter_map(|id| store::chains::memory(writer.db, writer.container, *id)).collect();
    report.extend(
        write::unsay(writer, &sayings, versions, Removal::Statement, &mut gone)?
            .into_iter()
            .map(|id| Erased::new(id, "memory", 1)),
    );

    for (ord, spans) in erasure.words {
        report.extend(redact(writer, ord, spans, &mut gone)?);
    }
    for document in &erasure.documents {
        let memories = write::remove_sayings(writer, document.id, |_| true, Removal::Source, &mut gone)?;
        let chunks = delete_document(writer, document, &mut gone);
        report.push(Erased::new(document.id, "document", 1 + chunks));
        report.extend(memories.into_iter().map(|id| Erased::new(id, "memory", 1)));
    }

    clear_traces(writer, &gone);
    let ids: Vec<Uuid> = report.iter().filter_map(|erased| erased.id).collect();
    if !ids.is_empty() {
        writer.log("erased", &format!("A caller erased {} item(s).", ids.len()), None, &ids);
    }
    Ok(report)
}

/// Erases what a document's earlier texts said, and its present one does not.
pub fn erase_withdrawn(writer: &mut Writer, document: Uuid) -> Result<()> {
    let mut gone = Gone::default();
    write::remove_sayings(
        writer,
        document,
        |saying| saying.is_withdrawn && saying.span.is_none(),
        Removal::Source,
        &mut gone,
    )?;
    if !gone.terms.is_empty() {
        clear_traces(writer, &gone);
    }
    Ok(())
}

pub fn erase_container(writer: &mut Writer) -> Result<Vec<Erased>> {
    let (memories, documents, chunks, is_new) = store::erase::contents(writer.db, writer.container).unwrap_or_default();
    if is_new && memories + documents == 0 {
        let message = format!("there is no container \"{}\"", writer.container);
        return Err(Error::new(Code::NotFound, message, "The view memory.containers lists them."));
    }
    store::erase::all_uses(writer.db, writer.container);
    store::erase::container(writer.db, writer.container);
    let counts = [("container", 1), ("document", documents), ("chunk", chunks), ("memory", memories)];
    Ok(counts.into_iter().map(|(kind, count)| Erased { id: None, kind, content: None, count }).collect())
}

/// Returns how many chunks it had.
pub(super) fn delete_document(writer: &mut Writer, document: &Document, gone: &mut Gone) -> usize {
    let (db, container) = (writer.db, writer.container);
    let chunks = store::documents::chunks(db, container, document.id);
    for chunk in &chunks {
        write::unindex(writer, chunk.ord);
        gone.ids.push(chunk.id);
        gone.add_words(&chunk.content);
        if gone.leaves_tombstones {
            write::bury(writer, document, chunk.said_at, &chunk.content);
        }
    }
    store::documents::delete_chunks(db, container, document.id);
    store::documents::delete_messages(db, container, document.id);
    store::erase::document(db, container, document.id);
    gone.ids.push(document.id);
    chunks.len()
}

/// Takes words out of a chunk, and indexes what is left under a new ordinal.
pub(super) fn redact(
    writer: &mut Writer,
    ord: u32,
    spans: Vec<Range<usize>>,
    gone: &mut Gone,
) -> Result<Option<Erased>> {
    let (db, container) = (writer.db, writer.container);
    let Some(mut chunk) = store::documents::chunk_at(db, container, ord) else {
        return Ok(None);
    };
    let Some(document) = store::documents::by_id(writer.db, writer.container, chunk.document) else { return Ok(None) };
    let cut = Cut::new(&chunk.content, spans, ERASED);
    cut.removed.iter().for_each(|words| gone.add_words(words));
    gone.ids.push(chunk.id);
    if gone.leaves_tombstones {
        cut.removed.iter().for_each(|words| write::bury(writer, &document, chunk.said_at, words));
    }

    for span in &mut chunk.forgotten {
        let Range { start, end } = cut.moved(&(span.start..span.end));
        *span = ForgottenSpan { start, end, ..span.clone() };
    }
    (chunk.content, chunk.marks) = (cut.text.clone(), None);

    let message = store::documents::message(db, container, document.id, chunk.turn).unwrap_or_default();
    write::unindex(writer, ord);
    store::erase::chunk(db, container, ord);
    let new_ord = write::insert_chunk(writer, &chunk, document.number, &message, None)?;
    for (seq, span) in store::erase::spans_in_chunk(db, container, ord) {
        if let Some(span) = span {
            write::move_span(writer, seq, &Span { chunk: new_ord, bytes: cut.moved(&span.bytes) });
        }
    }
    Ok(Some(Erased::new(chunk.id, "chunk", cut.removed.len())))
}

/// Drops the jobs about what is gone, and callers' own notes that may quote it: reasons for forgetting, and logged queries.
pub(super) fn clear_traces(writer: &Writer, gone: &Gone) {
    store::jobs::erase_about(writer.db, writer.container, &gone.ids);
    let ids: HashSet<&Uuid> = gone.ids.iter().collect();
    let is_tainted = |note: &Note| {
        note.ids.iter().any(|id| ids.contains(id))
            || memory_search::terms(&note.note).iter().any(|term| gone.terms.contains(term))
    };
    let scrub = |read: fn(&Db, &str) -> Vec<Note>, clear: fn(&Db, &str, &[Uuid])| {
        let tainted: Vec<Uuid> =
            read(writer.db, writer.container).into_iter().filter(is_tainted).map(|note| note.id).collect();
        if !tainted.is_empty() {
            clear(writer.db, writer.container, &tainted);
        }
    };
    scrub(store::erase::event_reasons, store::erase::clear_event_reasons);
    scrub(store::erase::recall_queries, store::erase::clear_recall_queries);
    scrub(store::erase::forget_reasons, store::erase::clear_forget_reasons);
}
