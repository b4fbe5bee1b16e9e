//! A small safe layer over the server's C interface. All of the extension's `unsafe` lives under this module.
#![allow(unsafe_code)]

mod call;
pub mod citus;
mod db;
mod dump;
pub mod expression;
mod heap;
mod list;
mod planner;
mod plans;
mod row;
mod scope;
mod server;
mod transaction;
mod value;
mod version;
mod worker;

pub use call::{Args, Record, Reply, dispatch};
pub(crate) use call::{export, record};
pub use db::{Db, is_in_storage};
pub use dump::install_dump_hook;
pub use planner::install_planner_hooks;
pub use plans::Query;
pub use row::{CopiedRow, Row};
pub use scope::{define_scope, in_scope, scope};
pub use server::*;
pub use transaction::{Transactions, catching, without_keeping_locks};
pub use value::{FromSql, Regclass, Regrole, ToSql, Vector};
pub use version::{check_schema, check_version, out_of_date, require_current_schema};
pub use worker::*;
