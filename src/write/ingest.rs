//! Storing a document's text and saying the statements in it.

use std::collections::{HashSet, VecDeque};

use memory_core::chain::{Saying, Span};
use memory_core::document::{self, ERASED, Incoming, Message};
use memory_core::{OnConflict, Origin, Result, Role, Time, limits};
use memory_language::{Statement, Turn};
use memory_search::ItemKind;
use uuid::Uuid;

use super::documents::Document;
use super::index::{Encoding, Item, Passage};
use super::replace::Inheritance;
use super::tombstones::Erasures;
use super::{Writer, is_evidence, new_id};
use crate::pg;
use crate::queries::documents as sql;
use crate::stored::{self, Chunk};

/// How far back the extractor looks for what a pronoun or a short answer refers to.
const EARLIER_TURNS: usize = 4;

/// A message as it will be stored, with the statements found in it.
pub(super) struct Prepared {
    pub message: Message,
    said_at: Time,
    pub statements: Vec<Statement>,
    /// Its facts are left to a job.
    pub is_deferred: bool,
}

/// Where the next message and chunk of a document go.
#[derive(Clone, Copy, Default)]
pub(super) struct End {
    turn: u32,
    position: u32,
}

impl Writer<'_> {
    pub fn ingest(&mut self, mut incoming: Incoming) -> Result<Uuid> {
        for message in incoming.messages.iter_mut().filter(|message| message.role.is_none_or(|role| role == Role::User))
        {
            message.speaker = message.speaker.take().or_else(|| incoming.speaker.clone());
        }
        let Some(old) = incoming.custom_id.as_deref().and_then(|custom_id| self.document_called(custom_id)) else {
            let document = self.new_document(&incoming);
            return self.append(document, incoming, End::default());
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
                let end = |row: &pg::Row| End { turn: row.get(c"turn"), position: row.get(c"position") };
                let end = self.db.first(&sql::END, &[&self.container, &old.id], end).unwrap_or_default();
                incoming.messages = self.unseen(&old, &incoming, end);
                if incoming.messages.is_empty()
                    && (&old.metadata, &old.context) == (&document.metadata, &document.context)
                {
                    return Ok(old.id);
                }
                self.append(document, incoming, end)
            }
            OnConflict::Replace => {
                let Incoming { importance, extract_facts, .. } = incoming;
                let metadata = incoming.metadata.clone();
                self.replace(&old, Document { importance, extract_facts, metadata, ..document }, incoming, false)?;
                Ok(old.id)
            }
        }
    }

    fn append(&mut self, mut document: Document, incoming: Incoming, end: End) -> Result<Uuid> {
        let bytes =
            document.bytes as usize + incoming.messages.iter().map(|message| message.content.len()).sum::<usize>();
        limits::at_most("the document with this part appended", bytes, limits::DOCUMENT_BYTES, "bytes")?;
        document.bytes = bytes as u32;
        self.save_document(&document);

        let is_conversation = incoming.messages.iter().any(|message| message.role.is_some());
        let earlier = match end.turn {
            turns if turns > 0 && is_conversation => {
                self.messages(&document, turns.saturating_sub(EARLIER_TURNS as u32)..turns)
            }
            _ => Vec::new(),
        };
        let prepared = self.prepare(&incoming, &earlier);
        let labelled = Document { importance: incoming.importance, ..document };
        self.store(&labelled, prepared, end, &mut Inheritance::default())?;
        Ok(labelled.id)
    }

    /// The part of an append that the document does not hold yet.
    fn unseen(&self, document: &Document, incoming: &Incoming, end: End) -> Vec<Message> {
        let mut erased = Erasures::new(self, incoming);
        let as_stored = |message: &Message| Message { content: erased.cut(message).text, ..message.clone() };
        let sent: Vec<Message> = incoming.messages.iter().map(as_stored).collect();

        if let [text @ Message { role: None, .. }] = sent.as_slice() {
            // Every chunk holds at least one visible character, so this many reach back far enough.
            let reach = text.content.len() as i64 + 1;
            let mut tail: Vec<String> = self.db.column(&sql::LAST_TEXT, &[&self.container, &document.id, &reach]);
            tail.reverse();
            let rest = document::new_text(&tail.concat(), &text.content);
            let content = rest.trim_start();
            // A new part starts on a line of its own, unless it is the continuation of a longer text.
            let is_whole = rest.len() == text.content.len() && !tail.is_empty();
            let gap = if is_whole && content == rest { "\n" } else { &rest[..rest.len() - content.len()] };
            let message = Message { opening: gap.to_owned(), content: content.to_owned(), ..text.clone() };
            return if limits::is_blank(content) { Vec::new() } else { vec![message] };
        }

        let count = sent.len() as u32;
        let last = self.messages(document, end.turn.saturating_sub(count)..end.turn);
        let mut repeated = document::repeated_messages(&last, &sent);
        // A retry that arrives after a longer version of the same transcript.
        if (2..end.turn).contains(&count)
            && document::repeated_messages(&self.messages(document, 0..count), &sent) == sent.len()
        {
            repeated = sent.len();
        }
        let ids: Vec<String> = sent.iter().filter_map(|message| message.id.clone()).collect();
        let known: HashSet<String> =
            self.db.column(&sql::KNOWN_IDS, &[&self.container, &document.id, &ids]).into_iter().collect();
        let is_known = |message: &Message| message.id.as_ref().is_some_and(|id| known.contains(id));
        incoming.messages[repeated..].iter().filter(|message| !is_known(message)).cloned().collect()
    }

    pub(super) fn prepare(&self, incoming: &Incoming, earlier: &[Message]) -> Vec<Prepared> {
        let mut erased = Erasures::new(self, incoming);
        let mut ids = HashSet::new();
        let is_first = |message: &&Message| message.id.clone().is_none_or(|id| ids.insert(id));
        let messages: Vec<&Message> = earlier.iter().chain(incoming.messages.iter().filter(is_first)).collect();
        let turns: Vec<Turn> = messages
            .iter()
            .map(|message| Turn {
                text: &message.content,
                role: message.role.unwrap_or(Role::User).into(),
                speaker: message.speaker.as_deref(),
                anchor: self.settings().anchor(message.said_at.unwrap_or(incoming.said_at)),
            })
            .collect();

        let is_deferred = incoming.extract_facts && self.defers_extraction();
        let prepare = |at: usize| {
            pg::poll();
            let cut = erased.cut(messages[at]);
            let mut statements = match incoming.extract_facts && !is_deferred {
                true => {
                    memory_language::extract(&turns[at], &turns[at.saturating_sub(EARLIER_TURNS)..at], &mut pg::poll)
                }
                false => Vec::new(),
            };
            statements.retain_mut(|statement| {
                statement.span = cut.moved(&statement.span);
                !cut.text[statement.span.clone()].contains(ERASED) && !statement.content.contains(ERASED)
            });
            Prepared {
                message: Message { content: cut.text, ..messages[at].clone() },
                said_at: turns[at].anchor.at,
                statements,
                is_deferred,
            }
        };
        (earlier.len()..messages.len()).map(prepare).collect()
    }

    pub(super) fn store(
        &mut self,
        document: &Document,
        prepared: Vec<Prepared>,
        mut end: End,
        old: &mut Inheritance,
    ) -> Result<()> {
        for Prepared { mut message, said_at, statements, is_deferred } in prepared {
            if limits::is_blank(&message.content) {
                message.opening += &std::mem::take(&mut message.content);
            }
            let Message { id, role, speaker, content, opening, closing, .. } = &message;
            self.db.run(
                &sql::INSERT_MESSAGE,
                &[&self.container, &document.id, &end.turn, &said_at, id, role, speaker, opening, closing],
            );

            let spans: Vec<_> = statements.iter().map(|statement| statement.span.clone()).collect();
            let mut statements = statements.into_iter().peekable();
            for bytes in document::passages(content, &spans) {
                let text = &content[bytes.clone()];
                let (kept, encoding) = old.chunks.get_mut(text).and_then(VecDeque::pop_front).unzip();
                let mut chunk = kept.unwrap_or_else(|| Chunk {
                    ord: 0,
                    id: new_id(),
                    document: document.id,
                    turn: 0,
                    position: 0,
                    message_id: None,
                    said_at,
                    created_at: self.clock,
                    content: text.to_owned(),
                    forgotten: old.forgotten_in(text),
                    is_unread: true,
                });
                chunk.is_unread &= is_deferred && is_evidence(message.role.unwrap_or(Role::User), text);
                (chunk.turn, chunk.position, chunk.message_id) = (end.turn, end.position, id.clone());
                chunk.said_at = message.said_at.unwrap_or(chunk.said_at);
                let ord = self.insert_chunk(&chunk, document.number, &message, encoding.flatten())?;
                end.position += 1;

                while let Some(statement) = statements.next_if(|statement| statement.span.start < bytes.end) {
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
                    if !self.inherit(&saying, &span, old) {
                        self.say(saying)?;
                    }
                }
            }
            end.turn += 1;
        }
        Ok(())
    }

    /// Stores and indexes `chunk` under a new ordinal, which it returns.
    pub(super) fn insert_chunk(
        &mut self,
        chunk: &Chunk,
        document_number: u32,
        message: &Message,
        encoding: Option<Encoding>,
    ) -> Result<u32> {
        let Chunk { id, document, turn, position, message_id, said_at, created_at, content, forgotten, .. } = chunk;
        let passage = Passage { ord: self.index.next_ord(), document_number, turn: *turn };
        self.index.passage = Some(passage);
        let ord = self.index(Item {
            kind: ItemKind::Chunk,
            text: content.clone(),
            encoding,
            place: Some(passage),
            speaker: message.speaker.clone(),
            assistant: message.role.is_some_and(|role| role != Role::User),
            said_at: *said_at,
            event: None,
        })?;
        let is_unread = chunk.is_unread && is_evidence(message.role.unwrap_or(Role::User), content);
        if is_unread {
            self.note_unread(*document, *position);
        }
        let forgotten = stored::forgotten_spans(forgotten);
        self.db.run(
            &sql::INSERT_CHUNK,
            &[
                &self.container,
                &ord,
                id,
                document,
                turn,
                position,
                message_id,
                said_at,
                created_at,
                content,
                &forgotten,
                &is_unread,
            ],
        );
        Ok(ord)
    }

    pub(super) fn move_span(&self, saying: i64, span: &Span) {
        let (start, end) = (span.bytes.start as u32, span.bytes.end as u32);
        self.db.run(&sql::MOVE_SPAN, &[&self.container, &saying, &span.chunk, &start, &end]);
    }
}
