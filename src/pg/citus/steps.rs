//! Work that spans containers is done in steps, each on the node that holds the container that it changes.

use memory_core::{Json, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sql::nodes as sql;
use crate::pg::{self, Db};

/// `mem_take_step` lists the kinds that a node accepts.
pub trait Step: Serialize + DeserializeOwned {
    const NAME: &str;
    type Outcome: Serialize + DeserializeOwned;

    /// It checks the access of `db`'s caller.
    fn take(self, db: &Db, container: &str) -> Result<Self::Outcome>;
}

/// A step on its way to another node.
#[derive(Deserialize, Serialize)]
pub struct SentStep {
    pub name: String,
    step: Json,
}

impl SentStep {
    pub fn take<S: Step>(&self, db: &Db, container: &str) -> Result<Json> {
        Ok(Json::of(&self.step.parse::<S>("step")?.take(db, container)?))
    }
}

/// The step is part of the caller's transaction, wherever it runs.
pub fn take_step<S: Step>(db: &Db, container: &str, step: S) -> Result<S::Outcome> {
    let is_doomed = pg::is_read_only() || !pg::in_scope(container);
    if is_doomed || db.holds(container) {
        return step.take(db, container);
    }
    let (role, step) =
        (pg::role_name(db.caller()), Json::of(&SentStep { name: S::NAME.to_owned(), step: Json::of(&step) }));
    let send = || db.value::<String>(&sql::TAKE_STEP, &[&container, &role, &step.text()]);
    Json::trusted(super::on_its_node(container, send).ok_or_else(pg::out_of_date)?).parse("outcome")
}
