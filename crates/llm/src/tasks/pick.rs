//! Which candidates are truly about a topic that is to be forgotten.

use serde::{Deserialize, Serialize};

use super::{Item, Listing, Numbered};
use crate::prompt::{clipped, prompt};
use crate::{Failure, reply};

/// Models lose track in longer lists.
const MOST_SHOWN: usize = 25;

/// Consecutive listings that together show every candidate.
pub fn listings(topic: &str, mut candidates: &[Item], room: usize) -> Vec<Listing> {
    #[derive(Serialize)]
    struct Input<'a> {
        topic: &'a str,
        items: Vec<Numbered<'a, Item>>,
    }
    let topic = clipped(topic, room / 4);
    let mut listings = Vec::new();
    while !candidates.is_empty() {
        let next = &candidates[..candidates.len().min(MOST_SHOWN)];
        let listing = Listing::new(next, room, |items| prompt!("pick").with(&Input { topic, items }));
        candidates = &candidates[listing.shown..];
        listings.push(listing);
    }
    listings
}

/// Whether each item of the listing matches.
pub fn read(listing: &Listing, text: &str) -> Result<Vec<bool>, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        matches: Vec<i64>,
    }
    let matches = listing.positions(&reply::parse::<Reply>(text)?.matches)?;
    Ok((0..listing.shown).map(|position| matches.contains(&position)).collect())
}
