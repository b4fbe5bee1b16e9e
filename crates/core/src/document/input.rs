//! A document as a caller sends it, checked.

use std::collections::HashMap;

use chrono_tz::Tz;
use serde::Deserialize;
use serde_json::Value;

use super::transcript;
use crate::{Error, Importance, Json, OnConflict, Result, Role, Time, limits};

/// One message of a conversation, or one stretch of plain text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub id: Option<String>,
    /// `None` for plain text.
    pub role: Option<Role>,
    pub speaker: Option<String>,
    pub said_at: Option<Time>,
    pub content: String,
    /// What stands before and after the content in the document's text.
    pub opening: String,
    pub closing: String,
}

pub enum Body {
    Text(String),
    Messages(Json),
}

#[derive(Debug)]
pub struct Incoming {
    pub messages: Vec<Message>,
    pub custom_id: Option<String>,
    pub said_at: Time,
    pub speaker: Option<String>,
    pub source: Option<String>,
    pub importance: Importance,
    pub metadata: Json,
    pub context: Option<String>,
    pub extract_facts: bool,
    pub on_conflict: OnConflict,
}

/// An item of `mem_ingest_batch`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    content: Option<String>,
    messages: Option<Json>,
    custom_id: Option<String>,
    said_at: Option<Value>,
    speaker: Option<String>,
    source: Option<String>,
    importance: Option<Importance>,
    metadata: Option<Json>,
    context: Option<String>,
    extract_facts: Option<bool>,
    on_conflict: Option<OnConflict>,
}

impl Incoming {
    pub fn from_batch_item(item: &Json, now: Time, zone: Tz) -> Result<Incoming> {
        let item: Item = item.parse_object("document")?;
        let body = match (item.content, item.messages) {
            (Some(text), None) => Body::Text(text),
            (None, Some(messages)) => Body::Messages(messages),
            _ => return Err(Error::invalid("a document needs either content or messages", "Give exactly one.")),
        };
        let incoming = Incoming {
            messages: body.into_messages(zone)?,
            custom_id: item.custom_id,
            said_at: item.said_at.map(|at| crate::time_from_json("said_at", &at, zone)).transpose()?.unwrap_or(now),
            speaker: item.speaker,
            source: item.source,
            importance: item.importance.unwrap_or(Importance::Medium),
            metadata: item.metadata.unwrap_or_default(),
            context: item.context,
            extract_facts: item.extract_facts.unwrap_or(true),
            on_conflict: item.on_conflict.unwrap_or(OnConflict::Append),
        };
        incoming.checked()
    }

    pub fn checked(self) -> Result<Incoming> {
        limits::optional_name("custom_id", self.custom_id.as_deref())?;
        limits::optional_name("speaker", self.speaker.as_deref())?;
        limits::optional_name("source", self.source.as_deref())?;
        limits::note("context", self.context.as_deref())?;
        limits::time("said_at", Some(self.said_at))?;
        limits::metadata(&self.metadata)?;
        Ok(self)
    }
}

impl Body {
    pub fn into_messages(self, zone: Tz) -> Result<Vec<Message>> {
        let mut messages = match self {
            Body::Text(text) => {
                limits::at_most("a document", text.len(), limits::DOCUMENT_BYTES, "bytes")?;
                limits::not_blank("content", &text)?;
                transcript::split(&text)
            }
            Body::Messages(json) => messages_from_json(&json, zone)?,
        };
        for message in &mut messages {
            message.content = transcript::without_context_blocks(&message.content);
        }
        Ok(messages)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sent {
    role: Role,
    content: Option<Value>,
    name: Option<String>,
    at: Option<Value>,
    id: Option<Value>,
    // Chat APIs put these on messages, and callers pass their history as it is.
    #[serde(rename = "tool_calls")]
    _tool_calls: Option<serde::de::IgnoredAny>,
    #[serde(rename = "tool_call_id")]
    _tool_call_id: Option<serde::de::IgnoredAny>,
}

fn messages_from_json(json: &Json, zone: Tz) -> Result<Vec<Message>> {
    // Escapes and keys make JSON longer than its text, so the exact check comes after parsing.
    limits::at_most("messages", json.text().len(), 3 * limits::DOCUMENT_BYTES, "bytes")?;
    let items: Vec<Json> = json.parse("messages")?;
    let read = |(index, item)| message(item, zone).map_err(|error| error.about(format_args!("message {}", index + 1)));
    let messages = items.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    if messages.iter().all(|message| limits::is_blank(&message.content)) {
        return Err(Error::invalid("messages is empty", "Give at least one {\"role\": …, \"content\": …} with text."));
    }
    let mut texts = HashMap::new();
    for Message { id, content, .. } in &messages {
        if let Some(id) = id.as_ref().filter(|id| texts.insert(*id, content).is_some_and(|other| other != content)) {
            return Err(Error::invalid(format!("two different messages have the id \"{id}\""), "Give each its own."));
        }
    }
    let bytes = messages.iter().map(|message| message.content.len()).sum();
    limits::at_most("a document", bytes, limits::DOCUMENT_BYTES, "bytes")?;
    Ok(messages)
}

fn message(item: &Json, zone: Tz) -> Result<Message> {
    let sent: Sent = item.parse_object("message")?;
    let content = match sent.content {
        Some(Value::String(text)) => text,
        Some(Value::Array(parts)) => parts.iter().map(text_part).collect::<Result<Vec<_>>>()?.join("\n"),
        // A turn that only calls a tool.
        None if sent.role != Role::User => String::new(),
        _ => return Err(Error::invalid("content is not text", "Give a string, or an array of {\"text\": …} parts.")),
    };
    let id = match sent.id {
        None => None,
        Some(Value::String(id)) => Some(id),
        Some(Value::Number(id)) => Some(id.to_string()),
        Some(other) => {
            let message = format!("id is {}", Error::excerpt(&other.to_string()));
            return Err(Error::invalid(message, "Give a string or a number."));
        }
    };
    let speaker = sent.name.filter(|name| !limits::is_blank(name));
    limits::optional_name("id", id.as_deref())?;
    limits::optional_name("name", speaker.as_deref())?;
    Ok(Message {
        id,
        role: Some(sent.role),
        said_at: sent.at.map(|at| crate::time_from_json("at", &at, zone)).transpose()?,
        content,
        opening: format!("{}: ", speaker.as_deref().unwrap_or(sent.role.name())),
        closing: "\n".to_owned(),
        speaker,
    })
}

fn text_part(part: &Value) -> Result<&str> {
    part.as_str().or_else(|| part["text"].as_str()).ok_or_else(|| {
        let message = format!("a content part has no text: {}", Error::excerpt(&part.to_string()));
        Error::invalid(message, "Only text is stored. Describe an image in words, or leave the part out.")
    })
}
