//! What maintenance works out from memories and their graph. docs/evolution.md explains the rules.

pub mod alias;
mod community;
mod graph;
pub mod infer;
pub mod merge;
pub mod names;
mod pattern;
pub mod rivalry;
mod sentence;
mod stance;
pub mod summary;
pub mod vitality;
mod words;

pub use community::{SMALLEST_COMMUNITY, communities};
pub use graph::Graph;
pub use sentence::Sentence;
