//! Storing a saying without loading more of its chains than its neighbours.

use std::collections::{HashMap, HashSet};

use memory_core::Result;
use memory_core::chain::{Chains, Landmarks, Moment, Place, Saying, Shift, Spliced, splice};
use uuid::Uuid;

use super::{Writer, new_id};
use crate::pg::{self, Row};
use crate::queries::{chains as sql, save};
use crate::stored::{self, StoredMemory};

type Version = (StoredMemory, Place);

fn version(row: &Row) -> Version {
    (stored::memory(row), stored::place(row))
}

impl Writer<'_> {
    /// Returns the saying's memory, or nothing if the chains of `related` have to be replayed.
    pub(super) fn splice(&mut self, related: &[Uuid], saying: &Saying) -> Result<Option<Uuid>> {
        let (db, container, from) = (self.db, &self.container, saying.moment());
        let (mut near, mut chains, mut before) = (Chains::default(), Vec::new(), HashMap::new());
        for root in db.column::<Uuid>(&sql::ROOTS, &[container, &related]) {
            let marks = db.all(&sql::LANDMARKS, &[container, &root, &from.at, &from.seq], version);
            let next = marks.iter().find(|(_, place)| place.first > from);
            // Whatever was retired before the head was first said is out of reach of a saying that comes last.
            let start = match next {
                Some(_) => marks.first().map(|(_, place)| place.first),
                None => db.first(&sql::HEAD, &[container, &root], |row| stored::place(row).first),
            };
            let Some(start) = start else { return Ok(None) };
            let live = self.live_at(root, start, from, related);
            let ids: Vec<Uuid> = live.iter().map(|(_, place)| place.id).collect();
            near.sayings.extend(db.all(&sql::SAYINGS_OF, &[container, &ids], stored::saying));
            near.sayings.extend(
                next.and_then(|(_, next)| db.first(&sql::SAYING, &[container, &next.first.seq], stored::saying)),
            );
            for (stored, place) in live.into_iter().chain(next.cloned()) {
                near.memories.push(stored.memory.clone());
                near.places.push(place);
                before.insert(stored.memory.id, stored);
            }
            chains.push(Landmarks(marks.into_iter().map(|(_, place)| place).collect()));
        }
        near.memories.sort_by_key(|memory| memory.first);
        near.sayings.push(saying.clone());

        let Some(Spliced { replayed, shift }) = splice(&near, &chains, pg::now(), &mut self.judge, &mut new_id) else {
            return Ok(None);
        };
        if let Some(Shift { root, span, step }) = shift {
            let (first, last) = span.into_inner();
            db.run(&save::SHIFT, &[&self.container, &root, &first.at, &first.seq, &last.at, &last.seq, &step]);
        }
        self.save(&near, &before, &replayed)?;
        Ok(Some(replayed.homes[&saying.seq]))
    }

    /// The versions that were current or said again at `from`, and those of `related` that lost to one of them.
    fn live_at(&self, root: Uuid, start: Moment, from: Moment, related: &[Uuid]) -> Vec<Version> {
        let values: [&dyn pg::ToSql; 7] =
            [&self.container, &root, &from.at, &from.seq, &start.at, &start.seq, &related];
        let mut found = self.db.all(&sql::LIVE_AT, &values, version);
        let ids: HashSet<Uuid> = found.iter().map(|(_, place)| place.id).collect();
        found.retain(|(StoredMemory { memory, .. }, _)| {
            memory.summary.last_said_at > from.at || memory.lost_to().is_none_or(|victor| ids.contains(&victor))
        });
        found
    }
}
