//! What the coordinator asks of every node.

use memory_core::{Code, Error, Json, Result};

use super::sql::nodes as sql;
use crate::pg::{self, Db};
use pgrx::pg_sys::Oid;

pub fn distribute(db: &Db, shard_count: Option<i32>) {
    db.run(&sql::DISTRIBUTE, &[&shard_count]);
}

pub fn require_all_sharded(db: &Db) -> Result<()> {
    if db.is_distributed() && db.value(&sql::HAS_UNSHARDED_TABLE, &[]) == Some(true) {
        let hint = "Run SELECT mem_distribute() on the coordinator, as a superuser.";
        return Err(Error::new(
            Code::WrongState,
            "the update of memory has added a table that is not sharded yet",
            hint,
        ));
    }
    Ok(())
}

/// Whether Citus has distributed or replicated this table.
pub fn manages(db: &Db, table: Oid) -> bool {
    db.is_distributed() && db.value(&sql::IS_MANAGED, &[&table]) == Some(true)
}

/// The role on this node that a stored number and name stand for. Invalid if there is none.
pub fn grantee(is_worker_node: bool, role: Oid, name: &str) -> Oid {
    if is_worker_node { pg::role_named(name).unwrap_or(Oid::INVALID) } else { role }
}

pub fn require_coordinator(db: &Db, action: &str) -> Result<()> {
    if db.is_worker_node() {
        return Err(Error::new(
            Code::WrongState,
            format!("cannot {action} on a worker"),
            "Connect to the coordinator.",
        ));
    }
    Ok(())
}

/// Has each worker run its due jobs as the caller, and waits for them all.
pub fn work_on_workers(db: &Db, options: &Json) -> Result<()> {
    if !db.is_distributed() || db.is_worker_node() {
        return Ok(());
    }
    let mut failures = Vec::new();
    let query = sql::WORK_ON_WORKERS.0.to_string_lossy();
    db.select_as(db.caller(), &[], &query, &[&pg::scope(), options], |row| failures.push(describe(row)));
    if failures.is_empty() {
        return Ok(());
    }
    let message = format!("jobs could not run on {}", failures.join("; "));
    Err(Error::new(Code::WrongState, message, "They have run on the other nodes. mem_status() shows which are down."))
}

/// For `mem_status`.
pub fn status(db: &Db) -> Result<String> {
    let nodes = db.all(&sql::NODE_VERSIONS, &[], |row| (row.get::<String>(c"result"), describe(row)));
    let unwell: Vec<&str> =
        nodes.iter().filter(|(version, _)| version != env!("CARGO_PKG_VERSION")).map(|(_, node)| &**node).collect();
    if unwell.is_empty() {
        return Ok(format!("{} workers", nodes.len()));
    }
    let message = if pg::owns_database(db.caller()) { unwell.join("; ") } else { format!("{} down", unwell.len()) };
    Err(Error::new(Code::WrongState, message, "Start each of these nodes, with the same version of memory."))
}

fn describe(row: &pg::Row) -> String {
    format!("{}:{}: {}", row.get::<String>(c"nodename"), row.get::<i32>(c"nodeport"), row.get::<String>(c"result"))
}
