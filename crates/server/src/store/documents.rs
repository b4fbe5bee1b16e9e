use std::collections::HashMap;

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::memories::Memory;
use super::metadata::{Metadata, Object};
use super::{Address, Listing, Page, Time, columns, containers, fingerprint};
use crate::error::{Error, Result};
use crate::queries::documents as sql;
use crate::session::Session;

/// Starts the `custom_id` of a document whose caller gave none.
const FINGERPRINT: &str = "request-sha256:";

#[derive(Deserialize)]
pub struct Document {
    pub container: String,
    pub id: Uuid,
    custom_id: Option<String>,
    pub content: Option<String>,
    pub status: String,
    pub source: Option<String>,
    pub extract_facts: bool,
    pub metadata: Metadata,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Document {
    pub fn address(&self) -> Address {
        Address::new(&self.container, self.id)
    }

    pub fn custom_id(&self) -> Option<String> {
        self.custom_id.clone().filter(|id| !id.starts_with(FINGERPRINT))
    }

    pub fn status(&self) -> &'static str {
        api_status(&self.status)
    }

    pub fn dreaming_status(&self) -> &'static str {
        if matches!(self.status(), "done" | "failed") { "done" } else { "dreaming" }
    }
}

fn api_status(stored: &str) -> &'static str {
    ["done", "failed", "extracting", "embedding"].into_iter().find(|known| *known == stored).unwrap_or("queued")
}

#[derive(Deserialize)]
pub struct Chunk {
    pub id: Uuid,
    pub document_id: Uuid,
    pub position: i64,
    pub content: String,
    pub metadata: Metadata,
    pub created_at: Time,
}

/// A new document, or the changes to one.
#[derive(Default)]
pub struct Draft {
    pub content: Option<String>,
    pub messages: Option<Value>,
    pub custom_id: Option<String>,
    pub said_at: Option<String>,
    pub metadata: Option<Metadata>,
    pub context: Option<String>,
    pub extract_facts: Option<bool>,
}

impl Draft {
    fn check(&self) -> Result<()> {
        let text = self.content.as_deref().unwrap_or_default().trim();
        if (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(char::is_whitespace) {
            return Err(Error::unsupported("fetching URLs", "Send the page's text, or upload it as a file."));
        }
        Ok(())
    }

    /// What it sets besides the text, under the names of `mem_ingest`'s arguments.
    fn labels(&self) -> Object {
        let labels = [
            ("custom_id", json!(self.custom_id)),
            ("said_at", json!(self.said_at)),
            ("metadata", json!(self.metadata.as_ref().map(|metadata| &metadata.0))),
            ("context", json!(self.context)),
            ("extract_facts", json!(self.extract_facts)),
        ];
        labels.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value)).collect()
    }

    fn batch_item(&self, source: Option<&str>) -> Value {
        let mut item = Value::Object(self.labels());
        item["content"] = json!(self.content);
        item["messages"] = json!(self.messages);
        item["source"] = json!(source);
        if self.metadata.as_ref().is_some_and(Metadata::is_tool_file) {
            item["on_conflict"] = json!("replace");
        }
        if self.custom_id.is_none() {
            item["fingerprint"] = json!(format!("{FINGERPRINT}{}:", fingerprint(item.to_string().as_bytes())));
        }
        item
    }
}

pub struct Stored {
    pub id: Uuid,
    pub status: &'static str,
}

/// Returns an outcome for each draft, in order. One that is refused does not hold up the others.
pub async fn add_all(session: &Session, container: &str, drafts: &[Draft]) -> Result<Vec<Result<Stored>>> {
    #[derive(Deserialize)]
    struct Item {
        id: Option<Uuid>,
        error: Option<String>,
    }
    let checked = || drafts.iter().filter(|draft| draft.check().is_ok());
    let batch: Value = checked().map(|draft| draft.batch_item(session.source.as_deref())).collect();
    let items: Vec<Item> = match checked().next() {
        Some(_) => session.change(container, sql::ADD, &[&container, &batch]).await?,
        None => Vec::new(),
    };
    let ids: Vec<Uuid> = items.iter().filter_map(|item| item.id).collect();
    let statuses: HashMap<Uuid, String> = session.ask(sql::STATUSES, &[&container, &ids]).await?;
    let accepted = checked().zip(&items).filter(|(_, item)| item.id.is_some());
    let context = accepted.filter_map(|(draft, _)| draft.context.as_deref()).last();
    containers::keep_context(session, container, context).await?;

    let mut items = items.into_iter();
    let outcome = |draft: &Draft| {
        draft.check()?;
        match items.next() {
            Some(Item { id: Some(id), .. }) => {
                Ok(Stored { id, status: statuses.get(&id).map_or("unknown", |status| api_status(status)) })
            }
            Some(Item { error: Some(message), .. }) => Err(Error::invalid(message, "The document was not stored.")),
            _ => Err(Error::internal("mem_ingest_batch left an item out")),
        }
    };
    Ok(drafts.iter().map(outcome).collect())
}

pub async fn add(session: &Session, container: &str, draft: Draft) -> Result<Stored> {
    add_all(session, container, &[draft]).await?.remove(0)
}

#[derive(PartialEq)]
pub enum Omitted {
    Stays,
    /// Metadata is cleared, and the date is now.
    Resets,
}

pub async fn update(session: &Session, at: &Address, mut draft: Draft, omitted: Omitted) -> Result<Stored> {
    draft.check()?;
    if omitted == Omitted::Resets {
        draft.metadata.get_or_insert_default();
        draft.said_at.get_or_insert_with(|| chrono::Utc::now().to_rfc3339());
    }
    let (changes, merges) = (Value::Object(draft.labels()), omitted == Omitted::Stays);
    session
        .change::<Option<Uuid>>(&at.container, sql::PATCH, &[&at.container, &at.id, &draft.content, &changes, &merges])
        .await?;
    containers::keep_context(session, &at.container, draft.context.as_deref()).await?;
    Ok(Stored { id: at.id, status: get(session, at, false).await?.status() })
}

/// `id` is the server's or the caller's.
pub async fn find(session: &Session, containers: &[String], id: &str) -> Result<Address> {
    let mut found: Vec<Address> = session.ask(sql::FIND, &[&containers, &id.parse::<Uuid>().ok(), &id]).await?;
    if let Some(exact) = found.iter().position(|address| Ok(address.id) == id.parse()) {
        return Ok(found.swap_remove(exact));
    }
    if found.len() > 1 {
        let message = "several containers have a document with this customId";
        return Err(Error::new(StatusCode::CONFLICT, message, "Use the id that the server returned."));
    }
    found.pop().ok_or_else(|| Error::not_found("document", id))
}

pub async fn load(session: &Session, addresses: &[Address], with_content: bool) -> Result<Vec<Document>> {
    if addresses.is_empty() {
        return Ok(Vec::new());
    }
    let (containers, ids) = columns(addresses);
    session.ask(sql::LOAD, &[&containers, &ids, &with_content]).await
}

pub async fn get(session: &Session, at: &Address, with_content: bool) -> Result<Document> {
    let mut found = load(session, std::slice::from_ref(at), with_content).await?;
    found.pop().ok_or_else(|| Error::not_found("document", at.id))
}

pub async fn by_id(session: &Session, addresses: &[Address], with_content: bool) -> Result<HashMap<Uuid, Document>> {
    Ok(load(session, addresses, with_content).await?.into_iter().map(|document| (document.id, document)).collect())
}

/// `without` lists statuses to leave out.
pub async fn list(session: &Session, listing: &Listing, without: &[&str]) -> Result<Page<Address>> {
    let Listing { containers, filter, sort, ascending, window } = listing;
    session.ask(sql::LIST, &[containers, filter, sort, ascending, &window.limit, &window.offset(), &without]).await
}

pub async fn chunks(session: &Session, at: &Address) -> Result<Vec<Chunk>> {
    session.ask(sql::CHUNKS, &[&at.container, &at.id]).await
}

pub async fn list_chunks(session: &Session, listing: &Listing) -> Result<Page<Chunk>> {
    let Listing { containers, filter, sort, ascending, window } = listing;
    session.ask(sql::LIST_CHUNKS, &[containers, filter, sort, ascending, &window.limit, &window.offset()]).await
}

/// The memories that each document has said, also superseded ones, but none that was forgotten.
pub async fn memories(session: &Session, addresses: &[Address]) -> Result<HashMap<Uuid, Vec<Memory>>> {
    let (containers, ids) = columns(addresses);
    let mut said: HashMap<Uuid, Vec<Memory>> = HashMap::new();
    for (document, memory) in session.ask::<Vec<(Uuid, Memory)>>(sql::MEMORIES, &[&containers, &ids]).await? {
        said.entry(document).or_default().push(memory);
    }
    Ok(said)
}

/// Permanent, with all that was learnt from it alone. The same text may be added again.
pub async fn erase(session: &Session, at: &Address) -> Result<()> {
    session.change::<i64>(&at.container, sql::ERASE, &[&at.container, &at.id]).await.map(drop)
}

/// Returns the ids that could not be erased, each with the reason.
pub async fn erase_each(session: &Session, containers: &[String], ids: &[String]) -> Result<Vec<(String, Error)>> {
    let mut failures = Vec::new();
    for id in ids {
        match async { erase(session, &find(session, containers, id).await?).await }.await {
            Err(error) if error.is_about_item() => failures.push((id.clone(), error)),
            other => other?,
        }
    }
    Ok(failures)
}
