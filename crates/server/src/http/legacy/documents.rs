use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::memories::Memory;
use super::{named, only};
use crate::error::{Error, Result};
use crate::http::fields::{
    CallerId, Context, Count, List, Meta, Order, PageNumber, Sort, Tag, TaskType, Text, Words, window,
};
use crate::http::filter::LegacyFilter;
use crate::http::input::{Body, File, Query, Upload, from_value, requests};
use crate::http::reply::{BatchResult, DocumentRef, ItemError, Pagination, Reply, no_content, ok, replies};
use crate::http::route::Call;
use crate::session::Session;
use crate::store::documents::{self, Draft, Omitted};
use crate::store::metadata::Object;
use crate::store::{Address, Listing, Time, Window, memories};

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum View {
    Active,
    Pending,
    All,
}

requests! {
    /// `C` is the content, which only a new document must have.
    #[schemars(description = "")]
    pub struct Sent<C> {
        content: C, container_tag: Option<Tag>, container_tags: Option<Vec<Tag>>, custom_id: Option<CallerId>,
        metadata: Option<Meta>, entity_context: Option<Context>, document_date: Option<String>,
        task_type: Option<TaskType>, filepath: Option<Text<1, 1024>>,
    }
    /// Each document is its content, or the body of an add. The other fields of an add may stand here, as defaults.
    pub struct Batch { documents: List<Value, 600>, #[serde(flatten)] defaults: Object }
    pub struct Selection {
        container_tags: Option<Vec<Tag>>, filters: Option<LegacyFilter>, filepath: Option<String>,
        include_content: Option<bool>, sort: Option<Sort>, order: Option<Order>, page: Option<PageNumber>,
        limit: Option<Count<1100>>, container_tag: Option<Tag>,
    }
    pub struct Unfinished {
        #[serde(default)] container_tags: Words, view: Option<View>, page: Option<PageNumber>,
        limit: Option<Count<1100>>,
    }
    pub struct Bulk { ids: Option<List<String, 100>>, container_tags: Option<Vec<Tag>>, filepath: Option<String> }
    pub struct Conversation {
        conversation_id: CallerId, container_tag: Option<Tag>, container_tags: Option<Vec<Tag>>,
        metadata: Option<Meta>, messages: List<Object, 100_000>,
    }
}

type Changes = Sent<Option<String>>;

replies! {
    pub struct Document {
        id: Uuid, custom_id: Option<String>, connection_id: Option<String>, title: Option<String>,
        summary: Option<String>, r#type: String, status: &'static str, dreaming_status: &'static str,
        metadata: Object, created_at: Time, updated_at: Time, container_tags: Vec<String>, source: Option<String>,
        filepath: Option<String>, url: Option<String>, og_image: Option<String>, raw: Option<String>,
        task_type: &'static str, latest_revision: i64,
    } optional { content: String, memories: Vec<Memory>, memory_entries: Vec<Memory> }

    pub struct Batched { success: usize, failed: usize, results: Vec<BatchResult> }
    pub struct Listed { memories: Vec<Document>, pagination: Pagination }
    pub struct ListedWithMemories { documents: Vec<Document>, pagination: Pagination }
    pub struct Processing { documents: Vec<Document>, total_count: i64 } optional { pagination: Pagination }
    pub struct Deleted { success: bool, deleted_count: usize, errors: Vec<ItemError>, container_tags: Vec<String> }
    pub struct Chunks { document_id: Uuid, total: usize, chunks: Vec<Chunk> }
    pub struct Chunk {
        id: Uuid, position: i64, content: String, r#type: &'static str, metadata: Object, created_at: Time,
    }
    pub struct ConversationRef { id: Uuid, conversation_id: String, status: &'static str }
}

impl<C: Into<Option<String>>> Sent<C> {
    fn tags(&self) -> Result<Vec<&str>> {
        named(self.container_tag.as_ref(), self.container_tags.as_deref())
    }

    fn into_draft(self) -> Draft {
        let mut metadata = self.metadata.map(|metadata| metadata.0);
        if let Some(path) = self.filepath {
            metadata.get_or_insert_default().set_path(&path.0);
        }
        Draft {
            content: self.content.into(),
            messages: None,
            custom_id: self.custom_id.map(|id| id.0),
            said_at: self.document_date,
            metadata,
            context: self.entity_context.map(|context| context.0),
            extract_facts: TaskType::extracts_facts(self.task_type),
        }
    }
}

impl Selection {
    pub async fn listing(self, session: &Session) -> Result<Listing> {
        let names = named(self.container_tag.as_ref(), self.container_tags.as_deref())?;
        Ok(Listing {
            containers: session.containers(&names).await?,
            filter: LegacyFilter::with_path(self.filters, self.filepath.as_deref()),
            sort: Sort::name(self.sort),
            ascending: self.order == Some(Order::Asc),
            window: window(self.page, self.limit),
        })
    }
}

impl From<documents::Document> for Document {
    fn from(document: documents::Document) -> Document {
        Document {
            id: document.id,
            custom_id: document.custom_id(),
            connection_id: None,
            title: document.metadata.title(),
            summary: None,
            r#type: document.metadata.file_type(),
            status: document.status(),
            dreaming_status: document.dreaming_status(),
            metadata: document.metadata.shown(),
            created_at: document.created_at,
            updated_at: document.updated_at,
            container_tags: document.metadata.tags().unwrap_or_else(|| vec![document.container]),
            source: document.source,
            filepath: document.metadata.path(),
            url: None,
            og_image: None,
            raw: None,
            task_type: if document.extract_facts { "memory" } else { "superrag" },
            latest_revision: 1,
            content: document.content,
            memories: None,
            memory_entries: None,
        }
    }
}

/// These paths name no container, so the document is looked for in all that the key reaches.
async fn in_path(call: &Call, tags: &[&str]) -> Result<Address> {
    documents::find(&call.session, &call.session.containers(tags).await?, call.path("id")).await
}

async fn rows(session: &Session, addresses: &[Address], with_content: bool) -> Result<Vec<Document>> {
    Ok(documents::load(session, addresses, with_content).await?.into_iter().map(Document::from).collect())
}

pub async fn add(call: Call, Body(mut sent): Body<Sent<String>>) -> Result<Reply<DocumentRef>> {
    let names: Vec<String> = sent.tags()?.into_iter().map(String::from).collect();
    let mut tags: Vec<&str> = names.iter().map(String::as_str).collect();
    if let Some(Meta(metadata)) = sent.metadata.as_mut().filter(|metadata| metadata.0.is_tool_file() && tags.len() > 1)
    {
        metadata.set_tags(&tags);
        tags.truncate(1);
    }
    let container = only(&call.session, &tags)?;
    ok(documents::add(&call.session, &container, sent.into_draft()).await?.into())
}

pub async fn batch(call: Call, Body(Batch { documents, mut defaults }): Body<Batch>) -> Result<Reply<Batched>> {
    defaults.remove("customId");
    let mut groups: BTreeMap<String, (Vec<usize>, Vec<Draft>)> = BTreeMap::new();
    for (position, item) in documents.0.into_iter().enumerate() {
        let mut fields = match item {
            Value::Object(fields) => fields,
            content => Object::from_iter([("content".to_owned(), content)]),
        };
        fields.retain(|_, value| !value.is_null());
        let has_tag = fields.keys().any(|name| name.starts_with("containerTag"));
        for (name, value) in defaults.iter().filter(|(name, _)| !(has_tag && name.starts_with("containerTag"))) {
            fields.entry(name).or_insert_with(|| value.clone());
        }
        let sent: Sent<String> = from_value(fields.into())?;
        let (positions, drafts) = groups.entry(only(&call.session, &sent.tags()?)?).or_default();
        positions.push(position);
        drafts.push(sent.into_draft());
    }
    let mut results = BTreeMap::new();
    for (container, (positions, drafts)) in groups {
        let outcomes = documents::add_all(&call.session, &container, &drafts).await?;
        let result = |(draft, outcome): (&Draft, _)| BatchResult::new(draft.custom_id.as_deref(), outcome);
        results.extend(positions.into_iter().zip(drafts.iter().zip(outcomes).map(result)));
    }
    let failed = results.values().filter(|result| result.error.is_some()).count();
    ok(Batched { success: results.len() - failed, failed, results: results.into_values().collect() })
}

pub async fn upload(call: Call, Upload { fields, file }: Upload<Changes>) -> Result<Reply<DocumentRef>> {
    let container = only(&call.session, &fields.tags()?)?;
    let mut draft = fields.into_draft();
    File::required(file)?.read_into(&call.session, &container, &mut draft).await?;
    ok(documents::add(&call.session, &container, draft).await?.into())
}

pub async fn conversation(call: Call, Body(sent): Body<Conversation>) -> Result<Reply<ConversationRef>> {
    let container = only(&call.session, &named(sent.container_tag.as_ref(), sent.container_tags.as_deref())?)?;
    let message = |mut fields: Object| {
        fields
            .get_mut("content")
            .filter(|content| content.is_null())
            .into_iter()
            .for_each(|content| *content = "".into());
        Value::Object(fields)
    };
    let draft = Draft {
        messages: Some(sent.messages.0.into_iter().map(message).collect()),
        custom_id: Some(sent.conversation_id.0.clone()),
        metadata: sent.metadata.map(|metadata| metadata.0),
        ..Draft::default()
    };
    let stored = documents::add(&call.session, &container, draft).await?;
    ok(ConversationRef { id: stored.id, conversation_id: sent.conversation_id.0, status: stored.status })
}

pub async fn update(call: Call, Body(changes): Body<Changes>) -> Result<Reply<DocumentRef>> {
    let at = in_path(&call, &changes.tags()?).await?;
    ok(documents::update(&call.session, &at, changes.into_draft(), Omitted::Stays).await?.into())
}

pub async fn get(call: Call, (): ()) -> Result<Reply<Document>> {
    let at = in_path(&call, &[]).await?;
    let document = documents::get(&call.session, &at, true).await?;
    let said = documents::memories(&call.session, &[at]).await?.remove(&document.id);
    ok(Document { memories: said.map(|said| said.iter().map(Memory::from).collect()), ..document.into() })
}

pub async fn chunks(call: Call, (): ()) -> Result<Reply<Chunks>> {
    let at = in_path(&call, &[]).await?;
    let chunk = |documents::Chunk { id, position, content, metadata, created_at, .. }| Chunk {
        id,
        position,
        content,
        r#type: "text",
        metadata: metadata.shown(),
        created_at,
    };
    let chunks: Vec<Chunk> = documents::chunks(&call.session, &at).await?.into_iter().map(chunk).collect();
    ok(Chunks { document_id: at.id, total: chunks.len(), chunks })
}

pub async fn file_url(call: Call, (): ()) -> Result<Reply<()>> {
    in_path(&call, &[]).await?;
    Err(Error::not_found("file", "to download: only the text of an upload is kept"))
}

pub async fn delete(call: Call, (): ()) -> Result<Reply<()>> {
    let (session, id) = (&call.session, call.path("id"));
    match (in_path(&call, &[]).await, id.parse()) {
        (Ok(document), _) => documents::erase(session, &document).await?,
        // OpenCode's plugin sends here the id of whatever a search returned.
        (Err(error), Ok(found)) if error.is_about_item() => {
            let container = memories::holder(session, &session.containers(&[]).await?, found).await?.ok_or(error)?;
            memories::forget(session, &container, id, None).await?;
        }
        (Err(error), _) => return Err(error),
    }
    no_content()
}

pub async fn delete_bulk(call: Call, Body(bulk): Body<Bulk>) -> Result<Reply<Deleted>> {
    let (session, tags) = (&call.session, named(None, bulk.container_tags.as_deref())?);
    if bulk.ids.is_none() && tags.is_empty() && bulk.filepath.is_none() {
        return Err(Error::invalid("nothing is selected", "Give ids, containerTags or filepath."));
    }
    let containers = session.containers(&tags).await?;
    let (count, failures) = match bulk.ids {
        Some(List(ids)) => (ids.len(), documents::erase_each(session, &containers, &ids).await?),
        None => {
            let filter = LegacyFilter::with_path(None, bulk.filepath.as_deref());
            let listing = Listing { containers, filter, sort: "createdAt", ascending: false, window: Window::ALL };
            let selected = documents::list(session, &listing, &[]).await?.rows;
            for at in &selected {
                documents::erase(session, at).await?;
            }
            for container in listing.containers.iter().filter(|_| bulk.filepath.is_none()) {
                memories::erase_added(session, container).await?;
            }
            (selected.len(), Vec::new())
        }
    };
    ok(Deleted {
        success: failures.is_empty(),
        deleted_count: count - failures.len(),
        errors: failures.into_iter().map(ItemError::from).collect(),
        container_tags: tags.into_iter().map(String::from).collect(),
    })
}

pub async fn list(call: Call, Body(wanted): Body<Selection>) -> Result<Reply<Listed>> {
    let with_content = wanted.include_content == Some(true);
    let listing = wanted.listing(&call.session).await?;
    let page = documents::list(&call.session, &listing, &[]).await?;
    let pagination = Pagination::new(listing.window, page.total);
    let mut listed = rows(&call.session, &page.rows, with_content).await?;
    // Claude's memory tool expects a list to leave a file's project out of its tags.
    for document in listed.iter_mut().filter(|document| document.container_tags.len() > 1) {
        document.container_tags.retain(|tag| !tag.starts_with("sm_project_"));
    }
    ok(Listed { memories: listed, pagination })
}

pub async fn with_memories(call: Call, Body(wanted): Body<Selection>) -> Result<Reply<ListedWithMemories>> {
    let listing = wanted.listing(&call.session).await?;
    let page = documents::list(&call.session, &listing, &[]).await?;
    let said = documents::memories(&call.session, &page.rows).await?;
    let mut documents = rows(&call.session, &page.rows, false).await?;
    for document in &mut documents {
        document.memory_entries = Some(said.get(&document.id).into_iter().flatten().map(Memory::from).collect());
    }
    ok(ListedWithMemories { documents, pagination: Pagination::new(listing.window, page.total) })
}

pub async fn processing(call: Call, Query(wanted): Query<Unfinished>) -> Result<Reply<Processing>> {
    let tags: Vec<&str> = wanted.container_tags.0.iter().map(String::as_str).collect();
    let is_all = wanted.view == Some(View::All);
    let listing = Listing {
        containers: call.session.containers(&tags).await?,
        filter: None,
        sort: "createdAt",
        ascending: false,
        window: if is_all { window(wanted.page, wanted.limit) } else { Window { page: 1, limit: 1100 } },
    };
    let page = documents::list(&call.session, &listing, if is_all { &["done"] } else { &["done", "failed"] }).await?;
    ok(Processing {
        documents: rows(&call.session, &page.rows, false).await?,
        total_count: page.total,
        pagination: is_all.then(|| Pagination::new(listing.window, page.total)),
    })
}
