//! Finding the parts of a query tree that bear on where it can run.

use std::ffi::{CStr, c_void};

use crate::pg;
use pgrx::pg_sys::{self, FuncExpr, Node, NodeTag, Oid, Query, RTEKind, RangeTblEntry};

use crate::pg::list::pointers;

/// An entry of a query's range table.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub query: *mut Query,
    pub entry: *mut RangeTblEntry,
    /// From 1.
    pub index: i32,
}

#[derive(Default)]
pub(super) struct Survey {
    storage: Oid,
    views_schema: Oid,
    is_inside_view: bool,
    pub tables: Vec<Entry>,
    pub users_tables: Vec<Entry>,
    /// The public views that have a container, outer ones first.
    pub views: Vec<Entry>,
    pub writes_view: bool,
    /// The calls of `memory_store.in_scope`.
    pub scope_checks: Vec<*mut FuncExpr>,
    /// What is called outside our views.
    functions: Vec<Oid>,
    converts_values: bool,
    /// As `to_jsonb(v)` does. Citus loses the names of its columns.
    takes_whole_row: bool,
}

impl Survey {
    /// # Safety
    /// `query` must be a rewritten query, which outlives the survey.
    pub unsafe fn of(query: *mut Query) -> Survey {
        // SAFETY: `visit` is given the survey that it expects.
        unsafe {
            let views_schema = pg_sys::get_namespace_oid(c"memory".as_ptr(), true);
            let mut survey = Survey { storage: pg::storage_schema(), views_schema, ..Survey::default() };
            visit(query.cast(), (&raw mut survey).cast());
            survey
        }
    }

    /// Whether it calls one of our public functions that reach storage.
    pub fn calls_ours(&self) -> bool {
        // SAFETY: catalog lookups, which return the invalid oid for what is not there.
        self.functions.iter().any(|&function| unsafe {
            let extension = pg_sys::get_extension_oid(c"memory".as_ptr(), true);
            !is_built_in(function)
                && pg_sys::func_volatile(function) as u8 == pg_sys::PROVOLATILE_VOLATILE
                && pg_sys::getExtensionOfObject(pg_sys::ProcedureRelationId, function) == extension
        })
    }

    /// Whether it calls something that could reach storage, or that a worker would answer differently.
    pub fn needs_session(&self) -> bool {
        let has_own_zone = pg::is_set_by_session(c"TimeZone");
        self.takes_whole_row
            || (has_own_zone && self.converts_values)
            || self.calls(|name, volatility, is_built_in| match name {
                b"set_config" | b"current_setting" => true,
                _ if !is_built_in => volatility != pg_sys::PROVOLATILE_IMMUTABLE,
                _ => has_own_zone && volatility == pg_sys::PROVOLATILE_STABLE && name != b"now",
            })
    }

    fn calls(&self, is_sought: impl Fn(&[u8], u8, bool) -> bool) -> bool {
        // SAFETY: catalog lookups of functions that the query calls.
        self.functions.iter().any(|&function| unsafe {
            let name = CStr::from_ptr(pg::found(pg_sys::get_func_name(function))).to_bytes();
            is_sought(name, pg_sys::func_volatile(function) as u8, is_built_in(function))
        })
    }

    unsafe fn note(&mut self, found: Entry) {
        // SAFETY: the entry is valid, and its relation is locked.
        unsafe {
            let RangeTblEntry { relid, rtekind, .. } = *found.entry;
            if is_built_in(relid) {
                return;
            }
            let schema = pg_sys::get_rel_namespace(relid);
            let is_public_view = schema == self.views_schema && pg_sys::get_attnum(relid, c"container".as_ptr()) > 0;
            match rtekind {
                RTEKind::RTE_SUBQUERY if is_public_view => self.views.push(found),
                RTEKind::RTE_SUBQUERY => {}
                _ if is_public_view => self.writes_view |= found.index == (*found.query).resultRelation,
                _ if schema == self.storage => self.tables.push(found),
                _ => self.users_tables.push(found),
            }
        }
    }

    unsafe fn note_expression(&mut self, node: *mut Node) {
        // SAFETY: the node is read as what its tag says.
        unsafe {
            let function = match (*node).type_ {
                NodeTag::T_FuncExpr => (*node.cast::<FuncExpr>()).funcid,
                NodeTag::T_OpExpr => pg_sys::get_opcode((*node.cast::<pg_sys::OpExpr>()).opno),
                NodeTag::T_ScalarArrayOpExpr => pg_sys::get_opcode((*node.cast::<pg_sys::ScalarArrayOpExpr>()).opno),
                NodeTag::T_CoerceViaIO | NodeTag::T_SQLValueFunction => {
                    self.converts_values |= !self.is_inside_view;
                    return;
                }
                NodeTag::T_Var => {
                    self.takes_whole_row |= !self.is_inside_view && (*node.cast::<pg_sys::Var>()).varattno == 0;
                    return;
                }
                _ => return,
            };
            if is_built_in(function) || pg_sys::get_func_namespace(function) != self.storage {
                self.functions.extend((!self.is_inside_view).then_some(function));
            } else if CStr::from_ptr(pg::found(pg_sys::get_func_name(function))) == c"in_scope" {
                self.scope_checks.push(node.cast());
            }
        }
    }
}

/// True of the invalid oid too.
pub(super) fn is_built_in(object: Oid) -> bool {
    object.to_u32() < pg_sys::FirstNormalObjectId
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn visit(node: *mut Node, context: *mut c_void) -> bool {
    // SAFETY: each node is read as what its tag says, and the context is the survey.
    unsafe {
        let survey = context.cast::<Survey>();
        if node.is_null() {
            return false;
        }
        if !pgrx::is_a(node, NodeTag::T_Query) {
            (*survey).note_expression(node);
            return pg_sys::expression_tree_walker_impl(node, Some(visit), context);
        }
        let (query, was_inside) = (node.cast::<Query>(), (*survey).is_inside_view);
        (*survey).is_inside_view |= (*survey).views.iter().any(|view| (*view.entry).subquery == query);
        for (index, entry) in (1..).zip(pointers((*query).rtable)) {
            (*survey).note(Entry { query, entry, index });
        }
        pg_sys::query_tree_walker_impl(query, Some(visit), context, 0);
        (*survey).is_inside_view = was_inside;
        false
    }
}
