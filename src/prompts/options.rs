//! `mem_search`'s arguments, given as `options`.

use memory_core::filter::Filter;
use memory_core::visibility::Lens;
use memory_core::{Access, Error, Json, Mode, Result, limits, time_from_json};
use serde::Deserialize;
use serde_json::Value;

use super::layout::{Choice, Detail, Layout};
use crate::access;
use crate::pg::{self, Db};
use crate::search::Request;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadOptions {
    k: Option<i64>,
    mode: Option<Mode>,
    filter: Option<Json>,
    min_score: Option<f64>,
    also: Option<Vec<String>>,
    asked_at: Option<Value>,
    as_of: Option<Value>,
    known_at: Option<Value>,
    include_forgotten: Option<bool>,
    related: Option<bool>,
    rerank: Option<bool>,
    rewrite: Option<bool>,
    record_use: Option<bool>,
    embedding: Option<Vec<f32>>,
    exact: Option<bool>,
    request_id: Option<String>,
    /// Only `mem_profile` and `mem_context` take it.
    pub buckets: Option<Choice>,
    /// Only `mem_context` takes these.
    sections: Option<Choice>,
    show: Option<Vec<Detail>>,
}

impl ReadOptions {
    /// Takes out the options that shape a context block.
    pub fn layout(&mut self) -> Result<Layout> {
        let details = self.show.take().unwrap_or_default();
        Layout::new(self.sections.take(), self.buckets.take(), details, self.min_score.is_some())
    }

    /// `k` and `min_score` are the calling function's defaults.
    pub fn request(self, db: &Db, container: String, query: String, k: i64, min_score: f64) -> Result<Request> {
        let left =
            [("buckets", self.buckets.is_some()), ("sections", self.sections.is_some()), ("show", self.show.is_some())];
        if let Some((name, _)) = left.into_iter().find(|(_, is_given)| *is_given) {
            let hint = "mem_context takes sections, show and buckets, and mem_profile takes buckets.";
            return Err(Error::invalid(format!("invalid options: unknown field `{name}`"), hint));
        }
        let zone = access::container(db, &container, Access::Read)?.time_zone.0;
        let time = |name, value: Option<Value>| value.map(|value| time_from_json(name, &value, zone)).transpose();
        Ok(Request {
            container,
            query,
            k: limits::count("k", self.k.unwrap_or(k), limits::RESULTS)?,
            mode: self.mode.unwrap_or(Mode::Hybrid),
            filter: Filter::parse(&self.filter.unwrap_or_default())?,
            min_score: self.min_score.unwrap_or(min_score),
            also: self.also.unwrap_or_default(),
            lens: Lens {
                asked_at: time("asked_at", self.asked_at)?.unwrap_or_else(pg::now),
                as_of: time("as_of", self.as_of)?,
                known_at: time("known_at", self.known_at)?,
                include_forgotten: self.include_forgotten.unwrap_or(false),
            },
            related: self.related.unwrap_or(false),
            rerank: self.rerank.unwrap_or(false),
            rewrite: self.rewrite.unwrap_or(false),
            record_use: self.record_use.unwrap_or(true),
            embedding: self.embedding,
            exact: self.exact.unwrap_or(false),
            request_id: self.request_id,
        })
    }
}
