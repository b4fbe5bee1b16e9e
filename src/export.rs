//! A container as the records of an export file. docs/transfer.md describes the format.

use memory_core::Json;
use serde_json::json;
use uuid::Uuid;

use crate::pg::Db;
use crate::queries::export as sql;

pub const FORMAT: &str = "memory";
pub const VERSION: u64 = 1;

pub fn records(db: &Db, container: &str, emit: &mut dyn FnMut(Json)) {
    emit(Json::of(&json!({"type": "header", "format": FORMAT, "version": VERSION, "container": container})));
    db.column(&sql::SETTINGS, &[&container]).into_iter().for_each(&mut *emit);
    for (ids, record) in [(&sql::DOCUMENT_IDS, &sql::DOCUMENT), (&sql::ROOT_IDS, &sql::CHAIN)] {
        for id in db.column::<Uuid>(ids, &[&container]) {
            db.column(record, &[&container, &id]).into_iter().for_each(&mut *emit);
        }
    }
    for records in crate::graph::RECORDS.into_iter().chain([&sql::REST]) {
        db.column(records, &[&container]).into_iter().for_each(&mut *emit);
    }
}
