//! Running on Citus, with storage sharded by container. docs/scaling.md describes it.

mod delegate;
mod nodes;
pub mod roles;
mod steps;

pub use delegate::{Delegated, check_arrival, delegate, on_its_node};
pub use nodes::{require_coordinator, status, work_on_workers};
pub use steps::{Step, take_step};
