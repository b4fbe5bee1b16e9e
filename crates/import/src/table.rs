//! CSV and its relatives.

use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use crate::Problem;
use crate::collect::Collector;
use crate::fields::field_of;
use crate::outline::{self, Outline};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many lines of titles and notes may stand above the header.
const MOST_PREAMBLE: usize = 20;
const NULLS: [&str; 3] = ["", "NULL", "\\N"];

pub fn read(text: &str, collector: &mut Collector) -> Result<(), Problem> {
    let Some(Header { line: first_line, rest, separator, has_text }) = find_header(text) else {
        return collector.add_text(text);
    };
    let mut outline = Outline::default();
    if !has_text {
        let titles = text[..text.len() - rest.len()].lines().filter(|line| !line.starts_with("sep="));
        titles
            .map(|line| line.trim_matches([char::from(separator), ' ', '"']))
            .try_for_each(|line| outline.add_line(line))?;
    }
    let dates = text.split([char::from(separator), '\n']).map(|cell| cell.trim_matches([' ', '"']));
    collector.options.day_first = memory_time::day_order(dates).or(collector.options.day_first);
    let mut rows = rows(rest, separator);
    let header = rows.next().map(|(_, header)| header).unwrap_or_default();
    if let Some(twice) = header
        .iter()
        .enumerate()
        .find(|(at, name)| has_text && !name.is_empty() && header.iter().take(*at).any(|other| other == *name))
    {
        return Err(Problem::new(format!("two columns are called \"{}\"", twice.1)).at(first_line));
    }
    let mut rows = rows.peekable();
    while let Some((start, row)) = rows.next() {
        let line = first_line + start.line;
        let written = &rest[start.byte..rows.peek().map_or(rest.len(), |(next, _)| next.byte)];
        if rows.peek().is_none() && written.matches('"').count() % 2 == 1 && row.iter().any(|cell| cell.contains('\n'))
        {
            return Err(Problem::new("a quote is never closed").at(line));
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
            return Err(Problem::new(cause).at(line));
        }
        let cells = header
            .iter()
            .zip(row.iter().chain(std::iter::repeat("")))
            .map(|(name, cell)| (name, if NULLS.contains(&cell) { "" } else { cell }));
        if !has_text {
            outline.add_line(&outline::pairs(cells.map(|(name, cell)| (name, cell.to_owned()))))?;
            continue;
        }
        let filled =
            cells.filter(|(name, cell)| !name.is_empty() && (!cell.is_empty() || field_of(name) == Some("content")));
        let object: Map<_, _> = filled.map(|(name, cell)| (name.to_lowercase(), Value::from(cell))).collect();
        if !(object.contains_key("memory") && collector.add_exported(line, &object.clone().into())?) {
            collector.add(line, object)?;
        }
    }
    collector.add_text(&outline.0)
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

#[derive(Clone, Copy)]
struct Header<'a> {
    line: usize,
    /// The text from it on.
    rest: &'a str,
    separator: u8,
    /// Whether a column holds something to import. Otherwise the table is data, and one document.
    has_text: bool,
}

/// The line and separator that name the most known columns. Where none has text, the first of the widest lines.
fn find_header(text: &str) -> Option<Header<'_>> {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let mut best: Option<((bool, usize), Header)> = None;
    for (line, start) in (1..).zip(starts).take(MOST_PREAMBLE) {
        for separator in SEPARATORS {
            let rest = &text[start..];
            let cells =
                rows(rest.lines().next().unwrap_or_default(), separator).next().map(|(_, row)| row).unwrap_or_default();
            let known: Vec<&str> = cells.iter().filter_map(field_of).collect();
            let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
            let is_as_wide =
                |(_, row): &(Start, StringRecord)| row.len() == cells.len() || row.iter().all(str::is_empty);
            let fitting = rows(rest, separator).take(MOST_PREAMBLE).take_while(is_as_wide).count();
            // A title such as "Notes" is a known name too, but the real header below it is wider.
            let is_title = filled == 1
                && SEPARATORS.iter().any(|other| rows(rest, *other).skip(1).take(3).all(|(_, row)| row.len() > 1));
            let has_text = known.iter().any(|field| ["content", "relation_type", "entity_type"].contains(field));
            let is_in_data = best.is_some_and(|((_, weight), above)| {
                !above.has_text && weight > 1 && known.len() < 2 && above.separator == separator
            });
            let has_text = has_text && !is_in_data;
            let weight = match has_text {
                true => (!is_title, known.len() + filled.min(2)),
                false => (false, if filled > 1 { 1 + fitting + 2 * usize::from(filled + 1 >= cells.len()) } else { 0 }),
            };
            if weight.1 > 0 && best.is_none_or(|(most, _)| weight > most) {
                best = Some((weight, Header { line, rest, separator, has_text }));
            }
        }
    }
    best.map(|(_, header)| header)
}
