use std::ops::Range;
use std::rc::Rc;

use memory_language::{Claim, Setting, Statement};
use uuid::Uuid;

use crate::{Importance, Json, Kind, Origin, Role, Time};

/// A position in the replay: by time, then by arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub at: Time,
    pub seq: i64,
}

impl Moment {
    /// Before every saying.
    pub const START: Moment = Moment { at: Time::from_timestamp_secs(-62_167_219_200).unwrap(), seq: 0 };
    /// After every saying: a replay from here only adds up each memory's sayings again.
    pub const END: Moment = Moment { at: Time::from_timestamp_secs(253_402_300_800).unwrap(), seq: 0 };
}

/// Bytes of the chunk with this ordinal.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub chunk: u32,
    pub bytes: Range<usize>,
}

/// All that a stored memory's claim is worked out from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wording {
    pub content: String,
    pub speaker: Option<String>,
    pub said_at: Time,
}

/// One occasion on which a statement was made.
#[derive(Clone, Debug)]
pub struct Saying {
    pub seq: i64,
    /// `None` until it is handed to a replay.
    pub memory: Option<Uuid>,
    pub origin: Origin,
    pub content: String,
    pub kind: Kind,
    pub is_static: bool,
    pub weight: i16,
    pub stands_alone: bool,
    pub marker: bool,
    /// It has words like "now" or "no longer".
    pub announces_change: bool,
    pub said_at: Time,
    pub as_of: Option<Time>,
    pub valid_from: Option<Time>,
    pub event_at: Option<Time>,
    pub event_until: Option<Time>,
    pub forget_after: Option<Time>,
    /// That date comes from its own words, and no caller gave it.
    pub is_expiry_read: bool,
    pub forget_reason: Option<String>,
    pub role: Role,
    pub speaker: Option<String>,
    pub source: Option<String>,
    pub importance: Importance,
    pub key: Option<String>,
    /// Memories whose chains it takes over, whatever the judge thinks.
    pub replaces: Vec<Uuid>,

    pub metadata: Json,
    pub document: Option<Uuid>,
    pub message_id: Option<String>,
    pub span: Option<Span>,
    pub is_withdrawn: bool,

    /// What the reader made of it. Neither is stored.
    pub claim: Option<Rc<Claim>>,
    pub setting: Option<Rc<Setting>>,
}

impl Saying {
    /// A user's statement with nothing known of where it came from. The writer gives it its `seq`.
    pub fn new(statement: Statement, origin: Origin, said_at: Time) -> Saying {
        Saying {
            seq: 0,
            memory: None,
            origin,
            content: statement.content,
            kind: statement.kind.into(),
            is_static: statement.is_static,
            weight: statement.weight as i16,
            stands_alone: statement.stands_alone,
            marker: statement.marker,
            announces_change: statement.claim.announces_change(),
            said_at,
            as_of: statement.as_of,
            valid_from: statement.valid_from,
            event_at: statement.event_at,
            event_until: statement.event_until,
            forget_after: statement.forget_after,
            is_expiry_read: statement.forget_after.is_some(),
            forget_reason: None,
            role: Role::User,
            speaker: None,
            source: None,
            importance: Importance::Medium,
            key: None,
            replaces: Vec::new(),

            metadata: Json::default(),
            document: None,
            message_id: None,
            span: None,
            is_withdrawn: false,
            claim: Some(statement.claim.into()),
            setting: statement.setting.map(Rc::new),
        }
    }

    pub fn moment(&self) -> Moment {
        Moment { at: self.as_of.map_or(self.said_at, |as_of| as_of.min(self.said_at)), seq: self.seq }
    }

    /// Whether a caller chose these exact words for the memory.
    pub fn is_verbatim(&self) -> bool {
        !matches!(self.origin, Origin::Extracted | Origin::Llm)
    }

    pub fn wording(&self) -> Wording {
        Wording { content: self.content.clone(), speaker: self.speaker.clone(), said_at: self.said_at }
    }

    /// When it became true, as far as its own words say.
    pub fn true_from(&self) -> Time {
        let happened = self.event_at.filter(|at| *at < self.said_at);
        self.as_of.or(self.valid_from).or(happened).unwrap_or(self.said_at)
    }
}
