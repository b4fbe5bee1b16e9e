//! Seeded random texts, zones and anchors.

use chrono::{DateTime, Utc};
use chrono_tz::TZ_VARIANTS;
use fastrand::Rng;
use memory_time::{Anchor, Tense, date_statement, parse_timestamp, query_period};

const LISTS: [&str; 2] = [include_str!("../data/words.txt"), include_str!("../data/holidays.txt")];
const GLUE: &str =
    "the|of|in|for|from|to|and|at|on|ago|next|last|a|half|-|/|.|,|:|(|)|'|’s|ʼ|T|Q|é|e\u{301}|日|\u{feff}|\n|+";
const NUMBERS: &str = "0|00|1|2|5|12|13|29|31|59|99|1000|2026|2999|9999|20260312|99999999999999999999";

fn random_text(rng: &mut Rng, pools: &[Vec<&str>]) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(1..10) {
        let pool = &pools[rng.usize(..pools.len())];
        text += pool[rng.usize(..pool.len())];
        text += if rng.u8(..5) == 0 { "" } else { " " };
    }
    text
}

/// One of the example phrases, with some of its words replaced.
fn mutated_example(rng: &mut Rng, examples: &[&str], pools: &[Vec<&str>]) -> String {
    let words = examples[rng.usize(..examples.len())].split(' ').map(|word| {
        let pool = &pools[rng.usize(..pools.len())];
        if rng.u8(..4) == 0 { pool[rng.usize(..pool.len())] } else { word }
    });
    words.collect::<Vec<_>>().join(" ")
}

fn random_anchor(rng: &mut Rng) -> Anchor {
    let (year_1, year_10000) = (-62_135_596_800, 253_402_300_800);
    let seconds = match rng.u8(..8) {
        0 => year_1 + rng.i64(-100_000..40_000_000),
        1 => year_10000 - rng.i64(-100_000..40_000_000),
        2 => [DateTime::<Utc>::MIN_UTC, DateTime::<Utc>::MAX_UTC][rng.usize(..2)].timestamp(),
        _ => rng.i64(0..4_000_000_000),
    };
    let zone = TZ_VARIANTS[rng.usize(..TZ_VARIANTS.len())];
    Anchor { at: DateTime::from_timestamp(seconds, 0).unwrap(), zone, day_first: rng.bool() }
}

#[test]
fn any_text_gives_ordered_dates_and_never_panics() {
    let lines = LISTS.iter().flat_map(|list| list.lines()).filter(|line| !line.starts_with('#'));
    let phrases = lines.filter_map(|line| line.split_once(": ")).flat_map(|(_, phrases)| phrases.split(", "));
    let pools = [phrases.collect(), GLUE.split('|').collect(), NUMBERS.split('|').collect()];
    let rows = include_str!("phrases.tsv").lines().chain(include_str!("dates.tsv").lines());
    let examples: Vec<_> = rows.filter_map(|row| row.split('\t').next()).collect();
    let mut rng = Rng::with_seed(11);
    let mut dated = 0;
    for _ in 0..3000 {
        let text =
            if rng.bool() { random_text(&mut rng, &pools) } else { mutated_example(&mut rng, &examples, &pools) };
        let anchor = random_anchor(&mut rng);
        let tense = [Tense::Past, Tense::Present, Tense::Future, Tense::Unknown][rng.usize(..4)];
        let dating = date_statement(&text, anchor, tense);
        let mut read_to = 0;
        for mention in &dating.mentions {
            assert!(read_to <= mention.span.start && text.get(mention.span.clone()).is_some(), "{text:?}");
            assert!(mention.period.is_none_or(|period| period.start < period.end), "{text:?} {anchor:?}");
            read_to = mention.span.end;
        }
        if let (Some(at), Some(until)) = (dating.event_at, dating.event_until) {
            assert!(at <= until, "{text:?} {anchor:?}");
            dated += 1;
        }
        assert!(dating.forget_after.is_none_or(|end| end > anchor.at), "{text:?}");
        assert_eq!(dating, date_statement(&text.to_ascii_uppercase(), anchor, tense), "{text:?}");
        assert!(query_period(&text, anchor).is_none_or(|(period, _)| period.start < period.end), "{text:?}");
        assert_eq!(
            parse_timestamp(&text, anchor.zone, None).ok(),
            parse_timestamp(&format!(" {text}\r\n"), anchor.zone, None).ok()
        );
    }
    assert!(dated > 300, "only {dated} texts had a date");
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    let anchor = Anchor { at: DateTime::UNIX_EPOCH, zone: chrono_tz::UTC, day_first: false };
    for link in ["the day after ", "the end of ", "Monday ", "the first week of "] {
        let text = link.repeat(300) + "next year";
        assert!(date_statement(&text, anchor, Tense::Unknown).event_at.is_some(), "{link}");
    }
}
