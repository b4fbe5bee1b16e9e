//! Which pairs are worth a model's time.

use memory_language::Weight;

use crate::Side;

const MOST_ASKED: usize = 5;
/// What a shared key counts for, as similarity.
const SHARED_KEY: f32 = 0.2;
const LEAST: f32 = 0.2;
/// Trivia seldom changes anything, and what has happened changes only if it is corrected in much the same words.
const LEAST_FOR_TRIVIA: f32 = 0.4;
const LEAST_FOR_THE_PAST: f32 = 0.55;

#[derive(Clone, Copy)]
pub struct Nearness {
    /// The cosine of the two vectors, if both are known.
    pub similarity: Option<f32>,
    pub has_key: bool,
}

/// The places of the pairs to ask about, among `(older, newer, nearness)`.
pub fn shortlist(pairs: &[(usize, &Side, &Side, Nearness)]) -> Vec<usize> {
    let margin = |(_, older, newer, nearness): &(usize, &Side, &Side, Nearness)| {
        let least = match () {
            _ if older.has_happened() && older.weight == Weight::Trivia as i16 && !newer.marker => LEAST_FOR_THE_PAST,
            _ if older.has_happened() || newer.weight == Weight::Trivia as i16 => LEAST_FOR_TRIVIA,
            _ => LEAST,
        };
        nearness.similarity.unwrap_or(least) + if nearness.has_key { SHARED_KEY } else { 0.0 } - least
    };
    let mut near: Vec<(f32, usize)> =
        pairs.iter().map(|pair| (margin(pair), pair.0)).filter(|(margin, _)| *margin >= 0.0).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(MOST_ASKED).map(|(_, place)| place).collect()
}
