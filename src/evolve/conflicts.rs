//! Conflicts that a write could not see: under a setting that came later, or with a memory that uses another name.

use memory_core::chain::{Judgement, Relation, Summary, judges};
use memory_core::{Result, Settings};
use memory_judge::Judge;
use uuid::Uuid;

use crate::store::{self, Mention, StoredMemory};
use crate::write::{self, Writer};
use crate::{model, pg};

const MOST_UNDER_ONE_NAME: u32 = 100;

/// Keeps a memory's keys up to date. It is judged again only if `single_valued` has come to cover it, so that new rules
/// never change the past unasked.
pub(super) fn refile(writer: &mut Writer, stored: &StoredMemory) -> Result<()> {
    let (memory, wording, key) =
        (&stored.memory, stored.memory.summary.wording(), stored.memory.summary.key.as_deref());
    let keys = writer.judge.keys(&wording, key);
    if keys == stored.claim_keys {
        return Ok(());
    }
    write::refile(writer, stored, &keys);
    let plain = Settings { single_valued: Vec::new(), ..writer.settings().clone() };
    if memory.retired.is_none() && keys != Judge::new(&plain).keys(&wording, key) {
        let is_open = |other: &StoredMemory| other.memory.retired.is_none() && other.memory.first < memory.first;
        let bound = write::judge_again(writer, memory, is_open)?;
        if !bound.is_empty() {
            write::replay(writer, &[bound, vec![memory.id]].concat(), memory.first)?;
        }
    }
    Ok(())
}

/// Judges the memories about an entity as if they all used one of its names.
pub(super) fn find_alias_conflicts(writer: &mut Writer, entity: &str, name: &str) -> Result<()> {
    let about = store::evolve::about_entity(writer.db, writer.container, entity, MOST_UNDER_ONE_NAME);
    let renamed = |Mention { stored, mentioned_as, mentioned_key }| {
        let summary = stored.memory.summary.clone();
        let renamed = Summary { content: replaced(&summary.content, &mentioned_as, name), ..summary };
        let keys = writer.judge.keys(&renamed.wording(), None);
        (stored, mentioned_key, renamed, keys)
    };
    let about: Vec<_> = about.into_iter().map(renamed).collect();
    let mut retired: Vec<Uuid> = Vec::new();
    for (at, (newer, newer_key, newer_words, newer_keys)) in about.iter().enumerate() {
        pg::poll();
        for (older, _, older_words, older_keys) in
            about[..at].iter().filter(|(older, key, ..)| key != newer_key && older.root != newer.root)
        {
            let is_settled = |stored: &StoredMemory| {
                retired.contains(&stored.memory.id) || stored.memory.kept_through.is_some_and(|through| through > 0)
            };
            if is_settled(older) || is_settled(newer) || !older_keys.iter().any(|key| newer_keys.contains(key)) {
                continue;
            }
            let [older_side, newer_side] = [older_words, newer_words].map(|summary| writer.judge.memory(summary));
            let judgement = model::compare(&writer.judge, &older_side, &newer_side)?;
            let judgement = Judgement { judged_by: judges::ALIAS.to_owned(), ..judgement };
            if judgement.relation != Relation::Updates || !judgement.binds() {
                continue;
            }
            let (pair, from) =
                ([older.memory.id, newer.memory.id], write::bind(writer, &older.memory, &newer.memory, &judgement));
            write::replay(writer, &pair, from)?;
            for loser in store::chains::memories(writer.db, writer.container, &pair) {
                if let Some(winner) = loser.place().replaced_by {
                    retired.push(loser.memory.id);
                    let description = "A memory gave way to another about the same entity under a different name.";
                    writer.log("conflict", description, None, &[loser.memory.id, winner]);
                }
            }
        }
    }
    Ok(())
}

/// With the first `old` changed to `new`, whatever its case.
fn replaced(text: &str, old: &str, new: &str) -> String {
    match text.to_ascii_lowercase().find(&old.to_ascii_lowercase()) {
        Some(at) => [&text[..at], new, &text[at + old.len()..]].concat(),
        None => text.to_owned(),
    }
}
