use memory_core::chain::Saying;
use memory_core::document::{Body, Incoming};
use memory_core::{Access, Code, Error, Importance, Json, Kind, OnConflict, Origin, Result, Time, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::write;
use crate::pg::{self, Args, Vector, export, record};
use crate::store;
use crate::write::{self, Target};

export!(Writes: mem_ingest, mem_ingest_messages, mem_ingest_batch, mem_add, mem_patch, mem_undo, mem_reread);

fn mem_ingest(args: &Args) -> Result<Uuid> {
    ingest(args, Body::Text(args.get("content")?))
}

fn mem_ingest_messages(args: &Args) -> Result<Uuid> {
    ingest(args, Body::Messages(args.get("messages")?))
}

fn ingest(args: &Args, body: Body) -> Result<Uuid> {
    args.no_options()?;
    let incoming = Incoming {
        messages: Vec::new(),
        offsets: Default::default(),
        custom_id: args.get("custom_id")?,
        said_at: args.get_or("said_at", pg::now())?,
        speaker: args.get("speaker")?,
        source: args.get("source")?,
        importance: args.get_or("importance", Importance::Medium)?,
        metadata: args.get_or("metadata", Json::default())?,
        context: args.get("context")?,
        extract_facts: args.get_or("extract_facts", true)?,
        on_conflict: args.get_or("on_conflict", OnConflict::Append)?,
    }
    .checked()?;
    write(&args.get::<String>("container")?, Access::Write, |writer| {
        let incoming = incoming.with_body(Some(body), writer.settings())?;
        write::ingest(writer, incoming)
    })
}

record! {
    /// `memory.batch_item`
    struct BatchItem { item: i64, id: Option<Uuid>, error: Option<String> }
}

fn mem_ingest_batch(args: &Args) -> Result<Vec<BatchItem>> {
    args.no_options()?;
    let items: Vec<Json> = args.get::<Json>("documents")?.parse("documents")?;
    limits::at_most("a batch", items.len(), limits::BATCH_ITEMS, "documents")?;
    write(&args.get::<String>("container")?, Access::Write, |writer| {
        let settings = writer.settings().clone();
        let ingest = |(item, json)| match Incoming::from_batch_item(json, pg::now(), &settings)
            .and_then(|one| write::ingest(writer, one))
        {
            Ok(id) => Ok(BatchItem { item, id: Some(id), error: None }),
            // These are found before anything of the item is stored. Any other fault is not the item's.
            Err(Error { code: Code::Invalid | Code::TooLarge, message, .. }) => {
                Ok(BatchItem { item, id: None, error: Some(message) })
            }
            Err(error) => Err(error),
        };
        (1..).zip(&items).map(ingest).collect()
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AddOptions {
    kind: Option<Kind>,
    speaker: Option<String>,
    #[serde(default)]
    redact_secrets: bool,
}

fn mem_add(args: &Args) -> Result<Uuid> {
    let AddOptions { kind, speaker, redact_secrets } = args.options()?;
    let content: String = args.get("content")?;
    let said_at = args.get_or("said_at", pg::now())?;
    limits::memory(&content)?;
    limits::time("said_at", Some(said_at))?;
    limits::optional_name("speaker", speaker.as_deref())?;
    let event: (Option<Time>, Option<Time>) = (args.get("event_at")?, args.get("event_until")?);
    let vector = args.get::<Option<Vector>>("embedding")?.map(|given| given.0);

    write(&args.get::<String>("container")?, Access::Write, |writer| {
        let mut metadata = args.get_or("metadata", Json::default())?;
        let mut content = content;
        if redact_secrets {
            (content, metadata) =
                (writer.settings().without_secrets(&content).into(), writer.settings().json_without_secrets(&metadata));
        }
        let read = write::describe(writer, &content, speaker.as_deref(), Origin::Added, said_at)?;
        let (event_at, event_until) = if event == (None, None) { (read.event_at, read.event_until) } else { event };
        let forget_after: Option<Time> = args.get("forget_after")?;
        let saying = Saying {
            kind: kind.unwrap_or(read.kind),
            event_at,
            event_until,
            key: args.get("key")?,
            is_static: args.get_or("is_static", false)?,
            importance: args.get_or("importance", Importance::Medium)?,
            forget_after: forget_after.or(read.forget_after),
            is_expiry_read: read.is_expiry_read && forget_after.is_none(),
            forget_reason: args.get("forget_reason")?,
            source: args.get("source")?,
            metadata,
            ..read
        };
        write::add(writer, saying, vector)
    })
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PatchOptions {
    expect_latest: bool,
    redact_secrets: bool,
}

fn mem_patch(args: &Args) -> Result<Uuid> {
    let PatchOptions { expect_latest, redact_secrets } = args.options()?;
    let (id, content): (Uuid, Option<String>) = (args.get("id")?, args.get("content")?);
    let changes = args.get_or("changes", Json::default())?;
    if content.is_none() && changes == Json::default() {
        return Err(Error::invalid("there is nothing to patch", "Give content, changes or both."));
    }
    write(&args.get::<String>("container")?, Access::Write, |writer| match write::require(writer, id, expect_latest)? {
        Target::Memory(old) => {
            content.as_deref().map(limits::memory).transpose()?;
            let redacted =
                |text: String| if redact_secrets { writer.settings().without_secrets(&text).into() } else { text };
            let content = content.map(redacted);
            write::patch(writer, &old.memory, content, changes.parse_object("changes")?)
        }
        Target::Document(old) => write::patch_document(writer, old, content, changes.parse_object("changes")?),
        Target::Chunk(_) | Target::Edge(..) => Err(store::not_found("memory or document", writer.container, id)),
    })
}

fn mem_undo(args: &Args) -> Result<Uuid> {
    args.no_options()?;
    let id = args.get("id")?;
    write(&args.get::<String>("container")?, Access::Write, |writer| write::undo(writer, id))
}

fn mem_reread(args: &Args) -> Result<Vec<write::Reread>> {
    args.no_options()?;
    write(&args.get::<String>("container")?, Access::Write, |writer| Ok(vec![write::reread(writer)?]))
}
