//! One pass over a container's segments, keeping of each item only what this query needs.

use std::collections::HashMap;

use crate::question::{Question, Role};
use crate::segment::{Segment, Space, Traits, subject_term};
use crate::{Corrupt, ItemKind, Query, Store, codes};

/// Stands for no item, or no document.
pub(crate) const NONE: u32 = u32::MAX;
pub(crate) const UNNAMED: u8 = u8::MAX;
/// Room is made in advance for no more items than this.
const MOST_RESERVED: usize = 1 << 22;
const DAY: f32 = 86_400.0;

/// Where an item stands in its document.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub document: u32,
    pub turn: u32,
    /// The position of a memory's chunk.
    pub passage: u32,
    /// The positions of the chunks that adjoin a chunk in its document.
    pub before: u32,
    pub after: u32,
    /// From a chunk to one of its memories, and from each of those to the next.
    next_fact: u32,
}

const NOWHERE: Place = Place { document: NONE, turn: 0, passage: NONE, before: NONE, after: NONE, next_fact: NONE };

/// What every pass over the container reads, so it is kept to 16 bytes.
pub(crate) struct Item {
    pub ord: u32,
    /// Estimated from the code; NaN without a comparable vector.
    pub cosine: f32,
    pub length: u16,
    pub traits: Traits,
    /// From 0 to 255: how well the time of saying fits the period in the query.
    said_fit: u8,
    /// The same for the time of the event.
    pub event_fit: u8,
    /// Which word of the query names the item's speaker.
    pub named_at: u8,
}

impl Item {
    fn blank(ord: u32, traits: Traits) -> Self {
        Self { ord, cosine: f32::NAN, length: 0, traits, said_fit: 0, event_fit: 0, named_at: UNNAMED }
    }

    pub fn kind(&self) -> ItemKind {
        self.traits.kind()
    }

    pub fn is_assistant(&self) -> bool {
        self.traits.has(Traits::ASSISTANT)
    }

    pub fn flag(&self, flags: u16) -> f32 {
        f32::from(self.traits.has(flags))
    }

    /// From 0 to 1. A memory that is dated elsewhere keeps only part of the fit of its saying.
    pub fn period_fit(&self) -> f32 {
        let dated_memory = self.traits.has(Traits::HAS_EVENT) & (self.kind() != ItemKind::Chunk);
        let said_fit = if dated_memory { self.said_fit / 2 } else { self.said_fit };
        f32::from(said_fit.max(self.event_fit)) / 255.0
    }
}

/// The items that hold one concept of the query, by position.
#[derive(Default)]
pub(crate) struct Postings {
    /// With how often the item holds the term.
    pub exact: Vec<(u32, u8)>,
    /// The other items that hold a related term, each once.
    pub related: Vec<u32>,
    /// For a person or their kin, the items that have them as their subject.
    pub subject_of: Vec<u32>,
}

impl Postings {
    pub fn holds_exactly(&self, position: u32) -> bool {
        self.exact.binary_search_by_key(&position, |(holder, _)| *holder).is_ok()
    }

    pub fn holds(&self, position: u32) -> bool {
        self.holds_exactly(position) || self.related.binary_search(&position).is_ok()
    }
}

#[derive(Default)]
pub(crate) struct Index {
    /// A position is an index into this.
    pub items: Vec<Item>,
    /// By position, as far as the last item that has one.
    places: Vec<Place>,
    /// In the order of the question's concepts.
    pub postings: Vec<Postings>,
    /// The terms of the query that name a speaker.
    pub speaker_terms: Vec<u32>,
    /// Which word of the query is the first to name a speaker.
    pub first_named_at: u8,
    pub guesses: usize,
    /// The number of terms in all items but the guesses.
    pub terms: u64,
    /// The number of terms in the chunks of each document.
    pub document_lengths: Vec<f32>,
    /// The first ordinal and the positions of each segment, by ordinal.
    segments: Vec<(u32, std::ops::Range<usize>)>,
    /// The ordinal at which each container starts, ascending.
    bases: Vec<u32>,
    /// The same as `segments` for those with documents in them, until `link` has run.
    unlinked: Vec<(u32, std::ops::Range<usize>)>,
}

impl Index {
    pub fn read(store: &mut dyn Store, query: &Query, question: &Question) -> Result<Self, Corrupt> {
        let mut index = Self { first_named_at: UNNAMED, ..Self::default() };
        index.postings.resize_with(question.concepts.len(), Postings::default);
        let space = query.vector.map(|vector| Space { model: query.model, dimensions: vector.len() as u32 });
        let mut outcome = Ok(());
        store.segments(&mut |base, bytes| {
            outcome = outcome.and_then(|()| index.add(&Segment::parse_at(base, bytes)?, space, question))
        });
        outcome?;
        store.poll();
        index.segments.sort_unstable_by_key(|(first, _)| *first);
        index.bases.sort_unstable();
        index.bases.dedup();
        index.link();
        Ok(index)
    }

    fn add(&mut self, segment: &Segment, space: Option<Space>, question: &Question) -> Result<(), Corrupt> {
        if segment.len() == 0 {
            return Ok(());
        }
        let start = self.items.len();
        if start == 0 {
            // If the newest segment comes first, the items never have to move.
            let _ = self.items.try_reserve(MOST_RESERVED.min(segment.ord(segment.len() - 1) as usize + 1));
        }
        self.segments.push((segment.ord(0), start..start + segment.len()));
        self.bases.push(segment.base);

        let mut named = Vec::with_capacity(segment.speakers.len());
        for speaker in &segment.speakers {
            let naming = question.naming(speaker);
            named.push(naming.as_ref().map_or(UNNAMED, |(at, _)| (*at).min(usize::from(UNNAMED) - 1) as u8));
            self.speaker_terms.extend(naming.into_iter().flat_map(|(_, terms)| terms));
        }
        self.first_named_at = named.iter().copied().fold(self.first_named_at, u8::min);
        self.speaker_terms.sort_unstable();
        self.speaker_terms.dedup();

        let comparable = segment.spaces.iter().position(|(own, _)| Some(*own) == space);
        let mut cosines = Vec::with_capacity(segment.len());
        if let (Some(number), Some(probe)) = (comparable, &question.probe) {
            let (space, codes) = segment.spaces[number];
            probe.cosines(codes, codes::code_len(space.dimensions as usize), &mut cosines);
        }
        self.items.extend((0..segment.len()).map(|item| Item::blank(segment.ord(item), segment.traits(item))));

        // A column at a time, leaving out those that say nothing.
        let items = &mut self.items[start..];
        let (mut cosines, mut terms, mut guesses) = (cosines.into_iter(), 0, 0);
        segment.space_numbers.fill(items, |item, number| {
            if usize::try_from(number).ok() == comparable {
                item.cosine = cosines.next().unwrap_or(f32::NAN);
            }
        });
        segment.lengths.fill(items, |item, length| {
            item.length = length as u16;
            let is_guess = item.traits.has(Traits::GUESS);
            terms += u64::from(item.length) * u64::from(!is_guess);
            guesses += usize::from(is_guess);
        });
        self.guesses += guesses;
        self.terms += terms;
        if named.iter().any(|at| *at != UNNAMED) {
            let named_at = |number: i64| named.get(number as usize).copied().unwrap_or(UNNAMED);
            segment.speaker_numbers.fill(items, |item, number| item.named_at = named_at(number));
        }
        if let Some(period) = question.period {
            fit_period(segment, period, items);
        }
        if !segment.documents.is_all(-1) || !segment.passages.is_all(0) {
            self.unlinked.push((segment.ord(0), start..start + segment.len()));
            if self.places.is_empty() {
                let _ = self.places.try_reserve(self.items.capacity());
            }
            self.places.resize(start + segment.len(), NOWHERE);
            let places = &mut self.places[start..];
            segment.documents.fill(places, |place, document| place.document = u32::try_from(document).unwrap_or(NONE));
            segment.turns.fill(places, |place, turn| place.turn = turn as u32);
            segment.passages.fill(places, |place, distance| place.passage = distance as u32);
        }

        for (concept, postings) in question.concepts.iter().zip(&mut self.postings) {
            let first_exact = postings.exact.len();
            segment.postings_of(concept.hash, |item, count| postings.exact.push(((start + item) as u32, count)))?;
            let related = if concept.role == Role::Kin { concept.related } else { &[] };
            for &hash in related.iter().chain((concept.role != Role::None).then_some(&concept.hash)) {
                segment.postings_of(subject_term(hash), |item, _| postings.subject_of.push((start + item) as u32))?;
            }
            if concept.related.is_empty() {
                continue;
            }
            let mut holders = vec![0_u64; segment.len().div_ceil(64)];
            for &hash in concept.related {
                segment.postings_of(hash, |item, _| holders[item / 64] |= 1 << (item % 64))?;
            }
            for item in postings.exact[first_exact..].iter().map(|(position, _)| *position as usize - start) {
                holders[item / 64] &= !(1 << (item % 64));
            }
            for (first, mut bits) in (start as u32..).step_by(64).zip(holders) {
                while bits != 0 {
                    postings.related.push(first + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
        }
        Ok(())
    }

    /// Turns passages from distances into positions, renumbers the documents from 0, and joins neighbouring chunks.
    fn link(&mut self) {
        let mut numbers = HashMap::new();
        let mut latest_chunks = Vec::new();
        let (mut document, mut number) = ((0, NONE), NONE);
        self.unlinked.sort_unstable_by_key(|(first, _)| *first);
        let unlinked = std::mem::take(&mut self.unlinked).into_iter();
        let unlinked: Vec<_> = unlinked.map(|(first, positions)| (self.container(first), positions)).collect();
        for (container, at) in unlinked.into_iter().flat_map(|(own, positions)| positions.map(move |at| (own, at))) {
            let (&Item { ord, length, .. }, Place { passage: distance, turn, .. }) = (&self.items[at], self.places[at]);
            if (container, self.places[at].document) != document {
                document = (container, self.places[at].document);
                let next = numbers.len() as u32;
                number = if document.1 == NONE { NONE } else { *numbers.entry(document).or_insert(next) };
                latest_chunks.resize(numbers.len(), NONE);
                self.document_lengths.resize(numbers.len(), 0.0);
            }
            self.places[at].document = number;
            self.places[at].passage = NONE;
            if self.items[at].kind() == ItemKind::Chunk {
                let Some(latest) = latest_chunks.get_mut(number as usize) else { continue };
                self.document_lengths[number as usize] += f32::from(length);
                let before = std::mem::replace(latest, at as u32);
                if before != NONE && turn.wrapping_sub(self.place(before).turn) <= 1 {
                    self.places[at].before = before;
                    self.places[before as usize].after = at as u32;
                }
            } else if distance != 0 {
                let (passage, guess) = (ord.wrapping_sub(distance), (at as u32).wrapping_sub(distance));
                let found = if self.get(guess).is_some_and(|item| item.ord == passage) {
                    Some(guess)
                } else {
                    self.position(passage)
                };
                if let Some(chunk) = found.filter(|&chunk| self.items[chunk as usize].kind() == ItemKind::Chunk) {
                    self.places.resize(self.places.len().max(chunk as usize + 1), NOWHERE);
                    self.places[at].passage = chunk;
                    self.places[at].next_fact =
                        std::mem::replace(&mut self.places[chunk as usize].next_fact, at as u32);
                }
            }
        }
    }

    /// `NONE` is nowhere too.
    #[inline(always)]
    pub fn place(&self, position: u32) -> &Place {
        self.places.get(position as usize).unwrap_or(&NOWHERE)
    }

    /// A number for the container that holds this ordinal.
    pub fn container(&self, ord: u32) -> usize {
        self.bases.partition_point(|base| *base <= ord)
    }

    pub fn has_documents(&self) -> bool {
        !self.document_lengths.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, position: u32) -> Option<&Item> {
        self.items.get(position as usize)
    }

    pub fn position(&self, ord: u32) -> Option<u32> {
        let segment = self.segments.partition_point(|(first, _)| *first <= ord).checked_sub(1)?;
        let positions = self.segments[segment].1.clone();
        let offset = self.items[positions.clone()].binary_search_by_key(&ord, |item| item.ord).ok()?;
        Some((positions.start + offset) as u32)
    }

    /// The positions of the memories first said in this chunk.
    pub fn facts(&self, chunk: u32) -> impl Iterator<Item = u32> {
        let next = |position: &u32| Some(self.place(*position).next_fact).filter(|&next| next != NONE);
        std::iter::successors(next(&chunk), next)
    }
}

impl std::ops::Index<u32> for Index {
    type Output = Item;

    fn index(&self, position: u32) -> &Item {
        &self.items[position as usize]
    }
}

fn fit_period(segment: &Segment, period: (i64, i64), items: &mut [Item]) {
    let mut latest = (0, said_fit(period, 0));
    segment.said_at.fill(items, |item, said_at| {
        if said_at != latest.0 {
            latest = (said_at, said_fit(period, said_at));
        }
        item.said_fit = latest.1;
    });
    for (number, item) in items.iter_mut().enumerate() {
        item.event_fit = segment.event(number).map_or(0, |event| event_fit(period, event));
    }
}

fn days(from: i64, to: i64) -> f32 {
    to.saturating_sub(from).max(0) as f32 / DAY
}

fn fade(days: f32, half_at: f32) -> f32 {
    1.0 / (1.0 + (days / half_at).powi(2))
}

/// Full inside the period and fading outside it: more slowly after it, since people tell of things afterwards.
fn said_fit((start, end): (i64, i64), said_at: i64) -> u8 {
    (255.0 * fade(days(said_at, start), 1.5) * fade(days(end, said_at), 4.0)) as u8
}

fn event_fit((start, end): (i64, i64), (from, until): (i64, i64)) -> u8 {
    // "Last year" says little about one day of it.
    let precision = ((days(start, end) + 7.0) / days(from, until).max(1.0)).min(1.0);
    (255.0 * precision * fade(days(until, start) + days(end, from), 1.5)) as u8
}
