//! Bringing chains up to date after a change: rewind to it, and play forward until they run as they did before.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use uuid::Uuid;

use super::order::{Shift, renumber};
use super::play::{Played, Stretch, play};
use super::{Ledger, Memory, Moment, Place, Saying, Verdict, Version};
use crate::{Settings, Time};

/// How much further each try looks, if the last one ended with the chains still out of step.
const WIDENING: u32 = 8;

pub enum Change<'a> {
    /// A saying that is not stored yet. Its `memory` is the id for a version of its own, by which `verdicts` name it.
    /// `related` are the memories that those, its key or its patch tie it to.
    Arrival { saying: &'a Saying, verdicts: &'a [Verdict], related: &'a [Uuid] },
    /// The sayings, verdicts or undos of `members` have changed, none of them before `from`.
    Revision { members: &'a [Uuid], from: Moment },
}

#[derive(Debug)]
pub struct Replayed {
    /// Each that took part, changed or not.
    pub memories: Vec<Memory>,
    /// Each that was read, as it is stored, with the memory that it now belongs to.
    pub sayings: Vec<(Saying, Uuid)>,
    /// To be applied before `places`.
    pub shift: Option<Shift>,
    /// Those that are new or have changed.
    pub places: Vec<Place>,
}

pub fn replay(
    ledger: &mut dyn Ledger,
    change: &Change,
    settings: &Settings,
    now: Time,
    new_id: &mut dyn FnMut() -> Uuid,
) -> Replayed {
    let (members, mut reach) = match change {
        Change::Arrival { related, .. } => (related, 1),
        // Anything after it may have changed too, so the chains can never be found back in step.
        Change::Revision { members, .. } => (members, u32::MAX),
    };
    let members = if members.is_empty() { Vec::new() } else { ledger.versions(members) };
    let mut roots: BTreeSet<Uuid> = members.iter().map(|member| member.place.root).collect();
    loop {
        let stretch = load(ledger, change, &members, &roots, reach);
        let Some(Played { memories, sayings, outlived }) = play(ledger, &stretch, settings, now, new_id) else {
            reach = reach.saturating_mul(WIDENING);
            continue;
        };
        // A memory that is current for longer now can meet verdicts that came to nothing while it was retired.
        let (bound, known) = (if outlived.is_empty() { Vec::new() } else { ledger.bound_to(&outlived) }, roots.len());
        if !bound.is_empty() {
            roots.extend(ledger.versions(&bound).iter().map(|version| version.place.root));
        }
        if roots.len() == known {
            let stored: HashMap<Uuid, &Place> = stretch.versions.iter().map(|v| (v.place.id, &v.place)).collect();
            let (shift, places) = renumber(ledger, change, &roots, &stored, &memories);
            return Replayed { memories, sayings, shift, places };
        }
    }
}

/// What was current when the change happened, and up to `reach` later versions of each chain.
fn load(ledger: &mut dyn Ledger, change: &Change, members: &[Version], roots: &BTreeSet<Uuid>, reach: u32) -> Stretch {
    let (from, said_after) = match change {
        // The latest arrival comes after all else that was said at its time.
        Change::Arrival { saying, .. } => (saying.moment(), saying.moment().at),
        Change::Revision { from, .. } => (*from, from.at - chrono::TimeDelta::microseconds(1)),
    };
    let is_revision = matches!(change, Change::Revision { .. });
    let mut versions: Vec<Version> = Vec::new();
    let mut until: Option<Moment> = None;
    for &root in roots {
        let later = ledger.later(root, from, reach);
        // What was retired before the head was first said is out of reach of something that comes last.
        let head = (later.is_empty() && !is_revision).then(|| ledger.head(root)).flatten();
        let head = head.filter(|head| head.memory.summary.last_said_at <= said_after);
        versions.extend(ledger.live_at(root, head.map_or(Moment::START, |head| head.memory.first), from, said_after));
        until = until.into_iter().chain(later.get(reach as usize - 1).map(|last| last.memory.first)).min();
        versions.extend(later);
    }
    // A saying can join a retired version only if that lost at once or was merged.
    let can_be_joined = |memory: &Memory| memory.lost_to().is_some() || memory.is_merged();
    versions.extend(members.iter().filter(|member| is_revision || can_be_joined(&member.memory)).cloned());
    versions.retain(|version| until.is_none_or(|until| version.memory.first <= until));
    let versions: BTreeMap<Moment, Version> = versions.into_iter().map(|v| (v.memory.first, v)).collect();
    let versions: Vec<Version> = versions.into_values().collect();

    let revised: BTreeSet<Uuid> = members.iter().filter(|_| is_revision).map(|member| member.memory.id).collect();
    let is_replayed = |memory: &&Memory| {
        memory.first >= from || memory.summary.last_said_at > said_after || revised.contains(&memory.id)
    };
    let memories = || versions.iter().map(|version| &version.memory);
    let read: Vec<Uuid> = memories().filter(is_replayed).map(|memory| memory.id).collect();
    let all: Vec<Uuid> = memories().map(|memory| memory.id).collect();
    let mut sayings = if read.is_empty() { Vec::new() } else { ledger.sayings(&read) };
    let mut verdicts = if read.is_empty() && all.len() < 2 { Vec::new() } else { ledger.verdicts(&all) };
    if let Change::Arrival { saying, verdicts: own, .. } = change {
        sayings.push((*saying).clone());
        verdicts.extend(own.iter().filter(|verdict| verdict.judgement.binds()).cloned());
    }
    Stretch { from, until, versions, sayings, verdicts }
}

#[cfg(test)]
mod tests;
