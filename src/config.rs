//! Server settings, as in postgresql.conf. Per-container settings are `memory_core::Settings`.

use std::ffi::CString;
use std::path::PathBuf;

use pgrx::{GucContext, GucFlags, GucRegistry, GucSetting};

use crate::pg;

static MODEL_DIR: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static PAUSED: GucSetting<bool> = GucSetting::<bool>::new(false);
static MAX_WORKERS: GucSetting<i32> = GucSetting::<i32>::new(2);
static WORKER_NAPTIME: GucSetting<i32> = GucSetting::<i32>::new(60);

pub fn register() {
    pg::define_scope();
    GucRegistry::define_string_guc(
        c"memory.model_dir",
        c"The folder that holds the model files.",
        c"By default, the folder \"memory\" in the server's share directory.",
        &MODEL_DIR,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_bool_guc(
        c"memory.paused",
        c"Keeps the background worker from starting any work.",
        c"Set it for a database while a dump is being restored into it.",
        &PAUSED,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"memory.max_workers",
        c"How many databases the background worker serves at once.",
        c"As many again may be waiting on endpoints. All count against max_worker_processes.",
        &MAX_WORKERS,
        1,
        256,
        GucContext::Sighup,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"memory.worker_naptime",
        c"The longest time between two visits of the background worker to a database.",
        c"Jobs do not wait for it: queueing one calls the worker.",
        &WORKER_NAPTIME,
        1,
        86_400,
        GucContext::Sighup,
        GucFlags::UNIT_S,
    );
    pg::reserve_setting_prefix();
}

pub fn model_dir() -> PathBuf {
    let chosen = MODEL_DIR.get().filter(|path| !path.is_empty());
    chosen.map_or_else(|| pg::share_dir().join("memory"), |path| path.to_string_lossy().into_owned().into())
}

pub fn is_paused() -> bool {
    PAUSED.get()
}

pub fn max_workers() -> i32 {
    MAX_WORKERS.get()
}

/// In seconds.
pub fn worker_naptime() -> i64 {
    WORKER_NAPTIME.get().into()
}
