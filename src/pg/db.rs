//! Running our own queries, with cached plans, as the owner of the storage tables.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::slice;

use memory_core::Result;
use pgrx::pg_sys::{self, Datum, Oid};

use super::planner::FixedPlans;
use super::row::Row;
use super::value::{FromSql, ToSql};

/// A statement from `sql/queries`. Its parameters take the types of the values that it is run with.
pub struct Query(pub &'static CStr);

/// With `FixedPlans`, these leave index scans and nested loops, which cost the same however large the tables grow.
const PLANNER_SETTINGS: [(&CStr, &CStr); 4] =
    [(c"enable_seqscan", c"off"), (c"enable_hashjoin", c"off"), (c"enable_mergejoin", c"off"), (c"jit", c"off")];

thread_local! {
    static PLANS: RefCell<HashMap<(*const Query, Vec<Oid>), pg_sys::SPIPlanPtr>> = RefCell::default();
}

/// Access to all storage. Whoever holds one checks the caller's grants first: see `crate::access`.
pub struct Db {
    caller: Oid,
    one_snapshot: bool,
}

impl Db {
    /// Every query sees the same snapshot, and none assigns a transaction id.
    pub fn read<T>(work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        Db::enter(true, work)
    }

    /// Each query sees what the ones before it wrote and, under READ COMMITTED, what others have committed.
    pub fn write<T>(work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        Db::enter(false, work)
    }

    fn enter<T>(one_snapshot: bool, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let owner = super::storage_owner()?;
        let _plans = FixedPlans::of(super::storage_schema());
        let (mut caller, mut security) = (Oid::INVALID, 0);
        // SAFETY: the steps that the server takes around a SECURITY DEFINER function, undone in reverse order.
        // If `work` raises an error, aborting the (sub)transaction undoes them.
        unsafe {
            pg_sys::GetUserIdAndSecContext(&mut caller, &mut security);
            pg_sys::SetUserIdAndSecContext(owner, security | pg_sys::SECURITY_LOCAL_USERID_CHANGE as i32);
            let nesting = pg_sys::NewGUCNestLevel();
            pg_sys::RestrictSearchPath();
            super::set_for_now(&PLANNER_SETTINGS);
            pg_sys::SPI_connect();
            let fresh_snapshot = one_snapshot && !pg_sys::IsInParallelMode();
            if fresh_snapshot {
                pg_sys::PushCopiedSnapshot(pg_sys::GetTransactionSnapshot());
                pg_sys::UpdateActiveSnapshotCommandId();
            }

            let result = work(&Db { caller, one_snapshot });

            if fresh_snapshot {
                pg_sys::PopActiveSnapshot();
            }
            pg_sys::SPI_finish();
            pg_sys::AtEOXact_GUC(true, nesting);
            pg_sys::SetUserIdAndSecContext(caller, security);
            result
        }
    }

    /// The `current_user` of the statement that called us.
    pub fn caller(&self) -> Oid {
        self.caller
    }

    /// The same access, with grants checked for another role.
    pub fn acting_for(&self, caller: Oid) -> Db {
        Db { caller, ..*self }
    }

    /// Runs a query over a user's own tables as `role`, on a new snapshot. It may run that role's code, so it is
    /// fenced in as the server fences an index expression.
    pub fn select_as(
        &self,
        role: Oid,
        settings: &[(&CStr, &CStr)],
        query: &str,
        values: &[&dyn ToSql],
        visit: impl FnMut(&Row),
    ) {
        let query = CString::new(query).expect("text from the server holds no NUL");
        let mut types: Vec<Oid> = values.iter().map(|value| value.oid()).collect();
        let (mut owner, mut security) = (Oid::INVALID, 0);
        // SAFETY: SPI is connected. Each step is undone in reverse order, or by the abort if the query fails.
        unsafe {
            pg_sys::GetUserIdAndSecContext(&mut owner, &mut security);
            pg_sys::SetUserIdAndSecContext(role, security | pg_sys::SECURITY_RESTRICTED_OPERATION as i32);
            let nesting = pg_sys::NewGUCNestLevel();
            super::set_for_now(settings);
            pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());
            let plan = pg_sys::SPI_prepare(query.as_ptr(), types.len() as i32, types.as_mut_ptr());
            execute(plan, values, true, visit);
            pg_sys::SPI_freeplan(plan);
            pg_sys::PopActiveSnapshot();
            pg_sys::AtEOXact_GUC(false, nesting);
            pg_sys::SetUserIdAndSecContext(owner, security);
        }
    }

    /// Runs a statement that writes, and returns how many rows it touched.
    pub fn run(&self, query: &'static Query, values: &[&dyn ToSql]) -> u64 {
        execute(plan(query, values), values, false, |_| {})
    }

    pub fn each(&self, query: &'static Query, values: &[&dyn ToSql], visit: impl FnMut(&Row)) {
        execute(plan(query, values), values, self.one_snapshot, visit);
    }

    pub fn all<T>(&self, query: &'static Query, values: &[&dyn ToSql], mut read: impl FnMut(&Row) -> T) -> Vec<T> {
        let mut rows = Vec::new();
        self.each(query, values, |row| rows.push(read(row)));
        rows
    }

    pub fn first<T>(&self, query: &'static Query, values: &[&dyn ToSql], read: impl FnMut(&Row) -> T) -> Option<T> {
        self.all(query, values, read).into_iter().next()
    }

    /// The first column of every row.
    pub fn column<T: FromSql>(&self, query: &'static Query, values: &[&dyn ToSql]) -> Vec<T> {
        self.all(query, values, |row| row.at(0))
    }

    /// The first column of the first row, unless there is none or it is NULL.
    pub fn value<T: FromSql>(&self, query: &'static Query, values: &[&dyn ToSql]) -> Option<T> {
        self.first(query, values, |row| row.at(0)).flatten()
    }
}

fn plan(query: &'static Query, values: &[&dyn ToSql]) -> pg_sys::SPIPlanPtr {
    let mut key = (query as *const Query, values.iter().map(|value| value.oid()).collect::<Vec<_>>());
    if let Some(plan) = PLANS.with_borrow(|plans| plans.get(&key).copied()) {
        return plan;
    }
    // SAFETY: a `Db` exists, so SPI is connected; the type list is as long as we say.
    let plan = unsafe {
        let options = pg_sys::CURSOR_OPT_GENERIC_PLAN as i32;
        let plan = pg_sys::SPI_prepare_cursor(query.0.as_ptr(), key.1.len() as i32, key.1.as_mut_ptr(), options);
        assert!(pg_sys::SPI_keepplan(plan) == 0, "could not prepare {:?}", query.0);
        plan
    };
    PLANS.with_borrow_mut(|plans| plans.insert(key, plan));
    plan
}

fn execute(plan: pg_sys::SPIPlanPtr, values: &[&dyn ToSql], read_only: bool, mut visit: impl FnMut(&Row)) -> u64 {
    // SAFETY: the plan was prepared for these values' types. They and whatever `visit` allocates live in a scratch
    // context, which is deleted after the last row. The tuple table is ours until freed, even if `visit` runs queries.
    unsafe {
        let outer = pg_sys::CurrentMemoryContext;
        let scratch = pg_sys::AllocSetContextCreateInternal(
            outer,
            c"memory query".as_ptr(),
            0,
            pg_sys::ALLOCSET_DEFAULT_INITSIZE as usize,
            pg_sys::ALLOCSET_DEFAULT_MAXSIZE as usize,
        );
        pg_sys::CurrentMemoryContext = scratch;
        let (mut datums, nulls): (Vec<Datum>, Vec<u8>) =
            values.iter().map(|value| value.datum().map_or((Datum::null(), b'n'), |datum| (datum, b' '))).unzip();

        let status = pg_sys::SPI_execute_plan(plan, datums.as_mut_ptr(), nulls.as_ptr().cast(), read_only, 0);
        assert!(status >= 0, "a query could not run: SPI status {status}");
        let (count, table) = (pg_sys::SPI_processed, pg_sys::SPI_tuptable);
        if !table.is_null() {
            pg_sys::CurrentMemoryContext = scratch;
            if count > 0 {
                let mut row = Row::described_by((*table).tupdesc);
                for &tuple in slice::from_raw_parts((*table).vals, count as usize) {
                    pgrx::check_for_interrupts!();
                    row.load(tuple);
                    visit(&row);
                }
            }
            pg_sys::SPI_freetuptable(table);
        }
        pg_sys::CurrentMemoryContext = outer;
        pg_sys::MemoryContextDelete(scratch);
        count
    }
}
