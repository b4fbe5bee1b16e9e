#![no_main]

use chrono::DateTime;
use chrono_tz::TZ_VARIANTS;
use memory_time::{Anchor, Tense, date_statement, day_order, parse_timestamp, query_period, with_offset};

/// From the first day of the year 1 to the last of 9999.
const MOMENTS: [i64; 5] = [-62_135_596_800, 0, 1_709_164_800, 1_774_746_000, 253_402_300_799];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    let choice = bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>();
    let at = DateTime::from_timestamp(MOMENTS[choice % MOMENTS.len()], 0).unwrap();
    let anchor = Anchor { at, zone: TZ_VARIANTS[choice % TZ_VARIANTS.len()], day_first: choice % 2 == 0 };

    let (dating, mut read_to) = (date_statement(text, anchor, Tense::Unknown), 0);
    for mention in &dating.mentions {
        assert!(read_to <= mention.span.start && text.get(mention.span.clone()).is_some());
        assert!(mention.period.is_none_or(|period| period.start < period.end));
        read_to = mention.span.end;
    }
    assert!(dating.event_at.zip(dating.event_until).is_none_or(|(start, end)| start <= end));
    assert!(dating.forget_after.is_none_or(|end| end > at));
    assert!(query_period(text, anchor).is_none_or(|(period, span)| period.start < period.end && text.get(span).is_some()));
    _ = parse_timestamp(text, anchor.zone, day_order(text.lines()));
    _ = with_offset(text);
});
