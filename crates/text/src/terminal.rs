//! What a terminal obeys rather than shows.

use std::ops::Range;

const LONGEST_PARAMETERS: usize = 64;

/// The codes for colours and for the cursor, such as `ESC[1;32m`, which come along with a program's output.
pub fn terminal_codes(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("\u{1b}[").filter_map(|(start, opening)| {
        let rest = &text.as_bytes()[start + opening.len()..];
        let length = rest.iter().take(LONGEST_PARAMETERS).position(|byte| !(b'0'..=b'?').contains(byte))?;
        rest[length].is_ascii_alphabetic().then_some(start..start + opening.len() + length + 1)
    })
}
