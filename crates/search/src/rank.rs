//! The signals of an item, and their weighted sum.

use crate::index::{Index, Item, Postings, UNNAMED};
use crate::lexical::Lexical;
use crate::question::{Concept, Question};
use crate::segment::Traits;
use crate::subject::Subject;
use crate::{ItemKind, Mode};

/// In the order of `Ranking::signals`: a name, its weight, and its weight beside the reranker. A point is about one unit
/// of log-odds. `./dev bench ranking` fits them.
pub(crate) const SIGNALS: [(&str, f32, f32); 13] = [
    ("vector", 6.5, 3.4),
    ("words", 2.0, 0.3),
    ("similar_words", 10.0, 5.0),
    ("code", 30.0, 30.0),
    ("nearby_words", 4.5, 2.8),
    ("reply", 2.0, 1.9),
    ("document_words", 1.0, 0.8),
    ("document_best", 2.0, 1.4),
    ("subject", 3.3, 3.2),
    ("period", 3.2, 3.7),
    ("event_date", 0.7, 0.3),
    ("statement", 0.7, 0.3),
    ("kind_of_answer", 1.6, 0.7),
];

/// A memory that is returned without its passage must answer on its own, so the passage's neighbours count for less.
const MEMORY_CONTEXT: f32 = 0.5;
/// A message with fewer terms than this is brief.
const BRIEF: f32 = 12.0;
/// The part of a cosine that is not owed to a name that the query and the item share.
const BESIDE_NAME: f32 = 0.65;

/// How well an item's own text matches the query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub cosine: f32,
    pub lexical: f32,
    /// By how much late interaction beats what the other two predict: 0 without token codes, so that all items share
    /// one scale.
    pub surprise: f32,
    pub code: f32,
}

impl Evidence {
    /// The weighted mean, over the query's words, of the cosine of the item's nearest word.
    pub fn late(&self) -> f32 {
        0.14 + 0.37 * self.cosine + 0.28 * self.lexical.min(1.0) + self.surprise
    }

    /// One number from the two signals that every item has.
    pub fn matched(&self) -> f32 {
        self.cosine + 0.6 * self.lexical
    }
}

/// The score of a chunk together with its best fact. The best of several facts is partly luck, so less of its lead counts.
pub(crate) fn passage_score(chunk: f32, fact: f32, facts: usize) -> f32 {
    chunk + if facts == 1 { 0.7 } else { 0.3 } * (fact - chunk).max(0.0)
}

pub(crate) struct Ranking<'a> {
    pub index: &'a Index,
    pub question: &'a Question,
    pub lexical: Lexical,
    pub subject: Subject<'a>,
    /// Words count for more in a query that has many rare ones.
    words_scale: f32,
    /// A factor on what the messages around an item lend it.
    context: f32,
    /// The best estimated match of a chunk in each document.
    document_best: Vec<f32>,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index, question: &'a Question, mode: Mode) -> Self {
        let context = if mode == Mode::Memories { MEMORY_CONTEXT } else { 1.0 };
        let lexical = Lexical::new(index, question);
        let words_scale = 0.55 + lexical.total.min(60.0) / 20.0;
        let subject = Subject::new(index, question);
        let mut ranking = Self { index, question, lexical, words_scale, context, document_best: Vec::new(), subject };
        let mut best = vec![0.0_f32; index.document_lengths.len()];
        for (position, item) in (0..).zip(if best.is_empty() { &[] } else { &index.items[..] }) {
            if let (ItemKind::Chunk, Some(best)) = (item.kind(), best.get_mut(index.place(position).document as usize))
            {
                *best = best.max(ranking.likely_match(position));
            }
        }
        ranking.document_best = best;
        ranking
    }

    /// The evidence that the index alone gives.
    #[inline(always)]
    pub fn estimate(&self, position: u32) -> Evidence {
        let lexical = self.lexical.items[position as usize];
        let codes = &self.lexical.codes;
        Evidence {
            cosine: likely_cosine(&self.index[position], lexical),
            lexical,
            surprise: 0.0,
            code: codes.binary_search_by_key(&position, |(holder, _)| *holder).map_or(0.0, |at| codes[at].1),
        }
    }

    #[inline(always)]
    pub fn signals(&self, position: u32, evidence: &Evidence) -> [f32; SIGNALS.len()] {
        let item = &self.index[position];
        let home = self.home(position);
        let passage = &self.index[home];
        let document = Some(self.index.place(home).document as usize).filter(|_| passage.kind() == ItemKind::Chunk);
        let of_document = |scores: &[f32]| scores.get(document?).copied();
        let rest_of_passage = (self.lexical.items[home as usize] - self.lexical.items[position as usize]).max(0.0);
        let evidence = self.beside_name(position, *evidence);
        let (reply, brevity) = (self.lead_of_question(position), brevity(passage));
        let only_asks = item.traits.has(Traits::ASKS)
            && (passage.kind() != ItemKind::Chunk || self.index.facts(home).next().is_none());
        let is_advice = item.is_assistant() && !self.question.about_assistant;
        [
            evidence.cosine,
            evidence.lexical * self.words_scale,
            evidence.late(),
            evidence.code,
            self.context * self.lexical.nearby(home) * (1.0 + 0.3 * brevity) + 0.7 * rest_of_passage,
            self.context * reply * (1.0 + brevity),
            of_document(&self.lexical.documents).unwrap_or(evidence.lexical),
            of_document(&self.document_best).unwrap_or(evidence.matched()),
            self.subject.fit(position),
            item.period_fit(),
            f32::from(item.event_fit) / 255.0,
            item.flag(Traits::OPENS) + 0.5 * (item.flag(Traits::OF_SELF | Traits::OF_KIN) - item.flag(Traits::ASKS))
                - 1.5 * f32::from(only_asks)
                - f32::from(is_advice),
            item.flag(self.question.wanted_traits),
        ]
    }

    /// A memory has the context of its chunk, and an item outside any document is its own document.
    #[inline(always)]
    fn home(&self, position: u32) -> u32 {
        let passage = self.index.place(position).passage;
        self.index.get(passage).map_or(position, |_| passage)
    }

    #[inline(always)]
    pub fn beside_name(&self, position: u32, evidence: Evidence) -> Evidence {
        let part = if self.subject.is_named_in(position) { BESIDE_NAME } else { 1.0 };
        Evidence { cosine: part * evidence.cosine, ..evidence }
    }

    #[inline(always)]
    fn likely_match(&self, position: u32) -> f32 {
        self.beside_name(position, self.estimate(position)).matched()
    }

    /// By how much the question that an item's message replies to matches better than either does.
    #[inline(always)]
    pub fn lead_of_question(&self, position: u32) -> f32 {
        let chunk = self.home(position);
        let before = self.index.place(chunk).before;
        match self.index.get(before).is_some_and(|before| before.traits.has(Traits::ASKS)) {
            true => (self.likely_match(before) - self.likely_match(chunk).max(self.likely_match(position))).max(0.0),
            false => 0.0,
        }
    }

    #[inline(always)]
    pub fn score(&self, position: u32, evidence: &Evidence) -> f32 {
        self.signals(position, evidence).iter().zip(SIGNALS).map(|(signal, (_, weight, _))| signal * weight).sum()
    }

    /// For the items from `first` on, a cheaper stand-in for the score, good enough to rule out most of a large
    /// container. It leaves out codes. Each signal has its own loop, so that those that say nothing cost nothing.
    #[inline(always)]
    pub fn glances<'b>(&self, first: usize, room: &'b mut [f32]) -> &'b [f32] {
        let items = &self.index.items[first..];
        let glances = room.split_at_mut(room.len().min(items.len())).0;
        for ((glance, item), &lexical) in glances.iter_mut().zip(items).zip(&self.lexical.items[first..]) {
            *glance = Evidence { cosine: likely_cosine(item, lexical), lexical, surprise: 0.0, code: 0.0 }.matched();
        }
        for (glance, nearby) in glances.iter_mut().zip(self.lexical.nearby.get(first..).unwrap_or_default()) {
            *glance += 0.4 * nearby;
        }
        if self.question.period.is_some() || self.index.first_named_at != UNNAMED {
            for (glance, item) in glances.iter_mut().zip(items) {
                *glance += 0.25 * (f32::from(item.named_at != UNNAMED) + item.period_fit());
            }
        }
        glances
    }

    /// The concepts other than speakers' names, dates and light words.
    pub fn telling_concepts(&self) -> impl Iterator<Item = (&Concept, &Postings)> {
        let concepts = self.question.concepts.iter().zip(&self.index.postings);
        concepts.filter(|(concept, _)| concept.emphasis == 1.0 && !self.index.speaker_terms.contains(&concept.hash))
    }
}

/// From 0 to 1. The fewer words a message has, the more its meaning rests on those around it.
#[inline(always)]
pub(crate) fn brevity(item: &Item) -> f32 {
    (1.0 - f32::from(item.length) / BRIEF).max(0.0)
}

/// Without a comparable vector, assume the cosine that usually goes with these words.
#[inline(always)]
fn likely_cosine(item: &Item, lexical: f32) -> f32 {
    if item.cosine.is_nan() { 0.6 * lexical.min(1.0) } else { item.cosine }
}
