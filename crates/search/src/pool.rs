//! The candidates of one search: the items that the index ranks best, scored in full and checked against the store.

use std::collections::HashMap;

use crate::codes::{self, Probe};
use crate::index::NONE;
use crate::queue::Queue;
use crate::rank::{Evidence, Ranking};
use crate::tokens::Tokens;
use crate::{Mode, Query, Row, Store, text};

/// Late interaction compares this many of the query's words, the rarest.
const MOST_PROBES: usize = 24;
/// Words this near count as the same; BM25 already rewards an exact match.
const SAME_WORD: f32 = 0.6;
/// The store is asked for this many items at a time.
const BATCH: usize = 1024;
/// Points by which an estimate seldom falls short of the full score.
const DOUBT: f32 = 0.8;
/// A fact that matches this much less than its chunk cannot stand for it, so its estimate will do.
const OUTSHONE: f32 = 0.1;
/// Points of score for each unit of a row's weight.
const WEIGHT_POINTS: f32 = 2.0;

pub(crate) enum Visibility {
    Unknown,
    Hidden,
    Visible(Row),
}

pub(crate) struct Candidate {
    pub position: u32,
    pub evidence: Evidence,
    pub score: f32,
    pub visibility: Visibility,
}

impl Candidate {
    pub fn row(&self) -> Option<&Row> {
        if let Visibility::Visible(row) = &self.visibility { Some(row) } else { None }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.visibility, Visibility::Hidden)
    }
}

pub(crate) struct Pool<'a> {
    pub ranking: &'a Ranking<'a>,
    pub query: &'a Query<'a>,
    pub candidates: Vec<Candidate>,
    /// Runs of `candidates`: in hybrid mode a chunk and then its memories, otherwise single items.
    pub groups: Vec<std::ops::Range<usize>>,
    pub queue: Queue<'a>,
    by_ord: HashMap<u32, usize>,
    /// Words of the query with their shares.
    probes: Vec<(Probe, f32)>,
}

impl<'a> Pool<'a> {
    pub fn new(ranking: &'a Ranking<'a>, query: &'a Query<'a>) -> Self {
        let mut words: Vec<_> = (ranking.question.concepts.iter().zip(&ranking.lexical.shares))
            .filter_map(|(concept, share)| Some((concept.vector.as_ref()?, *share)))
            .collect();
        words.sort_by(|left, right| right.1.total_cmp(&left.1));
        words.truncate(MOST_PROBES);
        let total: f32 = words.iter().map(|(_, share)| share).sum();
        let probes = words.into_iter().map(|(vector, share)| (Probe::new(vector), share / total)).collect();
        let queue = Queue::new(ranking, query.mode);
        Self { ranking, query, candidates: Vec::new(), groups: Vec::new(), queue, by_ord: HashMap::new(), probes }
    }

    pub fn find(&self, ord: u32) -> Option<usize> {
        self.by_ord.get(&ord).copied()
    }

    /// The number of groups with a member that is not known to be hidden.
    pub fn live_groups(&self) -> usize {
        self.groups.iter().filter(|group| !self.candidates[(*group).clone()].iter().all(Candidate::is_hidden)).count()
    }

    /// The number of waiting groups whose estimates are too near the best `count` scores to rule them out.
    pub fn contenders(&self, count: usize) -> usize {
        let leaders = self.groups.iter().map(|group| &self.candidates[group.start]);
        let mut scores: Vec<f32> = leaders.filter(|leader| !leader.is_hidden()).map(|leader| leader.score).collect();
        if scores.len() < count {
            return 0;
        }
        self.queue.count_above(*scores.select_nth_unstable_by(count - 1, |left, right| right.total_cmp(left)).1 - DOUBT)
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
                self.candidates.push(Candidate {
                    position,
                    evidence: self.ranking.estimate(position),
                    score: 0.0,
                    visibility,
                });
            }
            self.groups.push(start..self.candidates.len());
        }
        let matched = |position: u32| self.ranking.estimate(position).matched();
        let matters = |number: &usize| {
            let position = self.candidates[*number].position;
            let chunk = self.ranking.index[position].passage;
            let beside_chunk = self.query.mode == Mode::Hybrid && chunk != NONE && self.queue.may_be_visible(chunk);
            self.query.exact || !beside_chunk || matched(position) > matched(chunk) - OUTSHONE
        };
        let numbers: Vec<usize> = (first..self.candidates.len()).filter(matters).collect();
        self.measure(store, numbers.into_iter(), &HashMap::new());
        for number in first..self.candidates.len() {
            // A memory has no token codes, so it takes what they showed in its chunk.
            let passage = self.ranking.index.get(self.ranking.index[self.candidates[number].position].passage);
            if let Some(chunk) = passage.and_then(|passage| self.find(passage.ord)) {
                self.candidates[number].evidence.surprise = self.candidates[chunk].evidence.surprise;
            }
            self.rescore(number);
        }
    }

    fn rescore(&mut self, number: usize) {
        let candidate = &mut self.candidates[number];
        let nudge = candidate.row().map_or(0.0, |row| WEIGHT_POINTS * (row.weight - 1.0));
        candidate.score = self.ranking.score(candidate.position, &candidate.evidence) + nudge;
    }

    /// Replaces estimates by exact cosines and late interaction, leaving out each candidate's masked terms.
    fn measure(
        &mut self,
        store: &mut dyn Store,
        numbers: impl Iterator<Item = usize>,
        masked: &HashMap<usize, Vec<u32>>,
    ) {
        let Some(wanted) = self.query.vector else { return };
        let items = numbers.map(|number| &self.ranking.index[self.candidates[number].position]);
        let mut ords: Vec<u32> = items.filter(|item| !item.cosine.is_nan()).map(|item| item.ord).collect();
        ords.sort_unstable();
        let mut scratch = Vec::new();
        for batch in ords.chunks(BATCH) {
            store.poll();
            store.vectors(batch, &mut |ord, halves, tokens| {
                let Some(&number) = self.by_ord.get(&ord).filter(|_| halves.len() == 2 * wanted.len()) else { return };
                let evidence = &mut self.candidates[number].evidence;
                evidence.cosine = codes::dot(wanted, &codes::widen(halves)).clamp(-1.0, 1.0);
                let masked = masked.get(&number).map_or(&[][..], Vec::as_slice);
                if let Some(tokens) = Tokens::parse(tokens).filter(|_| !self.probes.is_empty()) {
                    let nearest = |(probe, share): &(Probe, f32)| {
                        share * tokens.nearest(probe, masked, &mut scratch).min(SAME_WORD)
                    };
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
        let mut masked = HashMap::new();
        for batch in ords.chunks(BATCH) {
            store.poll();
            for row in store.rows(batch) {
                let Some(number) = self.find(row.ord) else { continue };
                if !row.hidden.is_empty() {
                    masked.insert(number, masked_terms(&row));
                }
                self.candidates[number].visibility = Visibility::Visible(row);
            }
        }
        let whole: Vec<(usize, Evidence)> =
            masked.keys().map(|&number| (number, self.candidates[number].evidence)).collect();
        self.measure(store, masked.keys().copied(), &masked);
        for (number, whole) in whole {
            self.discount_masked(number, &whole, &masked[&number]);
        }
        numbers.iter().for_each(|&number| self.rescore(number));
        numbers.iter().filter(|&&number| !self.candidates[number].is_hidden()).count()
    }

    /// Scores a masked chunk by the words that are left, and hides it if the match lay in the others.
    fn discount_masked(&mut self, number: usize, whole: &Evidence, masked: &[u32]) {
        let Ranking { index, question, lexical, .. } = self.ranking;
        let position = self.candidates[number].position;
        let shown = self.candidates[number].row().map(|row| term_hashes(&row.text)).unwrap_or_default();
        let (mut kept, mut lost, mut lost_code) = (0.0, 0.0, false);
        for (concept, &share) in question.concepts.iter().zip(&lexical.shares) {
            let earned = |terms: &[u32]| match terms.contains(&concept.hash) {
                true => share,
                false => 0.5 * share * f32::from(concept.related.iter().any(|related| terms.contains(related))),
            };
            kept += earned(&shown);
            lost += (earned(masked) - earned(&shown)).max(0.0);
            lost_code |= concept.is_code && masked.contains(&concept.hash);
        }
        let nearer_retired_fact = index.facts(position).any(|fact| {
            let is_shown = self.candidates[number].row().is_some_and(|row| row.facts.contains(&index[fact].ord));
            !is_shown && index[fact].cosine > index[position].cosine
        });
        let candidate = &mut self.candidates[number];
        let evidence = &mut candidate.evidence;
        let late_left = (evidence.surprise != 0.0).then(|| (evidence.late() / whole.late().max(0.01)).min(1.0));
        let meaning_lost = late_left.map_or(nearer_retired_fact, |left| left < 0.75);
        if shown.is_empty() || (kept < 0.1 && (lost > kept || meaning_lost)) {
            candidate.visibility = Visibility::Hidden;
        }
        let words_left = if lost > 0.0 { kept / (kept + lost) } else { 1.0 };
        evidence.lexical *= words_left;
        evidence.cosine *= late_left.unwrap_or(0.5 + 0.5 * words_left);
        evidence.code *= f32::from(!lost_code);
    }

    /// Learns from the store, once, which items can be visible at all.
    pub fn restrict(&mut self, store: &mut dyn Store) {
        self.queue.restrict(&store.eligible());
        for candidate in self.candidates.iter_mut().filter(|candidate| !self.queue.may_be_visible(candidate.position)) {
            candidate.visibility = Visibility::Hidden;
        }
    }
}

pub(crate) fn term_hashes(text: &str) -> Vec<u32> {
    text::terms(text).iter().map(|term| text::hash(term)).collect()
}

/// The terms that occur only in a row's hidden words.
fn masked_terms(row: &Row) -> Vec<u32> {
    let shown = term_hashes(&row.text);
    row.hidden.iter().flat_map(|words| term_hashes(words)).filter(|term| !shown.contains(term)).collect()
}
