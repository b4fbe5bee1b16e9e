//! Memories that maintenance writes, in version chains: merged memories and inferences.
//!
//! A merged memory replaces its originals as a patch would, but they keep their sayings and stay true through it.
//! Whatever would change an original first dissolves the merge, so merging never changes what is believed.

use memory_core::chain::{Moment, Relation, Saying};
use memory_core::{Origin, Result};
use uuid::Uuid;

use super::Writer;
use super::chains::END;
use crate::queries::{chains, derived as sql, erase};
use crate::stored::{self, StoredMemory};

impl Writer<'_> {
    /// Stores a saying without judging it against anything, as the next version of those that it `replaces`.
    pub fn derive(&mut self, mut saying: Saying) -> Result<Uuid> {
        saying.seq = self.next_seq();
        let (seq, moment, members) = (saying.seq, saying.moment(), saying.replaces.clone());
        self.changes.is_deriving = true;
        let homes = self.replay_as_stored(&members, moment, Some(saying));
        self.changes.is_deriving = false;
        Ok(homes?[&seq])
    }

    pub fn remove_derived(&mut self, derived: &StoredMemory) -> Result<()> {
        let (db, container, memory) = (self.db, self.container, &derived.memory);
        db.run(
            &erase::SEAL,
            &[&container, &derived.root, &memory.id, &memory.retired.as_ref().and_then(|retired| retired.by)],
        );
        self.unindex_memory(derived);
        db.run(&sql::REMOVE, &[&container, &memory.id]);
        match db.value::<Uuid>(&erase::ANY_IN_CHAIN, &[&container, &derived.root]) {
            Some(member) => self.replay_as_stored(&[member], END, None).map(drop),
            None => Ok(()),
        }
    }

    /// Removes a merged memory. Its originals take on its state, and are returned.
    fn unmerge(&mut self, merged: &StoredMemory) -> Result<Vec<Uuid>> {
        let (db, container, memory) = (self.db, self.container, &merged.memory);
        let originals: Vec<Uuid> = db.column(&sql::RELEASE, &[&container, &memory.id]);
        if memory.retired.is_some() {
            let relabelled = db.column::<Uuid>(&sql::REWORD_RELABELLED, &[&container, &memory.id, &originals]);
            let by = memory.retired.as_ref().and_then(|retired| retired.by);
            db.run(&sql::REPLACE_ORIGINALS, &[&container, &by, &memory.id, &originals]);
            self.remove_derived(merged)?;
            if !relabelled.is_empty() {
                self.replay_as_stored(&relabelled, END, None)?;
            }
            return Ok(originals);
        }
        self.unindex_memory(merged);
        db.run(&sql::REMOVE, &[&container, &memory.id]);
        self.replay_as_stored(&originals, memory.first, None)?;
        db.run(&sql::MEND_PAST, &[&container, &originals, &self.clock]);
        Ok(originals)
    }

    /// Dissolves the merges that changing these memories would disturb. Returns whether there were any.
    pub fn unmerge_around(&mut self, members: &[Uuid]) -> Result<bool> {
        let mut merged =
            self.db.all(&sql::MERGERS_AFTER, &[&self.container, &members], |row| stored::memory(row).memory);
        merged.sort_by_key(|memory| std::cmp::Reverse(memory.born));
        for memory in &merged {
            if let Some(stored) = self.memory(memory.id) {
                self.unmerge(&stored)?;
            }
        }
        Ok(!merged.is_empty())
    }

    pub fn originals(&self, merged: &[Uuid]) -> Vec<Uuid> {
        self.db.column(&sql::ORIGINALS, &[&self.container, &merged])
    }

    /// If `saying` only repeats an original of a current merged memory, makes it a source of that, and returns its id.
    pub(super) fn repeat_original(&mut self, saying: &Saying, related: &[&StoredMemory]) -> Result<Option<Uuid>> {
        let Some((original, merged)) = related.iter().find_map(|stored| Some((&stored.memory, stored.merged_into?)))
        else {
            return Ok(None);
        };
        let is_plain = saying.replaces.is_empty()
            && saying.contradicts.is_empty()
            && saying.key.is_none()
            && saying.forget_after.is_none();
        let only_repeats = is_plain
            && saying.moment() > original.first
            && related.iter().all(|other| {
                other.merged_into == Some(merged)
                    && self.judge.compare(&other.memory.summary.wording(), &saying.wording()) == Relation::Same
            });
        // Words that a caller chose must be kept as they are, and the merged memory may not hold them.
        let is_held =
            !saying.is_verbatim() || related.iter().any(|other| other.memory.summary.content == saying.content);
        let summary = &original.summary;
        let is_alike = (summary.importance, &summary.source, &summary.metadata)
            == (saying.importance, &saying.source, &saying.metadata);
        let is_current = |stored: StoredMemory| stored.memory.retired.is_none() && stored.memory.forgotten.is_none();
        if !(only_repeats && is_held && is_alike && self.memory(merged).is_some_and(is_current)) {
            return Ok(None);
        }
        let home = related
            .iter()
            .find(|other| other.memory.summary.content == saying.content)
            .map_or(original.id, |other| other.memory.id);
        self.insert_saying(saying, home);
        self.replay_as_stored(&[home], END, None)?;
        self.db.run(&sql::ADD_SOURCE, &[&self.container, &merged]);
        self.changes.touch(merged);
        Ok(Some(merged))
    }

    /// `None` if `stored` is no part of a merge. Else the memory that is current again, and will not be merged again.
    pub(super) fn undo_merge(&mut self, stored: &StoredMemory) -> Result<Option<Uuid>> {
        let merged = match stored.merged_into {
            Some(merged) => self.memory(merged),
            None => (stored.derivation == Some(Origin::Merged)).then(|| stored.clone()),
        };
        let Some(merged) = merged.filter(|merged| merged.memory.retired.is_none()) else { return Ok(None) };
        let mut kept = self.unmerge(&merged)?;
        kept.retain(|id| stored.merged_into.is_none() || *id == stored.memory.id);
        kept.sort();
        for id in &kept {
            self.db.run(&chains::KEEP, &[&self.container, id, &0_i64]);
        }
        self.log("undone", "A caller took a merged memory apart.", None, &kept);
        Ok(kept.first().copied())
    }

    /// Retires `old` in favour of `new`, although their words alone do not conflict.
    pub fn retire_by_alias(&mut self, old: &StoredMemory, new: &StoredMemory) -> Result<()> {
        let (id, by) = (old.memory.id, &new.memory);
        let Moment { at, seq } = by.first.max(old.memory.first);
        self.remember_state(old);
        self.db.run(&sql::RETIRE, &[&self.container, &id, &by.id, &at, &seq, &by.valid_from, &self.clock]);
        self.replay_as_stored(&[id, by.id], END, None).map(drop)
    }

    /// Undoes `retire_by_alias` for these entities. The next pass retires again what still conflicts.
    pub fn revive_by_alias(&mut self, entities: &[String]) -> Result<()> {
        let read = |row: &crate::pg::Row| {
            (row.get(c"id"), Moment { at: row.get(c"replaced_at"), seq: row.get(c"replaced_seq") })
        };
        let revived = self.db.all(&sql::UNSEAL_BY_ALIAS, &[&self.container, &entities], read);
        self.replay_each(revived)
    }

    /// Files a memory under other claim keys, after a change of settings or of the analyser.
    pub fn refile(&self, stored: &StoredMemory, keys: &[i64]) {
        use crate::queries::{import, save};
        self.db.run(&save::DELETE_CLAIM_KEYS, &[&self.container, &stored.claim_keys, &stored.ord]);
        self.db.run(&save::INSERT_CLAIM_KEYS, &[&self.container, &keys, &stored.ord]);
        self.db.run(&import::FILE_MEMORY, &[&self.container, &stored.memory.id, &keys]);
    }

    /// The ordinal that the next indexed item will get.
    pub fn next_ord(&self) -> u32 {
        self.index.next_ord()
    }
}
