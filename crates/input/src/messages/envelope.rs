//! The blocks of JSON that OpenClaw puts before a message from a chat service.

use std::ops::Range;

use serde_json::Value;

/// What its own terminal and web page call the one person who uses them.
const LOCAL_SENDERS: [&str; 4] = ["openclaw", "gateway-client", "webchat", "cli"];

pub(crate) struct Block<'a> {
    pub span: Range<usize>,
    title: &'a str,
    json: &'a str,
}

/// Each is a title such as "Sender (untrusted metadata):" and a fence.
pub(crate) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    const LONGEST_TITLE: usize = 120;
    let mut done = 0;
    text.match_indices("```json").filter_map(move |(at, fence)| {
        let before = text.get(done..at)?.trim_end_matches(['\r', '\n']);
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_TITLE))..];
        let title = near.rsplit('\n').next().filter(|title| title.contains("(untrusted") && title.ends_with("):"))?;
        let start = done + before.len() - title.len();
        let body = at + fence.len();
        let length = text[body..].find("\n```");
        done = length.map_or(text.len(), |length| body + length + 4);
        Some(Block { span: start..done, title, json: &text[body..body + length?] })
    })
}

pub(super) fn sender(text: &str) -> Option<String> {
    let named = |block: Block| {
        let keys: &[&str] = match block.title {
            title if title.contains("Sender (") => &["name", "username", "label"],
            title if title.contains("Conversation info (") => &["sender"],
            _ => return None,
        };
        let fields: Value = serde_json::from_str(block.json).ok()?;
        let name = keys.iter().find_map(|key| fields[key].as_str())?.split(" (").next()?.trim();
        let is_local = LOCAL_SENDERS.iter().any(|local| {
            name.split_inclusive('-').next().is_some_and(|first| first.trim_end_matches('-') == *local)
                || name == *local
        });
        (!name.is_empty() && name.len() <= 100 && !is_local && !name.contains('\0')).then(|| name.to_owned())
    };
    blocks(text).filter_map(named).last()
}
