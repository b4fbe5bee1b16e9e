use std::time::Duration;

/// What a failure means for the work that met it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No connection, or too busy. The work is not to blame.
    Unavailable,
    /// Nothing will work until someone fixes the key, the account or the definition.
    Misconfigured,
    /// This request went wrong, and might not next time.
    Flaky,
    /// This request will never be accepted.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub fault: Fault,
    /// Safe to store: it quotes neither the key, the request nor the reply.
    pub message: String,
    pub hint: &'static str,
    /// The provider's own explanation, less the key. It may quote the request, so it must not be stored.
    pub detail: Option<String>,
    pub retry_after: Option<Duration>,
    pub(crate) doubt: Option<Doubt>,
}

/// What one more request can settle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// Either this text or the key is forbidden.
    Forbidden,
    /// A text is longer than the model reads, which few endpoints say beforehand.
    TooLong,
}

impl Failure {
    pub fn new(fault: Fault, message: impl Into<String>, hint: &'static str) -> Failure {
        Failure { fault, message: message.into(), hint, detail: None, retry_after: None, doubt: None }
    }

    /// The call went through, but what came back cannot be used.
    pub fn bad_reply(message: impl Into<String>) -> Failure {
        Failure::new(Fault::Flaky, message, "Try again, or use a stronger model that supports structured output.")
    }
}
