//! Which containers this node holds, and so where each of our statements runs.
//!
//! A statement about one container names it as `$1`. If this node holds that container, the statement runs on the
//! shard's own tables, with a cached plan, as it would on a single server. Any other goes through Citus's planner.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CStr;

use crate::pg;
use pgrx::pg_sys::{self, Oid};

use super::rewrite::Planning;
use super::sql::shards as sql;
use crate::pg::plans::{self, Query, Route, execute, plan};
use crate::pg::value::{FromSql, SqlType, ToSql};
use crate::pg::{Db, Row};

/// The comment that marks a statement whose `$1` is not the one container that it is about.
const ACROSS_CONTAINERS: &str = "-- Across containers";

/// A call that Citus has sent here may still read a container on another node.
const SETTINGS: [(&CStr, &CStr); 2] =
    [(c"citus.allow_nested_distributed_execution", c"on"), (c"plan_cache_mode", c"auto")];
/// Such a read must not open a transaction there, which the coordinator would know nothing of.
const READ_SETTINGS: [(&CStr, &CStr); 2] =
    [(c"citus.function_opens_transaction_block", c"off"), (c"citus.select_opens_transaction_block", c"off")];

const PLAIN_FORMATS: [(&CStr, &CStr); 3] =
    [(c"DateStyle", c"ISO"), (c"extra_float_digits", c"1"), (c"citus.enable_binary_protocol", c"off")];

/// Citus's id for a shard of `memory_store.containers`.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(in crate::pg) struct Shard(i64);

#[derive(Clone, Copy)]
enum Reach {
    NoShard,
    OneContainer,
    AcrossContainers,
}

thread_local! {
    static REACHES: RefCell<HashMap<*const Query, Reach>> = RefCell::default();
}

/// Citus writes a query's values in the session's formats, and reads binary results as if in the client's encoding.
/// With any but the usual ones, it changes dates and text on the way.
pub(super) fn has_plain_formats() -> bool {
    // SAFETY: reads globals of this process.
    unsafe {
        pg_sys::pg_get_client_encoding() == pg_sys::pg_enc::PG_UTF8 as i32
            && pg_sys::DateStyle == pg_sys::USE_ISO_DATES as i32
            && CStr::from_ptr(pg_sys::GetConfigOption(c"extra_float_digits".as_ptr(), false, false)) >= c"1"
    }
}

/// Until the current nesting level of settings ends.
pub(super) fn use_plain_formats() {
    if !has_plain_formats() {
        pg::set_for_now(&PLAIN_FORMATS);
    }
}

/// This server's part in a distributed installation.
pub(in crate::pg) struct Node {
    is_worker: bool,
    is_reading: bool,
    homes: RefCell<HashMap<String, Option<Shard>>>,
}

/// A storage table that Citus manages.
pub(in crate::pg) struct Table {
    pub relation: Oid,
    pub is_shared: bool,
    pub copy: Option<Oid>,
}

impl Node {
    /// SPI must be connected, at a nesting level of settings that is ours.
    pub fn find(is_reading: bool) -> Option<Node> {
        if !super::is_loaded() || catalog(&sql::HAS_CITUS, &[], |row| row.at::<bool>(0)) != [true] {
            return None;
        }
        // `mem_distribute` locks this table first, so the answer holds until the transaction ends.
        // SAFETY: a catalog lookup and a lock.
        unsafe {
            let routes = pg_sys::get_relname_relid(c"routes".as_ptr(), pg::storage_schema());
            pg_sys::LockRelationOid(routes, pg_sys::AccessShareLock as i32);
        }
        let is_worker = catalog(&sql::NODE, &[], |row| row.at(0)).pop()?;
        pg::set_for_now(&SETTINGS);
        use_plain_formats();
        if is_reading {
            pg::set_for_now(&READ_SETTINGS);
        }
        Some(Node { is_worker, is_reading, homes: RefCell::default() })
    }

    pub fn shards(&self) -> Vec<Shard> {
        catalog(&sql::LOCAL_SHARDS, &[], |row| Shard(row.at(0)))
    }

    pub fn tables(&self, relations: &[Oid], shard: Option<Shard>) -> Vec<Table> {
        let relations: Vec<i64> = relations.iter().map(|relation| relation.to_u32().into()).collect();
        catalog(&sql::TABLES, &[&relations, &shard.map(|shard| shard.0)], |row| Table {
            relation: row.get(c"relation"),
            is_shared: row.get(c"is_shared"),
            copy: row.get(c"copy"),
        })
    }

    /// The container's shard, if it is here. A writer waits for a move that is under way, and stops any other until
    /// the transaction ends.
    fn home(&self, container: &str) -> Option<Shard> {
        if let Some(known) = self.homes.borrow().get(container) {
            return *known;
        }
        let look = || catalog(&sql::SHARD_OF, &[&container], |row| (Shard(row.at(0)), row.at::<bool>(1))).pop();
        let (mut place, mut held) = (look(), None);
        while let Some((shard, _)) = place.filter(|(shard, _)| !self.is_reading && held != Some(*shard)) {
            catalog(&sql::HOLD, &[&shard.0], |_| ());
            (place, held) = (look(), Some(shard));
        }
        let home = place.and_then(|(shard, is_local)| is_local.then_some(shard));
        self.homes.borrow_mut().insert(container.to_owned(), home);
        home
    }

    pub fn route(&self, query: &'static Query, values: &[&dyn ToSql], confined_to: Option<Shard>) -> Route {
        let shard = match reach(query, values) {
            Reach::NoShard => None,
            Reach::AcrossContainers => confined_to,
            Reach::OneContainer => self.home(&first_text(query, values)),
        };
        shard.map_or(Route::Citus, Route::Local)
    }
}

impl Db {
    pub fn is_distributed(&self) -> bool {
        self.node.is_some()
    }

    /// Whether this is a node of a cluster other than its coordinator.
    pub fn is_worker_node(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.is_worker)
    }

    /// Whether the container belongs on this server, as all do on a single one.
    pub fn holds(&self, container: &str) -> bool {
        self.node.as_ref().is_none_or(|node| node.home(container).is_some())
    }
}

/// Every logged storage table with a column `container` is sharded by it.
fn is_sharded(relation: Oid) -> bool {
    // SAFETY: catalog lookups of a relation that a prepared statement has locked.
    unsafe {
        pg_sys::get_rel_namespace(relation) == pg::storage_schema()
            && pg_sys::get_rel_relkind(relation) as u8 == pg_sys::RELKIND_RELATION
            && pg_sys::get_rel_persistence(relation) as u8 == pg_sys::RELPERSISTENCE_PERMANENT
            && pg_sys::get_attnum(relation, c"container".as_ptr()) > 0
    }
}

fn reach(query: &'static Query, values: &[&dyn ToSql]) -> Reach {
    let key = query as *const Query;
    if let Some(known) = REACHES.with_borrow(|reaches| reaches.get(&key).copied()) {
        return known;
    }
    let reach = if !plans::relations(plan(query, Route::Citus, values)).into_iter().any(is_sharded) {
        Reach::NoShard
    } else if query.0.to_string_lossy().contains(ACROSS_CONTAINERS) {
        Reach::AcrossContainers
    } else {
        Reach::OneContainer
    };
    REACHES.with_borrow_mut(|reaches| reaches.insert(key, reach));
    reach
}

fn first_text(query: &Query, values: &[&dyn ToSql]) -> String {
    let text = values.first().filter(|value| value.oid() == String::OID).and_then(|value| value.datum());
    let text = text.unwrap_or_else(|| panic!("$1 is not a container in {:?}", query.0));
    // SAFETY: it is a text that has just been allocated.
    unsafe {
        let container = String::from_datum(text).unwrap_or_default();
        pg_sys::pfree(text.cast_mut_ptr());
        container
    }
}

/// Reads Citus's catalogs as they are now, whatever the transaction's snapshot: a shard may just have moved.
fn catalog<T>(query: &'static Query, values: &[&dyn ToSql], mut read: impl FnMut(&Row) -> T) -> Vec<T> {
    let mut rows = Vec::new();
    let _planning = Planning::AsWritten.apply();
    // SAFETY: the snapshot is popped again, or by the abort if the query fails. A parallel query may take no new one.
    unsafe {
        let in_parallel = pg_sys::IsInParallelMode();
        pg_sys::PushActiveSnapshot(if in_parallel { pg_sys::GetActiveSnapshot() } else { pg_sys::GetLatestSnapshot() });
        execute(plan(query, Route::Plain, values), values, true, |row| rows.push(read(row)));
        pg_sys::PopActiveSnapshot();
    }
    rows
}
