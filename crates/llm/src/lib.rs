//! Talking to language models: what to ask, how each provider wants it sent, and how far to trust the reply.
//!
//! A task in [`tasks`] makes a [`Prompt`] and reads its answer. [`Endpoint::chat`] and [`Endpoint::embed`] turn work
//! into a [`Request`], and [`run`] sends several of those while the calling thread stays free to be cancelled.

mod endpoint;
mod failure;
mod http;
mod key;
mod prompt;
mod protocol;
mod reply;
pub mod space;
pub mod tasks;

pub use endpoint::{Endpoint, Invalid, Options, Provider};
pub use failure::{Failure, Fault};
pub use http::{Exchange, run};
pub use prompt::Prompt;
pub use protocol::{Output, Request, Usage};
