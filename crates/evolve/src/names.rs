//! Keys and ids made from words. These are stored formats.

use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

/// Without case or Latin accents.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).flat_map(char::to_lowercase).collect()
}

/// Equal for two spellings of one name: "Ana" and "ANA", "Dr. Chen" and "Dr Chen".
pub fn name_key(name: &str) -> String {
    let folded = fold(name).replace(['’', '‘'], "'");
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

/// 128-bit FNV-1a, with its halves mixed.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> u128 {
    const PRIME: u128 = 0x0000_0000_0100_0000_0000_0000_0000_013b;
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    let hash = bytes
        .fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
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
