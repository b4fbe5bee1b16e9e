//! What the index notes about an item besides its terms.

use memory_time::{Anchor, Tense};

use super::{Entry, ItemKind};
use crate::lexicon::{self, Cue};
use crate::text::{self, Shape, Word};

/// An item's kind and flags, in two stored bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits(pub(super) u16);

impl Traits {
    const KIND: u16 = 0b11;
    pub const ASSISTANT: u16 = 1 << 2;
    pub const HAS_EVENT: u16 = 1 << 3;
    /// The last sentence is a question.
    pub const ASKS: u16 = 1 << 4;
    /// The text is about its speaker: "I", "my car", "User".
    pub const OF_SELF: u16 = 1 << 5;
    /// The text is about someone in its subject's life: "my sister", "Tom's wife".
    pub const OF_KIN: u16 = 1 << 6;
    pub const TELLS_TIME: u16 = 1 << 7;
    /// A word inside a sentence is capitalised.
    pub const TELLS_NAME: u16 = 1 << 8;
    /// The item is from the first message of its document, or has no document.
    pub const OPENS: u16 = 1 << 9;
    /// The text opens with someone else as its subject: "Tom lives".
    pub const OF_OTHER: u16 = 1 << 10;
    /// The text has a word such as "now" or "switched".
    pub const TELLS_CHANGE: u16 = 1 << 11;
    /// The text has a number, other than a year or a date that was added in brackets.
    pub const TELLS_NUMBER: u16 = 1 << 12;
    /// An inference: the assistant's memory, from no document. It counts in no statistic of words, so that making one
    /// leaves the order of the other items alone.
    pub const GUESS: u16 = 1 << 13;

    /// Adds the [`subject_term`]s of those whom the text is about to `terms`.
    pub(super) fn of(entry: &Entry, words: &[Word], has_event: bool, terms: &mut Vec<u32>) -> Self {
        let kind = match entry.kind {
            ItemKind::Chunk => 0,
            ItemKind::Memory => 1,
            ItemKind::Edge => 2,
        };
        let cues: Vec<Option<Cue>> = words.iter().map(|word| lexicon::cue(&word.folded)).collect();
        let is_name = |at: usize| {
            let (before, word) = (&words[at - 1], &words[at]);
            entry.text.get(before.span.end..word.span.start) == Some(" ")
                && entry.text[word.span.clone()].starts_with(char::is_uppercase)
                && word.shape == Shape::Plain
                && cues[at] != Some(Cue::Time)
        };
        let is_year = |word: &Word| word.folded.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        let tells_time = cues.iter().any(|cue| matches!(cue, Some(Cue::Time | Cue::Unit))) || words.iter().any(is_year);
        let said = entry.text.find(" (").filter(|_| has_event && entry.kind != ItemKind::Chunk).unwrap_or(usize::MAX);
        let is_number = |(word, cue): (&Word, &Option<Cue>)| {
            let is_numeral = word.folded.starts_with(char::is_numeric) && !is_year(word) && word.span.start < said;
            is_numeral || *cue == Some(Cue::Number)
        };
        let flags = [
            (Self::TELLS_NUMBER, words.iter().zip(&cues).any(is_number)),
            (Self::ASSISTANT, entry.assistant),
            (Self::GUESS, entry.assistant && entry.kind == ItemKind::Memory && entry.document.is_none()),
            (Self::HAS_EVENT, has_event),
            (Self::ASKS, asks(entry.text, words, &cues)),
            (Self::TELLS_TIME, has_event || tells_time),
            (Self::TELLS_NAME, (1..words.len()).any(is_name)),
            (Self::TELLS_CHANGE, cues.contains(&Some(Cue::Change))),
            (Self::OPENS, entry.turn == 0),
        ];
        let set = flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag);
        let bits = set.fold(kind | subjects(entry, words, &cues, terms), |bits, flag| bits | flag);
        // English grammar would only find these by chance.
        let read_in_english = Self::OF_KIN | Self::OF_OTHER | Self::TELLS_NAME;
        Self(if text::is_foreign(words) { bits & !read_in_english | Self::OF_SELF } else { bits })
    }

    pub fn has(self, flag: u16) -> bool {
        self.0 & flag != 0
    }

    pub fn kind(self) -> ItemKind {
        match self.0 & Self::KIND {
            0 => ItemKind::Chunk,
            1 => ItemKind::Memory,
            _ => ItemKind::Edge,
        }
    }
}

/// Stands in the index for "the text is about this": the name that it opens with, or the "sister" of "my sister".
pub(crate) fn subject_term(term: u32) -> u32 {
    !term
}

/// In a chat, a question often has no question mark.
fn asks(text: &str, words: &[Word], cues: &[Option<Cue>]) -> bool {
    let last_stop = text.char_indices().rfind(|(_, c)| matches!(c, '.' | '!' | '?' | '。' | '！' | '？'));
    let rest = words.partition_point(|word| last_stop.is_some_and(|(stop, _)| word.span.start < stop));
    let first = rest + usize::from(words.get(rest).is_some_and(|word| matches!(&*word.folded, "and" | "so" | "but")));
    let is_unmarked = match (cues.get(first), words.get(first + 1).map(|word| word.folded.as_str())) {
        (Some(Some(Cue::Asking)), Some(next)) => !matches!(next, "a" | "an" | "i" | "we" | "my"),
        (Some(Some(Cue::Auxiliary)), Some(next)) => matches!(next, "you" | "u" | "your" | "ur" | "anyone" | "there"),
        _ => false,
    };
    is_unmarked || matches!(last_stop, Some((_, '?' | '？')))
}

fn subjects(entry: &Entry, words: &[Word], cues: &[Option<Cue>], terms: &mut Vec<u32>) -> u16 {
    let name = entry.speaker.and_then(|speaker| text::words(speaker).into_iter().next()).map(|word| word.folded);
    let names_speaker =
        |word: &Word| entry.kind != ItemKind::Chunk && (word.folded == "user" || Some(&word.folded) == name.as_ref());
    let kin_of = |owner: usize| {
        let from = match words[owner].folded.as_str() {
            "my" | "our" => owner + 1,
            _ => words.get(owner + 1).filter(|next| next.folded == "s").map(|_| owner + 2)?,
        };
        let mut owned = (from..words.len()).take(2).take_while(|&at| words[at].shape != Shape::Stop);
        owned.find(|&at| cues[at] == Some(Cue::Kin))
    };
    let mut note = |at: usize| terms.extend(words[at].term().map(|term| subject_term(text::hash(&term))));
    let mut flags = 0;
    for owner in (0..words.len()).filter(|&at| words[at].is_first_person() || names_speaker(&words[at])) {
        flags |= kin_of(owner).map(&mut note).map_or(Traits::OF_SELF, |()| Traits::OF_KIN);
    }
    let opens_with_name = matches!(words, [first, _, ..] if first.shape == Shape::Plain
        && entry.text[first.span.clone()].starts_with(char::is_uppercase)
        && !names_speaker(first)
        && cues[0].is_none());
    if opens_with_name {
        note(0);
        let is_verb = |word: &Word| word.folded.ends_with('s') || word.folded.ends_with("ed");
        if flags == 0 && !words[0].folded.ends_with("ed") && is_verb(&words[1]) {
            return Traits::OF_OTHER | kin_of(0).map(note).map_or(0, |()| Traits::OF_KIN);
        }
    }
    flags
}

/// The entry's event. For a chunk without one, the shortest period that its text names, read in UTC.
pub(super) fn event(entry: &Entry) -> Option<(i64, i64)> {
    if entry.event.is_some() || entry.kind != ItemKind::Chunk {
        return entry.event;
    }
    let anchor =
        Anchor { at: chrono::DateTime::from_timestamp(entry.said_at, 0)?, zone: chrono_tz::UTC, day_first: false };
    let periods =
        memory_time::mentions(entry.text, anchor, Tense::Unknown).into_iter().filter_map(|mention| mention.period);
    periods.map(|period| (period.start.timestamp(), period.end.timestamp())).min_by_key(|(start, end)| end - start)
}
