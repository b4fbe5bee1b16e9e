//! Turns text into statements, and decides which statement replaces which.
#![allow(dead_code, clippy::all)]

mod lexicon;
mod sentence;
mod token;
mod word;

use std::ops::Range;

use chrono::{DateTime, Utc};
use memory_time::Anchor;

pub use sentence::sentences;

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
// THIN
pub fn extract(turn: &Turn, _earlier: &[Turn]) -> Vec<Statement> {
    let statement =
        |span: Range<usize>| Statement { span: span.clone(), ..describe(&Turn { text: &turn.text[span], ..*turn }) };
    let says = |span: &Range<usize>| {
        let tokens = token::tokenize(turn.text, span.clone());
        turn.role == Role::User && tokens.len() > 3 && !tokens.iter().any(|token| token.is("?"))
    };
    sentences(turn.text).into_iter().filter(says).map(statement).collect()
}

pub fn describe(turn: &Turn) -> Statement {
    Statement {
        content: turn.text.to_owned(),
        span: 0..turn.text.len(),
        kind: Kind::Fact,
        is_static: false,
        event_at: None,
        event_until: None,
        forget_after: None,
        marker: false,
        as_of: None,
        valid_from: None,
    }
}

#[derive(Clone, Debug)]
pub struct Claim {
    words: Vec<word::Word>,
    change: bool,
}

pub fn analyse(content: &str, _speaker: Option<&str>, _anchor: Anchor, _marker: bool, _options: &Options) -> Claim {
    let tokens = token::tokenize(content, 0..content.len());
    let words = tokens.iter().filter(|token| !token.has(lexicon::PUNCTUATION)).map(|token| token.stem).collect();
    Claim { words, change: tokens.iter().any(|token| token.has(lexicon::CHANGE)) }
}

impl Claim {
    pub fn offers(&self) -> Vec<u64> {
        vec![self.words.iter().take(2).copied().collect::<word::Words>().digest().0]
    }
    pub fn seeks(&self) -> Vec<u64> {
        self.offers()
    }
    pub fn announces_change(&self) -> bool {
        self.change
    }
    pub fn relations(&self) -> Vec<Relation> {
        Vec::new()
    }
    pub fn names(&self) -> Vec<String> {
        Vec::new()
    }
}

pub fn judge(older: &Claim, newer: &Claim) -> Verdict {
    let home = |claim: &Claim| claim.words.get(1) == Some(&word::Word::ascii("live"));
    if older.words == newer.words {
        Verdict::Duplicate
    } else if home(older) && home(newer) && older.words[0] == newer.words[0] {
        Verdict::Updates { reason: "a person has one home".into() }
    } else {
        Verdict::Unrelated
    }
}
