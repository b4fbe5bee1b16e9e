//! What a search needs from storage.

/// An item that the caller may see.
#[derive(Clone, Debug)]
pub struct Row {
    pub ord: u32,
    /// As it will be returned, with stale spans masked.
    pub text: String,
    /// The masked words.
    pub hidden: Vec<String>,
    /// For a chunk, the ordinals of the visible memories said in it.
    pub facts: Vec<u32>,
    /// The latest saying, in Unix seconds.
    pub said_at: i64,
    /// About 0.8 to 1.1, from strength and the like; 1 is neutral. A guess has about 0.
    pub weight: f32,
}

/// One container, or several whose ordinals are laid end to end, under one snapshot and one filter.
pub trait Store {
    /// Visits every segment, in any order, with the number at which its container's ordinals start.
    fn segments(&mut self, visit: &mut dyn FnMut(u32, &[u8]));

    /// Visits each item that has a vector with its ordinal, its little-endian f16s and its token codes (or nothing).
    #[allow(clippy::type_complexity)]
    fn vectors(&mut self, ords: &[u32], visit: &mut dyn FnMut(u32, &[u8], &[u8]));

    /// The items that are visible and pass the filter, in any order.
    fn rows(&mut self, ords: &[u32]) -> Vec<Row>;

    /// Every ordinal that `rows` would return. A full scan, used only when `rows` keeps coming back short.
    fn eligible(&mut self) -> Vec<u32>;

    /// What to show, under its ordinal, in the place of a hidden memory that matches. If that is another memory, the row
    /// has its ordinal as `facts` and the words of the hidden one as `hidden`.
    fn stand_in(&mut self, _ord: u32) -> Option<Row> {
        None
    }

    /// Called during long work. It may unwind, to cancel the search.
    fn poll(&mut self);
}
