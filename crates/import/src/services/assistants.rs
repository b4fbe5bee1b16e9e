//! ChatGPT, Claude, Claude Code and Open WebUI.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Recognised, labels};

/// A chat is a tree of edits and retries, and the conversation is the branch that ends at `last`.
fn branch<'a>(nodes: &HashMap<&'a str, &'a Value>, parent: &str, last: Option<&'a Value>) -> Vec<&'a Value> {
    let above = |node: &&'a Value| nodes.get(node[parent].as_str()?).copied();
    let mut branch: Vec<&Value> = std::iter::successors(last, above).take(nodes.len()).collect();
    branch.reverse();
    branch
}

/// The node that `current` names. Without one, the newest that nothing follows.
fn leaf<'a>(nodes: &HashMap<&'a str, &'a Value>, current: &Value, parent: &str, time: &str) -> Option<&'a Value> {
    let parents: std::collections::HashSet<&str> = nodes.values().filter_map(|node| node[parent].as_str()).collect();
    let age = |(id, node): &(&&'a str, &&'a Value)| {
        (node.pointer(time).and_then(Value::as_f64).unwrap_or(0.0).to_bits(), **id)
    };
    let newest = || nodes.iter().filter(|(id, _)| !parents.contains(**id)).max_by_key(age).map(|(_, node)| *node);
    current.as_str().and_then(|id| nodes.get(id).copied()).or_else(newest)
}

fn by_key(nodes: &Value) -> Option<HashMap<&str, &Value>> {
    Some(nodes.as_object()?.iter().map(|(id, node)| (id.as_str(), node)).collect())
}

fn conversation(id: &Value, at: &Value, metadata: Value, messages: Vec<Value>) -> Vec<Value> {
    vec![json!({"id": id, "at": at, "metadata": metadata, "messages": messages})]
}

fn without(mut labels: Value, keys: &[&str]) -> Value {
    labels.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| !keys.contains(&key.as_str())));
    labels
}

pub fn chatgpt(chat: &Value) -> Option<Recognised> {
    let nodes = by_key(&chat["mapping"]).filter(|nodes| nodes.values().all(|node| node.get("message").is_some()))?;
    if chat["is_do_not_remember"] == true {
        return Some(Recognised::Skipped("conversation(s) marked as not to be remembered"));
    }
    let last = leaf(&nodes, &chat["current_node"], "parent", "/message/create_time");
    let is_shown = |message: &&Value| {
        let is_call = message["recipient"].as_str().is_some_and(|recipient| recipient != "all");
        message["content"].is_object()
            && !is_call
            && message["metadata"]["is_visually_hidden_from_conversation"] != true
    };
    let message = |message: &Value| {
        let at = Some(&message["create_time"]).filter(|at| at.as_f64() != Some(0.0));
        let content = message["content"].get("parts").unwrap_or(&message["content"]);
        json!({"role": message["author"]["role"], "content": content, "id": message["id"], "at": at})
    };
    let messages =
        branch(&nodes, "parent", last).into_iter().map(|node| &node["message"]).filter(is_shown).map(message);
    let (id, metadata) =
        (chat.get("id").unwrap_or(&chat["conversation_id"]), without(labels(chat), &["id", "create_time"]));
    Some(Recognised::Objects(conversation(id, &chat["create_time"], metadata, messages.collect()), None))
}

pub fn claude(object: &Value) -> Option<Recognised> {
    let document = |id: String, text: &Value, has_facts: bool| {
        let text = text.as_str().filter(|text| !text.trim().is_empty())?;
        Some(
            json!({"id": id, "content": text, "at": object["created_at"], "title": object["name"], "extract_facts": has_facts}),
        )
    };
    if let Some(summary) = object.get("conversations_memory") {
        let projects = object["project_memories"].as_object().into_iter().flatten();
        let texts = projects.map(|(id, text)| (id.clone(), text)).chain([("conversations".to_owned(), summary)]);
        return Some(Recognised::Objects(texts.filter_map(|(id, text)| document(id, text, true)).collect(), None));
    }
    if let (Some(files), Some(id), Some(prompt)) =
        (object["docs"].as_array(), object["uuid"].as_str(), object.get("prompt_template"))
    {
        if object["is_starter_project"] == true {
            return Some(Recognised::Skipped("sample project(s)"));
        }
        let files = files
            .iter()
            .enumerate()
            .map(|(at, file)| (file["uuid"].as_str().map_or(format!("{id}/{at}"), str::to_owned), &file["content"]));
        let documents =
            files.filter_map(|(id, text)| document(id, text, false)).chain(document(id.to_owned(), prompt, true));
        return Some(Recognised::Objects(documents.collect(), None));
    }

    let all = object["chat_messages"].as_array().filter(|_| object.get("uuid").is_some())?;
    let nodes: HashMap<&str, &Value> = all.iter().filter_map(|node| Some((node["uuid"].as_str()?, node))).collect();
    let is_tree =
        all.iter().skip(1).all(|node| node["parent_message_uuid"].as_str().is_some_and(|id| nodes.contains_key(id)));
    let shown = if is_tree && nodes.len() == all.len() {
        branch(&nodes, "parent_message_uuid", all.last())
    } else {
        all.iter().collect()
    };
    let message = |message: &Value| {
        let mut parts = message["content"].as_array().cloned().unwrap_or_default();
        if parts.iter().all(|part| part["text"].as_str().is_none_or(str::is_empty)) {
            parts.push(message["text"].clone());
        }
        // What was pasted or uploaded is searchable, but is not the user's own words.
        let pasted = message["attachments"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|file| file["extracted_content"].as_str());
        parts.extend(
            pasted.filter(|text| !text.is_empty()).map(|text| format!("\n<attachment>\n{text}\n</attachment>").into()),
        );
        json!({"role": message["sender"], "content": parts, "id": message["uuid"], "at": message["created_at"]})
    };
    let metadata = json!({"title": object["name"]});
    Some(Recognised::Objects(
        conversation(&object["uuid"], &object["created_at"], metadata, shown.into_iter().map(message).collect()),
        None,
    ))
}

/// One line of a session's log.
pub fn claude_code(line: &Value) -> Option<Recognised> {
    let kind = line["type"].as_str()?;
    let is_note = kind == "summary" && line.get("leafUuid").is_some() || kind.starts_with("file-history");
    let has_own_text = line["content"].is_string() && line.get("role").is_some();
    if !is_note
        && (line.get("sessionId").is_none()
            || has_own_text
            || line["message"].is_string()
            || line.get("text").is_some())
    {
        return None;
    }
    let is_added =
        ["isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage"].iter().any(|flag| line[flag] == true);
    if is_added || !["user", "assistant"].contains(&kind) || line["message"]["content"].is_null() {
        return Some(Recognised::Skipped("line(s) that Claude Code or a subagent wrote"));
    }
    let (session, content) = (&line["sessionId"], &line["message"]["content"]);
    let message = json!({"conversation_id": session, "role": kind, "content": content, "id": line["uuid"], "at": line["timestamp"]});
    Some(Recognised::Objects(vec![message], None))
}

pub fn open_webui(export: &Value) -> Option<Recognised> {
    let chat = export.get("chat").unwrap_or(export);
    let shown = match by_key(&chat["history"]["messages"]).filter(|nodes| !nodes.is_empty()) {
        Some(nodes) => {
            branch(&nodes, "parentId", leaf(&nodes, &chat["history"]["currentId"], "parentId", "/timestamp"))
        }
        None => export["chat"]["messages"].as_array()?.iter().collect(),
    };
    let message = |message: &Value| {
        // It keeps a model's reasoning and tool calls at the start of its answer.
        let text = message["content"].as_str().unwrap_or_default();
        let is_folded = message["role"] == "assistant" && text.starts_with("<details type=");
        let answer =
            text.rsplit_once("</details>").filter(|_| is_folded).map_or(text, |(_, answer)| answer.trim_start());
        json!({"role": message["role"], "content": answer, "id": message["id"], "at": message["timestamp"]})
    };
    let metadata = json!({"title": export.get("title").unwrap_or(&chat["title"])});
    let id = Some(&export["id"]).filter(|id| **id != "").unwrap_or(&Value::Null);
    let objects = conversation(id, &export["created_at"], metadata, shown.into_iter().map(message).collect());
    Some(Recognised::Objects(objects, export["user_id"].as_str().map(str::to_owned)))
}
