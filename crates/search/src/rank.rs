//! The signals of an item, and their weighted sum.

use crate::ItemKind;
use crate::index::{Index, Item, NONE};
use crate::lexical::Lexical;
use crate::question::Question;
use crate::segment::Traits;

/// Names and weights, in the order of `Ranking::signals`.
pub(crate) const SIGNALS: [(&str, f32); 14] = [
    ("vector", 5.0),
    ("words", 3.0),
    ("similar_words", 6.0),
    ("code", 30.0),
    ("previous_turn", 1.0),
    ("question_before", 2.0),
    ("next_turn", 1.0),
    ("document_words", 2.5),
    ("document_best", 1.5),
    ("speaker", 2.5),
    ("period", 3.0),
    ("length", 0.8),
    ("statement", 0.4),
    ("kind_of_answer", 1.0),
];

/// How well an item's own text matches the query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub cosine: f32,
    pub lexical: f32,
    /// The weighted mean, over the query's words, of the cosine of the nearest word; `None` without token codes.
    pub late: Option<f32>,
    pub code: f32,
}

impl Evidence {
    /// Late interaction as measured, or else as the other two predict it, so that all items share one scale.
    pub fn late(&self) -> f32 {
        self.late.unwrap_or(0.12 + 0.45 * self.cosine + 0.35 * self.lexical.min(1.0))
    }

    /// One number from the two signals that every item has.
    pub fn matched(&self) -> f32 {
        self.cosine + 0.6 * self.lexical
    }
}

pub(crate) struct Ranking<'a> {
    pub index: &'a Index,
    pub question: &'a Question,
    pub lexical: Lexical,
    /// The best estimated match of a chunk in each document.
    document_best: Vec<f32>,
    /// Whether each item is by or about someone whom the query names.
    on_subject: Vec<bool>,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index, question: &'a Question) -> Self {
        let lexical = Lexical::new(index, question);
        let mut ranking =
            Self { index, question, lexical, document_best: Vec::new(), on_subject: on_subject(index, question) };
        let mut best = vec![0.0_f32; index.documents];
        for (position, item) in (0..).zip(&index.items) {
            if let (ItemKind::Chunk, Some(best)) = (item.kind(), best.get_mut(item.document as usize)) {
                *best = best.max(ranking.estimate(position).matched());
            }
        }
        ranking.document_best = best;
        ranking
    }

    /// The evidence that the index alone gives.
    #[inline]
    pub fn estimate(&self, position: u32) -> Evidence {
        let lexical = self.lexical.items[position as usize];
        let cosine = self.index[position].cosine;
        let codes = self.lexical.codes();
        Evidence {
            // Without a comparable vector, assume the cosine that usually goes with these words.
            cosine: if cosine.is_nan() { 0.6 * lexical.min(1.0) } else { cosine },
            lexical,
            late: None,
            code: codes.binary_search_by_key(&position, |(holder, _)| *holder).map_or(0.0, |at| codes[at].1),
        }
    }

    #[inline]
    pub fn signals(&self, position: u32, evidence: &Evidence) -> [f32; SIGNALS.len()] {
        let item = &self.index[position];
        let passage = self.index.get(item.passage).unwrap_or(item);
        // An item that stands alone is its own context.
        let alone = passage.kind() != ItemKind::Chunk || passage.document == NONE;
        let neighbour =
            |other: u32| if other == NONE { 0.5 * evidence.matched() } else { self.estimate(other).matched() };
        let before = neighbour(passage.before);
        let is_reply = self.index.get(passage.before).is_some_and(|before| before.traits.has(Traits::ASKS));
        [
            evidence.cosine,
            evidence.lexical,
            evidence.late(),
            evidence.code,
            before,
            if is_reply { (before - evidence.matched()).max(0.0) } else { 0.0 },
            neighbour(passage.after),
            if alone { evidence.lexical } else { self.lexical.documents[passage.document as usize] },
            if alone { evidence.matched() } else { self.document_best[passage.document as usize] },
            f32::from(self.on_subject[position as usize]),
            f32::from(item.in_period.max(passage.in_period)) / 255.0,
            if alone { 0.7 } else { f32::from(passage.length) / (f32::from(passage.length) + 8.0) },
            f32::from(
                item.kind() != ItemKind::Chunk || item.traits.has(Traits::FIRST_PERSON) || passage.opens_document(),
            ),
            f32::from(self.has_kind_of_answer(item)),
        ]
    }

    #[inline]
    pub fn score(&self, position: u32, evidence: &Evidence) -> f32 {
        self.signals(position, evidence).iter().zip(SIGNALS).map(|(signal, (_, weight))| signal * weight).sum()
    }

    fn has_kind_of_answer(&self, item: &Item) -> bool {
        (self.question.wants_time && item.traits.has(Traits::TELLS_TIME | Traits::HAS_EVENT))
            || (self.question.wants_number && item.traits.has(Traits::TELLS_NUMBER))
    }
}

fn on_subject(index: &Index, question: &Question) -> Vec<bool> {
    if index.speaker_terms.is_empty() {
        return index.items.iter().map(|item| question.about_user && !item.traits.has(Traits::ASSISTANT)).collect();
    }
    let mut on_subject: Vec<bool> = index.items.iter().map(|item| item.by_named).collect();
    for (concept, postings) in question.concepts.iter().zip(&index.postings) {
        if index.speaker_terms.contains(&concept.hash) {
            // A memory with the name is about that person; a message with it is mostly addressed to them.
            for &(position, _) in &postings.exact {
                on_subject[position as usize] |= index[position].kind() != ItemKind::Chunk;
            }
        }
    }
    on_subject
}
