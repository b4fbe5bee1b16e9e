//! Markup within a line: emphasis, links, code spans, character references and stray tags.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::Mapped;
use crate::lists::INLINE_TAGS;

/// Keeps the parser from taking the start of the line for a list, a heading or a block of HTML.
const LEAD: &str = "x ";

/// `line` has no line break. Only what is surely markup is taken out, so that `2*3*4` and `__init__` stay.
pub(super) fn plain(line: Mapped) -> Mapped {
    if !line.text.contains(['*', '_', '`', '[', '<', '&', '~']) {
        return line;
    }
    let text = format!("{LEAD}{}", line.text.replace('\r', " "));
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (event, span) in Parser::new_ext(&text, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        let written = &text[span.clone()];
        let edges = |width: usize| [span.start..span.start + width, span.end - width..span.end];
        let mut remove = |parts: &[Range<usize>]| edits.extend(parts.iter().map(|part| (part.clone(), String::new())));
        let is_in_word = || {
            text[..span.start].ends_with(char::is_alphanumeric) || text[span.end..].starts_with(char::is_alphanumeric)
        };
        match event {
            Event::Start(Tag::Strong) if written.starts_with('*') || written.contains(' ') => remove(&edges(2)),
            Event::Start(Tag::Emphasis) if !is_in_word() => remove(&edges(1)),
            Event::Start(Tag::Strikethrough) if written.starts_with("~~") => remove(&[span]),
            Event::Start(Tag::Image { .. }) => remove(&[span]),
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => remove(&edges(1)),
            Event::Start(Tag::Link { link_type: LinkType::Inline, .. }) if !is_in_word() => {
                if let Some(middle) = written.rfind("](") {
                    remove(&edges(1)[..1]);
                    edits.push((span.start + middle..span.start + middle + 1, " ".to_owned()));
                }
            }
            Event::Code(_) => remove(&edges(written.len() - written.trim_start_matches('`').len())),
            Event::InlineHtml(tag) => {
                let name = tag.trim_start_matches(['<', '/']).split([' ', '/', '>']).next().unwrap_or("");
                if name.eq_ignore_ascii_case("br") {
                    edits.push((span, " ".to_owned()));
                } else if INLINE_TAGS.has(name) {
                    remove(&[span]);
                }
            }
            Event::Text(decoded) if written.starts_with('&') && *decoded != *written && written.ends_with(';') => {
                edits.push((span, decoded.replace(char::is_whitespace, " ")));
            }
            _ => {}
        }
    }
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut plain, mut done) = (Mapped::default(), 0);
    for (span, words) in edits {
        let span = span.start.saturating_sub(LEAD.len())..span.end.saturating_sub(LEAD.len());
        if span.start >= done {
            plain.copy(&line, done..span.start);
            plain.replace(&line, span.clone(), &words);
            done = span.end;
            // "in ~~Leeds~~ York" keeps one space.
            done += usize::from(plain.text.ends_with(' ') && line.text[done..].starts_with(' '));
        }
    }
    plain.copy(&line, done..line.text.len());
    plain
}
