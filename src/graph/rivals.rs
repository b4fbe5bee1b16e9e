//! Conflicts between edges of a single-valued relation.

use std::collections::{BTreeSet, HashSet};

use memory_core::Time;
use memory_evolve::rivalry::{End, Rival, exclusive_end, resolve};
use uuid::Uuid;

use crate::pg::{self, Row};
use crate::queries::edges as sql;
use crate::write::Writer;

/// What conflicts have left of an edge's period, and the edge that it gave way to.
#[derive(Clone, PartialEq)]
struct Ruled {
    from: Option<Time>,
    until: Option<Time>,
    by: Option<String>,
}

struct Contestant {
    id: String,
    event_id: Uuid,
    ruled: Ruled,
}

impl Writer<'_> {
    /// The relation, end and entity at which such an edge can have rivals.
    pub(super) fn contest(&self, relation: String, source: String, target: String) -> Option<(String, End, String)> {
        let end = exclusive_end(&relation, self.settings())?;
        Some((relation, end, if end == End::Source { source } else { target }))
    }

    pub(super) fn contest_of(&self, id: &str) -> Option<(String, End, String)> {
        let read = |row: &Row| self.contest(row.get(c"relation"), row.get(c"source_id"), row.get(c"target_id"));
        self.db.first(&sql::DATED, &[&self.container, &id], read).flatten()
    }

    /// Settles every conflict that a loaded edge is part of, and lifts the rulings that no longer apply.
    pub fn settle_all_rivals(&mut self) {
        let mut contests = BTreeSet::new();
        self.db.each(&sql::CONTESTED, &[&self.container], |row| {
            let (relation, source): (String, String) = (row.get(c"relation"), row.get(c"source_id"));
            let lapsed = row.get::<bool>(c"is_ruled").then(|| (relation.clone(), End::Source, source.clone()));
            contests.extend(self.contest(relation, source, row.get(c"target_id")).or(lapsed));
        });
        contests.iter().for_each(|(relation, end, entity)| self.settle_rivals(relation, *end, entity));
    }

    pub(super) fn settle_rivals(&mut self, relation: &str, end: End, entity: &str) {
        let is_exclusive = exclusive_end(relation, self.settings()).is_some();
        let other_end = if end == End::Source { c"target_id" } else { c"source_id" };
        let (mut stored, mut rivals, mut hidden): (Vec<Contestant>, Vec<Rival>, HashSet<String>) = Default::default();
        self.db.each(&sql::RIVALS, &[&self.container, &relation, &entity, &(end == End::Source)], |row| {
            if row.get(c"is_hidden") {
                hidden.insert(row.get(c"id"));
                return;
            }
            let hit_id: Option<Uuid> = row.get(c"hit_id");
            rivals.push(Rival {
                value: if is_exclusive { row.get(other_end) } else { String::new() },
                priority: row.get(c"priority"),
                importance: row.get(c"importance"),
                valid_from: row.get(c"given_from"),
                valid_until: row.get(c"given_until"),
                stored_at: row.get(c"created_at"),
                is_stated: hit_id.is_none(),
            });
            let ruled =
                Ruled { from: row.get(c"ruled_from"), until: row.get(c"ruled_until"), by: row.get(c"superseded_by") };
            let event_id = hit_id.or(row.get(c"memory_id")).unwrap_or_default();
            stored.push(Contestant { id: row.get(c"id"), event_id, ruled });
        });
        // Forgetting a winner does not revive what it ended.
        let is_final = |ruled: &Ruled| ruled.by.as_ref().is_some_and(|winner| hidden.contains(winner));
        for (rival, Contestant { ruled, .. }) in rivals.iter_mut().zip(&stored).filter(|(_, own)| is_final(&own.ruled))
        {
            (rival.valid_from, rival.valid_until) =
                (ruled.from.or(rival.valid_from), ruled.until.or(rival.valid_until));
        }
        for (ruling, Contestant { id, event_id, ruled }) in resolve(&rivals, &mut pg::poll).into_iter().zip(&stored) {
            let after = if is_final(ruled) {
                Ruled { from: ruling.from.or(ruled.from), until: ruling.until.or(ruled.until), by: ruled.by.clone() }
            } else {
                Ruled { from: ruling.from, until: ruling.until, by: ruling.by.map(|winner| stored[winner].id.clone()) }
            };
            if after != *ruled {
                self.db.run(&sql::RULE, &[&self.container, id, &after.from, &after.until, &after.by]);
                if let Some(winner) = ruling.by.filter(|_| after.by != ruled.by) {
                    let description = "An edge gave way to one of higher priority, or to a later one.";
                    self.log("conflict", description, None, &[*event_id, stored[winner].event_id]);
                }
            }
        }
    }
}
