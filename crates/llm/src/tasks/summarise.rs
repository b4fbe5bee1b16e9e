//! A summary of what is known about a community of entities.

use serde::Deserialize;
use serde_json::json;

use super::{Item, Listing, tidy};
use crate::prompt::prompt;
use crate::{Failure, reply};

const MOST_CHARACTERS: usize = 2000;

pub fn listing(facts: &[Item], room: usize) -> Listing {
    Listing::new(facts, room, |facts| prompt!("summarise").with(&json!({"facts": facts})))
}

pub fn read(text: &str) -> Result<String, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        summary: String,
    }
    tidy(&reply::parse::<Reply>(text)?.summary, MOST_CHARACTERS)
        .ok_or_else(|| Failure::bad_reply("the summary is empty or too long"))
}
