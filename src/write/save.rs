//! Storing what a replay changed.

use std::collections::HashMap;

use memory_core::chain::{Chains, Memory, Place, Replayed, Saying};
use memory_core::{Result, Role};
use memory_search::ItemKind;
use uuid::Uuid;

use super::Writer;
use super::index::{Encoding, Item};
use crate::queries::save as sql;
use crate::stored::StoredMemory;

impl Writer<'_> {
    pub(super) fn save(
        &mut self,
        chains: &Chains,
        before: &HashMap<Uuid, StoredMemory>,
        after: &Replayed,
    ) -> Result<()> {
        let mut chunk_of: HashMap<Uuid, u32> = HashMap::new();
        for saying in &chains.sayings {
            let home = after.homes[&saying.seq];
            match saying.memory {
                None => self.insert_saying(saying, home),
                Some(former) if former != home => {
                    _ = self.db.run(&sql::MOVE_SAYING, &[&self.container, &saying.seq, &home])
                }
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
                old => self.save_memory(memory, places[&memory.id], old, chunk)?,
            }
        }
        for old in &chains.places {
            let Place { id, root, parent, position, .. } = places[&old.id];
            if (old.root, old.parent, old.position) != (*root, *parent, *position) {
                self.db.run(&sql::MOVE_MEMORY, &[&self.container, id, root, parent, position]);
            }
        }
        Ok(())
    }

    pub(super) fn insert_saying(&self, saying: &Saying, memory: Uuid) {
        let span = saying.span.as_ref();
        self.db.run(
            &sql::INSERT_SAYING,
            &[
                &self.container,
                &saying.seq,
                &memory,
                &saying.origin,
                &saying.content,
                &saying.kind,
                &saying.is_static,
                &saying.marker,
                &saying.said_at,
                &saying.as_of,
                &saying.valid_from,
                &saying.event_at,
                &saying.event_until,
                &saying.forget_after,
                &saying.forget_reason,
                &saying.role,
                &saying.speaker,
                &saying.source,
                &saying.importance,
                &saying.key,
                &saying.replaces,
                &saying.metadata,
                &saying.document,
                &saying.message_id,
                &span.map(|span| span.chunk),
                &span.map(|span| span.bytes.start as u32),
                &span.map(|span| span.bytes.end as u32),
                &saying.contradicts,
                &saying.repeats,
            ],
        );
    }

    /// Keeps the state that is about to change, for `known_at`.
    pub fn remember_state(&self, old: &StoredMemory) {
        self.changes.touch(old.memory.id);
        if old.known_from < self.clock {
            self.db.run(&sql::KEEP_PAST_STATE, &[&self.container, &old.memory.id, &self.clock]);
        }
    }

    pub(super) fn save_memory(
        &mut self,
        memory: &Memory,
        place: &Place,
        old: Option<&StoredMemory>,
        chunk: Option<u32>,
    ) -> Result<()> {
        let summary = &memory.summary;
        self.changes.stored(memory);
        old.inspect(|_| self.changes.touch(memory.id));
        let (ord, claim_keys) = match old {
            Some(old) if !needs_indexing(&old.memory, memory) => (old.ord, old.claim_keys.clone()),
            _ => {
                if let Some(old) = old {
                    self.unindex_memory(old);
                }
                self.index_memory(memory, chunk.or(self.changes.derived_from))?
            }
        };
        let known_from = match old {
            Some(old) if old.memory.state() == memory.state() => old.known_from,
            _ => {
                if let Some(old) = old {
                    self.remember_state(old);
                }
                self.clock
            }
        };
        let retired = memory.retired.as_ref();
        let superseded_at = retired.map(|_| old.and_then(|old| old.superseded_at).unwrap_or(self.clock));
        if let Some(by) = retired.and_then(|retired| retired.by)
            && old.is_none_or(|old| old.memory.retired.is_none())
            && !self.changes.is_deriving
        {
            self.log("superseded", "A memory gave way to another.", None, &[memory.id, by]);
        }

        let forgotten = memory.forgotten.as_ref();
        self.db.run(
            &sql::UPSERT_MEMORY,
            &[
                &self.container,
                &memory.id,
                &ord,
                &memory.born,
                &self.clock,
                &place.root,
                &place.parent,
                &place.position,
                &memory.first.at,
                &memory.first.seq,
                &retired.and_then(|retired| retired.by),
                &retired.map(|retired| retired.at.at),
                &retired.map(|retired| retired.at.seq),
                &retired.is_some_and(|retired| retired.is_sealed),
                &memory.kept_through,
                &memory.valid_from,
                &retired.map(|retired| retired.valid_until),
                &superseded_at,
                &known_from,
                &summary.said_at,
                &summary.last_said_at,
                &summary.event_at,
                &summary.event_until,
                &summary.forget_after,
                &summary.document,
                &summary.source_count,
                &summary.is_static,
                &summary.marker,
                &forgotten.map(|forgotten| forgotten.at),
                &forgotten.and_then(|forgotten| forgotten.batch),
                &forgotten.map(|forgotten| forgotten.cause),
                &forgotten.and_then(|forgotten| forgotten.reason.as_deref()),
                &memory.reason,
                &summary.expiry_reason,
                &summary.role,
                &summary.kind,
                &summary.importance,
                &summary.content,
                &summary.message_id,
                &summary.speaker,
                &summary.source,
                &summary.key,
                &summary.metadata,
                &claim_keys,
            ],
        );
        Ok(())
    }

    /// Makes a memory findable by searches and by later sayings. Returns its ordinal and its claim keys.
    pub(super) fn index_memory(&mut self, memory: &Memory, chunk: Option<u32>) -> Result<(u32, Vec<i64>)> {
        let summary = &memory.summary;
        let supplied = self.index.supplied.take_if(|(content, _)| *content == summary.content);
        let ord = self.index(Item {
            kind: ItemKind::Memory,
            text: summary.content.clone(),
            encoding: supplied.map(|(_, vector)| Encoding { model: self.index.active.id, vector, tokens: Vec::new() }),
            place: chunk.and_then(|chunk| self.passage(chunk)),
            speaker: summary.speaker.clone(),
            assistant: summary.role == Role::Assistant,
            said_at: summary.said_at,
            event: summary.event_at.or(summary.event_until).zip(summary.event_until.or(summary.event_at)),
        })?;
        let keys = self.judge.keys(&summary.wording(), summary.key.as_deref());
        self.db.run(&sql::INSERT_CLAIM_KEYS, &[&self.container, &keys, &ord]);
        let claim = self.judge.claim(&summary.wording());
        self.emerge(memory.id, summary.speaker.clone(), claim);
        self.changes.stored(memory);
        Ok((ord, keys))
    }

    pub(super) fn unindex_memory(&mut self, old: &StoredMemory) {
        self.unindex(old.ord);
        self.unlearn(old.memory.id);
        self.db.run(&sql::DELETE_CLAIM_KEYS, &[&self.container, &old.claim_keys, &old.ord]);
    }
}

fn needs_indexing(old: &Memory, new: &Memory) -> bool {
    let (old, new) = (&old.summary, &new.summary);
    old.wording() != new.wording()
        || (&old.key, old.event_at, old.event_until) != (&new.key, new.event_at, new.event_until)
}
