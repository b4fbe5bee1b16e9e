//! Conflicts that a write could not see: with a memory too far back, or with one that uses another name.

use memory_core::Result;
use memory_core::chain::{Authority, Contest, Judge, Relation, Wording, contest};
use uuid::Uuid;

use crate::pg::{self, Row};
use crate::queries::evolve as sql;
use crate::stored::{self, StoredMemory};
use crate::write::Writer;

/// How far back a write looks under each key.
const SEEN_BY_A_WRITE: u32 = 32;
const FARTHEST: u32 = 256;
const MOST_UNDER_ONE_NAME: u32 = 100;

impl Writer<'_> {
    pub(super) fn find_far_conflicts(&mut self, stored: &StoredMemory) -> Result<()> {
        let (memory, wording) = (&stored.memory, stored.memory.summary.wording());
        let keys = self.judge.keys(&wording, memory.summary.key.as_deref());
        let is_refiled = keys != stored.claim_keys;
        if is_refiled {
            self.refile(stored, &keys);
        }
        let claim = self.judge.claim(&wording);
        let may_replace = is_refiled || wording.marker || claim.announces_change();
        if !may_replace || memory.retired.is_some() {
            return Ok(());
        }
        let sought: Vec<i64> = keys.into_iter().map(Judge::partner).collect();
        let skipped = if is_refiled { 0 } else { SEEN_BY_A_WRITE };
        let far = self.db.all(
            &sql::FAR_CANDIDATES,
            &[&self.container, &sought, &stored.ord, &skipped, &FARTHEST],
            stored::memory,
        );
        let (mut members, mut from) = (vec![memory.id], memory.first);
        for theirs in far.iter().map(|other| &other.memory).filter(|theirs| theirs.kept_through.is_none()) {
            let (older, newer) = if theirs.first < memory.first { (theirs, memory) } else { (memory, theirs) };
            if matches!(
                self.judge.compare(&older.summary.wording(), &newer.summary.wording()),
                Relation::Conflicts { .. }
            ) {
                members.push(theirs.id);
                from = from.min(theirs.first);
            }
        }
        if members.len() > 1 {
            // The replay logs each memory that gives way.
            self.replay(&members, from)?;
        }
        Ok(())
    }

    /// Judges the memories about an entity as if they all used one of its names.
    pub(super) fn find_alias_conflicts(&mut self, entity: &str, name: &str) -> Result<()> {
        let read = |row: &Row| {
            let stored = stored::memory(row);
            let wording = stored.memory.summary.wording();
            let content = replaced(&wording.content, &row.get::<String>(c"mentioned_as"), name);
            (stored, row.get::<String>(c"mentioned_key"), Wording { content, ..wording })
        };
        let about = self.db.all(&sql::ABOUT_ENTITY, &[&self.container, &entity, &MOST_UNDER_ONE_NAME], read);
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
                    || !matches!(self.judge.compare(older_words, newer_words), Relation::Conflicts { .. })
                {
                    continue;
                }
                let [old, new] =
                    [older, newer].map(|stored| Authority::of_summary(&stored.memory.summary, self.settings()));
                let (loser, winner) = match contest(old, new, self.judge.claim(newer_words).announces_change()) {
                    Contest::NewerWins => (older, newer),
                    Contest::OlderWins { .. } => (newer, older),
                };
                self.retire_by_alias(loser, winner)?;
                retired.push(loser.memory.id);
                let description = "A memory gave way to another about the same entity under a different name.";
                self.log("conflict", description, None, &[loser.memory.id, winner.memory.id]);
            }
        }
        Ok(())
    }
}

/// With the first `old` changed to `new`, whatever its case.
fn replaced(text: &str, old: &str, new: &str) -> String {
    match text.to_ascii_lowercase().find(&old.to_ascii_lowercase()) {
        Some(at) => [&text[..at], new, &text[at + old.len()..]].concat(),
        None => text.to_owned(),
    }
}
