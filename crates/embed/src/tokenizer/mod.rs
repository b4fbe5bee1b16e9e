//! Each model's own way of cutting text into tokens. `[SEP]` and its like are ordinary text when a user writes them.

mod unigram;
mod vocabulary;
mod word_piece;

use std::ops::Range;

pub use unigram::likelihood;
pub use vocabulary::Vocabulary;

/// Bounds the time spent on input that yields few tokens, such as one endless word.
const MOST_BYTES_READ: usize = 1 << 18;

#[derive(Debug, Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    /// The bytes of the text that each token came from. Empty for a token that only marks the start of a word.
    pub spans: Vec<Range<usize>>,
}

/// The first `limit` tokens of a text, without special tokens.
pub fn tokenize(vocabulary: &Vocabulary, text: &str, limit: usize) -> Tokens {
    let text = &text[..text.floor_char_boundary(MOST_BYTES_READ)];
    let mut tokens = match vocabulary.scores {
        [] => word_piece::tokenize(vocabulary, text, limit),
        _ => unigram::tokenize(vocabulary, text, limit),
    };
    tokens.ids.truncate(limit);
    tokens.spans.truncate(limit);
    tokens
}
