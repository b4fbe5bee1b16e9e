//! How marked words are worded, and what their claims hold.

use memory_language::{Kind, Phraser, Role, Said, Statement, Turn, Weight, analyse, complete_answer};
use memory_time::Anchor;

/// Wednesday 11 March 2026.
fn anchor() -> Anchor {
    Anchor { at: "2026-03-11T10:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: true }
}

fn user(text: &str) -> Turn<'_> {
    Turn { text, role: Role::User, speaker: None, anchor: anchor() }
}

/// Each sentence is taken for a statement.
fn phrased(turn: &Turn, earlier: &[Turn]) -> Vec<Statement> {
    let mut phraser = Phraser::new(turn, earlier);
    let phrase = |span: std::ops::Range<usize>| {
        let words = turn.text[span.clone()].trim_end_matches('.');
        phraser.phrase(Said { words, span, kind: Kind::Fact, weight: Weight::Ordinary, leans: false, is_english: true })
    };
    memory_text::sentence_spans(turn.text).map(phrase).collect()
}

fn last(turn: &Turn, earlier: &[Turn]) -> String {
    phrased(turn, earlier).pop().unwrap().content
}

#[test]
fn the_speaker_is_named_where_the_grammar_is_sure() {
    for (said, worded) in [
        ("I don´t like olives", "User doesn't like olives."),
        ("I love running my own studio", "User loves running their own studio."),
        ("Each morning, I run", "Each morning, User runs."),
        ("Interest on my loan is 4.5%", "Interest on User's loan is 4.5%."),
        ("I moved to Ghent yesterday", "User moved to Ghent yesterday (10 March 2026)."),
        ("Sarah said she's over red — black is her favorite now", "Sarah's favorite color is black now."),
    ] {
        assert_eq!(last(&user(said), &[]), worded);
    }
    let caroline = |text| last(&Turn { speaker: Some("Caroline"), ..user(text) }, &[]);
    assert_eq!(caroline("My brother lives in Porto"), "Caroline's brother lives in Porto.");
    assert_eq!(caroline("We build with Bazel"), "We build with Bazel (said by Caroline).");
    assert_eq!(last(&Turn { role: Role::Assistant, ..user("You live in Leeds") }, &[]), "User lives in Leeds.");
}

#[test]
fn otherwise_the_words_stay_as_they_are() {
    for said in
        ["We build with Bazel.", "No more leak.", "I deffo prefer tea.", "I LIVE IN LEEDS.", "Me mudé a Valencia."]
    {
        assert_eq!(last(&user(said), &[]), said);
    }
}

#[test]
fn a_pronoun_is_named_only_when_one_person_fits() {
    assert_eq!(last(&user("My sister is a vet. She lives in Bath."), &[]), "User's sister lives in Bath.");
    assert_eq!(last(&user("She lives in Bath."), &[user("My sister is a vet.")]), "User's sister lives in Bath.");
    for before in ["My brother met my uncle.", "Japan's off obviously", "Stripe is down."] {
        let statement = phrased(&user("He is a pilot."), &[user(before)]).remove(0);
        assert_eq!((statement.content.as_str(), statement.stands_alone), ("He is a pilot.", false), "{before}");
    }
}

#[test]
fn no_year_or_day_is_invented() {
    for said in ["I was born in May.", "Monday standups are held in the small room."] {
        let statement = phrased(&user(said), &[]).remove(0);
        assert_eq!((statement.event_at, statement.forget_after, statement.content.contains('(')), (None, None, false));
    }
    assert_eq!(last(&user("I moved in January"), &[]), "User moved in January.");
}

#[test]
fn a_marker_is_taken_off_and_dates_its_sentence() {
    let revised = phrased(&user("AS OF 2024, the company has 40 staff. It is hiring."), &[]);
    assert_eq!(revised[0].content, "The company has 40 staff.");
    assert_eq!((revised[0].as_of, revised[0].marker), ("2024-01-01T00:00:00Z".parse().ok(), true));
    assert!(!revised[1].marker);
}

#[test]
fn short_answers_take_their_meaning_from_the_question() {
    for (question, answer, expected) in [
        ("Where do you live?", "Leeds", Some("I live in Leeds.")),
        ("Nice. What's your favourite band?", "Portishead!", Some("My favourite band is Portishead.")),
        ("Do you eat fish?", "No.", Some("I do not eat fish.")),
        ("Do you want more ideas?", "Yes please", None),
        ("Where do you live?", "I'd rather not say.", None),
    ] {
        assert_eq!(complete_answer(question, answer).as_deref(), expected);
    }
}

#[test]
fn relations_and_names() {
    let claim = |content| analyse(content, None, anchor());
    for (content, expected) in [
        ("User lives in Leeds.", "User lives_in Leeds true"),
        ("I no longer work for Maersk.", "User works_at Maersk false"),
        ("Elon Musk is the CEO of Tesla.", "Elon Musk ceo_of Tesla true"),
        ("Tesla is headquartered in Austin.", "Tesla located_in Austin true"),
        ("Elon Musk founded SpaceX.", "Elon Musk founded SpaceX true"),
        ("User's manager is Dana.", "Dana manager_of User true"),
        ("User likes Python.", "User likes Python true"),
        ("Raj was born in Pune.", "Raj born_in Pune true"),
        ("Maria became the CEO of Globex.", "Maria ceo_of Globex true"),
        ("SpaceX is based in Hawthorne.", "SpaceX based_in Hawthorne true"),
    ] {
        let claim = claim(content);
        let shown =
            claim.relations().iter().map(|r| format!("{} {} {} {}", r.source, r.relation_type, r.target, r.holds));
        assert_eq!(shown.collect::<Vec<_>>(), [expected]);
    }
    for figure in ["John got promoted.", "User just got back from Rome.", "Joanna is on fire.", "User loves the idea."]
    {
        assert_eq!(claim(figure).relations(), [], "{figure}");
    }
    let met = claim("Dr. Alex Chen met User in Room 101 at the Bank of England on Monday.");
    assert_eq!(met.names(), ["Dr. Alex Chen", "Room 101", "Bank of England"]);
}

/// A stored memory is found again by the keys of its content, and a new saying seeks by those of its own parse.
#[test]
fn a_statement_has_the_keys_of_its_stored_content() {
    let mut rng = fastrand::Rng::with_seed(3);
    let subjects = ["I", "My sister", "The office", "Dana"];
    let predicates =
        ["moved to Ghent", "worked at Hooli", "visited Oslo yesterday", "sold the canoe", "hired Raj last week"];
    for _ in 0..200 {
        let text = format!("{} {}", rng.choice(subjects).unwrap(), rng.choice(predicates).unwrap());
        let speaker = rng.choice([None, Some("Will"), Some("Caroline")]).unwrap();
        let statement = phrased(&Turn { speaker, ..user(&text) }, &[]).remove(0);
        let stored = analyse(&statement.content, speaker, anchor());
        assert!(statement.claim.repeats(&stored), "{text} by {speaker:?}");
        assert_eq!(statement.claim.keys(&[]), stored.keys(&[]), "{text} by {speaker:?}");
    }
}

#[test]
fn any_words_can_be_worded() {
    let pieces: Vec<&str> = ", . ? ; : — ( ) \" ’s n't e\u{301} 北京 🙂 AS OF UPDATE: $ 3rd 9:30 İ if that and but it she you to not I I'm my \
        we live in Leeds sister is moved her favourite over yesterday May".split_whitespace().collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let text: String = (0..rng.usize(1..14))
            .map(|_| format!("{}{}", rng.choice(&pieces).unwrap(), &" "[..rng.usize(..8).min(1)]))
            .collect();
        let role = if rng.bool() { Role::Assistant } else { Role::User };
        for statement in phrased(&Turn { role, ..user(&text) }, &[user(&text)]) {
            let said = &text[statement.span];
            assert!(
                !said.contains("Leeds") || said.contains("over") || statement.content.contains("Leeds"),
                "{text:?}"
            );
        }
        complete_answer(&format!("Where do you {text}?"), &text);
    }
}
