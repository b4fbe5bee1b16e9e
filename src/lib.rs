//! The `memory` extension: SQL entry points and storage. The logic lives in the crates that know nothing of Postgres.

mod access;
mod api;
mod config;
mod endpoints;
mod evolve;
mod follow;
mod forgetting;
mod graph;
mod jobs;
mod llm;
mod matching;
mod model;
mod pg;
mod prompts;
mod search;
mod store;
mod transfer;
mod worker;
mod write;

pgrx::pg_module_magic!(name, version);

use pg::citus;

#[pgrx::pg_guard]
pub extern "C-unwind" fn _PG_init() {
    config::register();
    pg::install_planner_hooks();
    pg::install_dump_hook();
    if citus::is_loaded() {
        citus::install_hooks(access::roles::role_changed);
    }
    if pg::is_preloading() {
        model::preload();
        worker::register();
    }
}
