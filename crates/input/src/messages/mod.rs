//! Who said what, and when.

mod chat_log;
pub(crate) mod envelope;
mod sdk;
mod transcript;

use chrono::{DateTime, Offset, TimeZone, Utc};
use chrono_tz::Tz;
pub use sdk::{from_item, from_items};

use crate::layout::without_recalled;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    System,
    Developer,
    Tool,
    Function,
}

impl Role {
    /// By any of the names that SDKs and exports use.
    pub fn named(name: &str) -> Option<Role> {
        let name = memory_text::fold(name.trim().trim_end_matches(['.', ':']));
        Some(match name.trim_end_matches("chunk").trim_end_matches("message") {
            "user" | "human" | "me" | "customer" => Role::User,
            "assistant" | "ai" | "gpt" | "chatgpt" | "model" | "bot" | "chatbot" | "agent" => Role::Assistant,
            "system" => Role::System,
            "developer" => Role::Developer,
            "tool" | "ipython" | "toolresult" | "tool_result" => Role::Tool,
            "function" => Role::Function,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Role::User => "user",
            Role::Assistant => "assistant",
            Role::System => "system",
            Role::Developer => "developer",
            Role::Tool => "tool",
            Role::Function => "function",
        }
    }

    /// The side of a chat whose label opens `line`, and the label's length. "Model: T480" and "Customer: Acme" are not
    /// such labels.
    pub(crate) fn labelling(line: &str) -> Option<(Role, usize)> {
        let (label, rest) = line.split_once(':').filter(|(label, _)| label.len() <= 16)?;
        let role = match label.trim_matches(['*', '[', ']', '#', ' ']).to_ascii_lowercase().as_str() {
            "user" | "human" | "me" => Role::User,
            "assistant" | "ai" | "chatgpt" | "bot" | "chatbot" => Role::Assistant,
            _ => return None,
        };
        (rest.is_empty() || rest.starts_with([' ', '*', '\r', '\n']))
            .then(|| (role, line.len() - rest.trim_start_matches('*').len()))
    }
}

/// One message of a conversation, or one stretch of plain text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub id: Option<String>,
    /// `None` for plain text.
    pub role: Option<Role>,
    pub speaker: Option<String>,
    pub said_at: Option<DateTime<Utc>>,
    /// A zone with the offset that its time was written in.
    pub zone: Option<Tz>,
    pub content: String,
    /// What stands before and after the content in the document's text.
    pub opening: String,
    pub closing: String,
}

/// How to read times.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// For times without an offset.
    pub zone: Tz,
    /// How to read 01/02/2026. Without it, such a date is an error.
    pub day_first: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub cause: String,
    pub hint: &'static str,
    /// Where it is in a text, from 1.
    pub line: Option<usize>,
}

impl Problem {
    fn new(cause: impl Into<String>, hint: &'static str) -> Problem {
        Problem { cause: cause.into(), hint, line: None }
    }
}

/// The messages of a transcript in any known layout, or else `text` as one message without a role. Unless it is JSON,
/// their openings, contents and closings together are `text`, less any recalled context.
pub fn from_text(text: &str, options: Options) -> Result<Vec<Message>, Problem> {
    if let Some(messages) = sdk::from_json_text(text, options) {
        return Ok(messages);
    }
    // A recalled block may quote the markers of a transcript.
    let text = without_recalled(text);
    let turns = match transcript::turns(&text) {
        turns if turns.is_empty() => chat_log::turns(&text, options)?,
        turns => turns,
    };
    Ok(transcript::messages(&text, turns).into_iter().flat_map(by_speaker).collect())
}

/// A gateway sends all that a group said as one user's message, or names its sender in an envelope.
fn by_speaker(mut message: Message) -> Vec<Message> {
    if message.role.is_some_and(|role| role != Role::User) {
        return vec![message];
    }
    let sender = envelope::sender(&message.content);
    if sender.is_some() {
        (message.role, message.speaker) = (Some(Role::User), sender);
    }
    let turns = chat_log::addressed_turns(&message.content);
    if turns.is_empty() {
        return vec![message];
    }
    let mut parts = transcript::messages(&message.content, turns);
    for (index, part) in parts.iter_mut().enumerate() {
        part.id = message.id.as_ref().map(|id| part_id(id, index));
        part.role = part.role.or(message.role);
        part.speaker = part.speaker.take().or_else(|| message.speaker.clone());
        (part.said_at, part.zone) = (part.said_at.or(message.said_at), part.zone.or(message.zone));
    }
    let last = parts.len() - 1;
    parts[0].opening.insert_str(0, &message.opening);
    parts[last].closing.push_str(&message.closing);
    parts
}

/// One message that holds several voices becomes several, and each needs an id of its own.
fn part_id(id: &str, index: usize) -> String {
    if index == 0 { id.to_owned() } else { format!("{id}#{index}") }
}

/// A zone that has the offset with which `timestamp` is written, unless that is UTC, as machines write all times.
pub fn zone_of(timestamp: &str) -> Option<Tz> {
    let time = memory_time::with_offset(timestamp.trim()).filter(|time| time.offset().local_minus_utc() != 0)?;
    let seconds = time.offset().local_minus_utc();
    // These names have the sign reversed.
    let fixed = format!("Etc/GMT{:+}", -seconds / 3600).parse().ok().filter(|_| seconds % 3600 == 0);
    let fits = |zone: &Tz| zone.offset_from_utc_datetime(&time.naive_utc()).fix() == *time.offset();
    fixed.or_else(|| chrono_tz::TZ_VARIANTS.into_iter().find(fits))
}
