//! Text to index terms. What this module produces is hashed into stored segments.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer words are indexed as written: they are not English, and the stemmer is not linear.
const LONGEST_STEMMED: usize = 32;

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| data_lines(include_str!("../data/stop_words.txt")).flat_map(str::split_whitespace).collect());

static BASE_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    data_lines(include_str!("../data/word_forms.txt"))
        .filter_map(|line| line.split_once(' '))
        .flat_map(|(base, forms)| forms.split_whitespace().map(move |form| (form, base)))
        .collect()
});

pub(crate) fn data_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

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

pub(crate) fn stem(folded: &str) -> String {
    if folded.len() > LONGEST_STEMMED || !folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return folded.to_owned();
    }
    let base = BASE_FORMS.get(folded).copied().unwrap_or(folded);
    Stemmer::create(Algorithm::English).stem(base).into_owned()
}

/// 64-bit FNV-1a, folded in half.
pub(crate) fn hash(term: &str) -> u32 {
    let wide =
        term.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |h, byte| (h ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (wide ^ (wide >> 32)) as u32
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    Digit,
    Unspaced,
    Mark,
    Other,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' | '\u{2bc}' | '\u{30fb}' | '\u{fe00}'..='\u{fe0f}' => Class::Other,
        '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}' => Class::Mark,
        // Thai, Lao, Tibetan, Myanmar, Hangul, Khmer, kana, Han and emoji. Hangul has spaces, but glues particles to words.
        '\u{e00}'..='\u{109f}'
        | '\u{1100}'..='\u{11ff}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2600}'..='\u{27bf}'
        | '\u{3005}'
        | '\u{3041}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9d}'
        | '\u{1f300}'..='\u{1faff}'
        | '\u{20000}'..='\u{323af}' => Class::Unspaced,
        _ if is_combining_mark(c) => Class::Mark,
        _ if c.is_numeric() => Class::Digit,
        _ if c.is_alphabetic() => Class::Letter,
        _ => Class::Other,
    }
}

/// As many letters, digits or characters of an unspaced script as stand together.
type Run = (Class, Range<usize>);

fn runs(text: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (at, c) in text.char_indices() {
        let (class, end) = (class(c), at + c.len_utf8());
        match runs.last_mut() {
            Some((open, span)) if span.end == at && (class == *open || class == Class::Mark) => span.end = end,
            _ if matches!(class, Class::Other | Class::Mark) => {}
            _ => runs.push((class, at..end)),
        }
    }
    runs
}

fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            // Accents, Hebrew points and Arabic vowels are optional in writing; the marks of Indic scripts are not.
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}'
            | '\u{ad}'
            | '\u{200c}'
            | '\u{200d}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

/// Whether two runs are parts of one compound.
fn are_joined(text: &str, (left_class, left): &Run, (right_class, right): &Run) -> bool {
    let numeric = *left_class == Class::Digit && *right_class == Class::Digit;
    *left_class != Class::Unspaced
        && *right_class != Class::Unspaced
        && match &text[left.end..right.start] {
            "" | "-" | "\u{2010}" | "\u{2011}" | "\u{2013}" | "_" | "." | "@" | "+" => true,
            "/" | ":" => numeric,
            "," => numeric && right.len() == 3,
            _ => false,
        }
}

pub(crate) fn words(text: &str) -> Vec<Word> {
    let runs = runs(text);
    let mut words = Vec::with_capacity(runs.len());
    for group in runs.chunk_by(|left, right| are_joined(text, left, right)) {
        let first = words.len();
        for (class, span) in group {
            match class {
                Class::Unspaced => push_grams(text, span, &mut words),
                _ => push_word(text, span, &mut words),
            }
        }
        if group.len() > 1 {
            let parts = &words[first..];
            // In "QX-4471.pdf" and "order_QX4471", the letters before a number make a code of their own.
            let is_inner_code =
                |at: &usize| group.len() > 2 && group[*at].0 == Class::Letter && group[at + 1].0 == Class::Digit;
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
    let clitic = after_apostrophe && matches!(folded.as_str(), "s" | "t" | "m" | "d" | "re" | "ve" | "ll");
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

fn is_apostrophe(gap: &str) -> bool {
    matches!(gap, "'" | "\u{2019}" | "\u{2018}" | "\u{2bc}" | "`" | "\u{b4}")
}

fn push_grams(text: &str, span: &Range<usize>, words: &mut Vec<Word>) {
    let characters: Vec<char> = text[span.clone()].nfkc().collect();
    for gram in characters.windows(1).chain(characters.windows(2)) {
        words.push(Word { folded: gram.iter().collect(), shape: Shape::Gram, span: span.clone() });
    }
}
