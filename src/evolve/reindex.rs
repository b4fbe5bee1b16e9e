//! Making a container's index terms, claim keys and entity keys again, after a release has changed the rules for them.
//! Nothing is judged again, only text in other languages is embedded again, and the container answers throughout.

use memory_core::Result;
use memory_evolve::names::name_key;

use super::aliases::Name;
use super::conflicts::refile;
use super::schedule::step;
use crate::jobs::{Cursor, Job, REINDEX, Runner};
use crate::pg::{self, Db};
use crate::store::{self, RULES};
use crate::write::{self, Writer};

/// Queues a job for some of the containers that other rules have indexed. One that is being written to can wait.
pub fn notice_changed_rules(runner: &Runner) -> Result<bool> {
    let queue = |db: &Db, container: &str| {
        let is_due = store::evolve::hold_quietly(db, container) && store::rules::adopt(db, container, RULES) > 0;
        if is_due {
            Cursor::queue(db, container, &REINDEX, None, 0);
        }
        Ok(is_due)
    };
    let (mut after, mut has_queued) = (String::new(), false);
    while !has_queued {
        let stale = runner.transaction(|db| Ok(store::rules::next_stale(db, &after, RULES)))?;
        let Some(last) = stale.last() else { break };
        after.clone_from(last);
        for container in stale.iter().filter(|container| runner.serves(container)) {
            has_queued |= runner.transaction(|db| queue(db, container))?;
        }
    }
    Ok(has_queued)
}

/// One segment in each transaction.
pub fn reindex(runner: &Runner, jobs: &[Job]) -> Result<()> {
    let from = jobs.iter().map(Cursor::of).min().unwrap_or(0);
    step(runner, jobs, |writer, _| {
        if from == 0 {
            rekey_names(writer);
        }
        let Some(ords) = write::reindex_from(writer, from)? else { return Ok(()) };
        let memories = store::evolve::unexamined(writer.db, writer.container, ords.start, ords.len() as u32);
        for stored in memories.iter().filter(|stored| ords.contains(&stored.ord) && stored.derivation.is_none()) {
            pg::poll();
            refile(writer, stored)?;
        }
        Cursor::queue(writer.db, writer.container, &REINDEX, None, ords.end);
        Ok(())
    })
}

/// Names that now have one key become one entity, unless a caller has told them apart.
fn rekey_names(writer: &mut Writer) {
    let (db, container) = (writer.db, writer.container);
    let mut names = store::names::all(db, container);
    let mut changed = Vec::new();
    for name in &mut names {
        let key = name_key(&name.name);
        if key != name.key {
            store::rules::rekey(db, container, &name.id, &key);
            changed.push(key.clone());
            name.key = key;
        }
    }
    changed.sort();
    changed.dedup();
    for key in changed {
        let twins = store::names::by_key(db, container, &key);
        let is_free = |name: &Name| !name.is_declared && !name.is_apart;
        let is_open = |entity: &str| names.iter().filter(|name| name.entity == entity).all(is_free);
        let Some((keeper, others)) = twins.split_first() else { continue };
        if others.iter().all(|other| other.entity == keeper.entity || is_open(&other.entity)) {
            for other in others.iter().filter(|other| other.entity != keeper.entity) {
                store::names::join(db, container, &keeper.entity, &other.entity, Some("spelling"));
                store::edges::drop_all_summaries(db, container);
                writer.changes.is_regrouped = true;
            }
        }
    }
}
