use memory_core::{Access, Code, Error, Result, pattern};
use pgrx::pg_sys::Oid;

use crate::access::{self, Readable};
use crate::pg::{self, Args, Db, citus, export};
use crate::store;

export!(mem_grant, mem_revoke);
export!(AnyVersion: mem_readable, mem_in_scope);

fn mem_grant(args: &Args) -> Result<()> {
    let level = args.get_or("access", Access::Write)?;
    change_grant(args, |db, containers, role| {
        store::access::grant(db, containers, role, &pg::role_name(role), level);
        Ok(())
    })
}

fn mem_revoke(args: &Args) -> Result<()> {
    change_grant(args, |db, containers, role| match store::access::revoke(db, containers, &pg::role_name(role)) {
        0 => Err(Error::new(
            Code::NotFound,
            format!("role \"{}\" has no grant on \"{containers}\"", pg::role_name(role)),
            "Give the role and containers exactly as memory.grants shows them.",
        )),
        _ => Ok(()),
    })
}

fn change_grant(args: &Args, change: impl FnOnce(&Db, &str, Oid) -> Result<()>) -> Result<()> {
    args.no_options()?;
    let (name, containers): (String, String) = (args.get("role")?, args.get("containers")?);
    pattern::check("containers", &containers)?;
    Db::write(|db| {
        access::owner(db, "grant or revoke access to containers")?;
        access::require_in_scope(&containers, &pattern::including(&containers))?;
        citus::require_coordinator(db, "grant or revoke access")?;
        let role = access::role(&name)?;
        if store::access::is_misnamed(db, role, &pg::role_name(role)) {
            access::roles::reconcile(db);
        }
        change(db, &containers, role)
    })
}

/// The row security policy of every storage table.
fn mem_readable(args: &Args) -> Result<bool> {
    let container: String = args.get("container")?;
    Ok(pg::in_scope(&container)
        && args.cached(
            |known: &Readable| known.role == pg::current_user(),
            || Db::read(|db| Ok(Readable::load(db))),
            |readable| readable.covers(&container),
        )?)
}

fn mem_in_scope(args: &Args) -> Result<bool> {
    let container: String = args.get("container")?;
    let is_in_callers = match args.get::<Option<String>>("scope")? {
        Some(scope) => pattern::covers(&scope, &container),
        None if citus::is_serving() && !pg::is_in_storage() => {
            let hint = "Add memory to shared_preload_libraries on every node, after citus.";
            return Err(Error::new(Code::WrongState, "the coordinator did not pass on memory.scope", hint));
        }
        None => true,
    };
    Ok(is_in_callers && pg::in_scope(&container))
}
