//! Finding what is new in an append, since clients send a document's earlier parts again.

use std::collections::HashMap;

use chrono::TimeDelta;
use memory_core::document::{self, ERASED, Incoming, Message};
use memory_core::{Role, limits};
use memory_text::has_words;

use super::Writer;
use super::documents::all_messages;
use super::tombstones::Erasures;
use crate::store::{self, Document};

/// After this long, a lone remark that is sent again is no retry.
const RETRY_PERIOD: TimeDelta = TimeDelta::hours(6);
/// A resend is looked for among this many of the first and of the last messages, and three more for each that is sent.
const REACH: u32 = 100;

/// The incoming messages as they would be stored.
fn less_erasures(writer: &Writer, incoming: &Incoming) -> Vec<Message> {
    let mut erased = Erasures::new(writer, incoming);
    incoming.messages.iter().map(|message| Message { content: erased.cut(message).text, ..message.clone() }).collect()
}

/// If a known message id comes with new text, all the document's messages as they now read.
pub(super) fn edited(writer: &Writer, document: &Document, incoming: &Incoming) -> Option<Vec<Message>> {
    let ids: Vec<String> = incoming.messages.iter().filter_map(|message| message.id.clone()).collect();
    if ids.is_empty() {
        return None;
    }
    let known = store::documents::known_ids(writer.db, writer.container, document.id, &ids);
    let mut known: HashMap<String, String> = known.into_iter().collect();
    let mut edits: HashMap<String, String> = HashMap::new();
    for Message { id, content, .. } in less_erasures(writer, incoming) {
        if let Some((id, old)) = id.and_then(|id| known.remove_entry(&id))
            && !old.split_whitespace().eq(content.split_whitespace())
            && !limits::is_blank(&content)
        {
            edits.insert(id, content);
        }
    }
    let mut messages = (!edits.is_empty()).then(|| all_messages(writer, document))?;
    for message in &mut messages {
        if let Some(content) = message.id.as_ref().and_then(|id| edits.remove(id)) {
            message.content = content;
        }
    }
    Some(messages)
}

/// The part of an append that the document, which has `turns` messages, does not hold yet.
pub(super) fn unseen(writer: &Writer, document: &Document, incoming: &Incoming, turns: u32) -> Vec<Message> {
    let (db, container) = (writer.db, writer.container);
    let sent = less_erasures(writer, incoming);
    if let [text @ Message { role: None, .. }] = sent.as_slice() {
        return Vec::from_iter(unseen_text(writer, document, incoming, text, turns));
    }

    let reach = REACH + 3 * sent.len() as u32;
    let (head, tail) = (0..reach.min(turns.saturating_sub(reach)), turns.saturating_sub(reach)..turns);
    let load =
        |turns: &std::ops::Range<u32>| store::documents::messages(db, container, document.id, turns.start, turns.end);
    let found = document::counterparts(&[load(&head), load(&tail)].concat(), &sent);
    let turn_at = |index: usize| head.clone().chain(tail.clone()).nth(index);

    let mut questions = sent.iter().zip(&found).filter(|(message, _)| message.role == Some(Role::User));
    let is_repeat = match (questions.next(), questions.next()) {
        (Some((only, Some(index))), None) => {
            turn_at(*index).is_some_and(|turn| is_said_again(writer, document, incoming, only, turn))
        }
        _ => false,
    };
    let ids: Vec<String> = sent.iter().filter_map(|message| message.id.clone()).collect();
    let known: HashMap<String, String> =
        store::documents::known_ids(db, container, document.id, &ids).into_iter().collect();
    let is_new = |(message, found): &(&Message, Option<usize>)| {
        let is_prompt = matches!(message.role, Some(Role::System | Role::Developer));
        (found.is_none() || (is_repeat && !is_prompt)) && message.id.as_ref().is_none_or(|id| !known.contains_key(id))
    };
    let is_left = sent.iter().map(|cut| !cut.content.contains(ERASED) || has_words(&cut.content.replace(ERASED, "")));
    let new = incoming.messages.iter().zip(found).zip(is_left).filter(|(pair, is_left)| *is_left && is_new(pair));
    new.map(|((message, _), _)| message.clone()).collect()
}

fn unseen_text(
    writer: &Writer,
    document: &Document,
    incoming: &Incoming,
    text: &Message,
    turns: u32,
) -> Option<Message> {
    let (db, container) = (writer.db, writer.container);
    // Every chunk holds at least one visible character, so this many reach back far enough.
    let mut tail = store::documents::last_text(db, container, document.id, text.content.len() as i64 + 1);
    tail.reverse();
    let mut rest = document::new_text(&tail.concat(), &text.content).to_owned();
    if limits::is_blank(&rest) && is_said_again(writer, document, incoming, text, turns.saturating_sub(1)) {
        rest.clone_from(&text.content);
    }
    let continues = rest.len() < text.content.len() || tail.is_empty();
    // A text that is sent whole again, with changes, is not much shorter than what it was.
    if !continues && document.bytes as usize <= 8 * text.content.len() {
        let parts = Vec::from_iter(all_messages(writer, document).into_iter().map(|part| part.content));
        rest = document::new_sentences(&parts.join("\n\n"), &text.content).unwrap_or(rest);
    }
    let content = rest.trim_start();
    // A new part starts on a line of its own, unless it is the continuation of a longer text.
    let gap = if !continues && content == rest { "\n" } else { &rest[..rest.len() - content.len()] };
    (!limits::is_blank(content)).then(|| Message {
        opening: gap.to_owned(),
        content: content.to_owned(),
        ..text.clone()
    })
}

/// Whether a message that matches the stored one at `turn` tells of something that has happened once more. A lasting
/// fact never counts, so that a late retry cannot revive one.
fn is_said_again(writer: &Writer, document: &Document, incoming: &Incoming, message: &Message, turn: u32) -> bool {
    let before = incoming.said_at - RETRY_PERIOD;
    (message.id.is_none() && message.said_at.is_none())
        && memory_text::sentences(&message.content).len() == 1
        && store::documents::is_passing_remark(
            writer.db,
            writer.container,
            document.id,
            turn,
            before,
            message.content.trim(),
        )
}
