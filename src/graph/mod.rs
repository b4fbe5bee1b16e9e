//! The entities and edges that callers load, and conflicts between edges. `write` stores those that memories state.

mod edges;
mod entities;
mod erase;
mod forget;
mod read;
mod rivals;

pub use edges::{Edge, EdgeRecord};
pub use edges::{add_edges, index_edge, supersede_edge};
pub use entities::{Entity, lookup};
pub use entities::{add_entity, merge_entities, split_entity};
pub use erase::{Matches, matching};
pub use erase::{erase_edge, erase_loaded};
pub use forget::{hide_edge, restore_edges};
pub use read::edges_at;
pub use rivals::settle_all_rivals;
