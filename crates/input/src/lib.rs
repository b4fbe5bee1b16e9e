//! The front door. docs/input.md lists what it takes.
//!
//! [`messages`] finds who said what, in an SDK's JSON or in a transcript. [`layout`] then tells, within one message's
//! stored text, what the person said from what they only pasted, quoted or had wrapped around it.

mod escapes;
pub mod layout;
mod lists;
pub mod messages;

pub use escapes::storable_json;
pub use layout::{Form, Paragraph, paragraphs};
