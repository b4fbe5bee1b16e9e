//! A text byte for byte, with blanks for what is not its writer's own.
//!
//! A passage alone does not show that it lies inside a quotation or a block of code. So the marks are made for the
//! whole message, one for each byte, and each passage keeps its part of them.

use super::lines::{self, Kind};

/// A quotation, a signature, a wrapper, a blob or HTML.
const OTHERS: u8 = 1;
const CODE: u8 = 2;
/// If it is blank, a line of the visible text ends here.
const BREAK: u8 = 4;

#[derive(Clone, Copy)]
pub enum Blank {
    /// Leaves what an LLM may read as the writer's own.
    Others,
    /// Leaves text of which any part gives the paragraphs that it gives within the whole.
    OthersAndCode,
}

/// This is a stored format.
pub fn marks(text: &str) -> Vec<u8> {
    let visible = super::visible(text);
    let mut marks = vec![OTHERS; text.len()];
    visible.kept().for_each(|span| marks[span].fill(0));
    for line in lines::classify(&visible.text) {
        let span = visible.source(line.span);
        let mark = match line.kind {
            Kind::Quotation | Kind::Signature => OTHERS,
            Kind::Fence | Kind::Code => CODE,
            _ => 0,
        };
        marks[span.clone()].iter_mut().for_each(|own| *own |= mark);
        if text.as_bytes().get(span.end).is_some_and(|byte| *byte == b' ' || marks[span.end] != 0) {
            marks[span.end] |= BREAK;
        }
    }
    marks
}

/// `marks` without the end that changes nothing, which for plain prose is all of them.
pub fn shortened(marks: &[u8]) -> &[u8] {
    &marks[..marks.iter().rposition(|mark| *mark != 0).map_or(0, |last| last + 1)]
}

pub fn blanked(text: &str, marks: &[u8], blank: Blank) -> String {
    let hidden = match blank {
        Blank::Others => OTHERS,
        Blank::OthersAndCode => OTHERS | CODE,
    };
    let mut own = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let mark = marks.get(at).copied().unwrap_or(0);
        if mark & hidden == 0 && c != ' ' {
            own.push(c);
        } else {
            own.push(if mark & BREAK == 0 { ' ' } else { '\n' });
            own.extend(std::iter::repeat_n(' ', c.len_utf8() - 1));
        }
    }
    own
}
