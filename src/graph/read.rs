//! Reading edges: by walking the graph, and as results of a search.

use std::collections::HashSet;

use memory_core::visibility::Lens;
use memory_core::{Settings, Time};
use memory_evolve::names::relation_key;
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::lookup;
use crate::pg::{CopiedRow, Db, Row};
use crate::queries::edges as sql;
use crate::search::Hit;

/// The edges that hold at `at`: all of them, or those within `depth` steps of an entity in either direction.
pub fn edges_at(
    db: &Db,
    container: &str,
    entity: Option<&str>,
    relation_type: Option<&str>,
    at: Time,
    depth: usize,
) -> Vec<CopiedRow> {
    let relation = relation_type.map(relation_key);
    let (mut rows, mut seen) = (Vec::new(), HashSet::new());
    // Several memories can state one relation. The earliest stands for them.
    let mut take = |row: &Row| {
        let columns = match row.get::<Option<Uuid>>(c"memory_id") {
            Some(_) => [c"source_id", c"relation", c"target_id"].map(|column| row.get(column)),
            None => [row.get(c"id"), String::new(), String::new()],
        };
        if seen.insert(columns) {
            rows.push(row.copy());
        }
    };
    let Some(entity) = entity else {
        db.each(&sql::VALID, &[&container, &relation, &at], take);
        return rows;
    };
    let mut frontier: Vec<String> = lookup(db, container, entity).into_iter().map(|name| name.entity).collect();
    let mut reached: HashSet<String> = frontier.iter().cloned().collect();
    for _ in 0..depth {
        db.each(&sql::VALID_AROUND, &[&container, &relation, &at, &std::mem::take(&mut frontier)], |row| {
            take(row);
            let ends = [c"source_id", c"target_id"].map(|end| row.get::<String>(end));
            frontier.extend(ends.into_iter().filter(|end| reached.insert(end.clone())));
        });
    }
    rows
}

/// A loaded edge that a search may return.
pub struct SearchedEdge {
    pub ord: u32,
    pub hit: Hit,
    pub weight: f32,
}

impl SearchedEdge {
    /// Those among `ords` that hold at the time that the lens asks about.
    pub fn load(
        db: &Db,
        container: &str,
        ords: &[u32],
        lens: &Lens,
        settings: &Settings,
        now: Time,
    ) -> Vec<SearchedEdge> {
        let read = |row: &Row| {
            let (from, until): (Option<Time>, Option<Time>) = (row.get(c"valid_from"), row.get(c"valid_until"));
            let (at, created_at) = (lens.moment(), row.get::<Time>(c"created_at"));
            let forgotten_at: Option<Time> = row.get(c"forgotten_at");
            let is_forgotten = forgotten_at.is_some_and(|since| lens.known_at.is_none_or(|known_at| since <= known_at));
            let is_shown = from.is_none_or(|from| from <= at)
                && until.is_none_or(|until| at <= until)
                && lens.known_at.is_none_or(|known_at| created_at <= known_at)
                && (lens.include_forgotten || !is_forgotten);
            is_shown.then(|| SearchedEdge {
                ord: row.get(c"ord"),
                weight: vitals(row).search_weight(settings, now, false),
                hit: Hit {
                    container: container.to_owned(),
                    id: row.get(c"hit_id"),
                    hit: "edge",
                    content: row.get(c"content"),
                    score: 0.0,
                    source: None,
                    document_id: None,
                    custom_id: row.get(c"id"),
                    message_id: None,
                    said_at: from.unwrap_or(created_at),
                    event_at: from,
                    is_latest: until.is_none_or(|until| now <= until),
                    is_inference: false,
                    is_forgotten,
                    metadata: row.get(c"properties"),
                    related: None,
                },
            })
        };
        db.all(&sql::SEARCHED, &[&container, &ords], read).into_iter().flatten().collect()
    }
}

/// Of a loaded edge.
pub fn vitals(row: &Row) -> Vitals {
    Vitals {
        level: row.get(c"importance"),
        is_static: false,
        sources: 1,
        last_used: row.get(c"used_at"),
        uses: row.get(c"uses"),
        hub: row.get(c"hub"),
    }
}
