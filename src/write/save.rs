//! Storing what a replay changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use memory_core::chain::{Change, Forgotten, Memory, Place, Replayed, Shift};
use memory_core::{Result, Role, Time};
use memory_search::ItemKind;
use uuid::Uuid;

use super::Writer;
use super::conclude::unlearn;
use super::hiding::follow_sources;
use super::index::{Encoding, Item, chunk_place, index_item, unindex};
use super::mentions::emerge;
use crate::store::{self, StoredMemory};

/// How to index a memory.
#[derive(Default)]
pub struct Indexing {
    /// Given when its text need not be embedded.
    pub encoding: Option<Encoding>,
    /// The chunk that it was said in.
    pub chunk: Option<u32>,
}

/// `own` is for the memory that takes the words of an arriving saying.
pub(super) fn save(
    writer: &mut Writer,
    change: &Change,
    before: &HashMap<Uuid, StoredMemory>,
    after: &Replayed,
    mut own: Indexing,
) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let arrived = if let Change::Arrival { saying, .. } = change { Some(*saying) } else { None };
    let mut chunk_of: HashMap<Uuid, u32> = HashMap::new();
    let mut affected = Vec::new();
    for (saying, home) in &after.sayings {
        if arrived.is_some_and(|new| new.seq == saying.seq) {
            store::insert_saying(db, container, saying, *home);
        } else if let Some(former) = saying.memory.filter(|former| former != home) {
            store::save::move_saying(db, container, saying.seq, *home);
            affected.extend([former, *home]);
        }
        if let Some(span) = &saying.span {
            chunk_of.entry(*home).or_insert(span.chunk);
        }
    }
    if let Some(Shift { root, span, step }) = &after.shift {
        store::save::shift(db, container, *root, *span.start(), *span.end(), *step);
    }
    let places: HashMap<Uuid, &Place> = after.places.iter().map(|place| (place.id, place)).collect();
    for memory in after.memories.iter().filter(|new| before.get(&new.id).is_none_or(|old| old.memory != **new)) {
        affected.extend(before.contains_key(&memory.id).then_some(memory.id));
        let has_own_words = arrived.is_some_and(|new| new.content == memory.summary.content);
        let Indexing { encoding, chunk } = if has_own_words { std::mem::take(&mut own) } else { Indexing::default() };
        let indexing = Indexing { encoding, chunk: chunk_of.get(&memory.id).copied().or(chunk) };
        match before.get(&memory.id) {
            Some(old) => update(writer, old, memory, indexing)?,
            None => insert(writer, memory, places[&memory.id], indexing)?,
        }
        let was_current = before.get(&memory.id).is_none_or(|old| old.memory.retired.is_none());
        if let Some(by) =
            memory.retired.as_ref().filter(|retired| was_current && !retired.is_merge).and_then(|it| it.by)
        {
            writer.log("superseded", "A memory gave way to another.", None, &[memory.id, by]);
        }
    }
    let replayed: HashSet<Uuid> = after.memories.iter().map(|memory| memory.id).collect();
    for place in after.places.iter().filter(|place| before.contains_key(&place.id) || !replayed.contains(&place.id)) {
        store::save::move_memory(db, container, place);
    }
    share_verdicts(writer, after);
    affected.extend(after.memories.iter().filter(|memory| memory.forgotten.is_some()).map(|memory| memory.id));
    follow_sources(writer, &affected);
    Ok(())
}

/// A saying that has moved to another memory takes along what was judged of it.
pub(super) fn share_verdicts(writer: &Writer, replayed: &Replayed) {
    let mut moves: BTreeMap<(Uuid, Uuid), Time> = BTreeMap::new();
    for (saying, home) in &replayed.sayings {
        if let Some(former) = saying.memory.filter(|former| former != home) {
            moves.entry((former, *home)).or_insert(saying.moment().at);
        }
    }
    let is_stored = |id: Uuid| replayed.memories.iter().any(|memory| memory.id == id);
    for ((former, home), since) in moves.into_iter().filter(|((former, _), _)| is_stored(*former)) {
        store::verdicts::share(writer.db, writer.container, former, home, since);
    }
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

fn insert(writer: &mut Writer, memory: &Memory, place: &Place, indexing: Indexing) -> Result<()> {
    let (ord, claim_keys) = index_memory(writer, memory, indexing)?;
    let stored = StoredMemory {
        memory: memory.clone(),
        root: place.root,
        parent: place.parent,
        position: place.position,
        ord,
        claim_keys,
        known_from: writer.clock,
        superseded_at: memory.retired.as_ref().map(|_| writer.clock),
        derivation: None,
        merged_into: None,
        is_inference: false,
        created_at: writer.clock,
        used_at: None,
    };
    stored.insert(writer.db, writer.container);
    Ok(())
}

fn update(writer: &mut Writer, old: &StoredMemory, memory: &Memory, indexing: Indexing) -> Result<()> {
    let mut stored = StoredMemory { memory: memory.clone(), ..old.clone() };
    writer.changes.stored(memory);
    writer.changes.touch(memory.id);
    if needs_indexing(&old.memory, memory) {
        unindex_memory(writer, old);
        (stored.ord, stored.claim_keys) = index_memory(writer, memory, indexing)?;
    }
    if old.memory.state() != memory.state() {
        remember_state(writer, old);
        stored.known_from = writer.clock;
    }
    stored.superseded_at = memory.retired.as_ref().map(|_| old.superseded_at.unwrap_or(writer.clock));
    stored.update(writer.db, writer.container);
    Ok(())
}

/// Makes a memory findable by searches and by later sayings. Returns its ordinal and its claim keys.
pub fn index_memory(
    writer: &mut Writer,
    memory: &Memory,
    Indexing { encoding, chunk }: Indexing,
) -> Result<(u32, Vec<i64>)> {
    let summary = &memory.summary;

    let ord = index_item(
        writer,
        Item {
            kind: ItemKind::Memory,
            text: summary.content.clone(),
            encoding,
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
