//! Sending a whole call to the node that holds its container.
//!
//! The call travels in a query that Citus routes. `create_distributed_function` would not do: it leaves a call on the
//! coordinator if it is in a transaction block or a join, does not carry `memory.scope`, and takes no NULL container.

use std::ffi::CStr;

use memory_core::{Code, Error, Json, Result, limits};
use pgrx::pg_sys::Datum;
use serde::Deserialize;

use super::sql::nodes as sql;
use super::{Relay, is_serving};
use crate::pg::{self, Args, Db, Reply};
use pgrx::pg_sys;

/// Outside a transaction block, a read then costs one round trip instead of three. One that meets a shard on the move
/// may be sent on again.
const READ_SETTINGS: [(&CStr, &CStr); 2] =
    [(c"citus.function_opens_transaction_block", c"off"), (c"citus.allow_nested_distributed_execution", c"on")];

/// What a function does with the container that is its first argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Delegated {
    Reads,
    Writes,
    /// To it, every name that ends in `*` is a prefix.
    Configures,
}

/// `None` if the call is to run here. So does one that is bound to fail, to fail as it does on a single server.
pub fn delegate(args: &Args, kind: Delegated) -> Option<Result<Datum>> {
    if !super::is_loaded() {
        return None;
    }
    if let Err(error) = check_arrival() {
        return Some(Err(error));
    }
    let container: String = args.get("container").ok()?;
    let stays = limits::name("container", &container).is_err()
        || (container.ends_with('*') && (kind == Delegated::Configures || !is_stored(&container)))
        || (kind != Delegated::Reads && pg::is_read_only())
        || !is_in_scope(args, &container)
        || is_here(&container, kind);
    if stays {
        return None;
    }
    // The coordinator would not know to commit a write that was sent on from here.
    if kind != Delegated::Reads && is_serving() {
        let message = format!("container \"{container}\" has just moved to another node");
        return Some(Err(Error::new(Code::Stale, message, "Try again.")));
    }
    let (template, settings): (_, &[_]) = match kind {
        Delegated::Reads => (include_str!("../../../sql/templates/delegated_read.sql"), &READ_SETTINGS),
        _ => (include_str!("../../../sql/templates/delegated_write.sql"), &[]),
    };
    let relay = Relay { query: template.replace("{call}", &args.as_call()), first: 0, settings };
    Some(on_its_node(&container, || relay.send(args)))
}

/// On a worker, a call may only come from a client or from `delegate`. Any other has lost the caller's scope, and
/// Citus would commit it apart from the caller's transaction.
pub fn check_arrival() -> Result<()> {
    if !is_serving() {
        return Ok(());
    }
    if !is_delegated() {
        let hint =
            "Call it in the statement itself rather than from a function, or first copy the rows to a temporary table.";
        return Err(Error::new(
            Code::WrongState,
            "memory cannot be called by a query that Citus runs on a worker",
            hint,
        ));
    }
    if !Db::read(|db| Ok(db.is_distributed()))? {
        let hint = "Commit the transaction that called mem_distribute, and then try again.";
        return Err(Error::new(Code::WrongState, "this node does not know yet that memory is distributed", hint));
    }
    Ok(())
}

/// Otherwise a name that ends in `*` is a prefix, which is no node's.
fn is_stored(container: &str) -> bool {
    Db::read(|db| Ok(db.value(&sql::IS_STORED, &[&container]) == Some(true))).unwrap_or(false)
}

/// For a write, this also keeps the container from moving away.
fn is_here(container: &str, kind: Delegated) -> bool {
    let holds = |db: &Db| Ok(db.holds(container));
    (if kind == Delegated::Reads { Db::read(holds) } else { Db::write(holds) }).unwrap_or(true)
}

/// Runs `work`, and says whose node it was if one cannot be reached.
pub fn on_its_node<T>(container: &str, work: impl FnOnce() -> T) -> T {
    pg::server::rewording(
        &[pgrx::PgSqlErrorCode::ERRCODE_CONNECTION_EXCEPTION],
        &|cause| format!("the node that holds container \"{container}\" cannot be reached: {cause}"),
        "Containers on the other nodes still work. mem_status() shows which nodes are down.",
        work,
    )
}

/// The other node knows nothing of `memory.scope`.
fn is_in_scope(args: &Args, container: &str) -> bool {
    #[derive(Deserialize)]
    struct Options {
        also: Option<Vec<String>>,
    }
    if pg::scope().is_none() {
        return true;
    }
    let named: Vec<String> = args.get("also").unwrap_or_default();
    let in_options = args.get::<Json>("options").and_then(|options| options.parse::<Options>("options"));
    let in_options = in_options.ok().and_then(|options| options.also).unwrap_or_default();
    pg::in_scope(container) && named.iter().chain(&in_options).all(|other| pg::in_scope(other))
}

/// Whether the statement that is running is one in which another node has sent on a call.
fn is_delegated() -> bool {
    // SAFETY: it is null, or the text of the client's statement.
    let statement = unsafe { pg_sys::debug_query_string.as_ref().map(|text| CStr::from_ptr(text).to_bytes()) };
    const ROUTE: &[u8] = b" memory_store.routes_";
    statement.is_some_and(|text| text.windows(ROUTE.len()).any(|part| part == ROUTE))
}
