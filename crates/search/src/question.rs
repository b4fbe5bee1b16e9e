//! What a query asks for.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::Query;
use crate::codes::Probe;
use crate::lexicon::{self, Cue};
use crate::segment::Traits;
use crate::text::{self, Shape, Word};
use crate::tokens::word_vectors;

/// A query longer than this keeps its codes and its first terms.
const MOST_CONCEPTS: usize = 256;
/// The emphasis of words that another signal already covers: a date, or "user".
const COVERED: f32 = 0.3;
const LIGHT: f32 = 0.5;
const PART_OF_CODE: f32 = 0.25;

/// What a word can say of whom the query is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    /// It stands where a person's name would.
    Person,
    /// "Sister", "dog".
    Kin,
}

/// A distinct term of the query.
pub(crate) struct Concept {
    pub hash: u32,
    /// Terms that can stand in for it.
    pub related: &'static [u32],
    /// 1 for an identifier such as `QX-4471`, which only an exact match answers; less for a long number in one; else 0.
    pub code: f32,
    /// Capitalised, or a number: no other word stands in for it.
    pub is_name: bool,
    pub role: Role,
    /// A factor on the term's weight.
    pub emphasis: f32,
    /// The word in the query's context, for late interaction.
    pub vector: Option<Vec<f32>>,
}

pub(crate) struct Question {
    pub concepts: Vec<Concept>,
    /// The folded words that could be a speaker's name, and where each first stands.
    names: HashMap<String, usize>,
    pub about_user: bool,
    /// It asks "who", so anyone may be the answer.
    pub about_anyone: bool,
    pub about_assistant: bool,
    pub period: Option<(i64, i64)>,
    /// The flags of a text that has the kind of answer asked for.
    pub wanted_traits: u16,
    pub is_foreign: bool,
    pub wants_past: bool,
    pub probe: Option<Probe>,
}

impl Question {
    pub fn new(query: &Query) -> Self {
        let mut words = text::words(query.text);
        let is_foreign = query.tokens.is_some_and(|embedding| embedding.is_carried);
        if is_foreign {
            words.iter_mut().filter(|word| text::is_foreign_stop_word(word)).for_each(|word| word.shape = Shape::Stop);
        }
        let period = memory_time::query_period(query.text, query.anchor);
        let has_cue = |cue| words.iter().any(|word| lexicon::cue(&word.folded) == Some(cue));
        let has_word = |wanted: &str| words.iter().any(|word| word.folded == wanted);
        // "Will" is a name only when capitalised.
        let may_be_name = |word: &Word| {
            word.shape != Shape::Stop
                || (word.folded.len() > 1 && query.text[word.span.clone()].starts_with(char::is_uppercase))
        };
        let names = words.iter().enumerate().rev().filter(|(_, word)| may_be_name(word));
        Self {
            concepts: concepts(query, &words, period.as_ref().map_or(0..0, |(_, span)| span.clone())),
            names: names.map(|(at, word)| (word.folded.clone(), at)).collect(),
            about_user: has_word("user") || words.iter().any(Word::is_first_person),
            about_anyone: has_word("who") || has_word("whose"),
            about_assistant: has_word("you") || has_word("your") || has_word("assistant"),
            period: period.map(|(period, _)| (period.start.timestamp(), period.end.timestamp())),
            wanted_traits: wanted_traits(&words),
            is_foreign,
            wants_past: has_cue(Cue::Past),
            probe: query.vector.map(Probe::new),
        }
    }

    /// If the query has the first word of this speaker's name: where it stands, and the terms of the name.
    pub fn naming(&self, speaker: &str) -> Option<(usize, Vec<u32>)> {
        let mut words = text::words(speaker);
        words.retain(|word| lexicon::cue(&word.folded) != Some(Cue::Title));
        let at = *self.names.get(&words.first()?.folded)?;
        let named = words.iter().take_while(|word| self.names.contains_key(&word.folded));
        Some((at, named.map(|word| text::hash(&word.term().unwrap_or_default())).collect()))
    }
}

/// Whether the query is a question with an "I", a "my" or a "we" in it.
pub fn is_about_asker(query: &str) -> bool {
    let words = text::words(query);
    let opens_a_question = |word: &Word| matches!(lexicon::cue(&word.folded), Some(Cue::Asking | Cue::Auxiliary));
    let is_first_person = |word: &Word| {
        word.is_first_person() || word.folded == "us" || lexicon::cue(&word.folded) == Some(Cue::ForeignSelf)
    };
    (query.trim_end().ends_with(['?', '？']) || words.first().is_some_and(opens_a_question))
        && words.iter().any(is_first_person)
}

fn wanted_traits(words: &[Word]) -> u16 {
    let word = |at: usize| words.get(at).map_or("", |word| word.folded.as_str());
    let is_unit = |at: usize| lexicon::cue(word(at)) == Some(Cue::Unit);
    let asks_time = |at: usize| match (word(at), word(at + 1)) {
        ("when", _) => at == 0,
        ("how", "long") => true,
        ("how", "many") => is_unit(at + 2),
        ("what" | "which", _) => is_unit(at + 1),
        _ => false,
    };
    if (0..words.len()).any(asks_time) {
        Traits::TELLS_TIME
    } else if (0..words.len()).any(|at| word(at) == "how" && matches!(word(at + 1), "many" | "much" | "old")) {
        Traits::TELLS_NUMBER
    } else if matches!(word(0), "where" | "who" | "which")
        || (0..words.len()).any(|at| matches!(word(at), "name" | "names"))
    {
        Traits::TELLS_NAME
    } else {
        0
    }
}

/// Whether the word is an identifier, and not a year, a time or a small quantity such as "5k" or "3rd".
fn is_code(word: &Word) -> bool {
    let digits = word.folded.bytes().filter(u8::is_ascii_digit).count();
    let is_year =
        digits == 4 && word.folded.len() <= 5 && (word.folded.starts_with("19") || word.folded.starts_with("20"));
    let is_quantity =
        digits <= 3 && word.folded.trim_start_matches(|c: char| c.is_ascii_digit()).len() + digits == word.folded.len();
    match word.shape {
        Shape::Compound => !is_year && word.folded.len() >= 3 && !(digits > 0 && is_quantity),
        _ => !is_year && digits >= 4,
    }
}

fn role(text: &str, words: &[Word], word: &Word) -> Role {
    let Some(at) = words.iter().position(|other| std::ptr::eq(other, word)) else { return Role::None };
    let follows_auxiliary = at > 0 && lexicon::cue(&words[at - 1].folded) == Some(Cue::Auxiliary);
    let owns = words.get(at + 1).is_some_and(|next| next.folded == "s");
    match lexicon::cue(&word.folded) {
        Some(Cue::Kin) => Role::Kin,
        None if follows_auxiliary || owns || text[word.span.clone()].starts_with(char::is_uppercase) => Role::Person,
        _ => Role::None,
    }
}

fn concepts(query: &Query, words: &[Word], date: Range<usize>) -> Vec<Concept> {
    let mut vectors = query.tokens.map(|embedding| word_vectors(words, embedding)).unwrap_or_default();
    let in_date = |word: &Word| date.contains(&word.span.start);
    let (codes, plain): (Vec<&Word>, Vec<&Word>) = words.iter().partition(|word| is_code(word) && !in_date(word));
    let is_part_of_code = |word: &Word| {
        let holds = |whole: &&Word| whole.span.len() > word.span.len() && whole.span.contains(&word.span.start);
        codes.iter().take(MOST_CONCEPTS).any(holds)
    };
    let mut seen = HashSet::new();
    (codes.iter().map(|word| (word, true)).chain(plain.iter().map(|word| (word, false))))
        .filter_map(|(word, is_code)| Some((word, is_code, text::hash(&word.term()?))))
        .filter(|(_, _, hash)| seen.insert(*hash))
        .take(MOST_CONCEPTS)
        .map(|(word, is_code, hash)| Concept {
            hash,
            related: lexicon::related(hash),
            code: if is_code && is_part_of_code(word) { PART_OF_CODE } else { f32::from(is_code) },
            is_name: query.text[word.span.clone()].starts_with(|c: char| c.is_uppercase() || c.is_numeric()),
            role: role(query.text, words, word),
            emphasis: match lexicon::cue(&word.folded) {
                _ if in_date(word) || word.folded == "user" => COVERED,
                Some(Cue::Light) => LIGHT,
                _ => 1.0,
            },
            vector: vectors.iter().position(|(own, _)| *own == hash).map(|at| vectors.swap_remove(at).1),
        })
        .collect()
}
