//! Taking in another container's contents.

use std::collections::BTreeSet;

use memory_core::{Access, Code, Error, Json, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::import::{DocumentRecord, Typed, import, import_chain, import_document};
use crate::pg::citus::{self, Step};
use crate::pg::{self, Db};
use crate::store::{self, StoredMemory};
use crate::write::{self, Writer, hold};
use crate::{access, evolve, forgetting};

/// How much of the other container one step takes in.
const STEP_BYTES: usize = 4 << 20;

#[derive(Deserialize, Serialize)]
pub enum MergeStep {
    Lock,
    Absorb(Vec<Json>),
    Conclude(Moved),
    Erase,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Moved {
    records: i64,
    memories: BTreeSet<Uuid>,
}

/// Moves all that `other` holds but its settings, and returns how many records that was.
pub fn merge(db: &Db, keep: &str, other: &str) -> Result<i64> {
    let take = |container: &str, step| citus::take_step(db, container, step);
    // Always in the same order, so that two merges cannot deadlock.
    if keep < other {
        take(keep, MergeStep::Lock)?;
    }
    if !pg::is_read_only() && !hold(db, other) {
        let message = format!("there is no container \"{other}\"");
        return Err(Error::new(Code::NotFound, message, "The view memory.containers lists them."));
    }
    take(other, MergeStep::Lock)?;

    let (mut moved, mut outcome) = (Moved::default(), Ok(()));
    let mut absorb = |records| {
        take(keep, MergeStep::Absorb(records)).map(|more| {
            moved.records += more.records;
            moved.memories.extend(more.memories);
        })
    };
    let (mut records, mut bytes) = (Vec::new(), 0);
    super::export(db, other, &mut |record| {
        bytes += record.text().len();
        records.push(record);
        if bytes > STEP_BYTES {
            let full = std::mem::take(&mut records);
            bytes = 0;
            outcome = std::mem::replace(&mut outcome, Ok(())).and_then(|()| absorb(full));
        }
    });
    outcome.and_then(|()| absorb(records))?;

    let count = moved.records;
    take(keep, MergeStep::Conclude(moved))?;
    take(other, MergeStep::Erase)?;
    Ok(count)
}

impl Step for MergeStep {
    const NAME: &str = "merge";
    type Outcome = Moved;

    fn take(self, db: &Db, container: &str) -> Result<Moved> {
        let mut moved = Moved::default();
        evolve::write(db, container, &access::container(db, container, Access::Admin)?, |writer| match self {
            MergeStep::Lock => Ok(()),
            MergeStep::Absorb(records) => records.iter().try_for_each(|record| {
                absorb_record(writer, record, &mut moved.memories).map(|is_new| moved.records += i64::from(is_new))
            }),
            MergeStep::Conclude(Moved { records, memories }) => {
                reconcile(writer, &memories)?;
                let description = format!("A caller merged another container into this one: {records} record(s).");
                writer.log("merged", &description, None, &[]);
                Ok(())
            }
            MergeStep::Erase => forgetting::erase_container(writer).map(drop),
        })?;
        Ok(moved)
    }
}

fn absorb_record(writer: &mut Writer, record: &Json, arrived: &mut BTreeSet<Uuid>) -> Result<bool> {
    match record.parse::<Typed>("record")?.r#type.as_str() {
        "settings" => Ok(false),
        "document" => {
            let DocumentRecord { id, custom_id, .. } = record.parse("document")?;
            // The document that was here keeps the caller's id.
            match custom_id
                .filter(|custom_id| store::documents::by_custom_id(writer.db, writer.container, custom_id).is_some())
            {
                Some(taken) => {
                    let custom_id = format!("{}~{id}", &taken[..taken.floor_char_boundary(200)]);
                    import_document(writer, &record.merged(&Json::of(&json!({"custom_id": custom_id}))))
                }
                None => import_document(writer, record),
            }
        }
        "chain" => {
            let places = import_chain(writer, record)?;
            arrived.extend(places.iter().map(|place| place.id));
            Ok(!places.is_empty())
        }
        _ => import(writer, record),
    }
}

/// Judges the versions that have arrived against those that were here already.
fn reconcile(writer: &mut Writer, arrived: &BTreeSet<Uuid>) -> Result<()> {
    let mut groups = Vec::new();
    for &id in arrived {
        let own = store::chains::memory(writer.db, writer.container, id).filter(|own| own.derivation.is_none());
        let Some(StoredMemory { memory, .. }) = own else { continue };
        let bound = write::judge_again(writer, &memory, |other| !arrived.contains(&other.memory.id))?;
        groups.extend((!bound.is_empty()).then(|| (memory.first, [bound, vec![id]].concat())));
    }
    write::replay_groups(writer, groups)
}
