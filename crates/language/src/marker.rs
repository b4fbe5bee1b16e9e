//! `UPDATE:`, `CORRECTION:`, `AS OF …` and "Sorry, I meant …" at the start of a statement.

use chrono::{DateTime, Utc};
use memory_time::{Anchor, Tense, mentions};

use crate::lexicon::*;
use crate::token::tokenize;

pub(crate) struct Marker {
    /// How many bytes of the text it takes.
    pub length: usize,
    pub as_of: Option<DateTime<Utc>>,
}

pub(crate) fn read(text: &str, anchor: Anchor) -> Option<Marker> {
    let text = &text[..text.floor_char_boundary(80)];
    let letters = text.trim_start_matches(|c: char| !c.is_alphabetic());
    if owns_a_slip(letters) {
        return Some(Marker { length: 0, as_of: None });
    }
    let first = letters.split(|c: char| !c.is_alphabetic()).next()?;
    if !LEXICON.class(crate::word::Word::of(first)).meets(MARKER | ADJECTIVE) && !first.eq_ignore_ascii_case("as") {
        return None;
    }
    let tokens = tokenize(text, text.len() - letters.len()..text.len());
    let past_punctuation =
        |from: usize| text.len() - text[from..].trim_start_matches([',', ':', '-', '–', '—', ']', '*', ' ']).len();
    let at = usize::from(tokens.first()?.has(ADJECTIVE));
    if tokens.get(at)?.has(MARKER) {
        let mark = tokens.get(at + 1)?;
        let is_marker = mark.is_any([":", "-", "]"]) || mark.is(",") && tokens[at].is("correction");
        return is_marker.then(|| Marker { length: past_punctuation(mark.span.end), as_of: None });
    }
    if !tokens[0].is_any(["as_of", "as_of_today"]) {
        return None;
    }
    let date = mentions(text, anchor, Tense::Past)
        .into_iter()
        .next()
        .filter(|date| date.span.start <= tokens[0].span.end + 5)?;
    Some(Marker { length: past_punctuation(date.span.end), as_of: Some(date.period?.start) })
}

fn owns_a_slip(text: &str) -> bool {
    let text = memory_text::fold(text);
    let words = memory_text::words(&text).filter(memory_text::Token::is_alphanumeric).take(4);
    let words: Vec<&str> = words.map(|word| &text[word.span]).collect();
    matches!(words[..], ["sorry" | "oops" | "wait", "i", "meant", next, ..] if !["to", "it", "no", "what"].contains(&next))
}
