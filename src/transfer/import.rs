//! Loading the records of an export. A record that is already there is skipped, so an import can be run again.

use memory_core::chain::{Place, is_one_chain};
use memory_core::{Error, Json, Result, Settings, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::graph::{import_edge, import_name};
use super::{FORMAT, IMPORT_HINT, VERSION};
use crate::write::{self, Writer};
use crate::{model, pg, store};

#[derive(Deserialize)]
pub(super) struct Typed {
    pub r#type: String,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Deserialize)]
struct SettingsRecord {
    settings: Json,
}

#[derive(Deserialize)]
pub(super) struct DocumentRecord {
    pub id: Uuid,
    pub custom_id: Option<String>,
    metadata: Json,
    messages: Vec<Json>,
    chunks: Vec<Json>,
}

#[derive(Deserialize)]
struct ChainRecord {
    versions: Vec<Json>,
    /// Release 0.1.0 stored none.
    verdicts: Option<Vec<Json>>,
}

#[derive(Deserialize)]
struct VersionRecord {
    id: Uuid,
    sayings: Vec<Json>,
    past_states: Vec<Json>,
    embedding: Option<Vec<f32>>,
}

#[derive(Deserialize)]
struct SayingRecord {
    seq: i64,
}

/// Returns whether the record added anything.
pub fn import(writer: &mut Writer, record: &Json) -> Result<bool> {
    pg::poll();
    let (db, container) = (writer.db, writer.container);
    let Typed { r#type: kind } = record.parse_object("record")?;
    match kind.as_str() {
        "header" => check_header(&record.parse("header")?).map(|()| false),
        "settings" => import_settings(writer, &record.parse::<SettingsRecord>("settings")?.settings),
        "document" => import_document(writer, record),
        "name" => import_name(writer, record),
        "edge" => import_edge(writer, record),
        "chain" => import_chain(writer, record).map(|versions| !versions.is_empty()),
        "verdict" => Ok(store::verdicts::import(db, container, record) > 0),
        "link" => Ok(store::import::link(db, container, record) > 0),
        "tombstone" => Ok(store::import::tombstone(db, container, record) > 0),
        "event" => Ok(store::import::event(db, container, record) > 0),
        "recall" => Ok(store::import::recall(db, container, record) > 0),
        "refusal" => Ok(store::derived::import_refusal(db, container, record) > 0),
        _ => Err(Error::invalid(format!("unknown type \"{}\"", Error::excerpt(&kind)), IMPORT_HINT)),
    }
}

/// What the container already sets for itself stays.
fn import_settings(writer: &mut Writer, settings: &Json) -> Result<bool> {
    let settings = Settings::changed(&Json::default(), settings)?;
    if writer.container.ends_with('*') {
        let message = format!("container \"{}\" cannot have settings of its own", writer.container);
        return Err(Error::invalid(message, "Import under a name that does not end in *."));
    }
    let own: Json = store::settings::lock_own(writer.db, writer.container).unwrap_or_default();
    let merged = own.merged(&settings.merged(&own));
    store::settings::set_own(writer.db, writer.container, &merged);
    // The chains that follow are filed under keys that depend on the settings.
    let settings = crate::access::container(writer.db, writer.container, memory_core::Access::Admin)?;
    writer.judge = memory_judge::Judge::new(&settings);
    Ok(merged != own)
}

pub(super) fn import_document(writer: &mut Writer, json: &Json) -> Result<bool> {
    let (db, container) = (writer.db, writer.container);
    let record: DocumentRecord = json.parse("document")?;
    if store::documents::by_id(writer.db, writer.container, record.id).is_some() {
        return Ok(false);
    }
    limits::metadata(&record.metadata)?;
    limits::optional_name("custom_id", record.custom_id.as_deref())?;
    if let Some(custom_id) = record
        .custom_id
        .filter(|custom_id| store::documents::by_custom_id(writer.db, writer.container, custom_id).is_some())
    {
        let hint = "Import into an empty container, then use mem_merge_containers.";
        return Err(Error::invalid(format!("another document has the custom_id \"{custom_id}\""), hint));
    }
    let number = store::documents::last_number(db, container).map_or(0, |last| last + 1);
    store::import::document(db, container, json, number);

    for message in &record.messages {
        store::import::message(db, container, message, record.id);
    }
    // Reading the rows back checks their values.
    _ = store::documents::by_id(writer.db, writer.container, record.id)
        .map(|document| write::all_messages(writer, &document));
    for chunk in &record.chunks {
        if let Some(chunk) = store::import::chunk(db, chunk, record.id) {
            let message = store::documents::message(db, container, record.id, chunk.turn);
            let message =
                message.ok_or_else(|| Error::invalid(format!("chunk {} has no message", chunk.id), IMPORT_HINT))?;
            write::insert_chunk(writer, &chunk, number, &message, None)?;
        }
    }
    Ok(true)
}

/// Returns the versions, or none if the container has the chain already.
pub(super) fn import_chain(writer: &mut Writer, json: &Json) -> Result<Vec<Place>> {
    let (db, container) = (writer.db, writer.container);
    let ChainRecord { versions, verdicts } = json.parse("chain")?;
    let records =
        versions.iter().map(|version| version.parse_object("version")).collect::<Result<Vec<VersionRecord>>>()?;
    if records.iter().any(|record| store::chains::memory(writer.db, writer.container, record.id).is_some()) {
        return Ok(Vec::new());
    }
    let shift = unused_seq_shift(writer, &records)?;

    let mut places = Vec::new();
    let mut heads = 0;
    for (json, record) in versions.iter().zip(records) {
        let mut first_chunk = None;
        for saying in &record.sayings {
            let saying = store::import::saying(db, container, saying, record.id, shift).ok_or_else(|| {
                Error::invalid(
                    format!("memory {} comes before its document, or has a wrong span", record.id),
                    IMPORT_HINT,
                )
            })?;
            limits::memory(&saying.content)?;
            limits::metadata(&saying.metadata)?;
            limits::time("said_at", Some(saying.said_at))?;
            writer.reserve_seq(saying.seq);
            first_chunk = first_chunk.or(saying.span.map(|span| span.chunk));
        }
        for state in &record.past_states {
            store::import::past_state(db, container, state, record.id);
        }
        let stored = store::import::memory(db, container, json, writer.index.next_ord(), shift);
        let Some((place, memory)) = stored.map(|stored| (stored.place(), stored.memory)) else {
            return Err(Error::invalid(
                format!("memory {} has no saying, or a contradictory state", record.id),
                IMPORT_HINT,
            ));
        };
        limits::memory(&memory.summary.content)?;
        limits::time("said_at", Some(memory.summary.said_at))?;
        let vector = record.embedding.filter(|_| writer.index.active.id == model::ID);
        let encoding = vector.and_then(|vector| writer.index.supplied(&vector).ok());
        let (_, keys) = write::index_memory(writer, &memory, write::Indexing { encoding, chunk: first_chunk })?;
        store::import::file_memory(db, container, memory.id, &keys);
        heads += usize::from(memory.retired.is_none());
        places.push(place);
    }

    let stored = places.first().map_or(0, |first| store::chains::places(db, container, &[first.root]).len());
    if heads > 1 || stored != places.len() || !is_one_chain(&places) {
        return Err(Error::invalid("the versions do not form one chain", IMPORT_HINT));
    }
    match verdicts {
        Some(verdicts) => verdicts.iter().for_each(|verdict| _ = store::verdicts::import(db, container, verdict)),
        None => store::verdicts::derive(db, container, &[places[0].root]),
    }
    Ok(places)
}

/// Two containers can have given the same number to different sayings; then the whole chain moves along.
fn unused_seq_shift(writer: &Writer, records: &[VersionRecord]) -> Result<i64> {
    const LATEST_SEQ: i64 = 1 << 53;
    let sayings = records.iter().flat_map(|record| &record.sayings);
    let mut seqs =
        sayings.map(|saying| Ok(saying.parse_object::<SayingRecord>("saying")?.seq)).collect::<Result<Vec<_>>>()?;
    if let Some(seq) = seqs.iter().find(|seq| !(0..LATEST_SEQ).contains(*seq)) {
        return Err(Error::invalid(format!("seq {seq} is out of range"), IMPORT_HINT));
    }
    let mut shift = 0;
    while store::import::has_seq(writer.db, writer.container, &seqs) {
        shift += 1;
        seqs.iter_mut().for_each(|seq| *seq += 1);
    }
    Ok(shift)
}

fn check_header(Header { format, version }: &Header) -> Result<()> {
    if format != FORMAT {
        return Err(Error::invalid(format!("unknown format \"{}\"", Error::excerpt(format)), IMPORT_HINT));
    }
    if *version > VERSION {
        let message = format!("the export has format version {version}, and this release reads up to {VERSION}");
        return Err(Error::invalid(message, "Upgrade the extension here first."));
    }
    Ok(())
}
