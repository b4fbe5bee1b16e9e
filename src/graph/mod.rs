//! Entities and the edges between them: those that memories state, and those that callers load.

mod edges;
mod emerge;
mod entities;
mod erase;
mod forget;
mod read;
mod records;
mod rivals;
mod transfer;

pub use edges::{Edge, EdgeRecord};
pub use emerge::Emerging;
pub use entities::{Entity, lookup};
pub use erase::{Matches, matching};
pub use read::{SearchedEdge, edges_at, vitals};
pub use records::{add_records, parse_record};
pub use transfer::RECORDS;
