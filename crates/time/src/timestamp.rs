//! One date or timestamp in a field of its own.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, Utc};
use chrono_tz::Tz;

use crate::calendar::{Unit, in_range, to_utc};
use crate::mention::Reading;
use crate::token::Tokens;
use crate::{Anchor, Bound, Form, Tense};

/// Why a field is not a timestamp. Each case holds the start of the field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimestampError {
    #[error("the timestamp is empty")]
    Empty,
    #[error("\"{0}\" could have the day or the month first; write it as YYYY-MM-DD")]
    Ambiguous(String),
    #[error("\"{0}\" does not name a day, a month and a year; write it as YYYY-MM-DD")]
    Incomplete(String),
    #[error("\"{0}\" is not a valid date or timestamp; write it like 2026-03-12 or 2026-03-12T16:00:00Z")]
    Unrecognised(String),
}

/// No timestamp is longer.
const MAX_CHARS: usize = 80;
/// Unix times from here on are in milliseconds: as seconds they would lie after the year 5000.
const FIRST_MILLISECONDS: f64 = 1e11;

/// Reads RFC 3339, RFC 2822, PostgreSQL's output, a date in words with or without a time, and Unix seconds or
/// milliseconds. A form without an offset is local to `zone`. `day_first` says how to read 01/02/2026, which is
/// otherwise an error.
pub fn parse_timestamp(text: &str, zone: Tz, day_first: Option<bool>) -> Result<DateTime<Utc>, TimestampError> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let shown: String = text.chars().take(MAX_CHARS).collect();
    if text.is_empty() {
        return Err(TimestampError::Empty);
    }
    if shown.len() < text.len() {
        return Err(TimestampError::Unrecognised(shown));
    }
    if let Some(time) = machine_form(text, zone).filter(|time| in_range(time.year())) {
        return Ok(time);
    }
    if let Some(day_first) = day_first {
        return written_form(text, zone, day_first);
    }
    let (day_first, month_first) = (written_form(text, zone, true)?, written_form(text, zone, false)?);
    if day_first == month_first { Ok(day_first) } else { Err(TimestampError::Ambiguous(shown)) }
}

/// Whether the day comes first in a file, if the fields of it that are dates such as 14/03/2026 all agree.
pub fn day_order<'a>(fields: impl Iterator<Item = &'a str>) -> Option<bool> {
    let order = |field: &str| {
        let mut parts = field.split([' ', ',', 'T']).next()?.split(['/', '.', '-']);
        let [first, second, year] = [(); 3].map(|()| parts.next().filter(|part| part.len() <= 4)?.parse::<u16>().ok());
        match (first?, second?, year.filter(|year| *year >= 10 && parts.next().is_none())?) {
            (13..=31, 1..=12, _) => Some(true),
            (1..=12, 13..=31, _) => Some(false),
            _ => None,
        }
    };
    // A version such as 1.13.20 is no date.
    let is_date = |field: &&str| {
        field.len() <= MAX_CHARS
            && (field.len() > 8 || field.contains('/') || field.len() == 8 && field.as_bytes()[2] == b'.')
    };
    let mut orders = fields.filter(is_date).filter_map(order);
    let first = orders.next()?;
    orders.all(|other| other == first).then_some(first)
}

fn machine_form(text: &str, zone: Tz) -> Option<DateTime<Utc>> {
    let whole = text.split('.').next()?.trim_start_matches('-');
    // Shorter numbers are years or dates such as 20260312.
    if whole.len() >= 9 && whole.bytes().all(|byte| byte.is_ascii_digit()) {
        let number: f64 = text.parse().ok()?;
        let micros = number * if number.abs() < FIRST_MILLISECONDS { 1e6 } else { 1e3 };
        return DateTime::from_timestamp_micros(micros.round() as i64);
    }
    let local = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M", "%a %b %e %H:%M:%S%.f %Y"];
    let local = || local.iter().find_map(|form| NaiveDateTime::parse_from_str(text, form).ok().filter(has_year));
    with_offset(text).map(|time| time.to_utc()).or_else(|| local().map(|time| to_utc(time, zone)))
}

fn has_year(time: &NaiveDateTime) -> bool {
    (1000..=9999).contains(&time.year())
}

/// A timestamp that states its offset, with that offset.
pub fn with_offset(text: &str) -> Option<DateTime<FixedOffset>> {
    let forms = ["%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M%#z", "%Y%m%dT%H%M%S%#z"];
    let read = |form: &&str| DateTime::parse_from_str(text, form).ok().filter(|time| has_year(&time.naive_utc()));
    DateTime::parse_from_rfc3339(text)
        .or(DateTime::parse_from_rfc2822(text))
        .ok()
        .or_else(|| forms.iter().find_map(read))
}

fn written_form(text: &str, zone: Tz, day_first: bool) -> Result<DateTime<Utc>, TimestampError> {
    // The anchor only gives two-digit years their century: 1970 to 2069, as POSIX and PostgreSQL do.
    const IN_2049: i64 = 2_500_000_000;
    let anchor = Anchor { at: DateTime::from_timestamp(IN_2049, 0).unwrap_or_default(), zone, day_first };
    let sentence = format!("as of {}", without_weekday_in_brackets(text.trim_end_matches('.')));
    let tokens = Tokens::new(&sentence);
    let reading = Reading::new(&tokens, anchor, Tense::Past, Tense::Past);
    let found = reading.as_ref().and_then(|reading| reading.items.first()).filter(|item| {
        let phrase = &item.phrase;
        phrase.tokens == (0..tokens.len()) && phrase.form == Form::Date && phrase.bound == Bound::Since
    });
    match found.and_then(|item| Some((item.phrase.relative, item.span?))) {
        Some((false, span)) if span.grain <= Unit::Day && span.days() <= 1 => Ok(span.period(zone).start),
        Some(_) => Err(TimestampError::Incomplete(text.to_owned())),
        None => Err(TimestampError::Unrecognised(text.to_owned())),
    }
}

/// "2023/05/20 (Sat) 02:21" without its "(Sat)".
fn without_weekday_in_brackets(text: &str) -> String {
    let parts = text.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    match parts {
        Some((before, (inside, after))) if inside.parse::<chrono::Weekday>().is_ok() => format!("{before} {after}"),
        _ => text.to_owned(),
    }
}
