//! Converts a BERT checkpoint into a packed model. Sections are written in the order that `model` reads them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

use crate::format::{Shape, Writer};
use crate::linear::Linear;
use crate::quantize;
use crate::vocabulary::Vocabulary;

/// Why a model could not be packed, and the file at fault.
#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct PackError {
    path: PathBuf,
    reason: String,
}

fn blame<Reason: ToString>(path: &Path) -> impl FnOnce(Reason) -> PackError {
    |reason| PackError { path: path.into(), reason: reason.to_string() }
}

/// Packs the `config.json`, `vocab.txt` and `model.safetensors` in `source` into the file `target`, which is
/// replaced atomically. The model is named after `target`, without its extension.
pub fn pack(source: &Path, target: &Path) -> Result<(), PackError> {
    let [config, vocabulary, tensors] = ["config.json", "vocab.txt", "model.safetensors"].map(|name| source.join(name));
    let name = target.file_stem().ok_or("not a file name").map_err(blame(target))?;
    let shape = read_shape(&fs::read(&config).map_err(blame(&config))?).map_err(blame(&config))?;

    let mut file = Writer::new();
    file.counted_section(name.as_encoded_bytes());
    shape.write(&mut file);

    let pieces = fs::read_to_string(&vocabulary).map_err(blame(&vocabulary))?;
    write_vocabulary(&mut file, &pieces, &shape).map_err(blame(&vocabulary))?;

    let bytes = fs::read(&tensors).map_err(blame(&tensors))?;
    let checkpoint = Checkpoint(SafeTensors::deserialize(&bytes).map_err(blame(&tensors))?);
    checkpoint.write(&mut file, &shape).map_err(blame(&tensors))?;

    replace(target, &file.finish()).map_err(blame(target))
}

fn read_shape(config: &[u8]) -> Result<Shape, String> {
    let config: Value = serde_json::from_slice(config).map_err(|error| error.to_string())?;
    for (key, supported) in [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
        if config.get(key).is_some_and(|value| value != supported) {
            return Err(format!("{key} must be \"{supported}\""));
        }
    }
    let size = |key: &str| {
        let size = config[key].as_u64().and_then(|size| u32::try_from(size).ok());
        size.map(|size| size as usize).ok_or(format!("{key} must be a whole number"))
    };
    let shape = Shape {
        hidden: size("hidden_size")?,
        intermediate: size("intermediate_size")?,
        heads: size("num_attention_heads")?,
        layers: size("num_hidden_layers")?,
        positions: size("max_position_embeddings")?,
        words: size("vocab_size")?,
        epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
        has_classifier: config["architectures"][0] == "BertForSequenceClassification",
    };
    shape.check().map(|()| shape)
}

fn write_vocabulary(file: &mut Writer, text: &str, shape: &Shape) -> Result<(), String> {
    let pieces: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    if pieces.len() != shape.words {
        return Err(format!("it has {} lines, but vocab_size is {}", pieces.len(), shape.words));
    }
    if pieces.iter().any(|piece| piece.starts_with(|first: char| first.is_ascii_uppercase())) {
        return Err("only uncased vocabularies are supported".into());
    }
    Vocabulary::write(file, &pieces)
}

struct Checkpoint<'a>(SafeTensors<'a>);

impl Checkpoint<'_> {
    fn write(&self, file: &mut Writer, shape: &Shape) -> Result<(), String> {
        let width = shape.hidden;
        let words = self.tensor("embeddings.word_embeddings.weight", &[shape.words, width])?;
        let (rows, scales): (Vec<_>, Vec<_>) = words.chunks_exact(width).map(quantize::table_row).unzip();
        file.section(&rows.concat());
        file.section(&scales);
        file.section(&self.tensor("embeddings.position_embeddings.weight", &[shape.positions, width])?);
        file.section(&self.tensor("embeddings.token_type_embeddings.weight", &[2, width])?);
        self.copy(file, "embeddings.LayerNorm", &[width])?;
        for layer in 0..shape.layers {
            self.write_layer(file, shape, &format!("encoder.layer.{layer}"))?;
        }
        if shape.has_classifier {
            self.copy(file, "pooler.dense", &[width, width])?;
            self.copy(file, "classifier", &[1, width])?;
        }
        Ok(())
    }

    fn write_layer(&self, file: &mut Writer, shape: &Shape, layer: &str) -> Result<(), String> {
        let &Shape { hidden, intermediate, .. } = shape;
        let query_scale = std::f32::consts::LOG2_E / (shape.head_size() as f32).sqrt();
        let (mut weights, mut biases) = (Vec::new(), Vec::new());
        for (part, scale) in [("query", query_scale), ("key", 1.0), ("value", 1.0)] {
            let part = self.module(&format!("{layer}.attention.self.{part}"), &[hidden, hidden])?;
            weights.extend(part.weights.iter().map(|weight| weight * scale));
            biases.extend(part.biases.iter().map(|bias| bias * scale));
        }
        Linear::write(file, &weights, &biases);
        self.quantize(file, &format!("{layer}.attention.output.dense"), &[hidden, hidden])?;
        self.copy(file, &format!("{layer}.attention.output.LayerNorm"), &[hidden])?;
        self.quantize(file, &format!("{layer}.intermediate.dense"), &[intermediate, hidden])?;
        self.quantize(file, &format!("{layer}.output.dense"), &[hidden, intermediate])?;
        self.copy(file, &format!("{layer}.output.LayerNorm"), &[hidden])
    }

    fn quantize(&self, file: &mut Writer, name: &str, dimensions: &[usize]) -> Result<(), String> {
        let module = self.module(name, dimensions)?;
        Linear::write(file, &module.weights, &module.biases);
        Ok(())
    }

    fn copy(&self, file: &mut Writer, name: &str, dimensions: &[usize]) -> Result<(), String> {
        let module = self.module(name, dimensions)?;
        file.section(&module.weights);
        file.section(&module.biases);
        Ok(())
    }

    fn module(&self, name: &str, dimensions: &[usize]) -> Result<Module, String> {
        Ok(Module {
            weights: self.tensor(&format!("{name}.weight"), dimensions)?,
            biases: self.tensor(&format!("{name}.bias"), &dimensions[..1])?,
        })
    }

    fn tensor(&self, name: &str, dimensions: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.0.tensor(name).or_else(|_| self.0.tensor(&format!("bert.{name}")));
        let tensor = tensor.map_err(|_| format!("it has no tensor {name}"))?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != dimensions {
            return Err(format!("{name} is {:?} {:?} instead of F32 {dimensions:?}", tensor.dtype(), tensor.shape()));
        }
        let values: Vec<f32> = tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        if values.iter().any(|value| !value.is_finite()) {
            return Err(format!("{name} holds a value that is not finite"));
        }
        Ok(values)
    }
}

struct Module {
    weights: Vec<f32>,
    biases: Vec<f32>,
}

/// Renames a complete file into place, so that processes which have mapped the old one keep it.
fn replace(target: &Path, contents: &[u8]) -> io::Result<()> {
    let partial = target.with_added_extension(format!("{}.partial", std::process::id()));
    let mut file = File::create(&partial)?;
    let outcome = file.write_all(contents).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&partial, target));
    if outcome.is_err() {
        // The first failure is the one worth reporting.
        let _ = fs::remove_file(&partial);
    }
    outcome
}
