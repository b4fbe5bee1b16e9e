//! Turns a file into things to store, for `import` and for uploads alike. docs/transfer.md lists the forms that it reads.

mod chat;
mod collect;
mod fields;
mod format;
mod json;
mod mail;
mod outline;
mod services;
mod table;
mod upload;

use std::collections::{BTreeMap, HashMap};

use chrono_tz::Tz;
pub use collect::document_name;
pub use encoding_rs::Encoding;
pub use format::{Format, decode};
use serde_json::Value;
pub use services::Bundle;
pub use upload::as_one_text;

use crate::collect::Collector;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// For times without an offset.
    pub zone: Tz,
    /// How to read 01/02/2026 where no other date in the file shows it. Without it, such a date is an error.
    pub day_first: Option<bool>,
    /// For text that has no byte order mark. Without it, UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// Names by id, from another file of the same export.
    pub people: Option<&'a HashMap<String, String>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { zone: Tz::UTC, day_first: None, encoding: None, people: None }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Contents {
    pub items: Vec<Item>,
    /// How many things were left out, by what they are.
    pub skipped: BTreeMap<&'static str, usize>,
    /// A service's export may cover only some weeks, so what it lacks has not been deleted.
    pub is_partial: bool,
}

#[derive(Debug, PartialEq)]
pub struct Item {
    pub line: usize,
    pub owner: Option<Owner>,
    pub payload: Payload,
}

/// Where the file says that an item belongs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Container(String),
    /// A user of another service. Two of them must never share a container.
    User(String),
}

#[derive(Debug, PartialEq)]
pub enum Payload {
    /// A record of `mem_export`, as its JSON text.
    Record(String),
    /// An item of `mem_ingest_batch`. It always has a `custom_id`, so importing it again changes nothing.
    Document(Value),
    /// A fact that another service has already extracted: `content`, `said_at`, `forget_after` and `metadata`.
    Memory(Value),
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
    /// The option that would settle it. Each way in has its own name for that.
    pub needs: Option<Need>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Encoding,
    DayOrder,
}

impl Problem {
    /// Its line is filled in by whoever knows it.
    fn new(cause: impl Into<String>) -> Problem {
        Problem { line: 1, cause: cause.into(), needs: None }
    }

    fn at(self, line: usize) -> Problem {
        Problem { line, ..self }
    }
}

/// `name` is how documents without an id of their own are told apart from those of other files. A PDF is given as its
/// text.
pub fn read(name: &str, format: Format, bytes: &[u8], options: Options) -> Result<Contents, Problem> {
    let mut collector = Collector::new(name, options);
    let text = || decode(bytes, options.encoding);
    match format {
        Format::Text | Format::Pdf => collector.add_text(&text()?)?,
        Format::Html => collector.add_text(&memory_input::layout::html_as_text(&text()?))?,
        Format::Json => json::read(&text()?, &mut collector)?,
        Format::Table => table::read(&text()?, &mut collector)?,
        Format::Mail => mail::read(bytes, &mut collector)?,
        Format::Archive => return Err(Problem::new("an archive inside an archive is not read")),
    }
    Ok(collector.finish())
}
