//! Runs the tagger over a message of any length. training/reader.py builds the same sequences.

use std::ops::Range;

use memory_embed::{Sequence, Tokens, Tuned};
use memory_language::{Role, Turn};

/// A token that starts a line has the next segment.
const CONTEXT: u8 = 0;
const USER: u8 = 2;
const ASSISTANT: u8 = 4;
/// Only a message this short is shown the end of the one before.
const SHORT_MESSAGE: usize = 32;
const CONTEXT_TOKENS: usize = 20;
const WINDOW_TOKENS: usize = 140;
/// Every window sees the message's two ends, where "proofread this" stands.
const END_TOKENS: usize = 20;
/// More than a window's tokens ever take, in prose.
const WINDOW_BYTES: usize = 2048;

pub struct Token {
    pub span: Range<usize>,
    pub logits: Vec<f32>,
}

/// The last `count` tokens of a text.
pub fn last_tokens(model: &Tuned, text: &str, count: usize) -> Tokens {
    let start = text.ceil_char_boundary(text.len().saturating_sub(16 * count));
    let mut tokens = model.tokenize(&text[start..], usize::MAX);
    let extra = tokens.ids.len().saturating_sub(count);
    tokens.ids.drain(..extra);
    tokens.spans = tokens.spans[extra..].iter().map(|span| start + span.start..start + span.end).collect();
    tokens
}

/// Tags whole sentences from the byte `start` on, as many as fit. Returns them, and where the next window starts.
pub fn tag(model: &Tuned, turn: &Turn, before: &str, start: usize, poll: &mut dyn FnMut()) -> (Vec<Token>, usize) {
    let text = turn.text;
    let (own, end) = next_window(model, text, start);
    let mut sequence = Sequence::default();
    sequence.push(&[model.start], CONTEXT);
    if start == 0 && end == text.len() && own.ids.len() <= SHORT_MESSAGE && !before.is_empty() {
        sequence.push(&last_tokens(model, before, CONTEXT_TOKENS).ids, CONTEXT);
        sequence.push(&[model.separator], CONTEXT);
    }
    let voice = if turn.role == Role::Assistant { ASSISTANT } else { USER };
    let mut previous_end = 0;
    let mut push = |tokens: &Tokens| {
        for (id, span) in tokens.ids.iter().zip(&tokens.spans) {
            let gap = text.get(previous_end..span.start).unwrap_or_default();
            sequence.push(&[*id], voice + u8::from(gap[gap.trim_end().len()..].contains('\n')));
            previous_end = span.end;
        }
        sequence.ids.len()
    };
    let first = push(&model.tokenize(&text[..text.floor_char_boundary(start.min(WINDOW_BYTES))], END_TOKENS));
    push(&own);
    let mut closing = last_tokens(model, &text[end..], END_TOKENS);
    closing.spans.iter_mut().for_each(|span| *span = end + span.start..end + span.end);
    push(&closing);
    sequence.push(&[model.separator], CONTEXT);
    let logits = model.tag(sequence, poll).into_iter().skip(first);
    (own.spans.into_iter().zip(logits).map(|(span, logits)| Token { span, logits }).collect(), end)
}

fn next_window(model: &Tuned, text: &str, start: usize) -> (Tokens, usize) {
    let rest = &text[start..text.floor_char_boundary(start + WINDOW_BYTES)];
    let mut tokens = model.tokenize(rest, WINDOW_TOKENS + 1);
    let reach = tokens.spans.get(WINDOW_TOKENS).map_or(rest.len(), |span| span.start);
    let length = if start + reach == text.len() {
        reach
    } else {
        let starts = memory_text::sentence_spans(rest).skip(1).map(|sentence| sentence.start);
        let sentence = starts.take_while(|&at| at <= reach).last();
        let word = || rest[..reach].rfind(char::is_whitespace).filter(|&at| at > reach / 2);
        sentence.or_else(word).unwrap_or(reach).max(rest.ceil_char_boundary(1))
    };
    let count = tokens.spans.partition_point(|span| span.start < length).min(WINDOW_TOKENS);
    tokens.ids.truncate(count);
    tokens.spans = tokens.spans[..count].iter().map(|span| start + span.start..start + span.end).collect();
    (tokens, start + length)
}
