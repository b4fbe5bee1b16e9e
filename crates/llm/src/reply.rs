//! Finding the answer in what a model wrote.

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use crate::Failure;

/// Bounds the search through prose, which would otherwise be quadratic.
const MOST_OPENINGS: usize = 64;

/// Takes the text as it is, or else the one fitting object among reasoning, fences and prose.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
    let text = text.trim_start_matches('\u{feff}').trim();
    // The parser's own message would quote the reply.
    let unfit = || Failure::bad_reply("the reply is not the JSON that was asked for");
    let fit = |value: &Value| value.is_object().then(|| T::deserialize(without_nuls(value)).ok()).flatten();
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        return fit(&value).ok_or_else(unfit);
    }

    // Some templates write the opening tag themselves, so that the reply has only the closing one.
    let after_thinking = text.split_once("</think>").filter(|_| !text.starts_with(['{', '`'])).map(|(_, rest)| rest);
    let is_still_thinking = after_thinking.is_none() && text.starts_with("<think>");
    let mut rest = after_thinking.unwrap_or(text);
    let mut found: Vec<Value> = Vec::new();
    for _ in 0..MOST_OPENINGS {
        let Some(start) = rest.find('{') else {
            found.dedup();
            return if let [only] = found.as_slice() { fit(only).ok_or_else(unfit) } else { Err(unfit()) };
        };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + if value.is_some() { values.byte_offset() } else { 1 }..];
        let is_last = rest.trim_matches(|c: char| c == '`' || c.is_whitespace()).is_empty();
        found.extend(value.filter(|value| (is_last || !is_still_thinking) && fit(value).is_some()));
    }
    Err(unfit())
}

/// PostgreSQL cannot store them.
fn without_nuls(value: &Value) -> Value {
    match value {
        Value::String(text) => text.replace('\0', "").into(),
        Value::Array(items) => items.iter().map(without_nuls).collect(),
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), without_nuls(value))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Said {
        said: String,
    }

    fn said(text: &str) -> Option<String> {
        parse::<Said>(text).ok().map(|reply| reply.said)
    }

    #[test]
    fn wrapped_json_is_found() {
        for (text, wanted) in [
            (r#"{"said": "```a``` </think>"}"#, "```a``` </think>"),
            ("```json\n{\"said\": \"```a``` </think>\"}\n```", "```a``` </think>"),
            (r#"<think>maybe {"said": "no"} {</think> {"said": "a"}"#, "a"),
            (r#"maybe {"said": "no"}</think>{"said": "a"}"#, "a"),
            (r#"<think>maybe {"said": "no"}, so {"said": "a"}"#, "a"),
            (r#"Sure {see below}: {"said": "a"} Hope that {helps}!"#, "a"),
            (r#"{"said": "a\u0000b"}"#, "ab"),
        ] {
            assert_eq!(said(text).as_deref(), Some(wanted), "{text}");
        }
    }

    #[test]
    fn anything_doubtful_is_a_failure() {
        for text in [
            "",
            "{}",
            r#"["a"]"#,
            r#"{"said": "a"#,
            r#"Either {"said": "a"} or {"said": "b"}"#,
            r#"<think>perhaps {"said": "a"}, but"#,
        ] {
            assert_eq!(said(text), None, "{text}");
        }
    }

    #[test]
    fn no_text_panics() {
        let pieces = ["{", "}", "\"said\"", ":", "\"é", "\"", "<think>", "</think>", "```", "\\", "[", " "];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..14)).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(said(&text).is_none() || text.contains("\"said\""));
        }
    }
}
