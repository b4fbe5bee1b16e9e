//! The candidates of one search: the items that the index ranks best, scored in full and checked against the store.

use std::collections::HashMap;

use crate::codes::{self, Probe};
use crate::index::{Item, NONE, Place};
use crate::queue::Queue;
use crate::rank::{Evidence, Ranking, passage_score};
use crate::tokens::Tokens;
use crate::{Mode, Query, Row, Store, masking};

/// Late interaction compares this many of the query's words, the rarest.
const MOST_PROBES: usize = 24;
/// The store is asked for this many items at a time.
const BATCH: usize = 1024;
/// Points by which an estimate seldom falls short of the full score: with late interaction, and without.
const DOUBT: (f32, f32) = (0.8, 0.45);
/// Points by which the best estimates tend to exceed their full scores, having been chosen for being high.
const LUCK: f32 = 0.25;
/// A fact that matches this much less than its chunk cannot stand for it, so its estimate will do.
const OUTSHONE: f32 = 0.1;

pub(crate) enum Visibility {
    Unknown,
    Hidden,
    Visible(Row),
}

pub(crate) struct Candidate {
    pub position: u32,
    pub evidence: Evidence,
    pub score: f32,
    /// The evidence and the score from before any words were found to be masked.
    pub unmasked: (Evidence, f32),
    pub visibility: Visibility,
    /// The terms that occur only in the hidden words of its row.
    pub masked: Vec<u32>,
}

impl Candidate {
    pub fn row(&self) -> Option<&Row> {
        if let Visibility::Visible(row) = &self.visibility { Some(row) } else { None }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.visibility, Visibility::Hidden)
    }
}

/// A word of the query, for late interaction.
struct WordProbe {
    probe: Probe,
    share: f32,
    related: &'static [u32],
}

pub(crate) struct Pool<'a> {
    pub ranking: &'a Ranking<'a>,
    pub query: &'a Query<'a>,
    pub candidates: Vec<Candidate>,
    /// Runs of `candidates`: in hybrid mode a chunk and then its memories, otherwise single items.
    pub groups: Vec<std::ops::Range<usize>>,
    pub queue: Queue<'a>,
    by_ord: HashMap<u32, usize>,
    probes: Vec<WordProbe>,
}

impl<'a> Pool<'a> {
    pub fn new(ranking: &'a Ranking<'a>, query: &'a Query<'a>) -> Self {
        let mut words: Vec<_> = (ranking.question.concepts.iter().zip(&ranking.lexical.shares))
            .filter_map(|(concept, share)| Some((concept.vector.as_ref()?, *share, concept.related)))
            .collect();
        words.sort_by(|left, right| right.1.total_cmp(&left.1));
        words.truncate(MOST_PROBES);
        let total: f32 = words.iter().map(|(_, share, _)| share).sum();
        let probes = words
            .into_iter()
            .map(|(vector, share, related)| WordProbe { probe: Probe::new(vector), share: share / total, related })
            .collect();
        let queue = Queue::new(ranking, query.mode);
        Self { ranking, query, candidates: Vec::new(), groups: Vec::new(), queue, by_ord: HashMap::new(), probes }
    }

    pub fn item(&self, candidate: usize) -> &'a Item {
        &self.ranking.index[self.candidates[candidate].position]
    }

    pub fn place(&self, candidate: usize) -> &'a Place {
        self.ranking.index.place(self.candidates[candidate].position)
    }

    pub fn compares_words(&self) -> bool {
        !self.probes.is_empty()
    }

    pub fn find(&self, ord: u32) -> Option<usize> {
        self.by_ord.get(&ord).copied()
    }

    /// The number of groups with a member that is not known to be hidden.
    pub fn live_groups(&self) -> usize {
        self.groups.iter().filter(|group| !self.candidates[(*group).clone()].iter().all(Candidate::is_hidden)).count()
    }

    fn doubt(&self) -> f32 {
        if self.compares_words() { DOUBT.0 } else { DOUBT.1 }
    }

    /// Before any is scored in full, the number of groups that will probably contend for the best `count` places.
    pub fn foreseen(&mut self, count: usize) -> usize {
        self.queue.count_near_best(count, self.doubt() + LUCK)
    }

    /// The number of waiting groups whose estimates are too near the best `count` scores to rule them out.
    pub fn contenders(&self, count: usize) -> usize {
        let score = |group: &std::ops::Range<usize>| {
            let members = self.candidates[group.clone()].iter().filter(|member| !member.is_hidden());
            members.map(|member| member.score).reduce(|chunk, fact| passage_score(chunk, fact, group.len() - 1))
        };
        let mut scores: Vec<f32> = self.groups.iter().filter_map(score).collect();
        if scores.len() < count {
            return 0;
        }
        self.queue.count_above(
            *scores.select_nth_unstable_by(count - 1, |left, right| right.total_cmp(left)).1 - self.doubt(),
        )
    }

    /// Takes in the next `count` groups and scores them in full.
    pub fn grow(&mut self, store: &mut dyn Store, count: usize) {
        let first = self.candidates.len();
        for leader in self.queue.take(count) {
            let start = self.candidates.len();
            for position in std::iter::once(leader).chain(self.queue.facts(leader)) {
                let visibility =
                    if self.queue.may_be_visible(position) { Visibility::Unknown } else { Visibility::Hidden };
                self.by_ord.insert(self.ranking.index[position].ord, self.candidates.len());
                let evidence = self.ranking.estimate(position);
                self.candidates.push(Candidate {
                    position,
                    evidence,
                    score: 0.0,
                    unmasked: (evidence, 0.0),
                    visibility,
                    masked: Vec::new(),
                });
            }
            self.groups.push(start..self.candidates.len());
        }
        let matched = |position: u32| self.ranking.estimate(position).matched();
        let matters = |number: &usize| {
            let position = self.candidates[*number].position;
            let chunk = self.ranking.index.place(position).passage;
            let beside_chunk = self.query.mode == Mode::Hybrid && chunk != NONE && self.queue.may_be_visible(chunk);
            self.query.exact || !beside_chunk || matched(position) > matched(chunk) - OUTSHONE
        };
        let numbers: Vec<usize> = (first..self.candidates.len()).filter(matters).collect();
        self.measure(store, &numbers);
        for number in first..self.candidates.len() {
            self.rescore(number);
            let candidate = &mut self.candidates[number];
            candidate.unmasked = (candidate.evidence, candidate.score);
        }
    }

    fn rescore(&mut self, number: usize) {
        // A memory has no token codes, so it takes what they showed in its chunk.
        let passage = self.ranking.index.get(self.place(number).passage).filter(|_| self.query.mode == Mode::Hybrid);
        if let Some(chunk) = passage.and_then(|passage| self.find(passage.ord)) {
            self.candidates[number].evidence.surprise = self.candidates[chunk].evidence.surprise;
        }
        let candidate = &mut self.candidates[number];
        candidate.score = self.ranking.score(candidate.position, &candidate.evidence);
    }

    /// Replaces estimates by exact cosines and late interaction, leaving out each candidate's masked terms.
    fn measure(&mut self, store: &mut dyn Store, numbers: &[usize]) {
        let Some(wanted) = self.query.vector else { return };
        let items = numbers.iter().map(|&number| self.item(number));
        let mut ords: Vec<u32> = items.filter(|item| !item.cosine.is_nan()).map(|item| item.ord).collect();
        ords.sort_unstable();
        let mut scratch = Vec::new();
        for batch in ords.chunks(BATCH) {
            store.poll();
            store.vectors(batch, &mut |ord, halves, tokens| {
                let Some(&number) = self.by_ord.get(&ord).filter(|_| halves.len() == 2 * wanted.len()) else { return };
                let Candidate { evidence, masked, .. } = &mut self.candidates[number];
                evidence.cosine = codes::dot(wanted, halves).clamp(-1.0, 1.0);
                if let Some(tokens) = Tokens::parse(tokens).filter(|_| !self.probes.is_empty()) {
                    let nearest =
                        |word: &WordProbe| word.share * tokens.nearest(&word.probe, word.related, masked, &mut scratch);
                    evidence.surprise += self.probes.iter().map(nearest).sum::<f32>() - evidence.late();
                }
            });
        }
    }

    /// Asks the store for these candidates' rows, and returns how many of them are visible.
    pub fn reveal(&mut self, store: &mut dyn Store, numbers: &[usize]) -> usize {
        let mut ords = Vec::with_capacity(numbers.len());
        for &number in numbers {
            self.candidates[number].visibility = Visibility::Hidden;
            ords.push(self.ranking.index[self.candidates[number].position].ord);
        }
        ords.sort_unstable();
        let mut cut = Vec::new();
        for batch in ords.chunks(BATCH) {
            store.poll();
            for row in store.rows(batch) {
                let Some(number) = self.find(row.ord) else { continue };
                let candidate = &mut self.candidates[number];
                if !row.hidden.is_empty() {
                    candidate.masked = masking::masked_terms(&row);
                    cut.push((number, candidate.evidence));
                }
                candidate.visibility = Visibility::Visible(row);
            }
        }
        if self.compares_words() {
            self.measure(store, &cut.iter().map(|(number, _)| *number).collect::<Vec<_>>());
        }
        for (number, whole) in cut {
            masking::discount(self.ranking, &mut self.candidates[number], &whole);
            // Its facts follow it in the pool.
            let members = 1 + self.queue.facts(self.candidates[number].position).count();
            (number..number + members).for_each(|member| self.rescore(member));
        }
        numbers.iter().filter(|&&number| !self.candidates[number].is_hidden()).count()
    }

    /// Learns from the store, once, which items can be visible at all.
    pub fn restrict(&mut self, store: &mut dyn Store) {
        self.queue.restrict(&store.eligible());
        for candidate in self.candidates.iter_mut().filter(|candidate| !self.queue.may_be_visible(candidate.position)) {
            candidate.visibility = Visibility::Hidden;
        }
    }
}
