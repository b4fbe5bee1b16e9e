//! Typed access to the tables, and the only code that runs their SQL. Each statement of `sql/queries/<file>.sql` is the
//! function `store::<file>::<name>`, with the signature that stands above it there.

mod document_rows;
mod graph_rows;
mod ledger;
mod memory_rows;
mod passages;
mod row;
mod segments;
mod service_rows;

pub use document_rows::*;
pub use graph_rows::*;
pub use ledger::StoredChains;
use memory_core::chain::{Forgotten, Memory, Moment, Place, Saying, Span, Summary, Verdict};
use memory_core::document::{Message, Tombstone};
use memory_core::visibility::State;
use memory_core::{Access, Code, Error, Importance, Json, Kind, Time};
use memory_evolve::vitality::Vitals;
pub use memory_rows::*;
pub use passages::shown;
use pgrx::pg_sys::Oid;
use row::Outcome;
pub use segments::*;
pub use service_rows::*;
use uuid::Uuid;

use crate::pg::{CopiedRow, Db, Query, Row};

include!(concat!(env!("OUT_DIR"), "/functions.rs"));

/// Stands for the rules that make terms and keys from text. `build.rs` derives it from their sources.
pub const RULES: i64 = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// Ordered by time, which keeps index inserts together.
pub fn new_id() -> Uuid {
    Uuid::now_v7()
}

pub fn not_found(what: &str, container: &str, id: Uuid) -> Error {
    Error::new(
        Code::NotFound,
        format!("container \"{container}\" has no {what} with id {id}"),
        "Take the id from mem_search or from a view in schema memory, and check the container.",
    )
}
