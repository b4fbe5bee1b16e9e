//! Telling what an object is, whichever kind of file it came from.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::fields::{self, Fields};
use crate::{Item, Options, Payload, Problem, chat};

const LONGEST_ID: usize = 255;

pub struct Collector<'a> {
    name: &'a str,
    options: Options,
    items: Vec<Item>,
    /// The place in `items` of each conversation that comes one message at a time, by container and id.
    conversations: HashMap<(Option<String>, Option<String>), usize>,
    /// The line of each document, by container and id.
    documents: HashMap<(Option<String>, String), usize>,
}

impl<'a> Collector<'a> {
    pub fn new(name: &'a str, options: Options) -> Self {
        Collector { name, options, items: Vec::new(), conversations: HashMap::new(), documents: HashMap::new() }
    }

    pub fn finish(self) -> Vec<Item> {
        self.items
    }

    pub fn add_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let document = json!({"content": text.trim(), "custom_id": shortened(self.name), "on_conflict": "replace"});
            self.items.push(Item { line: 1, container: None, payload: Payload::Document(document) });
        }
    }

    pub fn add_record(&mut self, line: usize, container: Option<String>, record: &str) {
        self.items.push(Item { line, container, payload: Payload::Record(record.to_owned()) });
    }

    pub fn add(&mut self, line: usize, object: Map<String, Value>) -> Result<(), Problem> {
        self.add_fields(line, Fields(object)).map_err(|cause| Problem { line, cause })
    }

    fn add_fields(&mut self, line: usize, mut fields: Fields) -> Result<(), String> {
        let is_graph = fields.get("relation_type").or(fields.get("entity_type")).is_some();
        let container = fields.take_text("container")?.or_else(|| {
            let text = |name| fields.0.get(name).and_then(Value::as_str).filter(|_| is_graph);
            Some(memory_core::graphmem::container(text("user_id")?, text("memory_id")))
        });
        let branch = chat::current_branch(&mut fields.0).map(Value::Array);
        let payload = if let Some(messages) = branch.or_else(|| fields.take("messages")) {
            let Value::Array(messages) = messages else { return Err("messages is not an array".to_owned()) };
            let mut read = Vec::new();
            for (number, message) in (1..).zip(messages) {
                let Value::Object(message) = message else { return Err(format!("message {number} is not an object")) };
                read.extend(
                    chat::message(Fields(message), self.options)
                        .map_err(|cause| format!("message {number}: {cause}"))?,
                );
            }
            if read.is_empty() {
                return Ok(());
            }
            self.document(line, &container, "messages", read.into(), fields)?
        } else if fields.get("relation_type").is_some() {
            Payload::Edge(self.edge(fields)?)
        } else if fields.get("entity_type").is_some() {
            Payload::Entity(entity(graph_fields(fields)?))
        } else if fields.get("role").is_some() || fields.get("conversation_id").is_some() {
            return self.add_message(line, container, fields);
        } else if let Some(content) = fields.take_text("content")? {
            self.document(line, &container, "content", content.into(), fields)?
        } else {
            return Err("there is no text: expected content, text, messages or relation_type".to_owned());
        };
        self.items.push(Item { line, container, payload });
        Ok(())
    }

    fn document(
        &mut self,
        line: usize,
        container: &Option<String>,
        key: &str,
        body: Value,
        mut fields: Fields,
    ) -> Result<Payload, String> {
        let said_at = fields.take_time(self.options)?;
        let speaker = if key == "content" { fields.take_text("speaker")? } else { None };
        let id = match fields.take_text("custom_id")?.or(fields.take_text("conversation_id")?) {
            Some(id) => {
                if let Some(first) = self.documents.insert((container.clone(), id.clone()), line) {
                    return Err(format!("the id \"{id}\" is also on line {first}"));
                }
                id
            }
            // By what it says rather than by its line, so that adding a row above it changes nothing.
            None => digest(&json!([body, said_at, speaker]).to_string()),
        };
        Ok(Payload::Document(json!({
            key: body,
            "custom_id": shortened(&format!("{}#{id}", self.name)),
            "said_at": said_at,
            "speaker": speaker,
            "source": fields.take_text("source")?,
            "importance": fields.take_text("importance")?,
            "context": fields.take_text("context")?,
            "metadata": fields.into_metadata()?,
            "on_conflict": "replace",
        })))
    }

    fn add_message(&mut self, line: usize, container: Option<String>, mut fields: Fields) -> Result<(), String> {
        let conversation = fields.take_text("conversation_id")?;
        let Some(message) = chat::message(fields, self.options)? else { return Ok(()) };
        let place = *self.conversations.entry((container.clone(), conversation.clone())).or_insert_with(|| {
            let id = conversation.map_or_else(|| self.name.to_owned(), |id| format!("{}#{id}", self.name));
            let document = json!({"messages": [], "custom_id": shortened(&id), "said_at": message["at"], "on_conflict": "replace"});
            self.items.push(Item { line, container, payload: Payload::Document(document) });
            self.items.len() - 1
        });
        if let Payload::Document(document) = &mut self.items[place].payload
            && let Some(messages) = document["messages"].as_array_mut()
        {
            messages.push(message);
        }
        Ok(())
    }

    fn edge(&self, mut fields: Fields) -> Result<Value, String> {
        let source = fields.take_text("source_id")?.or(fields.take_text("source")?);
        let ends = [("source_id", source), ("target_id", fields.take_text("target_id")?)];
        let relation = fields.take_text("relation_type")?;
        let mut edge = graph_fields(fields)?;
        for (name, end) in ends {
            edge.insert(name.to_owned(), end.ok_or_else(|| format!("the edge has no {name}"))?.into());
        }
        edge.insert("relation_type".to_owned(), relation.into());
        for name in ["valid_from", "valid_until"] {
            if let Some(Value::String(text)) = edge.get_mut(name) {
                *text = fields::time(text, self.options).map_err(|cause| format!("{name}: {cause}"))?;
            }
        }
        Ok(edge.into())
    }
}

/// What an entity has no field for, such as a description, becomes its properties.
fn entity(node: Map<String, Value>) -> Value {
    let is_own = |(key, _): &(String, Value)| ["id", "name", "entity_type", "aliases"].contains(&key.as_str());
    let (mut entity, mut others): (Map<_, _>, Map<_, _>) = node.into_iter().partition(is_own);
    if let Some(Value::Object(given)) = others.remove("properties") {
        others.extend(given);
    }
    others.retain(|key, value| !value.is_null() && !["embedding", "user_id", "memory_id"].contains(&key.as_str()));
    if !others.is_empty() {
        entity.insert("properties".to_owned(), others.into());
    }
    entity.into()
}

/// With GraphMem's own spelling of the keys, and with the numbers, lists and objects that a table holds as text.
fn graph_fields(fields: Fields) -> Result<Map<String, Value>, String> {
    let read = |(key, value): (String, Value)| {
        let key = key.trim().to_lowercase().replace([' ', '-'], "_");
        match value {
            Value::String(text) if ["weight", "priority", "properties", "aliases"].contains(&key.as_str()) => {
                let value =
                    serde_json::from_str(&text).map_err(|_| format!("{key} is \"{text}\", which is not JSON"))?;
                Ok((key, value))
            }
            value => Ok((key, value)),
        }
    };
    fields.0.into_iter().map(read).collect()
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))[..16].to_owned()
}

fn shortened(id: &str) -> String {
    match id.len() {
        ..=LONGEST_ID => id.to_owned(),
        _ => format!("{}…{}", &id[..id.floor_char_boundary(200)], digest(id)),
    }
}
