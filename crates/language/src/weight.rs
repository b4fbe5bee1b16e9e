//! A floor under the reader's weight. A context block that lacks an allergy or a home is worse than one with a line too many.

use std::collections::HashSet;
use std::sync::LazyLock;

use memory_text::{fold, list, words};

use crate::{Claim, Relation, Weight};

const IDENTITY: [&str; 5] = ["lives_in", "lives_with", "works_at", "works_as", "partner_of"];

const WORDS: &str = include_str!("../lexicon/vital.txt");

static VITAL: LazyLock<HashSet<&str>> = LazyLock::new(|| list::set(WORDS, "vital"));
static STANDING: LazyLock<HashSet<&str>> = LazyLock::new(|| list::set(WORDS, "standing"));

fn has_any(text: &str, list: &HashSet<&str>) -> bool {
    words(text).map(|word| fold(&text[word.span])).any(|word| {
        list.iter().any(|listed| match (listed.strip_prefix('*'), listed.strip_suffix('*')) {
            (Some(ending), _) => word.ends_with(ending),
            (_, Some(opening)) => word.starts_with(opening),
            _ => word == *listed,
        })
    })
}

pub fn may_be_rule_or_danger(text: &str) -> bool {
    has_any(text, &VITAL) || has_any(text, &STANDING)
}

/// Of a fact that `speaker` told.
pub(crate) fn least(text: &str, claim: &Claim, speaker: &str) -> Weight {
    let is_identity = |relation: &Relation| {
        relation.holds && relation.source == speaker && IDENTITY.contains(&relation.relation_type.as_str())
    };
    if has_any(text, &VITAL) {
        Weight::Vital
    } else if claim.relations().iter().any(is_identity) {
        Weight::Identity
    } else {
        Weight::Trivia
    }
}
