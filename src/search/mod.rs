//! The one read path: understand the query → gather candidates → score → hide what is stale.

mod across;
mod asking;
mod container;
pub mod contests;
mod edges;
mod encoding;
mod nearest;
mod passage;
mod past;
mod related;
pub mod rivals;
mod usage;
mod versions;
pub mod visible;

use std::collections::HashSet;

use memory_core::filter::Filter;
use memory_core::visibility::Lens;
use memory_core::{Access, Error, Json, Mode, Result, Settings, Time, limits};
use memory_search::Query;
use uuid::Uuid;

use self::asking::Asking;
use self::container::ContainerStore;
use self::encoding::{Encoded, Encodings};
use self::rivals::Rivals;
use crate::endpoints::{self, Model};
use crate::pg::{Db, record};
use crate::{access, model, store};

pub use self::across::search_across;
pub use self::asking::shows_as_past;
pub use self::nearest::nearest_memories;
pub use self::passage::text_as_written;
pub use self::usage::record_read;

record! {
    /// `memory.hit`
    #[derive(Clone)]
    pub struct Hit {
        pub container: String,
        pub id: Uuid,
        pub hit: &'static str,
        pub content: String,
        pub score: f64,
        pub source: Option<String>,
        pub document_id: Option<Uuid>,
        pub custom_id: Option<String>,
        pub message_id: Option<String>,
        pub said_at: Time,
        pub event_at: Option<Time>,
        pub is_latest: bool,
        pub is_inference: bool,
        pub is_forgotten: bool,
        pub metadata: Json,
        pub related: Option<Json>,
        pub valid_from: Option<Time>,
        pub valid_until: Option<Time>,
    }
}

pub struct Request {
    pub container: String,
    pub query: String,
    pub k: usize,
    pub mode: Mode,
    pub filter: Option<Filter>,
    pub min_score: f64,
    pub also: Vec<String>,
    pub lens: Lens,
    pub related: bool,
    pub rerank: bool,
    /// Also searches for an LLM's other wordings of the query, if the container has one.
    pub rewrite: bool,
    pub record_use: bool,
    pub embedding: Option<Vec<f32>>,
    /// Scores every row in full, to measure what the index's shortcuts cost.
    pub exact: bool,
    pub request_id: Option<String>,
}

impl Hit {
    /// If it is shown as something that was true once: a note that says so, and when.
    pub fn past_period(&self, settings: &Settings) -> Option<String> {
        let (from, until) = self.valid_from.zip(self.valid_until).filter(|_| !self.is_latest || self.is_forgotten)?;
        let [from, until] = [from.min(until), until].map(|time| endpoints::day(time, settings));
        Some(format!("past, from {from} until {until}"))
    }
}

#[derive(Clone)]
pub struct Found {
    pub hit: Hit,
    /// The memory that it is, or those that are said in it.
    pub memories: Vec<Uuid>,
    /// The greatest weight among them.
    pub weight: Option<i16>,
    /// What it is ranked by, and the points that each signal gave towards that.
    pub points: f32,
    pub signals: Vec<(&'static str, f32)>,
    /// Those of `memories` that a later one probably updates.
    pub contested: Vec<Uuid>,
}

impl Found {
    pub fn new(hit: Hit, memories: Vec<Uuid>) -> Found {
        Found { hit, memories, weight: None, points: 0.0, signals: Vec::new(), contested: Vec::new() }
    }
}

impl Request {
    /// All but the query, which a profile lacks.
    fn check(&self) -> Result<()> {
        limits::at_most("also", self.also.len(), limits::OTHER_CONTAINERS, "containers")?;
        limits::optional_name("request_id", self.request_id.as_deref())?;
        limits::time("asked_at", Some(self.lens.asked_at))?;
        limits::time("as_of", self.lens.as_of)?;
        limits::time("known_at", self.lens.known_at)?;
        if !(0.0..=1.0).contains(&self.min_score) {
            return Err(Error::invalid(format!("min_score is {}", self.min_score), "Give a number from 0 to 1."));
        }
        Ok(())
    }

    /// The first container, then each other one once.
    pub fn containers(&self) -> Vec<&str> {
        let mut containers = vec![self.container.as_str()];
        for other in &self.also {
            if !containers.contains(&other.as_str()) {
                containers.push(other);
            }
        }
        containers
    }
}

/// Checks the request, and access to each of its containers. Returns the first container's settings.
pub fn admit(db: &Db, request: &Request) -> Result<Settings> {
    request.check()?;
    let settings = access::container(db, &request.container, Access::Read)?;
    request.containers()[1..].iter().try_for_each(|other| access::container(db, other, Access::Read).map(drop))?;
    Ok(settings)
}

/// Admits the request. Returns the hits, best first, and the first container's settings.
pub fn search(db: &Db, request: &Request) -> Result<(Vec<Found>, Settings)> {
    limits::query(&request.query)?;
    let (containers, settings) = (request.containers(), admit(db, request)?);

    let mut encodings = Encodings::new(db, request, &settings)?;
    let mut rivals = (containers.len() > 1).then(|| Rivals::new(db, &containers, &settings, request.lens));
    let asking = Asking::of(request, &settings);
    let mut found = Vec::new();
    for text in &endpoints::reads::wordings(db, &request.container, &settings, &request.query, request.rewrite)? {
        for container in &containers {
            let encoded = encodings.of(db, &Model::of(db, container, &settings), text)?;
            let store = ContainerStore::new(db, container, request, &asking, encoded, &settings, rivals.as_mut());
            let mut ranked = rank(store, request, &settings, text, encoded)?;
            asking.order(db, container, request, &mut ranked);
            found.extend(ranked);
        }
    }
    rivals.and_then(|rivals| rivals.failure).map_or(Ok(()), Err)?;
    Ok((best_of(db, request, found), settings))
}

/// From the hits of each container and each wording of the query.
fn best_of(db: &Db, request: &Request, mut found: Vec<Found>) -> Vec<Found> {
    found.retain(|found| found.hit.score >= request.min_score);
    found.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));
    let mut seen = HashSet::new();
    found.retain(|found| seen.insert((found.hit.container.clone(), found.hit.id)));
    found.truncate(request.k);
    if request.related {
        for Found { hit, memories, .. } in &mut found {
            hit.related = Some(related::linked(db, &hit.container, memories, request));
        }
    }
    found
}

fn rank(
    mut store: ContainerStore,
    request: &Request,
    settings: &Settings,
    text: &str,
    encoded: &Encoded,
) -> Result<Vec<Found>> {
    let depth = store.asking.depth(request.k);
    let ranked = ranked(&mut store, request, depth, settings, text, encoded)?;
    Ok(ranked.iter().filter_map(|ranked| store.take(ranked)).collect())
}

fn ranked(
    store: &mut dyn memory_search::Store,
    request: &Request,
    k: usize,
    settings: &Settings,
    text: &str,
    encoded: &Encoded,
) -> Result<Vec<memory_search::Hit>> {
    let query = Query {
        text,
        vector: encoded.vector.as_deref(),
        tokens: encoded.tokens.as_ref(),
        model: encoded.model as u16,
        mode: match request.mode {
            Mode::Hybrid => memory_search::Mode::Hybrid,
            Mode::Memories => memory_search::Mode::Memories,
            Mode::Documents => memory_search::Mode::Documents,
        },
        k,
        min_score: request.min_score as f32,
        anchor: settings.anchor(request.lens.asked_at),
        exact: request.exact,
    };
    let reranker = request.rerank.then(model::reranker).transpose()?;
    memory_search::search(store, &query, reranker.as_deref()).map_err(store::corrupt)
}
