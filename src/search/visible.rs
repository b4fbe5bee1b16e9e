//! Whether a read may see a memory.

use memory_core::filter::Filter;
use memory_core::visibility::{Lens, Standing, State};

use super::{Found, Hit, Request};
use crate::pg::Db;
use crate::store::{self, Belief, Labels, Shown, Source};

/// Whether a memory passes the filter. One that was said several times does if any of its sources does.
pub fn passes(db: &Db, container: &str, filter: Option<&Filter>, labels: &Labels) -> bool {
    filter.is_none_or(|filter| {
        filter.matches(&labels.metadata) || matching_source(db, container, filter, labels).is_some()
    })
}

pub fn matching_source(db: &Db, container: &str, filter: &Filter, labels: &Labels) -> Option<Source> {
    let sources = (labels.source_count > 1).then(|| store::search::sources(db, container, labels.id))?;
    sources.into_iter().find(|source| filter.matches(&source.metadata))
}

/// The memory if it passes the filter, as from a source that does.
pub fn filtered(db: &Db, container: &str, filter: Option<&Filter>, row: Shown) -> Option<Shown> {
    let Some(filter) = filter.filter(|filter| !filter.matches(&row.labels.metadata)) else { return Some(row) };
    let Source { metadata, source, document_id, custom_id, message_id, said_at } =
        matching_source(db, container, filter, &row.labels)?;
    Some(Shown {
        labels: Labels { metadata, ..row.labels },
        source,
        document_id,
        custom_id,
        message_id,
        said_at,
        ..row
    })
}

/// A memory's state as the lens sees it: for `known_at`, the one believed then, if it was known at all.
pub fn believed(db: &Db, container: &str, lens: &Lens, belief: &Belief) -> Option<State> {
    match lens.known_at {
        Some(at) if at < belief.known_from => store::search::past_state(db, container, belief.id, at),
        _ => Some(belief.state),
    }
}

/// A memory as a result, without a score.
pub fn found_memory(container: &str, lens: &Lens, state: &State, row: Shown) -> Found {
    let standing = lens.standing(state);
    let hit = Hit {
        container: container.to_owned(),
        id: row.belief.id,
        hit: "memory",
        content: row.content,
        score: 0.0,
        source: row.source,
        document_id: row.document_id,
        custom_id: row.custom_id,
        message_id: row.message_id,
        said_at: row.said_at,
        event_at: row.event_at,
        is_latest: state.is_latest,
        is_inference: row.is_inference,
        is_forgotten: matches!(standing, Standing::Expired | Standing::Forgotten(_)),
        metadata: row.labels.metadata,
        related: None,
        valid_from: Some(state.valid_from),
        valid_until: state.valid_until.or(state.forget_after.filter(|_| standing == Standing::Expired)),
    };
    Found { weight: Some(row.weight), ..Found::new(hit, vec![row.belief.id]) }
}

/// A memory that passes the request's filter, in whatever state it is.
pub fn load(db: &Db, container: &str, request: &Request, ord: u32) -> Option<(State, Found)> {
    let (shown, _) = store::search::memories(db, container, &[ord]).pop()?;
    let state = believed(db, container, &request.lens, &shown.belief)?;
    let shown = filtered(db, container, request.filter.as_ref(), shown)?;
    Some((state, found_memory(container, &request.lens, &state, shown)))
}
