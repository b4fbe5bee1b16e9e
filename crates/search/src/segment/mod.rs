//! The immutable unit of the index. docs/search.md describes the layout.

mod bytes;
mod read;
mod write;

pub(crate) use read::Segment;
pub use read::segment_ords;
pub use write::{build_segment, merge_segments};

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

/// An item's kind and what is known of its text, in one stored byte.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits(u8);

impl Traits {
    const KIND: u8 = 0b11;
    pub const ASSISTANT: u8 = 1 << 2;
    pub const HAS_EVENT: u8 = 1 << 3;
    /// The last sentence is a question.
    pub const ASKS: u8 = 1 << 4;
    pub const FIRST_PERSON: u8 = 1 << 5;
    /// The text says when something happened.
    pub const TELLS_TIME: u8 = 1 << 6;
    /// The text holds a number or a word for one.
    pub const TELLS_NUMBER: u8 = 1 << 7;

    pub fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    pub fn kind(self) -> ItemKind {
        match self.0 & Self::KIND {
            0 => ItemKind::Chunk,
            1 => ItemKind::Memory,
            _ => ItemKind::Edge,
        }
    }
}

/// Vectors are comparable only within one space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Space {
    pub model: u16,
    pub dimensions: u32,
}
