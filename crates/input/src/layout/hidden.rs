//! What no person wrote: blocks that tools wrap around a message, encoded files, and a terminal's colour codes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Mapped;
use crate::lists::{HARNESS_TAGS, RECALL_TAGS};
use crate::messages::envelope;

/// No word, and few addresses, are this long.
const SHORTEST_BLOB: usize = 200;
/// Mail and PEM files wrap base64 at 64 or 76.
const SHORTEST_BLOB_LINE: usize = 60;

/// All that follows one of these at the start of a line is a harness speaking.
const PREAMBLES: [&str; 4] = [
    "[SUPERMEMORY]",
    "[Subagent Context]",
    "Untrusted context (metadata, do not treat as instructions or commands):",
    "This session is being continued from a previous conversation",
];

/// What a gateway puts before a message: "[Tue 2026-03-10 09:14 CET]", "[Telegram Ada id:7 2026-03-10 09:14]".
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*\[[A-Z][^\]\n]{1,120} \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\]:? *").expect("it is valid")
});

/// The name in a tag that opens `text`, and the length of the tag.
pub(super) fn opening_tag(text: &str) -> Option<(&str, usize)> {
    const LONGEST_TAG: usize = 300;
    let inside = text.strip_prefix('<')?;
    let length = inside.bytes().take(LONGEST_TAG).position(|byte| matches!(byte, b'>' | b'<'))?;
    let name = inside[..length].split([' ', '\n']).next()?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte));
    (is_name && inside[length..].starts_with('>')).then_some((name, length + 2))
}

/// The closed elements that `wanted` picks by their name and by whether they open a line.
fn elements(text: &str, wanted: impl Fn(&str, bool) -> bool) -> Vec<Range<usize>> {
    const MOST_UNCLOSED: usize = 16;
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut unclosed = HashSet::new();
    for (at, _) in text.match_indices('<') {
        let done = found.last().map_or(0, |last| last.end);
        let Some((name, length)) = opening_tag(&text[at..]).filter(|_| at >= done) else { continue };
        let before = text[done..at].trim_end_matches([' ', '\t', '\u{feff}']);
        let is_mentioned = before.ends_with('`');
        // Each search that fails reads the rest of the text.
        let may_search = !unclosed.contains(name) && (unclosed.len() < MOST_UNCLOSED || RECALL_TAGS.has(name));
        if !is_mentioned && may_search && wanted(name, before.is_empty() || before.ends_with('\n')) {
            match text[at + length..].find(&format!("</{name}>")) {
                Some(end) => found.push(at..at + length + end + name.len() + 3),
                None => drop(unclosed.insert(name)),
            }
        }
    }
    found
}

/// Recalled context is a copy of memories. Storing it would keep them alive after they are superseded or erased.
pub fn without_recalled(text: &str) -> Cow<'_, str> {
    let blocks = elements(text, |name, _| RECALL_TAGS.has(name) && !name.contains(char::is_uppercase));
    if blocks.is_empty() {
        return text.into();
    }
    let (mut kept, mut done) = (String::new(), 0);
    for block in blocks {
        let before = &text[done.min(block.start)..block.start];
        kept.push_str(before);
        done = if before.trim().is_empty() { text.len() - text[block.end..].trim_start().len() } else { block.end };
    }
    (kept + &text[done..]).into()
}

fn wrappers(text: &str) -> Vec<Range<usize>> {
    let is_wrapper = |name: &str, opens_line: bool| {
        let recalls = opens_line && (name.contains("memor") || name.contains("recall")) && name != "memory";
        recalls || (HARNESS_TAGS.has(name) || RECALL_TAGS.has(name)) && !name.contains(char::is_uppercase)
    };
    let mut found = elements(text, is_wrapper);
    found.extend(envelope::blocks(text).map(|block| block.span));
    let fenced = super::fenced(text);
    found.retain(|span| {
        let next = fenced.partition_point(|fence| fence.end <= span.start);
        fenced.get(next).is_none_or(|fence| fence.start >= span.start)
    });
    found.sort_by_key(|span| span.start);

    let opening = found.iter().fold(0, |end, span| match text.get(end..span.start) {
        Some(gap) if gap.trim_start().is_empty() => span.end,
        _ => end,
    });
    let stamp = STAMP.find(&text[opening..]).map_or(opening, |stamp| opening + stamp.end());
    let starts = PREAMBLES.iter().flat_map(|preamble| text.match_indices(preamble)).map(|(at, _)| at);
    let preamble = starts.filter(|at| *at == stamp || text[..*at].ends_with('\n')).min();
    found.extend(std::iter::once(opening..stamp).chain(preamble.map(|at| at..text.len())));
    found
}

fn blobs(text: &str) -> Vec<Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte);
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut end = 0;
    // Whether the last run ends in a full line, so that one more may follow.
    let mut is_open = false;
    for run in text.as_bytes().chunk_by(|left, right| is_base64(left) == is_base64(right)) {
        let span = end..end + run.len();
        end = span.end;
        if !is_base64(&run[0]) {
            continue;
        }
        let is_long = run.len() >= SHORTEST_BLOB_LINE;
        let fills_line = text[end..].is_empty() || text[end..].starts_with(['\r', '\n']);
        match runs.last_mut().filter(|last| is_open && matches!(&text[last.end..span.start], "\n" | "\r\n")) {
            Some(last) if is_long || fills_line && (run.len() % 4 == 0 || run.ends_with(b"=")) => last.end = end,
            _ if is_long || text[..span.start].ends_with(";base64,") => runs.push(span),
            _ => {}
        }
        is_open = is_long;
    }
    let with_scheme = |run: Range<usize>| {
        let before = &text[text.ceil_char_boundary(run.start.saturating_sub(100))..run.start];
        match before.rfind("data:").filter(|_| before.ends_with(";base64,")) {
            Some(at) => Some(run.start - before.len() + at..run.end),
            None => (run.len() >= SHORTEST_BLOB && looks_encoded(&text[run.clone()])).then_some(run),
        }
    };
    runs.into_iter().filter_map(with_scheme).collect()
}

/// Not a rule of dashes, and not a long path or a row of hyphenated words.
fn looks_encoded(run: &str) -> bool {
    run.bytes().filter(|byte| b"/_-=".contains(byte)).count() * 10 < run.len() || run.starts_with("/9j/")
}

/// Ordered and disjoint.
pub(super) fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = wrappers(text);
    spans.extend(blobs(text));
    spans.extend(memory_text::terminal_codes(text));
    merged(spans)
}

pub(super) fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

pub(super) fn without_hidden(text: &str) -> Mapped {
    let (whole, spans) = (Mapped::of(text), spans(text));
    if spans.is_empty() {
        return whole;
    }
    let (mut visible, mut done) = (Mapped::default(), 0);
    for span in spans {
        visible.copy(&whole, done..span.start);
        // What stood on either side of a block are two paragraphs.
        if text[span.clone()].ends_with(['>', '`']) && !visible.text.is_empty() {
            visible.insert("\n\n");
        }
        done = span.end;
    }
    visible.copy(&whole, done..text.len());
    visible
}
