//! Edges that callers loaded, as results of a search.

use memory_core::Time;
use memory_core::visibility::Lens;

use super::Hit;
use crate::store::FoundEdge;

/// `None` unless the edge holds at the time that the lens asks about.
pub fn edge_hit(container: &str, edge: FoundEdge, lens: &Lens, now: Time) -> Option<Hit> {
    let FoundEdge { valid_from: from, valid_until: until, created_at, forgotten_at, .. } = edge;
    let is_forgotten = forgotten_at.is_some_and(|since| lens.known_at.is_none_or(|known_at| since <= known_at));
    let is_shown = from.is_none_or(|from| from <= lens.moment())
        && until.is_none_or(|until| lens.moment() <= until)
        && lens.known_at.is_none_or(|known_at| created_at <= known_at)
        && (lens.include_forgotten || !is_forgotten);
    is_shown.then(|| Hit {
        container: container.to_owned(),
        id: edge.hit_id,
        hit: "edge",
        content: edge.content,
        score: 0.0,
        source: None,
        document_id: None,
        custom_id: Some(edge.id),
        message_id: None,
        said_at: from.unwrap_or(created_at),
        event_at: from,
        is_latest: until.is_none_or(|until| now <= until),
        is_inference: false,
        is_forgotten,
        metadata: edge.properties,
        related: None,
        valid_from: from,
        valid_until: until,
    })
}
