//! Memory that follows an application's table. The table's triggers only queue keys; `sync` does the rest later.

mod reconcile;
mod source;
mod step;
mod sync;

use memory_core::{Code, Error, Importance, Json, Result, limits};
use pgrx::pg_sys::Oid;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::source::Table;
use crate::jobs::{Lane, wake};
use crate::pg::{self, Db, citus};
use crate::store::{self, CallersFollow, FollowRow};

pub use reconcile::status;
pub use step::RowStep;
pub use sync::catch_up;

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
    is_stopped: bool,
}

impl Follow {
    fn erases(&self) -> bool {
        self.options.on_delete != Some(OnDelete::Forget)
    }
}

fn follow(row: FollowRow) -> Result<Follow> {
    let FollowRow { id, source, content_column, container_column, role, label, options, is_stopped } = row;
    let options = options.parse("options")?;
    Ok(Follow { id, source, content_column, container_column, role, label, options, is_stopped })
}

fn load(db: &Db, id: Uuid) -> Result<Option<Follow>> {
    store::follow::by_id(db, id).map(follow).transpose()
}

/// Following the same column again changes the options, and reads the whole table anew.
pub fn start(db: &Db, source: Oid, content_column: String, container_column: String, options: Json) -> Result<()> {
    let table = Table::open(db, source, db.caller())?;
    table.require_followable(db.caller())?;
    citus::require_coordinator(db, "follow a table")?;
    if citus::manages(db, source) {
        let message = format!("{} is managed by Citus, and cannot be followed", table.qualified_name);
        return Err(Error::invalid(message, "Follow a plain table on the coordinator, or call mem_ingest yourself."));
    }
    let known = callers_follows(db, source, Some(&content_column))?.pop().map(|known| known.follow);
    let (id, label) = known.map_or_else(
        || {
            let short = format!("{}.{content_column}", table.name);
            let is_taken = store::follow::label_is_taken(db, &short);
            (store::new_id(), if is_taken { format!("{}.{content_column}", table.qualified_name) } else { short })
        },
        |known| (known.id, known.label),
    );
    let (role, parsed) = (db.caller(), options.parse_object::<Options>("options")?);
    limits::optional_name("prefix", parsed.prefix.as_deref().filter(|prefix| !prefix.is_empty()))?;
    limits::optional_name("source", parsed.source.as_deref())?;
    let row = FollowRow { id, source, content_column, container_column, role, label, options, is_stopped: false };
    let follow = follow(row.clone())?;
    table.try_reading(db, &follow)?;

    // The triggers come first: creating them waits for the table's writers, whose rows the backfill then sees.
    store::follow::set_triggers(db, id, source, true);
    store::follow::lock(db);
    store::follow::upsert(db, &row);
    reconcile::restart(db, id, pg::now());
    wake(Lane::Local, pg::clock());
    Ok(())
}

pub fn stop(db: &Db, source: Oid, content_column: Option<&str>) -> Result<()> {
    let known = callers_follows(db, source, content_column)?.into_iter();
    let follows: Vec<_> = known.filter(|it| it.was_dropped || !it.follow.is_stopped).map(|it| it.follow).collect();
    if follows.is_empty() {
        let message = format!("table {} is not followed", Table::open(db, source, db.caller())?.qualified_name);
        return Err(Error::new(
            Code::NotFound,
            message,
            "The view memory.follows lists the tables and columns that are.",
        ));
    }
    for follow in &follows {
        store::follow::set_triggers(db, follow.id, source, false);
    }
    store::follow::lock(db);
    follows.iter().for_each(|follow| store::follow::stop(db, follow.id));
    Ok(())
}

/// It is an error if another role set up one that is running.
fn callers_follows(db: &Db, source: Oid, content_column: Option<&str>) -> Result<Vec<CallersFollow>> {
    store::follow::note_dropped_tables(db);
    let mut follows = store::follow::of_table(db, source, db.caller());
    follows.retain(|found| content_column.is_none_or(|column| column == found.follow.content_column));
    if !pg::owns_database(db.caller()) {
        for CallersFollow { follow, .. } in follows.extract_if(.., |found| !found.is_callers) {
            if !follow.is_stopped {
                crate::access::owner(db, "change how another role follows a table")?;
            }
            store::follow::remove(db, follow.id);
        }
    }
    Ok(follows)
}
