mod support;

use chrono::Datelike;
use memory_time::{Anchor, Tense, date_statement};

#[test]
fn the_labelled_cases_are_right() {
    let (_, failures) = support::score(include_str!("dates.tsv"));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_date_that_may_be_day_first_outlasts_both_readings() {
    let month = |zone| {
        let anchor = Anchor { zone, ..support::anchor() };
        date_statement("I have a scan on 04/10/2026.", anchor, Tense::Unknown).forget_after.map(|end| end.month())
    };
    assert_eq!([chrono_tz::UTC, chrono_tz::America::Chicago].map(month), [Some(10), Some(4)]);
}
