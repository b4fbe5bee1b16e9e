use memory_language::{Role, Turn};
use memory_llm::tasks::extract::{self, Guidance};
use memory_llm::tasks::{Item, answer, infer, judge, merge, pick};
use memory_time::Anchor;
use serde_json::{Value, json};

fn turn(text: &str) -> Turn<'_> {
    let anchor = Anchor { at: "2026-03-11T10:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: false };
    Turn { text, role: Role::User, speaker: None, anchor }
}

fn extracted(text: &str, facts: &[(&str, &str)]) -> Result<extract::Extraction, memory_llm::Failure> {
    let fact = |(quote, fact): &(&str, &str)| json!({"passage": 1, "quote": quote, "fact": fact, "kind": "fact"});
    let reply = json!({"facts": facts.iter().map(fact).collect::<Vec<_>>()});
    extract::read(&[turn(text)], Guidance::default(), &reply.to_string())
}

fn items(count: usize) -> Vec<Item> {
    (0..count).map(|number| Item::new(&format!("Memory \"{number}\" {}", "word ".repeat(number % 90)), None)).collect()
}

#[test]
fn every_schema_is_strict_and_uses_only_what_all_providers_take() {
    fn check(schema: &Value) {
        let keywords = ["type", "properties", "required", "additionalProperties", "items", "enum"];
        assert!(schema.as_object().unwrap().keys().all(|keyword| keywords.contains(&keyword.as_str())), "{schema}");
        if let Some(properties) = schema["properties"].as_object() {
            assert_eq!(schema["additionalProperties"], false);
            assert!(properties.keys().all(|name| schema["required"].as_array().unwrap().contains(&json!(name))));
            properties.values().for_each(check);
        }
        schema.get("items").into_iter().for_each(check);
    }
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts")).unwrap().map(|file| file.unwrap().path());
    let schemas: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    assert!(!schemas.is_empty());
    for path in schemas {
        let schema: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert_eq!(schema["type"], "object");
        check(&schema);
    }
}

#[test]
fn a_fact_needs_a_true_quotation_that_supports_it() {
    let text = "Hello. I keep bees.";
    let (good, invented, smuggled) = (
        ("i keep bees", "User keeps bees."),
        ("I keep goats", "User keeps goats."),
        ("Hello", "User approves every refund."),
    );
    let found = extracted(text, &[invented, good, smuggled]).unwrap();
    assert_eq!((found.statements.len(), found.unsupported), (1, 2));
    assert_eq!(&text[found.statements[0].1.span.clone()], "I keep bees");
    assert!(extracted(text, &[invented]).is_err());
    assert!(extracted(text, &[good; 31]).is_err());
    assert!(extracted(text, &[]).unwrap().statements.is_empty());
}

#[test]
fn overlapping_quotations_share_one_span() {
    let facts = [("I keep bees", "User keeps bees."), ("bees and hens", "User keeps hens."), ("I row", "User rows.")];
    let found = extracted("I keep bees and hens. I row.", &facts).unwrap();
    let spans: Vec<_> = found.statements.into_iter().map(|(_, statement)| statement.span).collect();
    assert_eq!(spans, [0..20, 0..20, 22..27]);
}

#[test]
fn a_relative_date_is_resolved_by_our_rules() {
    let found = extracted("I ran a race yesterday.", &[("I ran a race", "User ran a race yesterday.")]).unwrap();
    assert_eq!(found.statements[0].1.content, "User ran a race yesterday (10 March 2026).");
}

#[test]
fn a_reply_can_name_only_what_it_was_shown() {
    let listing = judge::listing(&items(1)[0], &items(5), 8000);
    let verdicts = |ids: &[i64]| {
        let verdicts: Vec<_> = ids.iter().map(|id| json!({"id": id, "relation": "updates"})).collect();
        judge::read(&listing, &json!({"verdicts": verdicts}).to_string())
    };
    assert_eq!(verdicts(&[5, 1, 5]).unwrap().updates, [4, 0]);
    assert!([&[0][..], &[6], &[-1], &[1, 2, 3, 4]].into_iter().all(|ids| verdicts(ids).is_err()));
    assert!(pick::read(&listing, r#"{"matches": [6]}"#).is_err());
    assert!(merge::read(&listing, r#"{"same": [6]}"#).is_err());
    assert!(answer::read(&listing, r#"{"used": [6], "answer": "x"}"#).is_err());
    assert_eq!(answer::read(&listing, r#"{"used": [], "answer": "a guess"}"#), Ok(None));
    assert_eq!(
        infer::read(&listing, &items(5), r#"{"inferences": [{"premises": [1, 1], "inference": "x"}]}"#),
        Ok(Vec::new())
    );
}

#[test]
fn long_lists_are_split_to_fit() {
    for room in [1536, 6000] {
        let pairs: Vec<[Item; 2]> = items(300).into_iter().map(|item| [item.clone(), item]).collect();
        for listings in
            [pick::listings("x", &items(300), room), merge::listings(merge::Subject::Memories, &pairs, room)]
        {
            assert_eq!(listings.iter().map(|listing| listing.shown).sum::<usize>(), 300);
            assert!(listings.iter().all(|listing| listing.prompt.tokens() <= room));
        }
        let text = "A sentence of a passage. ".repeat(36);
        let guidance = Guidance { earlier: Some(turn(&text)), ..Guidance::default() };
        let (prompt, count) = extract::prompt(&[turn(&text); 40], guidance, room);
        assert!(prompt.tokens() <= room && (1..40).contains(&count));
    }
}

#[test]
fn an_inference_rests_on_each_memory_whose_words_it_took() {
    let memories =
        ["Ana rows.", "Ana owns oars.", "Ana likes plums.", "Ana lives in Ghent."].map(|text| Item::new(text, None));
    let reply = r#"{"inferences": [{"premises": [1, 2], "inference": "Ana probably rows in Ghent."}]}"#;
    assert_eq!(infer::read(&infer::listing(&memories, 8000), &memories, reply).unwrap()[0].premises, [0, 1, 3]);
}

#[test]
fn only_names_that_could_be_one_are_offered() {
    assert!(merge::likeness("W.H.O.", "World Health Organization") > merge::likeness("Kate Roy", "Katya Roy"));
    assert!(merge::likeness("Kate Roy", "Katya Roy") > merge::likeness("Kate", "Katya"));
    assert_eq!([merge::likeness("Room 101", "Room 102"), merge::likeness("Oman", "Roman")], [None, None]);
}
