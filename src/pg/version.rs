//! Whether the extension in this database is the version that this library was built for.

use std::cell::Cell;

use memory_core::{Code, Error, Result};
use pgrx::pg_sys::Oid;

use super::{Db, Query};

static INSTALLED: Query = Query(c"SELECT extversion FROM pg_catalog.pg_extension WHERE extname = 'memory'");
const UPDATE: &str = "Run ALTER EXTENSION memory UPDATE in this database, as the extension's owner.";

thread_local! {
    /// The storage schema that was last found to be current.
    static CHECKED: Cell<Option<Oid>> = const { Cell::new(None) };
}

pub fn out_of_date() -> Error {
    Error::new(Code::WrongState, "the memory extension in this database does not match the installed library", UPDATE)
}

/// Looks only once in a connection.
pub fn require_current_schema() -> Result<()> {
    if CHECKED.get() == Some(super::storage_schema()) { Ok(()) } else { check_schema() }
}

pub fn check_schema() -> Result<()> {
    Db::read(|db| check_version(db).and_then(|()| super::citus::require_all_sharded(db)))?;
    CHECKED.set(Some(super::storage_schema()));
    Ok(())
}

pub fn check_version(db: &Db) -> Result<()> {
    let (installed, own) = (db.value::<String>(&INSTALLED, &[]).ok_or_else(out_of_date)?, env!("CARGO_PKG_VERSION"));
    if installed != own {
        let message = format!("the memory extension in this database is version {installed}, but its library is {own}");
        return Err(Error::new(Code::WrongState, message, UPDATE));
    }
    Ok(())
}
