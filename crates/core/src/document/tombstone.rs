//! Recognising erased words when they are sent again, without keeping them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use sha2::{Digest, Sha256};

use crate::Time;

/// Stands where words were erased from stored text.
pub const ERASED: &str = "[erased]";

const HINTED_BYTES: usize = 10;

/// This is a stored format.
#[derive(Clone, Debug, PartialEq)]
pub struct Tombstone {
    pub digest: Vec<u8>,
    pub length: u32,
    /// A few bits of the opening bytes, so that most positions in a text need no digest.
    pub hint: i16,
}

/// A tombstone holds for words sent under one `custom_id`, or as said at one time. Elsewhere they are a new statement.
pub fn scopes(custom_id: Option<&str>, said_at: Time) -> Vec<i64> {
    let by_time = scope("\0at\0", &said_at.timestamp_micros().to_le_bytes());
    custom_id.map(scope_of_id).into_iter().chain([by_time]).collect()
}

pub fn scope_of_id(custom_id: &str) -> i64 {
    scope("\0id\0", custom_id.as_bytes())
}

fn scope(kind: &str, value: &[u8]) -> i64 {
    let digest = Sha256::new().chain_update(kind).chain_update(value).finalize();
    i64::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
}

impl Tombstone {
    /// One for each sentence of `words`, so that a resend with some other change is still recognised.
    pub fn of_sentences(words: &str) -> Vec<Tombstone> {
        let of = |sentence: &str| {
            let bytes = sentence.as_bytes();
            Tombstone { digest: digest(bytes), length: bytes.len() as u32, hint: hint(bytes) }
        };
        sentences(words).map(of).collect()
    }
}

/// Without their closing punctuation, and without what is erased already.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let is_edge = |c: char| c.is_whitespace() || ".!?,;。！？".contains(c);
    text.split(ERASED)
        .flat_map(|piece| memory_text::sentences(piece).into_iter().map(|sentence| &piece[sentence]))
        .map(move |sentence| sentence.trim_matches(is_edge))
        .filter(|sentence| memory_text::has_words(sentence))
}

fn digest(words: &[u8]) -> Vec<u8> {
    Sha256::digest(words)[..16].to_vec()
}

fn hint(words: &[u8]) -> i16 {
    (memory_text::hash::extend32(0, &words[..words.len().min(HINTED_BYTES)]) >> 20) as i16
}

/// Tombstones, arranged for finding their words in a text.
#[derive(Default)]
pub struct Graveyard {
    lengths: HashMap<i16, BTreeSet<usize>>,
    digests: HashSet<Vec<u8>>,
}

impl FromIterator<Tombstone> for Graveyard {
    fn from_iter<I: IntoIterator<Item = Tombstone>>(tombstones: I) -> Self {
        let mut graveyard = Graveyard::default();
        for Tombstone { digest, length, hint } in tombstones {
            graveyard.lengths.entry(hint).or_default().insert(length as usize);
            graveyard.digests.insert(digest);
        }
        graveyard
    }
}

impl Graveyard {
    /// Where `text` repeats the words.
    pub fn spans_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        if self.digests.is_empty() {
            return spans;
        }
        let bytes = text.as_bytes();
        let splits_word =
            |at: usize| at > 0 && at < bytes.len() && bytes[at - 1..=at].iter().all(u8::is_ascii_alphanumeric);
        for (start, _) in text.char_indices().filter(|(at, c)| !c.is_whitespace() && !splits_word(*at)) {
            for hinted in 1..=HINTED_BYTES.min(bytes.len() - start) {
                let lengths = self.lengths.get(&hint(&bytes[start..start + hinted])).into_iter().flatten();
                for span in lengths.filter(|length| HINTED_BYTES.min(**length) == hinted).map(|n| start..start + n) {
                    let is_buried = |words: &str| self.digests.contains(&digest(words.as_bytes()));
                    if !splits_word(span.end)
                        && text.get(span.clone()).is_some_and(is_buried)
                        && stands_out(text, &span)
                    {
                        spans.push(span);
                    }
                }
            }
        }
        spans
    }
}

/// One short word ("ok", "thanks") is too common to take out of the middle of another sentence.
fn stands_out(text: &str, span: &Range<usize>) -> bool {
    let is_word = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
    let (before, after) = (text[..span.start].trim_end_matches(' '), text[span.end..].trim_start_matches(' '));
    span.len() >= HINTED_BYTES
        || text[span.clone()].contains(' ')
        || !(is_word(before.chars().next_back()) || is_word(after.chars().next()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erased_words_are_found_wherever_they_stand_whole() {
        let graveyard: Graveyard = Tombstone::of_sentences("My code is 4471. Ok. I am gay.").into_iter().collect();
        let found =
            |text: &str| graveyard.spans_in(text).into_iter().map(|span| text[span].to_owned()).collect::<Vec<_>>();
        assert_eq!(found("Héllo. I am gay and My code is 4471!"), ["I am gay", "My code is 4471"]);
        assert_eq!(found(" Ok\n"), ["Ok"]);
        assert!(found("Ok then. My code is 44712").is_empty());
    }
}
