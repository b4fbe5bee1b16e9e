//! A memory that a later one probably updates is still returned, but never ahead of that one.

use std::collections::HashMap;

use uuid::Uuid;

use super::visible::load;
use super::{Found, Request};
use crate::pg::Db;
use crate::store;

/// For each of these memories that is contested, the latest that contests it. A look at the past knows of none.
pub fn contests(db: &Db, container: &str, request: &Request, memories: &[Uuid]) -> HashMap<Uuid, Uuid> {
    if memories.is_empty() || request.lens.as_of.or(request.lens.known_at).is_some() {
        return HashMap::new();
    }
    store::verdicts::contests_of(db, container, memories).into_iter().collect()
}

/// Marks the rows of `found` that say a contested memory.
pub(super) fn mark(db: &Db, container: &str, request: &Request, found: &mut [Found]) {
    let said: Vec<Uuid> = found.iter().flat_map(|row| row.memories.clone()).collect();
    let contested = contests(db, container, request, &said);
    for row in found {
        row.contested = row.memories.iter().copied().filter(|id| contested.contains_key(id)).collect();
    }
}

/// Marks them too, and moves or adds the newer one in front of each.
pub(super) fn put_newer_first(db: &Db, container: &str, request: &Request, found: &mut Vec<Found>) {
    let mut asked: Vec<Uuid> = found.iter().flat_map(|row| row.memories.clone()).collect();
    let mut newer_of = HashMap::new();
    // The newer one may be contested in its turn.
    while !asked.is_empty() {
        let more = contests(db, container, request, &asked);
        asked =
            more.values().copied().filter(|newer| !more.contains_key(newer) && !newer_of.contains_key(newer)).collect();
        newer_of.extend(more);
    }
    let mut at = 0;
    while let Some(row) = found.get_mut(at).filter(|_| !newer_of.is_empty()) {
        let contest = row.memories.iter().find_map(|older| Some((*older, *newer_of.get(older)?)));
        let Some((older, newer)) = contest.filter(|(older, _)| !row.contested.contains(older)) else {
            at += 1;
            continue;
        };
        row.contested.push(older);
        let score = row.hit.score;
        let ahead = match found.iter().position(|other| other.memories.contains(&newer)) {
            Some(place) if place <= at => continue,
            Some(place) => Some(found.remove(place)),
            None => current(db, container, request, newer),
        };
        if let Some(mut ahead) = ahead {
            ahead.hit.score = score;
            found.insert(at, ahead);
        }
    }
}

fn current(db: &Db, container: &str, request: &Request, id: Uuid) -> Option<Found> {
    let ord = store::chains::memory(db, container, id).filter(|_| request.mode != memory_core::Mode::Documents)?.ord;
    load(db, container, request, ord).filter(|(state, _)| request.lens.shows(state)).map(|(_, found)| found)
}
