//! Reads that are shaped for a prompt, or that explain one. All rest on the one read path in `search`.

pub mod answer;
pub mod context;
pub mod explain;
pub mod layout;
mod options;
pub mod profile;

pub use options::ReadOptions;
