//! Whether two names are one entity, or two memories one fact. The model only confirms pairs that it is offered.

use serde::Deserialize;
use serde_json::json;

use super::{Item, Listing, numbered};
use crate::prompt::prompt;
use crate::{Failure, Prompt, reply};

const MOST_PAIRS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Entities,
    Memories,
}

/// Consecutive listings that together show every pair.
pub fn listings(subject: Subject, mut pairs: &[[Item; 2]], room: usize) -> Vec<Listing> {
    let write = |pairs: &[[Item; 2]]| -> Prompt {
        let pairs: Vec<_> = pairs.iter().map(|[a, b]| json!({"one": a.text, "other": b.text})).collect();
        let prompt = if subject == Subject::Entities { prompt!("merge_entities") } else { prompt!("merge_memories") };
        prompt.with(&json!({"pairs": numbered(&pairs)}))
    };
    let mut listings = Vec::new();
    while !pairs.is_empty() {
        let fits = |count: &usize| write(&pairs[..*count]).tokens() <= room;
        let shown = (2..=pairs.len().min(MOST_PAIRS)).take_while(fits).last().unwrap_or(1);
        listings.push(Listing { prompt: write(&pairs[..shown]), shown });
        pairs = &pairs[shown..];
    }
    listings
}

/// Whether each pair of the listing is the same.
pub fn read(listing: &Listing, text: &str) -> Result<Vec<bool>, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        same: Vec<i64>,
    }
    let same = listing.positions(&reply::parse::<Reply>(text)?.same)?;
    Ok((0..listing.shown).map(|position| same.contains(&position)).collect())
}
