//! What a followed row does to one container.

use memory_core::document::{Body, Incoming};
use memory_core::{Access, Code, Error, Importance, Json, OnConflict, Result, Settings, Time};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::access;
use crate::pg::Db;
use crate::write::{Target, Writer};

#[derive(Deserialize, Serialize)]
pub enum Step {
    Store(Box<Storing>),
    Remove { erases: bool, document: Uuid },
}

#[derive(Deserialize, Serialize)]
pub struct Storing {
    pub erases: bool,
    /// Whether the row has been stored since it was last deleted.
    pub is_known: bool,
    pub content: String,
    pub custom_id: String,
    pub said_at: Time,
    pub speaker: Option<String>,
    pub source: String,
    pub importance: Importance,
    pub metadata: Json,
    pub extract_facts: bool,
}

impl Step {
    /// Returns the document that was stored.
    pub fn take(self, db: &Db, container: &str) -> Result<Option<Uuid>> {
        match self {
            Step::Store(row) => store(db, container, *row).map(Some),
            Step::Remove { erases, document } => remove(db, container, erases, document).map(|()| None),
        }
    }
}

/// Storing what a delete could not erase would break the promise that a delete does, so both need the same access.
pub fn require_access(db: &Db, erases: bool, container: &str) -> Result<Settings> {
    access::container(db, container, if erases { Access::Admin } else { Access::Write })
        .map_err(|error| Error { message: format!("{}. {}", error.message, error.hint), ..error })
}

fn store(db: &Db, container: &str, row: Storing) -> Result<Uuid> {
    let settings = require_access(db, row.erases, container)?;
    let incoming = Incoming {
        messages: Body::Text(row.content).into_messages(settings.time_zone.0)?,
        custom_id: Some(row.custom_id.clone()),
        said_at: row.said_at,
        speaker: row.speaker,
        source: Some(row.source),
        importance: row.importance,
        metadata: row.metadata,
        context: None,
        extract_facts: row.extract_facts,
        on_conflict: OnConflict::Replace,
    };
    Writer::run(db, container, &settings, |writer| {
        // The row is back after a delete that only forgot it.
        if let Some(forgotten) =
            writer.document_called(&row.custom_id).filter(|old| !row.is_known && old.forget_batch.is_some())
        {
            writer.restore(forgotten.id)?;
        }
        writer.ingest(incoming.checked()?)
    })
}

fn remove(db: &Db, container: &str, erases: bool, document: Uuid) -> Result<()> {
    Writer::run(db, container, &require_access(db, erases, container)?, |writer| {
        let Some(document) = writer.document(document).map(Target::Document) else { return Ok(()) };
        if erases {
            return writer.erase_target(document, true).map(drop);
        }
        match writer.forgetting(Some("its row was deleted"), |writer, batch| writer.forget(batch, document)) {
            Err(already) if already.code == Code::WrongState => Ok(()),
            outcome => outcome.map(drop),
        }
    })
}
