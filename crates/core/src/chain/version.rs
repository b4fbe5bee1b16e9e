use uuid::Uuid;

use super::{Judgement, Moment, Saying, Wording};
use crate::visibility::State;
use crate::{ForgetCause, Importance, Json, Kind, Origin, Role, Time};

/// One version of a fact: the sayings that agree on it, and what became of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub id: Uuid,
    /// The seq of the saying that made it.
    pub born: i64,
    /// Its earliest saying.
    pub first: Moment,
    pub grounds: Grounds,
    pub valid_from: Time,
    pub retired: Option<Retirement>,
    /// Set by an undo: what had arrived by this seq does not retire it.
    pub kept_through: Option<i64>,
    pub forgotten: Option<Forgotten>,
    pub summary: Summary,
}

/// Why a memory stands where it does in its chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Grounds {
    pub reason: String,
    pub judged_by: Option<String>,
    pub confidence: Option<f64>,
}

impl Grounds {
    pub(super) fn first_stated() -> Grounds {
        Grounds { reason: "first stated".to_owned(), judged_by: None, confidence: None }
    }

    pub(super) fn judged(reason: String, judgement: &Judgement) -> Grounds {
        Grounds { reason, judged_by: Some(judgement.judged_by.clone()), confidence: Some(judgement.confidence) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Retirement {
    /// `None` once everything after it in the chain has been erased.
    pub by: Option<Uuid>,
    pub at: Moment,
    pub valid_until: Time,
    /// The saying that did it has been erased, so a replay has to take the retirement as given.
    pub is_sealed: bool,
    /// Its successor is a merged memory, which says the same.
    pub is_merge: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Forgotten {
    pub at: Time,
    pub cause: ForgetCause,
    pub batch: Option<Uuid>,
    pub reason: Option<String>,
}

/// What a memory's sayings add up to.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub content: String,
    pub speaker: Option<String>,
    pub marker: bool,
    pub role: Role,
    pub kind: Kind,
    pub is_static: bool,
    pub weight: i16,
    pub stands_alone: bool,
    pub importance: Importance,
    pub source: Option<String>,
    pub key: Option<String>,
    pub source_count: u32,
    pub document: Option<Uuid>,
    pub message_id: Option<String>,
    pub said_at: Time,
    pub last_said_at: Time,
    pub event_at: Option<Time>,
    pub event_until: Option<Time>,
    pub forget_after: Option<Time>,
    /// Why it will expire.
    pub expiry_reason: Option<String>,
    pub metadata: Json,
}

impl Memory {
    /// The memory that overruled it as soon as it was said.
    pub fn lost_to(&self) -> Option<Uuid> {
        self.retired.as_ref().filter(|retired| retired.at == self.first)?.by
    }

    pub fn is_merged(&self) -> bool {
        self.retired.as_ref().is_some_and(|retired| retired.is_merge)
    }

    /// Whether it had been said, and not yet retired, at `moment`.
    pub fn is_live_at(&self, moment: Moment) -> bool {
        self.first < moment && self.retired.as_ref().is_none_or(|retired| retired.at >= moment || retired.is_merge)
    }

    pub fn state(&self) -> State {
        State {
            is_latest: self.retired.is_none(),
            valid_from: self.valid_from,
            valid_until: self.retired.as_ref().map(|retired| retired.valid_until),
            forget_after: self.summary.forget_after,
            forget_cause: self.forgotten.as_ref().map(|forgotten| forgotten.cause),
        }
    }
}

/// The saying whose words a memory uses: the first that a caller chose, else the first whose text still stands.
pub(super) fn spokesman(sayings: &[Saying]) -> &Saying {
    sayings.iter().min_by_key(|saying| (saying.is_withdrawn, !saying.is_verbatim())).expect("a memory has a saying")
}

impl Summary {
    /// `sayings` are in replay order, and there is at least one.
    pub fn of(sayings: &[Saying]) -> Summary {
        if sayings.iter().any(|saying| saying.is_withdrawn) && sayings.iter().any(|saying| !saying.is_withdrawn) {
            return Summary::of(&sayings.iter().filter(|saying| !saying.is_withdrawn).cloned().collect::<Vec<_>>());
        }
        let (first, last, words) = (&sayings[0], &sayings[sayings.len() - 1], spokesman(sayings));
        let in_document = sayings.iter().find(|saying| saying.document.is_some());
        // An expiry that a caller set outlives a passing mention.
        let expiry = sayings.iter().rfind(|saying| saying.is_verbatim()).unwrap_or(last);
        let added = sayings[1..].iter().filter(|saying| saying.is_verbatim());
        Summary {
            content: words.content.clone(),
            speaker: words.speaker.clone(),
            marker: words.marker,
            role: if sayings.iter().any(|saying| saying.role == Role::User) { Role::User } else { first.role },
            kind: words.kind,
            is_static: sayings.iter().any(|saying| saying.is_static),
            weight: sayings.iter().map(|saying| saying.weight).max().unwrap_or(first.weight),
            stands_alone: words.stands_alone,
            importance: sayings.iter().map(|saying| saying.importance).max().unwrap_or(first.importance),
            source: sayings.iter().find_map(|saying| saying.source.clone()),
            key: sayings.iter().find_map(|saying| saying.key.clone()),
            source_count: sayings.len() as u32,
            document: in_document.and_then(|saying| saying.document),
            message_id: in_document.and_then(|saying| saying.message_id.clone()),
            said_at: first.said_at,
            last_said_at: sayings.iter().map(|saying| saying.said_at).max().unwrap_or(last.said_at),
            event_at: sayings.iter().find_map(|saying| saying.event_at),
            event_until: sayings.iter().find_map(|saying| saying.event_until),
            forget_after: expiry.forget_after,
            expiry_reason: expiry.forget_reason.clone(),
            metadata: added.fold(first.metadata.clone(), |all, saying| all.merged(&saying.metadata)),
        }
    }

    /// What this becomes with one more, later saying, if that adds nothing but itself.
    pub(super) fn repeated_by(&self, saying: &Saying) -> Option<Summary> {
        let alone = Summary::of(std::slice::from_ref(saying));
        // A caller's own words would speak for the memory, and set its expiry and metadata.
        let is_no_different = saying.origin == Origin::Added
            && (alone.kind, alone.marker, &alone.key) == (self.kind, self.marker, &self.key)
            && (&alone.expiry_reason, &alone.metadata) == (&self.expiry_reason, &self.metadata);
        let adds_nothing = (is_no_different || !saying.is_verbatim() && self.document.is_some())
            && saying.moment().at >= self.last_said_at
            && (&alone.content, &alone.speaker, alone.role, &alone.source)
                == (&self.content, &self.speaker, self.role, &self.source)
            && (alone.event_at, alone.event_until, alone.forget_after)
                == (self.event_at, self.event_until, self.forget_after)
            && (alone.importance <= self.importance
                && alone.is_static <= self.is_static
                && alone.weight <= self.weight);
        adds_nothing.then(|| Summary {
            source_count: self.source_count + 1,
            last_said_at: saying.said_at,
            ..self.clone()
        })
    }

    pub fn wording(&self) -> Wording {
        Wording { content: self.content.clone(), speaker: self.speaker.clone(), said_at: self.said_at }
    }
}
