use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use axum::http::header::ACCEPT;
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::shapes::{DocumentBrief, Documents, Included, Related, Times};
use crate::error::Result;
use crate::http::fields::{Count, Fraction, Question, SearchMode};
use crate::http::filter::Filter;
use crate::http::input::{Body, requests};
use crate::http::reply::{Reply, markdown, ok, replies};
use crate::http::route::Call;
use crate::store::metadata::Object;
use crate::store::search::{self, Profile, Search};
use crate::store::{documents, memories};

const MOST_RELATED: usize = 10;

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Rerank {
    None,
    Order,
    Aggregate,
}

requests! {
    #[serde(deny_unknown_fields)]
    pub struct Asked {
        query: Question, search_mode: Option<SearchMode>, limit: Option<Count<100>>, threshold: Option<Fraction>,
        filter: Option<Filter>, rerank: Option<Rerank>, rewrite_query: Option<bool>, include: Option<Include>,
    }
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    struct Include { documents: Option<bool>, related: Option<bool>, forgotten: Option<bool> }
    pub struct ProfileWanted { filter: Option<Filter>, buckets: Option<Vec<String>> }
}

replies! {
    pub struct Found { search_time: f64, results: Vec<Hit> }
    pub struct Hit {
        id: Uuid, metadata: Object, similarity: f64, is_latest: bool, is_inference: bool, system: Times,
    } optional { memory: String, chunk: String, included: Included, namespace: String }

    pub struct Profiled { profile: Sections }
    pub struct Sections { r#static: Vec<Fact>, dynamic: Vec<Fact>, buckets: BTreeMap<String, Vec<Fact>> }
    pub struct Fact { id: Uuid, memory: String }
}

pub async fn search(call: Call, Body(asked): Body<Asked>) -> Result<Reply<Found>> {
    let (session, started, include) = (&call.session, Instant::now(), asked.include.unwrap_or_default());
    let search = Search {
        container: &call.container_or_prefix()?,
        also: &[],
        query: &asked.query.0,
        limit: Count::or(asked.limit, 10),
        mode: asked.search_mode.unwrap_or(SearchMode::Hybrid).sql_name(),
        filter: asked.filter.as_ref().map(|filter| &filter.0),
        threshold: Fraction::or(asked.threshold, 0.3),
        with_forgotten: include.forgotten == Some(true),
        rerank: asked.rerank.is_some_and(|rerank| rerank != Rerank::None),
        rewrite: asked.rewrite_query == Some(true),
    };
    let hits = search.run(session).await?;

    let (with_documents, with_related) = (include.documents == Some(true), include.related == Some(true));
    let sources: Vec<_> = hits.iter().filter_map(search::Hit::document).filter(|_| with_documents).collect();
    let documents = documents::by_id(session, &sources, false).await?;
    let mut relatives = HashMap::new();
    if with_related {
        let addresses: Vec<_> = hits.iter().map(search::Hit::address).collect();
        relatives = memories::relatives(session, &addresses, search.filter, search.with_forgotten).await?;
    }
    let related = |id| Related::new(relatives.get(id).map_or(&[], Vec::as_slice), MOST_RELATED, &Documents::new());
    let results = hits.iter().map(|hit| Hit {
        id: hit.id,
        memory: hit.memory(),
        chunk: hit.chunk(),
        namespace: (hit.container != search.container).then(|| hit.container.clone()),
        metadata: hit.metadata.shown(),
        similarity: hit.score,
        is_latest: hit.is_latest && !hit.is_forgotten,
        is_inference: hit.is_inference,
        system: Times { created_at: hit.created_at, updated_at: hit.said_at },
        included: (with_documents || with_related).then(|| Included {
            related: with_related.then(|| related(&hit.id)),
            document: DocumentBrief::among(&documents, hit.document_id),
        }),
    });
    ok(Found { results: results.collect(), search_time: started.elapsed().as_secs_f64() * 1000.0 })
}

pub async fn profile(call: Call, Body(wanted): Body<ProfileWanted>) -> Result<Reply<Profiled>> {
    let filter = wanted.filter.as_ref().map(|filter| &filter.0);
    let profile = Profile::load(&call.session, &call.container()?, filter, wanted.buckets.as_deref()).await?;
    if call.headers.get(ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/markdown")) {
        return markdown(profile.markdown());
    }
    let show = |fact: &search::Fact| Fact { id: fact.id, memory: fact.content.clone() };
    let (r#static, dynamic) = (profile.section("static", show), profile.section("dynamic", show));
    ok(Profiled { profile: Sections { r#static, dynamic, buckets: profile.buckets(show) } })
}
