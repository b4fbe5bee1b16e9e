//! A passage as it is indexed and shown.

use std::borrow::Cow;

use super::lines::{self, Kind};
use super::{Mapped, html, inline, table};

/// `passage` without markup, wrappers or blobs. Its lines stay as they are. If it [`continues_table`], `earlier` is the
/// last passage before it that [`opens_table`].
pub fn shown<'a>(passage: &'a str, earlier: Option<&str>) -> Cow<'a, str> {
    let earlier = earlier.filter(|_| continues_table(passage));
    let mut header = earlier.map(last_header).unwrap_or_default();
    // An empty row of headings tells the HTML reader that the cells are data, not layout.
    let visible = match earlier.is_some() && html::is_html(passage) {
        true => super::visible(&format!("<table><tr><th></th></tr>{passage}")),
        false => super::visible(passage),
    };
    let text = &visible.text;
    let plain = |words: Mapped| inline::plain(words).text;
    let part = |bytes: std::ops::Range<usize>| Mapped::of(&text[bytes]);

    let (mut out, mut done) = (String::new(), 0);
    for line in lines::classify(text) {
        let words = match line.kind {
            Kind::Code | Kind::Blank => Some(text[line.span.clone()].to_owned()),
            Kind::Heading => Some(plain(part(line.content.clone()))),
            Kind::Row => Some(plain(header.labelled(&visible, line.content.clone()))),
            Kind::Fence | Kind::Rule | Kind::TableHeader => None,
            _ => Some(plain(part(line.span.clone()))),
        };
        match line.kind {
            Kind::TableHeader if memory_text::has_words(line.words(text)) => {
                header = table::Header::of(line.words(text))
            }
            Kind::Blank if !out.is_empty() => header = table::Header::default(),
            _ => {}
        }
        if let Some(words) = words {
            out.push_str(if out.is_empty() && done > 0 { "" } else { &text[done..line.span.start] });
            out.push_str(&words);
        }
        done = line.span.end;
    }
    out.push_str(&text[done..]);
    if out == passage { passage.into() } else { out.trim().to_owned().into() }
}

/// Whether the passage starts among the rows of a table.
pub fn continues_table(passage: &str) -> bool {
    let mut lines = passage.trim_start().lines();
    let (first, second) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
    let is_row = first.starts_with('|') && !table::is_delimiter(second);
    is_row || first.starts_with("<tr") && !passage.split("</tr>").next().is_some_and(opens_table)
}

/// Whether the passage holds the names of a table's columns.
pub fn opens_table(passage: &str) -> bool {
    passage.contains("</th>") || passage.contains('|') && passage.lines().any(table::is_delimiter)
}

fn last_header(passage: &str) -> table::Header {
    let visible = super::visible(passage);
    let last = lines::classify(&visible.text).into_iter().rfind(|line| line.kind == Kind::TableHeader);
    last.map(|line| table::Header::of(line.words(&visible.text))).unwrap_or_default()
}
