//! A published model's configuration and vocabulary.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Result, blame};
use crate::format::{Family, Shape, Writer};
use crate::tokenizer::Vocabulary;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(blame(path))
}

pub struct Config {
    path: PathBuf,
    pub values: Value,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        Ok(Self { values: serde_json::from_slice(&read(&path)?).map_err(blame(&path))?, path })
    }

    pub fn of_type(self, model_type: &str) -> Result<Self> {
        for (key, known) in
            [("model_type", model_type), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
        {
            if self.values.get(key).is_some_and(|value| value != known) {
                return Err(blame(&self.path)(format!("{key} must be \"{known}\"")));
            }
        }
        Ok(self)
    }

    pub fn size(&self, key: &str) -> Result<usize> {
        let size = self.values[key].as_u64().and_then(|size| u32::try_from(size).ok());
        size.map(|size| size as usize).ok_or(format!("{key} must be a whole number")).map_err(blame(&self.path))
    }

    /// The shape of a BERT embedder with these dimensions, after `adjust`.
    pub fn shape(&self, adjust: impl FnOnce(Shape) -> Shape) -> Result<Shape> {
        let shape = adjust(Shape {
            hidden: self.size("hidden_size")?,
            intermediate: self.size("intermediate_size")?,
            heads: self.size("num_attention_heads")?,
            layers: self.size("num_hidden_layers")?,
            positions: self.size("max_position_embeddings")?,
            words: self.size("vocab_size")?,
            epsilon: self.values["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
            outputs: 0,
            segments: 2,
            family: Family::Bert,
        });
        shape.check().map(|()| shape).map_err(blame(&self.path))
    }
}

/// WordPiece comes as `vocab.txt`, and Unigram only as `tokenizer.json`.
pub fn write_vocabulary(file: &mut Writer, folder: &Path) -> Result<()> {
    let words = Config::read(folder)?.size("vocab_size")?;
    let (word_piece, unigram) = (folder.join("vocab.txt"), folder.join("tokenizer.json"));
    if word_piece.exists() || !unigram.exists() {
        let text = fs::read_to_string(&word_piece).map_err(blame(&word_piece))?;
        write_word_piece(file, &text, words).map_err(blame(&word_piece))
    } else {
        write_unigram(file, &read(&unigram)?, words).map_err(blame(&unigram))
    }
}

fn write_word_piece(file: &mut Writer, text: &str, words: usize) -> std::result::Result<(), String> {
    let pieces: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    if pieces.len() != words {
        return Err(format!("it has {} lines, but vocab_size is {words}", pieces.len()));
    }
    if pieces.iter().any(|piece| piece.starts_with(|first: char| first.is_ascii_uppercase())) {
        return Err("only uncased vocabularies are supported".into());
    }
    Vocabulary::write(file, &pieces, &[])
}

fn write_unigram(file: &mut Writer, json: &[u8], words: usize) -> std::result::Result<(), String> {
    let mut tokenizer: Value = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let listed = tokenizer.pointer_mut("/model/vocab").map(Value::take).unwrap_or_default();
    let mut listed: Vec<(String, f32)> = serde_json::from_value(listed).map_err(|_| "it is not a Unigram tokeniser")?;
    if listed.len() > words {
        return Err(format!("it has {} pieces, but vocab_size is {words}", listed.len()));
    }
    // The table of word vectors has spare rows.
    listed.resize(words, Default::default());
    let (pieces, scores): (Vec<&str>, Vec<f32>) = listed.iter().map(|(piece, score)| (piece.as_str(), *score)).unzip();
    Vocabulary::write(file, &pieces, &scores)
}
