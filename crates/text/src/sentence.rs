//! Sentence boundaries.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use crate::{fold, is_blank, list, words};

type List = LazyLock<HashSet<&'static str>>;

const LISTS: &str = include_str!("../data/sentences.txt");
static TITLES: List = LazyLock::new(|| list::set(LISTS, "title"));
static ABBREVIATIONS: List = LazyLock::new(|| list::set(LISTS, "abbreviation"));
static SUBJECTS: List = LazyLock::new(|| list::set(LISTS, "subject"));
static OPENERS: List = LazyLock::new(|| list::set(LISTS, "opener"));
static DANGLING: List = LazyLock::new(|| list::set(LISTS, "dangling"));

/// Longer sentences are cut, which also bounds all later work on one of them.
pub const LONGEST_SENTENCE: usize = 1500;
/// A quotation up to this long stays in one piece.
const MAX_QUOTATION: usize = 300;
/// A line at least this long may have been wrapped by an editor.
const WRAPPED_LINE: usize = 60;

/// The sentences of `text`, as trimmed byte ranges in order, none longer than 1,500 bytes.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    sentence_spans(text).collect()
}

/// The same, found one at a time.
pub fn sentence_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        start = text.len() - text[start..].trim_start_matches(is_blank).len();
        if start == text.len() {
            return None;
        }
        let length = first_sentence(&text[start..]);
        let span = start..start + text[start..start + length].trim_end_matches(is_blank).len();
        start += length;
        Some(span)
    })
}

fn first_sentence(rest: &str) -> usize {
    let text = &rest[..rest.floor_char_boundary(LONGEST_SENTENCE)];
    let mut line_start = 0;
    let mut quoted_until = 0;
    for (at, c) in text.char_indices() {
        let after = at + c.len_utf8();
        match c {
            '\n' if !continues(&text[line_start..at], &text[after..]) => return at,
            '\n' => line_start = after,
            '。' | '！' | '？' | '।' | '؟' => return after,
            '"' | '“' if at >= quoted_until => quoted_until = quotation_end(text, after).unwrap_or(0),
            '.' | '!' | '?' | '…' => {
                let tail = text[after..].trim_start_matches(['"', '”', '\'', '’', ')', ']', '*']);
                let end = text.len() - tail.len();
                let closes_quotation = at < quoted_until;
                if end < quoted_until || !tail.starts_with(is_blank) {
                    continue;
                }
                let needs_opener = closes_quotation && c != '.' || c == '.' && is_abbreviation(&text[..at]);
                if c == '.' && never_ends(&text[..at]) || needs_opener && !opens_sentence(tail) {
                    continue;
                }
                return end;
            }
            _ => {}
        }
    }
    if text.len() == rest.len() {
        return text.len();
    }
    text.rfind(is_blank).filter(|&at| at > LONGEST_SENTENCE / 2).unwrap_or(text.len())
}

fn quotation_end(text: &str, from: usize) -> Option<usize> {
    let mut inside = text[from..].char_indices().take_while(|&(at, c)| at < MAX_QUOTATION && c != '\n');
    inside.find(|&(_, c)| matches!(c, '"' | '”')).map(|(at, c)| from + at + c.len_utf8())
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| is_blank(c) || c == '(').next().unwrap_or("")
}

fn first_word(text: &str) -> &str {
    words(text).next().map_or("", |word| &text[word.span])
}

fn is_in(list: &List, word: &str) -> bool {
    list.contains(fold(word).as_str())
}

/// Whether a sentence cannot end in this word.
pub fn is_dangling(word: &str) -> bool {
    is_in(&DANGLING, word)
}

/// Whether it is a pronoun that a sentence may start with: "I", "my", "they".
pub fn is_subject(word: &str) -> bool {
    is_in(&SUBJECTS, word)
}

/// A title ("Dr.") or the number of a list item.
fn never_ends(before: &str) -> bool {
    let word = last_word(before);
    let numbers_item = word.len() == before.len() && word.len() <= 2 && word.bytes().all(|b| b.is_ascii_digit());
    numbers_item || is_in(&TITLES, word)
}

fn is_abbreviation(before: &str) -> bool {
    let word = last_word(before);
    let initials = word.split('.').all(|part| part.len() == 1 && part.bytes().all(|b| b.is_ascii_alphabetic()));
    initials || is_in(&ABBREVIATIONS, word)
}

fn opens_sentence(text: &str) -> bool {
    is_in(&OPENERS, first_word(text))
}

/// Whether a line break falls inside a sentence.
fn continues(line: &str, next: &str) -> bool {
    let line = line.trim_end();
    let next = next.trim_start_matches([' ', '\t']);
    if !next.starts_with(char::is_alphanumeric)
        || next.split(' ').next().is_some_and(|word| {
            word.ends_with([':', '.', ')']) && !word.starts_with(char::is_alphabetic) || word.ends_with(':')
        })
    {
        return false;
    }
    let (dangles, opens) = (is_dangling(last_word(line)), is_subject(first_word(next)));
    let wrapped =
        line.len() >= WRAPPED_LINE && next.starts_with(char::is_lowercase) && !line.ends_with([';', '{', '}']);
    (dangles || wrapped) && !opens || dangles && line.len() >= WRAPPED_LINE
}
