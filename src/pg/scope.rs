//! The setting `memory.scope`. It is defined here because the plans of distributed queries depend on it.

use std::ffi::CString;

use memory_core::pattern;
use pgrx::{GucContext, GucFlags, GucRegistry, GucSetting};

static SCOPE: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(Some(c"*"));

pub fn define_scope() {
    // SAFETY: the hook is guarded, and raises no error.
    unsafe {
        GucRegistry::define_string_guc_with_hooks(
            c"memory.scope",
            c"Narrows the current role to one container, or to a prefix ending in *.",
            c"Meant for SET LOCAL, in applications that serve every tenant through one role.",
            &SCOPE,
            GucContext::Userset,
            GucFlags::default(),
            None,
            Some(super::citus::rewrite::scope_changes),
            None,
        );
    }
}

/// `None` if it is `*`. An empty one covers nothing, since no container has that name.
pub fn scope() -> Option<String> {
    SCOPE.get().map(|value| value.to_string_lossy().into_owned()).filter(|value| value != pattern::EVERYTHING)
}

pub fn in_scope(container: &str) -> bool {
    scope().is_none_or(|scope| pattern::covers(&scope, container))
}
