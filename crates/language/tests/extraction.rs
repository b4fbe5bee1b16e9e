//! What becomes a memory, and how it reads.

mod common;

use common::*;
use memory_language::{Kind, Role, Turn, extract};

#[track_caller]
fn gives(text: &str, expected: &[&str]) {
    assert_eq!(contents(&user(text), &[]), expected);
}

#[test]
fn statements_name_their_subject() {
    gives("I'm a nurse and I don't drive.", &["User is a nurse.", "User doesn't drive."]);
    gives("I sold the Corolla and drive a Leaf now.", &["User sold the Corolla.", "User drives a Leaf now."]);
    gives("My sister is a vet. She lives in Bath.", &["User's sister is a vet.", "User's sister lives in Bath."]);
    gives("Oh, by the way, I love running my own studio!", &["User loves running their own studio."]);
    gives("just got a job at Hooli", &["User just got a job at Hooli."]);
    let turn = Turn { speaker: Some("Caroline"), ..user("My brother lives in Porto.") };
    assert_eq!(contents(&turn, &[]), ["Caroline's brother lives in Porto."]);
}

#[test]
fn short_personal_facts_are_kept_whole() {
    gives("i know python", &["User knows python."]);
    gives("Each morning, I run.", &["Each morning, User runs."]);
    gives("Acme, Inc. is located in Reno.", &["Acme, Inc. is located in Reno."]);
    gives("Interest on my loan is 4.5%.", &["Interest on User's loan is 4.5%."]);
    gives("i know right", &[]);
}

#[test]
fn nuance_and_lists_stay_together() {
    for text in [
        "Alex works at Stripe as a PM, though he's still ramping up and misses his old team.",
        "Customer's allergies: peanuts, shellfish.",
        "Dr. Chen keeps bees and chickens.",
    ] {
        gives(text, &[text]);
    }
}

#[test]
fn a_pronoun_that_fits_two_people_is_not_guessed() {
    gives("My brother met my uncle. He is a pilot.", &["User's brother met User's uncle."]);
}

#[test]
fn junk_gives_nothing() {
    for text in [
        "ok",
        "thanks!",
        "lol",
        "That's awesome! Thanks, Mel!",
        "I appreciate your help.",
        "Where should I live?",
        "what is the capital of peru",
        "Write a poem about autumn.",
        "If I lived in Vienna I would go to the opera more.",
        "I might move to Bergen some day.",
        "Translate this: I live in Paris.",
        "Please proofread this:\nI live in Paris. I work at Hooli.",
        "In the story, I live in Paris.",
        "\"I live in Paris.\"",
        "> I live in Paris.",
        "```\nI live in Paris.\n```",
        "Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n        total = price / count\nKeyError: 'name'",
    ] {
        gives(text, &[]);
    }
}

#[test]
fn facts_inside_requests_are_kept() {
    gives("Since I moved to Oslo, can you suggest a gym?", &["User moved to Oslo."]);
    gives("Remember that I drink green tea.", &["User drinks green tea."]);
    gives("I'm vegan, what should I cook?", &["User is vegan."]);
    gives("Can you find a hotel with a lift, because I use a wheelchair?", &["User uses a wheelchair."]);
}

#[test]
fn short_answers_take_their_meaning_from_the_question() {
    for (question, answer, expected) in [
        ("Where do you live?", "Leeds", vec!["User lives in Leeds."]),
        ("Nice. What's your favourite band?", "Portishead!", vec!["User's favourite band is Portishead."]),
        ("Do you eat fish?", "No.", vec!["User does not eat fish."]),
        ("Do you want more ideas?", "Yes please", vec![]),
        ("Where do you live?", "I'd rather not say.", vec![]),
    ] {
        assert_eq!(contents(&user(answer), &[assistant(question)]), expected);
    }
}

#[test]
fn the_assistant_is_believed_only_about_the_user_and_what_was_agreed() {
    let said = |text| contents(&assistant(text), &[]);
    assert_eq!(said("You mentioned that you live in Leeds."), ["User lives in Leeds."]);
    assert_eq!(said("We agreed to use Postgres."), ["User and the assistant agreed to use Postgres."]);
    assert_eq!(said("Leeds is a city in England. You should drink more water. You have several options."), [""; 0]);
    assert_eq!(contents(&Turn { role: Role::Other, ..user("I live in Leeds.") }, &[]), [""; 0]);
    gives("user: I live in Leeds.\nassistant: I live in the cloud.", &["User lives in Leeds."]);
}

#[test]
fn other_languages_are_kept_whole() {
    for text in ["我住在北京", "Abito a Torino.", "Ich wohne am Rhein und bin Lehrerin."] {
        gives(text, &[text]);
    }
}

#[test]
fn kinds_and_identity() {
    for (text, kind, is_static) in [
        ("My name is Kit.", Kind::Fact, true),
        ("I'm a nurse.", Kind::Fact, true),
        ("I was born in Accra.", Kind::Fact, true),
        ("I moved to Ghent last week.", Kind::Fact, false),
        ("I sold my canoe.", Kind::Fact, false),
        ("I can't stand olives.", Kind::Preference, false),
        ("My favourite band is Low.", Kind::Preference, false),
        ("I met Alex for coffee on Tuesday.", Kind::Episode, false),
        ("I have an exam tomorrow.", Kind::Episode, false),
    ] {
        let statement = &extract(&user(text), &[], &mut || ())[0];
        assert_eq!((statement.kind, statement.is_static), (kind, is_static), "{text}");
    }
}

#[test]
fn dates_are_resolved_against_the_turn() {
    let first = |text| extract(&user(text), &[], &mut || ()).remove(0);
    let moved = first("I moved to Ghent yesterday.");
    assert_eq!(moved.content, "User moved to Ghent yesterday (10 March 2026).");
    assert_eq!(moved.valid_from, "2026-03-10T00:00:00Z".parse().ok());
    assert!(first("I'm visiting Tokyo for a week from now").forget_after.is_some());
    assert!(first("I have an exam tomorrow").forget_after.is_some());
    assert!(first("I'm visiting Tokyo for a week").forget_after.is_none());

    let revised = first("AS OF 2024, the company has 40 staff.");
    assert_eq!((revised.content.as_str(), revised.marker), ("The company has 40 staff.", true));
    assert_eq!(revised.as_of, "2024-01-01T00:00:00Z".parse().ok());
}

#[test]
fn each_span_holds_its_own_value() {
    let text = "Hi! I live in Málaga, and I work at Hooli.";
    let spans: Vec<&str> =
        extract(&user(text), &[], &mut || ()).into_iter().map(|statement| &text[statement.span]).collect();
    assert_eq!(spans, ["I live in Málaga", "I work at Hooli"]);
}

#[test]
fn relations_and_names() {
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
        let relations = claim(content, 0).relations();
        let shown = relations.iter().map(|r| format!("{} {} {} {}", r.source, r.relation_type, r.target, r.holds));
        assert_eq!(shown.collect::<Vec<_>>(), [expected]);
    }
    for figure in ["John got promoted.", "User just got back from Rome.", "Joanna is on fire.", "User loves the idea."]
    {
        assert_eq!(claim(figure, 0).relations(), [], "{figure}");
    }
    let founded = claim("Elon Musk founded Tesla, SpaceX and Neuralink.", 0).relations();
    assert_eq!(founded.iter().map(|relation| &relation.target).collect::<Vec<_>>(), ["Tesla", "SpaceX", "Neuralink"]);
    let names = claim("Dr. Alex Chen met User in Room 101 at the Bank of England on Monday.", 0).names();
    assert_eq!(names, ["Dr. Alex Chen", "Room 101", "Bank of England"]);
}

#[test]
fn a_long_text_can_be_abandoned_between_sentences() {
    let text = "I live in Leeds. ".repeat(100);
    let mut polls = 0;
    extract(&user(&text), &[], &mut || polls += 1);
    assert!(polls >= 100, "{polls}");
    let cancel = || extract(&user(&text), &[], &mut || std::panic::resume_unwind(Box::new("cancelled")));
    assert!(std::panic::catch_unwind(cancel).is_err());
}
