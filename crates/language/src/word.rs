//! Words as stable hashes, so that comparing them costs nothing and keys outlive the process.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use memory_text::{fold, hash};

/// The hash of a word, blind to case, accents and hyphens ("Wi-Fi" is "wifi").
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Word(pub u64);

impl Word {
    /// For ASCII text; folds to a constant when the text is a literal.
    #[inline(always)]
    pub const fn ascii(text: &str) -> Word {
        Word(hash::EMPTY64).append(text)
    }

    pub fn of(text: &str) -> Word {
        if text.is_ascii() { Word::ascii(text) } else { Word::ascii(&fold(text)) }
    }

    /// The word with `suffix` added to its end.
    #[inline(always)]
    pub const fn append(self, suffix: &str) -> Word {
        let bytes = suffix.as_bytes();
        let mut hash = self.0;
        let mut at = 0;
        while at < bytes.len() {
            let joins = at > 0 && bytes[at - 1].is_ascii_alphabetic() && matches!(bytes[at], b'-' | b'_');
            if !joins {
                hash = hash::extend64(hash, &[bytes[at].to_ascii_lowercase()]);
            }
            at += 1;
        }
        Word(hash)
    }

    /// A hash of two words in order.
    pub fn then(self, next: Word) -> Word {
        Word(hash::extend64(hash::extend64(hash::EMPTY64, &self.0.to_le_bytes()), &next.0.to_le_bytes()))
    }
}

/// Words without repeats, in the order they were said.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Words(Vec<Word>);

impl Words {
    pub fn add(&mut self, word: Word) {
        if !self.has(word) {
            self.0.push(word);
        }
    }

    pub fn has(&self, word: Word) -> bool {
        self.0.contains(&word)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Word> + '_ {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn within(&self, other: &Words) -> bool {
        self.iter().all(|word| other.has(word))
    }

    pub fn same(&self, other: &Words) -> bool {
        self.len() == other.len() && self.within(other)
    }

    pub fn with(&self, other: &Words) -> Words {
        self.iter().chain(other.iter()).collect()
    }

    pub fn without(&self, other: &Words) -> Words {
        self.iter().filter(|&word| !other.has(word)).collect()
    }

    /// One hash for the set, whatever its order.
    pub fn digest(&self) -> Word {
        Word(self.iter().fold(0, |sum, word| sum.wrapping_add(word.then(word).0)))
    }
}

impl FromIterator<Word> for Words {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Words {
        let mut set = Words::default();
        words.into_iter().for_each(|word| set.add(word));
        set
    }
}

pub(crate) type WordMap<V> = HashMap<Word, V, BuildHasherDefault<AlreadyHashed>>;

#[derive(Default)]
pub(crate) struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 29)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}
