//! Recognising erased words when they are sent again, without keeping them.

use std::collections::HashMap;
use std::ops::Range;

use sha2::{Digest, Sha256};

use crate::Time;

/// Stands where words were erased from stored text.
pub const ERASED: &str = "[erased]";

/// Anything shorter ("ok", "thanks") is too common to take out of the middle of another message.
const SHORTEST_PHRASE: usize = 10;

/// This is a stored format.
#[derive(Clone, Debug, PartialEq)]
pub struct Tombstone {
    /// The document or time under which the words were sent. Elsewhere they are a new statement.
    pub scope: i64,
    pub digest: Vec<u8>,
    pub length: u32,
    /// A few bits of the opening bytes, so that most positions in a text need no digest.
    pub hint: i16,
}

/// The scopes of a message: its document's caller id, and the time at which it was said.
pub fn scopes(custom_id: Option<&str>, said_at: Time) -> Vec<i64> {
    let scope = |kind: &str, value: &[u8]| {
        let digest = Sha256::new().chain_update(kind).chain_update(value).finalize();
        i64::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
    };
    let by_id = custom_id.map(|id| scope("\0id\0", id.as_bytes()));
    by_id.into_iter().chain([scope("\0at\0", &said_at.timestamp_micros().to_le_bytes())]).collect()
}

impl Tombstone {
    pub fn new(scope: i64, words: &str) -> Tombstone {
        let words = words.trim().as_bytes();
        Tombstone { scope, digest: digest(scope, words), length: words.len() as u32, hint: hint(words) }
    }
}

fn digest(scope: i64, words: &[u8]) -> Vec<u8> {
    Sha256::new().chain_update(scope.to_le_bytes()).chain_update(words).finalize()[..16].to_vec()
}

fn hint(words: &[u8]) -> i16 {
    let mixed =
        words.iter().take(SHORTEST_PHRASE).fold(0u32, |sum, byte| (sum ^ u32::from(*byte)).wrapping_mul(0x0100_0193));
    (mixed >> 20) as i16
}

/// Where `text` repeats erased words.
pub fn erased_spans(text: &str, tombstones: &[Tombstone]) -> Vec<Range<usize>> {
    let mut by_hint: HashMap<i16, Vec<&Tombstone>> = HashMap::new();
    for tombstone in tombstones {
        by_hint.entry(tombstone.hint).or_default().push(tombstone);
    }
    let mut spans = Vec::new();
    if by_hint.is_empty() {
        return spans;
    }
    let (bytes, text_end) = (text.as_bytes(), text.trim_end().len());
    let splits_word =
        |at: usize| at > 0 && at < bytes.len() && bytes[at - 1..=at].iter().all(u8::is_ascii_alphanumeric);
    let text_start = text.len() - text.trim_start().len();
    for (start, _) in text[..text_end].char_indices().filter(|(at, _)| !splits_word(*at)) {
        for tombstone in by_hint.get(&hint(&bytes[start..text_end])).into_iter().flatten() {
            let span = start..start + tombstone.length as usize;
            let fits = span.len() >= SHORTEST_PHRASE || span == (text_start..text_end);
            if fits
                && !splits_word(span.end)
                && bytes.get(span.clone()).is_some_and(|words| digest(tombstone.scope, words) == tombstone.digest)
            {
                spans.push(span);
            }
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erased_words_are_found_wherever_they_stand_whole() {
        let tombstones = [Tombstone::new(1, "my code is 4471"), Tombstone::new(1, "ok")];
        let found = |text: &str| {
            erased_spans(text, &tombstones).into_iter().map(|span| text[span].to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(found("Héllo, ok, my code is 4471."), ["my code is 4471"]);
        assert_eq!(found(" ok\n"), ["ok"]);
        assert!(found("my code is 44712").is_empty());
    }
}
