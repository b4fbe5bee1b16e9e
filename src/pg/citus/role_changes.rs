//! Noticing that a role has been renamed or dropped. Event triggers do not fire for roles.

use std::cell::Cell;
use std::ffi::c_char;

use crate::pg;
use pgrx::pg_sys::{self, NodeTag};

thread_local! {
    static NEXT_HOOK: Cell<pg_sys::ProcessUtility_hook_type> = const { Cell::new(None) };
    static AFTERWARDS: Cell<fn()> = const { Cell::new(|| {}) };
}

pub(super) fn install(afterwards: fn()) {
    AFTERWARDS.set(afterwards);
    // SAFETY: a global of this process, which has one thread.
    unsafe {
        NEXT_HOOK.set(pg_sys::ProcessUtility_hook);
        pg_sys::ProcessUtility_hook = Some(run);
    }
}

#[pgrx::pg_guard]
#[allow(clippy::too_many_arguments)]
unsafe extern "C-unwind" fn run(
    planned: *mut pg_sys::PlannedStmt,
    text: *const c_char,
    is_read_only: bool,
    context: pg_sys::ProcessUtilityContext::Type,
    values: pg_sys::ParamListInfo,
    environment: *mut pg_sys::QueryEnvironment,
    receiver: *mut pg_sys::DestReceiver,
    outcome: *mut pg_sys::QueryCompletion,
) {
    // SAFETY: the statement is read as what its tag says, and the next hook gets what we were given.
    unsafe {
        let statement = (*planned).utilityStmt;
        let changes_role = pgrx::is_a(statement, NodeTag::T_DropRoleStmt)
            || (pgrx::is_a(statement, NodeTag::T_RenameStmt)
                && (*statement.cast::<pg_sys::RenameStmt>()).renameType == pg_sys::ObjectType::OBJECT_ROLE);
        // Citus has a hook, and is loaded before us.
        let next = NEXT_HOOK.get().expect("Citus is loaded");
        pg_sys::ffi::pg_guard_ffi_boundary(|| {
            next(planned, text, is_read_only, context, values, environment, receiver, outcome);
        });
        if changes_role && pg::storage_schema() != pg_sys::Oid::INVALID {
            pg_sys::CommandCounterIncrement();
            AFTERWARDS.get()();
        }
    }
}
