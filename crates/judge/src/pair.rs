//! Shows a pair to the model. training/judge.py builds the same sequences.

use std::borrow::Cow;

use memory_embed::{Sequence, Tuned};
use memory_language::Setting;
use memory_read::last_tokens;

use crate::Side;
use crate::rules::have_one_speaker;

const SURROUNDINGS: u8 = 0;
const FOCUS: u8 = 1;
const ASSISTANT_FOCUS: u8 = 2;
const OLDER: u8 = 3;
const TOKENS_BEFORE: usize = 20;
const TOKENS_AFTER: usize = 10;
const LONGEST_STATEMENT: usize = 64;
/// More than a statement's tokens ever take, in prose.
const MOST_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chances {
    pub updates: f32,
    pub same: f32,
    pub extends: f32,
}

pub fn chances(model: &Tuned, older: &Side, newer: &Side, poll: &mut dyn FnMut()) -> Chances {
    let mut sequence = match newer.setting {
        Some(setting) => in_setting(model, setting, newer.by_assistant),
        None => {
            let text = as_user(newer.content, newer).into_owned();
            in_setting(
                model,
                &Setting { before: String::new(), focus: Vec::from_iter(Some(0..text.len())), text },
                false,
            )
        }
    };
    // The model knows the newer one's speaker as "I" and "User", so anyone else needs another name.
    let older = match have_one_speaker(older, newer) {
        true => as_user(older.content, if older.by_assistant { newer } else { older }),
        false => as_user(&renamed(older.content, "User", "Someone"), newer).into_owned().into(),
    };
    sequence.push(&[model.separator], OLDER);
    sequence.push(&model.tokenize(&older, LONGEST_STATEMENT).ids, OLDER);
    sequence.push(&[model.separator], OLDER);
    let odds: Vec<f32> = model.classify(sequence, poll).into_iter().map(f32::exp).collect();
    let chance = |at: usize| odds[at] / odds.iter().sum::<f32>();
    Chances { updates: chance(0), same: chance(1), extends: chance(2) }
}

fn in_setting(model: &Tuned, setting: &Setting, by_assistant: bool) -> Sequence {
    let tokens = model.tokenize(&setting.text[..setting.text.floor_char_boundary(MOST_BYTES)], usize::MAX);
    let is_inside = |at: &usize| {
        setting.focus.iter().any(|piece| piece.start < tokens.spans[*at].end && tokens.spans[*at].start < piece.end)
    };
    let first = (0..tokens.ids.len()).find(is_inside).unwrap_or(0);
    let end = (0..tokens.ids.len()).rfind(is_inside).map_or(0, |last| last + 1).min(first + LONGEST_STATEMENT);
    let start = first.saturating_sub(TOKENS_BEFORE);
    let before = last_tokens(model, &setting.before, TOKENS_BEFORE - (first - start)).ids;

    let mut sequence = Sequence::default();
    sequence.push(&[model.start], SURROUNDINGS);
    if !before.is_empty() {
        sequence.push(&[&before[..], &[model.separator]].concat(), SURROUNDINGS);
    }
    let focus = if by_assistant { ASSISTANT_FOCUS } else { FOCUS };
    for at in start..tokens.ids.len().min(end + TOKENS_AFTER) {
        sequence.push(&tokens.ids[at..=at], if is_inside(&at) { focus } else { SURROUNDINGS });
    }
    sequence
}

/// With `side`'s speaker called "User".
fn as_user<'a>(content: &'a str, side: &Side) -> Cow<'a, str> {
    let content = &content[..content.floor_char_boundary(MOST_BYTES)];
    match side.speaker() {
        "User" => content.into(),
        name => renamed(content, name, "User").replace(" (said by User)", "").into(),
    }
}

pub fn renamed(text: &str, old: &str, new: &str) -> String {
    let is_whole = |at: usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + old.len()..].starts_with(char::is_alphanumeric)
    };
    let mut renamed = text.to_owned();
    for (at, _) in text.rmatch_indices(old).filter(|(at, _)| is_whole(*at)) {
        renamed.replace_range(at..at + old.len(), new);
    }
    renamed
}
