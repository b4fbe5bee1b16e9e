//! Working out what a caller's id names.

use memory_core::{Code, Error, Result};
use uuid::Uuid;

use super::Writer;
use super::documents::Document;
use crate::queries::{chains, documents};
use crate::stored::{self, Chunk, StoredMemory};

pub enum Target {
    Memory(Box<StoredMemory>),
    Document(Document),
    Chunk(Chunk),
    /// One that was loaded directly, with its id in search results.
    Edge(String, Uuid),
}

impl Writer<'_> {
    /// With `expect_latest`, a memory's id means that very version, and it has to be the head. Without, the id that
    /// a chain started with means the chain's head.
    pub fn find(&self, id: Uuid, expect_latest: bool) -> Result<Option<Target>> {
        let head = |root: Uuid| self.db.first(&chains::HEAD, &[&self.container, &root], stored::memory);
        let memory = match self.memory(id) {
            Some(found) if found.memory.retired.is_none() => Some(found),
            Some(_) if expect_latest => return Err(stale(id)),
            Some(found) if self.started_chain(&found) => head(found.root).or(Some(found)),
            Some(found) => Some(found),
            // The first version may have been erased with its document.
            None => head(id),
        };
        let chunk = || self.db.first(&documents::CHUNK, &[&self.container, &id], stored::chunk).map(Target::Chunk);
        let edge = || self.loaded_edge(id).map(|edge| Target::Edge(edge, id));
        Ok(memory
            .map(Box::new)
            .map(Target::Memory)
            .or_else(|| self.document(id).map(Target::Document))
            .or_else(chunk)
            .or_else(edge))
    }

    pub fn require(&self, id: Uuid, expect_latest: bool) -> Result<Target> {
        self.find(id, expect_latest)?.ok_or_else(|| stored::not_found("memory or document", self.container, id))
    }

    pub fn memory(&self, id: Uuid) -> Option<StoredMemory> {
        self.db.first(&chains::MEMORY, &[&self.container, &id], stored::memory)
    }

    /// Whether its id is a root_id, or was one before its chain was joined to another.
    fn started_chain(&self, found: &StoredMemory) -> bool {
        let memory = &found.memory;
        let was_current = memory.retired.as_ref().is_none_or(|retired| retired.at != memory.first);
        let replaced_any =
            || self.db.value(&chains::REPLACED_ANY, &[&self.container, &found.root, &memory.id]) == Some(true);
        found.root == memory.id || (was_current && !replaced_any())
    }
}

pub fn stale(id: Uuid) -> Error {
    Error::new(
        Code::Stale,
        format!("memory {id} is no longer the current version"),
        "Read it again and retry. Its root_id always means the current version.",
    )
}
