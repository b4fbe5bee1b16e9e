//! A query's vector, from the model that its container is on.

use memory_core::{Code, Result};
use memory_embed::Embedding;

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
