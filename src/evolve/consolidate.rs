//! Merging memories that say the same thing.

use std::collections::{BTreeSet, HashMap};

use memory_core::chain::{Memory, Saying};
use memory_core::{Kind, Origin, Result, limits};
use memory_evolve::merge::{self, Gist};
use uuid::Uuid;

use super::examine::Cued;
use crate::store::{self, StoredMemory};
use crate::write::{self, Writer};

/// Whether all but their words allow two memories to be one.
pub fn are_compatible(left: &Memory, right: &Memory) -> bool {
    have_same_labels(left, right) && may_be_one_occasion(left, right)
}

/// Two undated reports of something happening are of one event only if they were made on one day.
fn may_be_one_occasion(left: &Memory, right: &Memory) -> bool {
    let (a, b) = (&left.summary, &right.summary);
    let is_episode = a.kind == Kind::Episode || b.kind == Kind::Episode;
    !is_episode || a.event_at.is_some() || a.said_at.date_naive() == b.said_at.date_naive()
}

fn have_same_labels(left: &Memory, right: &Memory) -> bool {
    let (a, b) = (&left.summary, &right.summary);
    (a.event_at, a.event_until, a.role, &a.speaker, &a.source, &a.metadata)
        == (b.event_at, b.event_until, b.role, &b.speaker, &b.source, &b.metadata)
}

/// `members` share a cue, and come oldest first.
pub(super) fn consolidate_alike(writer: &mut Writer, members: &[&Cued]) -> Result<()> {
    let is_free = |member: &&&Cued| {
        let memory = &member.stored.memory;
        member.is_current && memory.summary.key.is_none() && memory.kept_through.is_none()
    };
    let members: Vec<&Cued> = members.iter().filter(is_free).copied().collect();
    let mut vectors = HashMap::new();
    let threshold = writer.settings().consolidation_threshold;
    for group in merge::groups(members.len(), threshold, |a, b| likeness(writer, members[a], members[b], &mut vectors))
    {
        if group.len() > 1 {
            let gists: Vec<&Gist> = group.iter().map(|at| &members[*at].reading.gist).collect();
            let ids: Vec<Uuid> = group.iter().map(|at| members[*at].stored.memory.id).collect();
            consolidate(writer, &ids, &merge::wording(&gists))?;
        }
    }
    Ok(())
}

/// `None` if they must not merge.
fn likeness(
    writer: &mut Writer,
    older: &Cued,
    newer: &Cued,
    vectors: &mut HashMap<u32, Option<(i16, Vec<f64>)>>,
) -> Option<f64> {
    let (left, right) = (&older.stored, &newer.stored);
    if left.merged_into.is_some() && left.merged_into == right.merged_into {
        return Some(1.0);
    }
    let similarity = |cosine, is_repeat| merge::similarity(&older.reading.gist, &newer.reading.gist, cosine, is_repeat);
    let is_one_occasion = older.reading.gist.is_a_state() || may_be_one_occasion(&left.memory, &right.memory);
    if !is_one_occasion || !have_same_labels(&left.memory, &right.memory) || similarity(1.0, true).is_none() {
        return None;
    }
    let claims = [left, right].map(|stored| writer.judge.claim(&stored.memory.summary.wording()));
    let is_repeat = claims[0].repeats(&claims[1]);
    similarity(1.0, is_repeat)?;
    for ord in [left.ord, right.ord] {
        let read = || store::evolve::vector(writer.db, writer.container, ord);
        vectors.entry(ord).or_insert_with(read);
    }
    let (Some((model, a)), Some((other_model, b))) = (&vectors[&left.ord], &vectors[&right.ord]) else {
        return None;
    };
    let cosine: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    // Below 1, so that a threshold of 1 turns merging off.
    similarity(cosine.min(1.0 - 1e-6), is_repeat).filter(|_| model == other_model)
}

/// Replaces memories that say the same thing with one that reads `content`. They may be merged already, as long
/// as no earlier merge loses a member. Returns the new memory, or `None` if nothing was done.
pub fn consolidate(writer: &mut Writer, ids: &[Uuid], content: &str) -> Result<Option<Uuid>> {
    let load = |writer: &Writer| {
        ids.iter()
            .filter_map(|id| store::chains::memory(writer.db, writer.container, *id))
            .collect::<Vec<StoredMemory>>()
    };
    let before = load(writer);
    let bearers: BTreeSet<Uuid> = before.iter().map(|stored| stored.merged_into.unwrap_or(stored.memory.id)).collect();
    let bearers: Vec<StoredMemory> =
        bearers.into_iter().filter_map(|id| store::chains::memory(writer.db, writer.container, id)).collect();
    let is_current = |stored: &StoredMemory| stored.memory.retired.is_none() && stored.memory.forgotten.is_none();
    let earlier = write::originals(writer, &bearers.iter().map(|stored| stored.memory.id).collect::<Vec<_>>());
    let is_possible = before.len() == ids.len()
        && bearers.len() > 1
        && bearers.iter().all(is_current)
        && before.iter().all(|stored| stored.derivation.is_none())
        && earlier.iter().all(|id| ids.contains(id))
        && store::verdicts::contests_of(writer.db, writer.container, ids).is_empty();
    if !is_possible || limits::memory(content).is_err() {
        return Ok(None);
    }
    write::unmerge_around(writer, ids)?;

    let mut originals: Vec<Memory> = load(writer).into_iter().map(|stored| stored.memory).collect();
    if originals.iter().any(|memory| memory.retired.is_some()) {
        return Ok(None);
    }
    originals.sort_by_key(|memory| memory.first);
    let summaries = || originals.iter().map(|memory| &memory.summary);
    let first = &originals[0].summary;
    let sourced = summaries().find(|summary| summary.document.is_some()).unwrap_or(first);
    let said_at = summaries().map(|summary| summary.last_said_at).max().unwrap_or(first.said_at);
    let saying = Saying {
        replaces: ids.to_vec(),
        as_of: None,
        valid_from: None,
        marker: false,
        forget_after: None,
        kind: [Kind::Instruction, Kind::Preference, Kind::Fact]
            .into_iter()
            .find(|kind| summaries().any(|summary| summary.kind == *kind))
            .unwrap_or(first.kind),
        is_static: summaries().any(|summary| summary.is_static),
        importance: summaries().map(|summary| summary.importance).max().unwrap_or(first.importance),
        weight: summaries().map(|summary| summary.weight).max().unwrap_or(first.weight),
        event_at: first.event_at,
        event_until: first.event_until,
        role: first.role,
        source: first.source.clone(),
        metadata: first.metadata.clone(),
        document: sourced.document,
        message_id: sourced.message_id.clone(),
        ..write::describe(writer, content, first.speaker.as_deref(), Origin::Merged, said_at)?
    };
    // A search then gives it and that passage one row, as it did the original.
    let id = write::derive(writer, saying, store::derived::first_chunk(writer.db, writer.container, ids))?;
    store::derived::mark_merged(writer.db, writer.container, id, ids);
    let description = format!("Merged {} memories that say the same thing into 1.", ids.len());
    writer.log("consolidation", &description, None, &[&[id], ids].concat());
    Ok(Some(id))
}
