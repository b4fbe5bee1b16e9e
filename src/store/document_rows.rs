//! Rows of documents, messages and chunks.

use memory_core::document::{Message, Tombstone};
use memory_core::visibility::ForgottenSpan;
use memory_core::{Importance, Json, Role, Time};
use uuid::Uuid;

use super::StoredVector;
use super::row::{FromRow, columns, rows};
use crate::pg::{self, Row};

rows! {
    #[derive(Clone)]
    pub struct Document {
        id: Uuid,
        number: u32,
        bytes: u32,
        custom_id: Option<String>,
        said_at: Time,
        source: Option<String>,
        importance: Importance,
        context: Option<String>,
        extract_facts: bool,
        metadata: Json,
        forget_batch: Option<Uuid>,
    }

    /// Who wrote a message, and where. Plain text has no role.
    #[derive(Clone, Default)]
    pub struct Author { role: Option<Role>, speaker: Option<String>, time_zone: Option<String> }

    #[derive(Clone)]
    pub struct Chunk {
        ord: u32,
        id: Uuid,
        document: Uuid = document_id,
        turn: u32,
        position: u32,
        message_id: Option<String>,
        said_at: Time,
        created_at: Time,
        content: String,
        forgotten: Vec<ForgottenSpan>,
        is_unread: bool,
        marks: Option<Vec<u8>>,
    }

    /// With its document's labels.
    pub struct LabelledChunk { chunk: Chunk, custom_id: Option<String>, source: Option<String>, metadata: Json }

    pub struct EncodedChunk { chunk: Chunk, vector: StoredVector, tokens: Option<Vec<u8>> }

    pub struct ScannedChunk { chunk: Chunk, speaker: Option<String>, vector: StoredVector }
}

columns!(Message { id = message_id, role, speaker, said_at, content, opening, closing });
columns!(Tombstone { digest, length, hint });

impl FromRow for Vec<ForgottenSpan> {
    fn from_row(row: &Row) -> Vec<ForgottenSpan> {
        let spans = |json: Json| json.parse("forgotten spans").unwrap_or_else(|error| pg::raise(error));
        row.get::<Option<Json>>(c"forgotten").map(spans).unwrap_or_default()
    }
}

pub fn forgotten_spans(spans: &[ForgottenSpan]) -> Option<Json> {
    (!spans.is_empty()).then(|| Json::of(&spans))
}
