//! Finding what must never be stored. docs/secrets.md says what counts.
//!
//! The formats of vendors' credentials come from the `redact-secret` library (`formats`). The rest is what people do
//! in a chat: they say a password in a sentence (`labelled`), paste one with few words or none (`shaped`), give a
//! passphrase (`slots`), read out a card (`cards`), or mark text as private.

mod cards;
mod cues;
mod formats;
mod labelled;
mod lists;
mod shaped;
mod slots;
mod value;

use std::borrow::Cow;
use std::ops::Range;

/// Stands where a secret was.
pub const REDACTED: &str = "[redacted]";

/// Where the secrets of `text` are, ordered and disjoint.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = private_blocks(text);
    let mut plain = Cow::Borrowed(text);
    for code in memory_text::terminal_codes(text) {
        plain.to_mut().replace_range(code.clone(), &" ".repeat(code.len()));
    }
    for find in [formats::find, labelled::find, shaped::find, slots::find, cards::find] {
        find(&plain, &mut found);
    }
    let is_type = |span: &Range<usize>| {
        text[span.end..].starts_with("::") && text[span.clone()].chars().all(char::is_alphanumeric)
    };
    found.retain(|span| !span.is_empty() && !REDACTED.contains(&text[span.clone()]) && !is_type(span));
    found = found.into_iter().map(|secret| shaped::whole(text, secret)).collect();
    found.sort_by_key(|span| span.start);
    found.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    found
}

pub fn redact(text: &str) -> Cow<'_, str> {
    replace(text, find(text))
}

/// `json` with the secrets inside its string values redacted. Its keys tell what the values are, and stay, as its
/// numbers do.
pub fn redact_json(json: &str) -> Cow<'_, str> {
    // With each escape blanked, a secret can neither hide behind one nor end in the middle of one.
    let (mut plain, mut values) = (json.as_bytes().to_vec(), Vec::new());
    let (mut at, mut open) = (0, None);
    while let Some(byte) = plain.get(at) {
        match (byte, open) {
            (b'\\', _) => {
                let escaped = plain.get(at + 1).copied();
                let end = plain.len().min(at + if escaped == Some(b'u') { 6 } else { 2 });
                plain[at..end].fill(b' ');
                plain[at] = if escaped == Some(b'n') { b'\n' } else { b' ' };
                at = end - 1;
            }
            (b'"', None) => open = Some(at + 1),
            (b'"', Some(start)) => {
                values.extend((!json[at + 1..].trim_start().starts_with(':')).then_some(start..at));
                open = None;
            }
            _ => {}
        }
        at += 1;
    }
    let Ok(plain) = String::from_utf8(plain) else { return json.into() };
    let inside = |secret: Range<usize>| {
        let first = values.partition_point(|value| value.end <= secret.start);
        let plain = &plain;
        values[first..].iter().take_while(move |value| value.start < secret.end).map(move |value| {
            let (start, end) = (value.start.max(secret.start), value.end.min(secret.end));
            let start = end - plain[start..end].trim_start().len();
            start..start + plain[start..end].trim_end().len()
        })
    };
    replace(json, find(&plain).into_iter().flat_map(inside).filter(|span| !span.is_empty()).collect())
}

fn replace(text: &str, spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return text.into();
    }
    let (mut kept, mut done) = (String::new(), 0);
    for span in spans {
        kept.extend([&text[done..span.start], REDACTED]);
        done = span.end;
    }
    (kept + &text[done..]).into()
}

/// One that is never closed runs to the end, unless the tag is only being talked about.
fn private_blocks(text: &str) -> Vec<Range<usize>> {
    let is_at = |at: usize, tag: &str| text.get(at..at + tag.len()).is_some_and(|here| here.eq_ignore_ascii_case(tag));
    let (mut blocks, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, _) in text.match_indices('<') {
        if is_at(at, "<private>") && !text[..at].ends_with('`') {
            start = if depth == 0 { at } else { start };
            depth += 1;
        } else if is_at(at, "</private>") && depth > 0 {
            depth -= 1;
            blocks.extend((depth == 0).then_some(start..at + "</private>".len()));
        }
    }
    blocks.extend((depth > 0).then_some(start..text.len()));
    blocks
}

fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
