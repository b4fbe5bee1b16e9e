//! The grammar of time phrases. A rule takes a token index and returns what it read and the index after it.
//! Rules look a bounded number of tokens ahead, so a text is read in linear time.

mod clock;
mod date;
mod number;
mod phrase;
mod relative;

use std::ops::Range;

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use crate::calendar::in_range;
use crate::lexicon::{self, Class, key};
use crate::token::{Kind, Parsed, Tokens};
use crate::when::{Length, Part, When};
use crate::{Anchor, Bound, Form};

/// How deeply "two days after the Monday before ..." may nest.
const MAX_DEPTH: u8 = 3;

/// Every phrase holds a number or a word of one of these classes,
const CORE_CLASSES: [Class; 15] = {
    use Class::*;
    [
        Month, Weekday, Season, Holiday, Cardinal, Ordinal, Decade, Unit, NamedDay, NamedNight, DayPart, ClockName,
        ToDate, WeekOf, Recurring,
    ]
};
/// after at most this many tokens: "no later than the end of the next week".
const MAX_LEAD: usize = 9;

pub(crate) struct Grammar<'a> {
    pub t: &'a Tokens<'a>,
    pub anchor: Anchor,
    /// The anchor in its zone.
    pub now: NaiveDateTime,
}

/// What must stand before some words for them to be a date.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Needs {
    Nothing,
    /// Any preposition: "the weekend", "Friday the 5th".
    Preposition,
    /// One that mostly takes dates: "in May", "since 2019", "on 5/12".
    DatePreposition,
    /// The other end of a range: "3" in "3 to 12 May".
    Range,
}

/// A date without its preposition.
#[derive(Clone)]
struct Expr {
    when: When,
    relative: bool,
    needs: Needs,
    /// Both its ends were given.
    is_range: bool,
}

impl Expr {
    fn absolute(when: When) -> Self {
        Self { relative: when.cycle().is_some(), when, needs: Needs::Nothing, is_range: false }
    }

    fn relative(when: When) -> Self {
        Self { relative: true, ..Self::absolute(when) }
    }

    fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    fn ranging(self) -> Self {
        Self { is_range: true, ..self }
    }

    fn part(self, part: Part) -> Self {
        Self { when: self.when.part(part), needs: Needs::Nothing, is_range: false, ..self }
    }
}

/// A whole time phrase.
pub(crate) struct Phrase {
    pub tokens: Range<usize>,
    pub when: Option<When>,
    /// Set for a bare duration.
    pub length: Option<Length>,
    pub bound: Bound,
    pub form: Form,
    pub relative: bool,
}

/// The reading that covers the most tokens; of equals, the first.
fn longest<T, const N: usize>(readings: [Parsed<T>; N]) -> Parsed<T> {
    readings.into_iter().flatten().reduce(|best, next| if next.1 > best.1 { next } else { best })
}

impl<'a> Grammar<'a> {
    /// `None` if the anchor lies outside the years 1 to 9999.
    pub fn new(t: &'a Tokens<'a>, anchor: Anchor) -> Option<Self> {
        in_range(anchor.at.year()).then(|| Self { t, anchor, now: anchor.at.with_timezone(&anchor.zone).naive_local() })
    }

    pub fn phrases(&self) -> Vec<Phrase> {
        let t = self.t;
        let core = CORE_CLASSES.iter().fold(0, |bits, class| bits | class.bit());
        let mut phrases = Vec::new();
        let mut i = 0;
        // Most text has no date, so the rules run only just before a word that one cannot do without.
        for at in (0..t.len()).filter(|&at| t.kind(at) == Some(Kind::Number) || t.longest(at, core).is_some()) {
            i = i.max(at.saturating_sub(MAX_LEAD));
            while i <= at {
                let may_start = t.is_known(i) || t.is_any(i, &["between", "q", "h", "all"]);
                if let Some((_, end)) = t.find(i, Class::Compound) {
                    i = end;
                } else if let Some(phrase) = may_start.then(|| self.phrase(i)).flatten() {
                    i = phrase.tokens.end;
                    phrases.push(phrase);
                } else {
                    i += 1;
                }
            }
        }
        phrases
    }

    fn today(&self) -> NaiveDate {
        self.now.date()
    }

    fn is_southern(&self) -> bool {
        let is_listed = |part| lexicon::entries(key(part)).iter().any(|entry| entry.class == Class::SouthernZone);
        self.anchor.zone.name().split(['/', '_']).any(is_listed)
    }

    fn is_alphanumeric(&self, i: usize) -> bool {
        matches!(self.t.kind(i), Some(Kind::Word | Kind::Number))
    }

    /// False in the middle of a price, code, address or longer number.
    fn starts_cleanly(&self, i: usize) -> bool {
        let t = self.t;
        let (before, is_number) = (i.wrapping_sub(1), t.kind(i) == Some(Kind::Number));
        if !t.glued(i) {
            return !(is_number && t.is_any(before, &["$", "#"]));
        }
        let inside = t.glued(before)
            && match t.kind(i.wrapping_sub(2)) {
                Some(Kind::Number) => t.is_any(before, &["-", "/", "."]) || is_number && t.is_any(before, &[",", ":"]),
                Some(Kind::Word) => t.is(before, "/") || is_number && t.is_any(before, &["-", "."]),
                _ => false,
            };
        !(inside && is_number || self.is_alphanumeric(before) || t.is_any(before, &["$", "#", "@", "+", "="]))
    }

    /// False if a code, address or longer number goes on at `end`.
    fn ends_cleanly(&self, end: usize) -> bool {
        let t = self.t;
        let goes_on = || match t.kind(end + 1) {
            Some(Kind::Number) => t.kind(end - 1) == Some(Kind::Number) && t.is_any(end, &["-", "/", ".", ",", ":"]),
            _ => false,
        };
        !(t.glued(end)
            && (self.is_alphanumeric(end) || t.is_any(end, &["%", "@", "$"]) || t.glued(end + 1) && goes_on()))
    }

    /// Whether the word at `i` makes a quantity of the number before it.
    fn is_counted(&self, i: usize) -> bool {
        let t = self.t;
        let is_plural = || t.kind(i) == Some(Kind::Word) && t.ends_with(i, "s") && !t.has(i, Class::Function);
        let is_unit = || t.find(i, Class::Unit).is_some() && !t.has(i, Class::DayPart);
        !t.starts_line(i) && (t.has(i, Class::Counted) || is_unit() || is_plural())
    }

    /// Whether a noun phrase cannot go on at `i`.
    fn is_boundary(&self, i: usize) -> bool {
        let t = self.t;
        !matches!(t.kind(i), Some(Kind::Word | Kind::Number | Kind::Clitic))
            || t.starts_line(i)
            || t.longest(i, Class::Function.bit() | Class::NamedDay.bit() | Class::NamedNight.bit()).is_some()
    }
}
