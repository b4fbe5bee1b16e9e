//! What each provider wants sent, and what its replies mean.

mod errors;
mod read;

use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub(crate) use self::errors::FILTERED;
use crate::key::Key;
use crate::prompt::clipped;
use crate::{Endpoint, Failure, Fault, Prompt, Provider};

const ANTHROPIC_VERSION: &str = "2023-06-01";
const CHAT_REPLY_BYTES: u64 = 1 << 20;
/// Room for the largest vector that can be stored, one number to a line.
const VECTOR_BYTES: u64 = 1 << 19;
/// Within every hosted model's limit for one input.
const EMBEDDED_TOKENS: usize = 4000;
/// No embedding model reads less.
const SHORTEST_WINDOW: usize = 64;
/// Stands in the body for the schema, whose keys must stay in order: a model writes its fields in that order.
const SCHEMA_SLOT: &str = "\0schema";

/// Ready to send. It holds the key, so it cannot be printed.
#[derive(Clone)]
pub struct Request {
    pub(crate) provider: Provider,
    pub(crate) url: String,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: String,
    pub(crate) timeout: Duration,
    pub(crate) proxy: Option<ureq::Proxy>,
    key: Option<Key>,
    /// What it was made from, for the request that may have to follow it.
    endpoint: Endpoint,
    inputs: Vec<String>,
    /// How many vectors are asked for, if it is not a chat.
    vectors: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Text(String),
    /// In the order of the inputs, all of one size and of unit length.
    Vectors(Vec<Vec<f32>>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub input_tokens: u32,
    pub output_tokens: u32,
}

impl Output {
    pub fn text(&self) -> &str {
        if let Output::Text(text) = self { text } else { "" }
    }

    pub fn vectors(self) -> Vec<Vec<f32>> {
        if let Output::Vectors(vectors) = self { vectors } else { Vec::new() }
    }
}

impl Endpoint {
    /// The most texts for one call of `embed`, which keeps it under the providers' limits on a request.
    pub const EMBEDDING_BATCH: usize = 64;

    pub fn chat(&self, prompt: &Prompt) -> Result<Request, Failure> {
        // Ollama would drop the overflow without a word.
        if prompt.tokens() > self.prompt_tokens() {
            let message =
                format!("the prompt needs about {} tokens, and {} fit", prompt.tokens(), self.prompt_tokens());
            return Err(Failure::new(Fault::Rejected, message, "Raise the endpoint's option context_tokens."));
        }
        let system = json!({"role": "system", "content": prompt.instructions});
        let input =
            if self.hides_secrets { memory_secrets::redact_json(&prompt.input) } else { prompt.input.as_str().into() };
        let user = json!({"role": "user", "content": input});
        let format = json!({"name": prompt.name, "strict": true, "schema": SCHEMA_SLOT});
        // Reasoning models refuse a temperature, so only Ollama, whose default is high, gets one.
        let (operation, body) = match self.provider {
            Provider::OpenAi => (
                "/chat/completions",
                json!({
                    "messages": [system, user],
                    "max_completion_tokens": self.max_tokens(),
                    "response_format": {"type": "json_schema", "json_schema": format},
                }),
            ),
            Provider::Ollama => (
                "/chat",
                json!({
                    "messages": [system, user],
                    "stream": false,
                    "think": false,
                    "format": SCHEMA_SLOT,
                    "options": {"temperature": 0, "num_ctx": self.context_tokens(), "num_predict": self.max_tokens()},
                }),
            ),
            Provider::Anthropic => (
                "/messages",
                json!({
                    "system": prompt.instructions,
                    "messages": [user],
                    "max_tokens": self.max_tokens(),
                    "output_config": {"format": {"type": "json_schema", "schema": SCHEMA_SLOT}},
                }),
            ),
        };
        self.request(operation, body, serde_json::from_str(prompt.schema).ok(), None)
    }

    pub fn embed(&self, texts: &[&str], are_queries: bool) -> Result<Request, Failure> {
        let prefix = if are_queries { &self.options.query_prefix } else { &self.options.document_prefix };
        let input = |text: &&str| {
            // A secret's vector is of no use, so this is not up to a setting.
            let text = memory_secrets::redact(text);
            let text = clipped(text.trim(), EMBEDDED_TOKENS.min(self.context_tokens()));
            // An empty input would fail the whole request.
            format!("{}{}", prefix.as_deref().unwrap_or(""), if text.is_empty() { "." } else { text })
        };
        self.embed_exactly(texts.iter().map(input).collect())
    }

    fn embed_exactly(&self, inputs: Vec<String>) -> Result<Request, Failure> {
        let (operation, body) = match self.provider {
            Provider::OpenAi => ("/embeddings", json!({"input": inputs, "encoding_format": "float"})),
            Provider::Ollama => ("/embed", json!({"input": inputs})),
            Provider::Anthropic => {
                let hint = "Use an endpoint whose provider is openai or ollama.";
                return Err(Failure::new(Fault::Misconfigured, "Anthropic has no embedding API", hint));
            }
        };
        let request = self.request(operation, body, None, Some(inputs.len()))?;
        Ok(Request { inputs, ..request })
    }

    fn request(
        &self,
        operation: &str,
        mut body: Value,
        schema: Option<&RawValue>,
        vectors: Option<usize>,
    ) -> Result<Request, Failure> {
        body["model"] = self.model.as_str().into();
        merge(&mut body, &Value::Object(self.options.parameters.clone().unwrap_or_default()));
        let body = serde_json::to_string(&WithSchema(&body, schema)).expect("JSON serialises");

        let (key, url) = (Key::of(self)?, self.address(operation));
        let mut headers = vec![("content-type", "application/json".to_owned())];
        if self.provider == Provider::Anthropic {
            headers.push(("anthropic-version", ANTHROPIC_VERSION.to_owned()));
        }
        let is_azure_deployment = url.contains("/openai/deployments/");
        headers.extend(key.as_ref().map(Key::reveal).map(|key| match self.provider {
            Provider::Anthropic => ("x-api-key", key.to_owned()),
            Provider::OpenAi if is_azure_deployment => ("api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        }));
        let (provider, timeout, proxy, endpoint) = (self.provider, self.timeout(), self.proxy()?, self.clone());
        Ok(Request { provider, url, headers, body, timeout, proxy, key, endpoint, inputs: Vec::new(), vectors })
    }
}

impl Request {
    /// The same operation on a text that no filter would stop.
    pub(crate) fn harmless(&self) -> Option<Request> {
        const TEXT: &str = "What is the weather like?";
        let prompt = crate::tasks::rewrite::prompt(TEXT, self.endpoint.prompt_tokens());
        if self.vectors.is_some() { self.endpoint.embed(&[TEXT], true) } else { self.endpoint.chat(&prompt) }.ok()
    }

    /// The same texts to embed, with the longest cut by a third.
    pub(crate) fn shortened(&self) -> Option<Request> {
        let longest = self.inputs.iter().map(|text| memory_text::estimate_tokens(text)).max()?;
        let inputs = self.inputs.iter().map(|text| clipped(text, longest * 2 / 3).to_owned());
        (longest > SHORTEST_WINDOW).then(|| self.endpoint.embed_exactly(inputs.collect()).ok())?
    }

    pub(crate) fn most_reply_bytes(&self) -> u64 {
        CHAT_REPLY_BYTES + self.vectors.unwrap_or(0) as u64 * VECTOR_BYTES
    }
}

/// A JSON merge patch.
fn merge(target: &mut Value, patch: &Value) {
    match (target, patch) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (name, change) in changes {
                match change {
                    Value::Null => _ = fields.remove(name),
                    _ => merge(fields.entry(name).or_insert(Value::Null), change),
                }
            }
        }
        (target, _) => *target = patch.clone(),
    }
}

struct WithSchema<'a>(&'a Value, Option<&'a RawValue>);

impl Serialize for WithSchema<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) if text == SCHEMA_SLOT => self.1.serialize(serializer),
            Value::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, WithSchema(value, self.1))))
            }
            other => other.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    fn endpoint(provider: Provider, url: &str) -> Endpoint {
        let (name, model) = ("test".to_owned(), "model".to_owned());
        Endpoint {
            name,
            provider,
            url: url.to_owned(),
            model,
            key_env: None,
            options: Options::default(),
            hides_secrets: true,
        }
    }

    #[test]
    fn any_usual_spelling_of_a_url_reaches_the_operation() {
        use Provider::*;
        let prompt = crate::tasks::rewrite::prompt("x", 4000);
        for (provider, url, wanted) in [
            (OpenAi, "https://h", "https://h/v1/chat/completions"),
            (OpenAi, "https://h/v1/", "https://h/v1/chat/completions"),
            (OpenAi, "https://h/api/v1/chat/completions", "https://h/api/v1/chat/completions"),
            (OpenAi, "https://h/api", "https://h/api/chat/completions"),
            (OpenAi, "https://h/d/x?api-version=1", "https://h/d/x/chat/completions?api-version=1"),
            (Ollama, "http://h:1/v1", "http://h:1/api/chat"),
            (Ollama, "http://h:1/api/", "http://h:1/api/chat"),
            (Ollama, "http://api", "http://api/api/chat"),
            (Anthropic, "https://h", "https://h/v1/messages"),
            (Anthropic, "https://h/v1/messages", "https://h/v1/messages"),
        ] {
            assert_eq!(endpoint(provider, url).check(), Ok(()));
            assert_eq!(endpoint(provider, url).chat(&prompt).unwrap().url, wanted);
        }
    }

    #[test]
    fn parameters_add_and_remove_fields_and_the_schema_keeps_its_order() {
        let mut endpoint = endpoint(Provider::Ollama, "http://h");
        endpoint.options.parameters = json!({"think": true, "options": {"temperature": null}}).as_object().cloned();
        let prompt = crate::tasks::rewrite::prompt("x", 4000);
        let sent = endpoint.chat(&prompt).unwrap().body;
        assert!(sent.contains(prompt.schema.trim()));
        let body: Value = serde_json::from_str(&sent).unwrap();
        assert_eq!((&body["think"], &body["options"]), (&json!(true), &json!({"num_ctx": 8192, "num_predict": 2048})));
    }

    #[test]
    fn a_prompt_that_would_overflow_the_context_is_refused() {
        let prompt = Prompt { input: "word ".repeat(9000), ..crate::tasks::rewrite::prompt("x", 4000) };
        assert_eq!(endpoint(Provider::Ollama, "http://h").chat(&prompt).err().unwrap().fault, Fault::Rejected);
    }
}
