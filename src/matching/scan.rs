//! The exact scan: every memory, passage and loaded edge is read, so the index's shortcuts can miss nothing.

use std::collections::HashSet;
use std::ops::Range;

use memory_core::ForgetCause;
use memory_core::document::ERASED;
use memory_topics::{cosine, pieces, refers_back, refers_to_person};
use uuid::Uuid;

use super::{Probe, Purpose, Selection};
use crate::graph;
use crate::pg::Db;
use crate::store::{self, Chunk, StoredVector};

const ORDINALS_PER_PAGE: u32 = 2_000;
/// Items without a telling word are candidates if they are among this many nearest the topic, and this near.
const NEAREST: usize = 200;
const LEAST_COSINE: f32 = 0.15;

/// A text that may be about the topic.
pub struct Candidate {
    pub place: Place,
    pub text: String,
    pub vector: Option<Vec<f32>>,
    /// It was said by the person who is the topic, or is an edge at an entity that is.
    pub is_certain: bool,
    /// It carries on about the candidate before it.
    pub refers_back: bool,
}

pub enum Place {
    Memory(Uuid),
    Edge(Uuid),
    /// A sentence of a chunk, or a part of one, and the memories that it says.
    Words {
        chunk: Uuid,
        ord: u32,
        span: Range<usize>,
        says: Vec<Uuid>,
    },
}

enum Item {
    /// A memory or an edge.
    Whole(Place, String),
    Chunk(Chunk),
}

struct Scanned {
    item: Item,
    vector: Option<Vec<f32>>,
    cosine: f32,
    is_certain: bool,
}

pub fn candidates(
    db: &Db,
    container: &str,
    selection: &Selection,
    probe: &Probe,
    user: Option<&str>,
) -> Vec<Candidate> {
    let (topic, purpose) = (&selection.topic, selection.criteria.purpose);
    let Probe { model, vector: probe } = probe;
    let (mut clued, mut near): (Vec<Scanned>, Vec<Scanned>) = Default::default();
    let at_the_topic: HashSet<Uuid> =
        graph::matching(db, container, |words| topic.is_spelled_in(words)).edge_ids().collect();
    let last: u32 = store::matching::last_ord(db, container).unwrap_or(0);
    for first in (0..=last).step_by(ORDINALS_PER_PAGE as usize) {
        let mut consider = |item: Item, speaker: Option<String>, StoredVector(vector)| {
            let vector = vector.filter(|_| probe.is_some());
            let cosine = probe.as_ref().zip(vector.as_ref()).map_or(0.0, |(probe, own)| cosine(probe, own));
            let is_certain = match &item {
                Item::Whole(Place::Edge(id), _) => at_the_topic.contains(id),
                _ => speaker.is_some_and(|name| topic.is_person(&name)),
            };
            let (Item::Whole(_, text) | Item::Chunk(Chunk { content: text, .. })) = &item;
            let has_clue = is_certain || topic.has_clue(text);
            if has_clue || cosine >= LEAST_COSINE {
                if has_clue { &mut clued } else { &mut near }.push(Scanned { item, vector, cosine, is_certain });
            }
        };
        let end = first + ORDINALS_PER_PAGE;
        for row in store::matching::memories(db, container, first, end, *model, user) {
            if purpose == Purpose::Erase || row.forget_cause != Some(ForgetCause::Caller) {
                consider(Item::Whole(Place::Memory(row.id), row.content), row.speaker, row.vector);
            }
        }
        for row in store::matching::chunks(db, container, first, end, *model, user) {
            consider(Item::Chunk(row.chunk), row.speaker, row.vector);
        }
        for (hit_id, content, is_forgotten, vector) in store::matching::edges(db, container, first, end, *model) {
            if purpose == Purpose::Erase || !is_forgotten {
                consider(Item::Whole(Place::Edge(hit_id), content), None, vector);
            }
        }
        near.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
        near.truncate(NEAREST);
    }

    let mut candidates = Vec::new();
    for (scanned, is_near) in
        clued.into_iter().map(|item| (item, false)).chain(near.into_iter().map(|item| (item, true)))
    {
        let Scanned { item, vector, cosine, is_certain } = scanned;
        match item {
            Item::Whole(place, text) => {
                candidates.push(Candidate { place, text, vector, is_certain, refers_back: false });
            }
            Item::Chunk(chunk) => {
                let wants_all = is_near || is_certain || cosine >= 2.0 * LEAST_COSINE;
                let mut follows_candidate = false;
                for (span, says) in sentences(db, container, &chunk, purpose) {
                    let text = &chunk.content[span.clone()];
                    // A memory that opens with "it" stands or falls by its own words.
                    let carries_on = if says.is_empty() { refers_back } else { refers_to_person };
                    let refers_back = follows_candidate && topic.may_be_named() && carries_on(text);
                    follows_candidate = wants_all || refers_back || topic.has_clue(text);
                    if follows_candidate {
                        let vector = vector.clone().filter(|_| text == chunk.content.trim());
                        let place = Place::Words { chunk: chunk.id, ord: chunk.ord, span, says };
                        candidates.push(Candidate { place, text: text.to_owned(), vector, is_certain, refers_back });
                    }
                }
            }
        }
    }
    if purpose == Purpose::Erase {
        for (memory, text) in store::matching::other_wordings(db, container) {
            if topic.has_clue(&text) {
                let place = Place::Memory(memory);
                candidates.push(Candidate { place, text, vector: None, is_certain: false, refers_back: false });
            }
        }
    }
    candidates
}

/// The parts of a chunk that are still there to take, each with the memories that it says.
fn sentences(db: &Db, container: &str, chunk: &Chunk, purpose: Purpose) -> Vec<(Range<usize>, Vec<Uuid>)> {
    let text = &chunk.content;
    let mut gone: Vec<Range<usize>> = text.match_indices(ERASED).map(|(at, _)| at..at + ERASED.len()).collect();
    let mut said: Vec<(Range<usize>, Uuid)> = Vec::new();
    for row in store::matching::said_in(db, container, chunk.ord) {
        match row.span {
            Some(span) if purpose == Purpose::Forget && row.forget_cause == Some(ForgetCause::Caller) => {
                gone.push(span.bytes)
            }
            Some(span) => said.push((span.bytes, row.memory_id)),
            None => {}
        }
    }
    if purpose == Purpose::Forget {
        gone.extend(chunk.forgotten.iter().map(|span| span.start..span.end));
    }
    let cuts = gone.iter().chain(said.iter().map(|(span, _)| span)).flat_map(|span| [span.start, span.end]);
    let covers = |span: &Range<usize>, piece: &Range<usize>| span.start <= piece.start && piece.end <= span.end;
    let with_memories = |piece: Range<usize>| {
        let says = said.iter().filter(|(span, _)| covers(span, &piece)).map(|(_, id)| *id).collect();
        (piece, says)
    };
    let pieces = pieces(text, &memory_text::sentences(text), cuts).into_iter();
    pieces.filter(|piece| !gone.iter().any(|span| covers(span, piece))).map(with_memories).collect()
}

pub fn content(db: &Db, container: &str, memory: Uuid) -> Option<String> {
    store::chains::memory(db, container, memory).map(|stored| stored.memory.summary.content)
}
