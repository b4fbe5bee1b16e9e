use memory_core::{Access, Code, Error, Result, pattern};
use pgrx::pg_sys::Oid;

use crate::access::{self, Readable};
use crate::cluster;
use crate::pg::{self, Args, Db, export};
use crate::queries::access as sql;

export!(mem_grant, mem_revoke, mem_readable, mem_in_scope);

fn mem_grant(args: &Args) -> Result<()> {
    let level = args.get_or("access", Access::Write)?;
    change_grant(args, |db, containers, role| {
        db.run(&sql::GRANT, &[&containers, &role, &pg::role_name(role), &level]);
        Ok(())
    })
}

fn mem_revoke(args: &Args) -> Result<()> {
    change_grant(args, |db, containers, role| match db.run(&sql::REVOKE, &[&containers, &pg::role_name(role)]) {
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
        cluster::require_coordinator(db, "grant or revoke access")?;
        cluster::roles::reconcile(db);
        change(db, &containers, access::role(&name)?)
    })
}

/// The row security policy of every storage table.
fn mem_readable(args: &Args) -> Result<bool> {
    let container: String = args.get("container")?;
    Ok(access::in_scope(&container)
        && args.cached(
            |known: &Readable| known.role == pg::current_user(),
            || Db::read(|db| Ok(Readable::load(db))),
            |readable| readable.covers(&container),
        )?)
}

fn mem_in_scope(args: &Args) -> Result<bool> {
    let container: String = args.get("container")?;
    let is_in_callers = match args.get::<Option<String>>("scope")? {
        Some(scope) => scope.is_empty() || pattern::covers(&scope, &container),
        None if pg::serves_citus() && !pg::is_in_storage() => {
            let hint = "Add memory to shared_preload_libraries on every node, after citus.";
            return Err(Error::new(Code::WrongState, "the coordinator did not pass on memory.scope", hint));
        }
        None => true,
    };
    Ok(is_in_callers && access::in_scope(&container))
}
