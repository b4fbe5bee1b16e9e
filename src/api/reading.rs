use memory_core::filter::Filter;
use memory_core::visibility::Lens;
use memory_core::{Access, Json, Mode, Result, limits};
use serde::Deserialize;
use uuid::Uuid;

use crate::endpoints::Model;
use crate::pg::{self, Args, CopiedRow, Db, Vector, export};
use crate::search::{self, Hit, Request};
use crate::{access, store};

export!(Reads: mem_search, mem_history, mem_text);
export!(mem_embed);
export!(AnyVersion: mem_filter_matches);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SearchOptions {
    request_id: Option<String>,
    #[serde(default)]
    exact: bool,
}

fn mem_search(args: &Args) -> Result<Vec<Hit>> {
    let SearchOptions { request_id, exact } = args.options()?;
    let request = Request {
        container: args.get("container")?,
        query: args.get("query")?,
        k: limits::count("k", args.get_or("k", 10)?, limits::RESULTS)?,
        mode: args.get_or("mode", Mode::Hybrid)?,
        filter: Filter::parse(&args.get_or("filter", Json::default())?)?,
        min_score: args.get_or("min_score", 0.0)?,
        also: args.get_or("also", Vec::new())?,
        lens: Lens {
            asked_at: args.get_or("asked_at", pg::now())?,
            as_of: args.get("as_of")?,
            known_at: args.get("known_at")?,
            include_forgotten: args.get_or("include_forgotten", false)?,
        },
        related: args.get_or("related", false)?,
        rerank: args.get_or("rerank", false)?,
        rewrite: args.get_or("rewrite", false)?,
        record_use: args.get_or("record_use", true)?,
        embedding: args.get::<Option<Vector>>("embedding")?.map(|vector| vector.0),
        exact,
        request_id,
    };
    Db::read(|db| {
        let found = if access::is_prefix(db, &request.container) {
            search::search_across(db, &request)?
        } else {
            let (found, settings) = search::search(db, &request)?;
            search::record_read(db, "mem_search", &request, &settings, &found);
            found
        };
        Ok(found.into_iter().map(|found| found.hit).collect())
    })
}

fn mem_history(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let (container, id): (String, Uuid) = (args.get("container")?, args.get("id")?);
    Db::read(|db| {
        access::container(db, &container, Access::Read)?;
        let versions = store::chains::history(db, &container, id);
        if versions.is_empty() { Err(store::not_found("memory", &container, id)) } else { Ok(versions) }
    })
}

fn mem_text(args: &Args) -> Result<String> {
    args.no_options()?;
    let (container, id): (String, Uuid) = (args.get("container")?, args.get("id")?);
    Db::read(|db| {
        access::container(db, &container, Access::Read)?;
        search::text_as_written(db, &container, id)
            .ok_or_else(|| store::not_found("document or passage", &container, id))
    })
}

fn mem_embed(args: &Args) -> Result<Vector> {
    args.no_options()?;
    let content: String = args.get("content")?;
    limits::not_blank("content", &content)?;
    limits::at_most("content", content.chars().count(), limits::QUERY_CHARACTERS, "characters")?;
    Db::read(|db| {
        let model = Model::active(db);
        if model.endpoint.is_some() && access::Readable::load(db).is_empty() {
            access::owner(db, "call the embedding endpoint without a grant on any container")?;
        }
        model.embed(db, &content, false).map(Vector)
    })
}

fn mem_filter_matches(args: &Args) -> Result<bool> {
    let (metadata, filter) = (args.get_or("metadata", Json::default())?, args.get_or("filter", Json::default())?);
    args.cached(
        |(parsed_from, _)| *parsed_from == filter,
        || Ok((filter.clone(), Filter::parse(&filter)?)),
        |(_, filter)| filter.as_ref().is_none_or(|filter| filter.matches(&metadata)),
    )
}
