//! Networks tuned from one DeBERTa: the last classifies a whole sequence, and one before it, if any, tags each token.

use std::path::Path;

use crate::Error;
use crate::encoder::{Sequence, encode};
use crate::layer::Keep;
use crate::model::Model;
use crate::tokenizer::{Tokens, likelihood, tokenize};

const TAGGER: usize = 0;

pub struct Tuned {
    model: Model,
    pub start: u32,
    pub separator: u32,
}

impl Tuned {
    /// The most tokens in a sequence.
    pub const LONGEST: usize = 192;

    /// Maps a packed model and verifies its checksum.
    pub fn open(file: &Path) -> Result<Self, Error> {
        let model = Model::open(file, "a tuned model", |shapes| {
            shapes.iter().all(|shape| shape.outputs > 0 && shape.positions == Self::LONGEST)
        })?;
        let vocabulary = model.weights(TAGGER).vocabulary;
        Ok(Self { start: vocabulary.start, separator: vocabulary.separator, model })
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The first `limit` tokens. Text in capitals throughout is read in lower case, or its words would fall apart.
    pub fn tokenize(&self, text: &str, limit: usize) -> Tokens {
        let vocabulary = self.model.weights(TAGGER).vocabulary;
        if text.chars().any(char::is_lowercase) {
            return tokenize(&vocabulary, text, limit);
        }
        let lower = |upper: char| upper.to_lowercase().next().filter(|lower| lower.len_utf8() == upper.len_utf8());
        let lowered: String = text.chars().map(|character| lower(character).unwrap_or(character)).collect();
        tokenize(&vocabulary, &lowered, limit)
    }

    /// The logarithm of how much likelier the other model's vocabulary finds a word than this one's does.
    pub fn foreignness(&self, word: &str) -> f32 {
        let weights = self.model.weights(TAGGER);
        weights.other_vocabulary.map_or(0.0, |other| likelihood(&other, word) - likelihood(&weights.vocabulary, word))
    }

    /// The logits of each token. `poll` is called between layers and may unwind.
    pub fn tag(&self, sequence: Sequence, poll: &mut dyn FnMut()) -> Vec<Vec<f32>> {
        self.run(TAGGER, sequence, Keep::AllTokens, poll)
    }

    /// The logits of the whole. `poll` is called between layers and may unwind.
    pub fn classify(&self, sequence: Sequence, poll: &mut dyn FnMut()) -> Vec<f32> {
        self.run(self.model.shapes.len() - 1, sequence, Keep::FirstToken, poll).remove(0)
    }

    fn run(&self, network: usize, sequence: Sequence, keep: Keep, poll: &mut dyn FnMut()) -> Vec<Vec<f32>> {
        assert!((1..=Self::LONGEST).contains(&sequence.ids.len()));
        let weights = self.model.weights(network);
        let head = weights.head.as_ref().expect("checked when the model was opened");
        let logits = |states: &[f32], ()| -> Vec<Vec<f32>> {
            states.chunks_exact(weights.shape.hidden).map(|state| head.logits(state)).collect()
        };
        encode(&weights, std::iter::once((sequence, ())), keep, poll, logits).remove(0)
    }
}
