use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::metadata::Metadata;
use super::{Address, Listing, Page, Time, columns, documents};
use crate::database::Values;
use crate::error::{Error, Result};
use crate::queries::memories as sql;
use crate::session::Session;

/// A row of `memory.versions`.
#[derive(Clone, Deserialize)]
pub struct Memory {
    pub container: String,
    pub id: Uuid,
    pub root_id: Uuid,
    pub parent_id: Option<Uuid>,
    pub version: i64,
    pub content: String,
    pub is_latest: bool,
    pub is_static: bool,
    pub is_inference: bool,
    pub is_forgotten: bool,
    pub forget_after: Option<Time>,
    pub forget_reason: Option<String>,
    pub source_count: i64,
    pub document_id: Option<Uuid>,
    pub said_at: Time,
    pub event_at: Option<Time>,
    pub created_at: Time,
    superseded_at: Option<Time>,
    forgotten_at: Option<Time>,
    pub metadata: Metadata,
}

impl Memory {
    pub fn address(&self) -> Address {
        Address::new(&self.container, self.id)
    }

    pub fn document(&self) -> Option<Address> {
        self.document_id.map(|id| Address::new(&self.container, id))
    }

    pub fn updated_at(&self) -> Time {
        self.superseded_at.max(self.forgotten_at).unwrap_or(self.created_at).max(self.created_at)
    }

    pub fn is_current(&self) -> bool {
        self.is_latest && !self.is_forgotten
    }
}

#[derive(Deserialize)]
pub struct Relative {
    of: Uuid,
    pub relation: String,
    /// In versions: -1 is the parent, 1 the child, and 0 a memory that is linked to it.
    pub distance: i64,
    pub memory: Memory,
}

/// Something that forgetting by topic would hide, or has hidden.
#[derive(Deserialize)]
pub struct Match {
    pub container: String,
    pub id: Uuid,
    pub content: String,
    pub score: f64,
    pub batch_id: Option<Uuid>,
}

/// What a write did to one memory.
#[derive(Deserialize)]
pub struct Effect {
    pub effect: String,
    pub id: Uuid,
    pub content: String,
}

#[derive(Deserialize)]
pub struct Inferred {
    pub memory: Memory,
    pub parent_count: i64,
}

pub fn parse_id(id: &str) -> Result<Uuid> {
    id.parse().map_err(|_| Error::not_found("memory", id))
}

/// `memories` is an array of `mem_add`'s arguments. All are stored, or none.
pub async fn add(session: &Session, container: &str, memories: &Value) -> Result<Vec<Memory>> {
    let added: Vec<Address> = session.change(container, sql::ADD, &[&container, memories, &session.source]).await?;
    load(session, &added).await
}

pub async fn patch(session: &Session, old: &Memory, content: &str, changes: &Value) -> Result<Memory> {
    if !old.is_latest {
        // A retry names the version that its first try replaced.
        let later = relatives(session, &[old.address()], None, false).await?.remove(&old.id).unwrap_or_default();
        let is_result = |new: &Memory| new.is_latest && new.parent_id == Some(old.id) && new.content == content;
        if let Some(new) = later.into_iter().map(|relative| relative.memory).find(is_result) {
            return Ok(new);
        }
    }
    let id: Uuid = session.change(&old.container, sql::PATCH, &[&old.container, &old.id, &content, changes]).await?;
    find(session, std::slice::from_ref(&old.container), id).await
}

/// Word for word, less secrets.
pub async fn add_one(
    session: &Session,
    container: &str,
    content: &str,
    key: Option<&str>,
    is_static: bool,
) -> Result<Uuid> {
    session.change(container, sql::ADD_ONE, &[&container, &content, &key, &is_static, &session.source]).await
}

/// Returns the id of the new version.
pub async fn correct(session: &Session, container: &str, id: Uuid, content: &str) -> Result<Uuid> {
    let new: Option<Uuid> = session.change(container, sql::CORRECT, &[&container, &id, &content]).await?;
    new.ok_or_else(|| Error::not_found("memory", id))
}

/// Without the versions that a caller forgot.
pub async fn history(session: &Session, container: &str, id: Uuid) -> Result<Vec<Memory>> {
    session.ask(sql::HISTORY, &[&container, &id]).await
}

/// The database's, which dates its changes.
pub async fn clock(session: &Session) -> Result<Time> {
    session.ask(sql::CLOCK, &[]).await
}

pub async fn effects(session: &Session, container: &str, id: Uuid, since: Time) -> Result<Vec<Effect>> {
    session.ask(sql::EFFECTS, &[&container, &id, &since.to_rfc3339()]).await
}

pub async fn load(session: &Session, addresses: &[Address]) -> Result<Vec<Memory>> {
    let (containers, ids) = columns(addresses);
    session.ask(sql::LOAD, &[&containers, &ids]).await
}

pub async fn find(session: &Session, containers: &[String], id: Uuid) -> Result<Memory> {
    session.ask::<Option<Memory>>(sql::FIND, &[&containers, &id]).await?.ok_or_else(|| Error::not_found("memory", id))
}

pub async fn with_content(session: &Session, container: &str, content: &str) -> Result<Memory> {
    let found: Option<Memory> = session.ask(sql::WITH_CONTENT, &[&container, &content]).await?;
    found.ok_or_else(|| Error::not_found("memory", "with exactly that content"))
}

/// The latest version of each fact.
pub async fn list(session: &Session, listing: &Listing, with_forgotten: bool) -> Result<Page<Memory>> {
    let Listing { containers, filter, sort, ascending, window } = listing;
    let page: Page<Address> = session
        .ask(sql::LIST, &[containers, filter, sort, ascending, &window.limit, &window.offset(), &with_forgotten])
        .await?;
    Ok(Page { total: page.total, rows: load(session, &page.rows).await? })
}

/// For each memory, its other versions from the nearest on, and the memories linked to it.
pub async fn relatives(
    session: &Session,
    addresses: &[Address],
    filter: Option<&Value>,
    with_forgotten: bool,
) -> Result<HashMap<Uuid, Vec<Relative>>> {
    let (containers, ids) = columns(addresses);
    let found: Vec<Relative> = session.ask(sql::RELATIVES, &[&containers, &ids, &filter, &with_forgotten]).await?;
    let mut relatives: HashMap<Uuid, Vec<Relative>> = HashMap::new();
    for relative in found {
        relatives.entry(relative.of).or_default().push(relative);
    }
    Ok(relatives)
}

pub async fn document_ids(session: &Session, addresses: &[Address]) -> Result<HashMap<Uuid, Vec<Uuid>>> {
    let (containers, ids) = columns(addresses);
    session.ask(sql::DOCUMENT_IDS, &[&containers, &ids]).await
}

/// Takes any id that a caller may have been given: a memory's, a passage's, a document's, or its own for a document.
/// Returns the text of what is now hidden.
pub async fn forget(session: &Session, container: &str, id: &str, reason: Option<&str>) -> Result<String> {
    let id = match documents::find(session, &[container.to_owned()], id).await {
        Ok(document) => document.id,
        Err(error) if error.is_about_item() => parse_id(id)?,
        Err(error) => return Err(error),
    };
    session.change(container, sql::FORGET, &[&container, &id, &reason]).await
}

/// The container that has a memory or a passage with this id.
pub async fn holder(session: &Session, containers: &[String], id: Uuid) -> Result<Option<String>> {
    session.ask(sql::HOLDER, &[&containers, &id]).await
}

/// Permanently removes the memories that came from no document.
pub async fn erase_added(session: &Session, container: &str) -> Result<()> {
    for id in session.ask::<Vec<Uuid>>(sql::ADDED, &[&container]).await? {
        // An inference goes with what it rests on.
        match documents::erase(session, &Address::new(container, id)).await {
            Err(error) if error.status == axum::http::StatusCode::NOT_FOUND => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

pub async fn forget_content(session: &Session, container: &str, content: &str, reason: Option<&str>) -> Result<Uuid> {
    session.change(container, sql::FORGET_CONTENT, &[&container, &content, &reason]).await
}

pub struct Topic<'a> {
    pub container: &'a str,
    pub query: &'a str,
    pub most: i64,
}

impl Topic<'_> {
    pub async fn preview(&self, session: &Session) -> Result<Vec<Match>> {
        self.run(session, None, None).await
    }

    /// Forgets no more than a preview showed.
    pub async fn forget(&self, session: &Session, shown: &[Uuid], reason: Option<&str>) -> Result<Vec<Match>> {
        if shown.is_empty() { Ok(Vec::new()) } else { self.run(session, Some(shown), reason).await }
    }

    async fn run(&self, session: &Session, ids: Option<&[Uuid]>, reason: Option<&str>) -> Result<Vec<Match>> {
        let Topic { container, query, most } = self;
        let values: Values = &[container, query, &ids.is_none(), most, &reason, &ids];
        match ids {
            Some(_) => session.change(container, sql::FORGET_MATCHING, values).await,
            None => session.ask(sql::FORGET_MATCHING, values).await,
        }
    }
}

pub fn ids(matches: &[Match]) -> Vec<Uuid> {
    matches.iter().map(|found| found.id).collect()
}

/// The review queue, best supported first.
pub async fn inferred(session: &Session, container: &str) -> Result<Vec<Inferred>> {
    session.ask(sql::INFERRED, &[&container]).await
}

pub async fn review(session: &Session, container: &str, id: Uuid, action: &str) -> Result<Memory> {
    session.change::<i64>(container, sql::REVIEW, &[&container, &id, &action]).await?;
    find(session, &[container.to_owned()], id).await
}
