//! What a read leaves behind: the uses that keep memories strong, and the recall log.

use std::collections::{BTreeMap, BTreeSet};

use memory_core::{Result, Settings};
use uuid::Uuid;

use super::{Found, Request};
use crate::access;
use crate::pg::{self, Db};
use crate::store::{self, Recall};

/// Only appends, so it waits for nobody. Does nothing where it cannot write.
pub fn record_read(db: &Db, function: &str, request: &Request, settings: &Settings, found: &[Found]) {
    if pg::is_read_only() {
        return;
    }
    record_uses(db, request, found);
    if settings.log_recalls {
        log_recall(db, &request.container, function, request, &settings.without_secrets(&request.query), found.iter());
    }
}

/// Each container logs its own hits. It is not told the query, which may be about any of the others.
pub(super) fn record_read_across(db: &Db, request: &Request, found: &[Found]) -> Result<()> {
    if pg::is_read_only() {
        return Ok(());
    }
    record_uses(db, request, found);
    for container in BTreeSet::from_iter(found.iter().map(|found| &found.hit.container)) {
        if access::settings(db, container)?.log_recalls {
            let own = found.iter().filter(|found| found.hit.container == *container);
            log_recall(db, container, "mem_search", request, "", own);
        }
    }
    Ok(())
}

fn record_uses(db: &Db, request: &Request, found: &[Found]) {
    let mut used: BTreeMap<&str, Vec<Uuid>> = BTreeMap::new();
    for Found { hit, memories, .. } in found.iter().filter(|found| request.record_use && !found.memories.is_empty()) {
        used.entry(&hit.container).or_default().extend(memories);
    }
    for (container, memories) in used {
        store::search::record_use(db, container, request.lens.asked_at.max(pg::clock()), &memories);
    }
}

fn log_recall<'a>(
    db: &Db,
    container: &str,
    function: &str,
    request: &Request,
    query: &str,
    found: impl Iterator<Item = &'a Found>,
) {
    let (ids, scores): (Vec<Uuid>, Vec<f64>) = found.map(|found| (found.hit.id, found.hit.score)).unzip();
    // An empty use tells maintenance that there is a recall to delete one day.
    store::search::record_use(db, container, pg::clock(), &[]);
    let recall = Recall {
        id: store::new_id(),
        at: pg::clock(),
        function,
        actor: pg::role_name(db.caller()),
        query: Some(query).filter(|query| !query.is_empty()),
        request_id: request.request_id.as_deref(),
        ids,
        scores,
    };
    store::search::log_recall(db, container, &recall);
}
