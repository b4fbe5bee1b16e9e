//! Supermemory's current API: `/ns/…`, `/namespaces` and `/organization`.

mod documents;
mod memories;
mod namespaces;
mod search;
mod shapes;

use axum::http::StatusCode;

use super::route::{Route, route};
use crate::keys::Access::{Read, Write};

#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    vec![
        route(Write, "POST /ns/{namespace}/document", "Add a document, or append to one", documents::add),
        route(Write, "POST /ns/{namespace}/document/batch", "Add several documents", documents::batch),
        route(Write, "POST /ns/{namespace}/document/file", "Add a file", documents::upload),
        route(Write, "POST /ns/{namespace}/document/file/{*id}", "Replace with a file", documents::replace_file),
        route(Write, "PATCH /ns/{namespace}/document/file/{*id}", "Update from a file", documents::update_file),
        route(Read, "GET /ns/{namespace}/document/{*id}", "Get a document", documents::get),
        route(Write, "PATCH /ns/{namespace}/document/{*id}", "Update a document", documents::update),
        route(Write, "DELETE /ns/{namespace}/document", "Delete documents for good", documents::delete),
        route(Read, "POST /ns/{namespace}/list/{type}", "List documents, chunks or memories", documents::list),
        route(Read, "POST /ns/{namespace}/list/documents/memory-counts", "Count memories", documents::memory_counts),
        route(Read, "POST /ns/{namespace}/search", "Search", search::search),
        route(Read, "POST /ns/{namespace}/profile", "Get the profile", search::profile),
        route(Read, "GET /ns/{namespace}/profile/buckets", "Get the profile's buckets", namespaces::buckets),
        route(Write, "PUT /ns/{namespace}/profile/buckets", "Add or change buckets", namespaces::set_buckets),
        route(Write, "DELETE /ns/{namespace}/profile/buckets", "Remove buckets", namespaces::delete_buckets),
        route(Read, "GET /ns/{namespace}/memories/{id}", "Get a memory", memories::get),
        route(Write, "DELETE /ns/{namespace}/memories", "Forget by id", memories::forget),
        route(Write, "DELETE /ns/{namespace}/memories/semantic", "Forget a topic", memories::forget_matching),
        route(Read, "GET /ns", "List namespaces", namespaces::list),
        route(Read, "GET /namespaces", "List namespaces", namespaces::list),
        route(Read, "GET /ns/{namespace}", "Get a namespace", namespaces::get),
        route(Write, "PATCH /ns/{namespace}", "Set a namespace's context", namespaces::update),
        route(Write, "DELETE /ns/{namespace}", "Delete a namespace, or move it into another", namespaces::delete)
            .answering(&[StatusCode::OK, StatusCode::ACCEPTED]),
        route(Read, "GET /organization", "Get the database's context", namespaces::organization),
        route(Write, "PATCH /organization", "Set the database's context", namespaces::update_organization),
    ]
}
