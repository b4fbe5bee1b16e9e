//! The index and the ranking behind `mem_search`; docs/search.md explains both.
//!
//! The caller stores what [`build_segment`] and [`encode_tokens`] return, and hands it back to [`search`] through a
//! [`Store`].

mod calibrate;
mod codes;
mod index;
mod lexical;
mod lexicon;
mod masking;
mod nearest;
mod past;
mod paste;
mod plan;
mod pool;
mod question;
mod queue;
mod rank;
mod recency;
mod rerank;
mod search;
mod segment;
mod select;
mod stand_ins;
mod store;
mod subject;
mod text;
mod tokens;

pub use nearest::{MemoryCodes, SharedWords};
pub use past::{Past, Version, tells_of_a_change};
pub use paste::beside_paste;
pub use question::is_about_asker;
pub use search::{Hit, Mode, Query, search};
pub use segment::{
    Codes, Entry, ItemKind, build_segment, merge_segments, recode_segment, reindex_segment, segment_ords,
};
pub use store::{Row, Store};
pub use text::terms;
pub use tokens::encode_tokens;

/// Loads the word lists now rather than in the first search, for a process that is about to fork.
pub fn warm() {
    let _ = text::terms("We walked.");
    lexicon::warm();
}

/// A stored segment cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Corrupt {
    #[error("an index segment has the unknown format version {0}")]
    Version(u8),
    #[error("an index segment is damaged")]
    Damaged,
}
