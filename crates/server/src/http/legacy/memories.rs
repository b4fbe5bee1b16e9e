use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use uuid::Uuid;

use super::ORGANIZATION;
use super::documents::Selection;
use crate::error::{Error, Result};
use crate::http::fields::{Count, Fraction, List, Meta, Stamp, Tag, Text, nullable};
use crate::http::input::{Body, requests};
use crate::http::reply::{Pagination, Reply, ok, replies};
use crate::http::route::Call;
use crate::session::Session;
use crate::store::memories::{self, Match, Topic};
use crate::store::metadata::Object;
use crate::store::{Address, Time};

type Content = Text<1, 10_000>;

const TEMPORAL: &str = "temporalContext";

requests! {
    pub struct Creation { container_tag: Tag, memories: List<New, 100> }
    struct New {
        content: Content, is_static: Option<bool>, metadata: Option<Meta>, forget_after: Option<Stamp>,
        forget_reason: Option<String>, temporal_context: Option<Temporal>,
    }
    struct Temporal { document_date: Option<Stamp>, event_date: Option<Vec<Stamp>> }
    pub struct Update {
        container_tag: Option<Tag>, id: Option<String>, content: Option<String>, new_content: Content,
        metadata: Option<Meta>, temporal_context: Option<Temporal>,
        #[serde(default, deserialize_with = "nullable")] forget_after: Option<Option<Stamp>>,
        #[serde(default, deserialize_with = "nullable")] forget_reason: Option<Option<String>>,
    }
    pub struct Forget { container_tag: Tag, id: Option<String>, content: Option<String>, reason: Option<String> }
    pub struct Matching {
        container_tag: Tag, query: Option<Text<1, 2000>>, ids: Option<List<String, 500>>, dry_run: Option<bool>,
        threshold: Option<Fraction>, max_forget: Option<Count<500>>, reason: Option<String>,
    }
}

replies! {
    pub struct Memory {
        id: Uuid, memory: String, version: i64, is_latest: bool, is_forgotten: bool, is_static: bool,
        is_inference: bool, created_at: Time, updated_at: Time, space_id: String, org_id: &'static str,
        source_count: i64, parent_memory_id: Option<Uuid>, root_memory_id: Uuid, forget_after: Option<Time>,
        forget_reason: Option<String>, metadata: Object, temporal_context: Dates,
    }
    pub struct Dates { document_date: Time, event_date: Option<Vec<Time>> }
    pub struct Created { document_id: Option<Uuid>, memories: Vec<Memory> }
    pub struct Forgotten { id: String, forgotten: bool }
    pub struct Matched {
        dry_run: bool, count: usize, forget_batch_id: Option<Uuid>, summary: String,
    } optional { candidates: Vec<Candidate>, forgotten: Vec<Candidate> }
    pub struct Candidate { id: Uuid, memory: String, score: f64 }
    pub struct Listed { memory_entries: Vec<Entry>, pagination: Pagination }
}

#[derive(schemars::JsonSchema, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(flatten)]
    memory: Memory,
    memory_relations: BTreeMap<String, String>,
    document_ids: Vec<Uuid>,
    history: Vec<Memory>,
}

impl From<&memories::Memory> for Memory {
    fn from(memory: &memories::Memory) -> Memory {
        Memory {
            id: memory.id,
            memory: memory.content.clone(),
            version: memory.version,
            is_latest: memory.is_latest,
            is_forgotten: memory.is_forgotten,
            is_static: memory.is_static,
            is_inference: memory.is_inference,
            created_at: memory.created_at,
            updated_at: memory.updated_at(),
            space_id: memory.container.clone(),
            org_id: ORGANIZATION,
            source_count: memory.source_count,
            parent_memory_id: memory.parent_id,
            root_memory_id: memory.root_id,
            forget_after: memory.forget_after,
            forget_reason: memory.forget_reason.clone(),
            metadata: memory.metadata.shown(),
            temporal_context: Dates { document_date: memory.said_at, event_date: memory.event_at.map(|at| vec![at]) },
        }
    }
}

impl Temporal {
    /// Sets the dates among the `columns` of a memory, and keeps them as they were sent in its metadata.
    fn apply(&self, columns: &mut Value) {
        let events = self.event_date.iter().flatten();
        if let Some(said) = &self.document_date {
            columns["said_at"] = json!(said.time);
            columns["metadata"][TEMPORAL]["documentDate"] = json!(said.text);
        }
        if let Some(first) = events.clone().map(|event| event.time).min() {
            columns["event_at"] = json!(first);
            columns["event_until"] = json!(events.clone().map(|event| event.time).max().filter(|last| *last > first));
            columns["metadata"][TEMPORAL]["eventDate"] = events.map(|event| event.text.as_str()).collect();
        }
    }
}

fn neither() -> Error {
    Error::invalid("no memory is named", "Give its id or its exact content.")
}

pub async fn create(call: Call, Body(sent): Body<Creation>) -> Result<Reply<Created>> {
    let container = call.session.container(Some(&sent.container_tag.0))?;
    let columns = |new: New| {
        let mut columns = json!({
            "content": new.content.0,
            "is_static": new.is_static,
            "metadata": new.metadata.map(|metadata| metadata.0.0),
            "forget_after": new.forget_after.map(|end| end.time),
            "forget_reason": new.forget_reason,
        });
        new.temporal_context.inspect(|temporal| temporal.apply(&mut columns));
        columns
    };
    let batch = sent.memories.0.into_iter().map(columns).collect();
    let added = memories::add(&call.session, &container, &batch).await?;
    ok(Created { document_id: None, memories: added.iter().map(Memory::from).collect() })
}

pub async fn update(call: Call, Body(sent): Body<Update>) -> Result<Reply<Memory>> {
    let (session, tag) = (&call.session, sent.container_tag.as_ref().map(|tag| tag.0.as_str()));
    let old = match (&sent.id, &sent.content) {
        (Some(id), _) => {
            let containers = session.containers(tag.as_slice()).await?;
            memories::find(session, &containers, memories::parse_id(id)?).await?
        }
        (None, Some(content)) => memories::with_content(session, &session.container(tag)?, content).await?,
        (None, None) => return Err(neither()),
    };
    let mut changes = json!({});
    if let Some(metadata) = sent.metadata {
        changes["metadata"] = metadata.0.0.into();
    } else if sent.temporal_context.is_some() {
        changes["metadata"] = old.metadata.0.clone().into();
    }
    if let Some(temporal) = sent.temporal_context {
        changes["metadata"][TEMPORAL] = json!({});
        temporal.apply(&mut changes);
    }
    if let Some(end) = sent.forget_after {
        changes["forget_after"] = json!(end.map(|end| end.time));
    }
    if let Some(reason) = sent.forget_reason {
        changes["forget_reason"] = json!(reason);
    }
    ok(Memory::from(&memories::patch(session, &old, &sent.new_content.0, &changes).await?))
}

pub async fn forget(call: Call, Body(sent): Body<Forget>) -> Result<Reply<Forgotten>> {
    let (session, reason) = (&call.session, sent.reason.as_deref());
    let container = session.container(Some(&sent.container_tag.0))?;
    let id = match (sent.id, sent.content) {
        (Some(id), _) => memories::forget(session, &container, &id, reason).await.map(|_| id)?,
        (None, Some(content)) => memories::forget_content(session, &container, &content, reason).await?.to_string(),
        (None, None) => return Err(neither()),
    };
    ok(Forgotten { id, forgotten: true })
}

/// Those of `ids` that are memories of the container, and not yet forgotten.
async fn chosen(session: &Session, container: &str, ids: &[String]) -> Result<Vec<Match>> {
    let ids: BTreeSet<Uuid> = ids.iter().filter_map(|id| id.parse().ok()).collect();
    let addresses: Vec<_> = ids.into_iter().map(|id| Address::new(container, id)).collect();
    let found = memories::load(session, &addresses).await?.into_iter().filter(memories::Memory::is_current);
    Ok(found
        .map(|memory| Match {
            container: memory.container,
            id: memory.id,
            content: memory.content,
            score: 1.0,
            batch_id: None,
        })
        .collect())
}

pub async fn forget_matching(call: Call, Body(sent): Body<Matching>) -> Result<Reply<Matched>> {
    let (session, reason, dry_run) = (&call.session, sent.reason.as_deref(), sent.dry_run == Some(true));
    let container = session.container(Some(&sent.container_tag.0))?;
    let found = match (&sent.query, &sent.ids) {
        (Some(query), ids) => {
            let topic = Topic { container: &container, query: &query.0, most: Count::or(sent.max_forget, 100) };
            let mut found = topic.preview(session).await?;
            let is_named = |one: &Match| ids.as_ref().is_none_or(|ids| ids.0.contains(&one.id.to_string()));
            found.retain(|one| one.score >= Fraction::or(sent.threshold, 0.0) && is_named(one));
            if dry_run { found } else { topic.forget(session, &memories::ids(&found), reason).await? }
        }
        (None, Some(ids)) => {
            let found = chosen(session, &container, &ids.0).await?;
            for one in found.iter().filter(|_| !dry_run) {
                memories::forget(session, &container, &one.id.to_string(), reason).await?;
            }
            found
        }
        (None, None) => return Err(Error::invalid("nothing is selected", "Give a query or ids.")),
    };
    let (count, forget_batch_id) = (found.len(), found.first().and_then(|one| one.batch_id));
    let shown = found.into_iter().map(|one| Candidate { id: one.id, memory: one.content, score: one.score }).collect();
    let (verb, candidates, forgotten) =
        if dry_run { ("Would forget", Some(shown), None) } else { ("Forgot", None, Some(shown)) };
    ok(Matched { dry_run, count, forget_batch_id, summary: format!("{verb} {count} item(s)."), candidates, forgotten })
}

pub async fn list(call: Call, Body(wanted): Body<Selection>) -> Result<Reply<Listed>> {
    let session = &call.session;
    let listing = wanted.listing(session).await?;
    let page = memories::list(session, &listing, false).await?;
    let addresses: Vec<_> = page.rows.iter().map(memories::Memory::address).collect();
    let mut relatives = memories::relatives(session, &addresses, None, false).await?;
    let mut document_ids = memories::document_ids(session, &addresses).await?;
    let entry = |memory: &memories::Memory| {
        let relatives = relatives.remove(&memory.id).unwrap_or_default();
        let direct = relatives.iter().filter(|relative| (-1..=0).contains(&relative.distance));
        let earlier = relatives.iter().rev().filter(|relative| relative.distance < 0);
        Entry {
            memory: memory.into(),
            memory_relations: direct.map(|one| (one.memory.id.to_string(), one.relation.clone())).collect(),
            document_ids: document_ids.remove(&memory.id).unwrap_or_default(),
            history: earlier.map(|relative| Memory::from(&relative.memory)).collect(),
        }
    };
    let pagination = Pagination::new(listing.window, page.total);
    ok(Listed { memory_entries: page.rows.iter().map(entry).collect(), pagination })
}
