//! Hands the extractor only what a person said, and maps what it finds back to the stored text.

use std::ops::Range;

use memory_input::{Paragraph, paragraphs};

use crate::extract::statements;
use crate::{Role, Statement, Turn};

/// The statements of a turn, in order. `earlier` holds the last few turns of the same document, oldest first.
/// `poll` is called before each sentence, and may unwind to cancel the work.
pub fn extract(turn: &Turn, earlier: &[Turn], poll: &mut dyn FnMut()) -> Vec<Statement> {
    if turn.role == Role::Other {
        return Vec::new();
    }
    let (said, before): (Said, Vec<Said>) = (Said::of(turn), earlier.iter().map(Said::of).collect());
    let earlier: Vec<Turn> =
        earlier.iter().zip(&before).map(|(turn, said)| Turn { text: &said.text, ..*turn }).collect();
    let mut found = statements(&Turn { text: &said.text, ..*turn }, &earlier, poll);
    found.iter_mut().for_each(|statement| statement.span = said.source(&statement.span));
    found
}

/// A turn's paragraphs in one text.
#[derive(Default)]
struct Said {
    text: String,
    paragraphs: Vec<(usize, Paragraph)>,
}

impl Said {
    fn of(turn: &Turn) -> Said {
        let mut said = Said::default();
        for paragraph in paragraphs(if turn.role == Role::Other { "" } else { turn.text }) {
            said.text.push_str(if said.text.is_empty() { "" } else { "\n\n" });
            let start = said.text.len();
            said.text.push_str(paragraph.text());
            said.paragraphs.push((start, paragraph));
        }
        said
    }

    fn source(&self, span: &Range<usize>) -> Range<usize> {
        let (start, paragraph) =
            &self.paragraphs[self.paragraphs.partition_point(|(start, _)| *start <= span.start) - 1];
        paragraph.source(span.start - start..(span.end - start).min(paragraph.text().len()))
    }
}
