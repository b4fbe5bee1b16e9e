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

    pub(super) fn of(entry: &Entry, words: &[Word], has_event: bool) -> Self {
        let kind = match entry.kind {
            ItemKind::Chunk => 0,
            ItemKind::Memory => 1,
            ItemKind::Edge => 2,
        };
        let cues: Vec<Option<Cue>> = words.iter().map(|word| lexicon::cue(&word.folded)).collect();
        let last_stop = entry.text.chars().rev().find(|c| matches!(c, '.' | '!' | '?' | '。' | '！' | '？'));
        let is_name = |at: usize| {
            let (before, word) = (&words[at - 1], &words[at]);
            entry.text.get(before.span.end..word.span.start) == Some(" ")
                && entry.text[word.span.clone()].starts_with(char::is_uppercase)
                && word.shape == Shape::Plain
                && cues[at] != Some(Cue::Time)
        };
        let is_year = |word: &Word| word.folded.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        let tells_time = cues.iter().any(|cue| matches!(cue, Some(Cue::Time | Cue::Unit))) || words.iter().any(is_year);
        let flags = [
            (Self::ASSISTANT, entry.assistant),
            (Self::HAS_EVENT, has_event),
            (Self::ASKS, matches!(last_stop, Some('?' | '？'))),
            (Self::TELLS_TIME, has_event || tells_time),
            (Self::TELLS_NAME, (1..words.len()).any(is_name)),
            (Self::TELLS_CHANGE, cues.contains(&Some(Cue::Change))),
            (Self::OPENS, entry.turn == 0),
        ];
        Self(
            flags
                .iter()
                .filter(|(_, set)| *set)
                .fold(kind | subjects(entry, words, &cues), |bits, (flag, _)| bits | flag),
        )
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

fn subjects(entry: &Entry, words: &[Word], cues: &[Option<Cue>]) -> u16 {
    let name = entry.speaker.and_then(|speaker| text::words(speaker).into_iter().next()).map(|word| word.folded);
    let names_speaker =
        |word: &Word| entry.kind != ItemKind::Chunk && (word.folded == "user" || Some(&word.folded) == name.as_ref());
    let mut flags = 0;
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.is_first_person() || names_speaker(word)) {
        let owned_from = match word.folded.as_str() {
            "my" | "our" => Some(at + 1),
            _ => words.get(at + 1).filter(|next| next.folded == "s").map(|_| at + 2),
        };
        let owns_kin = owned_from.is_some_and(|from| cues.iter().skip(from).take(2).any(|cue| *cue == Some(Cue::Kin)));
        flags |= if owns_kin { Traits::OF_KIN } else { Traits::OF_SELF };
    }
    if flags == 0 && opens_with_name(entry.text, words) {
        let owns_kin = words[1].folded == "s" && cues.get(2) == Some(&Some(Cue::Kin));
        return Traits::OF_OTHER | if owns_kin { Traits::OF_KIN } else { 0 };
    }
    flags
}

/// A capitalised word and then a verb or "'s". The first must not look like a verb itself, as in "Likes cats".
fn opens_with_name(text: &str, words: &[Word]) -> bool {
    let [first, second, ..] = words else { return false };
    let looks_inflected = |word: &Word| word.folded.ends_with('s') || word.folded.ends_with("ed");
    first.shape == Shape::Plain
        && text[first.span.clone()].starts_with(char::is_uppercase)
        && !looks_inflected(first)
        && looks_inflected(second)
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
