//! Queueing the work that a write or a pass leaves for later.

use chrono::TimeDelta;
use memory_core::{Json, Settings, Task, Time};
use uuid::Uuid;

use super::{ALIAS, Cursor, EMBED, EXTRACT, INFER, JUDGE, Judged, Kind, MERGE, SUMMARISE, enqueue};
use crate::pg::{self, Db};

/// How long a container must be quiet before its pass.
pub fn delay(settings: &Settings) -> TimeDelta {
    TimeDelta::milliseconds((settings.evolve_delay_seconds * 1000.0) as i64)
}

pub fn retention(settings: &Settings) -> TimeDelta {
    TimeDelta::milliseconds((settings.retention_days * 86_400_000.0) as i64)
}

/// A job about the whole container.
pub fn upkeep(db: &Db, container: &str, kind: &Kind, at: Time) {
    enqueue(db, container, kind, None, &Json::default(), at);
}

/// Of the items from this ordinal on.
pub fn embedding(db: &Db, container: &str, from: u32) {
    Cursor::queue(db, container, &EMBED, None, from);
}

/// Of the document's unread chunks, from this position on.
pub fn extraction(db: &Db, container: &str, document: Uuid, from: u32) {
    Cursor::queue(db, container, &EXTRACT, Some(document), from);
}

/// A document's status follows the jobs whose subject it is.
pub fn judging(db: &Db, container: &str, memory: Uuid, document: Option<Uuid>) {
    enqueue(db, container, &JUDGE, document.or(Some(memory)), &Json::of(&Judged { memory }), pg::clock());
}

/// An LLM's inferences and merges, for the memories from this ordinal on.
pub fn reflection(db: &Db, container: &str, settings: &Settings, from: u32) {
    if settings.infer && settings.endpoint_for(Task::Infer).is_some() {
        Cursor::queue(db, container, &INFER, None, from);
    }
    if settings.consolidation_threshold < 1.0 && settings.endpoint_for(Task::Merge).is_some() {
        Cursor::queue(db, container, &MERGE, None, from);
    }
}

pub fn alias_search(db: &Db, container: &str, settings: &Settings) {
    if settings.endpoint_for(Task::Merge).is_some() {
        upkeep(db, container, &ALIAS, pg::clock());
    }
}

pub fn summary(db: &Db, container: &str, settings: &Settings, community: Uuid) {
    if settings.endpoint_for(Task::Summarise).is_some() {
        enqueue(db, container, &SUMMARISE, Some(community), &Json::default(), pg::clock());
    }
}
