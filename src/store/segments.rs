//! Index segments and vectors, which are large enough to be lent rather than copied.

use half::f16;
use memory_core::{Code, Error};

use super::row::{FromRow, rows};
use crate::pg::{Db, Row};

rows! {
    /// An item that has no vector from some model.
    pub struct Unembedded {
        ord: u32,
        text: String,
        /// A memory from a chunk is matched word by word through that chunk's codes.
        has_chunk: bool,
    }
}

/// The column `embedding`.
pub struct StoredVector(pub Option<Vec<f32>>);

impl FromRow for StoredVector {
    fn from_row(row: &Row) -> StoredVector {
        let widen = |half: &[u8; 2]| f16::from_ne_bytes(*half).to_f32();
        StoredVector(row.bytes(c"embedding", |bytes| {
            (!bytes.is_empty()).then(|| halves(bytes).as_chunks().0.iter().map(widen).collect())
        }))
    }
}

/// The f16s of a halfvec, which starts with its length and two unused bytes.
fn halves(halfvec: &[u8]) -> &[u8] {
    halfvec.get(4..).unwrap_or_default()
}

/// The newest first.
pub fn visit_segments(db: &Db, container: &str, visit: &mut dyn FnMut(&[u8])) {
    super::search::segments(db, container, |row| row.bytes(c"data", &mut *visit));
}

/// `visit` is given a container's name, the last ordinal of one of its segments, and that segment.
pub fn visit_segments_of(db: &Db, containers: &[String], mut visit: impl FnMut(&[u8], u32, &[u8])) {
    // A statement's rows are all copied before the first is read. Few at a time reuse the same memory, which on Citus
    // would not pay for asking every shard again.
    let at_a_time = if crate::pg::citus::is_loaded() { usize::MAX } else { 16 };
    for some in containers.chunks(at_a_time) {
        super::search::segments_of(db, some, |row| {
            row.bytes(c"container", |name| row.bytes(c"data", |data| visit(name, row.get(c"last_ord"), data)));
        });
    }
}

/// Which vectors to read.
pub struct Space {
    pub model: i16,
    /// Token codes are larger than the vector, and of use only if the query has them too.
    pub with_tokens: bool,
}

/// `visit` is given an ordinal, its vector's f16s and its token codes.
pub fn visit_vectors(db: &Db, container: &str, ords: &[u32], space: Space, mut visit: impl FnMut(u32, &[u8], &[u8])) {
    super::search::vectors(db, container, ords, space.model, space.with_tokens, |row| {
        row.bytes(c"embedding", |vector| row.bytes(c"tokens", |tokens| visit(row.get(c"ord"), halves(vector), tokens)));
    });
}

pub fn corrupt(cause: memory_search::Corrupt) -> Error {
    Error::new(Code::Damaged, cause.to_string(), "Check the server's storage, and restore from a backup.")
}
