//! Text to index terms. What this module produces is hashed into stored segments.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use memory_text::{Kind, Token, compose, fold, is_apostrophe, is_clitic, list};

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| list::set(include_str!("../data/stop_words.txt"), ""));

static FOREIGN_STOP_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    list::lines(include_str!("../data/foreign_stop_words.txt")).flat_map(str::split_whitespace).map(fold).collect()
});

static BASE_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    list::rows(include_str!("../data/word_forms.txt"), ' ')
        .flat_map(|(base, forms)| forms.split_whitespace().map(move |form| (form, base)))
        .collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Plain,
    Stop,
    /// The parts of `QX-4471` or `ann@example.org` taken together. The parts are words too.
    Compound,
    /// One or two characters of a script that is written without spaces.
    Gram,
}

/// A word with case and accents folded, and where it stands in the text.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub folded: String,
    pub shape: Shape,
    pub span: Range<usize>,
}

impl Word {
    /// The index term, unless this is a stop word.
    pub fn term(&self) -> Option<String> {
        match self.shape {
            Shape::Stop => None,
            Shape::Plain => Some(stem(&self.folded)),
            Shape::Compound | Shape::Gram => Some(self.folded.clone()),
        }
    }

    pub fn is_first_person(&self) -> bool {
        matches!(self.folded.as_str(), "i" | "me" | "my" | "mine" | "myself" | "im" | "ive" | "we" | "our")
    }
}

/// The normalised, stemmed index terms of a text, in order and without stop words.
pub fn terms(text: &str) -> Vec<String> {
    words(text).iter().filter_map(Word::term).collect()
}

/// These are indexed, since many are English words too, but a query in another language does not look for them.
pub(crate) fn is_foreign_stop_word(word: &Word) -> bool {
    let is_kana_ending = |c: char| ('\u{3041}'..='\u{309f}').contains(&c);
    let is_listed = |word: &str| FOREIGN_STOP_WORDS.contains(word);
    is_listed(&word.folded)
        || word.shape == Shape::Gram
            && word.folded.chars().any(|c| is_kana_ending(c) || is_listed(c.encode_utf8(&mut [0; 4])))
}

/// By its script or its common words.
pub(crate) fn is_foreign(words: &[Word]) -> bool {
    let is_other_script = |word: &Word| word.folded.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii());
    let foreign = words.iter().filter(|word| is_other_script(word) || FOREIGN_STOP_WORDS.contains(&word.folded));
    let foreign = foreign.count();
    foreign > words.iter().filter(|word| word.shape == Shape::Stop).count() && 5 * foreign >= words.len()
}

pub(crate) fn stem(folded: &str) -> String {
    memory_text::stem(BASE_FORMS.get(folded).copied().unwrap_or(folded))
}

pub(crate) fn hash(term: &str) -> u32 {
    let wide = memory_text::hash::extend64(memory_text::hash::EMPTY64, term.as_bytes());
    (wide ^ (wide >> 32)) as u32
}

/// The tokens that are indexed. Emoji are found like the characters of an unspaced script.
fn runs(text: &str) -> Vec<Token> {
    let mut runs: Vec<Token> = Vec::new();
    for Token { kind, span } in memory_text::tokens(text).filter(|token| token.kind != Kind::Symbol) {
        let kind = if kind == Kind::Emoji { Kind::Unspaced } else { kind };
        match runs.last_mut() {
            Some(last) if last.kind == kind && last.span.end == span.start => last.span.end = span.end,
            _ => runs.push(Token { kind, span }),
        }
    }
    runs
}

/// Whether two runs are parts of one compound.
fn are_joined(text: &str, left: &Token, right: &Token) -> bool {
    let numeric = left.kind == Kind::Digits && right.kind == Kind::Digits;
    left.is_alphanumeric()
        && right.is_alphanumeric()
        && match &text[left.span.end..right.span.start] {
            "" | "-" | "\u{2010}" | "\u{2011}" | "\u{2013}" | "_" | "." | "@" | "+" => true,
            "/" | ":" => numeric,
            "," => numeric && right.span.len() == 3,
            _ => false,
        }
}

pub(crate) fn words(text: &str) -> Vec<Word> {
    let runs = runs(text);
    let mut words = Vec::with_capacity(runs.len());
    for group in runs.chunk_by(|left, right| are_joined(text, left, right)) {
        let first = words.len();
        for Token { kind, span } in group {
            match kind {
                Kind::Unspaced => push_grams(text, span, &mut words),
                _ => push_word(text, span, &mut words),
            }
        }
        if group.len() > 1 {
            let parts = &words[first..];
            // In "QX-4471.pdf" and "order_QX4471", the letters before a number make a code of their own.
            let is_inner_code =
                |at: &usize| group.len() > 2 && group[*at].kind == Kind::Letters && group[at + 1].kind == Kind::Digits;
            let inner = (0..group.len() - 1).filter(is_inner_code).map(|at| &parts[at..at + 2]);
            let compounds: Vec<Word> = inner.chain([parts]).map(|parts| compound(text, parts)).collect();
            words.extend(compounds);
        }
    }
    words
}

fn push_word(text: &str, span: &Range<usize>, words: &mut Vec<Word>) {
    let mut folded = fold(&text[span.clone()]);
    let after_apostrophe = words.last().is_some_and(|last| is_apostrophe(&text[last.span.end..span.start]));
    let clitic = after_apostrophe && is_clitic(&folded);
    if let (true, "t", Some(auxiliary)) = (clitic, folded.as_str(), words.last_mut()) {
        auxiliary.shape = Shape::Stop;
    }
    // C++ and C# are not C.
    if folded.len() == 1 {
        folded.extend(["++", "#"].into_iter().find(|sign| text[span.end..].starts_with(sign)));
    }
    let is_acronym = matches!(&text[span.clone()], "US" | "IT" | "WHO");
    let stop = clitic || folded.is_empty() || (STOP_WORDS.contains(folded.as_str()) && !is_acronym);
    words.push(Word { folded, shape: if stop { Shape::Stop } else { Shape::Plain }, span: span.clone() });
}

fn compound(text: &str, parts: &[Word]) -> Word {
    let span = parts[0].span.start..parts[parts.len() - 1].span.end;
    let is_code = text[span.clone()].contains(|c: char| c.is_numeric() || matches!(c, '@' | '_' | '.'));
    // A hyphenated word is stemmed like its closed spelling: "e-mails" finds "email".
    let shape = if is_code { Shape::Compound } else { Shape::Plain };
    Word { folded: parts.iter().map(|part| part.folded.as_str()).collect(), shape, span }
}

fn push_grams(text: &str, span: &Range<usize>, words: &mut Vec<Word>) {
    let characters: Vec<char> = compose(&text[span.clone()]).collect();
    for gram in characters.windows(1).chain(characters.windows(2)) {
        words.push(Word { folded: gram.iter().collect(), shape: Shape::Gram, span: span.clone() });
    }
}
