//! The real models, against values computed from their f32 checkpoints.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;

use memory_embed::{EMBEDDER_FILE, Embedder, Embedding, Error, RERANKER_FILE, Reranker};
use serde_json::Value;

fn model(file: &str) -> PathBuf {
    let folder = std::env::var_os("MEMORY_MODEL_DIR").expect("set MEMORY_MODEL_DIR to the packed models' folder");
    PathBuf::from(folder).join(file)
}

fn embedder() -> Embedder {
    Embedder::open(&model(EMBEDDER_FILE)).unwrap()
}

fn embed(text: &str) -> Embedding {
    embedder().embed(&[text], &mut || ()).remove(0)
}

fn reference(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    all[kind].as_array().unwrap().clone()
}

fn texts<'a>(cases: &'a [Value], key: &str) -> Vec<&'a str> {
    cases.iter().map(|case| case[key].as_str().unwrap()).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

#[test]
fn vectors_are_close_to_the_reference() {
    let embedder = embedder();
    assert_eq!((embedder.name(), embedder.dimensions()), ("all-MiniLM-L6-v2", 384));
    for case in reference("embeddings") {
        let expected: Vec<f32> = serde_json::from_value(case["vector"].clone()).unwrap();
        let vector = embed(case["text"].as_str().unwrap()).vector;
        assert!((dot(&vector, &vector) - 1.0).abs() < 1e-5);
        assert!(dot(&vector, &expected) > 0.995, "{} for {}", dot(&vector, &expected), case["text"]);
    }
}

#[test]
fn logits_are_close_to_the_reference_and_the_same_in_any_batch() {
    let reranker = Reranker::open(&model(RERANKER_FILE)).unwrap();
    let cases = reference("logits");
    let (query, passages) = (texts(&cases, "query")[0], texts(&cases, "passage"));
    let logits = reranker.logits(query, &passages, &mut || ());
    assert_eq!(logits.len(), cases.len());
    for ((logit, case), passage) in logits.into_iter().zip(&cases).zip(passages) {
        assert!((f64::from(logit) - case["logit"].as_f64().unwrap()).abs() < 0.2, "{logit} for {case}");
        assert_eq!(reranker.logits(query, &[passage], &mut || ()), [logit]);
    }
}

#[test]
fn the_longer_text_of_a_pair_is_cut_first() {
    let reranker = Reranker::open(&model(RERANKER_FILE)).unwrap();
    let logit =
        |query: usize, passage: usize| reranker.logits(&"tea ".repeat(query), &[&"rain ".repeat(passage)], &mut || ());
    assert_eq!(logit(600, 600), logit(254, 255));
    assert_eq!(logit(600, 9), logit(500, 9));
    assert_ne!(logit(600, 9), logit(499, 9));
}

#[test]
fn a_text_gives_the_same_bits_in_any_batch() {
    let (embedder, cases) = (embedder(), reference("embeddings"));
    let mut texts: Vec<_> = texts(&cases, "text").into_iter().map(|text| (text, embed(text))).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..4 {
        rng.shuffle(&mut texts);
        let (batch, alone): (Vec<&str>, Vec<Embedding>) = texts.iter().cloned().unzip();
        assert!(embedder.embed(&batch, &mut || ()) == alone);
    }
    assert!(embedder.embed(&[], &mut || ()).is_empty());
}

#[test]
fn each_token_has_a_span_and_a_unit_vector() {
    let text = "Cafe\u{301} unaffable, 北京";
    let Embedding { tokens, spans, .. } = embed(text);
    let pieces: Vec<&str> = spans.into_iter().map(|span| &text[span]).collect();
    assert_eq!(pieces, ["Cafe\u{301}", "una", "ffa", "ble", ",", "北", "京"]);
    assert_eq!(tokens.len(), pieces.len() * 384);
    assert!(tokens.chunks(384).all(|token| (dot(token, token) - 1.0).abs() < 1e-5));

    let (first, second) = (embed("the violin is old").tokens, embed("she tuned a violin").tokens);
    let similarity = |token: usize| dot(&first[384..2 * 384], &second[token * 384..][..384]);
    assert!((0..3).all(|other| similarity(other) < similarity(3)));
}

#[test]
fn text_as_people_save_it_equals_clean_text() {
    assert_eq!(embed("\u{feff}Cafe\u{301}\r\nat  noon").vector, embed("café at noon").vector);
}

#[test]
fn huge_input_is_cut() {
    assert!(embed(&"word ".repeat(2_000_000)) == embed(&"word ".repeat(254)));
    assert_eq!(embed(&"é".repeat(2_000_000)).spans.len(), 1);
}

#[test]
fn unwinding_from_poll_leaves_the_model_usable() {
    let mut embedder = Embedder::open(&model(EMBEDDER_FILE)).unwrap();
    let mut polls = 0;
    let before = embedder.embed(&["a short text"], &mut || polls += 1);
    assert_eq!(polls, 6);
    let mut cancel = || {
        polls -= 1;
        if polls == 2 {
            resume_unwind(Box::new("cancelled"));
        }
    };
    assert!(catch_unwind(AssertUnwindSafe(|| embedder.embed(&["another text"], &mut cancel))).is_err());
    embedder.make_resident();
    assert!(embedder.embed(&["a short text"], &mut || ()) == before);
}

#[test]
fn one_kind_of_model_is_not_taken_for_the_other() {
    fn is_damaged<Model: Send + Sync>(opened: Result<Model, Error>) -> bool {
        matches!(opened, Err(Error::Damaged { .. }))
    }
    assert!(is_damaged(Embedder::open(&model(RERANKER_FILE))));
    assert!(is_damaged(Reranker::open(&model(EMBEDDER_FILE))));
}
