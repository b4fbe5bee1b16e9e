//! Markdown tables.

use std::ops::Range;

use super::Mapped;
use super::lines::{Kind, Line};
use crate::lists::PLAIN_HEADINGS;

/// A heading is repeated on every row, so a long one would multiply the text.
const LONGEST_HEADING: usize = 60;

pub(super) fn is_delimiter(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.bytes().all(|byte| b"|-: \t\r".contains(&byte))
}

pub(super) fn mark(text: &str, lines: &mut [Line]) {
    let mut in_table = false;
    for at in 0..lines.len() {
        let words = lines[at].words(text);
        let has_cells = lines[at].kind == Kind::Prose && words.contains('|') && !words.starts_with('>');
        let opens = lines.get(at + 1).is_some_and(|next| is_delimiter(next.words(text)));
        in_table = has_cells && (in_table || opens || words.starts_with('|') && words.ends_with('|'));
        if in_table {
            lines[at].kind = match () {
                _ if is_delimiter(words) => Kind::Rule,
                _ if opens => Kind::TableHeader,
                _ => Kind::Row,
            };
        }
    }
}

/// The trimmed cells of a row.
fn cells(row: &str) -> Vec<Range<usize>> {
    let bars = row.match_indices('|').map(|(at, _)| at).filter(|at| !row[..*at].ends_with('\\'));
    let (mut cells, mut start) = (Vec::new(), 0);
    for end in bars.chain([row.len()]) {
        let from = end - row[start..end].trim_start().len();
        if end > 0 && start < row.len() {
            cells.push(from..from + row[from..end].trim_end().len());
        }
        start = end + 1;
    }
    cells
}

/// The names of a table's columns.
#[derive(Default)]
pub(super) struct Header(Vec<String>);

impl Header {
    pub fn of(row: &str) -> Header {
        let name = |cell: Range<usize>| {
            let name = row[cell].trim_matches(['*', '_', '`', ':']);
            name[..name.floor_char_boundary(LONGEST_HEADING)].to_owned()
        };
        Header(cells(row).into_iter().map(name).collect())
    }

    /// "Name: Ada; City: Leeds", or "City: Leeds" where the first of two columns holds the labels.
    pub fn labelled(&self, table: &Mapped, row: Range<usize>) -> Mapped {
        let mut cells = cells(&table.text[row.clone()]);
        cells.iter_mut().for_each(|cell| *cell = row.start + cell.start..row.start + cell.end);
        let is_pair = cells.len() == 2 && self.0.first().is_none_or(|name| name.is_empty() || PLAIN_HEADINGS.has(name));
        let mut words = Mapped::default();
        for (column, cell) in cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if !words.text.is_empty() {
                words.insert(if is_pair { ": " } else { "; " });
            }
            if let Some(name) = self.0.get(column).filter(|name| !is_pair && !name.is_empty()) {
                words.replace(table, cell.start..cell.start, &format!("{name}: "));
            }
            words.copy(table, cell);
        }
        words
    }
}
