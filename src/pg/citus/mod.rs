//! Running on Citus, with storage sharded by container. Without Citus none of this is installed or run.

mod delegate;
mod detach;
mod nodes;
mod relay;
pub(super) mod rewrite;
mod role_changes;
pub(super) mod shards;
mod steps;
mod survey;

/// The statements in `sql/citus`.
mod sql {
    include!(concat!(env!("OUT_DIR"), "/queries.rs"));
}

use std::ffi::CStr;
use std::sync::OnceLock;

pub use delegate::{Delegated, check_arrival, delegate, on_its_node};
pub use nodes::{distribute, grantee, manages, require_all_sharded, require_coordinator, status, work_on_workers};
use pgrx::pg_sys;
pub use relay::Relay;
pub use steps::{SentStep, Step, take_step};

/// Whether this server has loaded Citus.
pub fn is_loaded() -> bool {
    static IS_LOADED: OnceLock<bool> = OnceLock::new();
    // SAFETY: looks up a setting, which only the preloaded library defines.
    *IS_LOADED.get_or_init(|| unsafe { !pg_sys::get_config_handle(c"citus.version".as_ptr()).is_null() })
}

/// Whether this connection was opened by Citus, on another node, to run part of a query.
pub fn is_serving() -> bool {
    // SAFETY: reads a setting that always has a value.
    unsafe { CStr::from_ptr(pg_sys::application_name).to_bytes().starts_with(b"citus_internal") }
}

/// Call it once, when the library is loaded into a server that has Citus.
pub fn install_hooks(role_changed: fn()) {
    rewrite::install();
    role_changes::install(role_changed);
}
