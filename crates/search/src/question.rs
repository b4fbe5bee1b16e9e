//! What a query asks for.

use std::collections::HashSet;

use crate::Query;
use crate::codes::Probe;
use crate::lexicon::{self, Cue};
use crate::text::{self, Shape, Word};
use crate::tokens::word_vectors;

/// A query longer than this keeps its codes and its first terms.
const MOST_CONCEPTS: usize = 256;

/// A distinct term of the query.
pub(crate) struct Concept {
    pub hash: u32,
    /// Terms that can stand in for it.
    pub related: Vec<u32>,
    /// An identifier such as `QX-4471`, which only an exact match answers.
    pub is_code: bool,
    /// The word in the query's context, for late interaction.
    pub vector: Option<Vec<f32>>,
}

pub(crate) struct Question {
    pub concepts: Vec<Concept>,
    /// The folded words that could be a speaker's name.
    names: HashSet<String>,
    /// It speaks of "I" or "the user".
    pub about_user: bool,
    pub period: Option<(i64, i64)>,
    pub wants_time: bool,
    pub wants_number: bool,
    pub probe: Option<Probe>,
}

impl Question {
    pub fn new(query: &Query) -> Self {
        let words = text::words(query.text);
        let period = memory_time::query_period(query.text, query.anchor);
        let follows = |first: &str, seconds: &[&str]| {
            words.windows(2).any(|pair| pair[0].folded == first && seconds.contains(&pair[1].folded.as_str()))
        };
        // "Will" and "May" are names only when capitalised inside the sentence.
        let may_be_name = |word: &&Word| {
            word.shape != Shape::Stop
                || (word.span.start > 0
                    && word.folded.len() > 1
                    && query.text[word.span.clone()].starts_with(char::is_uppercase))
        };
        Self {
            concepts: concepts(query, &words),
            names: words.iter().filter(may_be_name).map(|word| word.folded.clone()).collect(),
            about_user: words.iter().any(|word| word.is_first_person() || word.folded == "user"),
            period: period.map(|(period, _)| (period.start.timestamp(), period.end.timestamp())),
            wants_time: words.first().is_some_and(|word| word.folded == "when") || follows("how", &["long"]),
            wants_number: follows("how", &["many", "much", "old", "often", "long"]),
            probe: query.vector.map(Probe::new),
        }
    }

    /// The terms by which the query names this speaker: none, unless it has the first word of the name.
    pub fn naming(&self, speaker: &str) -> Vec<u32> {
        let mut words = text::words(speaker);
        words.retain(|word| !lexicon::is_cue(&word.folded, Cue::Title));
        let named = words.iter().take_while(|word| self.names.contains(&word.folded));
        named.map(|word| text::hash(&word.term().unwrap_or_default())).collect()
    }
}

fn is_code(word: &Word) -> bool {
    let digits = word.folded.bytes().filter(u8::is_ascii_digit).count();
    let is_quantity = digits <= 2 && word.folded.len() <= 4 && word.folded.starts_with(|c: char| c.is_ascii_digit());
    let is_year = digits == 4 && (word.folded.starts_with("19") || word.folded.starts_with("20"));
    match word.shape {
        Shape::Compound => !is_quantity && !is_year && word.folded.len() >= 3,
        _ => digits >= 4 && !is_year,
    }
}

fn concepts(query: &Query, words: &[Word]) -> Vec<Concept> {
    let mut vectors = query.tokens.map(|embedding| word_vectors(words, embedding)).unwrap_or_default();
    let mut seen = HashSet::new();
    let (codes, plain): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| is_code(word));
    let compounds: Vec<&Word> =
        codes.iter().copied().filter(|code| code.shape == Shape::Compound).take(MOST_CONCEPTS).collect();
    let is_part = |word: &Word| {
        compounds.iter().any(|whole| {
            whole.span != word.span && whole.span.start <= word.span.start && word.span.end <= whole.span.end
        })
    };
    (codes.iter().chain(&plain))
        .filter_map(|word| Some((word, text::hash(&word.term()?))))
        .filter(|(_, hash)| seen.insert(*hash))
        .take(MOST_CONCEPTS)
        .map(|(word, hash)| Concept {
            hash,
            related: lexicon::related(hash),
            is_code: is_code(word) && !is_part(word),
            vector: vectors.iter().position(|(own, _)| *own == hash).map(|at| vectors.swap_remove(at).1),
        })
        .collect()
}
