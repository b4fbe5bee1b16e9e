#![no_main]

use chrono::DateTime;
use memory_language::{Kind, Phraser, Role, Said, Turn, Weight, complete_answer, verbatim};
use memory_time::Anchor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    let (asked, text) = text.split_once('\t').unwrap_or(("Where do you live?", text));
    let at = DateTime::from_timestamp(1_774_746_000, 0).unwrap();
    let anchor = Anchor { at, zone: chrono_tz::Europe::London, day_first: true };
    let role = if bytes.len() % 4 == 0 { Role::Assistant } else { Role::User };
    let turn = Turn { text, role, speaker: (bytes.len() % 3 == 0).then_some("Ada"), anchor };

    let whole = verbatim(&turn, Kind::Fact, Weight::Ordinary);
    let mut phraser = Phraser::new(&turn, &[Turn { text: asked, role: Role::User, ..turn }]);
    for span in memory_text::sentence_spans(text) {
        let (words, kind, weight) = (&text[span.clone()], Kind::Fact, Weight::Ordinary);
        let statement = phraser.phrase(Said { words, span, kind, weight, leans: false, is_english: true });
        assert!(text.get(statement.span).is_some());
        _ = statement.claim.clash(&whole.claim);
    }
    _ = complete_answer(asked, text);
});
