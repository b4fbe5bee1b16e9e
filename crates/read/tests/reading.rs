//! The reader on the real models. What it makes of particular messages is tested through SQL.

use std::path::PathBuf;

use memory_language::{Role, Turn};
use memory_read::{Language, Models, read};
use memory_time::Anchor;

fn models() -> Models {
    Models::new(&PathBuf::from(
        std::env::var_os("MEMORY_MODEL_DIR").expect("set MEMORY_MODEL_DIR to the models' folder"),
    ))
}

fn user(text: &str) -> Turn<'_> {
    let anchor = Anchor { at: "2026-03-11T10:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: true };
    Turn { text, role: Role::User, speaker: None, anchor }
}

#[test]
fn each_text_goes_to_the_model_for_its_language() {
    let models = models();
    for text in [
        "I use zsh.",
        "Test runner: Vitest",
        "I live in São Paulo with Józef",
        "moved to york lol",
        "My fiancé runs a café.",
    ] {
        assert_eq!(models.language_of(text).unwrap(), Language::English, "{text}");
    }
    for text in [
        "Me mudé a Valencia.",
        "Ich wohne in Berlin.",
        "Я живу в Казани",
        "我用 PostgreSQL 做数据库",
        "Abito a Torino da tre anni.",
    ] {
        assert_eq!(models.language_of(text).unwrap(), Language::Other, "{text}");
    }
}

#[test]
fn spans_are_whole_characters_in_order_and_hold_their_own_words() {
    let pieces = [
        "I live in Málaga",
        "I'm allergic to nuts, eggs and fish",
        "my sister is a vet",
        "我住在北京",
        "never push to main",
        ". ",
        ". ",
        ", and ",
        "\n",
        "\n\n- ",
        "? ",
        "🙂",
        "\"",
        "e\u{301}",
        "\u{feff}",
        "```",
        "UPDATE: ",
        "(",
        " ",
        "ｆｕｌｌ",
    ];
    let (models, mut rng, mut found) = (models(), fastrand::Rng::with_seed(1), 0);
    for round in 0..120 {
        let text: String =
            (0..rng.usize(1..if round % 20 == 0 { 150 } else { 10 })).map(|_| rng.choice(pieces).unwrap()).collect();
        let statements = read(&models, &user(&text), &[], &mut || ()).unwrap().statements;
        assert!(statements.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{text:?}");
        for statement in statements {
            let said = &text[statement.span];
            assert!(
                memory_text::has_words(said) && (!said.contains("Málaga") || statement.content.contains("Málaga")),
                "{text:?}"
            );
            found += 1;
        }
    }
    assert!(found > 50, "{found}");
}

#[test]
fn a_long_message_is_read_to_its_end() {
    let text = format!("{}I am allergic to penicillin.", "I work at Hooli. How was your day? ".repeat(60));
    let statements = read(&models(), &user(&text), &[], &mut || ()).unwrap().statements;
    assert_eq!(statements.last().unwrap().content, "User is allergic to penicillin.");
}

#[test]
fn endless_words_are_cut_and_reading_can_be_abandoned() {
    let models = models();
    for piece in ["I like tea and ", "a", "( ", "\u{301}"] {
        let text = format!("I said {}", piece.repeat(400));
        let statements = read(&models, &user(&text), &[], &mut || ()).unwrap().statements;
        assert!(statements.iter().all(|statement| statement.span.len() <= 2048));
    }
    let cancel = || read(&models, &user("I live in Leeds."), &[], &mut || std::panic::resume_unwind(Box::new(())));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(cancel)).is_err());
}
