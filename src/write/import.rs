//! Loading the records of an export. A record that is already there is skipped, so an import can be run again.

use memory_core::chain::{Place, is_one_chain};
use memory_core::document::Message;
use memory_core::{Error, Json, Result, Settings, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::Writer;
use crate::export::{FORMAT, VERSION};
use crate::pg::{self, Query};
use crate::queries::{documents, import as sql, settings};
use crate::{model, stored};

pub const HINT: &str = "Import the records of mem_export unchanged and in order.";

/// Records that are one row each.
static ROWS: [(&str, &Query); 5] = [
    ("link", &sql::LINK),
    ("tombstone", &sql::TOMBSTONE),
    ("event", &sql::EVENT),
    ("recall", &sql::RECALL),
    ("refusal", &crate::queries::derived::IMPORT_REFUSAL),
];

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

impl Writer<'_> {
    /// Returns whether the record added anything.
    pub fn import(&mut self, record: &Json) -> Result<bool> {
        pg::poll();
        let Typed { r#type: kind } = record.parse_object("record")?;
        match kind.as_str() {
            "header" => check_header(&record.parse("header")?).map(|()| false),
            "settings" => self.import_settings(&record.parse::<SettingsRecord>("settings")?.settings),
            "document" => self.import_document(record),
            "name" => self.import_name(record),
            "edge" => self.import_edge(record),
            "chain" => self.import_chain(record).map(|versions| !versions.is_empty()),
            _ => match ROWS.iter().find(|(name, _)| *name == kind) {
                Some((_, insert)) => Ok(self.db.run(insert, &[&self.container, record]) > 0),
                None => Err(Error::invalid(format!("unknown type \"{}\"", Error::excerpt(&kind)), HINT)),
            },
        }
    }

    /// What the container already sets for itself stays.
    fn import_settings(&mut self, settings: &Json) -> Result<bool> {
        let settings = Settings::changed(&Json::default(), settings)?;
        if self.container.ends_with('*') {
            let message = format!("container \"{}\" cannot have settings of its own", self.container);
            return Err(Error::invalid(message, "Import under a name that does not end in *."));
        }
        let own: Json = self.db.value(&settings::LOCK_OWN, &[&self.container]).unwrap_or_default();
        let merged = own.merged(&settings.merged(&own));
        self.db.run(&settings::SET_OWN, &[&self.container, &merged]);
        // The chains that follow are filed under keys that depend on the settings.
        let settings = crate::access::container(self.db, self.container, memory_core::Access::Admin)?;
        self.judge = memory_core::chain::Judge::new(&settings);
        Ok(merged != own)
    }

    pub(super) fn import_document(&mut self, json: &Json) -> Result<bool> {
        let (db, container) = (self.db, self.container);
        let record: DocumentRecord = json.parse("document")?;
        if self.document(record.id).is_some() {
            return Ok(false);
        }
        limits::metadata(&record.metadata)?;
        limits::optional_name("custom_id", record.custom_id.as_deref())?;
        if let Some(custom_id) = record.custom_id.filter(|custom_id| self.document_called(custom_id).is_some()) {
            let hint = "Import into an empty container, then use mem_merge_containers.";
            return Err(Error::invalid(format!("another document has the custom_id \"{custom_id}\""), hint));
        }
        let number = db.value::<u32>(&documents::LAST_NUMBER, &[&container]).map_or(0, |last| last + 1);
        db.run(&sql::DOCUMENT, &[&container, json, &number]);

        let author =
            |row: &pg::Row| Message { role: row.get(c"role"), speaker: row.get(c"speaker"), ..Message::default() };
        for message in &record.messages {
            db.run(&sql::MESSAGE, &[&container, message, &record.id]);
        }
        // Reading the rows back checks their values.
        _ = self.document(record.id).map(|document| self.all_messages(&document));
        for chunk in &record.chunks {
            for chunk in db.all(&sql::CHUNK, &[chunk, &record.id], stored::chunk) {
                let message = db.first(&documents::MESSAGE, &[&container, &record.id, &chunk.turn], author);
                let message =
                    message.ok_or_else(|| Error::invalid(format!("chunk {} has no message", chunk.id), HINT))?;
                self.insert_chunk(&chunk, number, &message, None)?;
            }
        }
        Ok(true)
    }

    /// Returns the versions, or none if the container has the chain already.
    pub(super) fn import_chain(&mut self, json: &Json) -> Result<Vec<Place>> {
        let (db, container) = (self.db, self.container);
        let ChainRecord { versions } = json.parse("chain")?;
        let records =
            versions.iter().map(|version| version.parse_object("version")).collect::<Result<Vec<VersionRecord>>>()?;
        if records.iter().any(|record| self.memory(record.id).is_some()) {
            return Ok(Vec::new());
        }
        let shift = self.unused_seq_shift(&records)?;

        let mut places = Vec::new();
        let mut heads = 0;
        for (json, record) in versions.iter().zip(records) {
            let mut first_chunk = None;
            for saying in &record.sayings {
                let saying = db
                    .first(&sql::SAYING, &[&container, saying, &record.id, &shift], stored::saying)
                    .ok_or_else(|| {
                        Error::invalid(
                            format!("memory {} comes before its document, or has a wrong span", record.id),
                            HINT,
                        )
                    })?;
                limits::memory(&saying.content)?;
                limits::metadata(&saying.metadata)?;
                limits::time("said_at", Some(saying.said_at))?;
                self.last_seq = self.last_seq.max(saying.seq);
                first_chunk = first_chunk.or(saying.span.map(|span| span.chunk));
            }
            for state in &record.past_states {
                db.each(&sql::PAST_STATE, &[&container, state, &record.id], |row| _ = stored::state(row));
            }
            let read = |row: &pg::Row| (stored::memory(row).memory, stored::place(row));
            let Some((memory, place)) =
                db.first(&sql::MEMORY, &[&container, json, &self.index.next_ord(), &shift], read)
            else {
                return Err(Error::invalid(
                    format!("memory {} has no saying, or a contradictory state", record.id),
                    HINT,
                ));
            };
            limits::memory(&memory.summary.content)?;
            limits::time("said_at", Some(memory.summary.said_at))?;
            let vector = record.embedding.filter(|_| self.active_model().id == model::ID);
            let vector = vector.and_then(|vector| self.active_model().supplied(&vector).ok());
            self.index.supplied = vector.map(|vector| (memory.summary.content.clone(), vector));
            let (_, keys) = self.index_memory(&memory, first_chunk)?;
            db.run(&sql::FILE_MEMORY, &[&container, &memory.id, &keys]);
            heads += usize::from(memory.retired.is_none());
            places.push(place);
        }

        let stored = places
            .first()
            .map_or(0, |first| db.all(&crate::queries::chains::PLACES, &[&container, &vec![first.root]], |_| ()).len());
        if heads > 1 || stored != places.len() || !is_one_chain(&places) {
            return Err(Error::invalid("the versions do not form one chain", HINT));
        }
        Ok(places)
    }

    /// Two containers can have given the same number to different sayings; then the whole chain moves along.
    fn unused_seq_shift(&self, records: &[VersionRecord]) -> Result<i64> {
        const LATEST_SEQ: i64 = 1 << 53;
        let sayings = records.iter().flat_map(|record| &record.sayings);
        let mut seqs =
            sayings.map(|saying| Ok(saying.parse_object::<SayingRecord>("saying")?.seq)).collect::<Result<Vec<_>>>()?;
        if let Some(seq) = seqs.iter().find(|seq| !(0..LATEST_SEQ).contains(*seq)) {
            return Err(Error::invalid(format!("seq {seq} is out of range"), HINT));
        }
        let mut shift = 0;
        while self.db.value(&sql::HAS_SEQ, &[&self.container, &seqs]) == Some(true) {
            shift += 1;
            seqs.iter_mut().for_each(|seq| *seq += 1);
        }
        Ok(shift)
    }
}

fn check_header(Header { format, version }: &Header) -> Result<()> {
    if format != FORMAT {
        return Err(Error::invalid(format!("unknown format \"{}\"", Error::excerpt(format)), HINT));
    }
    if *version > VERSION {
        let message = format!("the export has format version {version}, and this release reads up to {VERSION}");
        return Err(Error::invalid(message, "Upgrade the extension here first."));
    }
    Ok(())
}
