//! Hiding things until they are restored, and erasing them for good.

mod echoes;
mod erase;
mod forget;
mod retention;

pub use erase::Erasure;
pub use erase::{erase, erase_container, erase_target, erase_withdrawn};
pub use forget::{forget, forget_content, forget_edge, forget_memory, forget_words, in_batch, restore};
pub use retention::erase_old;
