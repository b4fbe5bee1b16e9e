//! CSV and its relatives.

use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use crate::Problem;
use crate::collect::Collector;
use crate::fields::field_of;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines of titles and notes may stand above the header.
const MOST_PREAMBLE: usize = 20;
const NULLS: [&str; 3] = ["", "NULL", "\\N"];

pub fn read(text: &str, collector: &mut Collector) -> Result<(), Problem> {
    let Some((first_line, rest, separator)) = find_header(text) else {
        let cause = "no header names a column with the text, such as content, text or message".to_owned();
        return if text.trim().is_empty() { Ok(()) } else { Err(Problem { line: 1, cause }) };
    };
    let mut rows = rows(rest, separator);
    let header = rows.next().map(|(_, header)| header).unwrap_or_default();
    if let Some(twice) = header
        .iter()
        .enumerate()
        .find(|(at, name)| !name.is_empty() && header.iter().take(*at).any(|other| other == *name))
    {
        return Err(Problem { line: first_line, cause: format!("two columns are called \"{}\"", twice.1) });
    }
    let mut rows = rows.peekable();
    while let Some((start, row)) = rows.next() {
        let line = first_line + start.line;
        let written = &rest[start.byte..rows.peek().map_or(rest.len(), |(next, _)| next.byte)];
        if rows.peek().is_none() && written.matches('"').count() % 2 == 1 && row.iter().any(|cell| cell.contains('\n'))
        {
            return Err(Problem { line, cause: "a quote is never closed".to_owned() });
        }
        if row.iter().all(str::is_empty) || row == header {
            continue;
        }
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let cause = format!(
                "the row has {} cells and the header {}; is a text missing its quotes?",
                row.len(),
                header.len()
            );
            return Err(Problem { line, cause });
        }
        let filled = header.iter().zip(&row).filter(|(name, cell)| !name.is_empty() && !NULLS.contains(cell));
        collector
            .add(line, filled.map(|(name, cell)| (name.to_lowercase(), Value::from(cell))).collect::<Map<_, _>>())?;
    }
    Ok(())
}

struct Start {
    /// From 0.
    line: usize,
    byte: usize,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = (Start, StringRecord)> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, cannot fail to be read.
    reader.into_records().map_while(Result::ok).map(|row| {
        let (line, byte) = row.position().map_or((0, 0), |at| (at.line() as usize - 1, at.byte() as usize));
        let blank_lines = text[byte..].bytes().take_while(|byte| *byte == b'\n').count();
        (Start { line: line + blank_lines, byte }, row)
    })
}

/// The line and separator that name the most known columns, one of which has to hold something to import.
fn find_header(text: &str) -> Option<(usize, &str, u8)> {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let mut best: Option<(usize, (usize, &str, u8))> = None;
    for (number, start) in (1..).zip(starts).take(MOST_PREAMBLE) {
        let line = text[start..].lines().next().unwrap_or_default();
        for separator in SEPARATORS {
            let cells = rows(line, separator).next().map(|(_, row)| row).unwrap_or_default();
            let known: Vec<&str> = cells.iter().filter_map(field_of).collect();
            let has_body = known.iter().any(|field| ["content", "relation_type", "entity_type"].contains(field));
            // A title such as "Notes" is a known name too, but the real header below it is wider.
            let weight = known.len() + cells.iter().filter(|cell| !cell.is_empty()).count().min(2);
            if has_body && best.is_none_or(|(most, _)| weight > most) {
                best = Some((weight, (number, &text[start..], separator)));
            }
        }
    }
    best.map(|(_, header)| header)
}
