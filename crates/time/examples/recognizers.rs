//! Scores the date and daterange results of a Microsoft Recognizers-Text `DateTimeModel.json`.
//!
//! Usage: `recognizers FILE [--misses]`; the flag lists the misses among the even-numbered specs.
//!
//! A result is exact if it matches any resolution that the spec lists (it gives a past and a future one for "Friday").
//! The specs end "3 to 12 May" on the 12th but "May" on 1 June, so an end may be our last day or the day after.

use std::error::Error;

use chrono::{DateTime, Months, NaiveDate, NaiveDateTime, TimeDelta, Utc};
use memory_time::{Anchor, Bound, Mention, Tense, date_statement};
use serde_json::Value;

/// A first and a last day, either of which may be open.
type Days = (Option<NaiveDate>, Option<NaiveDate>);

#[derive(Default)]
struct Tally {
    exact: usize,
    unresolved: usize,
    wrong: usize,
    /// Of the wrong: the spec ends "2014 to 2018" as 2018 begins, and we as it ends.
    last_unit_included: usize,
}

impl Tally {
    /// Returns whether the answer was exact.
    fn add(&mut self, answer: Days, expected: &[&Value]) -> bool {
        let is_exact = expected.iter().any(|resolution| matches(answer, resolution));
        match answer {
            _ if is_exact => self.exact += 1,
            (None, None) => self.unresolved += 1,
            _ => self.wrong += 1,
        }
        self.last_unit_included += usize::from(!is_exact && expected.iter().any(|r| includes_last_unit(answer, r)));
        is_exact
    }

    fn print(&self, name: &str) {
        let Self { exact, unresolved, wrong, last_unit_included } = *self;
        let total = exact + unresolved + wrong;
        let share = 100.0 * exact as f64 / total as f64;
        println!("{name}: {exact} of {total} exact ({share:.1}%), {unresolved} unresolved, {wrong} wrong");
        println!("    {last_unit_included} of the wrong only include the range's last month, quarter or year");
    }
}

fn day(resolution: &Value, field: &str) -> Option<NaiveDate> {
    resolution[field].as_str()?.parse().ok()
}

fn matches((first, last): Days, resolution: &Value) -> bool {
    if let Some(value) = day(resolution, "value") {
        return first == Some(value);
    }
    let end = day(resolution, "end");
    first == day(resolution, "start") && (last == end || last.and_then(|last| last.succ_opt()) == end)
}

fn includes_last_unit((first, last): Days, resolution: &Value) -> bool {
    let ends_after = |months| day(resolution, "end").and_then(|end| (end + Months::new(months)).pred_opt());
    first.is_some() && last.is_some() && first == day(resolution, "start") && [1, 3, 12].map(ends_after).contains(&last)
}

/// The resolutions that name a day; the specs leave seasons and fiscal years unresolved.
fn resolutions(result: &Value) -> Vec<&Value> {
    let is_wanted = matches!(result["TypeName"].as_str(), Some("datetimeV2.date" | "datetimeV2.daterange"));
    let values = result["Resolution"]["values"].as_array().filter(|_| is_wanted).into_iter().flatten();
    values.filter(|value| ["value", "start", "end"].iter().any(|field| day(value, field).is_some())).collect()
}

fn days_of(mention: &Mention) -> Days {
    let Some(period) = mention.period else { return (None, None) };
    let at = |time: DateTime<Utc>| Some(time.date_naive());
    let before = |time| at(time - TimeDelta::microseconds(1));
    match mention.bound {
        Bound::Within => (at(period.start), before(period.end)),
        Bound::Since => (at(period.start), None),
        Bound::After => (at(period.end), None),
        Bound::Until => (None, before(period.end)),
        Bound::Before => (None, before(period.start)),
    }
}

fn overlaps(mention: &Mention, text: &str, result: &Value) -> bool {
    let chars = |bytes| text[..bytes].chars().count() as u64;
    Some(chars(mention.span.start)) <= result["End"].as_u64()
        && Some(chars(mention.span.end)) > result["Start"].as_u64()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: recognizers FILE [--misses]")?;
    let show_misses = std::env::args().any(|argument| argument == "--misses");
    let specs: Vec<Value> = serde_json::from_str(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?;
    for (parity, half) in ["even", "odd"].into_iter().enumerate() {
        let (mut by_text, mut by_phrase) = (Tally::default(), Tally::default());
        for spec in specs.iter().skip(parity).step_by(2) {
            let (Some(text), Some(said)) = (spec["Input"].as_str(), spec["Context"]["ReferenceDateTime"].as_str())
            else {
                continue;
            };
            let at = NaiveDateTime::parse_and_remainder(said, "%Y-%m-%dT%H:%M:%S")?.0.and_utc();
            let dating = date_statement(text, Anchor { at, zone: chrono_tz::UTC, day_first: false }, Tense::Unknown);
            let results = spec["Results"].as_array().map_or(&[][..], Vec::as_slice);
            let mut all_exact = true;
            for result in results.iter().filter(|result| !resolutions(result).is_empty()) {
                let mention = dating.mentions.iter().find(|m| m.period.is_some() && overlaps(m, text, result));
                all_exact &= by_phrase.add(mention.map_or((None, None), days_of), &resolutions(result));
            }
            let expected: Vec<_> = results.iter().flat_map(resolutions).collect();
            let event = (dating.event_at.map(|at| at.date_naive()), dating.event_until.map(|at| at.date_naive()));
            all_exact &= expected.is_empty() || by_text.add(event, &expected);
            if show_misses && parity == 0 && !all_exact {
                let found: Vec<_> = dating.mentions.iter().map(|m| (&text[m.span.clone()], &m.label)).collect();
                let wanted: Vec<_> =
                    expected.iter().map(|r| (day(r, "value").or(day(r, "start")), day(r, "end"))).collect();
                println!("{said} {text}\n    found {found:?}\n    wanted {wanted:?}");
            }
        }
        by_text.print(&format!("{half} specs, event_at and event_until of each text"));
        by_phrase.print(&format!("{half} specs, each phrase"));
    }
    Ok(())
}
