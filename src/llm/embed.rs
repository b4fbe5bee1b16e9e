//! The job that gives a container's items vectors from the database's active model. When a container that is still on
//! another model has them all, it switches over in one transaction.

use memory_core::{Result, Settings};
use memory_llm::Endpoint;

use super::steps::{Planned, Step};
use crate::endpoints::{self, Ask, Model, Stored};
use crate::jobs::{Cursor, Job, schedule};
use crate::pg::Db;
use crate::store::{self, Unembedded};
use crate::write::{self, Writer};

pub struct Embed;

pub struct Plan {
    model: Model,
    items: Vec<Unembedded>,
    per_request: usize,
    /// Whether there may be more after `items`.
    is_partial: bool,
}

impl Plan {
    /// Returns whether anything is left after the first `done` items.
    fn queue_rest(&self, db: &Db, job: &Job, done: usize) -> bool {
        let after_all = self.items.last().filter(|_| self.is_partial).map(|last| last.ord + 1);
        let from = self.items.get(done).map(|next| next.ord).or(after_all);
        from.inspect(|from| schedule::embedding(db, &job.container, *from)).is_some()
    }
}

impl Step for Embed {
    type Plan = Plan;
    type Reply = Vec<Vec<f32>>;

    fn endpoint(db: &Db, _: &Job, _: &Settings) -> Result<Option<Stored>> {
        Model::active(db).endpoint.map(|name| endpoints::named(db, &name)).transpose()
    }

    fn plan(db: &Db, job: &Job, _: &Settings, endpoint: Option<&Endpoint>, share: usize) -> Result<Planned<Self>> {
        let model = Model::active(db);
        if model.endpoint.as_ref() != endpoint.map(|endpoint| &endpoint.name) {
            return Err(memory_core::Error::new(memory_core::Code::Stale, "the embedding model has just changed", ""));
        }
        // After each failure the request shrinks, down to the one text that may be at fault.
        let (per_request, share) = match job.attempt {
            // The built-in model works while the container's writers wait.
            1 if endpoint.is_none() => (Endpoint::EMBEDDING_BATCH, 1),
            1 => (Endpoint::EMBEDDING_BATCH, share),
            2 => (Endpoint::EMBEDDING_BATCH / 8, 1),
            _ => (1, 1),
        };
        let items =
            store::models::unembedded(db, &job.container, model.id, Cursor::of(job), (per_request * share) as i64);
        let ask = |endpoint: &Endpoint, batch: &[Unembedded]| {
            let shown: Vec<_> = batch.iter().map(|item| memory_input::layout::shown(&item.text, None)).collect();
            let (texts, model): (Vec<&str>, _) = (shown.iter().map(|text| &**text).collect(), model.clone());
            Ask::new(endpoint.embed(&texts, false), move |output| model.fitting(output))
        };
        let asks = items.chunks(per_request).filter_map(|batch| Some(ask(endpoint?, batch))).collect();
        Ok((Plan { is_partial: items.len() == per_request * share, model, items, per_request }, asks))
    }

    fn store(writer: &mut Writer, job: &Job, plan: &Plan, replies: &[Self::Reply]) -> Result<()> {
        // Whoever chose another model meanwhile queued a job for it.
        if writer.index.active.id != plan.model.id {
            return Ok(());
        }
        let vectors = plan.model.endpoint.as_ref().map(|_| replies.concat());
        let done = vectors.as_ref().map_or(plan.items.len(), Vec::len);
        write::store_vectors(writer, &plan.items[..done], vectors)?;
        if !plan.queue_rest(writer.db, job, done) {
            write::switch_model_if_ready(writer)?;
        }
        Ok(())
    }

    fn can_split(plan: &Plan) -> bool {
        plan.per_request.min(plan.items.len()) > 1
    }

    fn skip(db: &Db, job: &Job, plan: &Plan) {
        plan.queue_rest(db, job, plan.per_request);
    }
}
