//! Storing a saying without loading more of its chains than its neighbours.

use std::collections::{HashMap, HashSet};

use memory_core::Result;
use memory_core::chain::{self, Chains, Landmarks, Moment, Place, Saying, Shift, Spliced};
use uuid::Uuid;

use super::Writer;
use super::save::save;
use crate::pg;
use crate::store::{self, StoredMemory};

type Version = (StoredMemory, Place);

fn version(stored: StoredMemory) -> Version {
    let place = stored.place();
    (stored, place)
}

/// Returns the saying's memory, or nothing if the chains of `related` have to be replayed.
pub(super) fn splice(writer: &mut Writer, related: &[Uuid], saying: &Saying) -> Result<Option<Uuid>> {
    let (db, container, from) = (writer.db, writer.container, saying.moment());
    let (mut near, mut chains, mut before) = (Chains::default(), Vec::new(), HashMap::new());
    for root in store::chains::roots(db, container, related) {
        let marks: Vec<Version> =
            store::chains::landmarks(db, container, root, from.at, from.seq).into_iter().map(version).collect();
        let next = marks.iter().find(|(_, place)| place.first > from);
        // Whatever was retired before the head was first said is out of reach of a saying that comes last.
        let start = match next {
            Some(_) => marks.first().map(|(_, place)| place.first),
            None => store::chains::head(db, container, root).map(|head| head.memory.first),
        };
        let Some(start) = start else { return Ok(None) };
        let live = live_at(writer, root, start, from, related);
        let ids: Vec<Uuid> = live.iter().map(|(_, place)| place.id).collect();
        near.sayings.extend(store::chains::sayings_of(db, container, &ids));
        near.sayings.extend(next.and_then(|(_, next)| store::chains::saying(db, container, next.first.seq)));
        for (stored, place) in live.into_iter().chain(next.cloned()) {
            near.memories.push(stored.memory.clone());
            near.places.push(place);
            before.insert(stored.memory.id, stored);
        }
        chains.push(Landmarks(marks.into_iter().map(|(_, place)| place).collect()));
    }
    near.memories.sort_by_key(|memory| memory.first);
    near.sayings.push(saying.clone());

    let Some(Spliced { replayed, shift }) =
        chain::splice(&near, &chains, pg::now(), &mut writer.judge, &mut store::new_id)
    else {
        return Ok(None);
    };
    if let Some(Shift { root, span, step }) = shift {
        let (first, last) = span.into_inner();
        store::save::shift(db, container, root, first, last, step);
    }
    save(writer, &near, &before, &replayed)?;
    Ok(Some(replayed.homes[&saying.seq]))
}

/// The versions that were current or said again at `from`, and those of `related` that lost to one of them.
fn live_at(writer: &Writer, root: Uuid, start: Moment, from: Moment, related: &[Uuid]) -> Vec<Version> {
    let found =
        store::chains::live_at(writer.db, writer.container, root, from.at, from.seq, start.at, start.seq, related);
    let mut found: Vec<Version> = found.into_iter().map(version).collect();
    let ids: HashSet<Uuid> = found.iter().map(|(_, place)| place.id).collect();
    found.retain(|(StoredMemory { memory, .. }, _)| {
        memory.summary.last_said_at > from.at || memory.lost_to().is_none_or(|victor| ids.contains(&victor))
    });
    found
}
