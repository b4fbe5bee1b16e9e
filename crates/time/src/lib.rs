//! Recognises English dates and periods, and decides when a statement expires.
//!
//! Text becomes tokens (`token`, `lexicon`), the `grammar` reads phrases from them, and `mention` resolves each phrase
//! against an [`Anchor`] with the help of the surrounding words (`cues`). Nothing here reads the clock.

mod calendar;
mod cues;
mod grammar;
mod label;
mod lexicon;
mod mention;
mod query;
mod statement;
mod timestamp;
mod token;
mod when;

use std::ops::Range;

use chrono::{DateTime, Utc};

pub use mention::mentions;
pub use query::query_period;
pub use statement::date_statement;
pub use timestamp::{TimestampError, day_order, parse_timestamp, with_offset};

/// When and where a text was said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub at: DateTime<Utc>,
    pub zone: chrono_tz::Tz,
    /// Whether 01/02/2024 is 1 February.
    pub day_first: bool,
}

/// A stretch of time; `end` is exclusive. A clock time lasts one minute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: DateTime<Utc>,
    pub end: DateTime<Utc>,
}

/// Picks between the last and the next "Monday" or "December".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Past,
    Present,
    Future,
    /// Work it out from the words around the date.
    Unknown,
}

/// How the thing described relates to the period that the words name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Within,
    Since,
    Until,
    Before,
    After,
}

/// The kind of time phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One time, day or longer unit: "on Monday", "last year".
    Date,
    /// Both ends are given: "3 to 12 May", "for the next ten days".
    Range,
    /// "by Friday".
    Deadline,
    /// "every Tuesday".
    Recurrence,
    /// "for two weeks".
    Duration,
}

/// One time phrase in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The bytes of the phrase, with its preposition.
    pub span: Range<usize>,
    /// The period named: May for "since May". `None` for recurrences and bare durations.
    pub period: Option<Period>,
    pub bound: Bound,
    pub form: Form,
    /// The words mean nothing without the anchor.
    pub relative: bool,
    /// "12 March 2026", "February 2026", "7 to 13 September 2026"; empty where there is no period.
    pub label: String,
}

/// The dates of one statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dating {
    pub event_at: Option<DateTime<Utc>>,
    /// The last microsecond of the period; `None` for a clock time or an open end.
    pub event_until: Option<DateTime<Utc>>,
    pub forget_after: Option<DateTime<Utc>>,
    pub mentions: Vec<Mention>,
}
