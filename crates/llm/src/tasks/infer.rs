//! What follows from several memories together.

use serde::Deserialize;
use serde_json::json;

use super::{Item, Listing, grounding, tidy};
use crate::prompt::prompt;
use crate::{Failure, reply};

const MOST_INFERENCES: usize = 5;
const MOST_PREMISES: usize = 8;
const MOST_CHARACTERS: usize = 500;

#[derive(Debug, PartialEq)]
pub struct Inference {
    pub content: String,
    /// The positions of at least two memories.
    pub premises: Vec<usize>,
}

pub fn listing(memories: &[Item], room: usize) -> Listing {
    Listing::new(memories, room, |memories| prompt!("infer").with(&json!({"memories": memories})))
}

pub fn read(listing: &Listing, memories: &[Item], text: &str) -> Result<Vec<Inference>, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        inferences: Vec<Drawn>,
    }
    #[derive(Deserialize)]
    struct Drawn {
        premises: Vec<i64>,
        inference: String,
    }
    let mut inferences = Vec::new();
    for Drawn { premises, inference } in reply::parse::<Reply>(text)?.inferences {
        let premises = listing.positions(&premises)?;
        let content = tidy(&inference, MOST_CHARACTERS).filter(|_| (2..=MOST_PREMISES).contains(&premises.len()));
        inferences.extend(content.map(|content| Inference {
            premises: with_lenders(premises, &content, &memories[..listing.shown]),
            content,
        }));
    }
    inferences.truncate(MOST_INFERENCES);
    Ok(inferences)
}

/// Adds each memory that lent the inference a word without being cited: erasing it must reach the inference too.
fn with_lenders(mut premises: Vec<usize>, inference: &str, shown: &[Item]) -> Vec<usize> {
    let stems: Vec<Vec<String>> = shown.iter().map(|item| grounding::openings(&item.text)).collect();
    // Every inference is asked to say "probably".
    for stem in grounding::openings(inference).iter().filter(|stem| *stem != "prob") {
        if !premises.iter().any(|at| stems[*at].contains(stem)) {
            premises.extend(stems.iter().position(|own| own.contains(stem)));
        }
    }
    premises
}
