//! One error type for HTTP, MCP and the command line.

use std::fmt::{self, Display};
use std::time::Duration;

use axum::http::StatusCode;
use deadpool_postgres::tokio_postgres;
use serde_json::Value;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    pub status: StatusCode,
    pub message: String,
    pub hint: String,
    pub detail: Option<Box<Detail>>,
}

#[derive(Debug)]
pub enum Detail {
    /// A request does not fit its schema: where, and the whole of what was sent.
    Field {
        path: Vec<Value>,
        input: Value,
    },
    RetryAfter(Duration),
    /// Why the server could not do its part. For the operator, so it never quotes a request.
    Cause(String),
}

impl Error {
    pub fn new(status: StatusCode, message: impl Display, hint: impl Display) -> Error {
        Error { status, message: message.to_string(), hint: hint.to_string(), detail: None }
    }

    pub fn invalid(message: impl Display, hint: impl Display) -> Error {
        Error::new(StatusCode::BAD_REQUEST, message, hint)
    }

    pub fn field(name: &str, problem: impl Display) -> Error {
        Error::invalid(problem, "").with(Detail::Field { path: vec![name.into()], input: Value::Null })
    }

    /// A 400 rather than a 501, which clients would retry.
    pub fn unsupported(what: &str, instead: &str) -> Error {
        Error::invalid(format_args!("not supported by this server: {what}"), instead)
    }

    pub fn forbidden(message: impl Display, hint: impl Display) -> Error {
        Error::new(StatusCode::FORBIDDEN, message, hint)
    }

    pub fn not_found(kind: &str, name: impl Display) -> Error {
        Error::new(StatusCode::NOT_FOUND, format_args!("{kind} not found"), format_args!("There is no {kind} {name}."))
    }

    pub fn unavailable(cause: impl Display) -> Error {
        Error::new(StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable", "Try again shortly.")
            .with(Detail::Cause(cause.to_string()))
    }

    pub fn internal(cause: impl Display) -> Error {
        Error::new(StatusCode::INTERNAL_SERVER_ERROR, "internal error", "The server's log says more.")
            .with(Detail::Cause(cause.to_string()))
    }

    #[must_use]
    pub fn with(self, detail: Detail) -> Error {
        Error { detail: Some(Box::new(detail)), ..self }
    }

    pub fn cause(&self) -> Option<&str> {
        match self.detail.as_deref() {
            Some(Detail::Cause(cause)) => Some(cause),
            _ => None,
        }
    }

    /// Whether it is about one item of a request, so that the other items can go on.
    pub fn is_about_item(&self) -> bool {
        matches!(self.status, StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND | StatusCode::CONFLICT)
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Detail::Field { path, .. }) = self.detail.as_deref() {
            path.iter().filter_map(Value::as_str).try_for_each(|name| write!(out, "{name}: "))?;
        }
        match self.cause() {
            Some(cause) => write!(out, "{}: {cause}", self.message),
            None => write!(out, "{}. {}", self.message, self.hint),
        }
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Error {
        let Some(refusal) = error.as_db_error() else {
            return Error::unavailable(with_sources(&error));
        };
        let (state, message) = (refusal.code().code(), refusal.message());
        let status = match (state, state.get(..2).unwrap_or_default()) {
            ("P0002", _) => StatusCode::NOT_FOUND,
            ("42501", _) => StatusCode::FORBIDDEN,
            ("40001" | "55000", _) => StatusCode::CONFLICT,
            (_, "22" | "54" | "0A") => StatusCode::BAD_REQUEST,
            ("38000", _) => {
                let failed = Error::new(StatusCode::BAD_GATEWAY, "the model's endpoint failed", "Try again shortly.");
                return failed.with(Detail::Cause(format!("SQLSTATE {state}")));
            }
            ("42883" | "42P01" | "3F000", _) => {
                return Error::unavailable(format_args!("the memory extension is missing or too old: {message}"));
            }
            (_, "08" | "25" | "40" | "53" | "55" | "57" | "58") => {
                return Error::unavailable(format_args!("SQLSTATE {state}"));
            }
            // These name only parts of our own statement. Any other message could quote a user's text.
            (_, "42") => return Error::internal(message),
            _ => return Error::internal(format_args!("SQLSTATE {state}")),
        };
        Error::new(status, message, refusal.hint().or(refusal.detail()).unwrap_or_default())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::internal(error)
    }
}

pub fn with_sources(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
