//! Storing a document's text and saying the statements in it.

use std::collections::{HashSet, VecDeque};

use memory_core::chain::{Saying, Span};
use memory_core::document::{self, ERASED, Incoming, Message};
use memory_core::{OnConflict, Origin, Result, Role, Time, limits};
use memory_input::layout::{self, Blank};
use memory_language::{Statement, Turn};
use memory_search::ItemKind;
use uuid::Uuid;

use super::Writer;
use super::chains::say;
use super::documents::new_document;
use super::index::{ChunkPlace, Encoding, Item, index_item, shown_text};
use super::replace::{Inheritance, Redo, inherit, replace};
use super::resend::{edited, unseen};
use super::retract::{forget_asked, forget_denied};
use super::tombstones::Erasures;
use super::unread::{Reading, is_evidence, note_unread, plan_reading};
use crate::store::{self, Author, Chunk, Document};
use crate::{model, pg};

/// How far back the reader looks for what a pronoun or a short answer refers to.
const EARLIER_TURNS: usize = 4;

/// A message as it will be stored, with the statements found in it.
pub(super) struct Prepared {
    pub message: Message,
    said_at: Time,
    /// The zone of the offset that its time was written with, if its dates go by that.
    time_zone: Option<String>,
    pub statements: Vec<Statement>,
    pub to_forget: Vec<Statement>,
    pub denies_last_turn: bool,
    /// Its facts are left to a job.
    pub is_deferred: bool,
}

/// Where the next message and chunk of a document go.
#[derive(Clone, Copy, Default)]
pub(super) struct End {
    turn: u32,
    position: u32,
}

pub fn ingest(writer: &mut Writer, mut incoming: Incoming) -> Result<Uuid> {
    for message in incoming.messages.iter_mut().filter(|message| message.role.is_none_or(|role| role == Role::User)) {
        message.speaker = message.speaker.take().or_else(|| incoming.speaker.clone());
    }
    let Some(old) = incoming
        .custom_id
        .as_deref()
        .and_then(|custom_id| store::documents::by_custom_id(writer.db, writer.container, custom_id))
    else {
        let document = new_document(writer, &incoming);
        return append(writer, document, incoming, End::default());
    };
    let old = match (incoming.on_conflict == OnConflict::Append).then(|| edited(writer, &old, &incoming)).flatten() {
        Some(messages) => apply_edits(writer, old, &incoming, messages)?,
        None => old,
    };
    let document = Document {
        source: incoming.source.clone().or_else(|| old.source.clone()),
        context: incoming.context.clone().or_else(|| old.context.clone()),
        metadata: old.metadata.merged(&incoming.metadata),
        ..old.clone()
    };
    limits::metadata(&document.metadata)?;
    match incoming.on_conflict {
        OnConflict::Append => {
            let (turn, position) = store::documents::end(writer.db, writer.container, old.id).unwrap_or_default();
            let end = End { turn, position };
            incoming.messages = unseen(writer, &old, &incoming, end.turn);
            if incoming.messages.is_empty() && (&old.metadata, &old.context) == (&document.metadata, &document.context)
            {
                return Ok(old.id);
            }
            append(writer, document, incoming, end)
        }
        OnConflict::Replace => {
            let Incoming { importance, extract_facts, .. } = incoming;
            let metadata = incoming.metadata.clone();
            replace(
                writer,
                &old,
                Document { importance, extract_facts, metadata, ..document },
                incoming,
                Redo::Changes,
            )?;
            Ok(old.id)
        }
    }
}

/// Returns the document as it is afterwards.
fn apply_edits(writer: &mut Writer, old: Document, incoming: &Incoming, messages: Vec<Message>) -> Result<Document> {
    let whole = Incoming {
        offsets: incoming.offsets.clone(),
        messages,
        custom_id: old.custom_id.clone(),
        said_at: incoming.said_at,
        speaker: None,
        source: old.source.clone(),
        importance: old.importance,
        metadata: old.metadata.clone(),
        context: old.context.clone(),
        extract_facts: old.extract_facts,
        on_conflict: OnConflict::Replace,
    };
    replace(writer, &old, old.clone(), whole.checked()?, Redo::Changes)?;
    Ok(store::documents::by_id(writer.db, writer.container, old.id).unwrap_or(old))
}

fn append(writer: &mut Writer, mut document: Document, incoming: Incoming, end: End) -> Result<Uuid> {
    let bytes = document.bytes as usize + incoming.messages.iter().map(|message| message.content.len()).sum::<usize>();
    limits::at_most("the document with this part appended", bytes, limits::DOCUMENT_BYTES, "bytes")?;
    document.bytes = bytes as u32;
    store::documents::upsert(writer.db, writer.container, &document, writer.clock);

    let is_conversation = incoming.messages.iter().any(|message| message.role.is_some());
    let earlier = match end.turn {
        turns if turns > 0 && is_conversation => store::documents::messages(
            writer.db,
            writer.container,
            document.id,
            turns.saturating_sub(EARLIER_TURNS as u32),
            turns,
        ),
        _ => Vec::new(),
    };
    let reading = plan_reading(writer, &incoming);
    let prepared = prepare(writer, &incoming, &earlier, reading)?;
    let labelled = Document { importance: incoming.importance, ..document };
    store_messages(writer, &labelled, prepared, end, &mut Inheritance::default())?;
    Ok(labelled.id)
}

pub(super) fn prepare(
    writer: &Writer,
    incoming: &Incoming,
    earlier: &[Message],
    reading: Reading,
) -> Result<Vec<Prepared>> {
    let mut erased = Erasures::new(writer, incoming);
    let mut ids = HashSet::new();
    let is_first = |message: &&Message| message.id.clone().is_none_or(|id| ids.insert(id));
    let messages: Vec<&Message> = earlier.iter().chain(incoming.messages.iter().filter(is_first)).collect();
    let turns: Vec<Turn> = messages
        .iter()
        .map(|message| Turn {
            text: &message.content,
            role: message.role.unwrap_or(Role::User).into(),
            speaker: message.speaker.as_deref(),
            anchor: incoming.anchor(message, writer.settings()),
        })
        .collect();

    let is_deferred = incoming.extract_facts && reading == Reading::InJob;
    let prepare = |at: usize| {
        pg::poll();
        let cut = erased.cut(messages[at]);
        let mut read = match incoming.extract_facts && !is_deferred {
            true => model::read(writer.settings(), &turns[at], &turns[at.saturating_sub(EARLIER_TURNS)..at])?,
            false => Default::default(),
        };
        for statements in [&mut read.statements, &mut read.to_forget] {
            statements.retain_mut(|statement| {
                statement.span = cut.moved(&statement.span);
                !cut.text[statement.span.clone()].contains(ERASED) && !statement.content.contains(ERASED)
            });
        }
        let memory_read::Reading { statements, to_forget, denies_last_turn } = read;
        let (message, said_at) = (Message { content: cut.text, ..messages[at].clone() }, turns[at].anchor.at);
        let zone = Some(turns[at].anchor.zone).filter(|zone| *zone != writer.settings().time_zone.0);
        let time_zone = zone.map(|zone| zone.name().to_owned());
        Ok(Prepared { message, said_at, time_zone, statements, to_forget, denies_last_turn, is_deferred })
    };
    let mut prepared: Vec<Prepared> = (earlier.len()..messages.len()).map(prepare).collect::<Result<_>>()?;
    for at in 1..prepared.len() {
        if prepared[at].denies_last_turn && prepared[at - 1].message.role == Some(Role::Assistant) {
            prepared[at - 1].statements.clear();
        }
    }
    Ok(prepared)
}

pub(super) fn store_messages(
    writer: &mut Writer,
    document: &Document,
    prepared: Vec<Prepared>,
    mut end: End,
    old: &mut Inheritance,
) -> Result<()> {
    for Prepared { mut message, said_at, time_zone, statements, to_forget, denies_last_turn, is_deferred } in prepared {
        if limits::is_blank(&message.content) {
            message.opening += &std::mem::take(&mut message.content);
        }
        let (db, container, zone) = (writer.db, writer.container, time_zone.as_deref());
        store::documents::insert_message(db, container, document.id, end.turn, said_at, zone, &message);
        let Message { id, role, speaker, content, .. } = &message;
        let author = Author { role: *role, speaker: speaker.clone(), time_zone };

        let said = statements.into_iter().map(|statement| (statement, false));
        let mut statements: Vec<_> = said.chain(to_forget.into_iter().map(|statement| (statement, true))).collect();
        statements.sort_by_key(|(statement, _)| statement.span.start);
        let spans: Vec<_> = statements.iter().map(|(statement, _)| statement.span.clone()).collect();
        let mut statements = statements.into_iter().peekable();
        let marks = is_deferred.then(|| layout::marks(content));
        for bytes in document::passages(content, &spans) {
            let text = &content[bytes.clone()];
            let (kept, encoding) = old.chunks.get_mut(text).and_then(VecDeque::pop_front).unzip();
            // What a message took back when it was first stored, a caller may have restored since.
            let is_new = kept.is_none();
            let mut chunk = kept.unwrap_or_else(|| Chunk {
                ord: 0,
                id: store::new_id(),
                document: document.id,
                turn: 0,
                position: 0,
                message_id: None,
                said_at,
                created_at: writer.clock,
                content: text.to_owned(),
                forgotten: old.forgotten_in(text),
                is_unread: true,
                marks: None,
            });
            let marks = marks.as_ref().map(|marks| layout::shortened(&marks[bytes.clone()]));
            let own = marks.map(|marks| layout::blanked(text, marks, Blank::Others));
            chunk.is_unread &= own.is_some_and(|own| is_evidence(role.unwrap_or(Role::User), &own));
            chunk.marks = marks.map(Vec::from);
            (chunk.turn, chunk.position, chunk.message_id) = (end.turn, end.position, id.clone());
            chunk.said_at = message.said_at.unwrap_or(chunk.said_at);
            let ord = insert_chunk(writer, &chunk, document.number, &author, encoding.flatten())?;
            end.position += 1;
            if denies_last_turn && is_new && bytes.start == 0 {
                forget_denied(writer, &chunk);
            }

            while let Some((statement, is_to_go)) =
                statements.next_if(|(statement, _)| statement.span.start < bytes.end)
            {
                let within = statement.span.start - bytes.start..statement.span.end - bytes.start;
                let span = Span { chunk: ord, bytes: within };
                let saying = Saying {
                    role: role.unwrap_or(Role::User),
                    speaker: speaker.clone(),
                    source: document.source.clone(),
                    importance: document.importance,
                    metadata: document.metadata.clone(),
                    document: Some(document.id),
                    message_id: id.clone(),
                    span: Some(span.clone()),
                    ..Saying::new(statement, Origin::Extracted, said_at)
                };
                if is_to_go && is_new {
                    forget_asked(writer, &saying)?;
                } else if !is_to_go && !inherit(writer, &saying, &span, old) {
                    say(writer, saying)?;
                }
            }
        }
        end.turn += 1;
    }
    Ok(())
}

/// Stores and indexes `chunk` under a new ordinal, which it returns.
pub fn insert_chunk(
    writer: &mut Writer,
    chunk: &Chunk,
    document_number: u32,
    author: &Author,
    encoding: Option<Encoding>,
) -> Result<u32> {
    let Chunk { document, turn, position, said_at, content, .. } = chunk;
    writer.changes.stored_text(chunk.created_at.min(*said_at));
    let passage = ChunkPlace { ord: writer.index.next_ord(), document_number, turn: *turn };
    writer.index.passage = Some(passage);
    let shown = shown_text(writer, chunk);
    let ord = index_item(
        writer,
        Item {
            kind: ItemKind::Chunk,
            text: shown,
            encoding,
            place: Some(passage),
            speaker: author.speaker.clone(),
            assistant: author.role.is_some_and(|role| role != Role::User),
            said_at: *said_at,
            event: None,
        },
    )?;
    let is_unread = chunk.is_unread && is_evidence(author.role.unwrap_or(Role::User), content);
    if is_unread {
        note_unread(writer, *document, *position);
    }
    let forgotten = store::forgotten_spans(&chunk.forgotten);
    store::documents::insert_chunk(writer.db, writer.container, &Chunk { ord, is_unread, ..chunk.clone() }, forgotten);
    Ok(ord)
}

pub fn move_span(writer: &Writer, saying: i64, span: &Span) {
    let (start, end) = (span.bytes.start as u32, span.bytes.end as u32);
    store::documents::move_span(writer.db, writer.container, saying, span.chunk, start, end);
}
