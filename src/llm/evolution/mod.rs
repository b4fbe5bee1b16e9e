//! The LLM's share of evolution. A pass never calls an endpoint: it queues these jobs, which add to what it did.

mod aliases;
mod infer;
mod merge;
mod summarise;

pub use aliases::ALIAS;
pub use infer::INFER;
use memory_core::{Json, Task};
pub use merge::MERGE;
pub use summarise::SUMMARISE;
use uuid::Uuid;

use super::steps::Cursor;
use crate::jobs::{self, Job, Kind};
use crate::pg::{self, Db};
use crate::queries::llm as sql;
use crate::stored::{self, StoredMemory};
use crate::write::Writer;

/// New memories or names in one step.
const AT_ONCE: u32 = 20;

impl Writer<'_> {
    /// For the memories from this ordinal on.
    pub fn queue_reflection(&self, from: u32) {
        let settings = self.settings();
        if settings.infer {
            self.queue_for(Task::Infer, &INFER, None, &Json::of(&Cursor { from }));
        }
        if settings.consolidation_threshold < 1.0 {
            self.queue_for(Task::Merge, &MERGE, None, &Json::of(&Cursor { from }));
        }
    }

    pub fn queue_alias_search(&self) {
        self.queue_for(Task::Merge, &ALIAS, None, &Json::default());
    }

    pub fn queue_summary(&self, community: Uuid) {
        self.queue_for(Task::Summarise, &SUMMARISE, Some(community), &Json::default());
    }

    fn queue_for(&self, task: Task, kind: &Kind, subject: Option<Uuid>, payload: &Json) {
        if self.settings().endpoint_for(task).is_some() {
            jobs::enqueue(self.db, self.container, kind, subject, payload, pg::clock());
        }
    }

    /// Whether a memory is exactly as it was when it was shown.
    fn is_unchanged(&self, shown: &StoredMemory) -> bool {
        self.memory(shown.memory.id).is_some_and(|now| now.memory == shown.memory)
    }
}

/// The next lasting, current memories that someone stated, and where to go on after them.
struct Newcomers {
    memories: Vec<StoredMemory>,
    next: Option<u32>,
}

impl Newcomers {
    /// None without an endpoint: the pass has done the built-in step already.
    fn load(db: &Db, job: &Job, has_endpoint: bool) -> Newcomers {
        let most = if has_endpoint { AT_ONCE } else { 0 };
        let memories = db.all(&sql::STATED_FROM, &[&job.container, &Cursor::of(job), &most], stored::memory);
        Newcomers { next: memories.get(AT_ONCE as usize - 1).map(|last| last.ord + 1), memories }
    }

    fn queue_rest(&self, db: &Db, job: &Job, kind: &Kind) {
        if let Some(from) = self.next {
            Cursor::queue(db, &job.container, kind, None, from);
        }
    }
}
