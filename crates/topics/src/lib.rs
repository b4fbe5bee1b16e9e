//! Deciding what is about a topic, and fitting memories into a prompt. docs/forgetting.md and docs/prompts.md
//! describe the behaviour.

pub mod context;
mod described;
mod lexicon;
mod named;
mod passage;
mod topic;
mod words;

pub use passage::{codes, pieces, refers_back, refers_to_person, telling_words};
pub use topic::{Embed, Text, Topic};

/// The cosine of two unit vectors.
pub fn cosine(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}
