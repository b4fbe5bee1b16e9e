//! The memories nearest to a stored one.

use memory_core::visibility::Lens;
use memory_core::{Mode, Result, Settings};
use uuid::Uuid;

use super::{Asking, ContainerStore, Encoded, Request, rank};
use crate::endpoints::Model;
use crate::pg::{self, Db};
use crate::store::{self, StoredMemory};

/// Best first, the forgotten and expired among them. It calls no endpoint.
pub fn nearest_memories(
    db: &Db,
    container: &str,
    settings: &Settings,
    to: &StoredMemory,
    k: usize,
    min_score: f64,
) -> Result<Vec<Uuid>> {
    let request = Request {
        container: container.to_owned(),
        query: to.memory.summary.content.clone(),
        k,
        mode: Mode::Memories,
        filter: None,
        min_score,
        also: Vec::new(),
        lens: Lens { include_forgotten: true, ..Lens::now(pg::now()) },
        related: false,
        rerank: false,
        rewrite: false,
        record_use: false,
        embedding: None,
        exact: false,
        request_id: None,
    };
    let model = Model::of(db, container, settings);
    let encoded = match model.endpoint {
        None => Encoded::text(db, &model, &request.query)?,
        Some(_) => {
            let vector =
                store::models::vectors(db, container, &[to.ord], model.id).pop().and_then(|(_, vector)| vector.0);
            Encoded { model: model.id, vector, tokens: None }
        }
    };
    let asking = Asking::default();
    let store = ContainerStore::new(db, container, &request, &asking, &encoded, settings, None);
    Ok(rank(store, &request, settings, &request.query, &encoded)?.iter().map(|found| found.hit.id).collect())
}
