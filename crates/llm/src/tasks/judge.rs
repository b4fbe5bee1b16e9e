//! How a new memory bears on those nearest to it.

use serde::{Deserialize, Serialize};

use super::{Item, Listing, Numbered};
use crate::prompt::prompt;
use crate::{Failure, reply};

/// One statement seldom ends more facts than this. A reply that says so is not believed.
const MOST_UPDATED: usize = 3;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Relation {
    Unrelated,
    Extends,
    Duplicate,
    Updates,
}

/// Positions among the candidates.
#[derive(Debug, Default, PartialEq)]
pub struct Verdicts {
    pub updates: Vec<usize>,
    pub extends: Vec<usize>,
    pub duplicates: Vec<usize>,
}

pub fn listing(new: &Item, candidates: &[Item], room: usize) -> Listing {
    #[derive(Serialize)]
    struct Input<'a> {
        memories: Vec<Numbered<'a, Item>>,
        new: &'a Item,
    }
    Listing::new(candidates, room, |memories| prompt!("judge").with(&Input { memories, new }))
}

pub fn read(listing: &Listing, text: &str) -> Result<Verdicts, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        verdicts: Vec<Verdict>,
    }
    #[derive(Deserialize)]
    struct Verdict {
        id: i64,
        relation: Relation,
    }
    let Reply { verdicts } = reply::parse(text)?;
    // A memory that is given two different verdicts gets neither.
    let is_agreed = |one: &&Verdict| verdicts.iter().all(|other| other.id != one.id || other.relation == one.relation);
    if verdicts.len() > 4 * listing.shown {
        return Err(Failure::bad_reply("the reply has more verdicts than there are memories"));
    }
    let those = |relation| {
        let ids = verdicts.iter().filter(|verdict| verdict.relation == relation).filter(is_agreed);
        listing.positions(&ids.map(|verdict| verdict.id).collect::<Vec<_>>())
    };
    let updates = those(Relation::Updates)?;
    if updates.len() > MOST_UPDATED {
        return Err(Failure::bad_reply(format!("the reply would retire more than {MOST_UPDATED} memories at once")));
    }
    Ok(Verdicts { updates, extends: those(Relation::Extends)?, duplicates: those(Relation::Duplicate)? })
}
