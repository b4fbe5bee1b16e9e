//! A role has another number on each node. So grants and keys also hold its name, which is what the workers go by.

use memory_core::Result;

use crate::pg::{self, Db};
use crate::store;

/// Brings those names up to date, and removes what dropped roles had.
pub fn reconcile(db: &Db) {
    if db.is_worker_node() || pg::is_read_only() {
        return;
    }
    let changes = store::access::changed_roles(db);
    // Two roles may have swapped names, so each first gets one that is too long to be any role's.
    let interim = |old: &str| format!("{old:>64}");
    let rename = |from: &str, to: &str| {
        store::access::rename_in_grants(db, from, to);
        store::access::rename_in_keys(db, from, to);
    };
    for (old, new) in &changes {
        if new.is_some() {
            rename(old, &interim(old));
        } else {
            store::access::drop_grants(db, old);
            store::access::drop_keys(db, old);
        }
    }
    for (old, new) in &changes {
        new.iter().for_each(|new| rename(&interim(old), new));
    }
}

pub fn reconcile_if_distributed(db: &Db) -> Result<()> {
    if db.is_distributed() {
        reconcile(db);
    }
    Ok(())
}

/// After a statement in this database has renamed or dropped a role.
pub fn role_changed() {
    Db::write(reconcile_if_distributed).unwrap_or_else(|error| pg::raise(error));
}
