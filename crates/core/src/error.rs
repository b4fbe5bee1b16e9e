use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

/// The kinds of error that a client can tell apart. Each has its own SQLSTATE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Null,
    Invalid,
    TooLarge,
    NotFound,
    /// A role or another named object of the database.
    NoSuchObject,
    Denied,
    /// Another writer got there first; trying again will work.
    Stale,
    WrongState,
    ReadOnly,
    MissingFile,
    Damaged,
    /// An LLM endpoint failed.
    Endpoint,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Error { code, message: message.into(), hint: hint.into() }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Error::new(Code::Invalid, message, hint)
    }

    pub fn null(name: &str) -> Self {
        Error::new(Code::Null, format!("{name} must not be null"), "Only optional arguments may be NULL.")
    }

    /// Says which argument or item the error is about.
    #[must_use]
    pub fn about(self, subject: impl Display) -> Self {
        Error { message: format!("{subject}: {}", self.message), ..self }
    }

    /// The start of a value, short enough for a message.
    pub fn excerpt(value: &str) -> String {
        match value.char_indices().nth(120) {
            Some((cut, _)) => format!("{}…", &value[..cut]),
            None => value.to_owned(),
        }
    }
}
