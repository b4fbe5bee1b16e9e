//! Reading a request's body and query into checked types.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use memory_import::Format;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use serde_path_to_error::Segment;

use super::openapi;
use crate::convert::{self, Conversion, FORMATS};
use crate::error::{Detail, Error, Result};
use crate::session::Session;
use crate::store::containers;
use crate::store::documents::Draft;

const SENDING: Duration = Duration::from_secs(120);

/// Declares the objects in requests. Keys that they do not name are ignored, as newer clients may send more.
macro_rules! requests {
    ($($(#[$about:meta])* $visibility:vis struct $name:ident $(<$parameter:ident>)? { $($fields:tt)* })*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $(#[$about])*
        $visibility struct $name $(<$parameter>)? { $($fields)* }
    )*};
}
pub(super) use requests;

pub trait Input: Sized + Send {
    fn read(request: Request) -> impl Future<Output = Result<Self>> + Send;

    /// Adds itself to an OpenAPI operation.
    fn describe(operation: &mut Value);
}

pub trait Fields: DeserializeOwned + JsonSchema + Send {}
impl<T: DeserializeOwned + JsonSchema + Send> Fields for T {}

pub fn from_value<T: DeserializeOwned>(input: Value) -> Result<T> {
    let parsed = serde_path_to_error::deserialize(&input);
    parsed.map_err(|error| misfit(&error, input))
}

fn misfit(error: &serde_path_to_error::Error<serde_json::Error>, input: Value) -> Error {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(json!(index)),
        Segment::Map { key } => Some(json!(key)),
        _ => None,
    };
    let mut path: Vec<Value> = error.path().iter().filter_map(step).collect();
    let message = error.inner().to_string();
    path.extend(message.strip_prefix("missing field `").map(|name| json!(name.trim_end_matches('`'))));
    Error::invalid(message, "").with(Detail::Field { path, input })
}

async fn in_time<T>(reading: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| Error::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive", "Send it again.");
    tokio::time::timeout(SENDING, reading).await.map_err(late)?
}

fn unreadable(status: StatusCode, problem: String) -> Error {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => Error::new(status, "the request is too large", "Split it into several."),
        _ => Error::invalid("the body cannot be read", problem),
    }
}

impl Input for () {
    async fn read(_: Request) -> Result<()> {
        Ok(())
    }

    fn describe(_: &mut Value) {}
}

/// JSON, whatever the content type says. No body is an empty object.
pub struct Body<T>(pub T);

pub async fn body(request: Request) -> Result<Bytes> {
    in_time(async { Bytes::from_request(request, &()).await.map_err(|no| unreadable(no.status(), no.body_text())) })
        .await
}

async fn json_body(request: Request) -> Result<Value> {
    let bytes = body(request).await?;
    match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii() {
        [] => Ok(json!({})),
        text => match serde_json::from_slice(&memory_input::storable_json(text)) {
            Ok(object @ Value::Object(_)) => Ok(object),
            Ok(_) => Err(Error::invalid("the body is not a JSON object", "Send the fields in an object.")),
            Err(error) => Err(Error::invalid("the body is not valid JSON", error)),
        },
    }
}

impl<T: Fields> Input for Body<T> {
    async fn read(request: Request) -> Result<Self> {
        from_value(json_body(request).await?).map(Body)
    }

    fn describe(operation: &mut Value) {
        operation["requestBody"] = json!({"content": {"application/json": {"schema": openapi::input_schema::<T>()}}});
    }
}

/// A key that is repeated reads as one list with commas.
pub struct Query<T>(pub T);

fn query_object(request: &Request) -> Value {
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()) {
        match fields.get_mut(name.as_ref()) {
            _ if value.is_empty() => {}
            Some(Value::String(earlier)) => earlier.extend([",", &value]),
            _ => drop(fields.insert(name.into_owned(), value.into())),
        }
    }
    Value::Object(fields)
}

impl<T: Fields> Input for Query<T> {
    async fn read(request: Request) -> Result<Self> {
        from_value(query_object(&request)).map(Query)
    }

    fn describe(operation: &mut Value) {
        openapi::add_query_parameters(operation, &openapi::input_schema::<T>());
    }
}

impl<Q: Fields, B: Fields> Input for (Query<Q>, Body<B>) {
    async fn read(request: Request) -> Result<Self> {
        let query = from_value(query_object(&request))?;
        Ok((Query(query), Body::read(request).await?))
    }

    fn describe(operation: &mut Value) {
        Query::<Q>::describe(operation);
        Body::<B>::describe(operation);
    }
}

/// A multipart form: the fields of a document, and perhaps a file for its content.
pub struct Upload<T> {
    pub fields: T,
    pub file: Option<File>,
}

pub struct File {
    name: String,
    media_type: String,
    bytes: Bytes,
    charset: Option<String>,
    day_first: Option<bool>,
}

impl File {
    pub fn required(file: Option<File>) -> Result<File> {
        file.ok_or_else(|| Error::field("file", "a file is required"))
    }

    fn format(&self) -> Result<Format> {
        let is_media = ["image/", "audio/", "video/"].iter().any(|family| self.media_type.starts_with(family));
        let is_binary =
            || self.bytes.contains(&0) && memory_import::decode(&self.bytes, None).is_err() && self.charset.is_none();
        match Format::of(&self.name, &self.media_type) {
            _ if self.bytes.starts_with(b"%PDF-") => Ok(Format::Pdf),
            Some(Format::Archive) => {
                Err(Error::unsupported("archives", "Send each file, or use `memory-server import`."))
            }
            None if is_media || is_binary() => {
                Err(Error::unsupported("images, audio and video, or another binary format", FORMATS))
            }
            format => Ok(format.unwrap_or(Format::Text)),
        }
    }

    /// Times in it are read by the container's settings.
    pub async fn read_into(self, session: &Session, container: &str, draft: &mut Draft) -> Result<()> {
        let (format, settings) = (self.format()?, containers::settings(session, container).await?);
        let conversion = Conversion {
            format,
            zone: settings.time_zone.and_then(|zone| zone.parse().ok()).unwrap_or(chrono_tz::UTC),
            day_first: self.day_first.or(settings.day_first.then_some(true)),
            encoding: self
                .charset
                .as_deref()
                .map(convert::encoding)
                .transpose()
                .map_err(|cause| Error::field("charset", cause))?,
        };
        let text = conversion.run(&self.bytes).await?;
        if text.is_empty() {
            return Err(Error::invalid("the file holds no text", FORMATS));
        }
        draft.content = Some(text);
        let file_type = if format == Format::Pdf { "pdf" } else { "text" };
        draft.metadata.get_or_insert_default().set_file(&self.name, file_type);
        Ok(())
    }
}

async fn form(request: Request) -> Result<(Value, Option<File>)> {
    let mut parts = Multipart::from_request(request, &())
        .await
        .map_err(|_| Error::invalid("the body is not a form", "Send multipart/form-data with a part called file."))?;
    let broken = |error: axum::extract::multipart::MultipartError| unreadable(error.status(), error.body_text());
    let (mut fields, mut file) = (json!({}), None);
    while let Some(part) = parts.next_field().await.map_err(broken)? {
        let name = part.name().unwrap_or_default().to_owned();
        if name == "file" {
            let name = part.file_name().unwrap_or("upload").to_owned();
            let media_type = part.content_type().unwrap_or_default().to_owned();
            let charset =
                media_type.split(';').find_map(|option| option.trim().strip_prefix("charset=")).map(String::from);
            file =
                Some(File { name, media_type, bytes: part.bytes().await.map_err(broken)?, charset, day_first: None });
            continue;
        }
        let text = part.text().await.map_err(broken)?;
        fields[&name] = match name.as_str() {
            _ if text.is_empty() => Value::Null,
            "containerTags" if !text.starts_with('[') => json!([text]),
            "containerTags" | "metadata" => {
                serde_json::from_str(&text).map_err(|error| Error::field(&name, format_args!("not JSON: {error}")))?
            }
            _ => text.into(),
        };
    }
    let said = fields["mimeType"].as_str().or(fields["fileType"].as_str().filter(|kind| *kind != "text"));
    if let Some(file) = &mut file {
        file.media_type = said.unwrap_or(&file.media_type).to_owned();
        file.charset = fields["charset"].as_str().map(String::from).or(file.charset.take());
        let day_first = fields["dayFirst"].as_str().map(str::parse).transpose();
        file.day_first = day_first.map_err(|_| Error::field("dayFirst", "must be true or false"))?;
    }
    Ok((fields, file))
}

impl<T: Fields> Input for Upload<T> {
    async fn read(request: Request) -> Result<Self> {
        let (fields, file) = in_time(form(request)).await?;
        Ok(Upload { fields: from_value(fields)?, file })
    }

    fn describe(operation: &mut Value) {
        let mut schema = openapi::input_schema::<T>();
        schema["properties"]["file"] = json!({"type": "string", "contentMediaType": "application/octet-stream"});
        schema["properties"]["mimeType"] = json!({"type": "string"});
        schema["properties"]["charset"] = json!({"type": "string"});
        schema["properties"]["dayFirst"] = json!({"type": "boolean"});
        operation["requestBody"] = json!({"content": {"multipart/form-data": {"schema": schema}}});
    }
}
