//! Conflicts that a write could not see: with a memory too far back, or with one that uses another name.

use memory_core::Result;
use memory_core::chain::{Authority, Contest, Judge, Relation, Wording, contest};
use uuid::Uuid;

use crate::pg;
use crate::store::{self, Mention, StoredMemory};
use crate::write::{self, Writer};

/// How far back a write looks under each key.
const SEEN_BY_A_WRITE: u32 = 32;
const FARTHEST: u32 = 256;
const MOST_UNDER_ONE_NAME: u32 = 100;

pub(super) fn find_far_conflicts(writer: &mut Writer, stored: &StoredMemory) -> Result<()> {
    let (memory, wording) = (&stored.memory, stored.memory.summary.wording());
    let keys = writer.judge.keys(&wording, memory.summary.key.as_deref());
    let is_refiled = keys != stored.claim_keys;
    if is_refiled {
        write::refile(writer, stored, &keys);
    }
    let claim = writer.judge.claim(&wording);
    let may_replace = is_refiled || wording.marker || claim.announces_change();
    if !may_replace || memory.retired.is_some() {
        return Ok(());
    }
    let sought: Vec<i64> = keys.into_iter().map(Judge::partner).collect();
    let skipped = if is_refiled { 0 } else { SEEN_BY_A_WRITE };
    let far = store::evolve::far_candidates(writer.db, writer.container, &sought, stored.ord, skipped, FARTHEST);
    let (mut members, mut from) = (vec![memory.id], memory.first);
    for theirs in far.iter().map(|other| &other.memory).filter(|theirs| theirs.kept_through.is_none()) {
        let (older, newer) = if theirs.first < memory.first { (theirs, memory) } else { (memory, theirs) };
        if matches!(
            writer.judge.compare(&older.summary.wording(), &newer.summary.wording()),
            Relation::Conflicts { .. }
        ) {
            members.push(theirs.id);
            from = from.min(theirs.first);
        }
    }
    if members.len() > 1 {
        // The replay logs each memory that gives way.
        write::replay(writer, &members, from)?;
    }
    Ok(())
}

/// Judges the memories about an entity as if they all used one of its names.
pub(super) fn find_alias_conflicts(writer: &mut Writer, entity: &str, name: &str) -> Result<()> {
    let renamed = |Mention { stored, mentioned_as, mentioned_key }| {
        let wording = stored.memory.summary.wording();
        let content = replaced(&wording.content, &mentioned_as, name);
        (stored, mentioned_key, Wording { content, ..wording })
    };
    let about = store::evolve::about_entity(writer.db, writer.container, entity, MOST_UNDER_ONE_NAME);
    let about: Vec<_> = about.into_iter().map(renamed).collect();
    let mut retired: Vec<Uuid> = Vec::new();
    for (at, (newer, newer_key, newer_words)) in about.iter().enumerate() {
        pg::poll();
        for (older, _, older_words) in
            about[..at].iter().filter(|(older, key, _)| key != newer_key && older.root != newer.root)
        {
            let is_settled = |stored: &StoredMemory| {
                retired.contains(&stored.memory.id) || stored.memory.kept_through.is_some_and(|through| through > 0)
            };
            if is_settled(older)
                || is_settled(newer)
                || !matches!(writer.judge.compare(older_words, newer_words), Relation::Conflicts { .. })
            {
                continue;
            }
            let [old, new] =
                [older, newer].map(|stored| Authority::of_summary(&stored.memory.summary, writer.settings()));
            let (loser, winner) = match contest(old, new, writer.judge.claim(newer_words).announces_change()) {
                Contest::NewerWins => (older, newer),
                Contest::OlderWins { .. } => (newer, older),
            };
            write::retire_by_alias(writer, loser, winner)?;
            retired.push(loser.memory.id);
            let description = "A memory gave way to another about the same entity under a different name.";
            writer.log("conflict", description, None, &[loser.memory.id, winner.memory.id]);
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
