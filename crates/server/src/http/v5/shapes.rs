//! The objects that several v5 routes return.

use std::collections::HashMap;

use uuid::Uuid;

use crate::http::reply::replies;
use crate::store::metadata::Object;
use crate::store::{self, Time};

/// Parents and children are the versions at most this many steps away.
const STEPS: i64 = 3;

replies! {
    pub struct Times { created_at: Time, updated_at: Time }

    pub struct Memory {
        id: Uuid, memory: String, metadata: Object, is_static: bool, is_inference: bool, is_latest: bool,
        is_forgotten: bool, version: i64, system: Times,
    } optional { included: Included }

    pub struct Included {} optional { related: Related, document: DocumentBrief }
    pub struct Related { parents: Vec<Relative>, children: Vec<Relative>, siblings: Vec<Relative> }
    pub struct Relative {
        id: Uuid, relation: String, version: i64, memory: String, metadata: Object, system: Times,
    } optional { document: DocumentBrief }

    pub struct DocumentBrief {
        id: Uuid, title: Option<String>, r#type: String, summary: Option<String>, metadata: Object, system: Times,
    }
}

impl From<&store::memories::Memory> for Memory {
    fn from(memory: &store::memories::Memory) -> Memory {
        Memory {
            id: memory.id,
            memory: memory.content.clone(),
            metadata: memory.metadata.shown(),
            is_static: memory.is_static,
            is_inference: memory.is_inference,
            is_latest: memory.is_latest,
            is_forgotten: memory.is_forgotten,
            version: memory.version,
            system: Times { created_at: memory.created_at, updated_at: memory.updated_at() },
            included: None,
        }
    }
}

pub type Documents = HashMap<Uuid, store::documents::Document>;

impl DocumentBrief {
    pub fn among(documents: &Documents, id: Option<Uuid>) -> Option<DocumentBrief> {
        documents.get(&id?).map(|document| DocumentBrief {
            id: document.id,
            title: document.metadata.title(),
            r#type: document.metadata.file_type(),
            summary: None,
            metadata: document.metadata.shown(),
            system: Times { created_at: document.created_at, updated_at: document.updated_at },
        })
    }
}

impl Related {
    pub fn new(relatives: &[store::memories::Relative], most: usize, documents: &Documents) -> Related {
        let show = |store::memories::Relative { relation, memory, .. }: &store::memories::Relative| Relative {
            id: memory.id,
            relation: relation.clone(),
            version: memory.version,
            memory: memory.content.clone(),
            metadata: memory.metadata.shown(),
            system: Times { created_at: memory.created_at, updated_at: memory.updated_at() },
            document: DocumentBrief::among(documents, memory.document_id),
        };
        let at = |distances: std::ops::RangeInclusive<i64>| {
            relatives.iter().filter(|relative| distances.contains(&relative.distance)).take(most).map(show).collect()
        };
        Related { parents: at(-STEPS..=-1), children: at(1..=STEPS), siblings: at(0..=0) }
    }
}
