//! A container argument that ends in `*`.

use std::collections::BTreeSet;

use memory_core::{Access, Error, Result, Settings, pattern};

use super::Readable;
use crate::pg::{self, Db};
use crate::store::{self, Listed};

/// Release 0.1.0 let a container's name end in `*`. The name of such a one is no prefix, for those who may read it.
pub fn is_prefix(db: &Db, name: &str) -> bool {
    name.ends_with('*') && !(store::evolve::exists(db, name) && pg::in_scope(name) && Readable::load(db).covers(name))
}

pub(super) fn require_name(db: &Db, name: &str) -> Result<()> {
    if !is_prefix(db, name) {
        return Ok(());
    }
    Err(Error::invalid(
        format!("\"{name}\" ends in *, so it is a prefix and not a container"),
        "Name one container. A prefix can be the first argument of mem_search, mem_forget_matching and \
         mem_erase_matching.",
    ))
}

/// The containers under `prefix` that the caller may read, in order of name. It is an error if there could be none.
pub fn reached(db: &Db, prefix: &str) -> Result<Vec<Listed>> {
    pattern::check("container", prefix)?;
    let (readable, scope) = (Readable::load(db), pg::scope());
    let wanted = pattern::overlap(prefix, scope.as_deref().unwrap_or(pattern::EVERYTHING));
    let parts: BTreeSet<&str> =
        readable.patterns.iter().filter_map(|granted| pattern::overlap(granted, wanted?)).collect();
    if parts.is_empty() {
        super::pattern(db, prefix, Access::Read)?;
    }
    let is_widest =
        |part: &&&str| !pattern::including(part).iter().any(|wider| wider != **part && parts.contains(&**wider));
    let mut reached = Vec::new();
    for (first, last) in parts.iter().filter(is_widest).map(|part| pattern::bounds(part)) {
        reached.extend(store::containers::between(db, first, &last));
    }
    reached.sort_by(|one, other| one.container.cmp(&other.container));
    Ok(reached)
}

/// The settings that all containers under `prefix` start from.
pub fn shared_settings(db: &Db, prefix: &str) -> Result<Settings> {
    let patterns = pattern::including(prefix);
    let rows = store::access::grants_and_shared_settings(db, &patterns, db.caller());
    super::layered(rows.into_iter().filter_map(|row| Some((row.pattern, row.settings?))).collect(), &patterns)
}
