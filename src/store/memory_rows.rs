//! Rows of memories and sayings.

use memory_core::chain::{
    Band, Forgotten, Grounds, Judgement, Memory, Moment, Place, Retirement, Saying, Span, Summary, Verdict,
};
use memory_core::visibility::State;
use memory_core::{ForgetCause, Importance, Json, Origin, Time};
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::StoredVector;
use super::row::{FromRow, columns, rows};
use crate::pg::{Db, Row};

rows! {
    /// A memory, with what only storage cares about.
    #[derive(Clone)]
    pub struct StoredMemory {
        memory: Memory,
        root: Uuid = root_id,
        parent: Option<Uuid> = parent_id,
        position: i32,
        ord: u32,
        claim_keys: Vec<i64>,
        known_from: Time,
        superseded_at: Option<Time>,
        /// How maintenance made it, if it did.
        derivation: Option<Origin>,
        merged_into: Option<Uuid>,
        is_inference: bool,
        created_at: Time,
        used_at: Option<Time>,
    }

    /// What the database has believed of a memory since `known_from`.
    #[derive(Clone, Copy)]
    pub struct Belief { id: Uuid, ord: u32, known_from: Time, state: State }

    /// What a filter needs of a memory.
    pub struct Labels { id: Uuid, metadata: Json, source_count: u32 }

    /// Where a memory was said.
    pub struct Source {
        metadata: Json,
        source: Option<String>,
        document_id: Option<Uuid>,
        custom_id: Option<String>,
        message_id: Option<String>,
        said_at: Time,
    }

    /// What a read returns of a memory.
    pub struct Shown {
        belief: Belief,
        labels: Labels,
        content: String,
        source: Option<String>,
        document_id: Option<Uuid>,
        custom_id: Option<String>,
        message_id: Option<String>,
        said_at: Time,
        last_said_at: Time,
        event_at: Option<Time>,
        is_inference: bool,
        importance: Importance,
        weight: i16,
    }

    pub struct Linked { relation: String, direction: String, belief: Belief, labels: Labels, content: String, said_at: Time }

    /// A memory that is said in a chunk.
    pub struct SaidMemory { span: Option<Span>, belief: Belief, merged_into: Option<Uuid>, weight: i16 }

    pub struct SaidSpan { memory_id: Uuid, span: Option<Span>, forget_cause: Option<ForgetCause> }

    pub struct SayingInPassage { saying: Saying, passage: String }

    pub struct ScannedMemory {
        id: Uuid,
        content: String,
        speaker: Option<String>,
        forget_cause: Option<ForgetCause>,
        vector: StoredVector,
    }

    /// A memory in the state of the one that speaks for it: itself, or the one that it was merged into.
    pub struct Standing { stored: StoredMemory, is_current: bool, is_evidence: bool }

    pub struct Mention { stored: StoredMemory, mentioned_as: String, mentioned_key: String }

    pub struct FadingMemory { id: Uuid, vitals: Vitals, kept_until: Option<Time> }

    /// An inference, and whether enough of its support is left.
    pub struct Dependant { stored: StoredMemory, is_supported: bool }

    pub struct ReviewState { is_derived: bool, is_inference: bool, is_forgotten: bool, review_status: Option<String> }
}

columns!(State { is_latest, valid_from, valid_until, forget_after, forget_cause });
columns!(Vitals { level = importance, is_static, sources, last_used, uses, hub });
columns!(Grounds { reason, judged_by, confidence });
columns!(Verdict { older, newer, since, judgement });
columns!(Summary { weight, stands_alone, content, speaker, marker, role, kind, is_static, importance, source, key, source_count, document = document_id,
    message_id, said_at, last_said_at, event_at, event_until, forget_after, expiry_reason, metadata,
});

impl StoredMemory {
    pub fn place(&self) -> Place {
        let Memory { id, born, first, ref retired, .. } = self.memory;
        let replaced_by = retired.as_ref().and_then(|retired| retired.by);
        Place { id, born, first, replaced_by, root: self.root, parent: self.parent, position: self.position }
    }

    pub fn belief(&self) -> Belief {
        Belief { id: self.memory.id, ord: self.ord, known_from: self.known_from, state: self.memory.state() }
    }

    pub fn labels(&self) -> Labels {
        let Summary { metadata, source_count, .. } = &self.memory.summary;
        Labels { id: self.memory.id, metadata: metadata.clone(), source_count: *source_count }
    }

    pub fn insert(&self, db: &Db, container: &str) {
        super::save::insert_memory(
            db,
            container,
            self,
            &StateColumns::of(&self.memory),
            &self.memory,
            &self.memory.summary,
        );
    }

    /// All but its place in its chain.
    pub fn update(&self, db: &Db, container: &str) {
        super::save::update_memory(
            db,
            container,
            self,
            &StateColumns::of(&self.memory),
            &self.memory,
            &self.memory.summary,
        );
    }
}

impl FromRow for Memory {
    fn from_row(row: &Row) -> Memory {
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
            is_merge: row.get::<Option<Uuid>>(c"merged_into").is_some(),
        });
        Memory {
            id: row.get(c"id"),
            born: row.get(c"born"),
            first: Moment { at: row.get(c"first_at"), seq: row.get(c"first_seq") },
            grounds: Grounds::from_row(row),
            valid_from: row.get(c"valid_from"),
            retired,
            kept_through: row.get(c"kept_through"),
            forgotten,
            summary: Summary::from_row(row),
        }
    }
}

/// Of a sure verdict.
impl FromRow for Judgement {
    fn from_row(row: &Row) -> Judgement {
        Judgement {
            relation: row.get(c"relation"),
            confidence: row.get(c"confidence"),
            band: Band::Sure,
            judged_by: row.get(c"judged_by"),
            reason: row.get(c"reason"),
        }
    }
}

impl FromRow for Place {
    fn from_row(row: &Row) -> Place {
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
}

impl FromRow for Option<Span> {
    fn from_row(row: &Row) -> Option<Span> {
        let offset = |column| row.get::<u32>(column) as usize;
        let chunk = row.get::<Option<u32>>(c"chunk_ord")?;
        Some(Span { chunk, bytes: offset(c"span_start")..offset(c"span_end") })
    }
}

impl FromRow for Saying {
    fn from_row(row: &Row) -> Saying {
        Saying {
            seq: row.get(c"seq"),
            memory: row.get(c"memory_id"),
            origin: row.get(c"origin"),
            content: row.get(c"content"),
            kind: row.get(c"kind"),
            is_static: row.get(c"is_static"),
            weight: row.get(c"weight"),
            stands_alone: row.get(c"stands_alone"),
            marker: row.get(c"marker"),
            announces_change: row.get(c"announces_change"),
            said_at: row.get(c"said_at"),
            as_of: row.get(c"as_of"),
            valid_from: row.get(c"valid_from"),
            event_at: row.get(c"event_at"),
            event_until: row.get(c"event_until"),
            forget_after: row.get(c"forget_after"),
            is_expiry_read: row.get(c"is_expiry_read"),
            forget_reason: row.get(c"forget_reason"),
            role: row.get(c"role"),
            speaker: row.get(c"speaker"),
            source: row.get(c"source"),
            importance: row.get(c"importance"),
            key: row.get(c"key"),
            replaces: row.get(c"replaces"),

            metadata: row.get(c"metadata"),
            document: row.get(c"document_id"),
            message_id: row.get(c"message_id"),
            span: FromRow::from_row(row),
            is_withdrawn: row.get::<Option<Time>>(c"withdrawn_at").is_some(),
            claim: None,
            setting: None,
        }
    }
}

/// A memory's retirement and forgetting, as columns that may be NULL.
pub struct StateColumns<'a> {
    pub(super) is_latest: bool,
    pub(super) replaced_by: Option<Uuid>,
    pub(super) replaced_at: Option<Time>,
    pub(super) replaced_seq: Option<i64>,
    pub(super) is_sealed: bool,
    pub(super) valid_until: Option<Time>,
    pub(super) forgotten_at: Option<Time>,
    pub(super) forget_batch: Option<Uuid>,
    pub(super) forget_cause: Option<ForgetCause>,
    pub(super) forget_reason: Option<&'a str>,
}

impl StateColumns<'_> {
    fn of(memory: &Memory) -> StateColumns<'_> {
        let (retired, forgotten) = (memory.retired.as_ref(), memory.forgotten.as_ref());
        StateColumns {
            is_latest: retired.is_none(),
            replaced_by: retired.and_then(|retired| retired.by),
            replaced_at: retired.map(|retired| retired.at.at),
            replaced_seq: retired.map(|retired| retired.at.seq),
            is_sealed: retired.is_some_and(|retired| retired.is_sealed),
            valid_until: retired.map(|retired| retired.valid_until),
            forgotten_at: forgotten.map(|forgotten| forgotten.at),
            forget_batch: forgotten.and_then(|forgotten| forgotten.batch),
            forget_cause: forgotten.map(|forgotten| forgotten.cause),
            forget_reason: forgotten.and_then(|forgotten| forgotten.reason.as_deref()),
        }
    }
}

pub struct SpanColumns {
    pub(super) chunk: Option<u32>,
    pub(super) start: Option<u32>,
    pub(super) end: Option<u32>,
}

pub fn insert_saying(db: &Db, container: &str, saying: &Saying, memory: Uuid) {
    let span = saying.span.as_ref();
    let span = SpanColumns {
        chunk: span.map(|span| span.chunk),
        start: span.map(|span| span.bytes.start as u32),
        end: span.map(|span| span.bytes.end as u32),
    };
    super::save::insert_saying(db, container, saying, memory, &span);
}
