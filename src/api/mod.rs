//! The functions that SQL calls. Each reads its arguments, and leaves the work to `write` or `search`.

mod access;
mod api_keys;
mod check;
mod cluster;
mod endpoints;
mod evolution;
mod follow;
mod forgetting;
mod graph;
mod jobs;
mod matching;
mod prompts;
mod reading;
mod settings;
mod status;
mod transfer;
mod writing;

use memory_core::{Access, Result};

use crate::pg::Db;
use crate::write::{Erased, ErasedRow, Writer};

/// Checks the caller's access, waits for the container's other writers, and runs `work`.
fn write<T>(container: &str, wanted: Access, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
    Db::write(|db| crate::evolve::write(db, container, &crate::access::container(db, container, wanted)?, work))
}

/// The same for an erasure.
fn erase(container: &str, work: impl FnOnce(&mut Writer) -> Result<Vec<Erased>>) -> Result<Vec<ErasedRow>> {
    Ok(Erased::rows(container, write(container, Access::Admin, work)?))
}
