//! Turning what a caller sends into messages, and messages into passages.

mod input;
mod overlap;
mod resend;
mod tombstone;

pub use input::{Body, Incoming, Message};
pub use memory_input::layout::passages;
pub use overlap::{new_sentences, new_text};
pub use resend::counterparts;
pub use tombstone::{ERASED, Graveyard, Tombstone, scope_of_id, scopes};
