//! An endpoint's definition. It names where the key is, and never holds it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ureq::Proxy;
use ureq::http::Uri;

use crate::{Failure, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    OpenAi,
    Ollama,
    Anthropic,
}

/// The `options` of `mem_set_endpoint`. This is a stored format.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub key_file: Option<String>,
    /// Names and prefixes of the containers that may use it. All, if not given.
    pub containers: Option<Vec<String>>,
    pub concurrency: Option<u32>,
    pub timeout_seconds: Option<u32>,
    pub context_tokens: Option<u32>,
    pub max_tokens: Option<u32>,
    /// Merged into each request's body, where a null takes a field away.
    pub parameters: Option<Map<String, Value>>,
    pub query_prefix: Option<String>,
    pub document_prefix: Option<String>,
    /// An HTTP proxy's address, or the variable that holds one with its credentials.
    pub proxy: Option<String>,
    pub proxy_env: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub name: String,
    pub provider: Provider,
    pub url: String,
    pub model: String,
    pub key_env: Option<String>,
    pub options: Options,
    /// Secrets that were stored on purpose, or before they were redacted, are taken out of each prompt.
    pub hides_secrets: bool,
}

/// A definition is wrong. The message leaves out any value that could be a misplaced key.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    pub message: String,
    pub hint: &'static str,
}

fn invalid<T>(message: impl Into<String>, hint: &'static str) -> Result<T, Invalid> {
    Err(Invalid { message: message.into(), hint })
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Provider::OpenAi => "openai",
            Provider::Ollama => "ollama",
            Provider::Anthropic => "anthropic",
        }
    }
}

impl std::str::FromStr for Provider {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Provider, Invalid> {
        let known = [Provider::OpenAi, Provider::Ollama, Provider::Anthropic];
        known.into_iter().find(|provider| provider.name().eq_ignore_ascii_case(name)).ok_or_else(|| Invalid {
            message: format!("unknown provider \"{}\"", name.chars().take(20).collect::<String>()),
            hint: "Use openai, ollama or anthropic. Azure, vLLM, llama.cpp and OpenRouter speak openai.",
        })
    }
}

fn parse_proxy(address: &str) -> Option<Proxy> {
    Proxy::new(address).ok().filter(|_| address.starts_with("http://"))
}

/// Room for the longest instructions and one passage.
const LEAST_PROMPT_TOKENS: usize = 1536;
/// The last parts of a URL that a user may have copied along with its base.
const OPERATIONS: [&str; 6] = ["/chat/completions", "/embeddings", "/messages", "/api/chat", "/api/embed", "/api"];

impl Endpoint {
    pub fn check(&self) -> Result<(), Invalid> {
        self.check_url()?;
        let is_variable = |name: &str| {
            (1..=128).contains(&name.len())
                && !name.starts_with(|c: char| c.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        };
        match (&self.key_env, &self.options.key_file) {
            (Some(_), Some(_)) => return invalid("both key_env and key_file are given", "Give one of them."),
            (Some(name), _) if !is_variable(name) => {
                let hint =
                    "Give the name of a variable of the server's, in capitals, such as OPENAI_API_KEY. Never the key.";
                return invalid("key_env is not the name of an environment variable", hint);
            }
            (_, Some(path)) if !path.starts_with('/') => {
                return invalid("key_file is not an absolute path", "Give the full path of a file on the server.");
            }
            _ => {}
        }
        match (&self.options.proxy, &self.options.proxy_env) {
            (Some(_), Some(_)) => return invalid("both proxy and proxy_env are given", "Give one of them."),
            (Some(address), _) if address.contains('@') || parse_proxy(address).is_none() => {
                let hint = "Give http://host:port. Keep an address with credentials in a variable, named by proxy_env.";
                return invalid("proxy is not the address of an HTTP proxy, or holds credentials", hint);
            }
            (_, Some(name)) if !is_variable(name) => {
                return invalid(
                    "proxy_env is not the name of an environment variable",
                    "Give one such as HTTPS_PROXY.",
                );
            }
            _ => {}
        }
        let Options { concurrency, timeout_seconds, context_tokens, max_tokens, .. } = self.options;
        let ranges = [
            ("concurrency", concurrency, 1..=32, "Give a number from 1 to 32."),
            ("timeout_seconds", timeout_seconds, 1..=1800, "Give a number from 1 to 1800."),
            ("context_tokens", context_tokens, 2048..=10_000_000, "Give the model's context size, at least 2048."),
            ("max_tokens", max_tokens, 16..=1_000_000, "Give the longest reply to allow, at least 16."),
        ];
        for (name, value, range, hint) in ranges {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                return invalid(format!("{name} is {value}"), hint);
            }
        }
        if self.prompt_tokens() < LEAST_PROMPT_TOKENS {
            let message = format!("max_tokens {} leaves too little room for a prompt", self.max_tokens());
            return invalid(message, "Raise context_tokens to at least 1536 more than max_tokens.");
        }
        Ok(())
    }

    fn check_url(&self) -> Result<(), Invalid> {
        let example = "Give the API's base, such as https://api.openai.com/v1 or http://localhost:11434.";
        let Some(uri) = self.url.parse::<Uri>().ok().filter(|_| !self.url.contains('#')) else {
            return invalid("url is not a URL", example);
        };
        if !matches!(uri.scheme_str(), Some("http" | "https")) || uri.host().is_none_or(str::is_empty) {
            return invalid("url must start with http:// or https:// and name a host", example);
        }
        let is_version = |query: &str| query.starts_with("api-version=") && !query.contains('&');
        if uri.authority().is_some_and(|host| host.as_str().contains('@')) || !uri.query().is_none_or(is_version) {
            let hint = "URLs are stored and shown. Name the key's place with key_env or key_file.";
            return invalid("url must hold no credentials, and no query but api-version", hint);
        }
        Ok(())
    }

    pub(crate) fn proxy(&self) -> Result<Option<Proxy>, Failure> {
        let Some(name) = &self.options.proxy_env else {
            return Ok(self.options.proxy.as_deref().and_then(parse_proxy));
        };
        let proxy = std::env::var(name).ok().as_deref().and_then(parse_proxy).ok_or_else(|| {
            let message = format!("the variable {name} does not hold a proxy's address in the server's environment");
            Failure::new(Fault::Misconfigured, message, "Set it to http://host:port and restart the server.")
        })?;
        Ok(Some(proxy))
    }

    /// The URL of an operation such as `/embeddings`, however much of the path the definition gave.
    pub(crate) fn address(&self, operation: &str) -> String {
        let (base, query) = self.url.split_at(self.url.find('?').unwrap_or(self.url.len()));
        let base = base.trim_end_matches('/');
        let operations = OPERATIONS.iter().filter(|end| self.provider == Provider::Ollama || !end.starts_with("/api"));
        let has_path = |url: &&str| url.matches('/').count() > 2;
        let base = operations.filter_map(|end| Some(base).filter(has_path)?.strip_suffix(end)).next().unwrap_or(base);
        let unversioned = base.strip_suffix("/v1").unwrap_or(base);
        match self.provider {
            Provider::OpenAi if has_path(&base) => format!("{base}{operation}{query}"),
            Provider::OpenAi | Provider::Anthropic => format!("{unversioned}/v1{operation}{query}"),
            Provider::Ollama => format!("{unversioned}/api{operation}{query}"),
        }
    }

    /// Ollama answers one request at a time unless told otherwise, and may first have to load the model.
    fn by_default<T>(&self, ollama: T, others: T) -> T {
        if self.provider == Provider::Ollama { ollama } else { others }
    }

    pub fn concurrency(&self) -> usize {
        self.options.concurrency.unwrap_or(self.by_default(1, 4)) as usize
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.options.timeout_seconds.unwrap_or(self.by_default(300, 120)).into())
    }

    pub(crate) fn context_tokens(&self) -> usize {
        self.options.context_tokens.unwrap_or(self.by_default(8192, 32_768)) as usize
    }

    /// Generous, since hidden reasoning counts against it.
    pub(crate) fn max_tokens(&self) -> usize {
        self.options.max_tokens.map_or((self.context_tokens() / 4).min(8192), |tokens| tokens as usize)
    }

    /// How long a prompt may be.
    pub fn prompt_tokens(&self) -> usize {
        self.context_tokens().saturating_sub(self.max_tokens())
    }
}
