//! What a read leaves behind: the uses that keep memories strong, and the recall log.

use std::collections::BTreeMap;

use memory_core::Settings;
use uuid::Uuid;

use super::{Found, Request};
use crate::pg::{self, Db};
use crate::store::{self, Recall};

/// Only appends, so it waits for nobody. Does nothing where it cannot write.
pub fn record_read(db: &Db, function: &str, request: &Request, settings: &Settings, found: &[Found]) {
    if pg::is_read_only() {
        return;
    }
    if request.record_use {
        let mut used: BTreeMap<&str, Vec<Uuid>> = BTreeMap::new();
        for Found { hit, memories, .. } in found.iter().filter(|found| !found.memories.is_empty()) {
            used.entry(&hit.container).or_default().extend(memories);
        }
        for (container, memories) in used {
            store::search::record_use(db, container, request.lens.asked_at.max(pg::clock()), &memories);
        }
    }
    if settings.log_recalls {
        let (ids, scores): (Vec<Uuid>, Vec<f64>) = found.iter().map(|found| (found.hit.id, found.hit.score)).unzip();
        // An empty use tells maintenance that there is a recall to delete one day.
        store::search::record_use(db, &request.container, pg::clock(), &[]);
        let query = settings.without_secrets(&request.query);
        let recall = Recall {
            id: store::new_id(),
            at: pg::clock(),
            function,
            actor: pg::role_name(db.caller()),
            query: Some(&*query).filter(|query| !query.is_empty()),
            request_id: request.request_id.as_deref(),
            ids,
            scores,
        };
        store::search::log_recall(db, &request.container, &recall);
    }
}
