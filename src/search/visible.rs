//! Whether a read may see a memory, given its row.

use memory_core::Json;
use memory_core::filter::Filter;
use memory_core::visibility::{Lens, Standing, State};
use uuid::Uuid;

use super::Hit;
use crate::pg::{Db, Row};
use crate::queries::search as sql;
use crate::stored;

/// Whether a memory passes the filter. One that was said several times does if any of its sources does.
pub fn passes(db: &Db, container: &str, filter: Option<&Filter>, row: &Row) -> bool {
    let Some(filter) = filter else { return true };
    let sources = || db.column::<Json>(&sql::SOURCE_METADATA, &[&container, &row.get::<Uuid>(c"id")]);
    filter.matches(&row.get(c"metadata"))
        || (row.get::<u32>(c"source_count") > 1 && sources().iter().any(|metadata| filter.matches(metadata)))
}

/// A memory's state as the lens sees it: for `known_at`, the one believed then, if it was known at all.
pub fn believed(db: &Db, container: &str, lens: &Lens, row: &Row) -> Option<State> {
    match lens.known_at {
        Some(at) if at < row.get(c"known_from") => {
            db.first(&sql::PAST_STATE, &[&container, &row.get::<Uuid>(c"id"), &at], stored::state)
        }
        _ => Some(stored::state(row)),
    }
}

/// A memory as a result, without a score.
pub fn memory_hit(container: &str, lens: &Lens, state: &State, row: &Row) -> Hit {
    Hit {
        container: container.to_owned(),
        id: row.get(c"id"),
        hit: "memory",
        content: row.get(c"content"),
        score: 0.0,
        source: row.get(c"source"),
        document_id: row.get(c"document_id"),
        custom_id: row.get(c"custom_id"),
        message_id: row.get(c"message_id"),
        said_at: row.get(c"said_at"),
        event_at: row.get(c"event_at"),
        is_latest: state.is_latest,
        is_inference: row.get(c"is_inference"),
        is_forgotten: lens.standing(state) != Standing::Current,
        metadata: row.get(c"metadata"),
        related: None,
    }
}
