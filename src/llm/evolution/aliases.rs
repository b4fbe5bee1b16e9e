//! Merging entities whose names the built-in rules left apart. Each entity is compared once, with those before it.

use memory_core::{Result, Settings, Task};
use memory_llm::Endpoint;
use memory_llm::tasks::Item;
use memory_llm::tasks::merge::{Subject, likeness};

use super::AT_ONCE;
use super::merge::confirm;
use crate::endpoints::{self, Stored};
use crate::jobs::{Job, schedule};
use crate::llm::steps::{Planned, Step};
use crate::pg::{self, Db};
use crate::store::{self, MergeableEntity as Entity};
use crate::write::Writer;

const PAIRS_PER_ENTITY: usize = 3;
const FACTS_PER_ENTITY: u32 = 2;

impl Entity {
    fn item(&self, db: &Db, container: &str) -> Item {
        let about = store::evolve::about_entity(db, container, &self.id, FACTS_PER_ENTITY);
        let facts = about.into_iter().map(|mention| mention.stored.memory.summary.content);
        let known: Vec<String> = self.entity_type.iter().cloned().chain(facts).collect();
        Item::new(
            &if known.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, known.join("; ")) },
            None,
        )
    }

    fn could_be(&self, other: &Entity) -> bool {
        self.entity_type
            .as_ref()
            .zip(other.entity_type.as_ref())
            .is_none_or(|(own, theirs)| own.eq_ignore_ascii_case(theirs))
    }
}

pub struct Alias;

#[derive(Default)]
pub struct Plan {
    newcomers: Vec<String>,
    /// The older entity first.
    pairs: Vec<[Entity; 2]>,
}

impl Step for Alias {
    type Plan = Plan;
    type Reply = Vec<bool>;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Merge)
    }

    fn plan(db: &Db, job: &Job, _: &Settings, endpoint: Option<&Endpoint>, _: usize) -> Result<Planned<Self>> {
        let mut plan = Plan::default();
        let Some(endpoint) = endpoint else { return Ok((plan, Vec::new())) };
        let all = store::llm::mergeable_entities(db, &job.container);
        for (at, newer) in all.iter().enumerate().filter(|(_, entity)| !entity.is_compared).take(AT_ONCE as usize) {
            pg::poll();
            let alike = all[..at].iter().filter(|older| older.could_be(newer));
            let mut alike: Vec<_> =
                alike.filter_map(|older| Some((likeness(&older.name, &newer.name)?, older))).collect();
            alike.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
            plan.pairs
                .extend(alike.into_iter().take(PAIRS_PER_ENTITY).map(|(_, older)| [older.clone(), newer.clone()]));
            plan.newcomers.push(newer.id.clone());
        }
        let shown = |pair: &[Entity; 2]| pair.each_ref().map(|entity| entity.item(db, &job.container));
        let asks = confirm(endpoint, Subject::Entities, &plan.pairs.iter().map(shown).collect::<Vec<_>>());
        Ok((plan, asks))
    }

    fn store(writer: &mut Writer, job: &Job, plan: &Plan, replies: &[Self::Reply]) -> Result<()> {
        let (db, container, verdicts) = (writer.db, &job.container, replies.concat());
        let unanswered = plan.pairs.get(verdicts.len()).map(|[_, newer]| &newer.id);
        let done: Vec<String> = plan.newcomers.iter().take_while(|id| Some(*id) != unanswered).cloned().collect();
        let same: Vec<&[Entity; 2]> =
            plan.pairs.iter().zip(verdicts).filter(|(_, same)| *same).map(|(pair, _)| pair).collect();

        let mut standing = if same.is_empty() { Vec::new() } else { store::llm::mergeable_entities(db, container) };
        for [older, newer] in &same {
            let stands =
                |entity: &Entity| standing.iter().any(|now| (&now.id, &now.name) == (&entity.id, &entity.name));
            // A name that fits two entities belongs to neither.
            let is_clear = same.iter().filter(|[_, other]| other.id == newer.id).count() == 1;
            if is_clear && stands(older) && stands(newer) {
                let weight = |entity: &Entity| (entity.is_declared, entity.name.len());
                let (keep, other) = if weight(newer) > weight(older) { (newer, older) } else { (older, newer) };
                store::names::join(db, container, &keep.id, &other.id, Some("llm"));
                standing.retain(|entity| entity.id != other.id);
                writer.changes.is_regrouped = true;
                writer.log("consolidation", "Merged 2 names into 1 entity, on an LLM's word.", None, &[]);
            }
        }
        // Even a step that got no further than its first entity moves on, so that none can repeat for ever.
        let done = if done.is_empty() { &plan.newcomers[..plan.newcomers.len().min(1)] } else { &done };
        store::llm::mark_compared(db, container, done);
        if unanswered.is_some() || plan.newcomers.len() == AT_ONCE as usize {
            schedule::alias_search(db, container, writer.settings());
        }
        Ok(())
    }
}
