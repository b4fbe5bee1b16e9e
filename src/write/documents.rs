//! A document's own row, its stored messages, and edits to it.

use memory_core::chain::Moment;
use memory_core::document::{Body, Incoming, Message};
use memory_core::{Error, Importance, Json, OnConflict, Result, Time, time_from_json};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::memories::{Change, change};
use super::{Writer, new_id};
use crate::pg::{self, Row};
use crate::queries::documents as sql;

#[derive(Clone)]
pub struct Document {
    pub id: Uuid,
    pub number: u32,
    pub bytes: u32,
    pub custom_id: Option<String>,
    pub said_at: Time,
    pub source: Option<String>,
    pub importance: Importance,
    pub context: Option<String>,
    pub extract_facts: bool,
    pub metadata: Json,
    pub forget_batch: Option<Uuid>,
}

fn document(row: &Row) -> Document {
    Document {
        id: row.get(c"id"),
        number: row.get(c"number"),
        bytes: row.get(c"bytes"),
        custom_id: row.get(c"custom_id"),
        said_at: row.get(c"said_at"),
        source: row.get(c"source"),
        importance: row.get(c"importance"),
        context: row.get(c"context"),
        extract_facts: row.get(c"extract_facts"),
        metadata: row.get(c"metadata"),
        forget_batch: row.get(c"forget_batch"),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DocumentChanges {
    #[serde(deserialize_with = "change")]
    custom_id: Change<String>,
    said_at: Option<Value>,
    #[serde(deserialize_with = "change")]
    source: Change<String>,
    #[serde(deserialize_with = "change")]
    importance: Change<Importance>,
    #[serde(deserialize_with = "change")]
    context: Change<String>,
    extract_facts: Option<bool>,
    #[serde(deserialize_with = "change")]
    metadata: Change<Json>,
}

impl Writer<'_> {
    pub fn document(&self, id: Uuid) -> Option<Document> {
        self.db.first(&sql::BY_ID, &[&self.container, &id], document)
    }

    pub fn document_called(&self, custom_id: &str) -> Option<Document> {
        self.db.first(&sql::BY_CUSTOM_ID, &[&self.container, &custom_id], document)
    }

    pub(super) fn new_document(&self, incoming: &Incoming) -> Document {
        Document {
            id: new_id(),
            number: self.db.value::<u32>(&sql::LAST_NUMBER, &[&self.container]).map_or(0, |last| last + 1),
            bytes: 0,
            custom_id: incoming.custom_id.clone(),
            said_at: incoming.said_at,
            source: incoming.source.clone(),
            importance: incoming.importance,
            context: incoming.context.clone(),
            extract_facts: incoming.extract_facts,
            metadata: incoming.metadata.clone(),
            forget_batch: None,
        }
    }

    pub(super) fn save_document(&self, document: &Document) {
        let Document {
            id,
            number,
            bytes,
            custom_id,
            said_at,
            source,
            importance,
            context,
            extract_facts,
            metadata,
            ..
        } = document;
        self.db.run(
            &sql::UPSERT,
            &[
                &self.container,
                id,
                number,
                bytes,
                custom_id,
                said_at,
                source,
                importance,
                context,
                extract_facts,
                metadata,
                &self.clock,
            ],
        );
    }

    /// The stored messages with these turn numbers.
    pub(super) fn messages(&self, document: &Document, turns: std::ops::Range<u32>) -> Vec<Message> {
        self.db.all(&sql::MESSAGES, &[&self.container, &document.id, &turns.start, &turns.end], |row| Message {
            id: row.get(c"message_id"),
            role: row.get(c"role"),
            speaker: row.get(c"speaker"),
            said_at: row.get(c"said_at"),
            content: row.get(c"content"),
            opening: row.get(c"opening"),
            closing: row.get(c"closing"),
        })
    }

    pub(super) fn all_messages(&self, document: &Document) -> Vec<Message> {
        self.messages(document, 0..i32::MAX as u32)
    }

    pub fn patch_document(&mut self, old: Document, content: Option<String>, changes: DocumentChanges) -> Result<Uuid> {
        let zone = self.settings().time_zone.0;
        let said_at = changes.said_at.map(|at| time_from_json("said_at", &at, zone)).transpose()?;
        let mut incoming = Incoming {
            messages: Vec::new(),
            custom_id: changes.custom_id.unwrap_or_else(|| old.custom_id.clone()),
            said_at: said_at.unwrap_or_else(pg::now),
            speaker: self.db.value(&sql::SPEAKER, &[&self.container, &old.id]),
            source: changes.source.unwrap_or_else(|| old.source.clone()),
            importance: changes.importance.map_or(old.importance, |level| level.unwrap_or(Importance::Medium)),
            metadata: changes.metadata.map_or_else(|| old.metadata.clone(), Option::unwrap_or_default),
            context: changes.context.unwrap_or_else(|| old.context.clone()),
            extract_facts: changes.extract_facts.unwrap_or(old.extract_facts),
            on_conflict: OnConflict::Replace,
        }
        .checked()?;
        if let Some(custom_id) = &incoming.custom_id
            && self.document_called(custom_id).is_some_and(|other| other.id != old.id)
        {
            return Err(Error::invalid(
                format!("another document has the custom_id \"{custom_id}\""),
                "Choose another.",
            ));
        }

        if let Some((from, to)) = old.custom_id.as_ref().zip(incoming.custom_id.as_ref()).filter(|(a, b)| a != b) {
            self.copy_tombstones(from, to);
        }

        let is_redated = said_at.is_some_and(|at| at != old.said_at);
        let keeps_text = content.is_none();
        incoming.messages = match content {
            Some(text) => Body::Text(text).into_messages(zone)?,
            None => self.all_messages(&old),
        };
        if is_redated {
            for message in incoming.messages.iter_mut().filter(|_| keeps_text) {
                message.said_at = message.said_at.filter(|at| *at != old.said_at);
            }
        }
        let document = Document {
            custom_id: incoming.custom_id.clone(),
            said_at: said_at.unwrap_or(old.said_at),
            source: incoming.source.clone(),
            importance: incoming.importance,
            context: incoming.context.clone(),
            extract_facts: incoming.extract_facts,
            metadata: incoming.metadata.clone(),
            ..old.clone()
        };
        self.replace(&old, document, incoming, is_redated)?;
        self.log("patched", "A caller edited a document.", None, &[old.id]);
        Ok(old.id)
    }

    /// Hands a change of the document's labels on to its sayings, and replays their chains.
    pub(super) fn relabel_sayings(&mut self, old: &Document, new: &Document) -> Result<()> {
        let changes_rank = (&old.source, old.importance) != (&new.source, new.importance);
        if !changes_rank && old.metadata == new.metadata {
            return Ok(());
        }
        let values: [&dyn pg::ToSql; 5] = [&self.container, &new.id, &new.source, &new.importance, &new.metadata];
        let changed = self.db.all(&sql::RELABEL_SAYINGS, &values, |row| {
            let from = Moment { at: row.get(c"at"), seq: row.get(c"seq") };
            (row.get(c"memory_id"), if changes_rank { from } else { super::chains::END })
        });
        self.replay_each(changed)
    }
}
