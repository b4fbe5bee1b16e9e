//! An upload is one document, whatever its file holds.

use serde_json::{Value, json};

use crate::{Contents, Payload, Problem, outline};

/// The text for `mem_ingest`. Where the file has speakers, roles or times, that is a JSON array of its messages.
pub fn as_one_text(contents: Contents) -> Result<String, Problem> {
    let mut messages: Vec<Value> = Vec::new();
    let (count, owner) = (contents.items.len(), contents.items.first().map(|first| first.owner.clone()));
    for item in contents.items {
        let needs_import =
            |what: &str| Problem::new(format!("it holds {what}, which `memory-server import` loads")).at(item.line);
        let mut document = match item.payload {
            _ if Some(&item.owner) != owner.as_ref() => return Err(needs_import("several users or containers")),
            Payload::Document(document) | Payload::Memory(document) => document,
            Payload::Record(_) => return Err(needs_import("an exported container")),
            Payload::Entity(_) | Payload::Edge(_) => return Err(needs_import("a graph")),
        };
        if let Value::Array(mut own) = document["messages"].take() {
            for message in &mut own {
                message["at"] =
                    if message["at"].is_null() { document["said_at"].clone() } else { message["at"].take() };
                // They are unique only within their conversation.
                message["id"] = if count > 1 { Value::Null } else { message["id"].take() };
            }
            messages.extend(own);
            continue;
        }
        // A row's other columns stay searchable, in a note that gives no facts.
        let columns = document["metadata"].as_object().into_iter().flatten();
        let note = outline::pairs(columns.filter_map(|(name, value)| Some((name.as_str(), outline::scalar(value)?))));
        let note = if note.is_empty() { note } else { format!("\n[{}]", note.replace(['[', ']', '\n'], " ")) };
        let content = format!("{}{note}", document["content"].as_str().unwrap_or_default());
        messages
            .push(json!({"role": "user", "content": content, "name": document["speaker"], "at": document["said_at"]}));
    }
    let is_plain = |message: &Value| message["role"] == "user" && message["name"].is_null() && message["at"].is_null();
    Ok(match messages.iter().all(is_plain) {
        true => messages.iter().filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n\n"),
        false => Value::from(messages).to_string(),
    })
}
