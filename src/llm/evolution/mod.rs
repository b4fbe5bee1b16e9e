//! The LLM's share of evolution. A pass never calls an endpoint: it queues these jobs, which add to what it did.

mod aliases;
mod infer;
mod merge;
mod summarise;

use crate::jobs::{Cursor, Job, Kind};
use crate::pg::Db;
use crate::store::{self, StoredMemory};
use crate::write::Writer;

pub use aliases::Alias;
pub use infer::Infer;
pub use merge::Merge;
pub use summarise::Summarise;

/// New memories or names in one step.
const AT_ONCE: u32 = 20;

/// Whether a memory is exactly as it was when it was shown.
fn is_unchanged(writer: &Writer, shown: &StoredMemory) -> bool {
    store::chains::memory(writer.db, writer.container, shown.memory.id).is_some_and(|now| now.memory == shown.memory)
}

/// The next lasting, current memories that someone stated, and where to go on after them.
pub struct Newcomers {
    memories: Vec<StoredMemory>,
    next: Option<u32>,
}

impl Newcomers {
    /// None without an endpoint: the pass has done the built-in step already.
    fn load(db: &Db, job: &Job, has_endpoint: bool) -> Newcomers {
        let most = if has_endpoint { AT_ONCE } else { 0 };
        let memories = store::llm::stated_from(db, &job.container, Cursor::of(job), most);
        Newcomers { next: memories.get(AT_ONCE as usize - 1).map(|last| last.ord + 1), memories }
    }

    fn queue_rest(&self, db: &Db, job: &Job, kind: &Kind) {
        if let Some(from) = self.next {
            Cursor::queue(db, &job.container, kind, None, from);
        }
    }
}
