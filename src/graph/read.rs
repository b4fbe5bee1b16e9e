//! Walking the graph.

use std::collections::HashSet;

use memory_core::Time;
use memory_evolve::names::relation_key;

use super::lookup;
use crate::pg::{CopiedRow, Db};
use crate::store::{self, ValidEdge};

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
    let mut take = |edge: ValidEdge| {
        let identity = match edge.memory_id {
            Some(_) => [edge.source_id, edge.relation, edge.target_id],
            None => [edge.id, String::new(), String::new()],
        };
        if seen.insert(identity) {
            rows.push(edge.whole);
        }
    };
    let Some(entity) = entity else {
        store::edges::valid(db, container, relation.as_deref(), at).into_iter().for_each(take);
        return rows;
    };
    let mut frontier: Vec<String> = lookup(db, container, entity).into_iter().map(|name| name.entity).collect();
    let mut reached: HashSet<String> = frontier.iter().cloned().collect();
    for _ in 0..depth {
        for edge in store::edges::valid_around(db, container, relation.as_deref(), at, &std::mem::take(&mut frontier)) {
            let ends = [edge.source_id.clone(), edge.target_id.clone()];
            frontier.extend(ends.into_iter().filter(|end| reached.insert(end.clone())));
            take(edge);
        }
    }
    rows
}
