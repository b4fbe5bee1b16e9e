//! Rows of the storage tables as the types of `memory_core`.

use memory_core::chain::{Forgotten, Memory, Moment, Place, Retirement, Saying, Span, Summary};
use memory_core::visibility::{ForgottenSpan, State};
use memory_core::{Code, Error, ForgetCause, Json, Origin, Time};
use uuid::Uuid;

use crate::pg::Row;

/// A memory, with what only storage cares about.
#[derive(Clone)]
pub struct StoredMemory {
    pub memory: Memory,
    pub root: Uuid,
    pub ord: u32,
    pub claim_keys: Vec<i64>,
    pub known_from: Time,
    pub superseded_at: Option<Time>,
    /// How maintenance made it, if it did.
    pub derivation: Option<Origin>,
    pub merged_into: Option<Uuid>,
    pub last_used: Time,
}

pub fn memory(row: &Row) -> StoredMemory {
    let forgotten = row.get::<Option<ForgetCause>>(c"forget_cause").map(|cause| Forgotten {
        at: row.get(c"forgotten_at"),
        cause,
        batch: row.get(c"forget_batch"),
        reason: row.get(c"forget_reason"),
    });
    let retired = row.get::<Option<Time>>(c"replaced_at").map(|at| Retirement {
        by: row.get(c"replaced_by"),
        at: Moment { at, seq: row.get(c"replaced_seq") },
        valid_until: row.get(c"valid_until"),
        is_sealed: row.get(c"is_sealed"),
    });
    let summary = Summary {
        content: row.get(c"content"),
        speaker: row.get(c"speaker"),
        marker: row.get(c"marker"),
        role: row.get(c"role"),
        kind: row.get(c"kind"),
        is_static: row.get(c"is_static"),
        importance: row.get(c"importance"),
        source: row.get(c"source"),
        key: row.get(c"key"),
        source_count: row.get(c"source_count"),
        document: row.get(c"document_id"),
        message_id: row.get(c"message_id"),
        said_at: row.get(c"said_at"),
        last_said_at: row.get(c"last_said_at"),
        event_at: row.get(c"event_at"),
        event_until: row.get(c"event_until"),
        forget_after: row.get(c"forget_after"),
        expiry_reason: row.get(c"expiry_reason"),
        metadata: row.get(c"metadata"),
    };
    StoredMemory {
        memory: Memory {
            id: row.get(c"id"),
            born: row.get(c"born"),
            first: Moment { at: row.get(c"first_at"), seq: row.get(c"first_seq") },
            reason: row.get(c"reason"),
            valid_from: row.get(c"valid_from"),
            retired,
            kept_through: row.get(c"kept_through"),
            forgotten,
            summary,
        },
        root: row.get(c"root_id"),
        ord: row.get(c"ord"),
        claim_keys: row.get(c"claim_keys"),
        known_from: row.get(c"known_from"),
        superseded_at: row.get(c"superseded_at"),
        derivation: row.get(c"derivation"),
        merged_into: row.get(c"merged_into"),
        last_used: row.get::<Option<Time>>(c"used_at").unwrap_or_else(|| row.get(c"created_at")),
    }
}

pub fn place(row: &Row) -> Place {
    Place {
        id: row.get(c"id"),
        born: row.get(c"born"),
        first: Moment { at: row.get(c"first_at"), seq: row.get(c"first_seq") },
        replaced_by: row.get(c"replaced_by"),
        root: row.get(c"root_id"),
        parent: row.get(c"parent_id"),
        position: row.get(c"position"),
    }
}

pub fn state(row: &Row) -> State {
    State {
        is_latest: row.get(c"is_latest"),
        valid_from: row.get(c"valid_from"),
        valid_until: row.get(c"valid_until"),
        forget_after: row.get(c"forget_after"),
        forget_cause: row.get(c"forget_cause"),
    }
}

pub fn span(row: &Row) -> Option<Span> {
    let offset = |column| row.get::<u32>(column) as usize;
    row.get::<Option<u32>>(c"chunk_ord").map(|chunk| Span { chunk, bytes: offset(c"span_start")..offset(c"span_end") })
}

pub fn saying(row: &Row) -> Saying {
    Saying {
        seq: row.get(c"seq"),
        memory: row.get(c"memory_id"),
        origin: row.get(c"origin"),
        content: row.get(c"content"),
        kind: row.get(c"kind"),
        is_static: row.get(c"is_static"),
        marker: row.get(c"marker"),
        said_at: row.get(c"said_at"),
        as_of: row.get(c"as_of"),
        valid_from: row.get(c"valid_from"),
        event_at: row.get(c"event_at"),
        event_until: row.get(c"event_until"),
        forget_after: row.get(c"forget_after"),
        forget_reason: row.get(c"forget_reason"),
        role: row.get(c"role"),
        speaker: row.get(c"speaker"),
        source: row.get(c"source"),
        importance: row.get(c"importance"),
        key: row.get(c"key"),
        replaces: row.get(c"replaces"),
        contradicts: row.get(c"contradicts"),
        repeats: row.get(c"repeats"),
        metadata: row.get(c"metadata"),
        document: row.get(c"document_id"),
        message_id: row.get(c"message_id"),
        span: span(row),
        is_withdrawn: row.get::<Option<Time>>(c"withdrawn_at").is_some(),
    }
}

/// A row of `memory_store.chunks`.
#[derive(Clone)]
pub struct Chunk {
    pub ord: u32,
    pub id: Uuid,
    pub document: Uuid,
    pub turn: u32,
    pub position: u32,
    pub message_id: Option<String>,
    pub said_at: Time,
    pub created_at: Time,
    pub content: String,
    pub forgotten: Vec<ForgottenSpan>,
    pub is_unread: bool,
}

pub fn chunk(row: &Row) -> Chunk {
    let spans = |json: Json| json.parse("forgotten spans").unwrap_or_else(|error| crate::pg::raise(error));
    Chunk {
        ord: row.get(c"ord"),
        id: row.get(c"id"),
        document: row.get(c"document_id"),
        turn: row.get(c"turn"),
        position: row.get(c"position"),
        message_id: row.get(c"message_id"),
        said_at: row.get(c"said_at"),
        created_at: row.get(c"created_at"),
        content: row.get(c"content"),
        forgotten: row.get::<Option<Json>>(c"forgotten").map(spans).unwrap_or_default(),
        is_unread: row.get(c"is_unread"),
    }
}

pub fn forgotten_spans(spans: &[ForgottenSpan]) -> Option<Json> {
    (!spans.is_empty()).then(|| Json::of(&spans))
}

pub fn not_found(what: &str, container: &str, id: Uuid) -> Error {
    Error::new(
        Code::NotFound,
        format!("container \"{container}\" has no {what} with id {id}"),
        "Take the id from mem_search or from a view in schema memory, and check the container.",
    )
}

pub fn corrupt(cause: memory_search::Corrupt) -> Error {
    Error::new(Code::Damaged, cause.to_string(), "Check the server's storage, and restore from a backup.")
}
