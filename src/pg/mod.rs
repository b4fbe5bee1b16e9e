//! A small safe layer over the server's C interface. All of the extension's `unsafe` lives under this module.
#![allow(unsafe_code)]

mod call;
mod db;
mod detach;
mod heap;
mod list;
mod planner;
mod plans;
mod relay;
mod rewrite;
mod role_changes;
mod row;
mod server;
mod shards;
mod survey;
mod transaction;
mod value;
mod worker;

pub use call::{Args, Record, Reply, dispatch};
pub(crate) use call::{export, record};
pub use db::{Db, is_in_storage};
pub use planner::install_planner_hooks;
pub use plans::Query;
pub use relay::Relay;
pub use row::{CopiedRow, Row};
pub use server::*;
pub use shards::has_citus;
pub use transaction::{Transactions, catching};
pub use value::{Regclass, Regrole, ToSql, Vector};
pub use worker::*;

/// Call it once, when the library is loaded into a server that has Citus.
pub fn install_citus_hooks(role_changed: fn()) {
    rewrite::install();
    role_changes::install(role_changed);
}
