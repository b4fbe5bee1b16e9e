//! The jobs in which an LLM endpoint takes over a step. No transaction is open during a call.

mod embed;
mod evolution;
mod extract;
mod judge;
mod rulings;
mod steps;

pub use embed::Embed;
pub use evolution::{Alias, Infer, Merge, Summarise};
pub use extract::Extract;
pub use judge::Judge;
pub use steps::{run_each, run_from_cursor};
