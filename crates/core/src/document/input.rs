//! A document as a caller sends it, checked.

use std::collections::HashMap;

use chrono_tz::Tz;
use memory_input::messages::{self, Options, Problem};
use memory_time::Anchor;
use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Importance, Json, OnConflict, Result, Role, Settings, Time, limits};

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
    /// For each time that was written with an offset, a zone that has it.
    pub offsets: HashMap<Time, Tz>,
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
    pub fn from_batch_item(item: &Json, now: Time, settings: &Settings) -> Result<Incoming> {
        let zone = settings.time_zone.0;
        let item: Item = item.parse_object("document")?;
        let body = match (item.content, item.messages) {
            (Some(text), None) => Body::Text(text),
            (None, Some(messages)) => Body::Messages(messages),
            _ => return Err(Error::invalid("a document needs either content or messages", "Give exactly one.")),
        };
        let said_at = item.said_at.as_ref().map(|at| crate::time_from_json("said_at", at, zone)).transpose()?;
        let offset = item.said_at.as_ref().and_then(Value::as_str).and_then(messages::zone_of);
        let incoming = Incoming {
            messages: Vec::new(),
            offsets: said_at.zip(offset).into_iter().collect(),
            custom_id: item.custom_id,
            said_at: said_at.unwrap_or(now),
            speaker: item.speaker,
            source: item.source,
            importance: item.importance.unwrap_or(Importance::Medium),
            metadata: item.metadata.unwrap_or_default(),
            context: item.context,
            extract_facts: item.extract_facts.unwrap_or(true),
            on_conflict: item.on_conflict.unwrap_or(OnConflict::Append),
        };
        incoming.checked()?.with_body(Some(body), settings)
    }

    /// Every way in ends here: the body becomes messages, and secrets are taken out of them and of the labels.
    pub fn with_body(mut self, body: Option<Body>, settings: &Settings) -> Result<Incoming> {
        if let Some(body) = body {
            let read = body.read(settings)?;
            self.offsets.extend(read.iter().filter_map(|message| message.said_at.zip(message.zone)));
            self.messages =
                read.into_iter().map(|message| Message::checked(message, settings)).collect::<Result<_>>()?;
            check_together(&self.messages)?;
        }
        self.metadata = settings.json_without_secrets(&self.metadata);
        self.context = self.context.map(|context| settings.without_secrets(&context).into());
        Ok(self)
    }

    /// Where no time zone is set, "yesterday" goes by the offset that the message's time was written in.
    pub fn anchor(&self, message: &Message, settings: &Settings) -> Anchor {
        let anchor = settings.anchor(message.said_at.unwrap_or(self.said_at));
        let written = self.offsets.get(&anchor.at).filter(|_| anchor.zone == Tz::UTC);
        Anchor { zone: written.copied().unwrap_or(anchor.zone), ..anchor }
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
    fn read(self, settings: &Settings) -> Result<Vec<messages::Message>> {
        let zone = settings.time_zone.0;
        Ok(match self {
            Body::Text(text) => {
                limits::at_most("a document", text.len(), limits::DOCUMENT_BYTES, "bytes")?;
                limits::not_blank("content", &text)?;
                messages::from_text(&text, Options { zone, day_first: Some(settings.day_first) }).map_err(refused)?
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
        })
    }
}

fn check_together(messages: &[Message]) -> Result<()> {
    let mut texts = HashMap::new();
    for Message { id, content, .. } in messages {
        if let Some(id) = id.as_ref().filter(|id| texts.insert(*id, content).is_some_and(|other| other != content)) {
            return Err(Error::invalid(format!("two different messages have the id \"{id}\""), "Give each its own."));
        }
    }
    let bytes = messages.iter().map(|message| message.content.len()).sum();
    limits::at_most("a document", bytes, limits::DOCUMENT_BYTES, "bytes")
}

impl Message {
    fn checked(read: messages::Message, settings: &Settings) -> Result<Message> {
        let messages::Message { id, role, speaker, said_at, content, opening, closing, .. } = read;
        limits::optional_name("a message's id", id.as_deref())?;
        limits::optional_name("a message's name", speaker.as_deref())?;
        limits::time("a message's time", said_at)?;
        let role = role.map(|role| role.name().parse()).transpose()?;
        limits::at_most("a document", content.len(), limits::DOCUMENT_BYTES, "bytes")?;
        let content = settings.without_secrets(&content).into_owned();
        Ok(Message { id, role, speaker, said_at, content, opening, closing })
    }
}

fn refused(problem: Problem) -> Error {
    Error::invalid(problem.cause, problem.hint)
}
