//! Slack and Telegram. WhatsApp exports plain text, which `memory_input` reads.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Recognised;

/// One chat, or a whole account's.
pub fn telegram(export: &Value) -> Option<Recognised> {
    let is_chat = |chat: &Value| {
        chat["messages"]
            .as_array()
            .is_some_and(|all| all.iter().any(|one| one.get("date_unixtime").or(one.get("from_id")).is_some()))
    };
    let chats = match export["chats"]["list"].as_array() {
        Some(chats) => chats.iter().collect(),
        None => Some(vec![export]).filter(|_| is_chat(export))?,
    };
    let message = |message: &Value| {
        let piece = |piece: &Value| piece.as_str().or(piece["text"].as_str()).unwrap_or_default().to_owned();
        let text: String = message["text"]
            .as_array()
            .map_or_else(|| piece(&message["text"]), |pieces| pieces.iter().map(piece).collect());
        let is_forwarded = message.get("forwarded_from").is_some() && !text.is_empty();
        let text = if is_forwarded { format!("> {}", text.replace('\n', "\n> ")) } else { text };
        // A deleted account has no name.
        let name = message["from"].as_str().or(message["from_id"].as_str());
        let at = message.get("date_unixtime").unwrap_or(&message["date"]);
        json!({"role": "user", "name": name, "content": text, "id": message["id"], "at": at})
    };
    let conversation = |chat: &Value| {
        let said = chat["messages"].as_array().into_iter().flatten().filter(|one| one["type"] == "message");
        json!({"id": chat["id"], "title": chat["name"], "messages": said.map(message).collect::<Vec<_>>()})
    };
    Some(Recognised::Objects(chats.into_iter().map(conversation).collect(), None))
}

pub fn slack_name(profile: &Value) -> Option<String> {
    let names = ["real_name", "display_name", "name"].into_iter().filter_map(|key| profile[key].as_str());
    names.map(str::to_owned).find(|name| !name.is_empty())
}

/// One message of a channel's day.
pub fn slack(message: &Value, people: Option<&HashMap<String, String>>) -> Option<Recognised> {
    let at = message["ts"].as_str().filter(|ts| ts.parse::<f64>().is_ok())?;
    if message["type"] != "message" && message.get("user").is_none() {
        return None;
    }
    let said = [None, Some("thread_broadcast"), Some("file_share"), Some("me_message"), Some("bot_message")];
    if !said.contains(&message["subtype"].as_str()) {
        return Some(Recognised::Skipped("notice(s) of Slack's"));
    }
    let known = |id: &str| people.and_then(|people| people.get(id)).cloned();
    let user = message["user"].as_str();
    let name = user.and_then(known).or_else(|| slack_name(&message["user_profile"])).or(user.map(str::to_owned));

    // "<@U024>", "<#C024|general>" and "<https://example.org|a link>".
    let mut pieces = message["text"].as_str().unwrap_or_default().split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once('>').unwrap_or((piece, ""));
        text += &match (inside.split_once('|'), inside.strip_prefix('@').and_then(known)) {
            (_, Some(name)) => name,
            (Some((address, label)), _) if address.starts_with("http") && !address.ends_with(label) => {
                format!("{label} ({address})")
            }
            (Some((_, label)), _) => label.to_owned(),
            _ => inside.replace('!', "@"),
        };
        text += after;
    }
    let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let role = if message["bot_id"].is_string() { "tool" } else { "user" };
    Some(Recognised::Objects(vec![json!({"role": role, "name": name, "content": text, "id": at, "at": at})], None))
}
