//! The immutable unit of the index. docs/search.md describes the layout.

mod bytes;
mod read;
mod traits;
mod write;

pub(crate) use read::Segment;
pub use read::segment_ords;
pub(crate) use traits::{Traits, subject_term};
pub use write::{Codes, build_segment, merge_segments, recode_segment, reindex_segment};

const VERSION: u8 = 1;

/// What an item of the index stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Chunk,
    Memory,
    Edge,
}

/// One searchable item, as it is given to the index.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub ord: u32,
    pub kind: ItemKind,
    pub text: &'a str,
    /// Of unit length and any size; `None` while a remote embedding is pending.
    pub vector: Option<&'a [f32]>,
    pub model: u16,
    /// The document's dense number within the container.
    pub document: Option<u32>,
    /// The position of the item's message in its document.
    pub turn: u32,
    /// For a memory, the ordinal of the chunk it came from, which may be gone or in another segment.
    pub passage: Option<u32>,
    pub speaker: Option<&'a str>,
    pub assistant: bool,
    /// Unix seconds, like `event`.
    pub said_at: i64,
    pub event: Option<(i64, i64)>,
}

/// Vectors are comparable only within one space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Space {
    pub model: u16,
    pub dimensions: u32,
}
