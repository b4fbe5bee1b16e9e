//! The database's embedding model. Each container stays on its old one until it has been embedded again.

use memory_core::{BUILT_IN, Result, Settings, limits};
use memory_llm::{Failure, Fault, Output, space};

use super::calls::{Answer, Ask};
use crate::jobs::schedule;
use crate::model;
use crate::pg::Db;
use crate::store::{self, ModelRow};

#[derive(Clone)]
pub struct Model {
    pub id: i16,
    pub dimensions: usize,
    /// `None` for the built-in model.
    pub endpoint: Option<String>,
    name: String,
    centre: Vec<f32>,
}

impl Default for Model {
    fn default() -> Model {
        Model { id: model::ID, dimensions: model::DIMENSIONS, endpoint: None, name: String::new(), centre: Vec::new() }
    }
}

impl Model {
    fn from_row(ModelRow { id, dimensions, endpoint, name, centre }: ModelRow) -> Model {
        let centre = centre.into_iter().flatten().map(|value| value as f32).collect();
        Model { id, dimensions: dimensions as usize, endpoint, name, centre }
    }

    /// The model of new vectors, of `mem_embed`, and of the vectors that callers supply.
    pub fn active(db: &Db) -> Model {
        store::models::active(db).map(Model::from_row).unwrap_or_default()
    }

    /// The model that a container is searched with.
    pub fn of(db: &Db, container: &str, settings: &Settings) -> Model {
        if settings.has_remote_models { Model::stored_for(db, container) } else { Model::default() }
    }

    pub fn stored_for(db: &Db, container: &str) -> Model {
        store::models::of_container(db, container).map(Model::from_row).unwrap_or_default()
    }

    /// One of this model's unit vectors, as it is stored and compared.
    pub fn placed(&self, vector: &[f32]) -> Vec<f32> {
        if self.centre.is_empty() { vector.to_vec() } else { space::centred(vector, &self.centre) }
    }

    /// The same for a caller's vector, which may be of any length or the wrong size.
    pub fn supplied(&self, vector: &[f32]) -> Result<Vec<f32>> {
        Ok(self.placed(&limits::unit_vector(vector, self.dimensions)?))
    }

    /// The model's own unit vector. An endpoint is called while the caller waits.
    pub fn embed(&self, db: &Db, text: &str, is_query: bool) -> Result<Vec<f32>> {
        let Some(name) = &self.endpoint else { return Ok(model::embed(text)?.vector) };
        let stored = super::named(db, name)?;
        let ask = Ask::new(stored.endpoint.embed(&[text], is_query), |output| self.fitting(output));
        Ok(stored.ask_now(db, "embed", vec![ask])?.concat().concat())
    }

    pub fn fitting(&self, output: Output) -> Answer<Vec<Vec<f32>>> {
        let vectors = output.vectors();
        match vectors.iter().find(|vector| vector.len() != self.dimensions) {
            Some(other) => Err(Failure::new(
                Fault::Misconfigured,
                format!("its vectors have {} dimensions, but this database's have {}", other.len(), self.dimensions),
                "If the model has changed, run mem_set_embedding_model again.",
            )),
            None => Ok(vectors),
        }
    }

    /// For `mem_status`: `None` while all is on the built-in model.
    pub fn status(db: &Db) -> Option<String> {
        let active = Model::active(db);
        let switching = match store::models::switching(db, active.id).unwrap_or(0) {
            0 if active.endpoint.is_none() => return None,
            0 => String::new(),
            count => format!("; {count} container(s) are being embedded again"),
        };
        let name = if active.endpoint.is_some() { &active.name } else { BUILT_IN };
        Some(format!("{name}, {} dimensions{switching}", active.dimensions))
    }
}

/// The most that a halfvec holds.
const MOST_DIMENSIONS: usize = 16_000;

/// Makes an endpoint's model the active one, and returns how many containers have yet to switch to it.
pub fn activate(db: &Db, endpoint: &str) -> Result<i64> {
    let mut probed = None;
    if endpoint != BUILT_IN {
        let stored = super::named(db, endpoint)?;
        let ask = Ask::new(stored.endpoint.embed(&space::samples(), false), |output| Ok(output.vectors()));
        let centre = space::centre(&stored.ask_now(db, "embed", vec![ask])?.concat());
        limits::at_most("the model's vector", centre.len(), MOST_DIMENSIONS, "dimensions")?;
        probed = Some((stored.endpoint.model, centre.into_iter().map(f64::from).collect::<Vec<_>>()));
    }
    store::models::lock(db);
    store::models::deactivate(db);
    if let Some((name, centre)) = probed {
        let dimensions = centre.len() as u32;
        if store::models::reactivate(db, endpoint, &name, dimensions) == 0 {
            store::models::add(db, endpoint, &name, dimensions, &centre);
        }
    }
    let active = Model::active(db).id;
    // Also those on this model: what they took in while another was active has no vector yet.
    let mut switching = 0;
    for (container, own) in store::models::containers(db) {
        schedule::embedding(db, &container, 0);
        switching += i64::from(own != active);
    }
    Ok(switching)
}
