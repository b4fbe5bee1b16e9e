//! What a message's text is made of.
//!
//! The text loses what is `hidden` and its `html`, and is then told apart line by line (`lines`, `mail`, `code`,
//! `table`, `wrap`). Each step keeps a map back to the stored bytes, so that forgetting can mask the very words.

mod blanks;
mod code;
mod hidden;
mod html;
mod inline;
mod lines;
mod mail;
mod mapped;
mod passages;
mod shown;
mod table;
mod wrap;

use std::ops::Range;

pub use blanks::{Blank, blanked, marks, shortened};
pub use hidden::without_recalled;
pub use html::{html_as_text, joined_as_html};
pub(crate) use lines::fenced;
use lines::{Kind, Line};
use mapped::Mapped;
pub use passages::passages;
pub use shown::{continues_table, opens_table, shown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Prose,
    /// An item of a list, without its bullet.
    Item,
    /// A row of a table, with each value after its column's name: "Name: Ada; City: Leeds".
    Row,
}

/// Something that the writer said, on one line and without markup.
#[derive(Clone, Debug)]
pub struct Paragraph {
    pub form: Form,
    /// The nearest heading above it.
    pub heading: Option<std::rc::Rc<str>>,
    /// Code, a quotation or the like was left out between it and the paragraph before.
    pub follows_gap: bool,
    mapped: Mapped,
}

impl Paragraph {
    pub fn text(&self) -> &str {
        &self.mapped.text
    }

    /// The bytes of the stored text that say these bytes of [`text`](Self::text).
    pub fn source(&self, bytes: Range<usize>) -> Range<usize> {
        self.mapped.source(bytes)
    }
}

/// What the writer of `text` said, in order. Quotations, code, signatures, wrappers and blobs are left out.
pub fn paragraphs(text: &str) -> Vec<Paragraph> {
    let visible = visible(text);
    let lines = lines::classify(&visible.text);
    let mut found: Vec<Paragraph> = Vec::new();
    let (mut heading, mut follows_gap) = (None, false);
    let mut header = table::Header::default();
    for block in lines.chunk_by(|_, next| next.kind == Kind::Continuation) {
        let line = &block[0];
        let (form, words) = match line.kind {
            Kind::Prose => (Form::Prose, joined(&visible, block)),
            Kind::Item => (Form::Item, joined(&visible, block)),
            Kind::Row => (Form::Row, header.labelled(&visible, line.content.clone())),
            other => {
                match other {
                    Kind::Heading => heading = Some(inline::plain(joined(&visible, block)).text.into()),
                    Kind::TableHeader => header = table::Header::of(&visible.text[line.content.clone()]),
                    Kind::Blank => header = table::Header::default(),
                    _ => follows_gap |= other != Kind::Rule,
                }
                continue;
            }
        };
        let mapped = inline::plain(words);
        if memory_text::has_words(&mapped.text) {
            let follows_gap = std::mem::take(&mut follows_gap);
            found.push(Paragraph { form, heading: heading.clone(), follows_gap, mapped });
        }
    }
    found
}

/// The text without what nobody reads, and with HTML as Markdown.
fn visible(text: &str) -> Mapped {
    let unhidden = hidden::without_hidden(text);
    if html::is_html(&unhidden.text) { html::to_markdown(&unhidden) } else { unhidden }
}

fn joined(visible: &Mapped, lines: &[Line]) -> Mapped {
    let mut words = Mapped::default();
    for line in lines {
        if wrap::needs_space(&words.text, &visible.text[line.content.clone()]) {
            words.insert(" ");
        }
        words.copy(visible, line.content.clone());
    }
    words
}
