//! The `related` column of a hit.

use memory_core::{Json, Time};
use serde::Serialize;
use uuid::Uuid;

use super::Request;
use super::visible::{believed, matching_source, passes};
use crate::pg::Db;
use crate::store;

const MOST_RELATED: usize = 20;

#[derive(Serialize)]
struct Related {
    id: Uuid,
    relation: String,
    /// `to` when that memory extends or derives from the hit, `from` when the hit does from it.
    direction: String,
    content: String,
    said_at: Time,
    metadata: Json,
}

/// The memories linked to any of `memories` that this read may see, newest first.
pub fn linked(db: &Db, container: &str, memories: &[Uuid], request: &Request) -> Json {
    let mut related: Vec<Related> = Vec::new();
    for mut row in store::search::linked(db, container, memories) {
        let id = row.belief.id;
        if related.len() < MOST_RELATED
            && !memories.contains(&id)
            && related.iter().all(|known| known.id != id)
            && believed(db, container, &request.lens, &row.belief).is_some_and(|state| request.lens.shows(&state))
            && passes(db, container, request.filter.as_ref(), &row.labels)
        {
            if let Some(filter) = request.filter.as_ref().filter(|filter| !filter.matches(&row.labels.metadata))
                && let Some(source) = matching_source(db, container, filter, &row.labels)
            {
                (row.labels.metadata, row.said_at) = (source.metadata, source.said_at);
            }
            related.push(Related {
                id,
                relation: row.relation,
                direction: row.direction,
                content: row.content,
                said_at: row.said_at,
                metadata: row.labels.metadata,
            });
        }
    }
    Json::of(&related)
}
