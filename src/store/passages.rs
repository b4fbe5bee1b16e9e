//! A chunk as it is indexed and shown.

use memory_core::visibility::{Cut, MASK};
use memory_input::layout;

use super::Chunk;
use crate::pg::Db;

/// `text`, which is the chunk's with some words masked, without markup. Rows of a table get the names of their columns
/// from `table`, or else from the stored chunk that has them.
pub fn shown(db: &Db, container: &str, chunk: &Chunk, text: &str, table: Option<&Chunk>) -> String {
    let stored = || super::documents::table_above(db, container, chunk.document, chunk.turn, chunk.position);
    let table = layout::continues_table(text).then(|| table.cloned().or_else(stored)).flatten();
    let header =
        table.map(|table| Cut::new(&table.content, table.forgotten.iter().map(|span| span.start..span.end), MASK).text);
    layout::shown(text, header.as_deref()).into_owned()
}
