//! Invariants over seeded random text.

mod common;

use common::*;
use memory_language::{Options, Role, Turn, Verdict, analyse, describe, extract, judge};
use memory_text::sentences;

const ODDITIES: [&str; 44] = [
    ",",
    ".",
    "?",
    "!",
    ";",
    ":",
    "-",
    "—",
    "(",
    ")",
    "\"",
    "“",
    "”",
    "'",
    "’s",
    "'s",
    "n't",
    "\n",
    "\r\n",
    "\u{feff}",
    "e\u{301}",
    "北京",
    "🙂",
    "```",
    "AS OF",
    "UPDATE:",
    "$",
    "3rd",
    "9:30",
    "5kg",
    "İ",
    "if",
    "that",
    "which",
    "and",
    "but",
    "it",
    "she",
    "you",
    "to",
    "not",
    "every",
    "speaking of",
    "call me",
];

/// Sentences from the cases, cut up, spliced and salted with awkward pieces.
fn scrambled(rng: &mut fastrand::Rng, sentences: &[&str]) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(1..5) {
        let words: Vec<&str> = sentences[rng.usize(..sentences.len())].split(' ').collect();
        let start = if rng.bool() { 0 } else { rng.usize(..words.len()) };
        for word in &words[start..rng.usize(start..=words.len())] {
            text.push_str(if rng.u8(..8) == 0 { ODDITIES[rng.usize(..ODDITIES.len())] } else { word });
            text.push_str(if rng.u8(..16) == 0 { "" } else { " " });
        }
    }
    text
}

#[test]
fn any_text_gives_valid_spans_and_verdicts_only_where_keys_meet() {
    let corpus: Vec<&str> = cases().iter().flat_map(|case| [case[1], case[2]]).collect();
    let rounds = std::env::var("ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(3);
    let options = Options { single_valued: vec!["plan".into(), "reports to".into(), String::new()] };
    let mut before = "Where do you live?".to_owned();
    for _ in 0..rounds {
        let text = scrambled(&mut rng, &corpus);
        let role = if rng.u8(..5) == 0 { Role::Assistant } else { Role::User };
        let turn = Turn { role, speaker: [None, Some("Will"), Some("Dr. Ana Ruiz")][rng.usize(..3)], ..user(&text) };
        let question =
            format!("{} {before}?", ["What", "Where do you", "How many", "Do you", "Are you"][rng.usize(..5)]);

        let statements = extract(&turn, &[user(&before), assistant(&question)], &mut || ());
        for spans in [statements.iter().map(|statement| statement.span.clone()).collect(), sentences(&text)] {
            assert!(spans.iter().all(|span| text.get(span.clone()).is_some_and(|said| !said.is_empty())), "{text:?}");
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        }
        assert_eq!(describe(&turn).content, text);

        let older = analyse(&before, None, month(0), false, &options);
        let newer = analyse(&text, turn.speaker, month(1), rng.bool(), &options);
        let meet = older.offers().iter().any(|key| newer.seeks().contains(key))
            || older.seeks().iter().any(|key| newer.offers().contains(key));
        assert!(meet || judge(&older, &newer) == Verdict::Unrelated, "{before:?} {text:?}");
        assert_eq!(judge(&newer, &newer), Verdict::Duplicate, "{text:?}");
        before = text;
    }
}

#[test]
fn endless_sentences_are_cut() {
    for piece in ["I like tea and ", "北", "a", "( ", "\" ", "my friend's ", ", 1", "so "] {
        let text = piece.repeat(3000);
        assert!(sentences(&text).iter().all(|span| span.len() <= 1500));
        assert!(extract(&user(&text), &[], &mut || ()).iter().all(|statement| statement.span.len() <= 1500));
    }
}
