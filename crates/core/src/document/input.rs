//! A document as a caller sends it, checked.

use std::collections::HashMap;

use chrono_tz::Tz;
use memory_input::messages::{self, Options, Problem};
use serde::Deserialize;
use serde_json::Value;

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
        let read = match self {
            Body::Text(text) => {
                limits::at_most("a document", text.len(), limits::DOCUMENT_BYTES, "bytes")?;
                limits::not_blank("content", &text)?;
                messages::from_text(&text, Options { zone, day_first: Some(false) }).map_err(refused)?
            }
            Body::Messages(json) => {
                // Images and escapes make JSON longer than its text, so the exact check comes after parsing.
                limits::at_most("messages", json.text().len(), 5 * limits::DOCUMENT_BYTES, "bytes")?;
                let read =
                    messages::from_items(&json.parse::<Vec<Value>>("messages")?, Options { zone, day_first: None })
                        .map_err(refused)?;
                if read.iter().all(|message| limits::is_blank(&message.content)) {
                    let hint = "Give at least one {\"role\": …, \"content\": …} with text.";
                    return Err(Error::invalid("messages is empty", hint));
                }
                read
            }
        };
        let messages = read.into_iter().map(Message::checked).collect::<Result<Vec<_>>>()?;
        let mut texts = HashMap::new();
        for Message { id, content, .. } in &messages {
            if let Some(id) = id.as_ref().filter(|id| texts.insert(*id, content).is_some_and(|other| other != content))
            {
                return Err(Error::invalid(
                    format!("two different messages have the id \"{id}\""),
                    "Give each its own.",
                ));
            }
        }
        let bytes = messages.iter().map(|message| message.content.len()).sum();
        limits::at_most("a document", bytes, limits::DOCUMENT_BYTES, "bytes")?;
        Ok(messages)
    }
}

impl Message {
    fn checked(read: messages::Message) -> Result<Message> {
        let messages::Message { id, role, speaker, said_at, content, opening, closing, .. } = read;
        limits::optional_name("a message's id", id.as_deref())?;
        limits::optional_name("a message's name", speaker.as_deref())?;
        limits::time("a message's time", said_at)?;
        let role = role.map(|role| role.name().parse()).transpose()?;
        Ok(Message { id, role, speaker, said_at, content, opening, closing })
    }
}

fn refused(problem: Problem) -> Error {
    Error::invalid(problem.cause, problem.hint)
}
