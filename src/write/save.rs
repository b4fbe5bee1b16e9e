//! Storing what a replay changed.

use std::collections::HashMap;

use memory_core::chain::{Chains, Forgotten, Memory, Place, Replayed};
use memory_core::{Result, Role};
use memory_search::ItemKind;
use uuid::Uuid;

use super::Writer;
use super::conclude::unlearn;
use super::index::{Encoding, Item, chunk_place, index_item, unindex};
use super::mentions::emerge;
use crate::store::{self, StoredMemory};

pub(super) fn save(
    writer: &mut Writer,
    chains: &Chains,
    before: &HashMap<Uuid, StoredMemory>,
    after: &Replayed,
) -> Result<()> {
    let mut chunk_of: HashMap<Uuid, u32> = HashMap::new();
    for saying in &chains.sayings {
        let home = after.homes[&saying.seq];
        match saying.memory {
            None => store::insert_saying(writer.db, writer.container, saying, home),
            Some(former) if former != home => store::save::move_saying(writer.db, writer.container, saying.seq, home),
            Some(_) => {}
        }
        if let Some(span) = &saying.span {
            chunk_of.entry(home).or_insert(span.chunk);
        }
    }

    let places: HashMap<Uuid, &Place> = after.places.iter().map(|place| (place.id, place)).collect();
    for memory in &after.memories {
        let chunk = chunk_of.get(&memory.id).copied();
        match before.get(&memory.id) {
            Some(old) if old.memory == *memory => {}
            old => save_memory(writer, memory, places[&memory.id], old, chunk)?,
        }
    }
    for old in &chains.places {
        let new = places[&old.id];
        if (old.root, old.parent, old.position) != (new.root, new.parent, new.position) {
            store::save::move_memory(writer.db, writer.container, new);
        }
    }
    Ok(())
}

pub fn set_forgotten(writer: &Writer, stored: &StoredMemory, forgotten: &Forgotten) {
    remember_state(writer, stored);
    store::forget::set_forgotten(writer.db, writer.container, stored.memory.id, writer.clock, forgotten);
}

/// Keeps the state that is about to change, for `known_at`.
pub fn remember_state(writer: &Writer, old: &StoredMemory) {
    writer.changes.touch(old.memory.id);
    if old.known_from < writer.clock {
        store::save::keep_past_state(writer.db, writer.container, old.memory.id, writer.clock);
    }
}

pub(super) fn save_memory(
    writer: &mut Writer,
    memory: &Memory,
    place: &Place,
    old: Option<&StoredMemory>,
    chunk: Option<u32>,
) -> Result<()> {
    writer.changes.stored(memory);
    old.inspect(|_| writer.changes.touch(memory.id));
    let (ord, claim_keys) = match old {
        Some(old) if !needs_indexing(&old.memory, memory) => (old.ord, old.claim_keys.clone()),
        _ => {
            if let Some(old) = old {
                unindex_memory(writer, old);
            }
            index_memory(writer, memory, chunk.or(writer.changes.derived_from))?
        }
    };
    let known_from = match old {
        Some(old) if old.memory.state() == memory.state() => old.known_from,
        _ => {
            if let Some(old) = old {
                remember_state(writer, old);
            }
            writer.clock
        }
    };
    let retired = memory.retired.as_ref();
    let superseded_at = retired.map(|_| old.and_then(|old| old.superseded_at).unwrap_or(writer.clock));
    if let Some(by) = retired.and_then(|retired| retired.by)
        && old.is_none_or(|old| old.memory.retired.is_none())
        && !writer.changes.is_deriving
    {
        writer.log("superseded", "A memory gave way to another.", None, &[memory.id, by]);
    }

    let stored = StoredMemory {
        memory: memory.clone(),
        root: place.root,
        parent: place.parent,
        position: place.position,
        ord,
        claim_keys,
        known_from,
        superseded_at,
        derivation: None,
        merged_into: None,
        is_inference: false,
        created_at: writer.clock,
        used_at: None,
    };
    if old.is_some() {
        stored.update(writer.db, writer.container)
    } else {
        stored.insert(writer.db, writer.container)
    }
    Ok(())
}

/// Makes a memory findable by searches and by later sayings. Returns its ordinal and its claim keys.
pub fn index_memory(writer: &mut Writer, memory: &Memory, chunk: Option<u32>) -> Result<(u32, Vec<i64>)> {
    let summary = &memory.summary;
    let supplied = writer.index.supplied.take_if(|(content, _)| *content == summary.content);
    let ord = index_item(
        writer,
        Item {
            kind: ItemKind::Memory,
            text: summary.content.clone(),
            encoding: supplied.map(|(_, vector)| Encoding {
                model: writer.index.active.id,
                vector,
                tokens: Vec::new(),
            }),
            place: chunk.and_then(|chunk| chunk_place(writer, chunk)),
            speaker: summary.speaker.clone(),
            assistant: summary.role == Role::Assistant,
            said_at: summary.said_at,
            event: summary.event_at.or(summary.event_until).zip(summary.event_until.or(summary.event_at)),
        },
    )?;
    let keys = writer.judge.keys(&summary.wording(), summary.key.as_deref());
    store::save::insert_claim_keys(writer.db, writer.container, &keys, ord);
    let claim = writer.judge.claim(&summary.wording());
    emerge(writer, memory.id, summary.speaker.clone(), claim);
    writer.changes.stored(memory);
    Ok((ord, keys))
}

pub(super) fn unindex_memory(writer: &mut Writer, old: &StoredMemory) {
    unindex(writer, old.ord);
    unlearn(writer, old.memory.id);
    store::save::delete_claim_keys(writer.db, writer.container, &old.claim_keys, old.ord);
}

fn needs_indexing(old: &Memory, new: &Memory) -> bool {
    let (old, new) = (&old.summary, &new.summary);
    old.wording() != new.wording()
        || (&old.key, old.event_at, old.event_until) != (&new.key, new.event_at, new.event_until)
}
