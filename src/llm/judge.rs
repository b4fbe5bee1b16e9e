//! The job that asks how a new memory bears on those nearest to it. The built-in judge has already had its say.

use memory_core::chain::Memory;
use memory_core::{ForgetCause, Result, Settings, Task};
use memory_llm::Endpoint;
use memory_llm::tasks::judge::{self, Verdicts};
use uuid::Uuid;

use super::rulings::{Ruling, rule};
use super::steps::{Planned, Step};
use crate::endpoints::{self, Ask, Stored, dated};
use crate::jobs::{Job, Judged};
use crate::pg::Db;
use crate::write::Writer;
use crate::{search, store};

const CANDIDATES: usize = 8;
/// Memories that came later are found too, and dropped: each pair is judged once, by the later one's job.
const SOUGHT: usize = 40;
const LEAST_SCORE: f64 = 0.2;

pub struct Judge;

impl Step for Judge {
    /// The new memory, and the candidates that are shown with it.
    type Plan = Option<(Memory, Vec<Memory>)>;
    type Reply = Verdicts;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Judge)
    }

    fn plan(db: &Db, job: &Job, settings: &Settings, endpoint: Option<&Endpoint>, _: usize) -> Result<Planned<Self>> {
        let load = |id: Uuid| store::chains::memory(db, &job.container, id);
        let forgotten_at = |memory: &Memory| {
            memory
                .forgotten
                .as_ref()
                .filter(|forgotten| forgotten.cause == ForgetCause::Caller)
                .map(|forgotten| forgotten.at)
        };
        let new = load(job.payload.parse::<Judged>("payload")?.memory);
        let Some((endpoint, new)) = endpoint.zip(new.filter(|new| forgotten_at(&new.memory).is_none())) else {
            return Ok((None, Vec::new()));
        };
        let said_at = new.memory.summary.said_at;
        // What a caller forgot after this was said must not come back in other words.
        let is_candidate = |other: &Memory| {
            other.born < new.memory.born
                && forgotten_at(other).is_none_or(|at| at > said_at)
                && other.summary.forget_after.is_none_or(|end| end > said_at)
        };
        let nearest = search::nearest_memories(db, &job.container, settings, &new, SOUGHT, LEAST_SCORE)?;
        let others = nearest.into_iter().filter_map(load).filter(|other| other.root != new.root);
        // The pairs that the built-in judge was unsure of come first.
        let mut unsure = store::verdicts::contested_by(db, &job.container, new.memory.id);
        unsure
            .extend(store::verdicts::contests_of(db, &job.container, &[new.memory.id]).iter().map(|(_, newer)| newer));
        let others =
            others.map(|other| other.memory).filter(|other| is_candidate(other) && !unsure.contains(&other.id));
        let contested = unsure.iter().copied().filter_map(load).map(|other| other.memory);
        let contested = contested.filter(|other| forgotten_at(other).is_none_or(|at| at > said_at));
        let candidates: Vec<Memory> = contested.chain(others).take(CANDIDATES).collect();
        if candidates.is_empty() {
            return Ok((None, Vec::new()));
        }
        let item = |memory: &Memory| dated(&memory.summary.content, memory.summary.last_said_at, settings);
        let items: Vec<_> = candidates.iter().map(item).collect();
        let listing = judge::listing(&item(&new.memory), &items, endpoint.prompt_tokens());
        let ask = Ask::chat(endpoint, &listing.prompt.clone(), move |text| judge::read(&listing, text));
        Ok((Some((new.memory, candidates)), vec![ask]))
    }

    fn store(writer: &mut Writer, _: &Job, plan: &Self::Plan, replies: &[Verdicts]) -> Result<()> {
        let Some(((new, candidates), verdicts)) = plan.as_ref().zip(replies.first()) else { return Ok(()) };
        let those = |positions: &[usize]| positions.iter().map(|at| &candidates[*at]).collect();
        let ruling = Ruling {
            contradicts: those(&verdicts.updates),
            repeats: those(&verdicts.duplicates),
            extends: those(&verdicts.extends),
            shown: candidates,
        };
        rule(writer, new, &ruling)
    }
}
