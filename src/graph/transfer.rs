//! The graph's records in an export. What memories state is not among them: importing the memories makes it again.

use memory_core::{Error, Importance, Json, Result, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::lookup;
use crate::pg::{Query, Row};
use crate::queries::{derived, edges, names};
use crate::write::{IMPORT_HINT, Writer};

/// Exported after the chains, in this order.
pub static RECORDS: [&Query; 3] = [&names::EXPORT, &edges::EXPORT, &derived::EXPORT_REFUSALS];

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

impl Writer<'_> {
    /// Returns whether the record added anything.
    pub fn import_name(&mut self, json: &Json) -> Result<bool> {
        let (db, container) = (self.db, self.container);
        let NameRecord { id, entity_id, name, joined_by } = json.parse("name")?;
        limits::name("name", &name)?;
        self.flush_graph();
        let mut is_new = db.run(&names::IMPORT, &[&container, json]) > 0;
        let is_entity =
            |id: &str| lookup(db, container, id).first().is_some_and(|found| found.id == id && found.entity == id);
        if id != entity_id && is_entity(&id) && is_entity(&entity_id) {
            is_new |= db.run(&names::JOIN, &[&container, &entity_id, &id, &joined_by]) > 0;
        }
        self.changes.graph += i64::from(is_new);
        Ok(is_new)
    }

    /// An edge whose id another has taken gets a longer one.
    pub fn import_edge(&mut self, json: &Json) -> Result<bool> {
        let (db, container) = (self.db, self.container);
        let EdgeRecord { id, hit_id } = json.parse("edge")?;
        self.flush_graph();
        let Some(hit_id) = hit_id else { return Ok(db.run(&edges::IMPORT_END, &[&container, json]) > 0) };
        let longer = format!("{}~{hit_id}", &id[..id.floor_char_boundary(200)]);
        for id in [id, longer] {
            match db.first(&edges::STORED, &[&container, &id], |row| row.get::<Option<Uuid>>(c"hit_id")) {
                Some(known) if known == Some(hit_id) => break,
                Some(_) => continue,
                None => {}
            }
            let read =
                |row: &Row| (row.get::<String>(c"content"), row.get(c"said_at"), row.get::<Importance>(c"importance"));
            let (content, said_at, _) =
                db.first(&edges::IMPORT, &[&container, json, &id, &self.next_ord()], read).ok_or_else(|| {
                    Error::invalid(format!("edge \"{id}\" is incomplete, or comes before its entities"), IMPORT_HINT)
                })?;
            limits::time("valid_from", Some(said_at))?;
            self.index_edge(&content, said_at)?;
            self.changes.graph += 1;
            self.changes.may_fade = true;
            return Ok(true);
        }
        Ok(false)
    }
}
