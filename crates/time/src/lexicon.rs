//! The word lists in `data/`, as one sorted table built on first use.

use std::sync::LazyLock;

/// A lower-case ASCII word of up to 16 bytes, packed so that comparing it is one instruction. Any other word is 0.
pub(crate) type Key = u128;

#[inline]
pub(crate) fn key(word: &str) -> Key {
    if word.len() > size_of::<Key>() || !word.is_ascii() {
        return 0;
    }
    word.bytes().fold(0, |key, byte| key << 8 | Key::from(byte.to_ascii_lowercase()))
}

/// The key of an apostrophe followed by `letters`.
pub(crate) fn clitic_key(letters: &str) -> Key {
    if letters.len() < size_of::<Key>() { Key::from(b'\'') << (8 * letters.len()) | key(letters) } else { 0 }
}

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Class { $($(#[$doc])* $name),* }

        impl Class {
            fn named(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }

            pub(crate) fn bit(self) -> u64 {
                1 << self as u32
            }
        }
    };
}

classes! {
    Month, Weekday,
    /// The value is its first month in the north.
    Season,
    /// The value indexes [`holiday`].
    Holiday,
    /// A date word that is also a name or a verb.
    Ambiguous,
    Cardinal, Ordinal, OrdinalSuffix,
    /// A count in other words: "a couple of".
    Amount,
    Decade, Roughly,
    /// The value indexes `calendar::Unit::ALL`.
    Unit,
    /// The value is in days from today.
    NamedDay, NamedNight,
    Now, DayPart, ClockName, Meridiem, Oclock, ClockOffset, Utc,
    /// The value stands for a `grammar::Shift`.
    Shift,
    /// Early, mid, late, end, earlier, later or the rest, from 0.
    Portion,
    ToDate, WeekOf, YearWord,
    /// Ends a distance from now: "ago".
    Away,
    /// Joins a distance to another date: "before".
    Offset,
    Preposition,
    /// Makes a date of what follows its "for" or "to".
    Arranged,
    Since,
    /// The value is 1 for a deadline.
    Until,
    Before, After, Onwards, RangeTo, Every, Recurring,
    /// The number after it is a code.
    Label,
    /// The number before it is a quantity.
    Counted,
    /// Can follow a date without making a quantity or an adjective of it.
    Function,
    Possessive, Compound,
    /// Part of the name of a time zone whose summer is in January.
    SouthernZone,
    Past, Future, Present,
    /// Ends in -ed or -ing without telling the tense.
    NotVerb,
    /// An -ed word after it is not a past tense.
    Passive,
    /// What follows may have a tense of its own: "I heard the exam is on Friday".
    Reporting,
    /// A past act whose "until" lies ahead: "I renewed it until June".
    Granted,
    Conjunction, Habit,
    /// The value is 0 if a short event can do this too ("starts"), 2 if the date comes round again.
    Lasting,
    Passing, Standing,
}

pub(crate) struct Entry {
    first: Key,
    /// The phrase's other words, separated by spaces.
    pub rest: &'static str,
    pub class: Class,
    pub value: i32,
}

/// `offset` days after the first `weekday` on or after a day of a month. Month 0 stands for Easter.
#[derive(Clone, Copy)]
pub(crate) struct Holiday {
    pub month: u32,
    pub day: u32,
    pub weekday: Option<u32>,
    pub offset: i32,
}

#[derive(Default)]
struct Lexicon {
    entries: Vec<Entry>,
    holidays: Vec<Holiday>,
}

const WORDS: [&str; 2] = [include_str!("../data/words.txt"), include_str!("../data/cues.txt")];
const HOLIDAYS: &str = include_str!("../data/holidays.txt");

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for (head, phrases) in WORDS.into_iter().flat_map(rows) {
        if let Some((class, value)) = parse_class(head) {
            lexicon.add(phrases, class, value);
        }
    }
    for (head, phrases) in rows(HOLIDAYS) {
        if let Some(holiday) = parse_holiday(head) {
            lexicon.add(phrases, Class::Holiday, lexicon.holidays.len() as i32);
            lexicon.holidays.push(holiday);
        }
    }
    lexicon.entries.sort_unstable_by_key(|entry| entry.first);
    lexicon
});

impl Lexicon {
    fn add(&mut self, phrases: &'static str, class: Class, value: i32) {
        for phrase in phrases.split(',').map(str::trim) {
            let (first, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
            self.entries.push(Entry { first: key(first), rest, class, value });
        }
    }
}

fn rows(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    memory_text::list::rows(file, ':')
}

fn parse_class(head: &str) -> Option<(Class, i32)> {
    let (name, value) = head.split_once(' ').unwrap_or((head, "0"));
    Some((Class::named(name)?, value.parse().ok()?))
}

fn parse_holiday(head: &str) -> Option<Holiday> {
    let mut fields = head.split(' ');
    Some(Holiday {
        month: fields.next()?.parse().ok()?,
        day: fields.next()?.parse().ok()?,
        weekday: fields.next()?.parse().ok(),
        offset: fields.next()?.parse().ok()?,
    })
}

/// The phrases that start with a word.
pub(crate) fn entries(word: Key) -> &'static [Entry] {
    let from = &LEXICON.entries[LEXICON.entries.partition_point(|entry| entry.first < word)..];
    &from[..from.iter().take_while(|entry| entry.first == word).count()]
}

pub(crate) fn holiday(index: i32) -> Option<Holiday> {
    LEXICON.holidays.get(usize::try_from(index).ok()?).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_data_files_is_understood() {
        for (head, _) in WORDS.into_iter().flat_map(rows) {
            assert!(parse_class(head).is_some(), "{head}");
        }
        assert_eq!(rows(HOLIDAYS).count(), LEXICON.holidays.len());
        assert!(entries(0).is_empty(), "a phrase is empty or starts with a word that is too long");
    }
}
