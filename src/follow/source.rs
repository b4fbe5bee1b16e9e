//! Reading a followed table, with the rights of the role that follows it.

use std::ffi::CStr;

use memory_core::{Code, Error, Json, Result, Role, Time};
use pgrx::pg_sys::Oid;

use super::Follow;
use crate::pg::expression::ROW_ALIAS;
use crate::pg::{self, Db};
use crate::store;

pub use crate::store::SourceTable as Table;

/// As in `memory_store.enqueue_changes`: a key has to read the same here as there.
pub(super) const SETTINGS: [(&CStr, &CStr); 5] = [
    (c"DateStyle", c"ISO, MDY"),
    (c"TimeZone", c"UTC"),
    (c"IntervalStyle", c"postgres"),
    (c"bytea_output", c"hex"),
    (c"extra_float_digits", c"1"),
];
pub const KEYS_PER_PAGE: usize = 200;
/// `mem_follow` reads this many, to see whether their roles make sense.
const ROWS_TRIED: usize = 20;

pub struct SourceRow {
    pub container: String,
    pub content: String,
    pub said_at: Option<Time>,
    pub speaker: Option<String>,
    pub role: Option<Role>,
    pub metadata: Json,
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn role_named(name: &str) -> Result<Role> {
    let role = memory_input::messages::Role::named(name).ok_or_else(|| {
        let hint = "Make role_column an expression, such as CASE WHEN is_staff THEN 'assistant' ELSE 'user' END.";
        Error::invalid(format!("role_column gives \"{}\", which is no role", Error::excerpt(name)), hint)
    })?;
    role.name().parse()
}

impl Table {
    pub(super) fn open(db: &Db, source: Oid, role: Oid) -> Result<Table> {
        store::follow::table(db, source, role)
            .ok_or_else(|| Error::new(Code::NoSuchObject, "the table does not exist", "Name an existing table."))
    }

    pub(super) fn require_followable(&self, role: Oid) -> Result<()> {
        let name = &self.qualified_name;
        if !self.may_trigger {
            let message = format!("permission denied for role \"{}\" to follow {name}", pg::role_name(role));
            return Err(Error::new(
                Code::Denied,
                message,
                "Following needs the SELECT and TRIGGER privileges on the table.",
            ));
        }
        if !self.is_followable {
            return Err(Error::invalid(
                format!("{name} cannot be followed"),
                "Name a permanent table of your own, not a view.",
            ));
        }
        Ok(())
    }

    /// Finds a wrong column, type, condition or privilege now rather than in the background.
    pub(super) fn try_reading(&self, db: &Db, follow: &Follow) -> Result<()> {
        let hint = "Check the types of the columns and expressions, and the role's privileges on all that they read.";
        let query = self.row_query(follow)?;
        pg::with_hint(hint, || db.select_as(follow.role, &SETTINGS, &query, &[&None::<Vec<String>>], |_| {}));
        let keys = if follow.options.role_column.is_some() { self.keys_after(db, follow, &[])? } else { Vec::new() };
        let mut faults = keys.iter().take(ROWS_TRIED).filter_map(|key| self.row(db, follow, key).err());
        faults.find(|fault| fault.code == Code::Invalid).map_or(Ok(()), Err)
    }

    /// `None` if the row is gone, fails the condition, or has no text or no container.
    pub(super) fn row(&self, db: &Db, follow: &Follow, key: &[String]) -> Result<Option<SourceRow>> {
        match pg::without_keeping_locks(|| self.read_row(db, follow, key)) {
            Err(_) if self.outgrew(db, follow, key) => Ok(None),
            read => read,
        }
    }

    /// Whether `key` dates from a primary key of other types.
    fn outgrew(&self, db: &Db, follow: &Follow, key: &[String]) -> bool {
        let mut fits = true;
        let query = "SELECT pg_input_is_valid($1, $2) AS fits";
        for (value, name) in key.iter().zip(&self.key_types) {
            db.select_as(follow.role, &SETTINGS, query, &[value, name], |row| fits &= row.get::<bool>(c"fits"));
        }
        !fits
    }

    fn read_row(&self, db: &Db, follow: &Follow, key: &[String]) -> Result<Option<SourceRow>> {
        let (mut found, mut role) = (None, None::<String>);
        db.select_as(follow.role, &SETTINGS, &self.row_query(follow)?, &[&key], |row| {
            // A key from before the primary key changed can find a row that is now known by another.
            if row.get::<Vec<String>>(c"followed key") != key {
                return;
            }
            let (container, content): (Option<String>, Option<String>) = (row.get(c"container"), row.get(c"content"));
            role = row.get(c"role");
            found = container.zip(content).map(|(container, content)| SourceRow {
                container: format!("{}{container}", follow.options.prefix.as_deref().unwrap_or_default()),
                content,
                said_at: row.get(c"said_at"),
                speaker: row.get::<Option<String>>(c"speaker").filter(|speaker| !speaker.is_empty()),
                role: None,
                metadata: row.get(c"metadata"),
            });
        });
        let found = found.filter(|row| !memory_core::limits::is_blank(&row.content));
        found.map(|row| Ok(SourceRow { role: role.as_deref().map(role_named).transpose()?, ..row })).transpose()
    }

    /// The next page of keys, from the start if `after` is empty.
    pub(super) fn keys_after(&self, db: &Db, follow: &Follow, after: &[String]) -> Result<Vec<Vec<String>>> {
        let (columns, given) = self.key()?;
        let query = format!(
            include_str!("../../sql/templates/followed_keys.sql"),
            texts = self.key_texts(),
            table = self.qualified_name,
            range = if after.is_empty() { "true".to_owned() } else { format!("({columns}) > ({given})") },
            columns = columns,
            limit = KEYS_PER_PAGE,
        );
        let mut keys = Vec::new();
        db.select_as(follow.role, &SETTINGS, &query, &[&after], |row| keys.push(row.get(c"followed key")));
        Ok(keys)
    }

    fn key_texts(&self) -> String {
        Vec::from_iter(self.key_columns.iter().map(|name| format!("format('%s', {})", identifier(name)))).join(", ")
    }

    /// The key's columns, and the values of `$1` cast to their types.
    fn key(&self) -> Result<(String, String)> {
        if self.key_columns.is_empty() {
            let message = format!("table {} has no primary key", self.qualified_name);
            return Err(Error::invalid(message, "Add one: it is how a document finds its row."));
        }
        let columns: Vec<String> = self.key_columns.iter().map(|name| identifier(name)).collect();
        let given: Vec<String> =
            (1..).zip(&self.key_types).map(|(place, name)| format!("$1[{place}]::{name}")).collect();
        Ok((columns.join(", "), given.join(", ")))
    }

    fn row_query(&self, follow: &Follow) -> Result<String> {
        let column = |name: &String| match self.columns.contains(name) {
            true => Ok(identifier(name)),
            false => Err(Error::invalid(
                format!("table {} has no column \"{}\"", self.qualified_name, Error::excerpt(name)),
                format!("Its columns are: {}. A constant needs quotes of its own, as in SQL.", self.columns.join(", ")),
            )),
        };
        let value = |written: &String| {
            follow.expressions.get(written).map_or_else(|| column(written), |sql| Ok(format!("({sql})")))
        };
        let optional = |written: &Option<String>| written.as_ref().map_or(Ok("NULL".to_owned()), value);
        let options = &follow.options;
        let computed = options
            .metadata
            .iter()
            .flatten()
            .map(|(key, written)| Ok(format!("{} AS {}", value(written)?, identifier(key))));
        let copied = options.metadata_columns.iter().flatten().chain(&self.key_columns).map(column);
        let metadata = computed.chain(copied).collect::<Result<Vec<_>>>()?;
        // Release 0.1.0 kept the condition as it was written, in which the row goes by its table's name.
        let alias = if follow.expressions.is_empty() { "" } else { ROW_ALIAS.to_str().unwrap_or_default() };
        let condition = options.r#where.as_ref().map(|written| follow.expressions.get(written).unwrap_or(written));
        let (columns, given) = self.key()?;
        Ok(format!(
            include_str!("../../sql/templates/followed_row.sql"),
            container = value(&follow.container_column)?,
            content = value(&follow.content_column)?,
            said_at = optional(&options.time_column)?,
            speaker = optional(&options.speaker_column)?,
            role = optional(&options.role_column)?,
            alias = alias,
            metadata = metadata.join(", "),
            texts = self.key_texts(),
            table = self.qualified_name,
            columns = columns,
            given = given,
            condition = condition.map_or("true", String::as_str),
        ))
    }
}
