//! Work that spans containers is done in steps, each on the node that holds the container that it changes.

use memory_core::{Json, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::pg::{self, Db};
use crate::queries::cluster as sql;
use crate::{follow, write};

#[derive(Deserialize, Serialize)]
pub enum Step {
    Follow(follow::Step),
    Merge(write::MergeStep),
    /// Edges as JSON, each with its number in the caller's array.
    AddEdges(Vec<(usize, Json)>),
}

impl Step {
    /// Each step checks the access of `db`'s caller.
    pub fn take_here(self, db: &Db, container: &str) -> Result<Json> {
        match self {
            Step::Follow(step) => step.take(db, container).map(|document| Json::of(&document)),
            Step::Merge(step) => step.take(db, container).map(|moved| Json::of(&moved)),
            Step::AddEdges(edges) => crate::graph::add_records(db, container, edges).map(|ids| Json::of(&ids)),
        }
    }
}

/// The step is part of the caller's transaction, wherever it runs.
pub fn take_step<T: DeserializeOwned>(db: &Db, container: &str, step: Step) -> Result<T> {
    let is_doomed = pg::is_read_only() || !crate::access::in_scope(container);
    let outcome = if is_doomed || db.holds(container) {
        step.take_here(db, container)?
    } else {
        let (role, step) = (pg::role_name(db.caller()), Json::of(&step));
        let send = || db.value::<String>(&sql::TAKE_STEP, &[&container, &role, &step.text()]);
        Json::trusted(super::on_its_node(container, send).ok_or_else(pg::out_of_date)?)
    };
    outcome.parse("outcome")
}
