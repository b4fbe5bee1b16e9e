//! What an error reply means: whose fault it is, and when to try again.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::HeaderMap;

use super::Request;
use crate::failure::Doubt;
use crate::{Failure, Fault};

const LONGEST_WAIT_SECONDS: f64 = 3600.0;
const DETAIL_CHARACTERS: usize = 400;
pub(crate) const FILTERED: (&str, &str) =
    ("a content filter refused the text", "Use another endpoint for this text, or the built-in step.");

/// What providers answer with a 400 when the endpoint is at fault, in lower case. Their codes do not tell.
const UNPAID: [&str; 3] = ["credit balance is too low", "api usage limits", "key limit exceeded"];
const BAD_KEY: [&str; 3] = ["api key not valid", "api key expired", "pass a valid api key"];
const NO_MODEL: [&str; 2] = ["is not a valid model id", "invalid model name"];
/// From vLLM, llama.cpp, Ollama and Text Embeddings Inference.
const TOO_LONG: [&str; 6] = [
    "maximum context length",
    "maximum model length",
    "too large to process",
    "context size",
    "context length",
    "must have less than",
];

impl Request {
    pub(super) fn refusal(&self, status: u16, headers: &HeaderMap, reply: &Value) -> Failure {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let error = &reply["error"];
        let redacted = |text: &str| {
            let text: String = text.chars().filter(|c| *c != '\0').take(DETAIL_CHARACTERS).collect();
            self.key.as_ref().map_or_else(|| text.clone(), |key| key.redact(&text))
        };
        let explanation = [&error["message"], error, &reply["message"]].into_iter().find_map(Value::as_str);
        // Only words that look like the provider's own constants are kept.
        let constant = |field: &str| {
            let is_constant = |word: &String| {
                (1..=40).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_lowercase() || b"_.".contains(&b))
            };
            error[field].as_str().map(redacted).filter(is_constant)
        };
        let (code, parameter) = (constant("code").or_else(|| constant("type")), constant("param"));
        let says = |phrases: &[&str]| {
            explanation.map(str::to_lowercase).is_some_and(|text| phrases.iter().any(|phrase| text.contains(phrase)))
        };
        let is_unpaid = ["code", "type"].iter().any(|field| error[field] == "insufficient_quota") || says(&UNPAID);
        let is_flagged = ["reasons", "flagged_input"].iter().any(|field| !error["metadata"][field].is_null());
        let status_meant = match status {
            400 if says(&BAD_KEY) => 401,
            400 if says(&NO_MODEL) => 404,
            other => other,
        };
        let is_about_a_parameter = parameter.as_deref().is_some_and(|name| !matches!(name, "messages" | "input"))
            && code.as_deref() != Some("content_filter");

        let (fault, meaning, hint) = match status_meant {
            _ if is_unpaid || status == 402 => (
                Fault::Misconfigured,
                "the account is out of credit or at its spending limit",
                "Add credit or raise the limit, then run mem_test_endpoint.",
            ),
            300..400 => (Fault::Misconfigured, "redirects are not followed", "Give the final address as the url."),
            403 if is_flagged => (Fault::Rejected, FILTERED.0, FILTERED.1),
            401 | 403 => (Fault::Misconfigured, "the key was refused", "Fix the key, then run mem_test_endpoint."),
            404 | 405 => {
                (Fault::Misconfigured, "there is no such model or path", "Check the endpoint's model and url.")
            }
            429 => (Fault::Unavailable, "the rate limit was reached", "Wait, or lower the option concurrency."),
            502..=504 | 529 => (Fault::Unavailable, "the service is overloaded or down", "Try again later."),
            408 | 409 | 500.. => (Fault::Flaky, "the service failed", "Try again later."),
            400 if is_about_a_parameter => {
                (Fault::Misconfigured, "a parameter was refused", "Change or remove it with the option parameters.")
            }
            _ => (Fault::Rejected, "the request was refused", "mem_test_endpoint shows the provider's explanation."),
        };
        let fault = match (header("x-should-retry"), fault) {
            (Some("true"), Fault::Rejected) => Fault::Flaky,
            (Some("false"), Fault::Flaky | Fault::Unavailable) => Fault::Rejected,
            _ => fault,
        };
        let labels: String = code.iter().chain(&parameter).map(|label| format!(", {label}")).collect();
        let doubt = match status {
            403 if !is_flagged && !is_unpaid => Some(Doubt::Forbidden),
            _ => (self.vectors.is_some() && says(&TOO_LONG)).then_some(Doubt::TooLong),
        };
        Failure {
            doubt,
            detail: explanation.filter(|_| !matches!(status_meant, 401 | 403)).map(redacted),
            retry_after: retry_after(header("retry-after-ms"), header("retry-after")),
            ..Failure::new(fault, format!("{meaning} (HTTP {status}{labels})"), hint)
        }
    }
}

fn retry_after(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let number = |text: Option<&str>| text?.trim().parse::<f64>().ok();
    let until = || httpdate::parse_http_date(seconds_or_date?).ok()?.duration_since(SystemTime::now()).ok();
    let seconds = (number(milliseconds).map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| number(seconds_or_date))
        .or_else(|| until().as_ref().map(Duration::as_secs_f64))?;
    (seconds >= 0.0).then(|| Duration::from_secs_f64(seconds.min(LONGEST_WAIT_SECONDS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_read_as_milliseconds_seconds_or_a_date() {
        let seconds = |milliseconds, other| retry_after(milliseconds, other).map(|wait| wait.as_secs_f64());
        assert_eq!(seconds(Some("1500"), Some("9")), Some(1.5));
        assert_eq!(seconds(Some("soon"), Some("9")), Some(9.0));
        assert_eq!(seconds(None, Some("inf")), Some(LONGEST_WAIT_SECONDS));
        assert_eq!([seconds(None, Some("-1")), seconds(None, Some("NaN")), seconds(None, None)], [None; 3]);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600));
        assert!((500.0..=600.0).contains(&seconds(None, Some(&date)).unwrap()));
    }
}
