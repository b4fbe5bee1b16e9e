//! Supermemory's earlier API: `/v3/…` and `/v4/…`.

mod account;
mod documents;
mod memories;
mod search;
mod tags;

use axum::http::StatusCode;

use super::fields::Tag;
use super::route::{Route, route};
use crate::error::{Error, Result};
use crate::keys::Access::{Read, Write};
use crate::session::Session;

/// A server has one database, which stands for the organisation.
const ORGANIZATION: &str = "memory";

#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    vec![
        route(Write, "POST /v3/documents", "Add a document, or append to one", documents::add),
        route(Write, "POST /v3/documents/batch", "Add several documents", documents::batch),
        route(Write, "POST /v3/documents/file", "Add a file", documents::upload),
        route(Read, "POST /v3/documents/list", "List documents", documents::list),
        route(Read, "POST /v3/documents/documents", "List documents with their memories", documents::with_memories),
        route(Read, "GET /v3/documents/processing", "List unfinished documents", documents::processing),
        route(Write, "DELETE /v3/documents/bulk", "Delete several documents for good", documents::delete_bulk),
        route(Read, "GET /v3/documents/{id}", "Get a document", documents::get),
        route(Write, "PATCH /v3/documents/{id}", "Update a document", documents::update),
        route(Write, "DELETE /v3/documents/{id}", "Delete a document for good", documents::delete)
            .answering(&[StatusCode::NO_CONTENT]),
        route(Read, "GET /v3/documents/{id}/chunks", "Get a document's chunks", documents::chunks),
        route(Read, "GET /v3/documents/{id}/file-url", "Not offered: files are not kept", documents::file_url)
            .answering(&[]),
        route(Write, "POST /v4/conversations", "Add a conversation, or its new turns", documents::conversation),
        route(Read, "POST /v3/search", "Search documents", search::documents),
        route(Read, "POST /v4/search", "Search memories", search::memories),
        route(Read, "POST /v4/profile", "Get the profile, and perhaps search", search::profile),
        route(Read, "POST /v4/profile/buckets", "Get the profile's buckets", tags::buckets),
        route(Write, "POST /v4/memories", "Add memories word for word", memories::create)
            .answering(&[StatusCode::CREATED]),
        route(Write, "PATCH /v4/memories", "Write a new version of a memory", memories::update),
        route(Write, "DELETE /v4/memories", "Forget by id or exact content", memories::forget),
        route(Read, "POST /v4/memories/list", "List memories with their history", memories::list),
        route(Write, "POST /v4/memories/forget-matching", "Forget a topic", memories::forget_matching),
        route(Read, "GET /v3/container-tags/list", "List containers", tags::list),
        route(Write, "POST /v3/container-tags/merge", "Merge containers", tags::merge)
            .answering(&[StatusCode::ACCEPTED]),
        route(Read, "GET /v3/container-tags/merge/{id}", "Get the state of a merge", tags::merge_state),
        route(Read, "GET /v3/container-tags/{tag}", "Get a container", tags::get),
        route(Write, "PATCH /v3/container-tags/{tag}", "Change a container's settings", tags::update),
        route(Write, "DELETE /v3/container-tags/{tag}", "Delete a container for good", tags::delete),
        route(Read, "GET /v3/container-tags/{tag}/inferred", "Get the review queue", tags::inferred),
        route(Write, "POST /v3/container-tags/{tag}/inferred/{id}/review", "Review an inference", tags::review),
        route(Read, "GET /v3/settings", "Get the database's settings", account::settings),
        route(Write, "PATCH /v3/settings", "Change the database's settings", account::update_settings),
        route(Write, "POST /v3/settings/reset", "Not offered: delete each container", account::reset).answering(&[]),
        route(Read, "POST /v3/settings/suggest-buckets", "Not offered", account::suggest_buckets).answering(&[]),
        route(Write, "POST /v3/auth/scoped-key", "Make a key for one container", account::create_key),
        route(Write, "DELETE /v3/auth/scoped-key/{id}", "Revoke a scoped key", account::revoke_key),
        route(Read, "GET /v3/session", "Describe the key in use", account::session),
    ]
}

/// What a request's `containerTag` and `containerTags` name between them.
fn named<'a>(tag: Option<&'a Tag>, tags: Option<&'a [Tag]>) -> Result<Vec<&'a str>> {
    let tags = tags.unwrap_or_default();
    if tag.is_some_and(|tag| !tags.is_empty() && !tags.contains(tag)) {
        return Err(Error::invalid("containerTag and containerTags disagree", "Give only one of them."));
    }
    let mut seen = std::collections::HashSet::new();
    Ok(tag.into_iter().chain(tags).map(|tag| tag.0.as_str()).filter(|name| seen.insert(*name)).collect())
}

/// The container that a write goes to.
fn only(session: &Session, names: &[&str]) -> Result<String> {
    if names.len() > 1 {
        names.iter().try_for_each(|name| session.container(Some(name)).map(drop))?;
        let instead = "A document lives in one container. Searches and lists may name several.";
        return Err(Error::unsupported("several container tags on one document", instead));
    }
    session.container(names.first().copied())
}
