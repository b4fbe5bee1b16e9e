//! Scores rows of `text, first_day, last_day, expires`, each said on Wednesday 11 March 2026 at 10:00 UTC.

use chrono::{NaiveDate, TimeDelta, TimeZone, Utc};
use memory_time::{Anchor, Tense, date_statement};

pub fn anchor() -> Anchor {
    Anchor { at: Utc.with_ymd_and_hms(2026, 3, 11, 10, 0, 0).unwrap(), zone: chrono_tz::UTC, day_first: false }
}

/// The number of rows, and a description of each that fails.
pub fn score(table: &str) -> (usize, Vec<String>) {
    let rows: Vec<_> = table.lines().skip(1).filter(|row| !row.is_empty()).collect();
    (rows.len(), rows.into_iter().filter_map(failure).collect())
}

fn failure(row: &str) -> Option<String> {
    let [text, first, last, expires] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("bad row: {row}") };
    let (first, last) = (first.parse::<NaiveDate>().ok(), last.parse::<NaiveDate>().ok());
    let dating = date_statement(text, anchor(), Tense::Unknown);
    let event_is_right = match (first, last) {
        (Some(first), Some(last)) => dating.event_at.is_some_and(|at| (first..=last).contains(&at.date_naive())),
        _ => true,
    };
    let expiry_is_right = match (expires, last, dating.forget_after) {
        ("yes", Some(last), Some(at)) => (last..=last + TimeDelta::days(1)).contains(&at.date_naive()),
        (expires, _, at) => expires == "no" && at.is_none(),
    };
    let got = format!("event_at {:?}, forget_after {:?}", dating.event_at, dating.forget_after);
    (!(event_is_right && expiry_is_right)).then(|| format!("{row} => {got}"))
}
