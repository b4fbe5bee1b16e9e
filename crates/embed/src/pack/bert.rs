//! Packs a BERT network.

use super::Result;
use super::checkpoint::Checkpoint;
use super::source::Config;
use crate::format::{Shape, Writer};

pub fn shape(config: &Config) -> Result<Shape> {
    let outputs = usize::from(config.values["architectures"][0] == "BertForSequenceClassification");
    config.shape(|shape| Shape { outputs, ..shape })
}

pub fn write(file: &mut Writer, checkpoint: &Checkpoint, shape: &Shape) -> Result<()> {
    let width = shape.hidden;
    file.section(&checkpoint.tensor("embeddings.position_embeddings.weight", &[shape.positions, width])?);
    file.section(&checkpoint.tensor("embeddings.token_type_embeddings.weight", &[shape.segments, width])?);
    checkpoint.module("embeddings.LayerNorm", &[width])?.write_exact(file);
    for layer in (0..shape.layers).map(|layer| format!("encoder.layer.{layer}")) {
        let mut projections = checkpoint.projections(&layer, "", width)?;
        projections.scale_queries(shape.head_size());
        projections.write_quantised(file);
        checkpoint.write_after_attention(file, &layer, (width, shape.intermediate), |_, module| Ok(module))?;
    }
    if shape.outputs > 0 {
        checkpoint.module("pooler.dense", &[width, width])?.write_exact(file);
        checkpoint.module("classifier", &[shape.outputs, width])?.write_exact(file);
    }
    Ok(())
}
