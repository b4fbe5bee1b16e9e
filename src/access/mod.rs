//! Who may reach which container. Every function comes through here before it touches storage.

mod prefix;
pub mod roles;

use std::collections::HashSet;

use memory_core::{Access, Code, Error, Json, Result, Settings, limits, pattern};
use pgrx::pg_sys::Oid;

use crate::pg::{self, Db, citus};
use crate::store;

pub use prefix::{is_prefix, reached, shared_settings};

/// Checks that the caller has `wanted` access to `container`, and returns the settings in force there.
pub fn container(db: &Db, container: &str, wanted: Access) -> Result<Settings> {
    limits::name("container", container)?;
    let settings = require(db, container, &pattern::covering(container), wanted)?;
    prefix::require_name(db, container).map(|()| settings)
}

/// The same for all the containers that a pattern covers.
pub fn pattern(db: &Db, containers: &str, wanted: Access) -> Result<Settings> {
    pattern::check("containers", containers)?;
    require(db, containers, &pattern::including(containers), wanted)
}

/// For what only a superuser or the database's owner may do.
pub fn owner(db: &Db, action: &str) -> Result<()> {
    if pg::owns_database(db.caller()) {
        return Ok(());
    }
    Err(Error::new(
        Code::Denied,
        format!("permission denied for role \"{}\" to {action}", pg::role_name(db.caller())),
        "Only a superuser or the database's owner may.",
    ))
}

pub fn superuser(action: &str) -> Result<()> {
    if pg::is_superuser(pg::current_user()) {
        return Ok(());
    }
    let message = format!("permission denied for role \"{}\" to {action}", pg::role_name(pg::current_user()));
    Err(Error::new(Code::Denied, message, "Only a superuser may."))
}

pub fn role(name: &str) -> Result<Oid> {
    pg::role_named(name).ok_or_else(|| {
        let message = format!("role \"{}\" does not exist", Error::excerpt(name));
        Error::new(Code::NoSuchObject, message, "Give the name as it stands in pg_roles, without quotes.")
    })
}

/// `patterns` are those that reach `target`.
pub fn require_in_scope(target: &str, patterns: &[String]) -> Result<()> {
    if let Some(scope) = pg::scope().filter(|scope| !patterns.contains(scope)) {
        return Err(Error::new(
            Code::Denied,
            format!("container \"{target}\" is outside memory.scope \"{}\"", Error::excerpt(&scope)),
            "Set memory.scope to this container, or to a prefix of it ending in *.",
        ));
    }
    Ok(())
}

/// `patterns` are those that reach `target`, widest first.
fn require(db: &Db, target: &str, patterns: &[String], wanted: Access) -> Result<Settings> {
    require_in_scope(target, patterns)?;
    require_grant(db, target, patterns, wanted)
}

fn require_grant(db: &Db, target: &str, patterns: &[String], wanted: Access) -> Result<Settings> {
    let is_prefix = target.ends_with('*');
    let is_here = !is_prefix && db.holds(target);
    let rows = match is_here {
        true => store::access::grants_and_settings(db, target, patterns, db.caller(), db.is_worker_node()),
        false => store::access::grants_and_shared_settings(db, patterns, db.caller()),
    };
    let granted = rows.iter().filter_map(|row| row.access).max();
    let mut layers: Vec<(String, Json)> =
        rows.into_iter().filter_map(|row| Some((row.pattern, row.settings?))).collect();
    if !is_prefix && !is_here {
        let own = citus::on_its_node(target, || store::settings::own(db, target));
        layers.extend(own.map(|own| (target.to_owned(), own)));
    }
    if granted < Some(wanted) && !pg::owns_database(db.caller()) {
        let (role, wanted) = (pg::role_name(db.caller()), wanted.name());
        let quoted = |text: &str| text.replace('\'', "''");
        return Err(Error::new(
            Code::Denied,
            format!("permission denied: role \"{role}\" has no {wanted} access to container \"{target}\""),
            format!(
                "The database's owner can run: SELECT mem_grant('{}', '{}', '{wanted}');",
                quoted(&role),
                quoted(target)
            ),
        ));
    }
    layered(layers, patterns)
}

fn layered(mut layers: Vec<(String, Json)>, patterns: &[String]) -> Result<Settings> {
    layers.sort_by_key(|(pattern, _)| patterns.iter().position(|known| known == pattern));
    Settings::layered(layers.iter().map(|(_, settings)| settings))
}

/// The settings in force, for a row of a view: `memory.scope` may have yet to filter it out.
pub fn settings(db: &Db, container: &str) -> Result<Settings> {
    require_grant(db, container, &pattern::covering(container), Access::Read)
}

/// All that one role may read, loaded once so that row security need not run a query for each row.
pub struct Readable {
    pub role: Oid,
    patterns: HashSet<String>,
    prefixes: HashSet<String>,
    prefix_lengths: Vec<usize>,
}

impl Readable {
    pub fn load(db: &Db) -> Readable {
        let role = db.caller();
        let patterns = match pg::owns_database(role) {
            true => vec![pattern::EVERYTHING.to_owned()],
            false => store::access::patterns_of_role(db, role),
        };
        let prefixes: HashSet<String> = patterns.iter().filter_map(|p| p.strip_suffix('*')).map(String::from).collect();
        let prefix_lengths = prefixes.iter().map(String::len).collect::<HashSet<_>>().into_iter().collect();
        Readable { role, patterns: patterns.into_iter().collect(), prefixes, prefix_lengths }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn covers(&self, container: &str) -> bool {
        let has_prefix = |length: &usize| container.get(..*length).is_some_and(|prefix| self.prefixes.contains(prefix));
        self.prefix_lengths.iter().any(has_prefix) || self.patterns.contains(container)
    }
}
