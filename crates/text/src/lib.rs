//! What every crate means by a word, a sentence and "the same spelling".
//!
//! Index terms, claim keys and entity keys are made from these. A change here changes the fingerprint that `build.rs`
//! of the extension computes, and containers are then indexed again.

mod estimate;
mod fold;
pub mod hash;
pub mod list;
mod sentence;
mod stem;
mod terminal;
mod token;

pub use estimate::estimate_tokens;
pub use fold::{compose, fold, fold_case, plain_punctuation};
pub use sentence::{LONGEST_SENTENCE, is_dangling, is_subject, sentence_spans, sentences};
pub use stem::{stem, uninflected};
pub use terminal::terminal_codes;
pub use token::{Kind, Token, has_words, is_apostrophe, is_blank, is_clitic, tokens, words};
