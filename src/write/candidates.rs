//! Finding the memories that a saying may bear on: by its keys, and by its meaning.

use std::collections::{HashMap, HashSet};

use memory_core::Result;
use memory_core::chain::{Memory, Moment, Saying};
use uuid::Uuid;

use super::Writer;
use super::index::{Encoding, built_in_vectors, encode, near_ords, ords_by_words};
use crate::model;
use crate::store::{self, StoredMemory};

/// The index only estimates, and holds retired versions too, so more are read than are kept.
const SHORTLIST: usize = 24;
const MOST_BY_MEANING: usize = 12;
const LEAST_SIMILARITY: f32 = 0.03;
/// The chains in which a retired or later version leads on to the saying's neighbours in time.
const MOST_CHAINS: usize = 4;

pub struct Candidate {
    pub stored: StoredMemory,
    /// The cosine of the built-in model's vectors. `None` while a job has yet to embed the memory.
    pub similarity: Option<f32>,
    /// It is filed under a key that the saying has too.
    pub has_key: bool,
    /// It held at the saying's time, is the next version after that, or is current. Only keys find any other.
    pub is_neighbour: bool,
}

pub(super) struct Found {
    /// The most similar first.
    pub candidates: Vec<Candidate>,
    /// The memories with the saying's own `key`, which need no judge.
    pub tied: Vec<Uuid>,
    /// The saying's vector, if it was given or had to be computed.
    pub encoding: Option<Encoding>,
}

/// `saying` may be stored already, and then its own memory is left out.
pub(super) fn find(writer: &mut Writer, saying: &Saying, mut encoding: Option<Encoding>) -> Result<Found> {
    writer.judge.learn(saying);
    let keys = writer.judge.keys(&saying.wording(), saying.key.as_deref());
    let mut found = store::chains::candidates(writer.db, writer.container, &keys);
    let by_key: HashSet<u32> = found.iter().map(|stored| stored.ord).collect();

    let is_built_in = writer.index.own_model == model::ID;
    let mut vector = encoding.as_ref().filter(|given| given.model == model::ID).map(|given| given.vector.clone());
    if let Some(twin) = found.iter().find(|it| vector.is_none() && it.memory.summary.content == saying.content) {
        vector = built_in_vectors(writer, std::slice::from_ref(twin))?.remove(&twin.ord);
    }
    let vector = match vector {
        Some(vector) => vector,
        None => {
            let own = encode(saying)?;
            encoding = encoding.or_else(|| is_built_in.then(|| own.clone()));
            own.vector
        }
    };
    // A write does not wait for an endpoint, so it cannot search that model's vectors.
    let mut near = match is_built_in {
        true => near_ords(writer, &vector, SHORTLIST, LEAST_SIMILARITY)?,
        false => ords_by_words(writer, &saying.content, SHORTLIST)?,
    };
    near.retain(|ord| !by_key.contains(ord));
    if !near.is_empty() {
        found.extend(store::chains::at_ords(writer.db, writer.container, &near));
    }

    let is_tied = |stored: &&StoredMemory| saying.key.is_some() && stored.memory.summary.key == saying.key;
    let tied = found.iter().filter(is_tied).map(|stored| stored.memory.id).collect();
    found.retain(|stored| can_be_judged(stored, saying));
    let mut candidates = measured(writer, found, &vector, &by_key)?;
    candidates.retain(|it| is_built_in || it.has_key || it.similarity >= Some(LEAST_SIMILARITY));

    let known: HashSet<Uuid> = candidates.iter().map(|candidate| candidate.stored.memory.id).collect();
    let mut more = neighbours(writer, &candidates, saying.moment());
    more.retain(|stored| !known.contains(&stored.memory.id) && can_be_judged(stored, saying));
    let led_to: HashSet<Uuid> = more.iter().map(|stored| stored.memory.id).collect();
    candidates.extend(measured(writer, more, &vector, &by_key)?);
    mark_neighbours(&mut candidates, saying.moment());

    candidates.sort_by(|a, b| b.similarity.unwrap_or(0.0).total_cmp(&a.similarity.unwrap_or(0.0)));
    let mut room = (0..MOST_BY_MEANING).map(drop);
    candidates.retain(|Candidate { stored, has_key, is_neighbour, .. }| {
        *has_key || (*is_neighbour && (led_to.contains(&stored.memory.id) || room.next().is_some()))
    });
    Ok(Found { candidates, tied, encoding })
}

/// What maintenance derived is not judged, and a patch of a merged memory speaks for its originals too.
fn can_be_judged(stored: &StoredMemory, saying: &Saying) -> bool {
    stored.derivation.is_none()
        && Some(stored.memory.id) != saying.memory
        && (saying.key.is_none() || stored.memory.summary.key.is_none())
        && !saying.replaces.contains(&stored.memory.id)
        && !stored.merged_into.is_some_and(|merged| saying.replaces.contains(&merged))
}

/// The most similar first, and among equals the latest.
fn measured(
    writer: &mut Writer,
    found: Vec<StoredMemory>,
    vector: &[f32],
    by_key: &HashSet<u32>,
) -> Result<Vec<Candidate>> {
    let vectors = built_in_vectors(writer, &found)?;
    let candidate = |stored: StoredMemory| Candidate {
        similarity: vectors.get(&stored.ord).map(|theirs| memory_topics::cosine(vector, theirs)),
        has_key: by_key.contains(&stored.ord),
        is_neighbour: false,
        stored,
    };
    let mut candidates: Vec<Candidate> = found.into_iter().map(candidate).collect();
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.stored.memory.first));
    candidates.sort_by(|a, b| b.similarity.unwrap_or(0.0).total_cmp(&a.similarity.unwrap_or(0.0)));
    Ok(candidates)
}

/// In the chains of the nearest candidates that did not hold at `moment`: the head, and the versions around it.
fn neighbours(writer: &Writer, candidates: &[Candidate], moment: Moment) -> Vec<StoredMemory> {
    let (db, container) = (writer.db, writer.container);
    let mut seen = HashSet::new();
    let elsewhere =
        candidates.iter().map(|candidate| &candidate.stored).filter(|stored| !stored.memory.is_live_at(moment));
    let mut found = HashMap::new();
    for root in elsewhere.map(|stored| stored.root).filter(|root| seen.insert(*root)).take(MOST_CHAINS) {
        let head = store::chains::head(db, container, root);
        if head.as_ref().is_none_or(|head| head.memory.first > moment) {
            let marks = store::chains::landmarks(db, container, root, moment);
            let next = marks.iter().position(|stored| stored.memory.first > moment);
            let near = (0..).zip(marks).filter(|(at, stored)| Some(*at) == next || stored.memory.is_live_at(moment));
            found.extend(near.map(|(_, stored)| (stored.memory.id, stored)));
        }
        found.extend(head.map(|head| (head.memory.id, head)));
    }
    found.into_values().collect()
}

fn mark_neighbours(candidates: &mut [Candidate], moment: Moment) {
    let mut next: HashMap<Uuid, Moment> = HashMap::new();
    for StoredMemory { root, memory: Memory { first, .. }, .. } in candidates.iter().map(|candidate| &candidate.stored)
    {
        if *first > moment {
            next.entry(*root).and_modify(|earliest| *earliest = *first.min(earliest)).or_insert(*first);
        }
    }
    for Candidate { stored: StoredMemory { memory, root, .. }, is_neighbour, .. } in candidates {
        *is_neighbour = memory.is_live_at(moment) || memory.retired.is_none() || next.get(root) == Some(&memory.first);
    }
}
