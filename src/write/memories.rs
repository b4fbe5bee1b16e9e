//! A caller's direct changes to memories.

use memory_core::chain::{Memory, Saying};
use memory_core::{Code, Error, ForgetCause, Importance, Json, Kind, Origin, Result, Time, limits, time_from_json};
use memory_language::Turn;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use uuid::Uuid;

use super::Writer;
use super::chains::{replay, say_encoded};
use super::contests::decline_contests_around;
use super::derived::undo_merge;
use super::resolve::stale;
use crate::model;
use crate::{pg, store};

/// `None` leaves a column as it is, and `Some(None)` clears it.
pub type Change<T> = Option<Option<T>>;

pub fn change<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> std::result::Result<Change<T>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryChanges {
    #[serde(deserialize_with = "change")]
    kind: Change<Kind>,
    #[serde(deserialize_with = "change")]
    is_static: Change<bool>,
    #[serde(deserialize_with = "change")]
    importance: Change<Importance>,
    #[serde(deserialize_with = "change")]
    source: Change<String>,
    #[serde(deserialize_with = "change")]
    key: Change<String>,
    #[serde(deserialize_with = "change")]
    said_at: Change<Value>,
    #[serde(deserialize_with = "change")]
    event_at: Change<Value>,
    #[serde(deserialize_with = "change")]
    event_until: Change<Value>,
    #[serde(deserialize_with = "change")]
    forget_after: Change<Value>,
    #[serde(deserialize_with = "change")]
    forget_reason: Change<String>,
    #[serde(deserialize_with = "change")]
    metadata: Change<Json>,
}

/// A saying of `content` word for word, with the kind and dates that its words give.
pub fn describe(
    writer: &Writer,
    content: &str,
    speaker: Option<&str>,
    origin: Origin,
    said_at: Time,
) -> Result<Saying> {
    let turn =
        Turn { text: content, role: memory_language::Role::User, speaker, anchor: writer.settings().anchor(said_at) };
    let saying = Saying::new(model::describe(&model::named(writer.settings(), turn))?, origin, said_at);
    Ok(Saying { speaker: speaker.map(String::from), ..saying })
}

/// `vector` saves embedding it.
pub fn add(writer: &mut Writer, saying: Saying, vector: Option<Vec<f32>>) -> Result<Uuid> {
    check(&saying)?;
    let encoding = vector.map(|vector| writer.index.supplied(&vector)).transpose()?;
    say_encoded(writer, saying, encoding)
}

/// Writes the next version of `old`. What `content` and `changes` leave out carries over.
pub fn patch(writer: &mut Writer, old: &Memory, content: Option<String>, changes: MemoryChanges) -> Result<Uuid> {
    if old.retired.is_some() {
        return Err(stale(old.id));
    }
    if old.forgotten.as_ref().is_some_and(|forgotten| forgotten.cause == ForgetCause::Caller) {
        let message = format!("memory {} is forgotten", old.id);
        return Err(Error::new(Code::WrongState, message, "Bring it back with mem_restore first."));
    }
    let was = &old.summary;
    let zone = writer.settings().time_zone.0;
    let time = |name: &str, change: Change<Value>, otherwise: Option<Time>| match change {
        Some(value) => value.map(|value| time_from_json(name, &value, zone)).transpose(),
        None => Ok(otherwise),
    };
    let said_at = time("said_at", changes.said_at, None)?.unwrap_or_else(pg::now).max(was.last_said_at);

    let reworded = content.filter(|content| *content != was.content);
    let content = reworded.as_deref().unwrap_or(&was.content);
    let mut new = describe(writer, content, was.speaker.as_deref(), Origin::Patched, said_at)?;
    if reworded.is_none() || (new.event_at, new.event_until, new.forget_after) == (None, None, None) {
        (new.event_at, new.event_until, new.forget_after) = (was.event_at, was.event_until, was.forget_after);
        new.is_expiry_read = !store::search::has_given_expiry(writer.db, writer.container, old.id);
    }
    if reworded.is_none() {
        // The words are still the document's, so erasing the document has to reach them.
        (new.document, new.message_id, new.kind) = (was.document, was.message_id.clone(), was.kind);
    }
    let ends_expiry = changes.forget_after == Some(None);
    let saying = Saying {
        // It takes effect when it is made, after all that was said before.
        as_of: None,
        valid_from: Some(said_at),
        replaces: vec![old.id],
        kind: changes.kind.flatten().unwrap_or(new.kind),
        is_static: changes.is_static.map_or(was.is_static, Option::unwrap_or_default),
        importance: changes.importance.map_or(was.importance, |level| level.unwrap_or(Importance::Medium)),
        source: changes.source.unwrap_or_else(|| was.source.clone()),
        key: changes.key.unwrap_or_else(|| was.key.clone()),
        event_at: time("event_at", changes.event_at, new.event_at)?,
        event_until: time("event_until", changes.event_until, new.event_until)?,
        is_expiry_read: new.is_expiry_read && changes.forget_after.is_none(),
        forget_after: time("forget_after", changes.forget_after, new.forget_after)?,
        forget_reason: changes.forget_reason.unwrap_or_else(|| was.expiry_reason.clone().filter(|_| !ends_expiry)),
        metadata: changes.metadata.map_or_else(|| was.metadata.clone(), Option::unwrap_or_default),
        weight: if reworded.is_none() { was.weight } else { new.weight.max(was.weight) },
        ..new
    };
    let id = add(writer, saying, None)?;
    store::chains::carry_links(writer.db, writer.container, old.id, id);
    writer.log("patched", "A caller wrote a new version of a memory.", None, &[id, old.id]);
    Ok(id)
}

pub fn undo(writer: &mut Writer, id: Uuid) -> Result<Uuid> {
    let old = store::chains::memory(writer.db, writer.container, id)
        .ok_or_else(|| store::not_found("memory", writer.container, id))?;
    if let Some(current) = undo_merge(writer, &old)? {
        return Ok(current);
    }
    let Some(retired) = &old.memory.retired else {
        if decline_contests_around(writer, id)? {
            return Ok(id);
        }
        let hint = "mem_history shows the retired versions. To bring back a forgotten memory, use mem_restore.";
        return Err(Error::new(Code::WrongState, format!("memory {id} has not been superseded"), hint));
    };
    let through = writer.next_seq();
    store::chains::keep(writer.db, writer.container, id, through);
    replay(writer, &[id], retired.at)?;
    writer.log("undone", "A caller made a retired memory current again.", None, &[id]);
    Ok(id)
}

fn check(saying: &Saying) -> Result<()> {
    limits::memory(&saying.content)?;
    limits::optional_name("key", saying.key.as_deref())?;
    limits::optional_name("source", saying.source.as_deref())?;
    limits::note("forget_reason", saying.forget_reason.as_deref())?;
    limits::metadata(&saying.metadata)?;
    limits::time("event_at", saying.event_at)?;
    limits::time("event_until", saying.event_until)?;
    limits::time("forget_after", saying.forget_after)?;
    match saying.event_at.zip(saying.event_until) {
        Some((start, end)) if end < start => {
            Err(Error::invalid(format!("event_until {end} is before event_at {start}"), "Give both, in order."))
        }
        _ => Ok(()),
    }
}
