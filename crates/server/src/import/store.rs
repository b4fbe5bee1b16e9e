//! Sending a file's items to the database, and taking back those that it no longer has.

use std::collections::BTreeSet;
use std::path::Path;

use memory_import::{Item, Payload, document_name};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::unreadable;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::queries::transfer as sql;
use crate::store::fingerprint;

/// Tells a file from others of its name, without storing where it lies.
pub fn origin(whole: &Path) -> String {
    fingerprint(whole.as_os_str().as_encoded_bytes())
}

pub async fn is_taken(database: &Database, containers: &BTreeSet<&String>, name: &str, origin: &str) -> Result<bool> {
    database.ask(sql::IS_TAKEN, &[&Vec::from_iter(containers), &document_name(name), &origin]).await
}

/// Erases the documents of the file `name` but those in `kept`, and returns how many.
pub async fn prune(
    database: &Database,
    container: &str,
    name: &str,
    origin: Option<&String>,
    kept: impl Iterator<Item = &Item>,
) -> Result<usize> {
    let ids: Vec<&str> = kept
        .filter_map(
            |item| if let Payload::Document(document) = &item.payload { document["custom_id"].as_str() } else { None },
        )
        .collect();
    database.ask(sql::PRUNE, &[&container, &document_name(name), &origin, &ids]).await
}

/// `batch` is of one kind.
pub async fn send(database: &Database, path: &Path, container: &str, batch: &[&Item]) -> Result<()> {
    match store(database, container, batch).await {
        Err(error) if error.cause().is_none() => {}
        outcome => return outcome,
    }
    // One at a time, to find the line.
    for item in batch {
        store(database, container, &[item]).await.map_err(|error| {
            let complaint = format!("{}. {}", error.message, error.hint);
            unreadable(path, format_args!("line {}: {}", item.line, complaint.trim_end_matches(['.', ' '])))
        })?;
    }
    Ok(())
}

async fn store(database: &Database, container: &str, batch: &[&Item]) -> Result<()> {
    let (mut records, mut values) = (Vec::new(), Vec::new());
    for item in batch {
        match &item.payload {
            Payload::Record(record) => records.push(record),
            Payload::Document(value) | Payload::Memory(value) | Payload::Entity(value) | Payload::Edge(value) => {
                values.push(value.clone())
            }
        }
    }
    let values = Value::from(values);
    let query = match batch[0].payload {
        Payload::Record(_) => return database.ask::<IgnoredAny>(sql::RECORDS, &[&container, &records]).await.map(drop),
        Payload::Document(_) => {
            let errors: Vec<Option<String>> = database.ask(sql::DOCUMENTS, &[&container, &values]).await?;
            return errors.into_iter().flatten().next().map_or(Ok(()), |error| Err(Error::invalid(error, "")));
        }
        Payload::Memory(_) => sql::MEMORIES,
        Payload::Entity(_) => sql::ENTITIES,
        Payload::Edge(_) => sql::EDGES,
    };
    database.ask::<IgnoredAny>(query, &[&container, &values]).await.map(drop)
}
