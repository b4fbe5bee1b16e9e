//! What a person said in a turn, without quotations, code and markup, and the way back to the stored text.

use std::ops::Range;

use memory_input::{Paragraph, paragraphs};
use memory_language::{Role, Turn};

/// A turn's paragraphs, a line each.
#[derive(Default)]
pub struct Prose {
    pub text: String,
    paragraphs: Vec<(usize, Paragraph)>,
}

impl Prose {
    pub fn of(turn: &Turn) -> Prose {
        let mut prose = Prose::default();
        for paragraph in paragraphs(if turn.role == Role::Other { "" } else { turn.text }) {
            prose.text.push_str(if prose.text.is_empty() { "" } else { "\n" });
            let start = prose.text.len();
            prose.text.push_str(paragraph.text());
            prose.paragraphs.push((start, paragraph));
        }
        prose
    }

    /// Of a span over several paragraphs, such as a list's opening and its first item, only the last part.
    pub fn source(&self, span: &Range<usize>) -> Range<usize> {
        let (start, paragraph) = &self.paragraphs[self.paragraphs.partition_point(|(start, _)| *start < span.end) - 1];
        paragraph.source(span.start.saturating_sub(*start)..(span.end - start).min(paragraph.text().len()))
    }
}
