//! A document's own row, its stored messages, and edits to it.

use memory_core::chain::Moment;
use memory_core::document::{Body, Incoming, Message};
use memory_core::{Error, Importance, Json, OnConflict, Result, time_from_json};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::Writer;
use super::chains::replay_each;
use super::memories::{Change, change};
use super::replace::{Redo, replace};
use super::tombstones::copy_tombstones;
use crate::pg;
use crate::store::{self, Document};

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

pub(super) fn new_document(writer: &Writer, incoming: &Incoming) -> Document {
    Document {
        id: store::new_id(),
        number: store::documents::last_number(writer.db, writer.container).map_or(0, |last| last + 1),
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

pub fn all_messages(writer: &Writer, document: &Document) -> Vec<Message> {
    store::documents::messages(writer.db, writer.container, document.id, 0, i32::MAX as u32)
}

pub fn patch_document(
    writer: &mut Writer,
    old: Document,
    content: Option<String>,
    changes: DocumentChanges,
) -> Result<Uuid> {
    let zone = writer.settings().time_zone.0;
    let said_at = changes.said_at.map(|at| time_from_json("said_at", &at, zone)).transpose()?;
    let mut incoming = Incoming {
        messages: if content.is_none() { all_messages(writer, &old) } else { Vec::new() },
        offsets: Default::default(),
        custom_id: changes.custom_id.unwrap_or_else(|| old.custom_id.clone()),
        said_at: said_at.unwrap_or_else(pg::now),
        speaker: store::documents::speaker(writer.db, writer.container, old.id),
        source: changes.source.unwrap_or_else(|| old.source.clone()),
        importance: changes.importance.map_or(old.importance, |level| level.unwrap_or(Importance::Medium)),
        metadata: changes.metadata.map_or_else(|| old.metadata.clone(), Option::unwrap_or_default),
        context: changes.context.unwrap_or_else(|| old.context.clone()),
        extract_facts: changes.extract_facts.unwrap_or(old.extract_facts),
        on_conflict: OnConflict::Replace,
    }
    .checked()?;
    if let Some(custom_id) = &incoming.custom_id
        && store::documents::by_custom_id(writer.db, writer.container, custom_id)
            .is_some_and(|other| other.id != old.id)
    {
        return Err(Error::invalid(format!("another document has the custom_id \"{custom_id}\""), "Choose another."));
    }

    if let Some((from, to)) = old.custom_id.as_ref().zip(incoming.custom_id.as_ref()).filter(|(a, b)| a != b) {
        copy_tombstones(writer, from, to);
    }

    let is_redated = said_at.is_some_and(|at| at != old.said_at);
    let keeps_text = content.is_none();
    incoming = incoming.with_body(content.map(Body::Text), writer.settings())?;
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
    replace(writer, &old, document, incoming, if is_redated { Redo::Dates } else { Redo::Changes })?;
    writer.log("patched", "A caller edited a document.", None, &[old.id]);
    Ok(old.id)
}

/// Hands a change of the document's labels on to its sayings, and replays their chains.
pub(super) fn relabel_sayings(writer: &mut Writer, old: &Document, new: &Document) -> Result<()> {
    let changes_rank = (&old.source, old.importance) != (&new.source, new.importance);
    if !changes_rank && old.metadata == new.metadata {
        return Ok(());
    }
    let changed = store::documents::relabel_sayings(writer.db, writer.container, new).into_iter();
    replay_each(writer, changed.map(|(id, at, seq)| (id, if changes_rank { Moment { at, seq } } else { Moment::END })))
}
