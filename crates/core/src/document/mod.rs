//! Turning what a caller sends into messages, and messages into passages.

mod input;
mod overlap;
mod passages;
mod tombstone;
mod transcript;

pub use input::{Body, Incoming, Message};
pub use overlap::{new_text, repeated_messages};
pub use passages::passages;
pub use tombstone::{ERASED, Graveyard, Tombstone, scope_of_id, scopes};
