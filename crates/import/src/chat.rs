//! Messages, in the shapes that chat services export.

use serde_json::{Map, Value, json};

use crate::Options;
use crate::fields::Fields;

/// As `mem_ingest_messages` takes it. `None` for a turn without text, such as a picture or a tool call.
pub fn message(mut fields: Fields, options: Options) -> Result<Option<Value>, String> {
    let author = fields.0.get("author").filter(|author| author.is_object()).cloned();
    if let Some(author) = author {
        fields.0.remove("author");
        fields.0.insert("role".to_owned(), author["role"].clone());
    }
    let mut name = fields.take_text("speaker")?;
    let sender = fields.take_text("role")?.unwrap_or_else(|| "user".to_owned());
    let role = match sender.trim().to_lowercase().as_str() {
        "user" | "human" | "me" | "customer" => "user",
        "assistant" | "ai" | "gpt" | "model" | "bot" | "agent" => "assistant",
        "system" | "developer" => "system",
        "tool" | "function" => "tool",
        _ => {
            name = name.or(Some(sender));
            "user"
        }
    };
    // Some exports have both, and fill only one.
    let content = std::iter::from_fn(|| fields.take("content"))
        .map(|content| text(&content))
        .find(|text| !text.trim().is_empty());
    let (id, at) = (fields.take_text("custom_id")?, fields.take_time(options)?);
    Ok(content.map(|content| json!({"role": role, "content": content, "name": name, "id": id, "at": at})))
}

fn text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(parts) => parts.iter().map(text).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"),
        Value::Object(part) => part.get("text").or(part.get("parts")).map(text).unwrap_or_default(),
        _ => String::new(),
    }
}

/// ChatGPT keeps a tree of edits and retries. The conversation is the branch that ends at `current_node`.
pub fn current_branch(conversation: &mut Map<String, Value>) -> Option<Vec<Value>> {
    conversation.get("mapping")?.as_object()?;
    let (nodes, last) = (conversation.remove("mapping")?, conversation.remove("current_node")?);
    let node = |id: &Value| nodes.get(id.as_str()?);
    let branch = std::iter::successors(node(&last), |child| node(&child["parent"])).take(nodes.as_object()?.len());
    let mut messages: Vec<Value> = branch.map(|node| node["message"].clone()).filter(Value::is_object).collect();
    messages.reverse();
    Some(messages)
}
