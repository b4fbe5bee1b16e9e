//! Lets the database's owner run `pg_dump`.
//!
//! It turns `row_security` off, which makes any table with a policy an error, even one that would show every row. Our
//! policies show the owner every row, so its dump reads them as the storage's owner. `90_dumps.sql` has the library
//! loaded in time.

use std::cell::Cell;
use std::ffi::CStr;

use pgrx::pg_sys::{self, NodeTag, Query};

use super::list::pointers;

thread_local! {
    static NEXT_HOOK: Cell<pg_sys::post_parse_analyze_hook_type> = const { Cell::new(None) };
}

/// Call it once, when the library is loaded.
pub fn install_dump_hook() {
    // SAFETY: a global of this process, which has one thread.
    unsafe {
        NEXT_HOOK.set(pg_sys::post_parse_analyze_hook);
        pg_sys::post_parse_analyze_hook = Some(analysed);
    }
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn analysed(
    state: *mut pg_sys::ParseState,
    query: *mut Query,
    jumble: *mut pg_sys::JumbleState,
) {
    // SAFETY: the query has just been analysed, each node is read as what its tag says, and the next hook gets what we
    // were given.
    unsafe {
        if !pg_sys::row_security && !(*state).p_sourcetext.is_null() {
            let (text, utility) = (CStr::from_ptr((*state).p_sourcetext).to_bytes(), (*query).utilityStmt);
            if text.starts_with(b"COPY (SELECT ") && utility.is_null() {
                read_past_policies(query);
            } else if text.starts_with(b"DECLARE _pg_dump_cursor ") && pgrx::is_a(utility, NodeTag::T_DeclareCursorStmt)
            {
                read_past_policies((*utility.cast::<pg_sys::DeclareCursorStmt>()).query.cast());
            }
        }
        if let Some(next) = NEXT_HOOK.get() {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next(state, query, jumble));
        }
    }
}

unsafe fn read_past_policies(query: *mut Query) {
    let (role, select) = (super::current_user(), pg_sys::ACL_SELECT as pg_sys::AclMode);
    let Ok(owner) = super::storage_owner() else { return };
    if super::scope().is_some() || !super::owns_database(role) {
        return;
    }
    // SAFETY: the list holds the permissions of the query's tables, which are locked.
    unsafe {
        for table in pointers::<pg_sys::RTEPermissionInfo>((*query).rteperminfos) {
            let table = &mut *table;
            if table.requiredPerms == select
                && pg_sys::get_rel_namespace(table.relid) == super::storage_schema()
                && pg_sys::pg_class_aclcheck(table.relid, role, select) == pg_sys::AclResult::ACLCHECK_OK
            {
                table.checkAsUser = owner;
            }
        }
    }
}
