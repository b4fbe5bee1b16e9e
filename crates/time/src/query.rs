//! The period that a search query asks about.

use std::ops::Range;

use chrono::TimeDelta;

use crate::calendar::{Span, Unit, date, midnight};
use crate::mention::Reading;
use crate::token::Tokens;
use crate::{Anchor, Bound, Form, Period, Tense};

/// The period that a query asks about, and the bytes of the phrase that names it.
///
/// A query looks back unless its words look ahead. An open end ("before June 2022") runs to the year 1 or 9999,
/// except that "since" a past date stops at the end of today.
pub fn query_period(query: &str, anchor: Anchor) -> Option<(Period, Range<usize>)> {
    let tokens = Tokens::new(query);
    let mut reading = Reading::new(&tokens, anchor, Tense::Unknown, Tense::Past)?;
    reading.items.retain(|item| item.cycle() != Some(Unit::Day));
    let (item, span) = reading.items.iter().find_map(|item| Some((item, item.span?)))?;
    let Period { start, end } = span.period(anchor.zone);
    let (dawn, doom) = (midnight(date(1, 1, 1)?).and_utc(), midnight(date(9999, 12, 31)?).and_utc());
    let tonight = Span::day(reading.grammar.now.date())?.period(anchor.zone).end;
    let (start, end) = match item.phrase.bound {
        Bound::Within if item.phrase.form == Form::Range => (start, end),
        Bound::Within => (start - slack(&span, &reading), end + slack(&span, &reading)),
        Bound::Since => (start, if start < anchor.at { tonight } else { doom }),
        Bound::After => (end, doom),
        Bound::Until => (dawn, end),
        Bound::Before => (dawn, start),
    };
    (start < end).then(|| (Period { start, end }, tokens.bytes(&item.phrase.tokens)))
}

/// "Two weeks ago" names one day, but is meant to within half a week.
fn slack(span: &Span, reading: &Reading) -> TimeDelta {
    let days_away = (span.first_day() - reading.grammar.now.date()).num_days().abs();
    match span.grain {
        Unit::Minute => TimeDelta::hours(1),
        _ if span.days() != 1 => TimeDelta::zero(),
        Unit::Week | Unit::Fortnight => TimeDelta::days(if days_away > 21 { 5 } else { 3 }),
        unit => TimeDelta::days(unit.months().map_or(0, |months| i64::from(months) * 15)),
    }
}
