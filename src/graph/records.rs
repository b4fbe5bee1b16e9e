//! Loading edges that are given as JSON.

use memory_core::{Access, Json, Result};

use super::EdgeRecord;
use crate::access;
use crate::pg::Db;
use crate::write::Writer;

/// `number` is its place in the caller's array.
pub fn parse_record(number: usize, json: &Json) -> Result<EdgeRecord> {
    json.parse_object("edge").map_err(|error| error.about(format_args!("edge {number}")))
}

/// Returns their ids, in order.
pub fn add_records(db: &Db, container: &str, edges: Vec<(usize, Json)>) -> Result<Vec<String>> {
    let records = edges.iter().map(|(number, json)| parse_record(*number, json)).collect::<Result<Vec<_>>>()?;
    Writer::run(db, container, &access::container(db, container, Access::Write)?, |writer| {
        let edge =
            |((number, json), record): ((usize, Json), EdgeRecord)| (Some(number), record.into_edge(json, writer));
        let edges: Vec<_> = edges.into_iter().zip(records).map(edge).collect();
        writer.add_edges(edges)
    })
}
