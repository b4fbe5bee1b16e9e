//! What a followed row does to one container.

use memory_core::document::{Body, Incoming};
use memory_core::{Access, Code, Error, Importance, Json, OnConflict, Result, Role, Settings, Time};
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::pg::citus::Step;
use crate::pg::{self, Db};
use crate::write::{self, Target};
use crate::{access, evolve, forgetting, store};

#[derive(Deserialize, Serialize)]
pub enum RowStep {
    Store(Box<Storing>),
    Rename { erases: bool, document: Uuid, custom_id: String, said_at: Option<Time> },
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
    pub role: Option<Role>,
    pub source: String,
    pub importance: Importance,
    pub metadata: Json,
    pub extract_facts: bool,
}

impl Step for RowStep {
    const NAME: &str = "followed row";
    /// The document that was stored or renamed. It is nil for a row that is too old to keep, which then counts as erased.
    type Outcome = Option<Uuid>;

    fn take(self, db: &Db, container: &str) -> Result<Option<Uuid>> {
        match self {
            RowStep::Store(row) => store(db, container, *row).map(Some),
            RowStep::Rename { erases, document, custom_id, said_at } => {
                rename(db, container, erases, document, custom_id, said_at)
            }
            RowStep::Remove { erases, document } => remove(db, container, erases, document).map(|()| None),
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
    let is_too_old = settings.lifetime().is_some_and(|lifetime| row.said_at + lifetime <= pg::now());
    if is_too_old && store::documents::by_custom_id(db, container, &row.custom_id).is_none() {
        return Ok(Uuid::nil());
    }
    let body = match row.role {
        Some(role) => Body::Messages(Json::of(&json!([{"role": role, "name": row.speaker, "content": row.content}]))),
        None => Body::Text(row.content),
    };
    let incoming = Incoming {
        messages: Vec::new(),
        offsets: Default::default(),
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
    evolve::write(db, container, &settings, |writer| {
        // The row is back after a delete that only forgot it.
        if let Some(forgotten) = store::documents::by_custom_id(writer.db, writer.container, &row.custom_id)
            .filter(|old| !row.is_known && old.forget_batch.is_some())
        {
            forgetting::restore(writer, forgotten.id)?;
        }
        let incoming = incoming.checked()?.with_body(Some(body), &settings)?;
        let document = write::ingest(writer, incoming)?;
        if row.erases && row.is_known {
            forgetting::erase_withdrawn(writer, document)?;
        }
        Ok(document)
    })
}

/// `None` if another document has that `custom_id`, as one that a delete only forgot does.
fn rename(
    db: &Db,
    container: &str,
    erases: bool,
    id: Uuid,
    custom_id: String,
    at: Option<Time>,
) -> Result<Option<Uuid>> {
    evolve::write(db, container, &require_access(db, erases, container)?, |writer| {
        if store::documents::by_custom_id(writer.db, writer.container, &custom_id).is_some() {
            return Ok(None);
        }
        let changes = Json::of(&serde_json::json!({"custom_id": custom_id, "said_at": at})).parse("changes")?;
        let document = store::documents::by_id(writer.db, writer.container, id);
        document.map_or(Ok(id), |document| write::patch_document(writer, document, None, changes)).map(Some)
    })
}

fn remove(db: &Db, container: &str, erases: bool, document: Uuid) -> Result<()> {
    evolve::write(db, container, &require_access(db, erases, container)?, |writer| {
        let Some(target) = store::documents::by_id(writer.db, writer.container, document).map(Target::Document) else {
            return Ok(());
        };
        if erases {
            return forgetting::erase_target(writer, target, true).map(drop);
        }
        match forgetting::in_batch(writer, Some("its row was deleted"), |writer, batch| {
            forgetting::forget(writer, batch, target)
        }) {
            Err(error) if error.code != Code::WrongState => Err(error),
            _ => write::set_withdrawn(writer, document, Some(writer.clock)),
        }
    })
}
