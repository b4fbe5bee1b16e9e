use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::named;
use crate::error::Result;
use crate::http::fields::{CallerId, Count, Fraction, Question, SearchMode, Tag};
use crate::http::filter::LegacyFilter;
use crate::http::input::{Body, requests};
use crate::http::reply::{Reply, ok, replies};
use crate::http::route::Call;
use crate::session::Session;
use crate::store::metadata::Object;
use crate::store::search::{self, Profile, Search};
use crate::store::{self, Address, Time};

const THRESHOLD: f64 = 0.6;
const MOST_RELATED: usize = 10;
/// `/v3/search` counts documents, and `mem_search` passages.
const PASSAGES_PER_DOCUMENT: i64 = 5;
const MOST_PASSAGES: i64 = 1_000;

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Section {
    Static,
    Dynamic,
    Buckets,
}

requests! {
    pub struct MemorySearch {
        q: Question, container_tag: Option<Tag>, container_tags: Option<Vec<Tag>>, search_mode: Option<SearchMode>,
        limit: Option<Count<100>>, threshold: Option<Fraction>, filters: Option<LegacyFilter>,
        filepath: Option<String>, rerank: Option<bool>, rewrite_query: Option<bool>, include: Option<Include>,
    }
    #[derive(Default)]
    struct Include { documents: Option<bool>, related_memories: Option<bool>, forgotten_memories: Option<bool> }
    pub struct DocumentSearch {
        q: Question, container_tag: Option<Tag>, container_tags: Option<Vec<Tag>>, search_mode: Option<SearchMode>,
        doc_id: Option<CallerId>, limit: Option<Count<100>>, chunk_threshold: Option<Fraction>,
        filters: Option<LegacyFilter>, filepath: Option<String>, only_matching_chunks: Option<bool>,
        include_full_docs: Option<bool>, rerank: Option<bool>, rewrite_query: Option<bool>,
    }
    pub struct ProfileWanted {
        container_tag: Tag, q: Option<String>, threshold: Option<Fraction>, filters: Option<LegacyFilter>,
        include: Option<Vec<Section>>, buckets: Option<Vec<String>>,
    }
}

replies! {
    pub struct FoundMemories { results: Vec<Hit>, total: usize, timing: f64 }
    pub struct Hit {
        id: Uuid, similarity: f64, updated_at: Time, metadata: Object, version: Option<i64>,
        root_memory_id: Option<Uuid>, filepath: Option<String>, is_aggregated: bool,
    } optional { memory: String, chunk: String, context: Context, documents: Vec<Source> }
    pub struct Context { parents: Vec<Relative>, children: Vec<Relative>, related: Vec<Relative> }
    pub struct Relative {
        memory: String, relation: String, updated_at: Time, metadata: Object,
    } optional { version: i64 }
    pub struct Source {
        id: Uuid, created_at: Time, updated_at: Time, r#type: String, metadata: Object, summary: Option<String>,
    } optional { title: String }

    pub struct FoundDocuments { results: Vec<DocumentHit>, total: usize, timing: f64 }
    /// `id` is that of the best passage or memory, and can be forgotten.
    pub struct DocumentHit {
        document_id: Uuid, id: Uuid, score: f64, title: Option<String>, r#type: String, metadata: Object,
        created_at: Time, updated_at: Time, summary: Option<String>, content: Option<String>, chunks: Vec<Passage>,
    } optional { memory: String }
    pub struct Passage { content: String, is_relevant: bool, position: i64, score: f64 }

    pub struct Profiled { profile: Sections } optional { search_results: FoundMemories }
    pub struct Sections {} optional {
        r#static: Vec<String>, dynamic: Vec<String>, buckets: BTreeMap<String, Vec<String>>,
    }
}

/// At least one. With no tag a search reads the container that a write with no tag goes to.
async fn searched(session: &Session, tag: Option<&Tag>, tags: Option<&[Tag]>) -> Result<Vec<String>> {
    match named(tag, tags)? {
        names if names.is_empty() => Ok(vec![session.container(None)?]),
        names => session.containers(&names).await,
    }
}

fn milliseconds(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1000.0
}

impl Context {
    fn new(relatives: &[store::memories::Relative]) -> Context {
        let show = |relative: &store::memories::Relative| Relative {
            memory: relative.memory.content.clone(),
            relation: relative.relation.clone(),
            updated_at: relative.memory.updated_at(),
            metadata: relative.memory.metadata.shown(),
            version: Some(relative.distance).filter(|distance| *distance != 0),
        };
        let side = |sign: i64| {
            let on_it = relatives.iter().filter(|relative| relative.distance.signum() == sign);
            on_it.take(MOST_RELATED).map(show).collect()
        };
        Context { parents: side(-1), children: side(1), related: side(0) }
    }
}

async fn find_memories(session: &Session, search: Search<'_>, include: Include) -> Result<FoundMemories> {
    let started = Instant::now();
    let hits = search.run(session).await?;
    let (with_documents, with_related) = (include.documents == Some(true), include.related_memories == Some(true));
    let sources: Vec<_> = hits.iter().filter_map(search::Hit::document).filter(|_| with_documents).collect();
    let documents = store::documents::by_id(session, &sources, false).await?;
    let mut relatives = HashMap::new();
    if with_related {
        let addresses: Vec<_> = hits.iter().map(search::Hit::address).collect();
        relatives = store::memories::relatives(session, &addresses, search.filter, search.with_forgotten).await?;
    }
    let source = |document: &store::documents::Document| Source {
        id: document.id,
        created_at: document.created_at,
        updated_at: document.updated_at,
        title: document.metadata.title(),
        r#type: document.metadata.file_type(),
        metadata: document.metadata.shown(),
        summary: None,
    };
    let results = hits.iter().map(|hit| Hit {
        id: hit.id,
        memory: hit.memory(),
        chunk: hit.chunk(),
        similarity: hit.score,
        updated_at: hit.said_at,
        metadata: hit.metadata.shown(),
        version: hit.version,
        root_memory_id: hit.root_id,
        filepath: hit.metadata.path(),
        is_aggregated: false,
        context: with_related.then(|| Context::new(relatives.get(&hit.id).map_or(&[], Vec::as_slice))),
        documents: with_documents
            .then(|| hit.document_id.iter().filter_map(|id| documents.get(id)).map(source).collect()),
    });
    Ok(FoundMemories { results: results.collect(), total: hits.len(), timing: milliseconds(started) })
}

pub async fn memories(call: Call, Body(asked): Body<MemorySearch>) -> Result<Reply<FoundMemories>> {
    let containers = searched(&call.session, asked.container_tag.as_ref(), asked.container_tags.as_deref()).await?;
    let filter = LegacyFilter::with_path(asked.filters, asked.filepath.as_deref());
    let include = asked.include.unwrap_or_default();
    let search = Search {
        container: &containers[0],
        also: &containers[1..],
        query: &asked.q.0,
        limit: Count::or(asked.limit, 10),
        mode: asked.search_mode.unwrap_or(SearchMode::Memories).sql_name(),
        filter: filter.as_ref(),
        threshold: Fraction::or(asked.threshold, THRESHOLD),
        with_forgotten: include.forgotten_memories == Some(true),
        rerank: asked.rerank == Some(true),
        rewrite: asked.rewrite_query == Some(true),
    };
    ok(find_memories(&call.session, search, include).await?)
}

/// Gathers the passages of each document, in the order of their best. A memory stands alone, under its own id.
fn grouped(hits: Vec<search::Hit>) -> Vec<Vec<search::Hit>> {
    let mut groups: Vec<Vec<search::Hit>> = Vec::new();
    for hit in hits {
        let passage_of = |hit: &search::Hit| hit.position.and(hit.document_id);
        match groups.iter_mut().find(|group| passage_of(&hit).is_some() && passage_of(&group[0]) == passage_of(&hit)) {
            Some(group) => group.push(hit),
            None => groups.push(vec![hit]),
        }
    }
    groups
}

async fn add_neighbours(session: &Session, document: &Address, passages: &mut Vec<Passage>) -> Result<()> {
    let matching: Vec<i64> = passages.iter().map(|passage| passage.position).collect();
    for store::documents::Chunk { content, position, .. } in store::documents::chunks(session, document).await? {
        if matching.iter().map(|other| other.abs_diff(position)).min() == Some(1) {
            passages.push(Passage { content, is_relevant: false, position, score: 0.0 });
        }
    }
    passages.sort_by_key(|passage| passage.position);
    Ok(())
}

pub async fn documents(call: Call, Body(asked): Body<DocumentSearch>) -> Result<Reply<FoundDocuments>> {
    let (session, started, limit) = (&call.session, Instant::now(), Count::or(asked.limit, 10));
    let (tag, tags) = (asked.container_tag.as_ref(), asked.container_tags.as_deref());
    let within = match &asked.doc_id {
        Some(id) => Some(store::documents::find(session, &session.containers(&named(tag, tags)?).await?, &id.0).await?),
        None => None,
    };
    let containers = match &within {
        Some(document) => vec![document.container.clone()],
        None => searched(session, tag, tags).await?,
    };
    let filter = LegacyFilter::with_path(asked.filters, asked.filepath.as_deref());
    let search = Search {
        container: &containers[0],
        also: &containers[1..],
        query: &asked.q.0,
        limit: if within.is_some() { MOST_PASSAGES } else { limit * PASSAGES_PER_DOCUMENT },
        mode: asked.search_mode.unwrap_or(SearchMode::Documents).sql_name(),
        filter: filter.as_ref(),
        threshold: Fraction::or(asked.chunk_threshold, 0.0),
        with_forgotten: false,
        rerank: asked.rerank == Some(true),
        rewrite: asked.rewrite_query == Some(true),
    };
    let mut hits = search.run(session).await?;
    if within.is_some() {
        hits.retain(|hit| hit.document() == within);
        hits.truncate(limit as usize);
    }
    let mut groups = grouped(hits);
    groups.truncate(limit as usize);
    let sources: Vec<_> = groups.iter().filter_map(|group| group[0].document()).collect();
    let documents = store::documents::by_id(session, &sources, asked.include_full_docs == Some(true)).await?;

    let mut results = Vec::new();
    for group in &groups {
        let (best, document) = (&group[0], group[0].document_id.and_then(|id| documents.get(&id)));
        let passage = |hit: &search::Hit| {
            let position = hit.position.unwrap_or_default();
            Passage { content: hit.content.clone(), is_relevant: true, position, score: hit.score }
        };
        let mut chunks = group.iter().map(passage).collect();
        if let (Some(false), Some(_), Some(document)) = (asked.only_matching_chunks, best.position, document) {
            add_neighbours(session, &document.address(), &mut chunks).await?;
        }
        results.push(DocumentHit {
            document_id: best.document_id.unwrap_or(best.id),
            id: best.id,
            score: best.score,
            title: best.metadata.title(),
            r#type: best.metadata.file_type(),
            metadata: best.metadata.shown(),
            created_at: document.map_or(best.created_at, |document| document.created_at),
            updated_at: document.map_or(best.created_at, |document| document.updated_at),
            summary: None,
            content: document.and_then(|document| document.content.clone()),
            memory: best.memory(),
            chunks,
        });
    }
    ok(FoundDocuments { total: results.len(), results, timing: milliseconds(started) })
}

pub async fn profile(call: Call, Body(wanted): Body<ProfileWanted>) -> Result<Reply<Profiled>> {
    let (session, filter) = (&call.session, LegacyFilter::with_path(wanted.filters, None));
    let container = session.container(Some(&wanted.container_tag.0))?;
    let profile = Profile::load(session, &container, filter.as_ref(), wanted.buckets.as_deref()).await?;
    let includes = |section| wanted.include.as_ref().is_none_or(|sections| sections.contains(&section));
    let text = |fact: &search::Fact| fact.content.clone();
    let profile = Sections {
        r#static: includes(Section::Static).then(|| profile.section("static", text)),
        dynamic: includes(Section::Dynamic).then(|| profile.section("dynamic", text)),
        buckets: includes(Section::Buckets).then(|| profile.buckets(text)),
    };
    let Some(query) = wanted.q.as_deref().filter(|query| !query.trim().is_empty()) else {
        return ok(Profiled { profile, search_results: None });
    };
    let search = Search {
        container: &container,
        query,
        limit: 10,
        mode: SearchMode::Hybrid.sql_name(),
        filter: filter.as_ref(),
        threshold: Fraction::or(wanted.threshold, THRESHOLD),
        ..Search::default()
    };
    let mut found = find_memories(session, search, Include::default()).await?;
    // This route's clients read only `memory`.
    found.results.iter_mut().for_each(|hit| hit.memory = hit.memory.take().or_else(|| hit.chunk.clone()));
    ok(Profiled { profile, search_results: Some(found) })
}
