//! The graph's records in an export. What memories state is not among them: importing the memories makes it again.

use memory_core::{Error, Json, Result, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::IMPORT_HINT;
use crate::graph::{self, lookup};
use crate::store;
use crate::write::{self, Writer};

#[derive(Deserialize)]
struct NameRecord {
    id: String,
    entity_id: String,
    name: String,
    joined_by: Option<String>,
}

#[derive(Deserialize)]
struct EdgeRecord {
    id: String,
    hit_id: Option<Uuid>,
}

/// Returns whether the record added anything.
pub(super) fn import_name(writer: &mut Writer, json: &Json) -> Result<bool> {
    let (db, container) = (writer.db, writer.container);
    let NameRecord { id, entity_id, name, joined_by } = json.parse("name")?;
    limits::name("name", &name)?;
    write::flush_graph(writer);
    let mut is_new = store::names::import(db, container, json, &memory_evolve::names::name_key(&name)) > 0;
    let is_entity =
        |id: &str| lookup(db, container, id).first().is_some_and(|found| found.id == id && found.entity == id);
    if id != entity_id && is_entity(&id) && is_entity(&entity_id) {
        is_new |= store::names::join(db, container, &entity_id, &id, joined_by.as_deref()) > 0;
    }
    writer.changes.graph += i64::from(is_new);
    Ok(is_new)
}

/// An edge whose id another has taken gets a longer one.
pub(super) fn import_edge(writer: &mut Writer, json: &Json) -> Result<bool> {
    let (db, container) = (writer.db, writer.container);
    let EdgeRecord { id, hit_id } = json.parse("edge")?;
    write::flush_graph(writer);
    let Some(hit_id) = hit_id else { return Ok(store::edges::import_end(db, container, json) > 0) };
    let longer = format!("{}~{hit_id}", &id[..id.floor_char_boundary(200)]);
    for id in [id, longer] {
        match store::edges::stored(db, container, &id).map(|(_, hit_id, _)| hit_id) {
            Some(known) if known == Some(hit_id) => break,
            Some(_) => continue,
            None => {}
        }
        let (content, said_at, _) = store::edges::import(db, container, json, &id, writer.index.next_ord())
            .ok_or_else(|| {
                Error::invalid(format!("edge \"{id}\" is incomplete, or comes before its entities"), IMPORT_HINT)
            })?;
        limits::time("valid_from", Some(said_at))?;
        graph::index_edge(writer, &content, said_at)?;
        writer.changes.graph += 1;
        writer.changes.may_fade = true;
        return Ok(true);
    }
    Ok(false)
}
