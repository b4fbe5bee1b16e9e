//! Working out what a caller's id names.

use memory_core::{Code, Error, Result};
use uuid::Uuid;

use super::Writer;
use crate::store::{self, Chunk, Document, StoredMemory};

pub enum Target {
    Memory(Box<StoredMemory>),
    Document(Document),
    Chunk(Chunk),
    /// One that was loaded directly, with its id in search results.
    Edge(String, Uuid),
}

/// With `expect_latest`, a memory's id means that very version, and it has to be the head. Without, the id that
/// a chain started with means the chain's head.
pub fn find(writer: &Writer, id: Uuid, expect_latest: bool) -> Result<Option<Target>> {
    let head = |root: Uuid| store::chains::head(writer.db, writer.container, root);
    let memory = match store::chains::memory(writer.db, writer.container, id) {
        Some(found) if found.memory.retired.is_none() => Some(found),
        Some(_) if expect_latest => return Err(stale(id)),
        Some(found) if started_chain(writer, &found) => head(found.root).or(Some(found)),
        Some(found) => Some(found),
        // The first version may have been erased with its document.
        None => head(id),
    };
    let chunk = || store::documents::chunk(writer.db, writer.container, id).map(Target::Chunk);
    let edge = || store::edges::by_hit_id(writer.db, writer.container, id).map(|edge| Target::Edge(edge, id));
    Ok(memory
        .map(Box::new)
        .map(Target::Memory)
        .or_else(|| store::documents::by_id(writer.db, writer.container, id).map(Target::Document))
        .or_else(chunk)
        .or_else(edge))
}

pub fn require(writer: &Writer, id: Uuid, expect_latest: bool) -> Result<Target> {
    find(writer, id, expect_latest)?.ok_or_else(|| store::not_found("memory or document", writer.container, id))
}

/// Whether its id is a root_id, or was one before its chain was joined to another.
fn started_chain(writer: &Writer, found: &StoredMemory) -> bool {
    let memory = &found.memory;
    let was_current = memory.retired.as_ref().is_none_or(|retired| retired.at != memory.first);
    let replaced_any = || store::chains::replaced_any(writer.db, writer.container, found.root, memory.id);
    found.root == memory.id || (was_current && !replaced_any())
}

pub fn stale(id: Uuid) -> Error {
    Error::new(
        Code::Stale,
        format!("memory {id} is no longer the current version"),
        "Read it again and retry. Its root_id always means the current version.",
    )
}
