//! The English Snowball stemmer.

use rust_stemmers::{Algorithm, Stemmer};

/// Longer words are not English, and the stemmer is not linear.
const LONGEST_STEMMED: usize = 32;

/// Equal for the words of one family: "hospital", "hospitals" and "hospitality". Anything but a folded English word is
/// its own stem.
pub fn stem(folded: &str) -> String {
    if folded.len() > LONGEST_STEMMED || !folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return folded.to_owned();
    }
    Stemmer::create(Algorithm::English).stem(folded).into_owned()
}

/// Equal only for the forms of one word: the stem, and whatever else than an inflection was cut to reach it.
pub fn uninflected(folded: &str) -> String {
    let stem = stem(folded);
    let shared = stem.bytes().zip(folded.bytes()).take_while(|(left, right)| left == right).count();
    let (root, cut) = folded.split_at(shared);
    let cut = cut.strip_suffix('s').filter(|rest| !rest.ends_with(['s', 'u'])).unwrap_or(cut);
    let cut = cut.strip_suffix("ing").or(cut.strip_suffix("ed")).unwrap_or(cut).trim_end_matches(['e', 'i', 'y']);
    // What is left of the endings of "running" and "voted".
    let is_remnant = cut.len() == 1 && root.ends_with(cut) || cut == "d" && root.ends_with('e');
    if cut.is_empty() || is_remnant { stem } else { format!("{stem}-{cut}") }
}
