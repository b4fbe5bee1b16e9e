//! What a read leaves behind: the uses that keep memories strong, and the recall log.

use std::collections::BTreeMap;

use memory_core::Settings;
use uuid::Uuid;

use super::{Found, Request};
use crate::pg::{self, Db};
use crate::queries::search as sql;
use crate::write::new_id;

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
            db.run(&sql::RECORD_USE, &[&container, &request.lens.asked_at.max(pg::clock()), &memories]);
        }
    }
    if settings.log_recalls {
        let (ids, scores): (Vec<Uuid>, Vec<f64>) = found.iter().map(|found| (found.hit.id, found.hit.score)).unzip();
        // An empty use tells maintenance that there is a recall to delete one day.
        db.run(&sql::RECORD_USE, &[&request.container, &pg::clock(), &Vec::<Uuid>::new()]);
        let actor = pg::role_name(db.caller());
        db.run(
            &sql::LOG_RECALL,
            &[
                &request.container,
                &new_id(),
                &pg::clock(),
                &function,
                &actor,
                &Some(&request.query).filter(|query| !query.is_empty()),
                &request.request_id,
                &ids,
                &scores,
            ],
        );
    }
}
