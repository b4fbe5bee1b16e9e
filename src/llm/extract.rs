//! The job that reads a document's unread chunks, in order, and says the facts in them.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use memory_core::{Origin, Result, Settings, Task};
use memory_input::layout::{self, Blank};
use memory_language::Turn;
use memory_llm::Endpoint;
use memory_llm::tasks::extract::{self, Extraction, Guidance};
use memory_read::Reading;
use uuid::Uuid;

use super::steps::{Planned, Step};
use crate::endpoints::{self, Ask, Stored};
use crate::jobs::{Cursor, Job, schedule};
use crate::model;
use crate::pg::Db;
use crate::store::{self, Author, Chunk};
use crate::write::{self, Passage, Writer};

const MOST_PASSAGES: usize = 24;
/// The built-in reader works while the container's writers wait.
const MOST_BUILT_IN_PASSAGES: usize = 4;

/// By ordinal, the marks of each chunk of the message that `chunk` is from.
fn marks_around(db: &Db, container: &str, chunk: &Chunk) -> Vec<(u32, Vec<u8>)> {
    let parts = store::documents::message_parts(db, container, chunk.document, chunk.turn);
    let whole = layout::marks(&parts.iter().map(|(_, text)| text.as_str()).collect::<String>());
    let mut end = 0;
    let own = |(ord, text): (u32, String)| {
        end += text.len();
        (ord, whole[end - text.len()..end].to_vec())
    };
    parts.into_iter().map(own).collect()
}

/// With blanks for what a caller forgot.
fn as_shown(db: &Db, container: &str, chunk: Chunk, author: Author, own: &str) -> Passage {
    let said = store::llm::hidden_in(db, container, chunk.ord).into_iter().flatten().map(|span| span.bytes);
    let hidden: Vec<Range<usize>> = chunk.forgotten.iter().map(|span| span.start..span.end).chain(said).collect();
    Passage::new(chunk, author, own).without(hidden)
}

/// What one request reads.
struct Batch {
    settings: Settings,
    context: Option<String>,
    earlier: Option<Passage>,
    passages: Vec<Passage>,
}

impl Batch {
    fn turns(&self) -> Vec<Turn<'_>> {
        self.passages.iter().map(|passage| passage.turn(&self.settings)).collect()
    }

    fn guidance(&self) -> Guidance<'_> {
        let earlier = self.earlier.as_ref().map(|passage| passage.turn(&self.settings));
        Guidance { filter: self.settings.filter_prompt.as_deref(), context: self.context.as_deref(), earlier }
    }

    /// For a large text, or one that was queued for an endpoint that its container no longer has.
    fn built_in(&self) -> Result<Vec<Reading>> {
        let turns: Vec<Turn> = self.guidance().earlier.into_iter().chain(self.turns()).collect();
        let read = |at: usize| model::read(&self.settings, &turns[at], &turns[at.saturating_sub(1)..at]);
        (turns.len() - self.passages.len()..turns.len()).map(read).collect()
    }
}

pub struct Extract;

pub struct Plan {
    document: Uuid,
    batches: Vec<Rc<Batch>>,
    /// Where to go on after the last batch, if there may be more.
    next: Option<u32>,
    is_built_in: bool,
}

impl Plan {
    fn queue_from(&self, db: &Db, job: &Job, batch: usize) {
        if let Some(from) = self.batches.get(batch).map(|batch| batch.passages[0].chunk.position).or(self.next) {
            schedule::extraction(db, &job.container, self.document, from);
        }
    }
}

impl Step for Extract {
    type Plan = Plan;
    type Reply = Extraction;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Extract)
    }

    fn plan(
        db: &Db,
        job: &Job,
        settings: &Settings,
        endpoint: Option<&Endpoint>,
        share: usize,
    ) -> Result<Planned<Self>> {
        let (container, document) = (&job.container, job.subject.unwrap_or_default());
        let blank = if endpoint.is_some() { Blank::Others } else { Blank::OthersAndCode };
        let mut found: HashMap<u32, Vec<u8>> = HashMap::new();
        let mut shown = |(chunk, author): (Chunk, Author)| {
            if chunk.marks.is_none() && !found.contains_key(&chunk.ord) {
                found.extend(marks_around(db, container, &chunk));
            }
            let marks = chunk.marks.as_ref().or(found.get(&chunk.ord)).map_or(&[][..], Vec::as_slice);
            let own = layout::blanked(&chunk.content, marks, blank);
            as_shown(db, container, chunk, author, &own)
        };
        let limit = if endpoint.is_some() { share * MOST_PASSAGES } else { MOST_BUILT_IN_PASSAGES };
        let unread = store::llm::unread(db, container, document, Cursor::of(job), limit as i64);
        let mut unread: Vec<Passage> = unread.into_iter().map(&mut shown).collect();
        let next = unread.get(limit - 1).map(|last| last.chunk.position + 1);
        // One that is all code costs the built-in reader nothing, and has to be marked as read.
        unread.retain(|passage| endpoint.is_none() || passage.is_evidence());
        let context = store::llm::document_context(db, container, document).or_else(|| settings.context.clone());

        // After a failure the first passage goes alone, so that a bad one takes no other down with it.
        let (share, most) = if job.attempt > 1 { (1, 1) } else { (share, MOST_PASSAGES) };
        let (mut batches, mut asks) = (Vec::new(), Vec::new());
        while !unread.is_empty() && batches.len() < share {
            let Chunk { turn, position, .. } = &unread[0].chunk;
            let mut batch = Batch {
                settings: settings.clone(),
                context: context.clone(),
                earlier: store::llm::passage_before(db, container, document, *turn, *position).map(&mut shown),
                passages: unread.iter().take(most).cloned().collect(),
            };
            batch.earlier.take_if(|passage| !passage.is_evidence());
            let prompt = endpoint.map(|to| (to, extract::prompt(&batch.turns(), batch.guidance(), to.prompt_tokens())));
            batch.passages.truncate(prompt.as_ref().map_or(most, |(_, (_, count))| *count));
            unread.drain(..batch.passages.len());
            let batch = Rc::new(batch);
            batches.push(Rc::clone(&batch));
            asks.extend(prompt.map(|(endpoint, (prompt, _))| {
                Ask::chat(endpoint, &prompt, move |text| extract::read(&batch.turns(), batch.guidance(), text))
            }));
        }
        let next = unread.first().map(|passage| passage.chunk.position).or(next);
        Ok((Plan { document, batches, next, is_built_in: endpoint.is_none() }, asks))
    }

    fn store(writer: &mut Writer, job: &Job, plan: &Plan, replies: &[Extraction]) -> Result<()> {
        let count = if plan.is_built_in { plan.batches.len() } else { replies.len() };
        for (done, batch) in plan.batches.iter().take(count).enumerate() {
            // A fact may draw on any passage that was shown with its own, so all must still stand as they were.
            let shown = || batch.earlier.iter().chain(&batch.passages);
            if !shown().all(|passage| write::still_stands(writer, passage)) {
                if store::documents::by_id(writer.db, writer.container, plan.document).is_some() {
                    plan.queue_from(writer.db, job, done);
                }
                return Ok(());
            }
            let Some(extraction) = replies.get(done) else {
                for (passage, reading) in batch.passages.iter().zip(batch.built_in()?) {
                    write::read_passage(writer, passage, reading, Origin::Extracted)?;
                }
                continue;
            };
            for (at, passage) in batch.passages.iter().enumerate() {
                let own = extraction.statements.iter().filter(|(passage, _)| *passage == at);
                let reading =
                    Reading { statements: own.map(|(_, statement)| statement.clone()).collect(), ..Reading::default() };
                write::read_passage(writer, passage, reading, Origin::Llm)?;
            }
            if extraction.unsupported > 0 {
                let description =
                    format!("{} fact(s) that the text does not support were left out.", extraction.unsupported);
                writer.log("unsupported", &description, None, &[plan.document]);
            }
        }
        plan.queue_from(writer.db, job, count);
        Ok(())
    }

    fn can_split(plan: &Plan) -> bool {
        plan.batches[0].passages.len() > 1
    }

    fn skip(db: &Db, job: &Job, plan: &Plan) {
        plan.queue_from(db, job, 1);
    }
}
