//! What input may look like. Everything is checked before any work starts.

use chrono::Datelike;
use serde_json::Value;

use crate::{Code, Error, Json, Result, Time};

pub const DOCUMENT_BYTES: usize = 10 * 1024 * 1024;
pub const MEMORY_CHARACTERS: usize = 10_000;
pub const QUERY_CHARACTERS: usize = 100_000;
pub const RESULTS: i64 = 1_000;
pub const NAME_BYTES: usize = 255;
pub const NOTE_CHARACTERS: usize = 10_000;
pub const METADATA_BYTES: usize = 64 * 1024;
pub const METADATA_LEVELS: usize = 64;
pub const BATCH_ITEMS: usize = 10_000;
pub const OTHER_CONTAINERS: usize = 100;

pub fn at_most(what: &str, found: usize, limit: usize, unit: &str) -> Result<()> {
    if found <= limit {
        return Ok(());
    }
    Err(Error::new(
        Code::TooLarge,
        format!("{what} has {found} {unit}, and the limit is {limit}"),
        "Shorten it, or split it into several.",
    ))
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}

pub fn not_blank(what: &str, text: &str) -> Result<()> {
    if is_blank(text) { Err(Error::invalid(format!("{what} is empty"), "Give some text.")) } else { Ok(()) }
}

/// A container's name, a caller's id or another short label.
pub fn name(what: &str, name: &str) -> Result<()> {
    if name.is_empty() {
        return Err(Error::invalid(format!("{what} is empty"), format!("Give 1 to {NAME_BYTES} bytes of text.")));
    }
    at_most(what, name.len(), NAME_BYTES, "bytes")
}

pub fn optional_name(what: &str, value: Option<&str>) -> Result<()> {
    value.map_or(Ok(()), |value| name(what, value))
}

/// A reason or a context.
pub fn note(what: &str, text: Option<&str>) -> Result<()> {
    at_most(what, text.map_or(0, |text| text.chars().count()), NOTE_CHARACTERS, "characters")
}

pub fn memory(content: &str) -> Result<()> {
    not_blank("content", content)?;
    at_most("a memory", content.chars().count(), MEMORY_CHARACTERS, "characters")
        .map_err(|error| Error { hint: "Store long text with mem_ingest.".to_owned(), ..error })
}

pub fn query(query: &str) -> Result<()> {
    not_blank("query", query)?;
    at_most("query", query.chars().count(), QUERY_CHARACTERS, "characters")
}

/// A count that the caller asks for, from 1 to `limit`.
pub fn count(what: &str, count: i64, limit: i64) -> Result<usize> {
    if (1..=limit).contains(&count) {
        return Ok(count as usize);
    }
    let code = if count > limit { Code::TooLarge } else { Code::Invalid };
    Err(Error::new(code, format!("{what} is {count}"), format!("Give a number from 1 to {limit}.")))
}

pub fn metadata(metadata: &Json) -> Result<()> {
    metadata.require_object("metadata")?;
    at_most("metadata", metadata.text().len(), METADATA_BYTES, "bytes")?;
    // What a JSON library cannot read would fail in every client that lists it.
    match serde_json::from_str(metadata.text()) {
        Ok(value) => at_most("metadata", depth(&value), METADATA_LEVELS, "levels"),
        Err(_) => Err(Error::invalid(
            "metadata has a number that is out of range, or too many levels",
            format!("Write such a number as a string, and nest at most {METADATA_LEVELS} levels."),
        )),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub fn time(what: &str, time: Option<Time>) -> Result<()> {
    match time {
        Some(time) if !(1..=9999).contains(&time.year()) => {
            Err(Error::invalid(format!("{what} is out of range: {time}"), "Give a time between the years 1 and 9999."))
        }
        _ => Ok(()),
    }
}

/// A caller's vector, scaled to length 1.
pub fn unit_vector(vector: &[f32], dimensions: usize) -> Result<Vec<f32>> {
    if vector.len() != dimensions {
        return Err(Error::invalid(
            format!("embedding has {} dimensions, but this database's model has {dimensions}", vector.len()),
            "Get vectors from mem_embed, or leave embedding out.",
        ));
    }
    let length = vector.iter().map(|x| f64::from(*x).powi(2)).sum::<f64>().sqrt();
    if !length.is_normal() {
        return Err(Error::invalid(
            "embedding is a zero vector, which is similar to nothing",
            "Get vectors from mem_embed, or leave embedding out.",
        ));
    }
    Ok(vector.iter().map(|x| (f64::from(*x) / length) as f32).collect())
}
