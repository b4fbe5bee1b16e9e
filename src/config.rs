//! Server settings, as in postgresql.conf. Per-container settings are `memory_core::Settings`.

use std::ffi::CString;
use std::path::PathBuf;

use pgrx::{GucContext, GucFlags, GucRegistry, GucSetting};

use crate::pg;

static SCOPE: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static MODEL_DIR: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);

pub fn register() {
    GucRegistry::define_string_guc(
        c"memory.scope",
        c"Narrows the current role to one container, or to a prefix ending in *.",
        c"Meant for SET LOCAL, in applications that serve every tenant through one role.",
        &SCOPE,
        GucContext::Userset,
        GucFlags::default(),
    );
    GucRegistry::define_string_guc(
        c"memory.model_dir",
        c"The folder that holds the model files.",
        c"By default, the folder \"memory\" in the server's share directory.",
        &MODEL_DIR,
        GucContext::Suset,
        GucFlags::default(),
    );
    pg::reserve_setting_prefix();
}

/// Empty counts as unset, which is how a setting can read after SET LOCAL has ended.
fn text(setting: &GucSetting<Option<CString>>) -> Option<String> {
    setting.get().map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

pub fn scope() -> Option<String> {
    text(&SCOPE)
}

pub fn model_dir() -> PathBuf {
    text(&MODEL_DIR).map_or_else(|| pg::share_dir().join("memory"), PathBuf::from)
}
