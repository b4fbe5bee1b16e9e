//! The tuned models' tokeniser, against the `tokenizers` library.

use std::collections::HashMap;
use std::path::PathBuf;

use memory_embed::{ENGLISH_FILE, Tuned};
use serde_json::{Value, json};

fn open(file: &str) -> Tuned {
    let folder = std::env::var_os("MEMORY_MODEL_DIR").expect("set MEMORY_MODEL_DIR to the packed models' folder");
    Tuned::open(&PathBuf::from(folder).join(file)).unwrap()
}

#[test]
fn tokens_match_the_reference() {
    let reference: HashMap<String, Vec<Value>> = serde_json::from_str(include_str!("unigram.json")).unwrap();
    for (file, cases) in reference {
        let model = open(&file);
        for case in cases {
            assert_eq!(json!(model.tokenize(case["text"].as_str().unwrap(), 100).ids), case["ids"], "{file}: {case}");
        }
    }
}

#[test]
fn any_text_gives_ordered_spans_and_no_special_token() {
    let (model, mut rng) = (open(ENGLISH_FILE), fastrand::Rng::with_seed(1));
    for _ in 0..1000 {
        let piece = |_| match rng.u8(..8) {
            0 => " ".to_owned(),
            1 => "[SEP]".to_owned(),
            2 => rng.char('\0'..'\u{3400}').into(),
            _ => rng.alphabetic().into(),
        };
        let text: String = (0..30).map(piece).collect();
        let tokens = model.tokenize(&text, 1000);
        assert!(!tokens.ids.contains(&model.separator), "{text:?}");
        assert!(tokens.spans.iter().all(|span| text.get(span.clone()).is_some()), "{text:?}");
        assert!(tokens.spans.is_sorted_by_key(|span| span.start), "{text:?}");
    }
}
