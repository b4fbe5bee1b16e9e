//! Keys and ids made from words. These are stored formats.

use memory_text::{fold, hash};
use uuid::Uuid;

/// Equal for two spellings of one name: "Ana" and "ANA", "Dr. Chen" and "Dr Chen".
pub fn name_key(name: &str) -> String {
    let folded = fold(name);
    let words = folded.split(|c: char| c.is_whitespace() || c == ',' || c == '\u{feff}');
    let mut words: Vec<&str> = words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && words[0] == "the" {
        words.remove(0);
    }
    if words.is_empty() { folded } else { words.join(" ") }
}

/// Equal for `CEO_OF`, `ceo_of` and "CEO of".
pub fn relation_key(relation_type: &str) -> String {
    let folded = fold(relation_type);
    let words: Vec<&str> = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { folded } else { words.join("_") }
}

/// A 128-bit hash, with its halves mixed.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> u128 {
    let add = |hash, part: &str| hash::extend128(hash::extend128(hash, part.as_bytes()), &[0]);
    let hash = parts.into_iter().fold(hash::EMPTY128, add);
    let mixed = (hash ^ (hash >> 64)).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    mixed ^ (mixed >> 64)
}

/// The same id for the same parts, in any container.
pub fn stable_id<'a>(parts: impl IntoIterator<Item = &'a str>) -> Uuid {
    uuid::Builder::from_custom_bytes(digest(parts).to_be_bytes()).into_uuid()
}

pub fn stable_key<'a>(parts: impl IntoIterator<Item = &'a str>) -> i64 {
    digest(parts) as i64
}
