//! Placing sayings in version chains: finding the chains that they bear on, and replaying those.

use std::collections::{HashMap, HashSet};

use memory_core::chain::{self, Chains, Judge, Memory, Moment, Relation, Saying};
use memory_core::{Origin, Result, Task, Time};
use uuid::Uuid;

use super::Writer;
use super::derived::{repeat_original, unmerge_around};
use super::save::{save, save_memory};
use super::splice::splice;
use crate::jobs::schedule;
use crate::pg;
use crate::store::{self, StoredMemory};

pub const MOST_EXTENDED: usize = 3;

/// After every saying: a replay from here only adds up each memory's sayings again.
pub const END: Moment = Moment { at: Time::from_timestamp_secs(253_402_300_800).unwrap(), seq: 0 };

/// Stores a saying and returns the memory that it became or joined.
pub fn say(writer: &mut Writer, mut saying: Saying) -> Result<Uuid> {
    pg::poll();
    saying.seq = writer.next_seq();
    let wording = saying.wording();
    let sought: Vec<i64> = writer.judge.keys(&wording, saying.key.as_deref()).into_iter().map(Judge::partner).collect();
    let mut candidates = store::chains::candidates(writer.db, writer.container, &sought);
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
        let forward = is_older.then(|| writer.judge.compare(&theirs, &wording));
        let backward = is_later_too.then(|| writer.judge.compare(&wording, &theirs));
        let verdicts = || forward.iter().chain(&backward);
        let bears_on_it = verdicts().any(|verdict| matches!(verdict, Relation::Same | Relation::Conflicts { .. }));
        if bears_on_it && is_same_key.is_none() {
            related.push(memory.id);
        } else if memory.retired.is_none() && verdicts().next() == Some(&Relation::Extends) {
            extensions.push((memory.id, is_older));
        }
    }

    let found: Vec<&StoredMemory> = candidates.iter().filter(|found| related.contains(&found.memory.id)).collect();
    if let Some(merged) = repeat_original(writer, &saying, &found)? {
        return Ok(merged);
    }
    if related.len() == found.len()
        && let Some(id) = reinforce(writer, &saying, &found)?
    {
        return Ok(id);
    }
    let (seq, document, wants_ruling) = (saying.seq, saying.document, wants_ruling(writer, &saying));
    let id = place(writer, &related, saying)?;
    if wants_ruling
        && store::chains::memory(writer.db, writer.container, id).is_some_and(|stored| stored.memory.born == seq)
    {
        schedule::judging(writer.db, writer.container, id, document);
    }
    for (other, is_older) in extensions.into_iter().filter(|(other, _)| *other != id).take(MOST_EXTENDED) {
        let (detail, base) = if is_older { (id, other) } else { (other, id) };
        store::chains::link(writer.db, writer.container, detail, base, "extends");
    }
    Ok(id)
}

/// A key or a patch settles a saying's place, and one that has been ruled on needs no second opinion.
fn wants_ruling(writer: &Writer, saying: &Saying) -> bool {
    writer.settings().endpoint_for(Task::Judge).is_some()
        && matches!(saying.origin, Origin::Extracted | Origin::Llm | Origin::Added)
        && saying.key.is_none()
        && saying.repeats.is_empty()
}

/// Plays a new saying into the chains of `related`, and returns its memory.
fn place(writer: &mut Writer, related: &[Uuid], saying: Saying) -> Result<Uuid> {
    if !related.is_empty() {
        unmerge_around(writer, related)?;
        if let Some(id) = splice(writer, related, &saying)? {
            return Ok(id);
        }
    }
    let seq = saying.seq;
    Ok(replay_as_stored(writer, related, saying.moment(), Some(saying))?[&seq])
}

/// Adds a plain repeat to its memory without a replay, whose cost would grow with each repeat.
fn reinforce(writer: &mut Writer, saying: &Saying, related: &[&StoredMemory]) -> Result<Option<Uuid>> {
    let is_live =
        |stored: &&&StoredMemory| stored.memory.retired.as_ref().is_none_or(|retired| retired.at > saying.moment());
    let [old] = related.iter().filter(is_live).collect::<Vec<_>>()[..] else { return Ok(None) };
    let is_plain = old.memory.retired.is_none() && old.memory.forgotten.is_none();
    let Some(summary) = old.memory.summary.repeated_by(saying).filter(|_| is_plain) else { return Ok(None) };
    let id = old.memory.id;
    let place = old.place();
    store::insert_saying(writer.db, writer.container, saying, id);
    save_memory(writer, &Memory { summary, ..old.memory.clone() }, &place, Some(old), None)?;
    Ok(Some(id))
}

/// Replays the chains of `members` from `from`, and stores what changed.
/// Returns the memory of each saying that took part.
pub fn replay(writer: &mut Writer, members: &[Uuid], from: Moment) -> Result<HashMap<i64, Uuid>> {
    unmerge_around(writer, members)?;
    replay_as_stored(writer, members, from, None)
}

/// The same, leaving merged memories whole, and with one more saying if given.
pub(super) fn replay_as_stored(
    writer: &mut Writer,
    members: &[Uuid],
    from: Moment,
    new: Option<Saying>,
) -> Result<HashMap<i64, Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let mut chains = Chains::default();
    let mut before: HashMap<Uuid, StoredMemory> = HashMap::new();
    if !members.is_empty() {
        let roots: Vec<Uuid> = store::chains::roots(db, container, members);
        chains.places = store::chains::places(db, container, &roots);
        // The latest arrival comes after all else said at its time, which in one transaction is everything.
        let is_latest_arrival = new.is_some() && from.seq == writer.last_seq;
        let loaded = store::chains::live_since(db, container, &roots, from.at, members, from.seq, is_latest_arrival);
        chains.memories = loaded.iter().map(|stored| stored.memory.clone()).collect();
        chains.memories.sort_by_key(|memory| memory.first);
        let ids: Vec<Uuid> = chains.memories.iter().map(|memory| memory.id).collect();
        chains.sayings = store::chains::sayings_of(db, container, &ids);
        before = loaded.into_iter().map(|stored| (stored.memory.id, stored)).collect();
    }
    chains.sayings.extend(new);

    let replayed = chain::replay(&chains, from, pg::now(), &mut writer.judge, &mut store::new_id);
    save(writer, &chains, &before, &replayed)?;
    Ok(replayed.homes)
}

/// Replays each chain by itself, so that no two are judged against each other anew.
pub(super) fn replay_each(writer: &mut Writer, changed: impl IntoIterator<Item = (Uuid, Moment)>) -> Result<()> {
    let mut earliest: HashMap<Uuid, Moment> = HashMap::new();
    for (id, from) in changed {
        earliest.entry(id).and_modify(|known| *known = from.min(*known)).or_insert(from);
    }
    let mut changed: Vec<(Uuid, Moment)> = earliest.into_iter().collect();
    changed.sort_by_key(|(id, from)| (*from, *id));
    let mut done = HashSet::new();
    for (id, from) in changed {
        if !done.contains(&id) {
            done.extend(replay(writer, &[id], from)?.into_values());
        }
    }
    Ok(())
}
