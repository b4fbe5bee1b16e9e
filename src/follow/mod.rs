//! Memory that follows an application's table. The table's triggers only queue keys; `sync` does the rest later.

mod source;
mod step;
mod sync;

use memory_core::{Code, Error, Importance, Json, Result, limits};
use pgrx::pg_sys::Oid;
use serde::{Deserialize, Serialize};
pub use step::Step;
pub use sync::catch_up;
use uuid::Uuid;

use self::source::Table;
use crate::cluster;
use crate::jobs::{Lane, wake};
use crate::pg::{self, Db, Row};
use crate::queries::follow as sql;
use crate::write::new_id;

/// The options of `mem_follow`. This is a stored format.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    prefix: Option<String>,
    time_column: Option<String>,
    speaker_column: Option<String>,
    metadata_columns: Option<Vec<String>>,
    source: Option<String>,
    importance: Option<Importance>,
    extract_facts: Option<bool>,
    r#where: Option<String>,
    on_delete: Option<OnDelete>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum OnDelete {
    Erase,
    Forget,
}

struct Follow {
    id: Uuid,
    source: Oid,
    content_column: String,
    container_column: String,
    role: Oid,
    label: String,
    options: Options,
}

impl Follow {
    fn erases(&self) -> bool {
        self.options.on_delete != Some(OnDelete::Forget)
    }
}

fn follow(row: &Row) -> Result<Follow> {
    Ok(Follow {
        id: row.get(c"id"),
        source: row.get(c"source"),
        content_column: row.get(c"content_column"),
        container_column: row.get(c"container_column"),
        role: row.get(c"role"),
        label: row.get(c"label"),
        options: row.get::<Json>(c"options").parse("options")?,
    })
}

/// Following the same column again changes the options, and reads the whole table anew.
pub fn start(db: &Db, source: Oid, content_column: String, container_column: String, options: Json) -> Result<()> {
    let table = Table::open(db, source, db.caller())?;
    table.require_followable(db.caller())?;
    cluster::require_coordinator(db, "follow a table")?;
    if db.is_distributed() && db.value(&crate::queries::cluster::IS_MANAGED, &[&source]) == Some(true) {
        let message = format!("{} is managed by Citus, and cannot be followed", table.qualified_name);
        return Err(Error::invalid(message, "Follow a plain table on the coordinator, or call mem_ingest yourself."));
    }
    let known = callers_follows(db, source, Some(&content_column))?.pop();
    let (id, label) = known.map_or_else(
        || {
            let short = format!("{}.{content_column}", table.name);
            let is_taken = db.value(&sql::LABEL_IS_TAKEN, &[&short]) == Some(true);
            (new_id(), if is_taken { format!("{}.{content_column}", table.qualified_name) } else { short })
        },
        |known| (known.id, known.label),
    );
    let (role, parsed) = (db.caller(), options.parse_object::<Options>("options")?);
    limits::optional_name("prefix", parsed.prefix.as_deref().filter(|prefix| !prefix.is_empty()))?;
    limits::optional_name("source", parsed.source.as_deref())?;
    let follow = Follow { id, source, content_column, container_column, role, label, options: parsed };
    table.try_reading(db, &follow)?;

    // The triggers come first: creating them waits for the table's writers, whose rows the backfill then sees.
    db.run(&sql::SET_TRIGGERS, &[&id, &source, &true]);
    db.run(&sql::LOCK, &[]);
    db.run(
        &sql::UPSERT,
        &[&id, &source, &follow.content_column, &follow.container_column, &role, &follow.label, &options],
    );
    db.run(&sql::DROP_QUEUED, &[&id]);
    db.run(&sql::ENQUEUE, &[&id, &None::<Vec<String>>]);
    wake(Lane::Local, pg::clock());
    Ok(())
}

pub fn stop(db: &Db, source: Oid, content_column: Option<&str>) -> Result<()> {
    let follows = callers_follows(db, source, content_column)?;
    if follows.is_empty() {
        let message = format!("table {} is not followed", Table::open(db, source, db.caller())?.qualified_name);
        return Err(Error::new(
            Code::NotFound,
            message,
            "The view memory.follows lists the tables and columns that are.",
        ));
    }
    for follow in &follows {
        db.run(&sql::SET_TRIGGERS, &[&follow.id, &source, &false]);
    }
    db.run(&sql::LOCK, &[]);
    follows.iter().for_each(|follow| _ = db.run(&sql::REMOVE, &[&follow.id]));
    Ok(())
}

/// It is an error if another role set any of them up.
fn callers_follows(db: &Db, source: Oid, content_column: Option<&str>) -> Result<Vec<Follow>> {
    let mut follows = Vec::new();
    for (found, is_callers) in
        db.all(&sql::OF_TABLE, &[&source, &db.caller()], |row| (follow(row), row.get::<bool>(c"is_callers")))
    {
        let found = found?;
        if content_column.is_none_or(|column| column == found.content_column) {
            if !is_callers {
                crate::access::owner(db, "change how another role follows a table")?;
            }
            follows.push(found);
        }
    }
    Ok(follows)
}
