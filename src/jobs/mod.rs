//! Background work: a durable queue, and the processes that run it.

mod board;
mod launcher;
mod queue;
mod runner;
mod worker;

pub use board::wake;
pub use launcher::register;
use memory_core::{Json, Result, Time};
pub use queue::{backlog, enqueue, retry};
pub use runner::Runner;
use uuid::Uuid;

use crate::evolve;

const BUSY_DELAY: chrono::TimeDelta = chrono::TimeDelta::seconds(5);

/// Every kind of job.
const KINDS: &[&Kind] = &[
    &crate::llm::EMBED,
    &crate::llm::EXTRACT,
    &crate::llm::JUDGE,
    &crate::llm::INFER,
    &crate::llm::MERGE,
    &crate::llm::ALIAS,
    &crate::llm::SUMMARISE,
    &evolve::EVOLVE,
    &evolve::EXPIRE,
    &evolve::TIDY,
];

/// Run at the start of each round, and every second in a long one. Each returns whether it has more to do at once.
const HOOKS: &[fn(&Runner) -> Result<bool>] =
    &[crate::follow::catch_up, evolve::fold_uses, crate::llm::add_up_calls, crate::cluster::roles::catch_up];

pub struct Kind {
    pub name: &'static str,
    pub lane: Lane,
    /// How many due jobs `run` may be given together: of one container, or in the network lane of several.
    pub batch: u32,
    /// After this many errors the job has failed.
    pub attempts: u32,
    /// Settles each job with `Runner::finish`. Those that it leaves are done if it returns `Ok`, and else are tried
    /// again. An error of `Code::Stale`, which means that the container was busy, costs no attempt.
    pub run: fn(&Runner, &[Job]) -> Result<()>,
}

/// Each lane has its own worker, so a slow endpoint delays nothing local.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Local,
    Network,
}

impl Lane {
    const ALL: [Lane; crate::pg::LANES] = [Lane::Local, Lane::Network];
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
    kind: &'static Kind,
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

/// The names of the kinds in `lanes`.
pub fn kinds_in(lanes: &[Lane]) -> Vec<String> {
    KINDS.iter().filter(|kind| lanes.contains(&kind.lane)).map(|kind| kind.name.to_owned()).collect()
}

fn kind_named(name: &str) -> Option<&'static Kind> {
    KINDS.iter().copied().find(|kind| kind.name == name)
}
