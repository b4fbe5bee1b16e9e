//! Transcripts in which plugins mark each turn with its role.

use std::ops::Range;

use super::{Message, Role};

/// Where a turn stands in a text. All else about it is in `message`.
pub(super) struct Turn {
    /// With its markers.
    pub whole: Range<usize>,
    pub body: Range<usize>,
    pub message: Message,
}

impl Turn {
    fn new(role: Role, whole: Range<usize>, body: Range<usize>) -> Turn {
        Turn { whole, body, message: Message { role: Some(role), ..Message::default() } }
    }
}

fn is_blank(text: &str) -> bool {
    text.chars().all(memory_text::is_blank)
}

/// The turns of the layout that starts first, since a turn may quote a transcript in another.
pub(super) fn turns(text: &str) -> Vec<Turn> {
    let layouts = [
        marked(text, "[role:", "]", |name| format!("[{name}:end]")),
        marked(text, "<|start|>", "<|message|>", |_| "<|end|>".to_owned()),
        marked(text, "<|im_start|>", "\n", |_| "<|im_end|>".to_owned()),
        numbered(text),
    ];
    layouts.into_iter().filter(|turns| !turns.is_empty()).min_by_key(|turns| turns[0].whole.start).unwrap_or_default()
}

/// `[role: user] … [user:end]` from OpenClaw and Hermes, and `<|start|>user<|message|> … <|end|>` from Claude Code.
fn marked(text: &str, before: &str, after: &str, closing: fn(&str) -> String) -> Vec<Turn> {
    const LONGEST_ROLE: usize = 60;
    let opening = |(at, _): (usize, &str)| {
        let rest = &text[at + before.len()..];
        let (written, _) = rest[..rest.floor_char_boundary(LONGEST_ROLE)].split_once(after)?;
        let name = written.trim();
        let role = if name.starts_with("assistant:tool") { Role::Tool } else { Role::named(name)? };
        Some((at, name, role, at + before.len() + written.len() + after.len()))
    };
    let openings: Vec<_> = text.match_indices(before).filter_map(opening).collect();
    let mut turns: Vec<Turn> = Vec::new();
    for (index, &(start, name, role, body)) in openings.iter().enumerate() {
        let limit = openings.get(index + 1).map_or(text.len(), |next| next.0);
        let marker = closing(&name.to_ascii_lowercase());
        let before = text[..start].trim_end_matches([' ', '\t', '\u{feff}']);
        let follows_turn = turns.last().is_some_and(|last| last.whole.end >= before.len());
        match text.get(body..limit).map(|inside| inside.rfind(&marker)) {
            Some(Some(at)) => turns.push(Turn::new(role, start..body + at + marker.len(), body..body + at)),
            Some(None) if before.is_empty() || before.ends_with('\n') || follows_turn => {
                turns.push(Turn::new(role, start..limit, body..limit));
            }
            // A marker in the middle of a line that nothing closes is only being talked about.
            _ => {}
        }
    }
    turns
}

/// `1. [user] …` from Codex and OpenCode. Only the next number starts a turn, so that one may hold a list.
fn numbered(text: &str) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    let (mut start, mut expected) = (0, 1);
    let mut title: Option<usize> = None;
    for line in text.split_inclusive('\n') {
        let opening = line.split_once(". [").and_then(|(number, rest)| {
            let (name, body) = rest.split_once(']')?;
            let number: usize = number.trim_start_matches('\u{feff}').parse().ok()?;
            Some((number, Role::named(name)?, line.len() - body.len()))
        });
        // Each capture of a session has a title, and counts from 1 again.
        let fits = |number: usize| number == expected || number == 1 && title.is_some();
        if let Some((number, role, length)) = opening.filter(|(number, ..)| fits(*number)) {
            let from = title.unwrap_or(start);
            if let Some(last) = turns.last_mut() {
                (last.whole.end, last.body.end) = (from, from);
            }
            turns.push(Turn::new(role, from..text.len(), start + length..text.len()));
            expected = number + 1;
        }
        let words = line.trim_start_matches('\u{feff}');
        title = (words.starts_with("[Session ") || words.starts_with("[Conversation ")).then_some(start);
        start += line.len();
    }
    turns
}

/// The turns, with any other text as messages without a role. Together they hold all of `text`.
pub(super) fn messages(text: &str, turns: Vec<Turn>) -> Vec<Message> {
    let plain = |text: &str| Message { content: text.to_owned(), ..Message::default() };
    // Claude Code's plugin frames its turns in `<|turn_start|>` with a time, and `<|turn_end|>`.
    let is_frame = |between: &str| between.lines().all(|line| is_blank(line) || line.starts_with("<|turn_"));
    let mut messages: Vec<Message> = Vec::new();
    let mut done = 0;
    for Turn { whole, body, message } in turns {
        if !is_frame(&text[done..whole.start]) {
            messages.push(plain(&text[done..whole.start]));
            done = whole.start;
        }
        let start = body.end - text[body.clone()].trim_start().len();
        let content = text[start..body.end].trim_end();
        messages.push(Message {
            opening: text[done..start].to_owned(),
            content: content.to_owned(),
            closing: text[start + content.len()..whole.end].to_owned(),
            ..message
        });
        done = whole.end;
    }
    match messages.last_mut() {
        Some(last) if is_frame(&text[done..]) => last.closing.push_str(&text[done..]),
        _ => messages.push(plain(&text[done..])),
    }
    messages
}
