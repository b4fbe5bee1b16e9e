//! A query's vector, from the model that its container is on.

use std::collections::hash_map::{Entry, HashMap};

use memory_core::{Code, Result, Settings};
use memory_embed::Embedding;

use super::Request;
use crate::endpoints::Model;
use crate::model;
use crate::pg::{self, Db};

pub struct Encoded {
    pub model: i16,
    pub vector: Option<Vec<f32>>,
    /// Only the built-in model has vectors for single words.
    pub tokens: Option<Embedding>,
}

impl Encoded {
    /// While an endpoint is down, a search goes by words alone.
    pub fn text(db: &Db, model: &Model, text: &str) -> Result<Encoded> {
        if model.endpoint.is_none() {
            let embedding = model::embed(text)?;
            return Ok(Encoded { model: model.id, vector: Some(embedding.vector.clone()), tokens: Some(embedding) });
        }
        let vector = match model.embed(db, text, true) {
            Ok(vector) => Some(model.placed(&vector)),
            Err(error) if error.code == Code::Endpoint => {
                pg::warn(error.about("searching by words alone"));
                None
            }
            Err(error) => return Err(error),
        };
        Ok(Encoded { model: model.id, vector, tokens: None })
    }

    pub fn supplied(active: &Model, vector: &[f32]) -> Result<Encoded> {
        Ok(Encoded { model: active.id, vector: Some(active.supplied(vector)?), tokens: None })
    }
}

/// The vectors of one request: each wording is embedded once for each model.
pub struct Encodings {
    /// The query, and the vector that the caller gave for it.
    supplied: Option<(String, Encoded)>,
    made: HashMap<(i16, String), Encoded>,
}

impl Encodings {
    pub fn new(db: &Db, request: &Request, settings: &Settings) -> Result<Encodings> {
        let active = || if settings.has_remote_models { Model::active(db) } else { Model::default() };
        let supplied = request.embedding.as_ref().map(|vector| Encoded::supplied(&active(), vector)).transpose()?;
        Ok(Encodings { supplied: supplied.map(|encoded| (request.query.clone(), encoded)), made: HashMap::new() })
    }

    pub fn of(&mut self, db: &Db, model: &Model, text: &str) -> Result<&Encoded> {
        match (&self.supplied, self.made.entry((model.id, text.to_owned()))) {
            (Some((query, supplied)), _) if query == text => Ok(supplied),
            (_, Entry::Occupied(known)) => Ok(known.into_mut()),
            (_, Entry::Vacant(slot)) => Ok(slot.insert(Encoded::text(db, model, text)?)),
        }
    }
}
