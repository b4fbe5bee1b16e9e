//! Placing one saying among its neighbours alone, so that its cost does not grow with its chain. It is the usual replay
//! on a few versions, and gives up wherever replaying the whole chain could come out differently.

use std::ops::RangeInclusive;

use uuid::Uuid;

use super::{Chains, Judge, Memory, Moment, Place, Replayed, Saying, replay};
use crate::Time;

/// The versions of one chain, in order, that stand at its ends and on either side of a moment.
#[derive(Debug)]
pub struct Landmarks(pub Vec<Place>);

impl Landmarks {
    pub fn before(&self, moment: Moment) -> Option<&Place> {
        self.0.iter().rfind(|place| place.first < moment)
    }

    pub fn after(&self, moment: Moment) -> Option<&Place> {
        self.0.iter().find(|place| place.first > moment)
    }
}

/// The versions of a chain that were first said in `span` move by `step` to make room.
#[derive(Debug)]
pub struct Shift {
    pub root: Uuid,
    pub span: RangeInclusive<Moment>,
    pub step: i32,
}

#[derive(Debug)]
pub struct Spliced {
    /// Its places are as they stand after the shift.
    pub replayed: Replayed,
    pub shift: Option<Shift>,
}

/// `near` holds the new saying, the versions that were current or said again at its time, and those that lost to them.
/// Where a version was first said after it, `near` also holds the next such, with its first saying alone.
pub fn splice(
    near: &Chains,
    chains: &[Landmarks],
    now: Time,
    judge: &mut Judge,
    new_id: &mut dyn FnMut() -> Uuid,
) -> Option<Spliced> {
    let saying = near.sayings.iter().find(|saying| saying.memory.is_none())?;
    let from = saying.moment();
    let stored = |id: Uuid| near.memories.iter().find(|memory| memory.id == id);
    let next = match chains.iter().find_map(|chain| chain.after(from)) {
        Some(_) if chains.len() > 1 => return None,
        Some(next) => Some(stored(next.id)?),
        None => None,
    };
    if !is_self_contained(near, from, next) {
        return None;
    }

    // What became of the next version afterwards is not replayed.
    let mut open = near.clone();
    for memory in open.memories.iter_mut().filter(|memory| next.is_some_and(|next| next.id == memory.id)) {
        memory.retired = None;
    }
    let mut replayed = replay(&open, from, now, judge, new_id);
    let has_stayed = |said: &Saying| said.memory.is_none_or(|memory| replayed.homes[&said.seq] == memory);
    let has_moved = |old: &Place| {
        replayed.places.iter().any(|new| new.id == old.id && (new.root, new.first) != (old.root, old.first))
    };
    if !near.sayings.iter().all(has_stayed) || near.places.iter().any(has_moved) {
        return None;
    }
    if let Some(next) = next {
        carry_on(&mut replayed.memories, next)?;
    }

    for place in &mut replayed.places {
        if let Some(old) = near.places.iter().find(|old| old.id == place.id) {
            let replaced_by = if next.is_some_and(|next| next.id == old.id) { old } else { &*place }.replaced_by;
            *place = Place { replaced_by, ..old.clone() };
        }
    }
    let home = replayed.homes[&saying.seq];
    let shift = stored(home).is_none().then(|| make_room(&mut replayed.places, home, chains)).flatten();
    Some(Spliced { replayed, shift })
}

/// Whether nothing happens to these versions after `from`, other than the first saying of `next`.
fn is_self_contained(near: &Chains, from: Moment, next: Option<&Memory>) -> bool {
    let is_near = |id: &Uuid| near.memories.iter().any(|memory| memory.id == *id);
    let is_expected = |said: &Saying| said.moment() == from || next.is_some_and(|next| next.first == said.moment());
    let is_settled = |memory: &Memory| match (next, &memory.retired) {
        (Some(next), retired) if next.id == memory.id => retired.as_ref().is_none_or(|retired| retired.at > next.first),
        (_, Some(retired)) if retired.at < from => true,
        (Some(next), Some(retired)) => retired.at == next.first && !retired.is_sealed,
        (None, None) => true,
        _ => false,
    };
    let mut later = near.sayings.iter().filter(|said| said.moment() >= from);
    later.all(|said| is_expected(said) && said.replaces.iter().all(is_near)) && near.memories.iter().all(is_settled)
}

/// The rest of the chain stands if `next` has come out as the only head, just as it was. Only its reason may be new.
fn carry_on(memories: &mut [Memory], next: &Memory) -> Option<()> {
    let mut heads = memories.iter_mut().filter(|memory| memory.retired.is_none());
    let (Some(head), None) = (heads.next(), heads.next()) else { return None };
    let is_as_it_was = (head.id, head.valid_from, head.kept_through, &head.summary.key)
        == (next.id, next.valid_from, next.kept_through, &next.summary.key);
    is_as_it_was.then(|| *head = Memory { reason: head.reason.clone(), ..next.clone() })
}

/// Puts the version `id` between its neighbours, moving whichever side of the chain is shorter.
fn make_room(places: &mut [Place], id: Uuid, chains: &[Landmarks]) -> Option<Shift> {
    let &Place { root, first: from, .. } = places.iter().find(|place| place.id == id)?;
    let chain = chains.iter().find(|chain| chain.0.iter().any(|place| place.root == root))?;
    let (first, last) = (chain.0.first()?, chain.0.last()?);
    let (before, after) = (chain.before(from), chain.after(from));
    let (position, shift) = match (before, after) {
        (None, _) => (first.position - 1, None),
        (_, None) => (last.position + 1, None),
        (Some(before), Some(after)) if before.position - first.position < last.position - after.position => {
            (before.position, Some(Shift { root, span: first.first..=before.first, step: -1 }))
        }
        (Some(_), Some(after)) => (after.position, Some(Shift { root, span: after.first..=last.first, step: 1 })),
    };
    for place in places {
        if place.id == id {
            (place.parent, place.position) = (before.map(|before| before.id), position);
        } else if after.is_some_and(|after| after.id == place.id) {
            place.parent = Some(id);
        }
        if let Some(shift) = shift.as_ref().filter(|shift| shift.span.contains(&place.first)) {
            place.position += shift.step;
        }
    }
    shift
}

#[cfg(test)]
mod tests;
