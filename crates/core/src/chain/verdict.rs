//! What a judge said of two memories. It is decided once and stored, and holds none of their words.

use uuid::Uuid;

use super::Relation;
use crate::Time;

/// The values of `judged_by` other than the name of a model.
pub mod judges {
    pub const RULES: &str = "rules";
    pub const LLM: &str = "llm";
    pub const ALIAS: &str = "alias";
    pub const KEY: &str = "key";
    pub const CALLER: &str = "caller";
    /// Carried over a version that stood between the two, and has been removed.
    pub const CHAIN: &str = "chain";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    Sure,
    /// It retires nothing. A likely update leaves the older memory contested.
    Likely,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub relation: Relation,
    /// From 0 to 1.
    pub confidence: f64,
    pub band: Band,
    pub judged_by: String,
    /// It must quote neither statement, since either may be erased.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub older: Uuid,
    pub newer: Uuid,
    /// It holds for the sayings of `newer` from this time on. An earlier one may have lacked the words that decided it.
    pub since: Time,
    pub judgement: Judgement,
}

impl Judgement {
    pub fn sure(relation: Relation, judged_by: &str, reason: impl Into<String>) -> Judgement {
        Judgement {
            relation,
            confidence: 1.0,
            band: Band::Sure,
            judged_by: judged_by.to_owned(),
            reason: reason.into(),
        }
    }

    /// Whether it ties the two into one chain.
    pub fn binds(&self) -> bool {
        self.band == Band::Sure && matches!(self.relation, Relation::Same | Relation::Updates)
    }

    pub fn contests(&self) -> bool {
        self.band == Band::Likely && self.relation == Relation::Updates
    }
}
