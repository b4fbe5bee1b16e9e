//! Telling what an object is, whichever kind of file it came from.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::fields::{self, Fields};
use crate::services::{self, Recognised};
use crate::{Contents, Item, Need, Options, Owner, Payload, Problem, chat};

const LONGEST_ID: usize = 255;
/// Leaves room in an id for what follows the file's name.
const LONGEST_NAME: usize = 200;
/// A longer conversation goes on in another document, well within the limit on one.
const PART_BYTES: usize = 4 << 20;
pub const NO_TEXT: &str = "row(s) or object(s) without text";

pub struct Collector<'a> {
    name: &'a str,
    pub options: Options<'a>,
    pub contents: Contents,
    /// The place in `items` of each conversation that comes one message at a time, by owner and id.
    conversations: HashMap<(Option<Owner>, Option<String>), usize>,
    /// The line of each document, by owner and id.
    documents: HashMap<(Option<Owner>, String), usize>,
}

impl<'a> Collector<'a> {
    pub fn new(name: &'a str, options: Options<'a>) -> Self {
        let (contents, conversations, documents) = Default::default();
        Collector { name, options, contents, conversations, documents }
    }

    pub fn finish(mut self) -> Contents {
        let items = &mut self.contents.items;
        *items = std::mem::take(items).into_iter().flat_map(in_parts).collect();
        // Mem0 lists the newest first, and of two facts said at one time the later one wins.
        if items.iter().all(|item| matches!(item.payload, Payload::Memory(_))) {
            items.sort_by_cached_key(|item| match &item.payload {
                Payload::Memory(memory) => memory["said_at"].as_str().and_then(memory_time::with_offset),
                _ => None,
            });
        }
        self.contents
    }

    pub fn skip(&mut self, what: &'static str) {
        *self.contents.skipped.entry(what).or_default() += 1;
    }

    pub fn has_document(&self, id: &str) -> bool {
        self.documents.contains_key(&(None, id.to_owned()))
    }

    fn push(&mut self, line: usize, owner: Option<Owner>, payload: Payload) {
        self.contents.items.push(Item { line, owner, payload });
    }

    /// A chat with times is taken apart here, where the options for reading them are known.
    pub fn add_text(&mut self, text: &str) -> Result<(), Problem> {
        let read = memory_input::messages::from_text(text, self.options.for_messages()).map_err(|problem| Problem {
            line: problem.line.unwrap_or(1),
            cause: problem.cause,
            needs: Some(Need::DayOrder),
        })?;
        let mut document = json!({"custom_id": document_name(self.name), "on_conflict": "replace"});
        match read.iter().find_map(|message| message.said_at) {
            _ if text.trim().is_empty() => return Ok(()),
            Some(first) => {
                document["messages"] = read.iter().filter_map(chat::written).collect();
                document["said_at"] = first.to_rfc3339().into();
            }
            None => document["content"] = text.trim().into(),
        }
        self.push(1, None, Payload::Document(document));
        Ok(())
    }

    pub fn add_record(&mut self, line: usize, container: Option<String>, record: &str) {
        self.push(line, container.map(Owner::Container), Payload::Record(record.to_owned()));
    }

    pub fn add(&mut self, line: usize, object: Map<String, Value>) -> Result<(), Problem> {
        self.add_fields(line, Fields(object), None).map_err(|problem| problem.at(line))
    }

    /// False if it is no service's.
    pub fn add_exported(&mut self, line: usize, object: &Value) -> Result<bool, Problem> {
        let fields = |object: &Value| Fields(object.as_object().cloned().unwrap_or_default());
        match services::recognise(object, self.options.people) {
            None => return Ok(false),
            Some(Recognised::Skipped(what)) => self.skip(what),
            Some(Recognised::Memory) => self.add_memory(line, fields(object)).map_err(|problem| problem.at(line))?,
            Some(Recognised::Objects(objects, user)) => {
                for object in &objects {
                    self.add_fields(line, fields(object), user.clone().map(Owner::User))
                        .map_err(|problem| problem.at(line))?;
                }
            }
        }
        self.contents.is_partial = true;
        Ok(true)
    }

    fn add_memory(&mut self, line: usize, mut fields: Fields) -> Result<(), Problem> {
        let mut text =
            |key: &str| fields.0.remove(key)?.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
        let user = text("user_id").or_else(|| text("agent_id")).or_else(|| text("app_id")).or_else(|| text("run_id"));
        let (content, created, updated, expires) =
            (text("memory"), text("created_at"), text("updated_at"), text("expiration_date"));
        let time = |text: Option<String>| text.map(|text| fields::time(&text, self.options)).transpose();
        let (said_at, forget_after) = (time(updated.or(created))?, time(expires)?);
        fields.0.retain(|key, _| !["hash", "score", "structured_attributes"].contains(&key.as_str()));
        let memory = json!({"content": content, "said_at": said_at, "forget_after": forget_after, "metadata": fields.into_metadata()?});
        match content {
            Some(_) => self.push(line, user.map(Owner::User), Payload::Memory(memory)),
            None => self.skip(NO_TEXT),
        }
        Ok(())
    }

    fn add_fields(&mut self, line: usize, mut fields: Fields, owner: Option<Owner>) -> Result<(), Problem> {
        let is_graph = fields.get("relation_type").or(fields.get("entity_type")).is_some();
        let container = fields.take_text("container")?.or_else(|| {
            let text = |name| fields.0.get(name).and_then(Value::as_str).filter(|_| is_graph);
            Some(memory_core::graphmem::container(text("user_id")?, text("memory_id")))
        });
        let owner = container.map(Owner::Container).or(owner);
        let has_text = fields.get("content").is_some();
        let payload = if fields.get("messages").is_some_and(Value::is_array) {
            let Some(Value::Array(messages)) = fields.take("messages") else { return Ok(()) };
            let mut read = Vec::new();
            for (number, message) in (1..).zip(messages) {
                let about =
                    |problem: Problem| Problem { cause: format!("message {number}: {}", problem.cause), ..problem };
                let Value::Object(message) = message else { return Err(about(Problem::new("it is not an object"))) };
                read.extend(chat::messages(Fields(message), self.options).map_err(about)?);
            }
            if read.is_empty() {
                self.skip("conversation(s) without text");
                return Ok(());
            }
            self.document(line, &owner, "messages", read.into(), fields)?
        } else if fields.get("relation_type").is_some() {
            Payload::Edge(self.edge(fields)?)
        } else if fields.get("entity_type").is_some() {
            Payload::Entity(entity(graph_fields(fields)?))
        } else if chat::is_from_sdk(&fields)
            && (!has_text || fields.get("speaker").is_none_or(|name| !name.is_object()))
            || fields.get("role").and_then(Value::as_str).and_then(memory_input::messages::Role::named).is_some()
            || has_text && (fields.get("role").is_some() || fields.get("conversation_id").is_some())
        {
            return self.add_message(line, owner, fields);
        } else if let Some(content) = fields.take_text("content").ok().flatten() {
            self.document(line, &owner, "content", content.into(), fields)?
        } else {
            self.skip(NO_TEXT);
            return Ok(());
        };
        self.push(line, owner, payload);
        Ok(())
    }

    fn document(
        &mut self,
        line: usize,
        owner: &Option<Owner>,
        key: &str,
        body: Value,
        mut fields: Fields,
    ) -> Result<Payload, Problem> {
        let said_at = fields.take_time(self.options)?;
        let speaker = if key == "content" { fields.take_text("speaker")? } else { None };
        let id = match fields.take_text("custom_id")?.or(fields.take_text("conversation_id")?) {
            Some(id) => {
                if let Some(first) = self.documents.insert((owner.clone(), id.clone()), line) {
                    return Err(Problem::new(format!("the id \"{id}\" is also on line {first}")));
                }
                id
            }
            // By what it says rather than by its line, so that adding a row above it changes nothing.
            None => digest(&json!([body, said_at, speaker]).to_string()),
        };
        let first_at = body[0]["at"].clone();
        Ok(Payload::Document(json!({
            key: body,
            "custom_id": shortened(&format!("{}#{id}", document_name(self.name))),
            "said_at": said_at.map_or(first_at, Value::from),
            "speaker": speaker,
            "source": fields.take_text("source")?,
            "importance": fields.take_text("importance")?,
            "context": fields.take_text("context")?,
            "extract_facts": fields.take("extract_facts").map(|given| given != false && given != "false"),
            "metadata": fields.into_metadata()?,
            "on_conflict": "replace",
        })))
    }

    fn add_message(&mut self, line: usize, owner: Option<Owner>, mut fields: Fields) -> Result<(), Problem> {
        let conversation = fields.take_text("conversation_id")?;
        let read = chat::messages(fields, self.options)?;
        let Some(first) = read.first() else {
            self.skip("message(s) without text");
            return Ok(());
        };
        let items = &mut self.contents.items;
        let place = *self.conversations.entry((owner.clone(), conversation.clone())).or_insert_with(|| {
            let name = document_name(self.name);
            let id = conversation.map_or_else(|| name.clone(), |id| format!("{name}#{id}"));
            let document =
                json!({"messages": [], "custom_id": shortened(&id), "said_at": first["at"], "on_conflict": "replace"});
            items.push(Item { line, owner, payload: Payload::Document(document) });
            items.len() - 1
        });
        if let Payload::Document(document) = &mut items[place].payload
            && let Some(messages) = document["messages"].as_array_mut()
        {
            messages.extend(read);
        }
        Ok(())
    }

    fn edge(&self, mut fields: Fields) -> Result<Value, Problem> {
        let source = fields.take_text("source_id")?.or(fields.take_text("source")?);
        let ends = [("source_id", source), ("target_id", fields.take_text("target_id")?)];
        let relation = fields.take_text("relation_type")?;
        let mut edge = graph_fields(fields)?;
        for (name, end) in ends {
            edge.insert(name.to_owned(), end.ok_or_else(|| Problem::new(format!("the edge has no {name}")))?.into());
        }
        edge.insert("relation_type".to_owned(), relation.into());
        for name in ["valid_from", "valid_until"] {
            if let Some(Value::String(text)) = edge.get_mut(name) {
                *text = fields::time(text, self.options)
                    .map_err(|problem| Problem { cause: format!("{name}: {}", problem.cause), ..problem })?;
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
fn graph_fields(fields: Fields) -> Result<Map<String, Value>, Problem> {
    let read = |(key, value): (String, Value)| {
        let key = key.trim().to_lowercase().replace([' ', '-'], "_");
        match value {
            Value::String(text) if ["weight", "priority", "properties", "aliases"].contains(&key.as_str()) => {
                let value = serde_json::from_str(&text)
                    .map_err(|_| Problem::new(format!("{key} is \"{text}\", which is not JSON")))?;
                Ok((key, value))
            }
            value => Ok((key, value)),
        }
    };
    fields.0.into_iter().map(read).collect()
}

fn in_parts(mut item: Item) -> Vec<Item> {
    let Payload::Document(document) = &mut item.payload else { return vec![item] };
    let Some(messages) = document.get_mut("messages").and_then(Value::as_array_mut).map(std::mem::take) else {
        return vec![item];
    };
    let (mut parts, mut bytes) = (vec![Vec::new()], 0);
    for message in messages {
        let length = message["content"].as_str().map_or(0, str::len);
        if bytes > 0 && bytes + length > PART_BYTES {
            parts.push(Vec::new());
            bytes = 0;
        }
        bytes += length;
        let last = parts.len() - 1;
        parts[last].push(message);
    }
    let part = |(number, messages): (usize, Vec<Value>)| {
        let mut part = document.clone();
        if number > 1 {
            part["custom_id"] =
                shortened(&format!("{}#part-{number}", document["custom_id"].as_str().unwrap_or(""))).into();
        }
        part["messages"] = messages.into();
        Item { line: item.line, owner: item.owner.clone(), payload: Payload::Document(part) }
    };
    (1..).zip(parts).map(part).collect()
}

/// The `custom_id` of a file's one document, and what stands before the `#` in those of its several.
pub fn document_name(name: &str) -> String {
    match name.len() {
        ..LONGEST_NAME => name.to_owned(),
        _ => format!("{}…{}", &name[..name.floor_char_boundary(LONGEST_NAME - 30)], digest(name)),
    }
}

fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))[..16].to_owned()
}

fn shortened(id: &str) -> String {
    match id.len() {
        ..=LONGEST_ID => id.to_owned(),
        _ => format!("{}…{}", &id[..id.floor_char_boundary(LONGEST_NAME)], digest(id)),
    }
}
