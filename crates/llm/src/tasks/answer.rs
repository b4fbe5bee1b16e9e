//! Answering a question from the memories found for it.

use serde::{Deserialize, Serialize};

use super::{Item, Listing, Numbered};
use crate::prompt::{clipped, prompt};
use crate::{Failure, reply};

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub text: String,
    /// The positions of the memories that it rests on. Never empty.
    pub cited: Vec<usize>,
}

pub fn listing(question: &str, today: &str, memories: &[Item], room: usize) -> Listing {
    #[derive(Serialize)]
    struct Input<'a> {
        today: &'a str,
        memories: Vec<Numbered<'a, Item>>,
        question: &'a str,
    }
    let question = clipped(question, room / 4);
    Listing::new(memories, room, |memories| prompt!("answer").with(&Input { today, memories, question }))
}

/// `None` when the memories do not answer. An answer that cites nothing is not from them.
pub fn read(listing: &Listing, text: &str) -> Result<Option<Answer>, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        used: Vec<i64>,
        answer: String,
    }
    let Reply { used, answer } = reply::parse(text)?;
    let answer = Answer { text: answer.trim().to_owned(), cited: listing.positions(&used)? };
    Ok(Some(answer).filter(|answer| !answer.cited.is_empty() && !answer.text.is_empty()))
}
