//! Markup inside plain text: `[role: user] … [user:end]` turns, and blocks of recalled context.

use super::Message;
use crate::{Role, limits};

const CONTEXT_TAGS: [&str; 2] = ["memory-context", "supermemory-context"];
const TURN_OPENS: &str = "[role:";

/// The turns of a transcript, with any other text as messages without a role. Together they hold all of `text`.
pub fn split(text: &str) -> Vec<Message> {
    let openings: Vec<_> = text.match_indices(TURN_OPENS).filter_map(|(at, _)| opening(text, at)).collect();
    let mut messages: Vec<Message> = Vec::new();
    let mut done = 0;
    for (index, &(start, role, body)) in openings.iter().enumerate() {
        let limit = openings.get(index + 1).map_or(text.len(), |next| next.0);
        let end_marker = format!("[{}:end]", role.name());
        let (body_end, end) = match text[body..limit].rfind(&end_marker) {
            Some(at) => (body + at, body + at + end_marker.len()),
            // A marker in the middle of a line that nothing closes is only being talked about.
            None if !limits::is_blank(text[done..start].rsplit('\n').next().unwrap_or("")) => continue,
            None => (limit, limit),
        };
        if !limits::is_blank(&text[done..start]) {
            messages.push(plain(&text[done..start]));
            done = start;
        }
        let content_start = body_end - text[body..body_end].trim_start().len();
        let content = text[content_start..body_end].trim_end();
        messages.push(Message {
            role: Some(role),
            opening: text[done..content_start].to_owned(),
            content: content.to_owned(),
            closing: text[content_start + content.len()..end].to_owned(),
            ..Message::default()
        });
        done = end;
    }
    match messages.last_mut() {
        Some(last) if limits::is_blank(&text[done..]) => last.closing.push_str(&text[done..]),
        _ => messages.push(plain(&text[done..])),
    }
    messages
}

fn plain(text: &str) -> Message {
    Message { content: text.to_owned(), ..Message::default() }
}

/// The marker's start, its role, and where it ends.
fn opening(text: &str, at: usize) -> Option<(usize, Role, usize)> {
    const LONGEST_ROLE: usize = 16;
    let name_start = at + TURN_OPENS.len();
    let length = text.as_bytes()[name_start..].iter().take(LONGEST_ROLE).position(|byte| *byte == b']')?;
    let role = text[name_start..name_start + length].trim().parse().ok()?;
    Some((at, role, name_start + length + 1))
}

/// Recalled context is a copy of memories. Storing it would keep them alive after they are superseded or erased.
pub fn without_context_blocks(text: &str) -> String {
    let mut text = text.to_owned();
    for tag in CONTEXT_TAGS {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut kept = String::new();
        let mut rest = text.as_str();
        while let Some((before, inside)) = rest.split_once(&open) {
            let Some((_, after)) = inside.split_once(&close) else { break };
            kept.push_str(before);
            rest = if before.trim().is_empty() { after.trim_start() } else { after };
        }
        text = kept + rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_come_apart_with_their_roles() {
        let turns = split("\u{feff}[role: user]\r\nHi.\r\n[user:end]\r\n[role: assistant] Hello. [assistant:end]\n");
        let turns: Vec<_> = turns.iter().map(|turn| (turn.role, turn.content.as_str())).collect();
        assert_eq!(turns, [(Some(Role::User), "Hi."), (Some(Role::Assistant), "Hello.")]);
    }

    #[test]
    fn no_text_is_lost_in_splitting() {
        let pieces =
            ["[role: user]", "[role: tool]", "[user:end]", "[tool:end]", "[role:", "]", "\n", " ", "é", "word"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5_000 {
            let text: String = (0..random.usize(1..12)).map(|_| random.choice(pieces).unwrap()).collect();
            let whole: String =
                split(&text).iter().map(|m| format!("{}{}{}", m.opening, m.content, m.closing)).collect();
            assert_eq!(whole, text);
        }
    }
}
