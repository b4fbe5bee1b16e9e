//! Sentence embeddings.

use std::ops::Range;
use std::path::Path;

use crate::Error;
use crate::encoder::{Sequence, encode};
use crate::layer::Keep;
use crate::math::dot;
use crate::model::Model;
use crate::tokenizer::tokenize;

/// Where sentence-transformers cuts a text for this model, special tokens included.
const MOST_TOKENS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    /// The mean of all token states, at unit length.
    pub vector: Vec<f32>,
    /// One unit vector for each token, row after row, without `[CLS]` and `[SEP]`.
    pub tokens: Vec<f32>,
    /// The bytes of the text that each of those tokens came from.
    pub spans: Vec<Range<usize>>,
    /// A head carried it into another model's space. It then has no tokens.
    pub is_carried: bool,
}

/// One with a head carries its vectors into another model's space.
pub struct Embedder(Model);

impl Embedder {
    /// Maps a packed model and verifies its checksum.
    pub fn open(file: &Path) -> Result<Self, Error> {
        Model::open(
            file,
            "an embedder",
            |shapes| matches!(shapes, [shape] if [0, shape.hidden].contains(&shape.outputs)),
        )
        .map(Self)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn dimensions(&self) -> usize {
        self.0.shapes[0].hidden
    }

    /// For a process that is about to fork: copies the model into read-only memory, in huge pages if there are any.
    /// Its children share that copy, and do not take a page fault for each part of it as they would with the file.
    pub fn make_resident(&mut self) {
        self.0.make_resident();
    }

    /// Embeds the first 254 tokens of each text. `poll` is called between layers and may unwind.
    ///
    /// The results hold a vector for every token, so pass a few dozen texts at a time to keep memory small.
    pub fn embed(&self, texts: &[&str], poll: &mut dyn FnMut()) -> Vec<Embedding> {
        let weights = self.0.weights(0);
        let vocabulary = &weights.vocabulary;
        let limit = MOST_TOKENS.min(weights.shape.positions) - 2;
        let sequences = texts.iter().map(|text| {
            let tokens = tokenize(vocabulary, text, limit);
            let ids = [&[vocabulary.start], &tokens.ids[..], &[vocabulary.separator]].concat();
            (Sequence { segments: vec![0; ids.len()], ids }, tokens.spans)
        });
        encode(&weights, sequences, Keep::AllTokens, poll, |states, spans| {
            let pooled = pool(states, self.dimensions(), spans);
            let Some(head) = &weights.head else { return pooled };
            let mut vector = head.logits(&pooled.vector);
            normalize(&mut vector);
            Embedding { vector, tokens: Vec::new(), spans: Vec::new(), is_carried: true }
        })
    }
}

fn pool(states: &[f32], width: usize, spans: Vec<Range<usize>>) -> Embedding {
    let mut vector = vec![0.0; width];
    for state in states.chunks_exact(width) {
        vector.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
    }
    normalize(&mut vector);
    let mut tokens = states[width..states.len() - width].to_vec();
    tokens.chunks_exact_mut(width).for_each(normalize);
    Embedding { vector, tokens, spans, is_carried: false }
}

fn normalize(vector: &mut [f32]) {
    let inverse = 1.0 / dot(vector, vector).sqrt().max(1e-12);
    vector.iter_mut().for_each(|value| *value *= inverse);
}
