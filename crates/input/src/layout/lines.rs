//! What each line of a text is.

use std::ops::Range;

use memory_text::is_blank;

use super::{code, hidden, mail, table, wrap};
use crate::lists::PASTED_TAGS;
use crate::messages::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    Prose,
    Item,
    /// More of the prose or the item above.
    Continuation,
    Heading,
    TableHeader,
    Row,
    /// A line of markup only.
    Rule,
    Fence,
    Code,
    Quotation,
    Signature,
    /// A mail's header, a file's front matter, or a note in brackets that a program added.
    Aside,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub kind: Kind,
    /// With its indentation, and without its line break.
    pub span: Range<usize>,
    /// Without its spaces and its bullet or other marker.
    pub content: Range<usize>,
}

impl Line {
    pub fn words<'a>(&self, text: &'a str) -> &'a str {
        &text[self.content.clone()]
    }

    fn is_indented(&self, text: &str) -> bool {
        text[self.span.clone()].starts_with([' ', '\t'])
    }
}

fn split(text: &str) -> Vec<Line> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let from = end - text[start..end].trim_start_matches(is_blank).len();
        let content = from..from + text[from..end].trim_end_matches(is_blank).len();
        lines.push(Line {
            kind: if content.is_empty() { Kind::Blank } else { Kind::Prose },
            span: start..end,
            content,
        });
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines
}

/// The blocks of fenced code, each from its first fence to its last.
pub(crate) fn fenced(text: &str) -> Vec<Range<usize>> {
    if !text.contains("```") && !text.contains("~~~") {
        return Vec::new();
    }
    let mut lines = split(text);
    mark_fences(text, &mut lines);
    let fences: Vec<&Line> = lines.iter().filter(|line| line.kind == Kind::Fence).collect();
    fences.chunks(2).map(|pair| pair[0].span.start..pair.get(1).map_or(text.len(), |last| last.span.end)).collect()
}

fn mark_fences(text: &str, lines: &mut [Line]) {
    let mut open: Option<&str> = None;
    for line in lines {
        let words = line.words(text);
        let marks = ['`', '~'].map(|mark| &words[..words.len() - words.trim_start_matches(mark).len()]);
        let fence =
            marks.into_iter().find(|marks| marks.len() >= 3).filter(|marks| !words[marks.len()..].contains('`'));
        // In a chat, a fence often shares its line with other words.
        let is_odd = words.matches("```").count() % 2 == 1;
        match (open, fence) {
            (None, Some(fence)) => (line.kind, open) = (Kind::Fence, Some(fence)),
            (Some(opening), Some(fence)) if fence.starts_with(opening) => (line.kind, open) = (Kind::Fence, None),
            (Some("```"), None) if is_odd && words.ends_with("```") => (line.kind, open) = (Kind::Code, None),
            (Some(_), _) => line.kind = Kind::Code,
            (None, None) if is_odd && words.rsplit("```").next().is_some_and(|language| !language.contains(' ')) => {
                line.content.end = line.content.start + words[..words.rfind("```").unwrap_or(0)].trim_end().len();
                open = Some("```");
            }
            (None, None) => {}
        }
    }
}

pub(super) fn classify(text: &str) -> Vec<Line> {
    let mut lines = split(text);
    mark_fences(text, &mut lines);
    mark_front_matter(text, &mut lines);
    mark_pasted(text, &mut lines);
    mail::mark(text, &mut lines);
    table::mark(text, &mut lines);
    let mut is_reply = false;
    for run in lines.chunk_by_mut(|one, next| one.kind == Kind::Prose && next.kind == Kind::Prose) {
        if run[0].kind == Kind::Prose {
            mark_run(text, run, &mut is_reply);
        }
    }
    lines
}

/// The settings that open a Markdown file. A title among them would make the rest look like a pasted article.
fn mark_front_matter(text: &str, lines: &mut [Line]) {
    let is_setting = |line: &&Line| {
        let key = line.words(text).split_once(':').map_or("", |(key, _)| key);
        key.starts_with(char::is_lowercase) && !key.contains(' ') || line.is_indented(text)
    };
    let count = lines.iter().skip(1).take_while(is_setting).count();
    let is_rule = |at: usize| lines.get(at).is_some_and(|line| line.words(text) == "---");
    if count > 0 && is_rule(0) && is_rule(count + 1) {
        lines[1..=count].iter_mut().for_each(|line| line.kind = Kind::Aside);
    }
}

/// A line that is one tag is markup, and some such tags hold other people's words.
fn mark_pasted(text: &str, lines: &mut [Line]) {
    let mut closing: Option<String> = None;
    for line in lines.iter_mut().filter(|line| line.kind == Kind::Prose) {
        let words = line.words(text);
        let opening = hidden::opening_tag(words);
        if let Some((name, _)) = opening.filter(|(name, _)| closing.is_none() && PASTED_TAGS.has(name)) {
            closing = Some(format!("</{name}>"));
        }
        if closing.is_some() {
            line.kind = Kind::Quotation;
            closing.take_if(|closing| words.contains(closing.as_str()));
            continue;
        }
        // `<user_query>` and its like hold what the user typed.
        let start = opening.filter(|(name, _)| name.contains(['_', '-']) || name.len() + 2 == words.len());
        let start = start.map_or(0, |(_, length)| length);
        let is_closing = |tag: &str| tag.ends_with('>') && !tag.contains(' ');
        let end = words.rfind("</").filter(|at| *at >= start && (start > 0 || *at == 0) && is_closing(&words[*at..]));
        line.content = line.content.start + start..line.content.start + end.unwrap_or(words.len());
        if line.content.is_empty() {
            line.kind = Kind::Rule;
        }
    }
}

/// Tells apart the lines between two blank ones. `is_reply` is set while they are a pasted answer of an assistant's.
fn mark_run(text: &str, run: &mut [Line], is_reply: &mut bool) {
    let wrapping = wrap::Wrapping::of(run.iter().map(|line| (&text[line.span.clone()], line.words(text))));
    let mut block = Kind::Blank;
    for at in 0..run.len() {
        let words = run[at].words(text);
        let next = run.get(at + 1).map_or("", |next| next.words(text));
        let (mut kind, mut marker) = opening(words, next);
        if block == Kind::Aside && !run[at - 1].words(text).contains(']') {
            run[at].kind = Kind::Aside;
            continue;
        }
        let role = Role::labelling(words);
        if let Some((role, length)) = role {
            *is_reply = role == Role::Assistant;
            marker = length;
        }
        if matches!(block, Kind::Prose | Kind::Item) && role.is_none() {
            let is_indented = block == Kind::Item && run[at].is_indented(text);
            let goes_on = match kind {
                Kind::Prose => is_indented && !wrap::is_labelled(words) || wrapping.continues(at, block == Kind::Item),
                // A wrapped line may start with a dash, a number or a bracket by chance.
                Kind::Item => block == Kind::Prose && opening(next, "").0 != Kind::Item && wrapping.is_cut(at),
                Kind::Code | Kind::Aside => wrapping.is_cut(at),
                _ => false,
            };
            if goes_on {
                run[at].kind = Kind::Continuation;
                continue;
            }
        }
        if kind == Kind::Prose && block == Kind::Code && run[at].is_indented(text) {
            kind = Kind::Code;
        } else if *is_reply && kind != Kind::Rule {
            (kind, marker) = (Kind::Quotation, 0);
        }
        block = kind;
        run[at].kind = kind;
        run[at].content.start += words.len() - words[marker..].trim_start().len();
    }
    // Only a transcript goes on past a blank line, and that has been split into messages.
    *is_reply = false;
}

/// What a line is by itself, and the length of its marker.
fn opening(words: &str, next: &str) -> (Kind, usize) {
    let is_rule = |line: &str, marks: &str| line.len() >= 3 && line.chars().all(|c| c == ' ' || marks.contains(c));
    let hashes = words.len() - words.trim_start_matches('#').len();
    let is_title = words.len() <= 60 && !words.ends_with(['.', '!', '?']) && next.len().abs_diff(words.len()) <= 3;
    match () {
        _ if is_rule(words, "-=*_─") => (Kind::Rule, 0),
        _ if (1..=6).contains(&hashes) && words[hashes..].starts_with(' ') => (Kind::Heading, hashes),
        _ if is_rule(next, "=") || is_rule(next, "-") && is_title => (Kind::Heading, 0),
        _ if words.starts_with('>') && !words[1..].starts_with(|c: char| c.is_ascii_digit()) => (Kind::Quotation, 0),
        _ if bullet(words) > 0 => (Kind::Item, bullet(words)),
        _ if words.starts_with('[') && words.find(']').map_or(next.ends_with(']'), |end| end == words.len() - 1) => {
            (Kind::Aside, 0)
        }
        _ if code::is_code(words) => (Kind::Code, 0),
        _ => (Kind::Prose, clock(words)),
    }
}

/// The length of the bullet or number, and of any check box, that opens an item.
fn bullet(words: &str) -> usize {
    let unnumbered = words.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match words.len() - unnumbered.len() {
        0 => words.strip_prefix(['-', '*', '+', '•', '–', '◦', '▪', '‣']),
        1..=3 => unnumbered.strip_prefix(['.', ')']),
        _ => None,
    };
    let Some(rest) = rest.filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim_start) else { return 0 };
    words.len() - ["[ ] ", "[x] ", "[X] "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest).len()
}

/// The length of the "[09:14]" that opens a line.
fn clock(words: &str) -> usize {
    let inside = words.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or("", |(inside, _)| inside);
    let has_clock =
        inside.as_bytes().windows(3).any(|at| at[0].is_ascii_digit() && at[1] == b':' && at[2].is_ascii_digit());
    if has_clock && inside.len() <= 40 { inside.len() + 2 } else { 0 }
}
