//! Chunks that are stored and searchable, but whose facts a job has yet to find.

use std::collections::HashMap;
use std::ops::Range;

use memory_core::chain::{Saying, Span};
use memory_core::document::{ERASED, Incoming, Message};
use memory_core::{Origin, Result, Role, Settings, Task};
use memory_input::layout::{self, Blank};
use memory_language::{Statement, Turn, Weight};
use memory_llm::tasks::extract::sentence_around;
use uuid::Uuid;

use super::Writer;
use super::chains::say;
use super::retract::{forget_asked, forget_denied};
use crate::jobs::schedule;
use crate::model;
use crate::store::{self, Author, Chunk};
use crate::{config, pg};

/// A chunk with its author.
#[derive(Clone)]
pub struct Passage {
    pub chunk: Chunk,
    pub role: Role,
    pub speaker: Option<String>,
    time_zone: Option<String>,
    /// The chunk's text, byte for byte, with blanks for what may not be read.
    text: String,
}

impl Passage {
    /// `own` is the chunk's text with blanks for what is not its author's.
    pub fn new(chunk: Chunk, Author { role, speaker, time_zone }: Author, own: &str) -> Passage {
        let text = own.replace(ERASED, &" ".repeat(ERASED.len()));
        Passage { text, chunk, role: role.unwrap_or(Role::User), speaker, time_zone }
    }

    pub fn without(mut self, hidden: Vec<Range<usize>>) -> Passage {
        for span in hidden {
            let span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
            self.text.replace_range(span.clone(), &" ".repeat(span.len()));
        }
        self
    }

    pub fn turn<'a>(&'a self, settings: &'a Settings) -> Turn<'a> {
        let mut anchor = settings.anchor(self.chunk.said_at);
        anchor.zone = self.time_zone.as_deref().and_then(|zone| zone.parse().ok()).unwrap_or(anchor.zone);
        let turn = Turn { text: &self.text, role: self.role.into(), speaker: self.speaker.as_deref(), anchor };
        model::named(settings, turn)
    }

    pub fn is_evidence(&self) -> bool {
        is_evidence(self.role, &self.text)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Now,
    InJob,
}

/// Text waits for an LLM. A large one also waits for the worker, if there is one, and so do its vectors.
pub(super) fn plan_reading(writer: &mut Writer, incoming: &Incoming) -> Reading {
    let bytes: usize = incoming.messages.iter().map(|message| message.content.len()).sum();
    let is_large = bytes > writer.settings().background_bytes && pg::board().is_some() && !config::is_paused();
    if is_large {
        writer.index.leave_embedding_to_a_job();
    }
    if is_large || writer.settings().endpoint_for(Task::Extract).is_some() { Reading::InJob } else { Reading::Now }
}

pub(super) fn note_unread(writer: &mut Writer, document: Uuid, position: u32) {
    writer.unread.entry(document).and_modify(|first| *first = position.min(*first)).or_insert(position);
}

pub(super) fn queue_unread(writer: &mut Writer) {
    for (document, from) in std::mem::take(&mut writer.unread) {
        schedule::extraction(writer.db, writer.container, document, from);
    }
}

pub fn still_stands(writer: &Writer, passage: &Passage) -> bool {
    let then = &passage.chunk;
    store::documents::chunk(writer.db, writer.container, then.id)
        .is_some_and(|now| (now.ord, &now.content, &now.forgotten) == (then.ord, &then.content, &then.forgotten))
}

/// Says the statements found in a passage that still stands, but none whose words have already given a fact.
pub fn read_passage(
    writer: &mut Writer,
    passage: &Passage,
    reading: memory_read::Reading,
    origin: Origin,
) -> Result<()> {
    let chunk = &passage.chunk;
    let Some(document) = store::documents::by_id(writer.db, writer.container, chunk.document) else { return Ok(()) };
    let said = store::erase::spans_in_chunk(writer.db, writer.container, chunk.ord);
    let is_new = |statement: &Statement| {
        !said.iter().filter_map(|(_, span)| span.as_ref()).any(|span| overlap(&span.bytes, &statement.span))
    };
    let saying = |statement: Statement| Saying {
        role: passage.role,
        speaker: passage.speaker.clone(),
        source: document.source.clone(),
        importance: document.importance,
        metadata: document.metadata.clone(),
        document: Some(document.id),
        message_id: chunk.message_id.clone(),
        span: Some(Span { chunk: chunk.ord, bytes: statement.span.clone() }),
        ..Saying::new(statement, origin, chunk.said_at)
    };
    if reading.denies_last_turn {
        forget_denied(writer, chunk);
    }
    for statement in reading.statements.into_iter().filter(is_new) {
        say(writer, saying(statement))?;
    }
    for statement in reading.to_forget {
        forget_asked(writer, &saying(statement))?;
    }
    // Forgotten words were not shown. They are read if they are restored.
    if chunk.forgotten.is_empty() {
        store::llm::mark_read(writer.db, writer.container, chunk.ord);
    }
    Ok(())
}

/// The facts of a document that is being replaced, by the sentence that said them.
pub(super) fn standing_facts(writer: &Writer, document: Uuid) -> Standing {
    let mut standing = Standing::default();
    for row in store::llm::standing_sayings(writer.db, writer.container, document) {
        let (saying, passage) = (row.saying, row.passage);
        let Some(Span { bytes, .. }) = saying.span.clone() else { continue };
        let whole = sentence_around(&passage, &bytes);
        let opening = memory_text::sentences(&passage[whole.clone()]).first().map_or(0, |first| first.end);
        let span = bytes.start - whole.start..bytes.end - whole.start;
        let statement = Statement { span, ..statement_of(writer, &saying) };
        let key = (passage[whole.start..whole.start + opening].to_owned(), saying.speaker);
        standing.0.entry(key).or_default().push((passage[whole].to_owned(), statement));
    }
    standing
}

/// Enough of a statement for a replaced text to inherit its saying.
pub(super) fn statement_of(writer: &Writer, saying: &Saying) -> Statement {
    let anchor = writer.settings().anchor(saying.said_at);
    let (text, speaker) = (saying.content.as_str(), saying.speaker.as_deref());
    let turn = Turn { text, role: saying.role.into(), speaker, anchor };
    memory_language::verbatim(&turn, memory_language::Kind::Fact, Weight::Ordinary)
}

/// Where unread text repeats one of `sayings`, as far as the built-in steps can tell. An erasure takes those words
/// too, or their job would bring the memory back.
pub fn unread_repeats(writer: &mut Writer, sayings: &[Saying]) -> Result<Vec<Span>> {
    if sayings.is_empty() {
        return Ok(Vec::new());
    }
    let (db, container) = (writer.db, writer.container);
    let unread: Vec<Passage> = store::llm::all_unread(db, container)
        .into_iter()
        .map(|(chunk, author)| {
            let marks = chunk.marks.clone().unwrap_or_else(|| layout::marks(&chunk.content));
            let own = layout::blanked(&chunk.content, &marks, Blank::Others);
            Passage::new(chunk, author, &own)
        })
        .collect();
    let quoted = |span: &Span| {
        let chunk = store::documents::chunk_at(db, container, span.chunk)?;
        Some(chunk.content.get(sentence_around(&chunk.content, &span.bytes))?.to_owned())
            .zip(chunk.content.get(span.bytes.clone()).map(String::from))
    };
    let spans = sayings.iter().filter(|_| !unread.is_empty()).filter_map(|saying| saying.span.as_ref());
    let quotations: Vec<(String, String)> = spans.filter_map(quoted).collect();

    let mut repeats = Vec::new();
    for passage in &unread {
        pg::poll();
        let mut found = |bytes: Range<usize>| repeats.push(Span { chunk: passage.chunk.ord, bytes });
        for (sentence, words) in &quotations {
            let start = passage.chunk.content.find(sentence).zip(sentence.find(words));
            start.into_iter().for_each(|(outer, inner)| found(outer + inner..outer + inner + words.len()));
        }
        for statement in model::read(writer.settings(), &passage.turn(writer.settings()), &[])?.statements {
            let bytes = statement.span.clone();
            let own = Saying::new(statement, Origin::Extracted, passage.chunk.said_at);
            let own = Saying { speaker: passage.speaker.clone(), ..own };
            let own = writer.judge.saying(&own);
            if sayings.iter().any(|saying| own.claim.repeats(&writer.judge.saying(saying).claim)) {
                found(bytes);
            }
        }
    }
    Ok(repeats)
}

/// System prompts and tool output give no facts, and are never sent to be read.
pub fn is_evidence(role: Role, text: &str) -> bool {
    matches!(role, Role::User | Role::Assistant) && text.split(ERASED).flat_map(str::chars).any(char::is_alphanumeric)
}

/// Statements, each with the sentences around it, filed under the first of those and the speaker.
#[derive(Default)]
pub(super) struct Standing(HashMap<SentenceAndSpeaker, Vec<(String, Statement)>>);

type SentenceAndSpeaker = (String, Option<String>);

impl Standing {
    /// Takes out the statements whose sentences `message` has word for word, in order.
    pub fn repeated_in(&mut self, message: &Message) -> Vec<Statement> {
        let text = &message.content;
        let mut kept = Vec::new();
        for sentence in memory_text::sentences(text) {
            let key = (text[sentence.clone()].to_owned(), message.speaker.clone());
            let Some(statements) = self.0.get_mut(&key) else { continue };
            for (_, statement) in statements.extract_if(.., |(whole, _)| text[sentence.start..].starts_with(&*whole)) {
                let span = sentence.start + statement.span.start..sentence.start + statement.span.end;
                kept.push(Statement { span, ..statement });
            }
        }
        kept.sort_by_key(|statement| statement.span.start);
        kept.dedup_by(|next, last| next.span != last.span && overlap(&next.span, &last.span));
        kept
    }
}

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
