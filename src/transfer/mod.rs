//! Moving a container's contents: out, in, and into another. docs/transfer.md describes the format.

mod graph;
mod import;
mod merge;

use memory_core::Json;
use serde_json::json;

use crate::pg::Db;
use crate::store;

pub use import::import;
pub use merge::{MergeStep, merge};

const FORMAT: &str = "memory";
const VERSION: u64 = 2;
pub const IMPORT_HINT: &str = "Import the records of mem_export unchanged and in order.";

pub fn export(db: &Db, container: &str, emit: &mut dyn FnMut(Json)) {
    emit(Json::of(&json!({"type": "header", "format": FORMAT, "version": VERSION, "container": container})));
    store::export::settings(db, container).into_iter().for_each(&mut *emit);
    for id in store::export::document_ids(db, container) {
        store::export::document(db, container, id).into_iter().for_each(&mut *emit);
    }
    for root in store::export::root_ids(db, container) {
        store::export::chain(db, container, root).into_iter().for_each(&mut *emit);
    }
    for records in [store::names::export, store::edges::export, store::derived::export_refusals, store::export::rest] {
        records(db, container).into_iter().for_each(&mut *emit);
    }
}
