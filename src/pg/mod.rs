//! A small safe layer over the server's C interface. All of the extension's `unsafe` lives under this module.
#![allow(unsafe_code)]

mod call;
mod db;
mod heap;
mod planner;
mod row;
mod server;
mod transaction;
mod value;
mod worker;

pub use call::{Args, Record, dispatch};
pub(crate) use call::{export, record};
pub use db::{Db, Query};
pub use planner::install_planner_hooks;
pub use row::{CopiedRow, Row};
pub use server::*;
pub use transaction::{Transactions, catching};
pub use value::{Regclass, ToSql, Vector};
pub use worker::*;
