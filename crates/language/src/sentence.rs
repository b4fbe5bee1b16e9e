//! Sentence boundaries.

use std::ops::Range;

use crate::lexicon::{ABBREVIATION, DETERMINER, FILLER, LEXICON, POSSESSIVE, PREPOSITION, QUESTION, SUBJECT, TITLE};
use crate::lexicon::{BE, COORDINATOR, INDEFINITE};
use crate::word::Word;

/// Longer sentences are cut, which also bounds all later work on one of them.
pub(crate) const MAX_SENTENCE: usize = 1500;
/// A quotation up to this long stays in one piece.
const MAX_QUOTATION: usize = 300;
/// A line at least this long may have been wrapped by an editor.
const WRAPPED_LINE: usize = 60;

/// The sentences of `text`, as trimmed byte ranges in order, none longer than 1,500 bytes.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    spans(text).collect()
}

/// The same, found one at a time.
pub(crate) fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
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

pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn first_sentence(rest: &str) -> usize {
    let text = &rest[..rest.floor_char_boundary(MAX_SENTENCE)];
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
    text.rfind(is_blank).filter(|&at| at > MAX_SENTENCE / 2).unwrap_or(text.len())
}

fn quotation_end(text: &str, from: usize) -> Option<usize> {
    let mut inside = text[from..].char_indices().take_while(|&(at, c)| at < MAX_QUOTATION && c != '\n');
    inside.find(|&(_, c)| matches!(c, '"' | '”')).map(|(at, c)| from + at + c.len_utf8())
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| is_blank(c) || c == '(').next().unwrap_or("")
}

fn first_word(text: &str) -> Word {
    Word::of(text.trim_start_matches(is_blank).split(|c: char| !c.is_alphanumeric()).next().unwrap_or(""))
}

/// A title ("Dr.") or the number of a list item.
fn never_ends(before: &str) -> bool {
    let word = last_word(before);
    let numbers_item = word.len() == before.len() && word.len() <= 2 && word.bytes().all(|b| b.is_ascii_digit());
    numbers_item || LEXICON.class(Word::of(word)).meets(TITLE) && LEXICON.class(Word::of(word)).meets(ABBREVIATION)
}

fn is_abbreviation(before: &str) -> bool {
    let word = last_word(before);
    let initials = word.split('.').all(|part| part.len() == 1 && part.bytes().all(|b| b.is_ascii_alphabetic()));
    initials || LEXICON.class(Word::of(word)).meets(ABBREVIATION)
}

fn opens_sentence(text: &str) -> bool {
    LEXICON.class(first_word(text)).meets(SUBJECT | POSSESSIVE | DETERMINER | QUESTION | FILLER)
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
    let last = LEXICON.class(Word::of(last_word(line)));
    let opens = LEXICON.class(first_word(next)).meets(SUBJECT | POSSESSIVE);
    let dangles = last.meets(INDEFINITE | POSSESSIVE | PREPOSITION | COORDINATOR | BE) || last_word(line) == "the";
    let wrapped =
        line.len() >= WRAPPED_LINE && next.starts_with(char::is_lowercase) && !line.ends_with([';', '{', '}']);
    (dangles || wrapped) && !opens || dangles && line.len() >= WRAPPED_LINE
}
