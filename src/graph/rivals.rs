//! Conflicts between edges of a single-valued relation.

use std::collections::{BTreeSet, HashSet};

use memory_core::Time;
use memory_evolve::rivalry::{End, Rival, exclusive_end, resolve};
use uuid::Uuid;

use crate::write::Writer;
use crate::{pg, store};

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

/// The relation, end and entity at which such an edge can have rivals.
pub(super) fn contest(
    writer: &Writer,
    relation: String,
    source: String,
    target: String,
) -> Option<(String, End, String)> {
    let end = exclusive_end(&relation, writer.settings())?;
    Some((relation, end, if end == End::Source { source } else { target }))
}

pub(super) fn contest_of(writer: &Writer, id: &str) -> Option<(String, End, String)> {
    let edge = store::edges::dated(writer.db, writer.container, id)?;
    contest(writer, edge.relation, edge.source_id, edge.target_id)
}

/// Settles every conflict that a loaded edge is part of, and lifts the rulings that no longer apply.
pub fn settle_all_rivals(writer: &mut Writer) {
    let mut contests = BTreeSet::new();
    for (relation, source, target, is_ruled) in store::edges::contested(writer.db, writer.container) {
        let lapsed = is_ruled.then(|| (relation.clone(), End::Source, source.clone()));
        contests.extend(contest(writer, relation, source, target).or(lapsed));
    }
    contests.iter().for_each(|(relation, end, entity)| settle_rivals(writer, relation, *end, entity));
}

pub(super) fn settle_rivals(writer: &mut Writer, relation: &str, end: End, entity: &str) {
    let is_exclusive = exclusive_end(relation, writer.settings()).is_some();

    let (mut stored, mut rivals, mut hidden): (Vec<Contestant>, Vec<Rival>, HashSet<String>) = Default::default();
    for row in store::edges::rivals(writer.db, writer.container, relation, entity, end == End::Source) {
        if row.is_hidden {
            hidden.insert(row.id);
            continue;
        }
        let hit_id = row.hit_id;
        let other_end = if end == End::Source { row.target_id } else { row.source_id };
        rivals.push(Rival {
            value: if is_exclusive { other_end } else { String::new() },
            priority: row.priority,
            importance: row.importance,
            valid_from: row.given_from,
            valid_until: row.given_until,
            stored_at: row.created_at,
            is_stated: hit_id.is_none(),
        });
        let ruled = Ruled { from: row.ruled_from, until: row.ruled_until, by: row.superseded_by };
        let event_id = hit_id.or(row.memory_id).unwrap_or_default();
        stored.push(Contestant { id: row.id, event_id, ruled });
    }
    // Forgetting a winner does not revive what it ended.
    let is_final = |ruled: &Ruled| ruled.by.as_ref().is_some_and(|winner| hidden.contains(winner));
    for (rival, Contestant { ruled, .. }) in rivals.iter_mut().zip(&stored).filter(|(_, own)| is_final(&own.ruled)) {
        (rival.valid_from, rival.valid_until) = (ruled.from.or(rival.valid_from), ruled.until.or(rival.valid_until));
    }
    for (ruling, Contestant { id, event_id, ruled }) in resolve(&rivals, &mut pg::poll).into_iter().zip(&stored) {
        let after = if is_final(ruled) {
            Ruled { from: ruling.from.or(ruled.from), until: ruling.until.or(ruled.until), by: ruled.by.clone() }
        } else {
            Ruled { from: ruling.from, until: ruling.until, by: ruling.by.map(|winner| stored[winner].id.clone()) }
        };
        if after != *ruled {
            store::edges::rule(writer.db, writer.container, id, after.from, after.until, after.by.as_deref());
            if let Some(winner) = ruling.by.filter(|_| after.by != ruled.by) {
                let description = "An edge gave way to one of higher priority, or to a later one.";
                writer.log("conflict", description, None, &[*event_id, stored[winner].event_id]);
            }
        }
    }
}
