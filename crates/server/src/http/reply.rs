//! What handlers return, and the two shapes of an error.

use std::marker::PhantomData;

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Json, Response};
use serde::Serialize;
use serde_json::json;

use crate::error::{Detail, Error, Result};
use crate::store::Window;
use crate::store::documents::Stored;

/// Declares the objects in replies. A field after `optional` is left out when it is `None`; any other is always sent.
macro_rules! replies {
    ($(
        $(#[$about:meta])* pub struct $name:ident { $($field:ident: $type:ty),* $(,)? }
        $(optional { $($extra:ident: $extra_type:ty),* $(,)? })?
    )*) => {$(
        $(#[$about])*
        #[derive(serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $(pub $field: $type,)*
            $($(#[serde(skip_serializing_if = "Option::is_none")] pub $extra: Option<$extra_type>,)*)?
        }
    )*};
}
pub(super) use replies;

/// A response whose JSON is a `T`.
pub struct Reply<T> {
    pub(super) response: Response,
    shape: PhantomData<fn() -> T>,
}

pub fn ok<T: Serialize>(body: T) -> Result<Reply<T>> {
    with_status(StatusCode::OK, body)
}

pub fn with_status<T: Serialize>(status: StatusCode, body: T) -> Result<Reply<T>> {
    Ok(Reply { response: (status, Json(body)).into_response(), shape: PhantomData })
}

/// For JSON from the database, which need not be parsed to be passed on.
pub fn relayed<T>(json: Box<serde_json::value::RawValue>) -> Result<Reply<T>> {
    Ok(Reply { response: Json(json).into_response(), shape: PhantomData })
}

pub fn no_content() -> Result<Reply<()>> {
    Ok(Reply { response: StatusCode::NO_CONTENT.into_response(), shape: PhantomData })
}

/// For a client that asked for Markdown in place of a `T`.
pub fn markdown<T>(text: String) -> Result<Reply<T>> {
    Ok(Reply { response: ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text).into_response(), shape: PhantomData })
}

replies! {
    pub struct Pagination { current_page: i64, total_items: i64, total_pages: u64, limit: i64 }
    pub struct ItemError { id: String, error: String }
    pub struct DocumentRef { id: uuid::Uuid, status: &'static str }
    pub struct BatchResult { id: String, status: &'static str } optional { error: String, details: String }
}

impl Pagination {
    pub fn new(Window { page, limit }: Window, total: i64) -> Pagination {
        let total_pages = total.unsigned_abs().div_ceil(limit.unsigned_abs());
        Pagination { current_page: page, total_items: total, total_pages, limit }
    }
}

impl From<(String, Error)> for ItemError {
    fn from((id, error): (String, Error)) -> ItemError {
        ItemError { id, error: error.message }
    }
}

impl From<Stored> for DocumentRef {
    fn from(stored: Stored) -> DocumentRef {
        DocumentRef { id: stored.id, status: stored.status }
    }
}

impl BatchResult {
    /// A refused document has no id but its caller's.
    pub fn new(custom_id: Option<&str>, outcome: Result<Stored>) -> BatchResult {
        match outcome {
            Ok(stored) => BatchResult { id: stored.id.to_string(), status: stored.status, error: None, details: None },
            Err(Error { message, hint, .. }) => {
                let id = custom_id.unwrap_or_default().to_owned();
                BatchResult { id, status: "error", error: Some(message), details: Some(hint) }
            }
        }
    }
}

/// Carries the cause of a failure to the log, and not to the client.
#[derive(Clone)]
pub struct Cause(pub String);

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let body = match self.detail.as_deref() {
            Some(Detail::Field { path, input }) => {
                json!({"success": false, "error": [{"message": self.message, "path": path}], "data": input})
            }
            _ => json!({"error": self.message, "details": self.hint}),
        };
        let mut response = (self.status, Json(body)).into_response();
        if let Some(cause) = self.cause() {
            response.extensions_mut().insert(Cause(cause.to_owned()));
        }
        let headers = response.headers_mut();
        if let Some(Detail::RetryAfter(wait)) = self.detail.as_deref() {
            headers.insert(RETRY_AFTER, (wait.as_secs() + 1).into());
            headers.insert("retry-after-ms", (wait.as_millis() as u64 + 1).into());
        }
        match self.status {
            StatusCode::UNAUTHORIZED => headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => headers.insert(RETRY_AFTER, 1.into()),
            // The official clients retry a 409, and none of ours passes with time.
            StatusCode::CONFLICT => headers.insert("x-should-retry", HeaderValue::from_static("false")),
            _ => None,
        };
        response
    }
}
