//! Inferences from new memories and those just before them.

use memory_core::{Result, Role, Settings, Task};
use memory_evolve::names::{name_key, stable_key};
use memory_llm::Endpoint;
use memory_llm::tasks::Item;
use memory_llm::tasks::infer::{self, Inference};

use super::{AT_ONCE, Newcomers, is_unchanged};
use crate::endpoints::{self, Ask, Stored, dated};
use crate::evolve;
use crate::jobs::{Cursor, INFER, Job};
use crate::llm::steps::{Planned, Step};
use crate::pg::Db;
use crate::store::{self, StoredMemory};
use crate::write::Writer;

pub struct Infer;

impl Step for Infer {
    /// With all that is shown, the new memories first.
    type Plan = (Newcomers, Vec<StoredMemory>);
    type Reply = Vec<Inference>;

    fn endpoint(db: &Db, job: &Job, settings: &Settings) -> Result<Option<Stored>> {
        endpoints::chosen(db, &job.container, settings, Task::Infer)
    }

    fn plan(db: &Db, job: &Job, settings: &Settings, endpoint: Option<&Endpoint>, _: usize) -> Result<Planned<Self>> {
        let new = Newcomers::load(db, job, endpoint.is_some() && settings.infer);
        let earlier = store::llm::stated_before(db, &job.container, Cursor::of(job), AT_ONCE);
        let mut shown = [&new.memories[..], &earlier].concat();
        shown.retain(|stored| stored.memory.summary.role == Role::User);
        let has_news = shown.len() > 1 && shown[0].ord >= Cursor::of(job);
        let ask = endpoint.filter(|_| has_news).map(|endpoint| {
            let summaries = shown.iter().map(|stored| &stored.memory.summary);
            let items: Vec<Item> =
                summaries.map(|summary| dated(&summary.content, summary.said_at, settings)).collect();
            let listing = infer::listing(&items, endpoint.prompt_tokens());
            Ask::chat(endpoint, &listing.prompt.clone(), move |text| infer::read(&listing, &items, text))
        });
        Ok(((new, shown), ask.into_iter().collect()))
    }

    fn store(writer: &mut Writer, job: &Job, (new, shown): &Self::Plan, replies: &[Self::Reply]) -> Result<()> {
        for Inference { content, premises } in replies.iter().flatten() {
            let support: Vec<&StoredMemory> = premises.iter().map(|at| &shown[*at]).collect();
            // What follows from older memories alone has been asked before, and a caller may have declined it.
            let is_news = support.iter().any(|stored| stored.ord >= Cursor::of(job));
            if is_news && support.iter().all(|stored| is_unchanged(writer, stored)) {
                evolve::infer(writer, stable_key(["llm", &name_key(content)]), content, &support, support.len())?;
            }
        }
        new.queue_rest(writer.db, job, &INFER);
        Ok(())
    }

    fn skip(db: &Db, job: &Job, (new, _): &Self::Plan) {
        new.queue_rest(db, job, &INFER);
    }
}
