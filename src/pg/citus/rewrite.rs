//! Adjusting a query that reaches storage, before Citus plans it. Without Citus this hook is not installed.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};

use crate::pg;
use memory_core::{Code, Error};
use pgrx::pg_sys::{self, Oid, Query};

use super::detach;
use super::shards::{Shard, Table, has_plain_formats};
use super::survey::{Entry, Survey};
use crate::pg::Db;
use crate::pg::transaction::in_subtransaction;
use crate::pg::value::varlena;

thread_local! {
    static NEXT_HOOK: Cell<pg_sys::planner_hook_type> = const { Cell::new(None) };
    static PLANNING: Cell<Planning> = const { Cell::new(Planning::AsWritten) };
    /// The value of `memory.scope` that cached plans may hold.
    static PLANNED_SCOPE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) fn install() {
    // SAFETY: a global of this process, which has one thread.
    unsafe {
        NEXT_HOOK.set(pg_sys::planner_hook);
        pg_sys::planner_hook = Some(plan);
    }
}

/// What the statement that is about to run needs of the hook.
#[derive(Clone, Copy)]
pub(in crate::pg) enum Planning {
    AsWritten,
    OnShard(Shard),
    /// It stands in for a view or a call, and is for Citus to plan.
    Relayed,
}

impl Planning {
    /// Applies until the result is dropped.
    pub fn apply(self) -> impl Drop {
        struct Restore(Planning);
        impl Drop for Restore {
            fn drop(&mut self) {
                PLANNING.set(self.0);
            }
        }
        Restore(PLANNING.replace(self))
    }

    fn shard(self) -> Option<Shard> {
        if let Planning::OnShard(shard) = self { Some(shard) } else { None }
    }
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn plan(
    query: *mut Query,
    text: *const c_char,
    options: c_int,
    values: pg_sys::ParamListInfo,
) -> *mut pg_sys::PlannedStmt {
    // SAFETY: the planner may change the query, and the next hook gets what we were given.
    unsafe {
        let next = |query| match NEXT_HOOK.get() {
            Some(next) => pg_sys::ffi::pg_guard_ffi_boundary(|| next(query, text, options, values)),
            None => pg_sys::standard_planner(query, text, options, values),
        };
        let Some((survey, tables)) = distributed(query) else { return next(query) };
        let is_as_written = matches!(PLANNING.get(), Planning::AsWritten);
        // A plan that is made for given values is used once.
        let may_be_cached = is_as_written && values.is_null();
        // Citus writes to no view, and would run our functions on the workers as if they only read.
        let must_run_here = survey.writes_view || survey.calls_ours();
        if !is_as_written || (survey.views.is_empty() && !must_run_here) {
            adjust(&survey, &tables, may_be_cached);
            return next(query);
        }
        let spare = pg_sys::copyObjectImpl(query.cast()).cast::<Query>();
        if !must_run_here && !survey.needs_session() && has_plain_formats() {
            adjust(&survey, &tables, may_be_cached);
            match in_subtransaction(|| Ok(next(query))) {
                Ok(plan) => return plan,
                Err(wait) if wait.code == Code::Stale => pg::raise(Error { hint: "Try again.".to_owned(), ..wait }),
                Err(_) => {}
            }
        }
        let Survey { views, users_tables, .. } = Survey::of(spare);
        let is_managed = |used: &Entry| tables.iter().any(|table| table.relation == (*used.entry).relid);
        users_tables.into_iter().filter(is_managed).for_each(|table| detach::detach_table(table));
        views.into_iter().for_each(|view| detach::detach(view));
        adjust(&Survey::of(spare), &tables, may_be_cached);
        next(spare)
    }
}

/// `None` unless memory is distributed, and the query mixes it with tables that Citus manages.
unsafe fn distributed(query: *mut Query) -> Option<(Survey, Vec<Table>)> {
    // SAFETY: every pointer is into `query`.
    unsafe {
        if pg::storage_schema() == Oid::INVALID || pg_sys::creating_extension {
            return None;
        }
        let survey = Survey::of(query);
        if survey.tables.is_empty() && (survey.users_tables.is_empty() || !(survey.writes_view || survey.calls_ours()))
        {
            return None;
        }
        let used = survey.tables.iter().chain(&survey.users_tables);
        let relations: Vec<Oid> = used.map(|table| (*table.entry).relid).collect();
        let shard = PLANNING.get().shard();
        let tables = Db::read(|db| Ok(db.node.as_ref().map(|node| node.tables(&relations, shard)))).ok()??;
        (!tables.is_empty()).then_some((survey, tables))
    }
}

/// Points the query at this node's copies of its tables, or else readies it for the other nodes.
unsafe fn adjust(survey: &Survey, tables: &[Table], may_be_cached: bool) {
    // SAFETY: the survey's query is alive, and has not been planned yet.
    unsafe {
        let find = |used: &Entry| tables.iter().find(|table| table.relation == (*used.entry).relid);
        let used: Vec<_> = survey.tables.iter().filter_map(|used| Some((*used, find(used)?))).collect();
        // A shared table is written on every node at once, which only Citus can do.
        let is_here = used.iter().all(|(used, table)| {
            table.copy.is_some() && !(table.is_shared && (*used.entry).rellockmode > pg_sys::AccessShareLock as i32)
        });
        if is_here {
            used.iter().for_each(|(used, table)| table.copy.into_iter().for_each(|copy| point_at(*used, copy)));
            return;
        }
        if PLANNING.get().shard().is_some() {
            pg::raise(Error::new(Code::Stale, "the container has just moved to another node", "Try again."));
        }
        let scope = pg::scope().unwrap_or_else(|| memory_core::pattern::EVERYTHING.to_owned());
        for &call in &survey.scope_checks {
            pass_scope(call, &scope);
            if may_be_cached {
                PLANNED_SCOPE.set(Some(scope.clone()));
            }
        }
    }
}

unsafe fn point_at(used: Entry, copy: Oid) {
    // SAFETY: the copy has the table's columns, and is locked as the table was.
    unsafe {
        pg_sys::LockRelationOid(copy, (*used.entry).rellockmode);
        if (*used.entry).perminfoindex != 0 {
            (*pg_sys::getRTEPermissionInfo((*used.query).rteperminfos, used.entry)).relid = copy;
        }
        (*used.entry).relid = copy;
    }
}

/// Settings do not travel to the workers, so the scope goes there as an argument.
unsafe fn pass_scope(call: *mut pg_sys::FuncExpr, scope: &str) {
    // SAFETY: the function's second parameter is an optional text.
    unsafe {
        if (*call).args.as_ref().is_some_and(|arguments| arguments.length == 1) {
            let value = varlena(scope.as_bytes());
            let text = pg_sys::makeConst(pg_sys::TEXTOID, -1, pg_sys::DEFAULT_COLLATION_OID, -1, value, false, false);
            (*call).args = pg_sys::lappend((*call).args, text.cast());
        }
    }
}

/// The assign hook of `memory.scope`.
#[pgrx::pg_guard]
pub(in crate::pg) unsafe extern "C-unwind" fn scope_changes(scope: *const c_char, _extra: *mut c_void) {
    // SAFETY: the new value is null or a C string. Resetting only marks plans as stale.
    unsafe {
        let scope = if scope.is_null() { &[] } else { CStr::from_ptr(scope).to_bytes() };
        if PLANNED_SCOPE.with_borrow_mut(|planned| planned.take_if(|planned| planned.as_bytes() != scope)).is_some() {
            pg_sys::ResetPlanCache();
        }
    }
}
