//! The signals of an item, and their weighted sum.

use crate::ItemKind;
use crate::index::{Index, Item, Postings, UNNAMED};
use crate::lexical::Lexical;
use crate::question::{Concept, Question};
use crate::segment::Traits;

/// Names and weights, in the order of `Ranking::signals`. A point is about one unit of log-odds.
pub(crate) const SIGNALS: [(&str, f32); 13] = [
    ("vector", 6.0),
    ("words", 2.0),
    ("similar_words", 10.0),
    ("code", 30.0),
    ("nearby_words", 4.5),
    ("reply", 2.0),
    ("document_words", 1.0),
    ("document_best", 2.5),
    ("subject", 3.0),
    ("period", 3.0),
    ("event_date", 1.0),
    ("statement", 0.8),
    ("kind_of_answer", 2.0),
];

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

/// The score of a chunk together with its best fact. The best of several facts is partly luck, so only part of its lead counts.
pub(crate) fn passage_score(chunk: f32, fact: f32) -> f32 {
    chunk + 0.3 * (fact - chunk).max(0.0)
}

pub(crate) struct Ranking<'a> {
    pub index: &'a Index,
    pub question: &'a Question,
    pub lexical: Lexical,
    /// Words count for more in a query that has many rare ones.
    words_scale: f32,
    /// The best estimated match of a chunk in each document.
    document_best: Vec<f32>,
    /// By position, if the query names a speaker: the memories that hold the name.
    about_named: Vec<bool>,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index, question: &'a Question) -> Self {
        let lexical = Lexical::new(index, question);
        let words_scale = 0.55 + lexical.total.min(60.0) / 20.0;
        let about_named = about_named(index, question);
        let mut ranking = Self { index, question, lexical, words_scale, document_best: Vec::new(), about_named };
        let mut best = vec![0.0_f32; index.document_lengths.len()];
        for (position, item) in (0..).zip(if best.is_empty() { &[] } else { &index.items[..] }) {
            if let (ItemKind::Chunk, Some(best)) = (item.kind(), best.get_mut(item.document as usize)) {
                *best = best.max(ranking.estimate(position).matched());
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
        // A memory has the context of its chunk, and an item outside any document is its own document.
        let home = self.index.get(item.passage).map_or(position, |_| item.passage);
        let passage = &self.index[home];
        let document = Some(passage.document as usize).filter(|_| passage.kind() == ItemKind::Chunk);
        let of_document = |scores: &[f32]| scores.get(document?).copied();
        let rest_of_passage = (self.lexical.items[home as usize] - self.lexical.items[position as usize]).max(0.0);
        let reply = self.index.get(passage.before).map_or(0.0, |before| {
            before.flag(Traits::ASKS)
                * (self.estimate(passage.before).matched() - self.estimate(home).matched()).max(0.0)
        });
        [
            evidence.cosine,
            evidence.lexical * self.words_scale,
            evidence.late(),
            evidence.code,
            self.lexical.nearby[home as usize] + 0.7 * rest_of_passage,
            reply,
            of_document(&self.lexical.documents).unwrap_or(evidence.lexical),
            of_document(&self.document_best).unwrap_or(evidence.matched()),
            self.subject(position),
            item.period_fit(),
            f32::from(item.event_fit) / 255.0,
            item.flag(Traits::OPENS) + 0.5 * (item.flag(Traits::OF_SELF | Traits::OF_KIN) - item.flag(Traits::ASKS)),
            item.flag(self.question.wanted_traits),
        ]
    }

    #[inline(always)]
    pub fn score(&self, position: u32, evidence: &Evidence) -> f32 {
        self.signals(position, evidence).iter().zip(SIGNALS).map(|(signal, (_, weight))| signal * weight).sum()
    }

    /// For every `stride`th item, a cheaper stand-in for the score, good enough to rule out most of a large container.
    /// It leaves out codes.
    #[inline(always)]
    pub fn glances(&self, stride: usize) -> impl Iterator<Item = (u32, f32)> {
        let items = &self.index.items[..];
        let (lexical, nearby) = (&self.lexical.items[..items.len()], &self.lexical.nearby[..items.len()]);
        let has_period = self.question.period.is_some();
        (0..items.len()).step_by(stride).map(move |at| {
            let (item, lexical) = (&items[at], lexical[at]);
            let evidence = Evidence { cosine: likely_cosine(item, lexical), lexical, surprise: 0.0, code: 0.0 };
            let standing = f32::from(item.named_at != UNNAMED) + if has_period { item.period_fit() } else { 0.0 };
            (at as u32, evidence.matched() + 0.4 * nearby[at] + 0.25 * standing)
        })
    }

    /// The concepts other than speakers' names, dates and light words.
    pub fn telling_concepts(&self) -> impl Iterator<Item = (&Concept, &Postings)> {
        let concepts = self.question.concepts.iter().zip(&self.index.postings);
        concepts.filter(|(concept, _)| concept.emphasis == 1.0 && !self.index.speaker_terms.contains(&concept.hash))
    }

    /// Whether it is a memory with the name of a speaker whom the query names.
    pub fn holds_named_speaker(&self, position: u32) -> bool {
        self.about_named.get(position as usize) == Some(&true)
    }

    pub fn has_subject(&self) -> bool {
        self.question.about_user || !self.about_named.is_empty()
    }

    /// 1 if the item is by or about the person whom the query asks about; below 0 if it is plainly about another.
    #[inline(always)]
    pub fn subject(&self, position: u32) -> f32 {
        let item = &self.index[position];
        if let Some(&about) = self.about_named.get(position as usize) {
            // Of several names, the first is usually the subject.
            let spoke = 0.65 * f32::from(item.named_at != UNNAMED)
                + 0.35 * f32::from(item.named_at == self.index.first_named_at);
            return spoke.max(f32::from(about));
        }
        let stray_kin = item.traits.has(Traits::OF_KIN) && !self.question.about_kin;
        match self.question.about_user {
            false => -0.4 * f32::from(stray_kin && !item.traits.has(Traits::OF_SELF)),
            true if item.is_assistant() => 0.2 + 0.6 * f32::from(self.question.about_assistant),
            true if item.traits.has(Traits::OF_SELF) => 1.0,
            true if stray_kin || item.traits.has(Traits::OF_OTHER) => -0.4,
            true => 0.5 + 0.5 * item.flag(Traits::OF_KIN),
        }
    }
}

/// Without a comparable vector, assume the cosine that usually goes with these words.
#[inline(always)]
fn likely_cosine(item: &Item, lexical: f32) -> f32 {
    if item.cosine.is_nan() { 0.6 * lexical.min(1.0) } else { item.cosine }
}

fn about_named(index: &Index, question: &Question) -> Vec<bool> {
    let mut about = vec![false; if index.speaker_terms.is_empty() { 0 } else { index.items.len() }];
    for (concept, postings) in question.concepts.iter().zip(&index.postings) {
        if index.speaker_terms.contains(&concept.hash) {
            // A memory with the name is about that person; a message with it is mostly addressed to them.
            for &(position, _) in &postings.exact {
                about[position as usize] = index[position].kind() != ItemKind::Chunk;
            }
        }
    }
    about
}
