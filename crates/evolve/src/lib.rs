//! What maintenance works out from memories and their graph. docs/evolution.md explains the rules.

pub mod alias;
mod community;
mod graph;
pub mod infer;
pub mod merge;
pub mod names;
pub mod rivalry;
mod sentence;
pub mod vitality;
mod words;

pub use community::communities;
pub use graph::Graph;
pub use sentence::Sentence;
