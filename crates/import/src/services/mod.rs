//! The exports of other services. Each is recognised by its own keys, and rewritten with our names for the fields.

mod assistants;
mod messengers;

use std::collections::HashMap;

use serde_json::{Value, json};

/// What an object of some service's stands for.
pub enum Recognised {
    /// Conversations, messages or documents, with the user whom they belong to.
    Objects(Vec<Value>, Option<String>),
    /// One of Mem0's memories.
    Memory,
    Skipped(&'static str),
}

pub fn recognise(object: &Value, people: Option<&HashMap<String, String>>) -> Option<Recognised> {
    let is_mem0 = object["memory"].is_string()
        && ["user_id", "agent_id", "run_id", "hash"].iter().any(|key| object.get(key).is_some());
    (is_mem0.then_some(Recognised::Memory))
        .or_else(|| assistants::chatgpt(object))
        .or_else(|| assistants::claude(object))
        .or_else(|| assistants::claude_code(object))
        .or_else(|| assistants::open_webui(object))
        .or_else(|| messengers::telegram(object))
        .or_else(|| messengers::slack(object, people))
}

/// The fields of `object` that are one short value, which are worth keeping as metadata.
fn labels(object: &Value) -> Value {
    let is_label =
        |value: &Value| value.is_number() || value.is_boolean() || value.as_str().is_some_and(|text| text.len() <= 300);
    let fields = object.as_object().into_iter().flatten().filter(|(_, value)| is_label(value));
    json!(fields.collect::<std::collections::BTreeMap<_, _>>())
}

/// A folder or an archive as a service hands it out. Beside the chats, it has files about the account, and copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bundle {
    /// ChatGPT's or Claude's.
    Assistant,
    Slack,
}

impl Bundle {
    /// The file in which Slack lists its people.
    pub const PEOPLE: &str = "users.json";

    /// By the names of the files directly in a folder.
    pub fn of(names: &[&str]) -> Option<Bundle> {
        let has = |wanted: &str| names.contains(&wanted);
        let has_chats = names.iter().any(|name| name.starts_with("conversations") && name.ends_with(".json"));
        match () {
            _ if has_chats && ["user.json", "users.json", "chat.html"].into_iter().any(has) => Some(Bundle::Assistant),
            _ if has(Bundle::PEOPLE) && ["channels.json", "dms.json", "groups.json"].into_iter().any(has) => {
                Some(Bundle::Slack)
            }
            _ => None,
        }
    }

    /// Whether the file at this path within the folder has something to import.
    pub fn wants(self, path: &str) -> bool {
        path.ends_with(".json")
            && match self {
                Bundle::Assistant => {
                    ["conversations", "projects", "memories"].iter().any(|name| path.starts_with(name))
                }
                Bundle::Slack => {
                    path.split_once('/').is_some_and(|(_, day)| day.starts_with(|c: char| c.is_ascii_digit()))
                }
            }
    }

    /// Names by id, from the text of [`PEOPLE`](Self::PEOPLE).
    pub fn people(json: &str) -> HashMap<String, String> {
        let users: Vec<Value> =
            serde_json::from_slice(&memory_input::storable_json(json.as_bytes())).unwrap_or_default();
        let entry = |user: &Value| {
            Some((
                user["id"].as_str()?.to_owned(),
                messengers::slack_name(&user["profile"]).or(messengers::slack_name(user))?,
            ))
        };
        users.iter().filter_map(entry).collect()
    }
}
