//! The job that reads a document's unread chunks, in order, and says the facts in them.

use std::ops::Range;
use std::rc::Rc;

use memory_core::document::ERASED;
use memory_core::{Origin, Result, Role, Settings, Task};
use memory_language::Turn;
use memory_llm::Endpoint;
use memory_llm::tasks::extract::{self, Extraction, Guidance};
use uuid::Uuid;

use super::calls::Ask;
use super::endpoints::{self, Stored};
use super::steps::{self, Cursor, Planned, Step};
use crate::jobs::{Job, Kind};
use crate::pg::{self, Db, Row};
use crate::queries::llm as sql;
use crate::stored::{self, Chunk};
use crate::write::{self, Writer};

pub static EXTRACT: Kind =
    steps::kind(Extract::NAME, |runner, jobs| steps::run::<Extract>(runner, Cursor::earliest(jobs)));

const MOST_PASSAGES: usize = 24;

/// Has the document's unread chunks read, from this position on.
pub fn queue_extraction(db: &Db, container: &str, document: Uuid, from: u32) {
    Cursor::queue(db, container, &EXTRACT, Some(document), from);
}

/// A chunk with its author.
#[derive(Clone)]
pub struct Passage {
    pub chunk: Chunk,
    pub role: Role,
    pub speaker: Option<String>,
    /// The chunk's text, byte for byte, with blanks for what was forgotten or erased.
    text: String,
}

impl Passage {
    pub fn as_stored(row: &Row) -> Passage {
        let (chunk, role) = (stored::chunk(row), row.get::<Option<Role>>(c"role").unwrap_or(Role::User));
        Passage {
            text: chunk.content.replace(ERASED, &" ".repeat(ERASED.len())),
            chunk,
            role,
            speaker: row.get(c"speaker"),
        }
    }

    fn as_shown(db: &Db, container: &str, row: &Row) -> Passage {
        let mut passage = Passage::as_stored(row);
        let said = db.all(&sql::HIDDEN_IN, &[&container, &passage.chunk.ord], stored::span);
        let forgotten = passage.chunk.forgotten.iter().map(|span| span.start..span.end);
        let hidden: Vec<Range<usize>> = forgotten.chain(said.into_iter().flatten().map(|span| span.bytes)).collect();
        for span in hidden {
            let span = passage.text.floor_char_boundary(span.start)..passage.text.ceil_char_boundary(span.end);
            passage.text.replace_range(span.clone(), &" ".repeat(span.len()));
        }
        passage
    }

    pub fn turn(&self, settings: &Settings) -> Turn<'_> {
        let anchor = settings.anchor(self.chunk.said_at);
        Turn { text: &self.text, role: self.role.into(), speaker: self.speaker.as_deref(), anchor }
    }

    fn is_evidence(&self) -> bool {
        write::is_evidence(self.role, &self.text)
    }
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

    /// For text that was queued for an endpoint that its container no longer has.
    fn built_in(&self) -> Extraction {
        let turns: Vec<Turn> = self.guidance().earlier.into_iter().chain(self.turns()).collect();
        let first = turns.len() - self.passages.len();
        let of_turn = |at: usize| {
            memory_language::extract(&turns[at], &turns[at.saturating_sub(1)..at], &mut pg::poll)
                .into_iter()
                .map(move |s| (at - first, s))
        };
        Extraction { statements: (first..turns.len()).flat_map(of_turn).collect(), unsupported: 0 }
    }
}

struct Extract;

struct Plan {
    document: Uuid,
    batches: Vec<Rc<Batch>>,
    /// Where to go on after the last batch, if there may be more.
    next: Option<u32>,
    is_built_in: bool,
}

impl Plan {
    fn queue_from(&self, db: &Db, job: &Job, batch: usize) {
        if let Some(from) = self.batches.get(batch).map(|batch| batch.passages[0].chunk.position).or(self.next) {
            queue_extraction(db, &job.container, self.document, from);
        }
    }
}

impl Step for Extract {
    const NAME: &str = "extract";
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
        let shown = |row: &Row| Passage::as_shown(db, container, row);
        let limit = share * MOST_PASSAGES;
        let mut unread = db.all(&sql::UNREAD, &[container, &document, &Cursor::of(job), &(limit as i64)], shown);
        let next = unread.get(limit - 1).map(|last| last.chunk.position + 1);
        unread.retain(Passage::is_evidence);
        let context = db.value(&sql::DOCUMENT_CONTEXT, &[container, &document]).or_else(|| settings.context.clone());

        // After a failure the first passage goes alone, so that a bad one takes no other down with it.
        let (share, most) = if job.attempt > 1 { (1, 1) } else { (share, MOST_PASSAGES) };
        let (mut batches, mut asks) = (Vec::new(), Vec::new());
        while !unread.is_empty() && batches.len() < share {
            let Chunk { turn, position, .. } = &unread[0].chunk;
            let mut batch = Batch {
                settings: settings.clone(),
                context: context.clone(),
                earlier: db.first(&sql::PASSAGE_BEFORE, &[container, &document, turn, position], shown),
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
        let own: Vec<Extraction> =
            plan.batches.iter().filter(|_| plan.is_built_in).map(|batch| batch.built_in()).collect();
        let (replies, origin) = if plan.is_built_in { (&own[..], Origin::Extracted) } else { (replies, Origin::Llm) };
        for (done, (batch, extraction)) in plan.batches.iter().zip(replies).enumerate() {
            // A fact may draw on any passage that was shown with its own, so all must still stand as they were.
            let shown = || batch.earlier.iter().chain(&batch.passages);
            if !shown().all(|passage| writer.still_stands(passage)) {
                if writer.document(plan.document).is_some() {
                    plan.queue_from(writer.db, job, done);
                }
                return Ok(());
            }
            for (at, passage) in batch.passages.iter().enumerate() {
                let own = extraction.statements.iter().filter(|(passage, _)| *passage == at);
                writer.read_passage(passage, own.map(|(_, statement)| statement.clone()), origin)?;
            }
            if extraction.unsupported > 0 {
                let description =
                    format!("{} fact(s) that the text does not support were left out.", extraction.unsupported);
                writer.log("unsupported", &description, None, &[plan.document]);
            }
        }
        plan.queue_from(writer.db, job, replies.len());
        Ok(())
    }

    fn can_split(plan: &Plan) -> bool {
        plan.batches[0].passages.len() > 1
    }

    fn skip(db: &Db, job: &Job, plan: &Plan) {
        plan.queue_from(db, job, 1);
    }
}
