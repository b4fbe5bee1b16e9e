//! A role has another number on each node. So grants and keys also hold its name, which is what the workers go by.

use memory_core::Result;
use pgrx::pg_sys::Oid;

use crate::jobs::Runner;
use crate::pg::{self, Db};
use crate::queries::cluster as sql;

/// Brings those names up to date, and removes what dropped roles had.
pub fn reconcile(db: &Db) {
    if db.is_worker_node() || pg::is_read_only() {
        return;
    }
    let read = |row: &pg::Row| (row.get::<String>(c"role_name"), row.get::<Option<String>>(c"new_name"));
    let changes = db.all(&sql::CHANGED_ROLES, &[], read);
    // Two roles may have swapped names, so each first gets one that is too long to be any role's.
    let interim = |old: &str| format!("{old:>64}");
    let rename =
        |from: &str, to: &str| [&sql::RENAME_IN_GRANTS, &sql::RENAME_IN_KEYS].map(|q| db.run(q, &[&from, &to]));
    for (old, new) in &changes {
        match new {
            Some(_) => rename(old, &interim(old)),
            None => [&sql::DROP_GRANTS, &sql::DROP_KEYS].map(|query| db.run(query, &[old])),
        };
    }
    for (old, new) in &changes {
        new.iter().for_each(|new| _ = rename(&interim(old), new));
    }
}

fn reconcile_if_distributed(db: &Db) -> Result<()> {
    if db.is_distributed() {
        reconcile(db);
    }
    Ok(())
}

/// After a statement in this database has renamed or dropped a role.
pub fn role_changed() {
    Db::write(reconcile_if_distributed).unwrap_or_else(|error| pg::raise(error));
}

/// For a role that was changed from another database.
pub fn catch_up(runner: &Runner) -> Result<bool> {
    if pg::has_citus() {
        runner.transaction(reconcile_if_distributed)?;
    }
    Ok(false)
}

/// The role on this node that a stored number and name stand for. Invalid if there is none.
pub fn grantee(is_worker_node: bool, role: Oid, name: &str) -> Oid {
    if is_worker_node { pg::role_named(name).unwrap_or(Oid::INVALID) } else { role }
}
