//! A community's summary in prose. It rests on the same statements as the built-in one, so it is hidden and erased
//! with them.

use memory_core::{Result, Settings, Task};
use memory_llm::Endpoint;
use memory_llm::tasks::{Item, summarise};

use crate::endpoints::{self, Ask, Stored};
use crate::jobs::Job;
use crate::llm::steps::{Planned, Step};
use crate::pg::Db;
use crate::store;
use crate::write::Writer;

pub struct Summarise;

/// None if the community is gone or out of date.
fn statements(db: &Db, job: &Job) -> Vec<String> {
    let edges: Option<Vec<String>> = store::llm::summary_basis(db, &job.container, job.subject);
    edges.map_or_else(Vec::new, |edges| store::evolve::edge_texts(db, &job.container, &edges))
}

impl Step for Summarise {
    type Plan = Vec<String>;
    type Reply = String;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Summarise)
    }

    fn plan(db: &Db, job: &Job, _: &Settings, endpoint: Option<&Endpoint>, _: usize) -> Result<Planned<Self>> {
        let shown = statements(db, job);
        let ask = endpoint.filter(|_| !shown.is_empty()).map(|endpoint| {
            let items: Vec<Item> = shown.iter().map(|text| Item::new(text, None)).collect();
            Ask::chat(endpoint, &summarise::listing(&items, endpoint.prompt_tokens()).prompt, summarise::read)
        });
        Ok((shown, ask.into_iter().collect()))
    }

    fn store(writer: &mut Writer, job: &Job, shown: &Vec<String>, replies: &[String]) -> Result<()> {
        if let Some(summary) = replies.first().filter(|_| statements(writer.db, job) == *shown) {
            store::llm::set_summary(writer.db, &job.container, job.subject, summary, writer.clock);
            writer.log("synthesis", "An LLM wrote the summary of a community.", None, &[]);
        }
        Ok(())
    }
}
