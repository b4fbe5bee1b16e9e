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
        Model::open(file, "a reranker", |shapes| matches!(shapes, [shape] if shape.outputs == 1)).map(Self)
    }

    /// One logit for each passage; higher is more relevant. When a pair has more tokens than the model has
    /// positions, the longer text is cut first. `poll` is called between layers and may unwind.
    pub fn logits(&self, query: &str, passages: &[&str], poll: &mut dyn FnMut()) -> Vec<f32> {
        let weights = self.0.weights(0);
        let head = weights.head.as_ref().expect("checked when the model was opened");
        let vocabulary = &weights.vocabulary;
        let (start, separator) = (&[vocabulary.start][..], &[vocabulary.separator][..]);
        let room = weights.shape.positions - 3;
        let query = tokenize(vocabulary, query, room).ids;
        let sequences = passages.iter().map(|passage| {
            let passage = tokenize(vocabulary, passage, room - query.len().min(room / 2)).ids;
            let query = &query[..query.len().min(room - passage.len())];
            let mut sequence = Sequence::default();
            sequence.push(&[start, query, separator].concat(), 0);
            sequence.push(&[&passage, separator].concat(), 1);
            (sequence, ())
        });
        encode(&weights, sequences, Keep::FirstToken, poll, |state, ()| head.logits(state)[0])
    }
}
