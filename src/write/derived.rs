//! Memories that maintenance writes, in version chains: merged memories and inferences.
//!
//! A merged memory replaces its originals as a patch would, but they keep their sayings and stay true through it.
//! Whatever would change an original first dissolves the merge, so merging never changes what is believed.

use memory_core::chain::{Memory, Moment, Saying};
use memory_core::{Origin, Result};
use uuid::Uuid;

use super::Writer;
use super::chains::{replay_as_stored, replay_each};
use super::save::unindex_memory;
use crate::store::{self, StoredMemory};

pub(super) fn remove_derived(writer: &mut Writer, derived: &StoredMemory) -> Result<()> {
    let (db, container, memory) = (writer.db, writer.container, &derived.memory);
    delete_derived(writer, derived);
    let rest = store::chains::places(db, container, &[derived.root]);
    for place in rest.iter().filter(|place| place.replaced_by == Some(memory.id)) {
        store::erase::seal(db, container, place.id, derived.place().replaced_by);
    }
    rest.first().map_or(Ok(()), |member| replay_as_stored(writer, &[member.id], Moment::END).map(drop))
}

fn delete_derived(writer: &mut Writer, derived: &StoredMemory) {
    unindex_memory(writer, derived);
    store::erase::sayings_of(writer.db, writer.container, derived.memory.id);
    store::erase::memories(writer.db, writer.container, &[derived.memory.id]);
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
            replay_as_stored(writer, &relabelled, Moment::END)?;
        }
        return Ok(originals);
    }
    delete_derived(writer, merged);
    replay_as_stored(writer, &originals, memory.first)?;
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

/// The current merged memory that `saying` can be one more source of, if all that it repeats are originals of that.
pub(super) fn merge_repeated_by(writer: &Writer, saying: &Saying, repeated: &[Uuid]) -> Option<Uuid> {
    let originals = store::chains::memories(writer.db, writer.container, repeated);
    let merged = store::chains::memory(writer.db, writer.container, originals.first()?.merged_into?)?.memory;
    let is_plain = saying.replaces.is_empty() && saying.key.is_none() && saying.forget_after.is_none();
    let is_alike = |StoredMemory { memory: Memory { first, summary, .. }, merged_into, .. }: &StoredMemory| {
        *merged_into == Some(merged.id)
            && *first < saying.moment()
            && (summary.importance, &summary.source, &summary.metadata)
                == (saying.importance, &saying.source, &saying.metadata)
    };
    // Words that a caller chose must be kept as they are, and the merged memory may not hold them.
    let is_held = !saying.is_verbatim() || originals.iter().any(|other| other.memory.summary.content == saying.content);
    let is_current = merged.retired.is_none() && merged.forgotten.is_none();
    (is_plain && is_held && is_current && originals.iter().all(is_alike)).then_some(merged.id)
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

/// Takes back the conflicts that only these entities' aliases revealed. The next pass finds those that still hold.
pub fn revive_by_alias(writer: &mut Writer, entities: &[String]) -> Result<()> {
    let retracted = store::verdicts::retract_by_alias(writer.db, writer.container, entities);
    replay_each(writer, retracted.into_iter().map(|(id, at)| (id, Moment { at, seq: 0 })))
}

/// Files a memory under other claim keys, after a change of settings or of the analyser.
pub fn refile(writer: &Writer, stored: &StoredMemory, keys: &[i64]) {
    store::save::delete_claim_keys(writer.db, writer.container, &stored.claim_keys, stored.ord);
    store::save::insert_claim_keys(writer.db, writer.container, keys, stored.ord);
    store::import::file_memory(writer.db, writer.container, stored.memory.id, keys);
}
