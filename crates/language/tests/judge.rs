//! What replaces what.

mod common;

use common::*;
use memory_language::{Options, Turn, Verdict, analyse, describe, judge};
use unicode_normalization::UnicodeNormalization;

fn holds(memories: &[Memory], message: usize, word: &str) -> bool {
    let has_word = |memory: &&Memory| memory.statement.content.to_lowercase().contains(&word.to_lowercase());
    memories.iter().filter(has_word).any(|memory| memory.current && memory.message == message)
}

/// The cases that come out wrong when both messages are passed through `saved`.
fn failures(saved: impl Fn(&str) -> String) -> Vec<String> {
    let wrong = |&[verdict, first, second, first_word, second_word]: &[&str; 5]| {
        let memories = remember(&[&saved(first), &saved(second)]);
        let stored = memories.iter().any(|memory| memory.message == 0);
        let second_holds = second_word.is_empty() || holds(&memories, 1, second_word);
        !stored || !second_holds || holds(&memories, 0, first_word) != (verdict == "keep")
    };
    cases().into_iter().filter(wrong).map(|case| case[..3].join(" | ")).collect()
}

#[test]
fn every_case_comes_out_as_labelled() {
    assert_eq!(failures(str::to_owned), [""; 0]);
}

#[test]
fn the_way_text_was_saved_changes_nothing() {
    let curled = |text: &str| format!("\u{feff}{}\r\n", text.replace('\'', "’").nfd());
    assert_eq!(failures(curled), [""; 0]);
    assert_eq!(failures(|text| text.trim_end_matches('.').to_lowercase()), [""; 0]);
    assert_eq!(current(&["I live in Malmö.", &"I live in Malmö".nfd().to_string()]), ["User lives in Malmö."]);
}

#[test]
fn only_the_last_of_three_employers_is_current() {
    assert_eq!(current(&["I work at Initech.", "I work at Globex.", "I work at Hooli."]), ["User works at Hooli."]);
}

#[test]
fn a_move_leaves_no_stale_home_behind() {
    assert_eq!(current(&["I live in Leeds.", "I moved to Leeds.", "I moved to Ghent."]), ["User moved to Ghent."]);
}

#[test]
fn a_new_favourite_does_not_keep_the_old_one_alive() {
    let said = ["Sarah's favorite color is red", "Sarah said she's over red — black is her favorite now"];
    assert_eq!(current(&said), ["Sarah's favorite color is black now."]);
}

#[test]
fn repeats_are_duplicates_unless_they_add_something() {
    let verdict = |older, newer| judge(&claim(older, 0), &claim(newer, 1));
    assert_eq!(verdict("User lives in Leeds.", "i still live in leeds"), Verdict::Duplicate);
    assert_eq!(verdict("My manager is Dana.", "Dana is my manager."), Verdict::Duplicate);
    assert_eq!(verdict("My favourite colour is red.", "User's favorite color is red."), Verdict::Duplicate);
    assert_eq!(verdict("我住在北京", "我住在北京"), Verdict::Duplicate);
    assert_eq!(verdict("I like green tea.", "I like green tea with honey."), Verdict::Extends);
    for (older, newer) in [
        ("I ran a race yesterday.", "I ran a race yesterday."),
        ("Ana reports to Bo.", "Bo reports to Ana."),
        ("I like C.", "I like C++."),
        ("I live in Leeds.", "I lived in Leeds."),
    ] {
        assert_ne!(verdict(older, newer), Verdict::Duplicate, "{newer}");
    }
}

#[test]
fn detail_about_a_job_extends_it() {
    let job = claim("Alex works at Stripe as a PM", 0);
    assert_eq!(judge(&job, &claim("Alex leads a team of 5 on payments infrastructure", 1)), Verdict::Extends);
    assert_eq!(judge(&job, &claim("Alex is allergic to cats", 1)), Verdict::Unrelated);
}

#[test]
fn the_reason_names_the_rule() {
    let verdict = judge(&claim("I live in Leeds.", 0), &claim("I moved to Ghent.", 1));
    assert_eq!(verdict, Verdict::Updates { reason: "a person has one home".into() });
}

#[test]
fn i_is_the_speaker() {
    let said = |content, speaker| analyse(content, Some(speaker), month(0), false, &Options::default());
    let home = said("I live in Leeds.", "Will");
    assert_eq!(judge(&home, &said("I live in York.", "Mel")), Verdict::Unrelated);
    assert!(matches!(judge(&home, &said("Will lives in York.", "Mel")), Verdict::Updates { .. }));
}

#[test]
fn users_can_declare_what_holds_one_value() {
    for (attribute, older, newer) in [
        ("sponsors", "Acme sponsors the rowing club.", "Acme sponsors the chess league."),
        ("hobby", "My hobby is pottery.", "My hobby is fencing."),
        ("volunteers at", "I volunteer at the zoo.", "I volunteer at the library."),
    ] {
        let updates = |options: &Options| {
            let [older, newer] = [older, newer].map(|content| analyse(content, None, month(0), false, options));
            matches!(judge(&older, &newer), Verdict::Updates { .. })
        };
        assert!(!updates(&Options::default()), "{attribute}");
        assert!(updates(&Options { single_valued: vec![attribute.into()] }), "{attribute}");
    }
}

#[test]
fn words_of_change_are_noticed() {
    for content in ["I live in Ghent now.", "I no longer eat nuts.", "I moved to Ghent."] {
        assert!(claim(content, 0).announces_change(), "{content}");
    }
    assert!(!claim("I live in Ghent.", 0).announces_change());
}

#[test]
fn a_marker_in_word_for_word_content_counts() {
    let correction = describe(&Turn { anchor: month(1), ..user("CORRECTION: I speak Dutch.") });
    assert!(correction.marker);
    let verdict = judge(&claim("I speak German.", 0), &claim(&correction.content, 1));
    assert!(matches!(verdict, Verdict::Updates { .. }));
}
