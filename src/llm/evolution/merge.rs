//! Merging a new memory with the nearest older one, where the built-in rules saw no repeat.

use memory_core::{Result, Settings, Task};
use memory_llm::Endpoint;
use memory_llm::tasks::Item;
use memory_llm::tasks::merge::{self, Subject};

use super::{Newcomers, is_unchanged};
use crate::endpoints::{self, Ask, Stored};
use crate::evolve::{self, are_compatible};
use crate::jobs::{Cursor, Job, MERGE};
use crate::llm::steps::{Planned, Step};
use crate::pg::Db;
use crate::search;
use crate::store::{self, StoredMemory};
use crate::write::Writer;

const SOUGHT: usize = 8;
const LEAST_SCORE: f64 = 0.6;

pub struct Merge;

fn is_free(stored: &StoredMemory) -> bool {
    let memory = &stored.memory;
    stored.derivation.is_none()
        && memory.forgotten.is_none()
        && memory.kept_through.is_none()
        && memory.summary.key.is_none()
        && memory.summary.forget_after.is_none()
}

/// One request for each listing of `pairs`. Their replies, joined, say of each pair whether it is the same.
pub(super) fn confirm(endpoint: &Endpoint, subject: Subject, pairs: &[[Item; 2]]) -> Vec<Ask<'static, Vec<bool>>> {
    let listings = merge::listings(subject, pairs, endpoint.prompt_tokens()).into_iter();
    listings.map(|list| Ask::chat(endpoint, &list.prompt.clone(), move |text| merge::read(&list, text))).collect()
}

impl Step for Merge {
    type Plan = (Newcomers, Vec<[StoredMemory; 2]>);
    type Reply = Vec<bool>;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Merge)
    }

    fn plan(db: &Db, job: &Job, settings: &Settings, endpoint: Option<&Endpoint>, _: usize) -> Result<Planned<Self>> {
        let new = Newcomers::load(db, job, endpoint.is_some());
        let mut pairs = Vec::new();
        for newer in new.memories.iter().filter(|stored| is_free(stored)) {
            let could_merge = |older: &StoredMemory| {
                older.ord < newer.ord
                    && is_free(older)
                    && are_compatible(&older.memory, &newer.memory)
                    && merge::have_same_numbers(&older.memory.summary.content, &newer.memory.summary.content)
            };
            let nearest = search::nearest_memories(db, &job.container, settings, newer, SOUGHT, LEAST_SCORE)?;
            let mut nearest = nearest.iter().filter_map(|id| store::chains::memory(db, &job.container, *id));
            pairs.extend(nearest.find(could_merge).map(|older| [older, newer.clone()]));
        }
        let item = |stored: &StoredMemory| Item::new(&stored.memory.summary.content, None);
        let items: Vec<[Item; 2]> = pairs.iter().map(|pair| pair.each_ref().map(item)).collect();
        Ok(((new, pairs), endpoint.map_or_else(Vec::new, |endpoint| confirm(endpoint, Subject::Memories, &items))))
    }

    /// The merged memory takes the longer wording, so a model writes none of it.
    fn store(writer: &mut Writer, job: &Job, (new, pairs): &Self::Plan, replies: &[Self::Reply]) -> Result<()> {
        let verdicts = replies.concat();
        for (pair, _) in pairs.iter().zip(&verdicts).filter(|(_, is_same)| **is_same) {
            if pair.iter().all(|stored| is_unchanged(writer, stored)) {
                let [older, newer] = pair.each_ref().map(|stored| &stored.memory.summary.content);
                let longer = if newer.len() > older.len() { newer } else { older };
                evolve::consolidate(writer, &pair.each_ref().map(|stored| stored.memory.id), longer)?;
            }
        }
        match pairs.get(verdicts.len()) {
            Some([_, unanswered]) => Cursor::queue(writer.db, &job.container, &MERGE, None, unanswered.ord),
            None => new.queue_rest(writer.db, job, &MERGE),
        }
        Ok(())
    }

    fn skip(db: &Db, job: &Job, (new, _): &Self::Plan) {
        new.queue_rest(db, job, &MERGE);
    }
}
