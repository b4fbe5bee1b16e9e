//! Relevance of passages to a query, from a cross-encoder.

use std::path::Path;

use crate::Error;
use crate::encoder::{Sequence, encode};
use crate::layer::Keep;
use crate::model::Model;
use crate::tokenizer::tokenize;

pub struct Reranker(Model);

impl Reranker {
    /// Maps a packed model and verifies its checksum.
    pub fn open(file: &Path) -> Result<Self, Error> {
        let model = Model::open(file)?;
        if !model.shape.has_classifier {
            return Err(Error::Damaged { path: file.into(), reason: "it holds an embedder, not a reranker".into() });
        }
        Ok(Self(model))
    }

    /// One logit for each passage; higher is more relevant. When a pair has more tokens than the model has
    /// positions, the longer text is cut first. `poll` is called between layers and may unwind.
    pub fn logits(&self, query: &str, passages: &[&str], poll: &mut dyn FnMut()) -> Vec<f32> {
        let weights = self.0.weights();
        let classifier = weights.classifier.as_ref().expect("checked when the model was opened");
        let vocabulary = &weights.vocabulary;
        let (start, separator) = (&[vocabulary.start][..], &[vocabulary.separator][..]);
        let room = weights.shape.positions - 3;
        let query = tokenize(vocabulary, query, room).ids;
        let sequences = passages.iter().map(|passage| {
            let passage = tokenize(vocabulary, passage, room - query.len().min(room / 2)).ids;
            let query = &query[..query.len().min(room - passage.len())];
            let ids = [start, query, separator, &passage, separator].concat();
            (Sequence { ids, second_segment: query.len() + 2 }, ())
        });
        encode(&weights, sequences, Keep::FirstToken, poll, |state, ()| classifier.logit(state))
    }
}
