//! Numbering the versions of chains.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use uuid::Uuid;

use super::{Change, Ledger, Memory, Moment};

const FURTHEST_POSITION: u32 = 1 << 30;

/// A memory's place in its chain, and what decides it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub id: Uuid,
    pub born: i64,
    pub first: Moment,
    pub replaced_by: Option<Uuid>,
    pub root: Uuid,
    pub parent: Option<Uuid>,
    /// One more than its parent's. A chain may start from any number, so that a version can be put in front of it
    /// without touching the rest.
    pub position: i32,
}

/// The versions of a chain that were first said in `span` move by `step` to make room.
#[derive(Debug)]
pub struct Shift {
    pub root: Uuid,
    pub span: RangeInclusive<Moment>,
    pub step: i32,
}

/// The places that are new or have changed after a replay of the chains `roots`, which gave `memories`.
pub(super) fn renumber(
    ledger: &mut dyn Ledger,
    change: &Change,
    roots: &BTreeSet<Uuid>,
    stored: &HashMap<Uuid, &Place>,
    memories: &[Memory],
) -> (Option<Shift>, Vec<Place>) {
    let placed = |memory: &Memory| {
        let Memory { id, born, first, .. } = *memory;
        let replaced_by = memory.retired.as_ref().and_then(|retired| retired.by);
        match stored.get(&id) {
            Some(old) => Place { born, first, replaced_by, ..(*old).clone() },
            None => Place { id, born, first, replaced_by, root: id, parent: None, position: 0 },
        }
    };
    let replayed: Vec<Place> = memories.iter().map(placed).collect();
    // A revision may follow the removal of versions, which leaves gaps.
    match matches!(change, Change::Arrival { .. }).then(|| insertion(stored, &replayed)).flatten() {
        Some(Insertion::Nothing) => (None, Vec::new()),
        Some(Insertion::Into(root, new)) => make_room(&ledger.landmarks(root, new.first), Place { root, ..new }),
        Some(Insertion::Alone(new)) => (None, vec![new]),
        None => {
            let roots: Vec<Uuid> = roots.iter().copied().collect();
            let before: HashMap<Uuid, Place> = ledger.places(&roots).into_iter().map(|old| (old.id, old)).collect();
            let mut places = before.clone();
            places.extend(replayed.into_iter().map(|new| (new.id, new)));
            let mut places: Vec<Place> = places.into_values().collect();
            arrange(&mut places);
            let numbering = |place: &Place| (place.root, place.parent, place.position);
            places.retain(|new| before.get(&new.id).map(numbering) != Some(numbering(new)));
            (None, places)
        }
    }
}

enum Insertion {
    Nothing,
    Into(Uuid, Place),
    Alone(Place),
}

/// `None` unless each chain has kept its versions and their order, but for one that is new.
fn insertion(stored: &HashMap<Uuid, &Place>, replayed: &[Place]) -> Option<Insertion> {
    let (old, new): (Vec<&Place>, Vec<&Place>) = replayed.iter().partition(|place| stored.contains_key(&place.id));
    let relinked: Vec<&Place> = old.iter().copied().filter(|p| p.replaced_by != stored[&p.id].replaced_by).collect();
    if old.iter().any(|place| place.first != stored[&place.id].first) {
        return None;
    }
    let [new] = new[..] else { return (new.is_empty() && relinked.is_empty()).then_some(Insertion::Nothing) };
    let successor = new.replaced_by.map(|by| stored.get(&by).map(|place| place.root));
    let Some(root) = successor.unwrap_or(relinked.first().map(|place| place.root)) else {
        return new.replaced_by.is_none().then(|| Insertion::Alone(new.clone()));
    };
    let former_heads = relinked.iter().filter(|place| stored[&place.id].replaced_by.is_none()).count();
    (relinked.iter().all(|place| place.root == root && place.replaced_by == Some(new.id))
        && former_heads == usize::from(new.replaced_by.is_none()))
    .then(|| Insertion::Into(root, new.clone()))
}

/// Puts `new` between its neighbours, moving whichever side of the chain is shorter.
fn make_room(landmarks: &[Place], new: Place) -> (Option<Shift>, Vec<Place>) {
    let (first, last) = (&landmarks[0], &landmarks[landmarks.len() - 1]);
    let before = landmarks.iter().rfind(|place| place.first < new.first);
    let after = landmarks.iter().find(|place| place.first > new.first);
    let shift = |from: &Place, to: &Place, step| Some(Shift { root: new.root, span: from.first..=to.first, step });
    let (position, shift) = match (before, after) {
        (None, _) => (first.position - 1, None),
        (_, None) => (last.position + 1, None),
        (Some(before), Some(after)) if before.position - first.position < last.position - after.position => {
            (before.position, shift(first, before, -1))
        }
        (Some(_), Some(after)) => (after.position, shift(after, last, 1)),
    };
    let child = after.map(|after| Place { parent: Some(new.id), position: position + 1, ..after.clone() });
    (shift, [Place { parent: before.map(|before| before.id), position, ..new }].into_iter().chain(child).collect())
}

/// Whether `places` could be a stored chain: one root, numbered in order, with no loop and no link to the outside.
pub fn is_one_chain(places: &[Place]) -> bool {
    let ids: HashSet<Uuid> = places.iter().map(|place| place.id).collect();
    // Arranging leaves the members of a loop as they are.
    let looped = |place: &Place| Place { parent: Some(place.id), ..place.clone() };
    let mut arranged: Vec<Place> = places.iter().map(looped).collect();
    let is_in_range = |place: &Place| place.position.unsigned_abs() < FURTHEST_POSITION;
    if !places.iter().all(is_in_range) {
        return false;
    }
    arrange(&mut arranged);
    ids.len() == places.len()
        && places.first().is_some_and(|first| places.iter().all(|place| place.root == first.root))
        && places.iter().all(|place| place.parent != Some(place.id))
        && places.iter().all(|place| place.replaced_by.is_none_or(|by| ids.contains(&by)))
        && arranged == places
}

/// Memories that lead to the same head are one chain, numbered in the order in which they were first said. A chain
/// keeps the root of its first-stored member; when one is split, the root stays with the memory of that id.
pub fn arrange(places: &mut [Place]) {
    let index: HashMap<Uuid, usize> = places.iter().enumerate().map(|(at, place)| (place.id, at)).collect();
    let mut replaced: Vec<Vec<usize>> = vec![Vec::new(); places.len()];
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for (at, place) in places.iter().enumerate() {
        match place.replaced_by.and_then(|by| index.get(&by)) {
            Some(by) => replaced[*by].push(at),
            None => chains.push(vec![at]),
        }
    }
    for chain in &mut chains {
        let mut next = 0;
        while let Some(&member) = chain.get(next) {
            chain.extend(&replaced[member]);
            next += 1;
        }
        chain.sort_by_key(|member| places[*member].born);
    }
    chains.sort_by_key(|chain| places[chain[0]].born);

    let mut taken = HashSet::new();
    for mut chain in chains {
        let eldest = &places[chain[0]];
        let is_in_another = index.get(&eldest.root).is_some_and(|namesake| !chain.contains(namesake));
        let root = if is_in_another || taken.contains(&eldest.root) { eldest.id } else { eldest.root };
        taken.insert(root);
        chain.sort_by_key(|member| places[*member].first);
        let mut parent = None;
        let start = least_disturbing_start(chain.iter().map(|member| places[*member].position));
        for (position, member) in (start..).zip(chain) {
            let place = &mut places[member];
            (place.root, place.parent, place.position) = (root, parent, position);
            parent = Some(place.id);
        }
    }
}

/// The number to count from that leaves the most of `positions` as they are.
fn least_disturbing_start(positions: impl Iterator<Item = i32>) -> i32 {
    let mut starts: Vec<i32> = (0..).zip(positions).map(|(index, position)| position - index).collect();
    starts.sort_unstable();
    starts.chunk_by(|a, b| a == b).max_by_key(|alike| alike.len()).map_or(0, |alike| alike[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_split_chain_never_share_a_root() {
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..500 {
            // Sometimes the root is a memory that has been erased.
            let root = Uuid::from_u128(random.u128(0..8));
            let place = |number: u8| Place {
                id: Uuid::from_u128(number.into()),
                born: random.i64(0..100),
                first: Moment { at: crate::Time::UNIX_EPOCH, seq: number.into() },
                replaced_by: (number < 5 && random.bool()).then(|| Uuid::from_u128(random.u8(number + 1..6).into())),
                root,
                parent: None,
                position: 0,
            };
            let mut places: Vec<Place> = (0..6).map(place).collect();
            arrange(&mut places);
            let heads: Vec<Uuid> = places.iter().filter(|place| place.replaced_by.is_none()).map(|p| p.root).collect();
            assert_eq!(heads.iter().collect::<HashSet<_>>().len(), heads.len(), "{places:?}");
        }
    }
}
