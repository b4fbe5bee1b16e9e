use chrono::{TimeZone, Utc};
use memory_search::{Past, Version};
use memory_time::Anchor;

fn asked(query: &str) -> Option<Past> {
    let at = Utc.with_ymd_and_hms(2026, 9, 15, 12, 0, 0).unwrap();
    Past::of(query, Anchor { at, zone: chrono_tz::UTC, day_first: false })
}

#[test]
fn questions_about_now_see_nothing_that_was_replaced() {
    for query in [
        "Which card do I use to pay rent?",
        "Do I need prior authorization?",
        "Am I used to the dose yet?",
        "What was I supposed to take before bed?",
        "What was my last blood pressure reading?",
        "What was my doctor's first name?",
        "Who picks up the kids on Friday?",
        "dentist on Friday",
        "What should I do with my old laptop?",
        "I used to run. Which shoes are good?",
        "Was nehme ich vor dem Schlafen?",
        "私の名前は何ですか？",
        "睡觉之前我应该吃什么药？",
    ] {
        assert!(matches!(asked(query), None | Some(Past::Ended)), "{query}: {:?}", asked(query));
    }
}

#[test]
fn questions_about_the_past_say_which_version_they_want() {
    for (query, past) in [
        ("Who managed me before Sam?", Past::Before(vec!["sam".into()])),
        ("What's my old address?", Past::Earlier),
        ("previous address", Past::Earlier),
        ("Which cities have I lived in?", Past::AnyTime),
        ("What was my first car? Any idea?", Past::First),
        ("how has my dose changed", Past::Changes),
    ] {
        assert_eq!(asked(query), Some(past), "{query}");
    }
}

#[test]
fn any_text_chooses_only_versions_that_there_are() {
    let pieces =
        ["where ", "did ", "I ", "before ", "after ", "Ghent", "in March", "? ", ". ", "昔", "'s ", "how changed "];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let query: String = (0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()).collect();
        let version = |at: i64| Version { text: ["In Leeds.", "In Ghent."][at as usize % 2], from: at * 900_000_000 };
        let versions: Vec<Version> = (0..random.i64(1..5)).map(version).collect();
        let chosen = asked(&query).map(|past| past.choose(&versions)).unwrap_or_default();
        assert!(chosen.iter().all(|&place| place < versions.len()), "{query}");
    }
}
