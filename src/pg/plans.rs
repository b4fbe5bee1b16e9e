//! Preparing our statements once a connection, and running them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CStr;
use std::slice;

use pgrx::pg_sys::{self, Datum, Oid, SPIPlanPtr};

use super::citus::shards::Shard;
use super::row::Row;
use super::value::ToSql;

/// Each shard has plans of its own. Past this many they are dropped, so that a connection stays small.
const MOST_SHARD_PLANS: usize = 300;

/// A statement from `sql/queries`. Its parameters take the types of the values that it is run with.
pub struct Query(pub &'static CStr);

/// Where a statement finds its tables.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Route {
    /// They are whole, and on this server.
    Plain,
    Local(Shard),
    /// Citus sends it on, for which it must see the values.
    Citus,
}

/// The last part is the parameters' types.
type Key = (*const Query, Route, Vec<Oid>);

thread_local! {
    static PLANS: RefCell<HashMap<Key, SPIPlanPtr>> = RefCell::default();
}

/// SPI must be connected.
pub(super) fn plan(query: &'static Query, route: Route, values: &[&dyn ToSql]) -> SPIPlanPtr {
    let mut key = (query as *const Query, route, values.iter().map(|value| value.oid()).collect::<Vec<_>>());
    if let Some(plan) = PLANS.with_borrow(|plans| plans.get(&key).copied()) {
        return plan;
    }
    let options = if route == Route::Citus { 0 } else { pg_sys::CURSOR_OPT_GENERIC_PLAN as i32 };
    // SAFETY: the type list is as long as we say.
    let plan = unsafe {
        let plan = pg_sys::SPI_prepare_cursor(query.0.as_ptr(), key.2.len() as i32, key.2.as_mut_ptr(), options);
        assert!(pg_sys::SPI_keepplan(plan) == 0, "could not prepare {:?}", query.0);
        plan
    };
    PLANS.with_borrow_mut(|plans| plans.insert(key, plan));
    plan
}

/// The tables and views that a statement names, itself or through a view.
pub(super) fn relations(plan: SPIPlanPtr) -> Vec<Oid> {
    // SAFETY: a prepared plan has a list of sources, each with a list of oids.
    unsafe {
        let sources = super::list::pointers::<pg_sys::CachedPlanSource>(pg_sys::SPI_plan_get_plan_sources(plan));
        sources.into_iter().flat_map(|source| super::list::oids((*source).relationOids)).collect()
    }
}

/// None of our statements may be running.
pub(super) fn trim_shard_plans() {
    PLANS.with_borrow_mut(|plans| {
        let is_local = |route: &Route| matches!(route, Route::Local(_));
        if plans.len() > MOST_SHARD_PLANS && plans.keys().filter(|key| is_local(&key.1)).count() > MOST_SHARD_PLANS {
            // SAFETY: each plan was kept by `plan`, is not in use, and is forgotten here.
            plans.extract_if(|key, _| is_local(&key.1)).for_each(|(_, plan)| _ = unsafe { pg_sys::SPI_freeplan(plan) });
        }
    });
}

pub(super) fn execute(plan: SPIPlanPtr, values: &[&dyn ToSql], read_only: bool, mut visit: impl FnMut(&Row)) -> u64 {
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
