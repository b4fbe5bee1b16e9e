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
    /// The text is about someone in its speaker's life: "my sister".
    pub const OF_KIN: u16 = 1 << 6;
    pub const TELLS_TIME: u16 = 1 << 7;
    /// A word inside a sentence is capitalised.
    pub const TELLS_NAME: u16 = 1 << 8;
    /// The item is from the first message of its document, or has no document.
    pub const OPENS: u16 = 1 << 9;

    pub(super) fn of(entry: &Entry, words: &[Word], has_event: bool) -> Self {
        let kind = match entry.kind {
            ItemKind::Chunk => 0,
            ItemKind::Memory => 1,
            ItemKind::Edge => 2,
        };
        let cues: Vec<Option<Cue>> = words.iter().map(|word| lexicon::cue(&word.folded)).collect();
        let last_stop = entry.text.chars().rev().find(|c| matches!(c, '.' | '!' | '?' | '。' | '！' | '？'));
        let is_name = |pair: &[Word]| {
            let after_space = entry.text.get(pair[0].span.end..pair[1].span.start) == Some(" ");
            after_space
                && pair[1].shape == Shape::Plain
                && entry.text[pair[1].span.clone()].starts_with(char::is_uppercase)
        };
        let flags = [
            (Self::ASSISTANT, entry.assistant),
            (Self::HAS_EVENT, has_event),
            (Self::ASKS, matches!(last_stop, Some('?' | '？'))),
            (Self::TELLS_TIME, has_event || cues.iter().any(|cue| matches!(cue, Some(Cue::Time | Cue::Unit)))),
            (Self::TELLS_NAME, words.windows(2).any(is_name)),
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
