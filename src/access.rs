//! Who may reach which container. Every function comes through here before it touches storage.

use std::collections::HashSet;

use memory_core::{Access, Code, Error, Json, Result, Settings, limits, pattern};

use crate::config;
use crate::pg::{self, Db};
use crate::queries::access as sql;

/// Checks that the caller has `wanted` access to `container`, and returns the settings in force there.
pub fn container(db: &Db, container: &str, wanted: Access) -> Result<Settings> {
    limits::name("container", container)?;
    require(db, container, &pattern::covering(container), wanted)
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

/// `patterns` are those that reach `target`, widest first.
fn require(db: &Db, target: &str, patterns: &[String], wanted: Access) -> Result<Settings> {
    if let Some(scope) = config::scope().filter(|scope| !patterns.contains(scope)) {
        return Err(Error::new(
            Code::Denied,
            format!("container \"{target}\" is outside memory.scope \"{}\"", Error::excerpt(&scope)),
            "Set memory.scope to this container, or to a prefix of it ending in *.",
        ));
    }

    let mut granted: Option<Access> = None;
    let mut layers: Vec<(String, Json)> = Vec::new();
    db.each(&sql::GRANTS_AND_SETTINGS, &[&patterns, &db.caller()], |row| match row.get(c"settings") {
        Some(settings) => layers.push((row.get(c"pattern"), settings)),
        None => granted = granted.max(row.get(c"access")),
    });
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
    layers.sort_by_key(|(pattern, _)| patterns.iter().position(|known| known == pattern));
    Settings::layered(layers.iter().map(|(_, settings)| settings))
}

/// The settings in force, for code that has no caller to check or whose row has passed row security already.
pub fn settings(db: &Db, container: &str) -> Result<Settings> {
    Settings::layered(&db.column::<Json>(&sql::SETTINGS, &[&pattern::covering(container)]))
}

pub fn in_scope(container: &str) -> bool {
    config::scope().is_none_or(|scope| pattern::covers(&scope, container))
}

/// All that one role may read, loaded once so that row security need not run a query for each row.
pub struct Readable {
    pub role: pgrx::pg_sys::Oid,
    names: HashSet<String>,
    prefixes: HashSet<String>,
    prefix_lengths: Vec<usize>,
}

impl Readable {
    pub fn load(db: &Db) -> Readable {
        let role = db.caller();
        let patterns = match pg::owns_database(role) {
            true => vec![pattern::EVERYTHING.to_owned()],
            false => db.column::<String>(&sql::PATTERNS_OF_ROLE, &[&role]),
        };
        let prefixes: HashSet<String> = patterns.iter().filter_map(|p| p.strip_suffix('*')).map(String::from).collect();
        let prefix_lengths = prefixes.iter().map(String::len).collect::<HashSet<_>>().into_iter().collect();
        Readable { role, names: patterns.into_iter().collect(), prefixes, prefix_lengths }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn covers(&self, container: &str) -> bool {
        let has_prefix = |length: &usize| container.get(..*length).is_some_and(|prefix| self.prefixes.contains(prefix));
        self.prefix_lengths.iter().any(has_prefix) || self.names.contains(container)
    }
}
