//! The setting `erase_after_days`.

use std::collections::HashSet;

use chrono::TimeDelta;
use memory_core::chain::Saying;
use memory_core::document::ERASED;
use memory_core::{Access, Origin, Result, Time};
use uuid::Uuid;

use super::erase::{clear_traces, delete_document, redact};
use crate::jobs::schedule::upkeep;
use crate::jobs::{ERASE, Job, Runner};
use crate::store::{self, Chunk, Document};
use crate::write::{self, Gone, Removal, Writer};
use crate::{access, evolve};

/// Finding what is due reads the whole container, so one look serves many documents,
const DOCUMENTS_PER_JOB: usize = 500;
/// and a container is looked at no more often than this, or a hundred times in the period.
const LONGEST_PAUSE: TimeDelta = TimeDelta::hours(1);
/// The container's writers wait for this many.
const DOCUMENTS_PER_TRANSACTION: usize = 20;

pub fn erase_old(runner: &Runner, jobs: &[Job]) -> Result<()> {
    let (container, now) = (jobs[0].container.as_str(), runner.now());
    let due = runner.transaction(|db| {
        let Some(lifetime) = access::container(db, container, Access::Write)?.lifetime() else { return Ok(Vec::new()) };
        let oldest = store::retention::oldest(db, container, DOCUMENTS_PER_JOB as i64);
        let (due, later): (Vec<_>, Vec<_>) = oldest.into_iter().partition(|(_, since)| *since + lifetime <= now);
        // One that loses only its older part comes due again, perhaps before any of the others.
        let next = if due.is_empty() { later.first().map(|(_, since)| *since + lifetime) } else { Some(now) };
        let pause = if due.len() == DOCUMENTS_PER_JOB { TimeDelta::zero() } else { LONGEST_PAUSE.min(lifetime / 100) };
        if let Some(next) = next.filter(|_| write::hold(db, container)) {
            upkeep(db, container, &ERASE, next.max(now + pause));
        }
        Ok(due)
    })?;
    for documents in due.chunks(DOCUMENTS_PER_TRANSACTION) {
        runner.transaction(|db| {
            let settings = access::container(db, container, Access::Write)?;
            let Some(lifetime) = settings.lifetime() else { return Ok(None) };
            let ids = documents.iter().map(|(id, _)| *id);
            evolve::maintain(db, container, &settings, |writer, _| erase_until(writer, ids, now - lifetime))
        })?;
    }
    Ok(())
}

fn erase_until(writer: &mut Writer, documents: impl Iterator<Item = Uuid>, cutoff: Time) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let (mut gone, mut ids) = (Gone::default(), Vec::new());
    for document in documents.filter_map(|id| store::documents::by_id(db, container, id)) {
        let chunks = store::documents::chunks(db, container, document.id).into_iter();
        let (old, young): (Vec<_>, Vec<_>) = chunks.partition(|chunk| chunk.said_at.min(chunk.created_at) <= cutoff);
        // The rest of a chat may be sent again with its start, which must not then count as newly said.
        gone.leaves_tombstones = !young.is_empty();
        ids.push(document.id);
        if young.is_empty() {
            // That a change has grown old does not undo it, so nothing comes back.
            ids.extend(write::remove_sayings(writer, document.id, |_| true, Removal::Statement, &mut gone)?);
            delete_document(writer, &document, &mut gone);
        } else {
            ids.extend(erase_part(writer, &document, &old, cutoff, &mut gone)?);
        }
    }
    if !ids.is_empty() {
        clear_traces(writer, &gone);
        writer.log("retention", "What was older than erase_after_days was erased.", None, &ids);
    }
    Ok(())
}

/// Returns the memories that rested only on the `old` chunks, or on a text that was replaced.
fn erase_part(
    writer: &mut Writer,
    document: &Document,
    old: &[Chunk],
    cutoff: Time,
    gone: &mut Gone,
) -> Result<Vec<Uuid>> {
    let ords: HashSet<u32> = old.iter().map(|chunk| chunk.ord).collect();
    let is_old =
        |saying: &Saying| saying.span.as_ref().map_or(saying.said_at <= cutoff, |span| ords.contains(&span.chunk));
    let sayings = store::documents::sayings(writer.db, writer.container, document.id);
    let staying = sayings.iter().filter(|saying| saying.origin != Origin::Patched && !is_old(saying));
    let staying: HashSet<&str> = staying.map(|saying| saying.content.as_str()).collect();
    // A patch of labels has borrowed its words from another saying, and goes with that one.
    let is_removed = |saying: &Saying| match saying.origin {
        Origin::Patched => !staying.contains(saying.content.as_str()),
        _ => is_old(saying),
    };
    let memories = write::remove_sayings(writer, document.id, is_removed, Removal::Statement, gone)?;
    for Chunk { ord, content, .. } in old {
        let words = content.trim_matches([' ', '\t', '\r', '\n']);
        if words != ERASED {
            let start = content.find(words).unwrap_or_default();
            redact(writer, *ord, Vec::from_iter(Some(start..start + words.len())), gone)?;
        }
    }
    Ok(memories)
}
