//! Which pairs are worth a model's time.

use memory_language::Weight;

use crate::Side;

/// For a statement with words of change or a shared key, and for any other.
const MOST_ASKED: (usize, usize) = (6, 3);
/// A change often shares little with what it ends, so this many of the nearest pairs may fall short by this much.
const BENEFIT_OF_DOUBT: (usize, f32) = (2, 0.17);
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
    let mut near: Vec<_> = pairs.iter().map(|pair| (margin(pair), pair)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let is_asked = |rank: usize, margin: f32, older: &Side, newer: &Side, has_key: bool| {
        let tells_change = newer.marker || newer.claim.announces_change();
        let may_be_hidden = !older.has_happened() && newer.weight != Weight::Trivia as i16;
        let has_benefit = may_be_hidden && rank < BENEFIT_OF_DOUBT.0 * (1 + usize::from(tells_change));
        rank < if tells_change || has_key { MOST_ASKED.0 } else { MOST_ASKED.1 }
            && margin >= if has_benefit { -BENEFIT_OF_DOUBT.1 } else { 0.0 }
    };
    let asked = near
        .into_iter()
        .enumerate()
        .filter(|(rank, (margin, pair))| is_asked(*rank, *margin, pair.1, pair.2, pair.3.has_key));
    asked.map(|(_, (_, pair))| pair.0).collect()
}
