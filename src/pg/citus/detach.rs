//! Reading a view in a query of its own, so that the statement around it runs here, as on a single server.

use std::ffi::CStr;
use std::ptr;

use pgrx::pg_sys::{self, Node, NodeTag, Oid};

use super::survey::{Entry, is_built_in};
use crate::pg::list::pointers;
use crate::pg::value::c_text;

const COMPARISONS: [(&str, &str); 5] = [("=", "="), ("<", ">"), ("<=", ">="), (">", "<"), (">=", "<=")];

/// `column operator (value)`, which the statement requires of the view's rows.
struct Condition {
    column: i16,
    operator: String,
    value: *mut Node,
}

/// Replaces the view's definition with a call of `memory_store.view_rows`, which is given the conditions that it can use.
/// They also stay where they were.
pub(super) unsafe fn detach(view: Entry) {
    // SAFETY: the new subquery has the view's columns, and the values are moved down by the one level that it adds.
    unsafe {
        let relation = (*view.entry).relid;
        let mut conditions = Vec::new();
        gather_joined((*view.query).jointree.cast(), view.index, &mut conditions);

        let schema = crate::pg::found(pg_sys::get_namespace_name(pg_sys::get_rel_namespace(relation)));
        let name = text(pg_sys::quote_qualified_identifier(schema, crate::pg::found(pg_sys::get_rel_name(relation))));
        let column = |number| text(pg_sys::quote_identifier(pg_sys::get_attname(relation, number, false)));
        let columns: Vec<String> = (1..=pointers::<Node>((*(*view.entry).eref).colnames).len() as i16)
            .map(|number| match is_wanted(view, number) {
                true => column(number),
                false => format!("CASE WHEN false THEN {} END", column(number)),
            })
            .collect();
        let tests = (1..)
            .zip(&conditions)
            .map(|(place, test)| format!(" AND {} {} (${place})", column(test.column), test.operator));
        let reading = format!("SELECT {} FROM {name} WHERE true{}", columns.join(", "), tests.collect::<String>());

        let reading = text(pg_sys::quote_literal_cstr(c_text(reading).as_ptr()));
        let source = c_text(format!("SELECT * FROM memory_store.view_rows(NULL::{name}, {reading}, true)"));
        let parsed = pointers(pg_sys::pg_parse_query(source.as_ptr()))[0];
        let subquery = pg_sys::parse_analyze_fixedparams(parsed, source.as_ptr(), ptr::null(), 0, ptr::null_mut());
        let function = pointers::<pg_sys::RangeTblEntry>((*subquery).rtable)[0];
        let call =
            (*pointers::<pg_sys::RangeTblFunction>((*function).functions)[0]).funcexpr.cast::<pg_sys::FuncExpr>();
        for condition in conditions {
            let value = pg_sys::copyObjectImpl(condition.value.cast());
            pg_sys::IncrementVarSublevelsUp(value.cast(), 1, 0);
            (*call).args = pg_sys::lappend((*call).args, value);
        }
        (*view.entry).subquery = subquery;
    }
}

/// The same for a user's table that Citus manages, if it is only read, plainly and with the caller's own rights.
pub(super) unsafe fn detach_table(table: Entry) {
    // SAFETY: the entry becomes a subquery with the same columns, which checks the caller's rights itself.
    unsafe {
        let entry = table.entry;
        if (*entry).perminfoindex == 0 {
            return;
        }
        let rights = &*pg_sys::getRTEPermissionInfo((*table.query).rteperminfos, entry);
        let first_column = pg_sys::bms_next_member(rights.selectedCols, -1);
        let is_dropped = |name: &*mut pg_sys::String| *(**name).sval == 0;
        let is_plain = (*entry).rellockmode == pg_sys::AccessShareLock as i32
            && (*entry).inh
            && (*entry).tablesample.is_null()
            && (*entry).securityQuals.is_null()
            && rights.checkAsUser == Oid::INVALID
            && (first_column < 0 || first_column + pg_sys::FirstLowInvalidHeapAttributeNumber >= 0)
            && !pointers((*(*entry).eref).colnames).iter().any(is_dropped);
        if is_plain {
            detach(table);
            ((*entry).rtekind, (*entry).inh) = (pg_sys::RTEKind::RTE_SUBQUERY, false);
            ((*entry).relid, (*entry).relkind, (*entry).rellockmode, (*entry).perminfoindex) = (Oid::INVALID, 0, 0, 0);
        }
    }
}

unsafe fn text(text: *const std::ffi::c_char) -> String {
    // SAFETY: the server has just returned it.
    unsafe { CStr::from_ptr(text).to_string_lossy().into_owned() }
}

/// Some columns are costly, such as a document's text.
unsafe fn is_wanted(view: Entry, column: i16) -> bool {
    // SAFETY: a view's entry keeps the record of which columns were selected.
    unsafe {
        if (*view.query).commandType != pg_sys::CmdType::CMD_SELECT || (*view.entry).perminfoindex == 0 {
            return true;
        }
        let selected = (*pg_sys::getRTEPermissionInfo((*view.query).rteperminfos, view.entry)).selectedCols;
        let has = |column: i16| {
            pg_sys::bms_is_member(i32::from(column) - pg_sys::FirstLowInvalidHeapAttributeNumber, selected)
        };
        has(column) || has(0)
    }
}

/// Takes the conditions of a join only where leaving out the view's other rows cannot change its result.
unsafe fn gather_joined(node: *mut Node, view: i32, found: &mut Vec<Condition>) {
    // SAFETY: each node is read as what its tag says.
    unsafe {
        match node.as_ref().map(|node| node.type_) {
            Some(NodeTag::T_FromExpr) => {
                let from = &*node.cast::<pg_sys::FromExpr>();
                gather(from.quals, view, found);
                pointers(from.fromlist).into_iter().for_each(|item| gather_joined(item, view, found));
            }
            Some(NodeTag::T_JoinExpr) => {
                let join = &*node.cast::<pg_sys::JoinExpr>();
                let is_right = pgrx::is_a(join.rarg, NodeTag::T_RangeTblRef)
                    && (*join.rarg.cast::<pg_sys::RangeTblRef>()).rtindex == view;
                if join.jointype == pg_sys::JoinType::JOIN_INNER
                    || (join.jointype == pg_sys::JoinType::JOIN_LEFT && is_right)
                {
                    gather(join.quals, view, found);
                }
                [join.larg, join.rarg].into_iter().for_each(|side| gather_joined(side, view, found));
            }
            _ => {}
        }
    }
}

unsafe fn gather(node: *mut Node, view: i32, found: &mut Vec<Condition>) {
    // SAFETY: each node is read as what its tag says.
    unsafe {
        match node.as_ref().map(|node| node.type_) {
            Some(NodeTag::T_BoolExpr) => {
                let all = &*node.cast::<pg_sys::BoolExpr>();
                if all.boolop == pg_sys::BoolExprType::AND_EXPR {
                    pointers(all.args).into_iter().for_each(|part| gather(part, view, found));
                }
            }
            Some(NodeTag::T_OpExpr) => {
                let test = &*node.cast::<pg_sys::OpExpr>();
                if let ([left, right], Some((forwards, backwards))) = (&pointers(test.args)[..], comparison(test.opno))
                {
                    found.extend(condition(view, *left, forwards, *right, test.inputcollid));
                    found.extend(condition(view, *right, backwards, *left, test.inputcollid));
                }
            }
            Some(NodeTag::T_ScalarArrayOpExpr) => {
                let test = &*node.cast::<pg_sys::ScalarArrayOpExpr>();
                if let ([left, right], Some(("=", _)), true) =
                    (&pointers(test.args)[..], comparison(test.opno), test.useOr)
                {
                    found.extend(condition(view, *left, "= ANY", *right, test.inputcollid));
                }
            }
            _ => {}
        }
    }
}

/// The name of a built-in comparison that means the same on every node, and of the one with its sides swapped.
fn comparison(operator: Oid) -> Option<(&'static str, &'static str)> {
    // SAFETY: catalog lookups of an operator that a query uses.
    let (name, volatility) = unsafe {
        (
            text(crate::pg::found(pg_sys::get_opname(operator))),
            pg_sys::func_volatile(pg_sys::get_opcode(operator)) as u8,
        )
    };
    let is_usable = is_built_in(operator) && volatility == pg_sys::PROVOLATILE_IMMUTABLE;
    COMPARISONS.into_iter().find(|(known, _)| is_usable && *known == name)
}

/// The value must be known before the view is read, and be compared in the column's own collation.
unsafe fn condition(
    view: i32,
    column: *mut Node,
    operator: &str,
    value: *mut Node,
    collation: Oid,
) -> Option<Condition> {
    // SAFETY: both are expressions, and the first is read as a column only if it is one.
    unsafe {
        let column = pgrx::is_a(column, NodeTag::T_Var).then(|| &*column.cast::<pg_sys::Var>())?;
        let is_usable = (column.varno, column.varlevelsup, column.varcollid) == (view, 0, collation)
            && column.varattno > 0
            && !pg_sys::contain_vars_of_level(value, 0)
            && !pg_sys::contain_volatile_functions(value)
            && !pg_sys::checkExprHasSubLink(value);
        is_usable.then(|| Condition { column: column.varattno, operator: operator.to_owned(), value })
    }
}
