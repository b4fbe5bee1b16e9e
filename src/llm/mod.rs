//! The steps that an LLM endpoint can take over. Ingestion's run as jobs, with no transaction open during a call; the
//! rest are synchronous and can be cancelled.

mod calls;
mod embed;
pub mod endpoints;
mod evolution;
mod extract;
mod judge;
pub mod models;
pub mod reads;
mod steps;

pub use calls::{Ask, Calls, add_up_calls};
pub use embed::{EMBED, queue_embedding};
pub use evolution::{ALIAS, INFER, MERGE, SUMMARISE};
pub use extract::{EXTRACT, Passage, queue_extraction};
pub use judge::{JUDGE, queue_judging};
use memory_core::{Settings, Time};
use memory_llm::tasks::Item;
pub use models::Model;

/// A text to show a model, with the day on which it was said.
fn dated(text: &str, said_at: Time, settings: &Settings) -> Item {
    Item::new(text, Some(day(said_at, settings)))
}

fn day(at: Time, settings: &Settings) -> String {
    at.with_timezone(&settings.time_zone.0).date_naive().to_string()
}
