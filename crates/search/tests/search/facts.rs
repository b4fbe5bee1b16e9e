//! Ranking and calibration with the real models, on one-line facts.

use std::path::PathBuf;
use std::sync::LazyLock;

use memory_embed::{EMBEDDER_FILE, Embedder, Embedding, RERANKER_FILE, Reranker};
use memory_search::ItemKind::{Chunk, Memory};
use memory_search::{Entry, Hit, ItemKind, Query, encode_tokens, search};

use crate::store::{MemoryStore, NOW, entry, query, store_of};

fn model(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MEMORY_MODEL_DIR").expect("set MEMORY_MODEL_DIR to the packed models' folder"))
        .join(file)
}

fn embed(text: &str) -> Embedding {
    static EMBEDDER: LazyLock<Embedder> = LazyLock::new(|| Embedder::open(&model(EMBEDDER_FILE)).unwrap());
    EMBEDDER.embed(&[text], &mut || {}).remove(0)
}

fn table(file: &str) -> Vec<Vec<&str>> {
    file.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect()).collect()
}

/// The texts as items said a day apart, in order.
fn store(kind: ItemKind, texts: &[&str]) -> MemoryStore {
    let embeddings: Vec<Embedding> = texts.iter().map(|text| embed(text)).collect();
    let item = |at: usize| Entry {
        vector: Some(&embeddings[at].vector),
        said_at: NOW - 86_400 * (texts.len() - at) as i64,
        ..entry(at as u32, kind, texts[at])
    };
    let mut store = store_of(&(0..texts.len()).map(item).collect::<Vec<_>>(), 16);
    for (ord, (_, tokens)) in &mut store.vectors {
        *tokens = encode_tokens(texts[*ord as usize], &embeddings[*ord as usize]);
    }
    store
}

fn ask_with(store: &mut MemoryStore, text: &str, reranker: Option<&Reranker>) -> Vec<Hit> {
    let embedding = embed(text);
    search(store, &Query { vector: Some(&embedding.vector), tokens: Some(&embedding), ..query(text) }, reranker)
        .unwrap()
}

fn ask(store: &mut MemoryStore, text: &str) -> Vec<Hit> {
    ask_with(store, text, None)
}

fn share(outcomes: &[bool]) -> f32 {
    outcomes.iter().filter(|&&outcome| outcome).count() as f32 / outcomes.len() as f32
}

#[test]
fn right_answers_come_first_and_scores_are_calibrated() {
    let (facts, unanswerable): (Vec<_>, Vec<_>) =
        table(include_str!("../facts.tsv")).into_iter().partition(|row| !row[0].is_empty());
    for (kind, column) in [(Memory, 0), (Chunk, 1)] {
        let mut store = store(kind, &facts.iter().map(|row| row[column]).collect::<Vec<_>>());
        let (mut first, mut passes, mut stays_low) = (vec![], vec![], vec![]);
        for (ord, row) in (0..).zip(&facts) {
            for hits in row[2..].iter().map(|question| ask(&mut store, question)) {
                first.push(hits[0].ord == ord);
                passes.push(hits.iter().any(|hit| hit.ord == ord && hit.score >= 0.6));
            }
        }
        stays_low.extend(
            unanswerable.iter().flat_map(|row| &row[2..]).map(|question| ask(&mut store, question)[0].score < 0.3),
        );
        let shares = [share(&first), share(&passes), share(&stays_low)];
        println!("{kind:?}: first, passing 0.6, and under 0.3 with no answer: {shares:.2?}");
        assert!(shares.iter().all(|&share| share >= 0.72), "{kind:?}: {shares:?}");
    }
}

#[test]
fn a_container_of_one_row_is_calibrated() {
    let mut store = store(Memory, &["User moved to Ghent last week"]);
    assert!(ask(&mut store, "where do I live?")[0].score >= 0.6);
    assert!(ask(&mut store, "what is my favourite colour?")[0].score < 0.3);
}

#[test]
fn my_own_fact_beats_a_relatives_and_a_strangers() {
    let texts = ["User moved to Ghent last week", "User's sister lives in Lisbon", "Tom lives in Oslo"];
    let mut store = store(Memory, &texts);
    for (ord, question) in (0..).zip(["where do I live?", "where does my sister live?", "where does Tom live?"]) {
        assert_eq!(ask(&mut store, question)[0].ord, ord, "{question}");
    }
}

#[test]
fn the_newer_of_two_answers_usually_comes_first() {
    let rows = table(include_str!("../updates.tsv"));
    let texts: Vec<&str> = [0, 1].iter().flat_map(|&column| rows.iter().map(move |row| row[column])).collect();
    let mut store = store(Memory, &texts);
    let newer: Vec<bool> =
        (rows.len() as u32..).zip(&rows).map(|(ord, row)| ask(&mut store, row[2])[0].ord == ord).collect();
    println!("newer first: {:.2}", share(&newer));
    assert!(share(&newer) >= 0.6, "{newer:?}");
}

#[test]
fn a_newer_lookalike_does_not_come_first() {
    for (question, texts) in [
        ("what is my favourite colour?", ["User's favourite colour is teal", "User's favourite film is Alien"]),
        ("when is Project Falcon due?", ["Project Falcon is due on 30 June", "Project Heron is due on 2 July"]),
        ("what is alice's phone number?", ["Alice's phone number is 555 0101", "Bob's phone number is 555 0199"]),
        ("what is my dog called?", ["User has a dog called Biscuit", "User now has a cat called Miso"]),
        ("where do I work?", ["User works at Siemens", "User works out on Mondays"]),
        ("where do I work?", ["User works at Siemens", "User likes working from cafes"]),
        ("where does Tom work?", ["Tom works at Siemens", "Tom's wife works at Bosch"]),
        (
            "where did I first keep my passport?",
            ["I keep my passport in the desk", "I keep my passport in the safe now"],
        ),
    ] {
        assert_eq!(ask(&mut store(Memory, &texts), question)[0].ord, 0, "{question}");
    }
}

#[test]
fn a_chunk_that_matched_the_meaning_of_hidden_words_is_dropped() {
    let mut store = store(Chunk, &["I own a ukulele and a banjo. The harbour looked wonderful at dusk."]);
    let row = store.visible.get_mut(&0).unwrap();
    (row.text, row.hidden) =
        ("[…] The harbour looked wonderful at dusk.".into(), vec!["I own a ukulele and a banjo.".into()]);
    assert!(ask(&mut store, "guitar").is_empty());
    assert_eq!(ask(&mut store, "sunset by the port").len(), 1);
}

#[test]
fn token_codes_of_a_long_text_stay_small() {
    let text = table(include_str!("../facts.tsv")).iter().map(|row| row[0]).collect::<Vec<_>>().join(". ");
    assert!((900..=1102).contains(&encode_tokens(&text, &embed(&text)).len()));
}

#[test]
fn the_reranker_favours_the_answer() {
    let reranker = Reranker::open(&model(RERANKER_FILE)).unwrap();
    let mut store = store(
        Chunk,
        &["The bridge opened in 1932.", "Is the bridge open? When will we see the bridge?", "I like tea."],
    );
    let hits = ask_with(&mut store, "when did the bridge open?", Some(&reranker));
    let points = |hit: &Hit| hit.signals.iter().find(|(name, _)| *name == "reranker").unwrap().1;
    assert_eq!(hits.iter().map(|hit| hit.ord).collect::<Vec<_>>(), [0, 1, 2]);
    assert!(points(&hits[0]) > points(&hits[1]));
}

#[test]
fn the_neighbour_of_an_answer_does_not_pass_for_one() {
    let texts = ["I live in Leeds.", "I own a canoe."];
    let embeddings = texts.map(embed);
    let turn = |at: usize| Entry {
        vector: Some(&embeddings[at].vector),
        document: Some(0),
        turn: at as u32,
        ..entry(at as u32, Chunk, texts[at])
    };
    let hits = ask(&mut store_of(&[turn(0), turn(1)], 2), "where do I live");
    assert!(hits[0].score >= 0.6 && hits[1].score < 0.3, "{hits:?}");
}
