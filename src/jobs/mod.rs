//! The durable queue, and running what is due. What each kind of job does is up to the floors above.

pub mod board;
mod kinds;
mod queue;
mod runner;
pub mod schedule;

use memory_core::{Json, Result, Time};
use uuid::Uuid;

pub use board::wake;
pub use kinds::*;
pub use queue::{backlog, earliest, enqueue, retry};
pub use runner::{Duties, Runner};

const BUSY_DELAY: chrono::TimeDelta = chrono::TimeDelta::seconds(5);

pub struct Kind {
    pub name: &'static str,
    pub lane: Lane,
    /// How many due jobs its handler may be given together: of one container, or in the network lane of several.
    pub batch: u32,
    /// After this many errors the job has failed.
    pub attempts: u32,
}

/// Settles each job with `Runner::finish`. Those that it leaves are done if it returns `Ok`, and else are tried again.
/// An error of `Code::Stale`, which means that the container was busy, costs no attempt.
pub type Handler = fn(&Runner, &[Job]) -> Result<()>;

/// Each lane has its own worker, so a slow endpoint delays nothing local.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Local,
    Network,
}

impl Lane {
    pub const ALL: [Lane; crate::pg::LANES] = [Lane::Local, Lane::Network];
}

/// One claim of a job.
pub struct Job {
    pub container: String,
    pub id: Uuid,
    pub subject: Option<Uuid>,
    pub payload: Json,
    pub created_at: Time,
    /// From 1.
    pub attempt: u32,
    claim: u32,
    pub kind: &'static Kind,
}

/// The messages are stored, so they must not quote a user's text.
pub enum Outcome {
    Done,
    /// Not now, for this reason. Costs no attempt.
    Later(Time, Option<String>),
    /// Costs an attempt: it is tried again after a growing delay, or fails if that was the last.
    Error(String),
    /// Trying again would not help.
    Failed(String),
}

impl Outcome {
    /// A container that was busy costs no attempt.
    pub fn after(error: memory_core::Error, now: Time) -> Outcome {
        match error.code {
            memory_core::Code::Stale => Outcome::Later(now + BUSY_DELAY, Some(error.message)),
            _ => Outcome::Error(error.message),
        }
    }
}
