//! Writes a span as a person would: "12 March 2026", "February 2026", "7 to 13 September 2026".

use chrono::{Datelike, NaiveDate, Timelike};

use crate::calendar::{Span, Unit};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

fn month(day: NaiveDate) -> &'static str {
    MONTHS[day.month0() as usize]
}

fn full(day: NaiveDate) -> String {
    format!("{} {} {}", day.day(), month(day), day.year())
}

pub(crate) fn label(span: &Span) -> String {
    let (first, last) = (span.first_day(), span.last_day());
    let (year, last_year) = (first.year(), last.year());
    if first == last {
        // "Three years ago" is counted to the day, but says no more than the year.
        return match span.grain {
            Unit::Minute => format!("{} at {:02}:{:02}", full(first), span.start.hour(), span.start.minute()),
            Unit::Month | Unit::Quarter | Unit::Half => format!("{} {year}", month(first)),
            Unit::Year | Unit::Decade | Unit::Century => year.to_string(),
            _ => full(first),
        };
    }
    let whole_months = first.day() == 1 && span.end.day() == 1 && span.end.date() != last;
    let whole_years = whole_months && first.month() == 1 && last.month() == 12;
    match (year == last_year, first.month() == last.month()) {
        (true, _) if whole_years => year.to_string(),
        _ if whole_years && span.grain == Unit::Decade && last_year - year == 9 => format!("the {year}s"),
        _ if whole_years => format!("{year} to {last_year}"),
        (true, true) if whole_months => format!("{} {year}", month(first)),
        (true, _) if whole_months => format!("{} to {} {year}", month(first), month(last)),
        _ if whole_months => format!("{} {year} to {} {last_year}", month(first), month(last)),
        (true, true) => format!("{} to {}", first.day(), full(last)),
        (true, _) => format!("{} {} to {}", first.day(), month(first), full(last)),
        _ => format!("{} to {}", full(first), full(last)),
    }
}
