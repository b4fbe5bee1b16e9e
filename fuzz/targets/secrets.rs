#![no_main]

use memory_secrets::{find, redact_json};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    let spans = find(text);
    assert!(spans.iter().all(|span| text.get(span.clone()).is_some()) && spans.is_sorted_by(|a, b| a.end < b.start));
    serde_json::from_str::<Value>(&redact_json(&json!({"note": text}).to_string())).unwrap();
});
