//! Makes the plans of our own queries independent of the data.
//!
//! A plan is cached for the life of a connection and serves every container. Statistics describe the average one, so
//! with many tiny containers, or tables that were small when analysed, any index that starts with `container` looks
//! as good as the right one, and the plan then reads the whole of a large container. So while a [`Db`](super::Db) is
//! open, the planner is told that each storage table is large, cached and without statistics. The plan that matches
//! the most index columns then wins. Users' own queries on the views are planned as usual.

use std::cell::Cell;

use pgrx::pg_sys::{self, Oid};

const IMAGINED_ROWS: f64 = 1e6;

thread_local! {
    static STORAGE_SCHEMA: Cell<Option<Oid>> = const { Cell::new(None) };
    static NEXT_INFO_HOOK: Cell<pg_sys::get_relation_info_hook_type> = const { Cell::new(None) };
    static NEXT_STATS_HOOK: Cell<pg_sys::get_relation_stats_hook_type> = const { Cell::new(None) };
}

/// Call it once, when the library is loaded.
pub fn install_planner_hooks() {
    // SAFETY: globals of this process, which has one thread.
    unsafe {
        NEXT_INFO_HOOK.set(pg_sys::get_relation_info_hook);
        NEXT_STATS_HOOK.set(pg_sys::get_relation_stats_hook);
        pg_sys::get_relation_info_hook = Some(imagine_size);
        pg_sys::get_relation_stats_hook = Some(withhold_statistics);
    }
}

/// The hooks apply to the tables of one schema until this is dropped.
pub(super) struct FixedPlans(Option<Oid>);

impl FixedPlans {
    pub fn of(schema: Oid) -> FixedPlans {
        FixedPlans(STORAGE_SCHEMA.replace(Some(schema)))
    }
}

impl Drop for FixedPlans {
    fn drop(&mut self) {
        STORAGE_SCHEMA.set(self.0);
    }
}

fn applies_to(relation: Oid) -> bool {
    // SAFETY: a catalog lookup.
    STORAGE_SCHEMA.get().is_some_and(|schema| schema == unsafe { pg_sys::get_rel_namespace(relation) })
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn imagine_size(
    root: *mut pg_sys::PlannerInfo,
    relation: Oid,
    is_parent: bool,
    table: *mut pg_sys::RelOptInfo,
) {
    // SAFETY: the planner passes a table that is ours to adjust, whose index list is null or holds IndexOptInfos.
    unsafe {
        if let Some(next) = NEXT_INFO_HOOK.get() {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next(root, relation, is_parent, table));
        }
        if !applies_to(relation) {
            return;
        }
        let table = &mut *table;
        (table.tuples, table.pages, table.allvisfrac) = (IMAGINED_ROWS, 1, 0.0);
        for index in super::list::pointers::<pg_sys::IndexOptInfo>(table.indexlist) {
            let index = &mut *index;
            (index.tuples, index.pages, index.tree_height) = (IMAGINED_ROWS, 1, 0);
        }
    }
}

/// Returning true with nothing filled in says that the column has no statistics.
#[pgrx::pg_guard]
unsafe extern "C-unwind" fn withhold_statistics(
    root: *mut pg_sys::PlannerInfo,
    table: *mut pg_sys::RangeTblEntry,
    column: pg_sys::AttrNumber,
    found: *mut pg_sys::VariableStatData,
) -> bool {
    // SAFETY: the planner passes a valid entry, and the next hook gets what we were given.
    unsafe {
        if applies_to((*table).relid) {
            // It may still hold those of an index's expression, which the planner has released.
            (*found).statsTuple = std::ptr::null_mut();
            return true;
        }
        NEXT_STATS_HOOK
            .get()
            .is_some_and(|next| pg_sys::ffi::pg_guard_ffi_boundary(|| next(root, table, column, found)))
    }
}
