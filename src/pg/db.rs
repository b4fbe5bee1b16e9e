//! Running our own queries, with cached plans, as the owner of the storage tables.

use std::cell::Cell;
use std::ffi::CStr;
use std::rc::Rc;

use memory_core::Result;
use pgrx::pg_sys::{self, Oid};

use super::citus::rewrite::Planning;
use super::citus::shards::{Node, Shard};
use super::planner::FixedPlans;
use super::plans::{self, Query, Route, execute, plan};
use super::row::Row;
use super::value::{FromSql, ToSql, c_text};

/// With `FixedPlans`, these leave index scans and nested loops, which cost the same however large the tables grow.
const PLANNER_SETTINGS: [(&CStr, &CStr); 9] = [
    (c"enable_seqscan", c"off"),
    (c"enable_hashjoin", c"off"),
    (c"enable_mergejoin", c"off"),
    (c"jit", c"off"),
    (c"enable_indexscan", c"on"),
    (c"enable_indexonlyscan", c"on"),
    (c"enable_bitmapscan", c"on"),
    (c"enable_nestloop", c"on"),
    (c"enable_sort", c"on"),
];

thread_local! {
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

/// Whether we are inside a `Db`.
pub fn is_in_storage() -> bool {
    IS_OPEN.get()
}

struct Open {
    was_open: bool,
}

impl Drop for Open {
    fn drop(&mut self) {
        IS_OPEN.set(self.was_open);
    }
}

/// Access to all storage. Whoever holds one checks the caller's grants first: see the module `access`.
pub struct Db {
    caller: Oid,
    one_snapshot: bool,
    /// Unless the storage is distributed, there is none.
    pub(super) node: Option<Rc<Node>>,
    /// The shard that statements across containers are confined to.
    shard: Option<Shard>,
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
        let open = Open { was_open: IS_OPEN.replace(true) };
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

            let node = Node::find(one_snapshot).map(Rc::new);
            if node.is_some() && !open.was_open {
                plans::trim_shard_plans();
            }
            let result = work(&Db { caller, one_snapshot, node, shard: None });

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
        Db { caller, node: self.node.clone(), ..*self }
    }

    /// Runs `work` for each part of the storage that this server holds, with statements across containers confined
    /// to that part. A single server has one.
    pub fn on_each_shard<T>(&self, mut work: impl FnMut(&Db) -> T) -> Vec<T> {
        let Some(node) = &self.node else { return vec![work(self)] };
        let confined = |shard| Db { shard: Some(shard), node: Some(node.clone()), ..*self };
        node.shards().into_iter().map(|shard| work(&confined(shard))).collect()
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
        let query = c_text(query);
        let mut types: Vec<Oid> = values.iter().map(|value| value.oid()).collect();
        let (mut owner, mut security) = (Oid::INVALID, 0);
        let _planning = Planning::AsWritten.apply();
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
        self.execute(query, values, false, |_| {})
    }

    pub fn each(&self, query: &'static Query, values: &[&dyn ToSql], visit: impl FnMut(&Row)) {
        self.execute(query, values, self.one_snapshot, visit);
    }

    fn execute(&self, query: &'static Query, values: &[&dyn ToSql], read_only: bool, visit: impl FnMut(&Row)) -> u64 {
        let route = self.node.as_ref().map_or(Route::Plain, |node| node.route(query, values, self.shard));
        let _planning =
            if let Route::Local(shard) = route { Planning::OnShard(shard) } else { Planning::AsWritten }.apply();
        execute(plan(query, route, values), values, read_only, visit)
    }

    pub fn all<T>(&self, query: &'static Query, values: &[&dyn ToSql], mut read: impl FnMut(&Row) -> T) -> Vec<T> {
        let mut rows = Vec::new();
        self.each(query, values, |row| rows.push(read(row)));
        rows
    }

    pub fn first<T>(&self, query: &'static Query, values: &[&dyn ToSql], read: impl FnMut(&Row) -> T) -> Option<T> {
        self.all(query, values, read).into_iter().next()
    }

    /// The first column of the first row, unless there is none or it is NULL.
    pub fn value<T: FromSql>(&self, query: &'static Query, values: &[&dyn ToSql]) -> Option<T> {
        self.first(query, values, |row| row.at(0)).flatten()
    }
}
