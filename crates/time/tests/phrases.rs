//! What is recognised, how it is labelled, and the fields and queries built on it.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use memory_time::{
    Anchor, Bound, Form, Tense, TimestampError, date_statement, mentions, parse_timestamp, query_period,
};

fn utc(text: &str) -> DateTime<Utc> {
    text.parse().unwrap()
}

/// A Wednesday.
fn anchor() -> Anchor {
    Anchor { at: utc("2026-03-11T10:00:00Z"), zone: Tz::UTC, day_first: false }
}

fn labels(text: &str, anchor: Anchor) -> String {
    let dated = mentions(text, anchor, Tense::Unknown).into_iter().filter(|mention| mention.period.is_some());
    dated.map(|mention| mention.label).collect::<Vec<_>>().join("; ")
}

#[test]
fn phrases_get_their_labels() {
    let rows = include_str!("phrases.tsv").lines().skip(1).map(|row| row.split_once('\t').unwrap_or((row, "")));
    let mut failures = Vec::new();
    for (text, expected) in rows {
        for variant in [text.to_owned(), text.to_lowercase(), format!("\u{feff}{}\r\n", text.replace('\'', "’"))] {
            let got = labels(&variant, anchor());
            if got != expected {
                failures.push(format!("{variant}: {got:?}, not {expected:?}"));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_mention_covers_its_preposition() {
    let text = "Zoë’s away until 20 March, swims every Tuesday and stays for two weeks";
    let found: Vec<_> = mentions(text, anchor(), Tense::Present)
        .into_iter()
        .map(|m| (&text[m.span], m.bound, m.form, m.relative))
        .collect();
    let expected = [
        ("until 20 March", Bound::Until, Form::Date, true),
        ("every Tuesday", Bound::Within, Form::Recurrence, false),
        ("for two weeks", Bound::Within, Form::Duration, false),
    ];
    assert_eq!(found, expected);
    assert!(!mentions("on 3 March 2020", anchor(), Tense::Past)[0].relative);
}

#[test]
fn the_given_tense_picks_the_occurrence() {
    assert_eq!(mentions("on Monday", anchor(), Tense::Past)[0].label, "9 March 2026");
    assert_eq!(mentions("on Monday", anchor(), Tense::Future)[0].label, "16 March 2026");
}

#[test]
fn the_anchor_gives_the_order_of_numbers_and_the_hemisphere() {
    assert_eq!(labels("01/02/2024", anchor()), "2 January 2024");
    assert_eq!(labels("01/02/2024", Anchor { day_first: true, ..anchor() }), "1 February 2024");
    assert_eq!(labels("next winter", Anchor { zone: Tz::Australia__Sydney, ..anchor() }), "June to August 2026");
}

#[test]
fn days_and_hours_survive_a_change_of_the_clocks() {
    let period = |text, at, zone| {
        let period = mentions(text, Anchor { at: utc(at), zone, day_first: false }, Tense::Future)[0].period.unwrap();
        (period.start, (period.end - period.start).num_minutes())
    };
    let york = Tz::America__New_York;
    assert_eq!(period("tomorrow", "2026-03-08T03:00:00Z", york), (utc("2026-03-08T05:00:00Z"), 23 * 60));
    assert_eq!(period("tomorrow at 2:30am", "2026-03-08T03:00:00Z", york), (utc("2026-03-08T07:30:00Z"), 1));
    assert_eq!(period("in two hours", "2026-11-01T04:30:00Z", york), (utc("2026-11-01T06:30:00Z"), 1));
    // Midnight itself is skipped here.
    assert_eq!(
        period("tomorrow", "2026-09-05T15:00:00Z", Tz::America__Santiago),
        (utc("2026-09-06T04:00:00Z"), 23 * 60)
    );
}

#[test]
fn a_statement_has_a_start_an_end_or_both() {
    let dates = |text| {
        let dating = date_statement(text, anchor(), Tense::Unknown);
        (dating.event_at, dating.event_until)
    };
    let (start, end) = (Some(utc("2026-02-01T00:00:00Z")), Some(utc("2026-02-28T23:59:59.999999Z")));
    assert_eq!(dates("I went to Petra last month"), (start, end));
    assert_eq!(dates("I have lived here since February"), (start, None));
    assert_eq!(dates("I worked there until February"), (None, end));
    assert_eq!(dates("Tomorrow I have a call at 3pm"), (Some(utc("2026-03-12T15:00:00Z")), None));
}

#[test]
fn queries_look_back_with_slack() {
    let asked = |query: &'static str| {
        let (period, span) = query_period(query, anchor())?;
        Some(format!("{}: {} {}", &query[span], period.start.date_naive(), period.end.date_naive()))
    };
    assert_eq!(asked("What did Sarah decide last week?").unwrap(), "last week: 2026-03-02 2026-03-09");
    assert_eq!(asked("trips in May").unwrap(), "in May: 2025-05-01 2025-06-01");
    assert_eq!(asked("What will I do in May?").unwrap(), "in May: 2026-05-01 2026-06-01");
    assert_eq!(asked("notes from last month").unwrap(), "from last month: 2026-02-01 2026-03-01");
    assert_eq!(asked("Who did I meet two weeks ago?").unwrap(), "two weeks ago: 2026-02-22 2026-03-01");
    assert_eq!(asked("jobs before June 2022").unwrap(), "before June 2022: 0001-01-01 2022-06-01");
    assert_eq!(asked("books since January").unwrap(), "since January: 2026-01-01 2026-03-12");
    assert_eq!(asked("What do I do on Mondays at 6pm?"), None);
}

#[test]
fn timestamps_are_read_as_people_and_programs_write_them() {
    let parse = |text| parse_timestamp(text, Tz::Europe__Paris, None);
    for text in [
        "2026-03-03T15:00:00Z",
        "2026-03-03 17:00:00+02",
        "2026-03-03 20:30:00.000+05:30",
        "2026-03-03 15:00:00 UTC",
        "2026-03-03T16:00",
        "\u{feff}2026-03-03 16:00\r\n",
        "Tue, 03 Mar 2026 15:00:00 GMT",
        "Tue Mar  3 16:00:00 2026",
        "March 3, 2026 4pm",
        "4:00 pm on 3 March, 2026",
        "2026/03/03 (Tue) 16:00",
        "03/03/2026 16:00",
        "1772550000",
        "1772550000000",
    ] {
        assert_eq!(parse(text), Ok(utc("2026-03-03T15:00:00Z")), "{text}");
    }
    for text in ["2026-03-13", "13 March 2026", "13/03/2026", "3/13/26", "13.03.2026", "20260313", "13-Mar-26"] {
        assert_eq!(parse(text), Ok(utc("2026-03-12T23:00:00Z")), "{text}");
    }
    assert_eq!(parse("2026/03/03 02:21"), Ok(utc("2026-03-03T01:21:00Z")));
    assert_eq!(parse("3 March 2026 2:21"), Ok(utc("2026-03-03T01:21:00Z")));
    assert_eq!(parse(" "), Err(TimestampError::Empty));
    assert!(matches!(parse("01/02/2024"), Err(TimestampError::Ambiguous(_))));
    for text in ["yesterday", "3 March", "March 2026", "2026"] {
        assert!(matches!(parse(text), Err(TimestampError::Incomplete(_))), "{text}");
    }
    for text in ["soon", "2026-02-30", "2026-13-01", "3 March 2026 maybe", "2026-03-03 25:00", "99999999999999999999"] {
        assert!(matches!(parse(text), Err(TimestampError::Unrecognised(_))), "{text}");
    }
}
