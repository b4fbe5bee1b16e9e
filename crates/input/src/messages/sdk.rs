//! Messages as SDKs and agent frameworks serialise them.
//!
//! They differ in where the role stands, where the text stands, and what else is mixed in with it. Each of these is
//! looked for under all its names, so no caller has to say which SDK it uses.

use serde_json::Value;

use super::{Message, Options, Problem, Role, by_speaker, part_id, zone_of};
use crate::layout::without_recalled;

const CONTENT: [&str; 5] = ["content", "parts", "text", "output", "refusal"];
/// A turn with one of these needs no text.
const CALLS: [&str; 8] =
    ["tool_calls", "toolCalls", "function_call", "toolInvocations", "images", "audio", "thinking", "reasoning"];
const LABELS: [&str; 9] = ["role", "type", "kind", "name", "id", "at", "tool_call_id", "timestamp", "status"];
const TIMES: [&str; 5] = ["at", "timestamp", "created_at", "createdAt", "create_time"];
/// Types of part that hold words of the message's own author.
const SPOKEN: [&str; 7] = ["text", "input_text", "output_text", "refusal", "input_audio", "output_audio", "audio"];
/// Gemini's parts have no type, and are known by their one key.
const GEMINI_PARTS: [&str; 8] = [
    "inlinedata",
    "filedata",
    "functioncall",
    "executablecode",
    "codeexecutionresult",
    "thoughtsignature",
    "toolcall",
    "toolresponse",
];
/// The OpenAI Agents SDK gives this id to every item from a model that gives none.
const NO_ID: &str = "__fake_id__";
const SHAPE: &str = "Give {\"role\": …, \"content\": …}, or a message as an SDK that docs/input.md lists writes it.";

pub fn from_items(items: &[Value], options: Options) -> Result<Vec<Message>, Problem> {
    let mut messages = Vec::new();
    for (number, item) in (1..).zip(items) {
        let about = |problem: Problem| Problem { cause: format!("message {number}: {}", problem.cause), ..problem };
        messages.extend(from_item(item, options).map_err(about)?);
    }
    Ok(messages)
}

/// Pipecat sends its messages as the text of a JSON array.
pub(super) fn from_json_text(text: &str, options: Options) -> Option<Vec<Message>> {
    let json = text.trim_start_matches(memory_text::is_blank);
    if !json.strip_prefix('[')?.trim_start().starts_with('{') {
        return None;
    }
    let items: Vec<Value> = serde_json::from_slice(&crate::storable_json(json.as_bytes())).ok()?;
    let has_role = |item: &Value| item["role"].as_str().and_then(Role::named).is_some();
    let messages = items.iter().all(has_role).then(|| from_items(&items, options).ok())??;
    messages.iter().any(|message| !message.content.trim().is_empty()).then_some(messages)
}

/// One item gives several messages if it holds both a user's words and a tool's, and none if it only calls a tool.
pub fn from_item(item: &Value, options: Options) -> Result<Vec<Message>, Problem> {
    if let [Value::String(role), content] = item.as_array().map_or(&[][..], Vec::as_slice) {
        return from_item(&serde_json::json!({"role": role, "content": content}), options);
    }
    if !item.is_object() {
        return Err(Problem::new("a message must be a JSON object", SHAPE));
    }
    let inner = unwrapped(item);
    let field = |key: &str| [&inner[key], &item[key]].into_iter().find(|value| !value.is_null());
    let Some(role) = role(item, inner)? else { return Ok(Vec::new()) };

    let mut voices = Voices { role, said: Vec::new() };
    for content in CONTENT.iter().map(|key| &inner[key]).filter(|content| !content.is_null()) {
        if voices.said.iter().all(|(_, text)| text.trim().is_empty()) {
            voices.add(content, role, 0)?;
        }
    }
    if CONTENT.iter().all(|key| inner[key].is_null()) && !may_be_silent(role, inner) {
        return Err(Problem::new("it has no content", SHAPE));
    }
    if voices.said.is_empty() {
        voices.said.push((role, String::new()));
    }

    let id = match inner.get("id").or(item.get("uuid")).unwrap_or(&Value::Null) {
        Value::Null => None,
        Value::String(id) => Some(id.clone()).filter(|id| id != NO_ID),
        Value::Number(id) => Some(id.to_string()),
        _ => return Err(Problem::new("its id is neither a string nor a number", "Give a string or a number.")),
    };
    let speaker = match field("name") {
        Some(Value::String(name)) => Some(name.clone()).filter(|name| !name.chars().all(memory_text::is_blank)),
        Some(_) => return Err(Problem::new("its name is not text", "Give a string.")),
        None => None,
    };
    let in_part = || inner["parts"].as_array()?.iter().find_map(|part| part.get("timestamp"));
    let time = TIMES.into_iter().find_map(field).or_else(in_part).filter(|time| !time.is_null());
    let time = time.map(|time| time.as_str().map_or_else(|| time.to_string(), str::to_owned));
    let read = |time: &str| memory_time::parse_timestamp(time, options.zone, options.day_first);
    let said_at = time
        .as_deref()
        .map(read)
        .transpose()
        .map_err(|cause| Problem::new(format!("at: {cause}"), "Write it as 2026-03-11 or 2026-03-11T10:00:00Z."))?;

    let message = |(index, (voice, content)): (usize, (Role, String))| {
        let speaker = speaker.clone().filter(|_| voice == role);
        Message {
            id: id.as_ref().map(|id| part_id(id, index)),
            role: Some(voice),
            said_at,
            zone: time.as_deref().and_then(zone_of),
            content: without_recalled(&content).into_owned(),
            opening: format!("{}: ", speaker.as_deref().unwrap_or(voice.name())),
            closing: "\n".to_owned(),
            speaker,
        }
    };
    Ok(voices.said.into_iter().enumerate().map(message).flat_map(by_speaker).collect())
}

/// The message inside LangChain's two serialisations, or inside a whole response of OpenAI's, Ollama's or Gemini's.
fn unwrapped(item: &Value) -> &Value {
    let has_content = item.get("role").is_some() || item.get("content").is_some();
    let places = ["/kwargs", "/data", "/message", "/choices/0/message", "/candidates/0/content"];
    let inner = places.into_iter().filter_map(|place| item.pointer(place)).find(|inner| inner.is_object());
    inner.filter(|_| !has_content).unwrap_or(item)
}

/// `None` for an item that is nobody's words, such as a model's reasoning.
fn role(item: &Value, inner: &Value) -> Result<Option<Role>, Problem> {
    if let Some(given) = [&inner["role"], &inner["author"]["role"]].into_iter().find(|role| !role.is_null()) {
        let unknown = || {
            let shown: String = given.to_string().chars().take(40).collect();
            Problem::new(
                format!("unknown role {shown}"),
                "Use one of: user, assistant, system, developer, tool, function.",
            )
        };
        return given.as_str().and_then(Role::named).map(Some).ok_or_else(unknown);
    }
    let class = item["id"].as_array().and_then(|path| path.last()).unwrap_or(&Value::Null);
    let names = [&inner["type"], &item["type"], class, &inner["kind"]].map(|name| name.as_str().unwrap_or(""));
    if let Some(role) = names.into_iter().find_map(Role::named) {
        return Ok(Some(role));
    }
    let is_silent = |kind: &str| {
        ["reasoning", "item_reference", "compaction", "remove"].contains(&kind)
            || kind.ends_with("_call")
            || kind.starts_with("mcp_")
    };
    match names {
        [.., "request"] => Ok(Some(Role::User)),
        [.., "response"] => Ok(Some(Role::Assistant)),
        [kind, ..] if kind.ends_with("_output") => Ok(Some(Role::Tool)),
        [kind, ..] if is_silent(kind) => Ok(None),
        // Gemini leaves the role out of a user's only turn.
        _ if inner["parts"].is_array() => Ok(Some(Role::User)),
        _ => Err(Problem::new("it has no role", SHAPE)),
    }
}

/// Not if it has text under a key that we do not know, which is more likely misspelt than meant.
fn may_be_silent(role: Role, message: &Value) -> bool {
    let mut fields = message.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let is_label = |(key, value): (&String, &Value)| {
        LABELS.contains(&key.as_str()) || value.as_array().is_some_and(Vec::is_empty) || value.is_boolean()
    };
    let calls = |key: &&str| !message[key].is_null() && message[key].as_array().is_none_or(|calls| !calls.is_empty());
    CALLS.iter().any(calls) || role != Role::User && fields.all(is_label)
}

/// The text of one item, by who said it.
struct Voices {
    role: Role,
    said: Vec<(Role, String)>,
}

impl Voices {
    fn push(&mut self, role: Role, text: &str) {
        match self.said.last_mut() {
            Some((last, said)) if *last == role => said.extend(["\n", text]),
            _ => self.said.push((role, text.to_owned())),
        }
    }

    fn add(&mut self, content: &Value, role: Role, depth: usize) -> Result<(), Problem> {
        let is_tool = matches!(role, Role::Tool | Role::Function);
        match content {
            Value::Null => {}
            Value::String(text) => self.push(role, text),
            Value::Array(parts) if !is_tool || parts.iter().all(|part| part["type"].is_string() || depth == 0) => {
                parts.iter().try_for_each(|part| self.add(part, role, depth + 1))?;
            }
            Value::Object(_) if self.add_part(content, role, depth)? => {}
            // A tool may return any value.
            _ if is_tool => self.push(role, &content.to_string()),
            _ if depth == 0 => return Err(Problem::new("content is not text", "Give a string, or an array of parts.")),
            _ => return Err(Problem::new("a part of its content has no text and no type", SHAPE)),
        }
        Ok(())
    }

    /// Whether it is a part at all.
    fn add_part(&mut self, part: &Value, role: Role, depth: usize) -> Result<bool, Problem> {
        let first = |keys: &[&str]| keys.iter().map(|key| &part[key]).find(|value| !value.is_null());
        let kind = first(&["part_kind", "type", "content_type", "kind"]).and_then(Value::as_str).unwrap_or("");
        let is_result = ["result", "return"].iter().any(|ending| kind.ends_with(ending)) && kind.contains("tool");
        let (role, content) = match kind {
            _ if part["thought"] == true => return Ok(true),
            "system-prompt" => (Role::System, first(&["content"])),
            "user-prompt" => (self.role, first(&["content"])),
            "retry-prompt" => (Role::Tool, first(&["content"])),
            "tool-invocation" => (Role::Tool, part["toolInvocation"].get("result")),
            _ if is_result => (Role::Tool, first(&["content", "output", "result"])),
            _ if kind.starts_with("tool-") || kind == "dynamic-tool" => (Role::Tool, first(&["output"])),
            "json" | "error-json" | "error-text" | "content" if role == Role::Tool => (role, first(&["value"])),
            "multimodal_text" | "audio_transcription" => (role, first(&["parts", "text"])),
            _ if SPOKEN.contains(&kind) => {
                let text = first(&["text", "content", "parts", "value", "refusal", "transcript"]);
                if text.is_none() && kind.ends_with("text") {
                    return Err(Problem::new(format!("a part of type {kind} has no text"), SHAPE));
                }
                // The Assistants API has the text one level down.
                (role, text.map(|text| text.get("value").unwrap_or(text)))
            }
            "" => match (first(&["functionResponse", "function_response"]), first(&["text"])) {
                (Some(result), _) => (Role::Tool, result.get("response")),
                (None, Some(text)) => (role, Some(text)),
                (None, None) => {
                    let mut keys = part.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
                    return Ok(
                        keys.any(|(key, _)| GEMINI_PARTS.contains(&key.replace('_', "").to_lowercase().as_str()))
                    );
                }
            },
            // An image, a file, a call or a model's reasoning.
            _ => return Ok(true),
        };
        self.add(content.unwrap_or(&Value::Null), role, depth + 1)?;
        Ok(true)
    }
}
