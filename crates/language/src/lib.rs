//! English grammar: the wording of a statement, and the names, relations and keys in it.
//!
//! A sentence becomes tokens (`token`, `lexicon`) and clauses (`clause`, `subject`, `verb`), once. From those, `phrase`
//! words the statement (`rewrite`, `discourse`) and `claim` reads what it says (`names`, `relation`, `signature`).

mod answer;
mod claim;
mod clash;
mod clause;
mod compare;
mod discourse;
mod entity;
mod frame;
mod lexicon;
mod marker;
mod names;
mod phrase;
mod predicate;
mod relation;
mod rewrite;
mod signature;
mod subject;
mod token;
mod verb;
mod weight;
mod word;

use std::ops::Range;

use chrono::{DateTime, Utc};
use memory_time::Anchor;

pub use answer::complete_answer;
pub use claim::{Claim, analyse};
pub use clash::Clash;
pub use phrase::{Phraser, Said, ends_by_itself, verbatim};
pub use weight::may_be_rule_or_danger;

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
    /// A standing rule for the assistant.
    Instruction,
}

/// How much a statement matters, by its words alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Trivia,
    #[default]
    Ordinary,
    /// Who someone is: name, home, work, family.
    Identity,
    /// What keeps someone safe, or must not be got wrong: an allergy, a medicine, a bereavement.
    Vital,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub content: String,
    /// The bytes of the turn that say it.
    pub span: Range<usize>,
    pub kind: Kind,
    pub weight: Weight,
    /// False when it leans on an "it" or a "he" that could not be named.
    pub stands_alone: bool,
    pub is_static: bool,
    pub event_at: Option<DateTime<Utc>>,
    pub event_until: Option<DateTime<Utc>>,
    pub forget_after: Option<DateTime<Utc>>,
    /// It opened with `UPDATE:`, `CORRECTION:` or `AS OF …`.
    pub marker: bool,
    /// The date that `AS OF` gives.
    pub as_of: Option<DateTime<Utc>>,
    /// When it became true, if the text says.
    pub valid_from: Option<DateTime<Utc>>,
    pub claim: Claim,
    pub setting: Option<Setting>,
}

/// A statement in the speaker's words, with those around it. It goes to the judge, and is not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The end of the turn before.
    pub before: String,
    pub text: String,
    /// The bytes of `text` that make the statement.
    pub focus: Vec<Range<usize>>,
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

/// The name that stands for "I".
pub fn speaker_name(speaker: Option<&str>) -> &str {
    speaker.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("User")
}
