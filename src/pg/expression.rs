//! A user's SQL expression over a table's row, with its names fixed as a view's are.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use memory_core::{Error, Result};
use pgrx::pg_sys::{self, Node, NodeTag, Oid, Query};

use super::list::pointers;
use super::value::c_text;

/// What a resolved expression calls the row.
pub const ROW_ALIAS: &CStr = c"followed";

/// The numbers of the columns that are read, by table. Zero is the whole row.
pub type Reads = BTreeMap<u32, BTreeSet<i32>>;

pub fn has_column(table: Oid, name: &str) -> bool {
    // SAFETY: a catalog lookup, which would cut a longer name short.
    name.len() < pg_sys::NAMEDATALEN as usize && unsafe { pg_sys::get_attnum(table, c_text(name).as_ptr()) } > 0
}

/// Parses `expression` under the session's `search_path`, and writes it so that it means the same under any, given
/// `settings`. Nothing is run. What its subqueries read is added to `reads`.
pub fn resolve(table: Oid, expression: &str, settings: &[(&CStr, &CStr)], reads: &mut Reads) -> Result<String> {
    let text = |text: *const c_char| {
        // SAFETY: the server returns a C string, or null.
        unsafe { CStr::from_ptr(super::found(text.cast_mut())) }.to_string_lossy().into_owned()
    };
    let malformed = || {
        let hint = "Give one value for each row. Put aggregates and set-returning functions in a subquery.";
        Error::invalid(format!("\"{}\" is not an expression over one row", Error::excerpt(expression)), hint)
    };
    // SAFETY: each node is read as what the parser makes of one SELECT, and the settings are restored, if need be by
    // the abort.
    unsafe {
        let schema = super::found(pg_sys::get_namespace_name(pg_sys::get_rel_namespace(table)));
        let name = text(pg_sys::quote_qualified_identifier(schema, super::found(pg_sys::get_rel_name(table))));
        let source = c_text(format!("SELECT (\n{expression}\n) FROM {name}"));
        let [statement] = pointers(pg_sys::pg_parse_query(source.as_ptr()))[..] else { return Err(malformed()) };
        let query = &*pg_sys::parse_analyze_fixedparams(statement, source.as_ptr(), ptr::null(), 0, ptr::null_mut());
        let (tables, targets) = (pointers::<pg_sys::RangeTblEntry>(query.rtable), pointers(query.targetList));
        let ([from], [target]): (&[_], &[*mut pg_sys::TargetEntry]) = (&tables, &targets) else {
            return Err(malformed());
        };
        if (**from).relid != table || query.hasAggs || query.hasWindowFuncs || query.hasTargetSRFs {
            return Err(malformed());
        }
        let value = (**target).expr.cast();
        note_reads(value, ptr::from_mut(reads).cast());

        let nesting = pg_sys::NewGUCNestLevel();
        pg_sys::RestrictSearchPath();
        super::set_for_now(settings);
        let written =
            pg_sys::deparse_expression(value, pg_sys::deparse_context_for(ROW_ALIAS.as_ptr(), table), true, false);
        pg_sys::AtEOXact_GUC(true, nesting);
        Ok(text(written))
    }
}

#[pgrx::pg_guard]
unsafe extern "C-unwind" fn note_reads(node: *mut Node, reads: *mut c_void) -> bool {
    // SAFETY: each node is read as what its tag says, and the context is the `Reads`.
    unsafe {
        if node.is_null() || !pgrx::is_a(node, NodeTag::T_Query) {
            return pg_sys::expression_tree_walker_impl(node, Some(note_reads), reads);
        }
        for read in pointers::<pg_sys::RTEPermissionInfo>((*node.cast::<Query>()).rteperminfos) {
            let next = |bit: &i32| Some(pg_sys::bms_next_member((*read).selectedCols, *bit)).filter(|bit| *bit >= 0);
            let columns =
                std::iter::successors(next(&-1), next).map(|bit| bit + pg_sys::FirstLowInvalidHeapAttributeNumber);
            (*reads.cast::<Reads>()).entry((*read).relid.to_u32()).or_default().extend(columns);
        }
        pg_sys::query_tree_walker_impl(node.cast(), Some(note_reads), reads, 0)
    }
}
