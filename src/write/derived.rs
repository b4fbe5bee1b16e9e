//! Memories that maintenance writes, in version chains: merged memories and inferences.
//!
//! A merged memory replaces its originals as a patch would, but they keep their sayings and stay true through it.
//! Whatever would change an original first dissolves the merge, so merging never changes what is believed.

use memory_core::chain::{Moment, Relation, Saying};
use memory_core::{Origin, Result};
use uuid::Uuid;

use super::Writer;
use super::chains::{END, replay_as_stored, replay_each};
use super::save::{remember_state, unindex_memory};
use crate::store::{self, StoredMemory};

/// Stores a saying without judging it against anything, as the next version of those that it `replaces`.
pub fn derive(writer: &mut Writer, mut saying: Saying) -> Result<Uuid> {
    saying.seq = writer.next_seq();
    let (seq, moment, members) = (saying.seq, saying.moment(), saying.replaces.clone());
    writer.changes.is_deriving = true;
    let homes = replay_as_stored(writer, &members, moment, Some(saying));
    writer.changes.is_deriving = false;
    Ok(homes?[&seq])
}

pub(super) fn remove_derived(writer: &mut Writer, derived: &StoredMemory) -> Result<()> {
    let (db, container, memory) = (writer.db, writer.container, &derived.memory);
    store::erase::seal(db, container, derived.root, memory.id, memory.retired.as_ref().and_then(|retired| retired.by));
    unindex_memory(writer, derived);
    store::derived::remove(db, container, memory.id);
    match store::erase::any_in_chain(db, container, derived.root) {
        Some(member) => replay_as_stored(writer, &[member], END, None).map(drop),
        None => Ok(()),
    }
}

/// Removes a merged memory. Its originals take on its state, and are returned.
fn unmerge(writer: &mut Writer, merged: &StoredMemory) -> Result<Vec<Uuid>> {
    let (db, container, memory) = (writer.db, writer.container, &merged.memory);
    let originals: Vec<Uuid> = store::derived::release(db, container, memory.id);
    if memory.retired.is_some() {
        let relabelled = store::derived::reword_relabelled(db, container, memory.id, &originals);
        let by = memory.retired.as_ref().and_then(|retired| retired.by);
        store::derived::replace_originals(db, container, by, memory.id, &originals);
        remove_derived(writer, merged)?;
        if !relabelled.is_empty() {
            replay_as_stored(writer, &relabelled, END, None)?;
        }
        return Ok(originals);
    }
    unindex_memory(writer, merged);
    store::derived::remove(db, container, memory.id);
    replay_as_stored(writer, &originals, memory.first, None)?;
    store::derived::mend_past(db, container, &originals, writer.clock);
    Ok(originals)
}

/// Dissolves the merges that changing these memories would disturb. Returns whether there were any.
pub fn unmerge_around(writer: &mut Writer, members: &[Uuid]) -> Result<bool> {
    let mut merged: Vec<_> = store::derived::mergers_after(writer.db, writer.container, members)
        .into_iter()
        .map(|stored| stored.memory)
        .collect();
    merged.sort_by_key(|memory| std::cmp::Reverse(memory.born));
    for memory in &merged {
        if let Some(stored) = store::chains::memory(writer.db, writer.container, memory.id) {
            unmerge(writer, &stored)?;
        }
    }
    Ok(!merged.is_empty())
}

pub fn originals(writer: &Writer, merged: &[Uuid]) -> Vec<Uuid> {
    store::derived::originals(writer.db, writer.container, merged)
}

/// If `saying` only repeats an original of a current merged memory, makes it a source of that, and returns its id.
pub(super) fn repeat_original(writer: &mut Writer, saying: &Saying, related: &[&StoredMemory]) -> Result<Option<Uuid>> {
    let Some((original, merged)) = related.iter().find_map(|stored| Some((&stored.memory, stored.merged_into?))) else {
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
                && writer.judge.compare(&other.memory.summary.wording(), &saying.wording()) == Relation::Same
        });
    // Words that a caller chose must be kept as they are, and the merged memory may not hold them.
    let is_held = !saying.is_verbatim() || related.iter().any(|other| other.memory.summary.content == saying.content);
    let summary = &original.summary;
    let is_alike = (summary.importance, &summary.source, &summary.metadata)
        == (saying.importance, &saying.source, &saying.metadata);
    let is_current = |stored: StoredMemory| stored.memory.retired.is_none() && stored.memory.forgotten.is_none();
    if !(only_repeats
        && is_held
        && is_alike
        && store::chains::memory(writer.db, writer.container, merged).is_some_and(is_current))
    {
        return Ok(None);
    }
    let home = related
        .iter()
        .find(|other| other.memory.summary.content == saying.content)
        .map_or(original.id, |other| other.memory.id);
    store::insert_saying(writer.db, writer.container, saying, home);
    replay_as_stored(writer, &[home], END, None)?;
    store::derived::add_source(writer.db, writer.container, merged);
    writer.changes.touch(merged);
    Ok(Some(merged))
}

/// `None` if `stored` is no part of a merge. Else the memory that is current again, and will not be merged again.
pub(super) fn undo_merge(writer: &mut Writer, stored: &StoredMemory) -> Result<Option<Uuid>> {
    let merged = match stored.merged_into {
        Some(merged) => store::chains::memory(writer.db, writer.container, merged),
        None => (stored.derivation == Some(Origin::Merged)).then(|| stored.clone()),
    };
    let Some(merged) = merged.filter(|merged| merged.memory.retired.is_none()) else { return Ok(None) };
    let mut kept = unmerge(writer, &merged)?;
    kept.retain(|id| stored.merged_into.is_none() || *id == stored.memory.id);
    kept.sort();
    for id in &kept {
        store::chains::keep(writer.db, writer.container, *id, 0_i64);
    }
    writer.log("undone", "A caller took a merged memory apart.", None, &kept);
    Ok(kept.first().copied())
}

/// Retires `old` in favour of `new`, although their words alone do not conflict.
pub fn retire_by_alias(writer: &mut Writer, old: &StoredMemory, new: &StoredMemory) -> Result<()> {
    let (id, by) = (old.memory.id, &new.memory);
    let Moment { at, seq } = by.first.max(old.memory.first);
    remember_state(writer, old);
    store::derived::retire(writer.db, writer.container, id, by.id, at, seq, by.valid_from, writer.clock);
    replay_as_stored(writer, &[id, by.id], END, None).map(drop)
}

/// Undoes `retire_by_alias` for these entities. The next pass retires again what still conflicts.
pub fn revive_by_alias(writer: &mut Writer, entities: &[String]) -> Result<()> {
    let revived = store::derived::unseal_by_alias(writer.db, writer.container, entities);
    replay_each(writer, revived.into_iter().map(|(id, at, seq)| (id, Moment { at, seq })))
}

/// Files a memory under other claim keys, after a change of settings or of the analyser.
pub fn refile(writer: &Writer, stored: &StoredMemory, keys: &[i64]) {
    store::save::delete_claim_keys(writer.db, writer.container, &stored.claim_keys, stored.ord);
    store::save::insert_claim_keys(writer.db, writer.container, keys, stored.ord);
    store::import::file_memory(writer.db, writer.container, stored.memory.id, keys);
}
