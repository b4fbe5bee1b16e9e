//! Turns text into statements, and decides which statement replaces which.
//!
//! A sentence becomes tokens (`token`, `lexicon`) and clauses (`clause`, `verb`). From those, `extract` writes
//! statements, and `claim` reads assertions (`reading`, `frame`, `copula`, `measure`) for `judge` to compare.

mod answer;
mod assertion;
mod claim;
mod clause;
mod conflict;
mod copula;
mod discourse;
mod ending;
mod entity;
mod extract;
mod frame;
mod group;
mod guard;
mod judge;
mod keys;
mod lexicon;
mod marker;
mod matter;
mod measure;
mod outline;
mod predicate;
mod prose;
mod reading;
mod relation;
mod revision;
mod rewrite;
mod said;
mod signature;
mod subject;
mod tally;
mod token;
mod verb;
mod word;
mod worth;

use std::ops::Range;

use chrono::{DateTime, Utc};
use memory_time::Anchor;

pub use claim::{Claim, analyse};
pub use extract::describe;
pub use judge::judge;
pub use said::extract;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    /// System prompts and tool output, which give no facts.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fact,
    Preference,
    Episode,
    /// A standing rule, such as "never push to main".
    Instruction,
}

/// One message of a conversation, or a whole plain document.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub text: &'a str,
    pub role: Role,
    /// Who "I" is; "User" when not given.
    pub speaker: Option<&'a str>,
    pub anchor: Anchor,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Attributes or verbs declared to hold one value at a time, such as "plan" or "reports to".
    pub single_valued: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub content: String,
    /// The bytes of the turn that say it.
    pub span: Range<usize>,
    pub kind: Kind,
    pub is_static: bool,
    /// How much it matters: 0 is trivia, 1 ordinary, 2 identity and 3 vital.
    pub weight: i16,
    /// Whether it can be understood without the text around it.
    pub stands_alone: bool,
    pub event_at: Option<DateTime<Utc>>,
    pub event_until: Option<DateTime<Utc>>,
    pub forget_after: Option<DateTime<Utc>>,
    /// It opened with `UPDATE:`, `CORRECTION:` or `AS OF …`.
    pub marker: bool,
    /// The date that `AS OF` gives.
    pub as_of: Option<DateTime<Utc>>,
    /// When it became true, if the text says.
    pub valid_from: Option<DateTime<Utc>>,
}

/// An edge of the entity graph that a claim states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation {
    pub source: String,
    /// In snake case: `works_at`, `lives_in`, `ceo_of`, `likes`.
    pub relation_type: String,
    pub target: String,
    pub source_type: Option<&'static str>,
    pub target_type: Option<&'static str>,
    pub single_valued: bool,
    /// False when the claim denies or ends it.
    pub holds: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Duplicate,
    /// `reason` names the rule and quotes none of the values.
    Updates {
        reason: String,
    },
    Extends,
    Unrelated,
}

/// The name that stands for "I".
fn speaker_name(speaker: Option<&str>) -> &str {
    speaker.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("User")
}
