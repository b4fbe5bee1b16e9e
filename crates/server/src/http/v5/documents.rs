use std::collections::HashMap;

use uuid::Uuid;

use super::shapes::Memory;
use crate::error::{Error, Result};
use crate::http::fields::{CallerId, Context, Count, List, Meta, Order, PageNumber, Sort, TaskType, Words, window};
use crate::http::filter::Filter;
use crate::http::input::{Body, File, Query, Upload, requests};
use crate::http::reply::{BatchResult, DocumentRef, ItemError, Pagination, Reply, ok, replies};
use crate::http::route::Call;
use crate::store::documents::{self, Draft, Omitted};
use crate::store::metadata::Object;
use crate::store::{self, Address, Listing, Time, memories};

requests! {
    /// `C` is the content, which only a new document must have.
    #[schemars(description = "")]
    pub struct Sent<C> {
        content: C, id: Option<CallerId>, supporting_context: Option<Context>, metadata: Option<Meta>,
        date: Option<String>, task_type: Option<TaskType>,
    }
    pub struct Batch { documents: List<Sent<String>, 600>, task_type: Option<TaskType> }
    pub struct Include { #[serde(default)] include: Words }
    pub struct Ids { ids: List<String, 100> }
    pub struct Paging { page: Option<PageNumber>, limit: Option<Count<100>>, sort: Option<Sort>, order: Option<Order> }
    pub struct Selection { filter: Option<Filter>, include: Option<Extras> }
    #[derive(Default)]
    struct Extras { content: Option<bool>, memory_count: Option<bool>, forgotten: Option<bool> }
}

type Changes = Sent<Option<String>>;

replies! {
    pub struct Document {
        id: Uuid, title: Option<String>, r#type: String, summary: Option<String>, content: Option<String>,
        url: Option<String>, metadata: Object, system: System,
    } optional { chunks: Vec<Chunk>, memories: Vec<Memory> }
    pub struct System {
        status: &'static str, dreaming_status: &'static str, created_at: Time, updated_at: Time,
    } optional { memory_count: usize }
    pub struct Chunk {
        id: Uuid, document_id: Uuid, position: i64, content: String, r#type: &'static str, metadata: Object,
        system: Created,
    }
    pub struct Created { created_at: Time }

    pub struct Batched { count: usize, failed: usize, results: Vec<BatchResult> }
    pub struct Deleted { count: usize, errors: Vec<ItemError> }
    pub struct Listed { documents: Vec<Document>, chunks: Vec<Chunk>, memories: Vec<Memory>, pagination: Pagination }
    pub struct Counts { counts: Vec<MemoryCount> }
    pub struct MemoryCount { id: String, memory_count: usize }
}

impl<C: Into<Option<String>>> From<Sent<C>> for Draft {
    fn from(sent: Sent<C>) -> Draft {
        Draft {
            content: sent.content.into(),
            messages: None,
            custom_id: sent.id.map(|id| id.0),
            said_at: sent.date,
            metadata: sent.metadata.map(|metadata| metadata.0),
            context: sent.supporting_context.map(|context| context.0),
            extract_facts: TaskType::extracts_facts(sent.task_type),
        }
    }
}

impl From<documents::Document> for Document {
    fn from(document: documents::Document) -> Document {
        Document {
            id: document.id,
            title: document.metadata.title(),
            r#type: document.metadata.file_type(),
            summary: None,
            url: None,
            metadata: document.metadata.shown(),
            system: System {
                status: document.status(),
                dreaming_status: document.dreaming_status(),
                created_at: document.created_at,
                updated_at: document.updated_at,
                memory_count: None,
            },
            content: document.content,
            chunks: None,
            memories: None,
        }
    }
}

impl From<documents::Chunk> for Chunk {
    fn from(chunk: documents::Chunk) -> Chunk {
        let documents::Chunk { id, document_id, position, content, metadata, created_at } = chunk;
        let (metadata, system) = (metadata.shown(), Created { created_at });
        Chunk { id, document_id, position, content, r#type: "text", metadata, system }
    }
}

async fn named(call: &Call) -> Result<Address> {
    documents::find(&call.session, &[call.container()?], call.path("id")).await
}

pub async fn add(call: Call, Body(sent): Body<Sent<String>>) -> Result<Reply<DocumentRef>> {
    ok(documents::add(&call.session, &call.container()?, sent.into()).await?.into())
}

pub async fn batch(call: Call, Body(batch): Body<Batch>) -> Result<Reply<Batched>> {
    let draft = |sent: Sent<String>| Sent { task_type: sent.task_type.or(batch.task_type), ..sent }.into();
    let drafts: Vec<Draft> = batch.documents.0.into_iter().map(draft).collect();
    let outcomes = documents::add_all(&call.session, &call.container()?, &drafts).await?;
    let result = |(draft, outcome): (&Draft, _)| BatchResult::new(draft.custom_id.as_deref(), outcome);
    let mut results: Vec<BatchResult> = drafts.iter().zip(outcomes).map(result).collect();
    results.sort_by_key(|result| result.error.is_some());
    let count = results.partition_point(|result| result.error.is_none());
    ok(Batched { count, failed: results.len() - count, results })
}

pub async fn upload(call: Call, upload: Upload<Changes>) -> Result<Reply<DocumentRef>> {
    let (container, mut draft) = (call.container()?, upload.fields.into());
    File::required(upload.file)?.read_into(&call.session, &container, &mut draft).await?;
    ok(documents::add(&call.session, &container, draft).await?.into())
}

pub async fn replace_file(call: Call, upload: Upload<Changes>) -> Result<Reply<DocumentRef>> {
    let (at, mut draft) = (named(&call).await?, upload.fields.into());
    File::required(upload.file)?.read_into(&call.session, &at.container, &mut draft).await?;
    ok(documents::update(&call.session, &at, draft, Omitted::Resets).await?.into())
}

pub async fn update_file(call: Call, upload: Upload<Changes>) -> Result<Reply<DocumentRef>> {
    let (at, mut draft) = (named(&call).await?, upload.fields.into());
    if let Some(file) = upload.file {
        file.read_into(&call.session, &at.container, &mut draft).await?;
    }
    ok(documents::update(&call.session, &at, draft, Omitted::Stays).await?.into())
}

pub async fn update(call: Call, Body(changes): Body<Changes>) -> Result<Reply<DocumentRef>> {
    ok(documents::update(&call.session, &named(&call).await?, changes.into(), Omitted::Stays).await?.into())
}

pub async fn get(call: Call, Query(Include { include }): Query<Include>) -> Result<Reply<Document>> {
    let [with_chunks, with_memories] = include.included(["chunks", "memories"])?;
    let (session, at) = (&call.session, named(&call).await?);
    let mut document = Document::from(documents::get(session, &at, true).await?);
    if with_chunks {
        document.chunks = Some(documents::chunks(session, &at).await?.into_iter().map(Chunk::from).collect());
    }
    if with_memories {
        let said = documents::memories(session, &[at]).await?;
        document.memories = Some(said.values().flatten().map(Memory::from).collect());
    }
    ok(document)
}

pub async fn delete(call: Call, Body(Ids { ids }): Body<Ids>) -> Result<Reply<Deleted>> {
    let failures = documents::erase_each(&call.session, &[call.container()?], &ids.0).await?;
    ok(Deleted { count: ids.0.len() - failures.len(), errors: failures.into_iter().map(ItemError::from).collect() })
}

fn current_count(said: &HashMap<Uuid, Vec<store::memories::Memory>>, document: Uuid) -> usize {
    said.get(&document).into_iter().flatten().filter(|memory| memory.is_current()).count()
}

pub async fn list(
    call: Call,
    (Query(paging), Body(wanted)): (Query<Paging>, Body<Selection>),
) -> Result<Reply<Listed>> {
    let (session, extras) = (&call.session, wanted.include.unwrap_or_default());
    let listing = Listing {
        containers: vec![call.container()?],
        filter: wanted.filter.map(|filter| filter.0),
        sort: Sort::name(paging.sort),
        ascending: paging.order == Some(Order::Asc),
        window: window(paging.page, paging.limit),
    };
    let empty = |total| {
        let pagination = Pagination::new(listing.window, total);
        Listed { documents: Vec::new(), chunks: Vec::new(), memories: Vec::new(), pagination }
    };
    ok(match call.path("type") {
        "documents" => {
            let page = documents::list(session, &listing, &[]).await?;
            let loaded = documents::load(session, &page.rows, extras.content == Some(true)).await?;
            let mut documents: Vec<Document> = loaded.into_iter().map(Document::from).collect();
            if extras.memory_count == Some(true) {
                let said = documents::memories(session, &page.rows).await?;
                documents.iter_mut().for_each(|one| one.system.memory_count = Some(current_count(&said, one.id)));
            }
            Listed { documents, ..empty(page.total) }
        }
        "chunks" => {
            let page = documents::list_chunks(session, &listing).await?;
            Listed { chunks: page.rows.into_iter().map(Chunk::from).collect(), ..empty(page.total) }
        }
        "memories" => {
            let page = memories::list(session, &listing, extras.forgotten == Some(true)).await?;
            Listed { memories: page.rows.iter().map(Memory::from).collect(), ..empty(page.total) }
        }
        _ => return Err(Error::field("type", "must be documents, chunks or memories")),
    })
}

pub async fn memory_counts(call: Call, Body(Ids { ids }): Body<Ids>) -> Result<Reply<Counts>> {
    let container = [call.container()?];
    let (mut known, mut addresses) = (Vec::new(), Vec::new());
    for id in ids.0 {
        match documents::find(&call.session, &container, &id).await {
            Ok(at) if !addresses.contains(&at) => {
                known.push((id, at.id));
                addresses.push(at);
            }
            Err(error) if !error.is_about_item() => return Err(error),
            _ => {}
        }
    }
    let said = documents::memories(&call.session, &addresses).await?;
    let count = |(id, document)| MemoryCount { id, memory_count: current_count(&said, document) };
    ok(Counts { counts: known.into_iter().map(count).collect() })
}
