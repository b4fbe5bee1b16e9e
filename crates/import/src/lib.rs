//! Turns the text of a file into things to import. docs/transfer.md lists the forms that it reads.

mod chat;
mod collect;
mod fields;
mod json;
mod table;

use chrono_tz::Tz;
use serde_json::Value;

use crate::collect::Collector;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The whole file is one document.
    Text,
    /// One JSON value, or one a line.
    Json,
    Table,
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Format> {
        match extension.to_lowercase().as_str() {
            "txt" | "text" | "md" | "markdown" => Some(Format::Text),
            "json" | "jsonl" | "ndjson" => Some(Format::Json),
            "csv" | "tsv" => Some(Format::Table),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    /// For times without an offset.
    pub zone: Tz,
    /// How to read 01/02/2026. Without it, such a date is an error.
    pub day_first: Option<bool>,
}

#[derive(Debug, PartialEq)]
pub struct Item {
    pub line: usize,
    /// The container that the file names for it.
    pub container: Option<String>,
    pub payload: Payload,
}

#[derive(Debug, PartialEq)]
pub enum Payload {
    /// A record of `mem_export`, as its JSON text.
    Record(String),
    /// An item of `mem_ingest_batch`. It always has a `custom_id`, so importing it again changes nothing.
    Document(Value),
    /// A GraphMem node.
    Entity(Value),
    /// A GraphMem edge.
    Edge(Value),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Problem {
    pub line: usize,
    pub cause: String,
}

/// `name` is how documents without an id of their own are told apart from those of other files.
pub fn read(name: &str, format: Format, text: &str, options: Options) -> Result<Vec<Item>, Problem> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut collector = Collector::new(name, options);
    match format {
        Format::Text => collector.add_text(&text),
        Format::Json => json::read(&text, &mut collector)?,
        Format::Table => table::read(&text, &mut collector)?,
    }
    Ok(collector.finish())
}
