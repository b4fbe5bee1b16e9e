//! Placing sayings in version chains: finding the chains that they bear on, and replaying those.

use std::collections::{HashMap, HashSet};

use memory_core::chain::{Chains, Judge, Memory, Moment, Relation, Saying, replay};
use memory_core::{Result, Time};
use uuid::Uuid;

use super::{Writer, new_id};
use crate::pg;
use crate::queries::chains as sql;
use crate::stored::{self, StoredMemory};

pub const MOST_EXTENDED: usize = 3;

/// After every saying: a replay from here only adds up each memory's sayings again.
pub const END: Moment = Moment { at: Time::from_timestamp_secs(253_402_300_800).unwrap(), seq: 0 };

impl Writer<'_> {
    /// Stores a saying and returns the memory that it became or joined.
    pub fn say(&mut self, mut saying: Saying) -> Result<Uuid> {
        pg::poll();
        saying.seq = self.next_seq();
        let wording = saying.wording();
        let sought: Vec<i64> =
            self.judge.keys(&wording, saying.key.as_deref()).into_iter().map(Judge::partner).collect();
        let mut candidates = self.db.all(&sql::CANDIDATES, &[&self.container, &sought], stored::memory);
        // What maintenance derived is not judged, and a patch of a merged memory speaks for its originals too.
        let is_patched = |merged: Uuid| saying.replaces.contains(&merged);
        candidates.retain(|candidate| candidate.derivation.is_none() && !candidate.merged_into.is_some_and(is_patched));
        candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.memory.first));

        let mut related = [&saying.replaces[..], &saying.contradicts, &saying.repeats].concat();
        let mut extensions = Vec::new();
        for StoredMemory { memory, .. } in &candidates {
            let is_same_key = saying.key.as_ref().zip(memory.summary.key.as_ref()).map(|(ours, theirs)| ours == theirs);
            if is_same_key == Some(true) {
                related.push(memory.id);
                continue;
            }
            let theirs = memory.summary.wording();
            let is_older = memory.first < saying.moment();
            let is_later_too = memory.summary.last_said_at > saying.moment().at;
            let forward = is_older.then(|| self.judge.compare(&theirs, &wording));
            let backward = is_later_too.then(|| self.judge.compare(&wording, &theirs));
            let verdicts = || forward.iter().chain(&backward);
            let bears_on_it = verdicts().any(|verdict| matches!(verdict, Relation::Same | Relation::Conflicts { .. }));
            if bears_on_it && is_same_key.is_none() {
                related.push(memory.id);
            } else if memory.retired.is_none() && verdicts().next() == Some(&Relation::Extends) {
                extensions.push((memory.id, is_older));
            }
        }

        let found: Vec<&StoredMemory> = candidates.iter().filter(|found| related.contains(&found.memory.id)).collect();
        if let Some(merged) = self.repeat_original(&saying, &found)? {
            return Ok(merged);
        }
        if related.len() == found.len()
            && let Some(id) = self.reinforce(&saying, &found)?
        {
            return Ok(id);
        }
        let (seq, document, wants_ruling) = (saying.seq, saying.document, self.wants_ruling(&saying));
        let id = self.place(&related, saying)?;
        if wants_ruling && self.memory(id).is_some_and(|stored| stored.memory.born == seq) {
            crate::llm::queue_judging(self.db, self.container, id, document);
        }
        for (other, is_older) in extensions.into_iter().filter(|(other, _)| *other != id).take(MOST_EXTENDED) {
            let (detail, base) = if is_older { (id, other) } else { (other, id) };
            self.db.run(&sql::LINK, &[&self.container, &detail, &base, &"extends"]);
        }
        Ok(id)
    }

    /// Plays a new saying into the chains of `related`, and returns its memory.
    fn place(&mut self, related: &[Uuid], saying: Saying) -> Result<Uuid> {
        if !related.is_empty() {
            self.unmerge_around(related)?;
            if let Some(id) = self.splice(related, &saying)? {
                return Ok(id);
            }
        }
        let seq = saying.seq;
        Ok(self.replay_as_stored(related, saying.moment(), Some(saying))?[&seq])
    }

    /// Adds a plain repeat to its memory without a replay, whose cost would grow with each repeat.
    fn reinforce(&mut self, saying: &Saying, related: &[&StoredMemory]) -> Result<Option<Uuid>> {
        let is_live =
            |stored: &&&StoredMemory| stored.memory.retired.as_ref().is_none_or(|retired| retired.at > saying.moment());
        let [old] = related.iter().filter(is_live).collect::<Vec<_>>()[..] else { return Ok(None) };
        let is_plain = old.memory.retired.is_none() && old.memory.forgotten.is_none();
        let Some(summary) = old.memory.summary.repeated_by(saying).filter(|_| is_plain) else { return Ok(None) };
        let id = old.memory.id;
        let Some(place) = self.db.first(&sql::MEMORY, &[&self.container, &id], stored::place) else { return Ok(None) };
        self.insert_saying(saying, id);
        self.save_memory(&Memory { summary, ..old.memory.clone() }, &place, Some(old), None)?;
        Ok(Some(id))
    }

    /// Replays the chains of `members` from `from`, and stores what changed.
    /// Returns the memory of each saying that took part.
    pub fn replay(&mut self, members: &[Uuid], from: Moment) -> Result<HashMap<i64, Uuid>> {
        self.unmerge_around(members)?;
        self.replay_as_stored(members, from, None)
    }

    /// The same, leaving merged memories whole, and with one more saying if given.
    pub(super) fn replay_as_stored(
        &mut self,
        members: &[Uuid],
        from: Moment,
        new: Option<Saying>,
    ) -> Result<HashMap<i64, Uuid>> {
        let (db, container) = (self.db, &self.container);
        let mut chains = Chains::default();
        let mut before: HashMap<Uuid, StoredMemory> = HashMap::new();
        if !members.is_empty() {
            let roots: Vec<Uuid> = db.column(&sql::ROOTS, &[container, &members]);
            chains.places = db.all(&sql::PLACES, &[container, &roots], stored::place);
            // The latest arrival comes after all else said at its time, which in one transaction is everything.
            let is_latest_arrival = new.is_some() && from.seq == self.last_seq;
            let values: [&dyn pg::ToSql; 6] = [container, &roots, &from.at, &members, &from.seq, &is_latest_arrival];
            let loaded = db.all(&sql::LIVE_SINCE, &values, stored::memory);
            chains.memories = loaded.iter().map(|stored| stored.memory.clone()).collect();
            chains.memories.sort_by_key(|memory| memory.first);
            let ids: Vec<Uuid> = chains.memories.iter().map(|memory| memory.id).collect();
            chains.sayings = db.all(&sql::SAYINGS_OF, &[container, &ids], stored::saying);
            before = loaded.into_iter().map(|stored| (stored.memory.id, stored)).collect();
        }
        chains.sayings.extend(new);

        let replayed = replay(&chains, from, pg::now(), &mut self.judge, &mut new_id);
        self.save(&chains, &before, &replayed)?;
        Ok(replayed.homes)
    }

    /// Replays each chain by itself, so that no two are judged against each other anew.
    pub fn replay_each(&mut self, changed: impl IntoIterator<Item = (Uuid, Moment)>) -> Result<()> {
        let mut earliest: HashMap<Uuid, Moment> = HashMap::new();
        for (id, from) in changed {
            earliest.entry(id).and_modify(|known| *known = from.min(*known)).or_insert(from);
        }
        let mut changed: Vec<(Uuid, Moment)> = earliest.into_iter().collect();
        changed.sort_by_key(|(id, from)| (*from, *id));
        let mut done = HashSet::new();
        for (id, from) in changed {
            if !done.contains(&id) {
                done.extend(self.replay(&[id], from)?.into_values());
            }
        }
        Ok(())
    }
}
