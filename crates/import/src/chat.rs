//! A message in a file, whose fields may go by any of their usual names.

use memory_input::messages::{self, Message, Role};
use serde_json::{Value, json};

use crate::fields::Fields;
use crate::{Options, Problem};

/// Those with text, as `mem_ingest_messages` takes them.
pub fn messages(mut fields: Fields, options: Options) -> Result<Vec<Value>, Problem> {
    if fields.get("role").is_some_and(Value::is_string) || !is_from_sdk(&fields) {
        let mut name = fields.take_text("speaker")?;
        let sender = fields.take_text("role")?;
        let role = sender.as_deref().and_then(Role::named);
        name = name.or(sender.filter(|_| role.is_none()));
        // Some exports have the text under two names, and fill only one.
        let contents: Vec<Value> = std::iter::from_fn(|| fields.take("content")).collect();
        let is_filled = |content: &&Value| **content != "" && **content != json!([]);
        let content = contents.iter().find(is_filled).or(contents.first()).map(|content| match content {
            Value::Number(number) => number.to_string().into(),
            other => other.clone(),
        });
        let (id, at) = (fields.take_text("custom_id")?, fields.take_time(options)?);
        let own =
            json!({"role": role.unwrap_or(Role::User).name(), "name": name, "content": content, "id": id, "at": at});
        fields.0.extend(own.as_object().cloned().unwrap_or_default());
    }
    let read = messages::from_item(&fields.0.into(), options.for_messages());
    Ok(read.map_err(|problem| Problem::new(problem.cause))?.iter().filter_map(written).collect())
}

/// LangChain's, Pydantic AI's, Gemini's and the Responses API's messages may have no role.
pub fn is_from_sdk(fields: &Fields) -> bool {
    let kind = fields.0.get("type").and_then(Value::as_str).unwrap_or("");
    let is_typed = ["human", "ai", "constructor", "reasoning", "function_call", "function_call_output"].contains(&kind)
        || fields.0.contains_key("additional_kwargs")
        || ["system", "tool"].contains(&kind) && fields.0.get("data").is_some_and(Value::is_object);
    is_typed
        || fields.0.get("parts").is_some_and(Value::is_array)
        || fields.0.get("author").is_some_and(Value::is_object)
}

pub fn written(message: &Message) -> Option<Value> {
    let Message { id, role, speaker, said_at, zone, content, .. } = message;
    let at = said_at.map(|at| at.with_timezone(&zone.unwrap_or(chrono_tz::UTC)).to_rfc3339());
    let role = role.unwrap_or(Role::User).name();
    (!content.trim().is_empty()).then(|| json!({"role": role, "content": content, "name": speaker, "id": id, "at": at}))
}

impl Options<'_> {
    pub(crate) fn for_messages(self) -> messages::Options {
        messages::Options { zone: self.zone, day_first: self.day_first }
    }
}
