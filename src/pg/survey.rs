//! Finding the parts of a query tree that are ours.

use std::ffi::{CStr, c_void};

use pgrx::pg_sys::{self, FuncExpr, Node, NodeTag, Oid, Query, RTEKind, RangeTblEntry};

use super::list::pointers;

/// An entry of a query's range table.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub query: *mut Query,
    pub entry: *mut RangeTblEntry,
    /// From 1.
    pub index: i32,
}

pub(super) struct Survey {
    storage: Oid,
    views_schema: Oid,
    pub tables: Vec<Entry>,
    /// The public views that have a container, outer ones first.
    pub views: Vec<Entry>,
    pub writes_view: bool,
    functions: Vec<*mut FuncExpr>,
}

impl Survey {
    /// # Safety
    /// `query` must be a rewritten query, which outlives the survey.
    pub unsafe fn of(query: *mut Query) -> Survey {
        // SAFETY: `visit` is given the survey that it expects.
        unsafe {
            let storage = super::storage_schema();
            let views_schema = pg_sys::get_namespace_oid(c"memory".as_ptr(), true);
            let mut survey =
                Survey { storage, views_schema, tables: vec![], views: vec![], writes_view: false, functions: vec![] };
            visit(query.cast(), (&raw mut survey).cast());
            survey
        }
    }

    /// The calls of `memory_store.in_scope`.
    pub fn scope_checks(&self) -> impl Iterator<Item = *mut FuncExpr> {
        // SAFETY: catalog lookups of functions that the query calls.
        self.functions.iter().copied().filter(|call| unsafe {
            let function = (**call).funcid;
            pg_sys::get_func_namespace(function) == self.storage
                && CStr::from_ptr(pg_sys::get_func_name(function)) == c"in_scope"
        })
    }

    /// Whether it calls a public function that reaches storage, or may change `memory.scope` as it runs.
    pub fn must_run_here(&self) -> bool {
        // SAFETY: as above.
        self.functions.iter().any(|call| unsafe {
            let function = (**call).funcid;
            let name = CStr::from_ptr(pg_sys::get_func_name(function));
            pg_sys::func_volatile(function) as u8 == pg_sys::PROVOLATILE_VOLATILE
                && (name.to_bytes().starts_with(b"mem_") || name == c"set_config")
        })
    }

    unsafe fn note(&mut self, found: Entry) {
        // SAFETY: the entry is valid, and its relation is locked.
        unsafe {
            let RangeTblEntry { relid, rtekind, .. } = *found.entry;
            if relid == Oid::INVALID {
                return;
            }
            let schema = pg_sys::get_rel_namespace(relid);
            if schema == self.storage && rtekind == RTEKind::RTE_RELATION {
                self.tables.push(found);
            } else if schema == self.views_schema && pg_sys::get_attnum(relid, c"container".as_ptr()) > 0 {
                match rtekind {
                    RTEKind::RTE_SUBQUERY => self.views.push(found),
                    _ => self.writes_view |= found.index == (*found.query).resultRelation,
                }
            }
        }
    }
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn visit(node: *mut Node, context: *mut c_void) -> bool {
    // SAFETY: each node is read as what its tag says, and the context is the survey.
    unsafe {
        let survey = context.cast::<Survey>();
        match node.as_ref().map(|node| node.type_) {
            None => return false,
            Some(NodeTag::T_Query) => {
                let query = node.cast::<Query>();
                for (index, entry) in (1..).zip(pointers((*query).rtable)) {
                    (*survey).note(Entry { query, entry, index });
                }
                return pg_sys::query_tree_walker_impl(query, Some(visit), context, 0);
            }
            Some(NodeTag::T_FuncExpr) => (*survey).functions.push(node.cast()),
            Some(_) => {}
        }
        pg_sys::expression_tree_walker_impl(node, Some(visit), context)
    }
}
