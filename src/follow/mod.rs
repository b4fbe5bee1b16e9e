//! Memory that follows an application's table. The table's triggers only queue keys; `sync` does the rest later.

mod declaration;
mod reconcile;
mod source;
mod step;
mod sync;

use memory_core::{Code, Error, Json, Result};
use pgrx::pg_sys::Oid;
use uuid::Uuid;

use self::declaration::{Expressions, OnDelete, Options};
use self::source::Table;
use crate::jobs::{Lane, wake};
use crate::pg::{self, Db, citus};
use crate::store::{self, CallersFollow, FollowRow};

pub use declaration::Declaration;
pub use reconcile::status;
pub use step::RowStep;
pub use sync::catch_up;

struct Follow {
    id: Uuid,
    source: Oid,
    content_column: String,
    container_column: String,
    role: Oid,
    label: String,
    options: Options,
    expressions: Expressions,
    is_stopped: bool,
}

impl Follow {
    fn erases(&self) -> bool {
        self.options.on_delete != Some(OnDelete::Forget)
    }
}

fn follow(row: FollowRow) -> Result<Follow> {
    let FollowRow { id, source, content_column, container_column, role, label, options, expressions, is_stopped } = row;
    let (options, expressions) = (options.parse("options")?, expressions.parse("expressions")?);
    Ok(Follow { id, source, content_column, container_column, role, label, options, expressions, is_stopped })
}

fn load(db: &Db, id: Uuid) -> Result<Option<Follow>> {
    store::follow::by_id(db, id).map(follow).transpose()
}

/// Following the same content again, or under the same name, changes the rest and reads the whole table anew.
pub fn start(db: &Db, declaration: Declaration) -> Result<()> {
    let Declaration { source, content_column, container_column, options, name, is_named, expressions, mut reads } =
        declaration;
    let table = Table::open(db, source, db.caller())?;
    table.require_followable(db.caller())?;
    citus::require_coordinator(db, "follow a table")?;
    if citus::manages(db, source) {
        let message = format!("{} is managed by Citus, and cannot be followed", table.qualified_name);
        return Err(Error::invalid(message, "Follow a plain table on the coordinator, or call mem_ingest yourself."));
    }
    let mut names = vec![content_column.as_str()];
    names.extend(is_named.then_some(name.as_str()));
    let mut known = callers_follows(db, source, &names)?;
    if known.iter().filter(|known| !known.was_dropped).count() > 1 {
        let message = format!("{} is followed under the name \"{name}\", and this content under another", table.name);
        return Err(Error::invalid(message, "Give each name content of its own. memory.follows lists them."));
    }
    let (id, label) = known.pop().map_or_else(
        || {
            let short = format!("{}.{name}", table.name);
            let is_taken = store::follow::label_is_taken(db, &short);
            (store::new_id(), if is_taken { format!("{}.{name}", table.qualified_name) } else { short })
        },
        |known| (known.follow.id, known.follow.label),
    );
    let (role, expressions) = (db.caller(), Json::of(&expressions));
    let row = FollowRow {
        id,
        source,
        content_column,
        container_column,
        role,
        label,
        options,
        expressions,
        is_stopped: false,
    };
    let follow = follow(row.clone())?;
    table.try_reading(db, &follow)?;

    // The triggers come first: creating them waits for the table's writers, whose rows the backfill then sees.
    store::follow::set_triggers(db, id, source, true);
    reads.retain(|other, _| {
        let other = Oid::from(*other);
        !citus::manages(db, other) && Table::open(db, other, role).is_ok_and(|it| it.require_followable(role).is_ok())
    });
    store::follow::set_watchers(db, id, source, &Json::of(&reads));
    store::follow::lock(db);
    store::follow::upsert(db, &row);
    reconcile::restart(db, id, pg::now());
    wake(Lane::Local, pg::clock());
    Ok(())
}

pub fn stop(db: &Db, source: Oid, content_column: Option<&str>) -> Result<()> {
    let known = callers_follows(db, source, content_column.as_slice())?.into_iter();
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
        store::follow::set_watchers(db, follow.id, source, &Json::default());
    }
    store::follow::lock(db);
    follows.iter().for_each(|follow| store::follow::stop(db, follow.id));
    Ok(())
}

/// Those with one of `names` for their content or their name, or all if there are none. It is an error if another role
/// set up one that is running.
fn callers_follows(db: &Db, source: Oid, names: &[&str]) -> Result<Vec<CallersFollow>> {
    store::follow::note_dropped_tables(db);
    let mut follows = store::follow::of_table(db, source, db.caller());
    let goes_by = |follow: &FollowRow, name: &str| {
        follow.content_column == name || follow.label.strip_suffix(name).is_some_and(|table| table.ends_with('.'))
    };
    follows.retain(|found| names.is_empty() || names.iter().any(|name| goes_by(&found.follow, name)));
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
