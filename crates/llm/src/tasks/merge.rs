//! Whether two names are one entity, or two memories one fact. The model only confirms pairs that it is offered.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::{Item, Listing, numbered};
use crate::prompt::prompt;
use crate::{Failure, Prompt, reply};

const MOST_PAIRS: usize = 20;
/// Letters that two words must share at their start.
const OPENING: usize = 3;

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

pub fn have_same_numbers(one: &str, other: &str) -> bool {
    let numbers =
        |text| str::split(text, |c: char| !c.is_numeric()).filter(|part| !part.is_empty()).collect::<BTreeSet<_>>();
    numbers(one) == numbers(other)
}

/// How strongly two names suggest one entity, if they are worth asking about: by initials, or by words that begin alike.
pub fn likeness(one: &str, other: &str) -> Option<usize> {
    let initials = |name: &str| name.chars().filter(|c| c.is_uppercase()).collect::<String>();
    let abbreviates = |short: &str, long: &str| {
        short.len() > 1
            && !short.contains(char::is_lowercase)
            && long.contains(' ')
            && initials(short) == initials(long)
    };
    let openings = |name: &str| -> BTreeSet<String> {
        let words = memory_text::words(name).map(|word| memory_text::fold(&name[word.span]));
        let words = words.filter(|word| word.starts_with(char::is_alphabetic) && word.chars().count() >= OPENING);
        words.map(|word| word.chars().take(OPENING).collect()).collect()
    };
    let points = if abbreviates(one, other) || abbreviates(other, one) {
        usize::MAX
    } else {
        openings(one).intersection(&openings(other)).count()
    };
    (points > 0 && have_same_numbers(one, other)).then_some(points)
}
