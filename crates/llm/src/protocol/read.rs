//! Taking the text or the vectors out of a reply.

use serde::Deserialize;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::{Output, Request, Usage};
use crate::{Failure, Fault, Provider, space};

impl Request {
    /// Tokens are paid for even when the reply is useless.
    pub(crate) fn read(&self, status: u16, headers: &HeaderMap, body: &[u8]) -> (Usage, Result<Output, Failure>) {
        if let (200, Some(count), Ok(reply)) = (status, self.vectors, serde_json::from_slice::<Embeddings>(body))
            && (reply.data.is_some() || reply.embeddings.is_some())
        {
            let tokens = reply.prompt_eval_count.unwrap_or_else(|| usage(&reply.usage).input_tokens);
            return (Usage { input_tokens: tokens, output_tokens: 0 }, reply.vectors(count).map(Output::Vectors));
        }
        let whole: Value = serde_json::from_slice(body).unwrap_or_default();
        // Gemini puts an error in an array. Gateways report one inside a 200, and OpenRouter also inside the choice.
        let reply =
            [&whole[0], &whole["choices"][0]].into_iter().find(|part| !part["error"].is_null()).unwrap_or(&whole);
        let inner = reply["error"]["code"].as_u64().filter(|code| (400..600).contains(code)).map(|code| code as u16);
        if status != 200 || !reply["error"].is_null() {
            let status = if status == 200 { inner.unwrap_or(500) } else { status };
            return (Usage::default(), Err(self.refusal(status, headers, reply)));
        }
        let used = usage(if self.provider == Provider::Ollama { reply } else { &reply["usage"] });
        (used, if self.vectors.is_some() { Err(foreign()) } else { self.text(reply).map(Output::Text) })
    }

    fn text(&self, reply: &Value) -> Result<String, Failure> {
        let choice = &reply["choices"][0];
        let (content, stop) = match self.provider {
            Provider::OpenAi => (&choice["message"]["content"], &choice["finish_reason"]),
            Provider::Ollama => (&reply["message"]["content"], &reply["done_reason"]),
            Provider::Anthropic => (&reply["content"], &reply["stop_reason"]),
        };
        let has_refused = choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
        if has_refused || matches!(stop.as_str(), Some("refusal" | "content_filter")) {
            let message =
                if stop == "content_filter" { "a content filter stopped the reply" } else { "the model refused" };
            return Err(Failure::new(
                Fault::Rejected,
                message,
                "Use another endpoint for this text, or the built-in step.",
            ));
        }
        if matches!(stop.as_str(), Some("length" | "max_tokens" | "model_context_window_exceeded"))
            || reply["done"] == false
        {
            let hint = "Raise the endpoint's options max_tokens and context_tokens.";
            return Err(Failure::new(Fault::Flaky, "the reply was cut off", hint));
        }
        if matches!(stop.as_str(), Some("schema_enforcement_failed" | "error")) {
            return Err(Failure::bad_reply("the model failed to finish a reply that fits the schema"));
        }
        match content {
            Value::String(text) => Ok(text.clone()),
            Value::Array(blocks) => {
                Ok(blocks.iter().filter(|block| block["type"] == "text").filter_map(|b| b["text"].as_str()).collect())
            }
            _ if stop.is_string() => Err(Failure::bad_reply("the reply is empty")),
            _ => Err(foreign()),
        }
    }
}

fn foreign() -> Failure {
    Failure::new(Fault::Flaky, "the reply is not in this provider's format", "Check the endpoint's provider and url.")
}

fn usage(counts: &Value) -> Usage {
    let count = |names: [&str; 3]| names.iter().find_map(|name| counts[name].as_u64()?.try_into().ok()).unwrap_or(0);
    Usage {
        input_tokens: count(["prompt_tokens", "input_tokens", "prompt_eval_count"]),
        output_tokens: count(["completion_tokens", "output_tokens", "eval_count"]),
    }
}

/// OpenAI's reply or Ollama's.
#[derive(Deserialize)]
struct Embeddings {
    data: Option<Vec<Indexed>>,
    embeddings: Option<Vec<Vec<f32>>>,
    #[serde(default)]
    usage: Value,
    prompt_eval_count: Option<u32>,
}

#[derive(Deserialize)]
struct Indexed {
    /// Some servers leave it out, and keep the order.
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Embeddings {
    fn vectors(self, count: usize) -> Result<Vec<Vec<f32>>, Failure> {
        let wrong =
            |message: String| Failure::new(Fault::Flaky, message, "Check that the model is an embedding model.");
        let mut indexed = self.data.unwrap_or_default();
        indexed.sort_by_key(|item| item.index);
        let is_numbered = indexed.iter().enumerate().all(|(at, item)| item.index == Some(at))
            || indexed.iter().all(|item| item.index.is_none());
        let vectors = self.embeddings.unwrap_or_else(|| indexed.into_iter().map(|item| item.embedding).collect());
        if vectors.len() != count {
            return Err(wrong(format!("{count} texts were sent, and {} vectors came back", vectors.len())));
        }
        if !is_numbered || vectors.iter().any(|vector| vector.len() != vectors[0].len()) {
            return Err(wrong("the vectors are misnumbered or differ in size".to_owned()));
        }
        let units: Option<Vec<_>> = vectors.iter().map(|vector| space::unit(vector)).collect();
        units.ok_or_else(|| wrong("a vector is zero or not finite".to_owned()))
    }
}
