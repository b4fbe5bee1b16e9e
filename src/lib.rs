//! The `memory` extension: SQL entry points and storage. The logic lives in the crates that know nothing of Postgres.

mod access;
mod api;
mod cluster;
mod config;
mod evolve;
mod export;
mod follow;
mod graph;
mod jobs;
mod llm;
mod matching;
mod model;
mod pg;
mod prompts;
mod search;
mod stored;
mod write;

/// The statements in `sql/queries`, one module a file.
mod queries {
    include!(concat!(env!("OUT_DIR"), "/queries.rs"));
}

pgrx::pg_module_magic!(name, version);

#[pgrx::pg_guard]
pub extern "C-unwind" fn _PG_init() {
    config::register();
    pg::install_planner_hooks();
    if pg::has_citus() {
        pg::install_citus_hooks(cluster::roles::role_changed);
    }
    if pg::is_preloading() {
        model::preload();
        jobs::register();
    }
}
