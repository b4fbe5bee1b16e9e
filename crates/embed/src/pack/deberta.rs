//! Packs a DeBERTa network, with a trained difference added to its weights.
//!
//! A difference holds a head, segment vectors, and two low-rank factors for each dense module of a run of layers.
//! The network ends with that run, and the segments enter where it starts.

use super::Result;
use super::checkpoint::{Checkpoint, Module};
use super::source::Config;
use crate::Tuned;
use crate::attention::Distances;
use crate::format::{Family, Shape, Writer};
use crate::math::{LayerNorm, dot};
use crate::simd::Portable;

pub fn shape(config: &Config, difference: &Checkpoint) -> Result<Shape> {
    let (outputs, segments) = (difference.rows("output.bias")?, difference.rows("segments")?);
    config.shape(|shape| {
        let mut trained = (0..shape.layers).filter(|layer| difference.rows(&format!("{layer}.project.up")).is_ok());
        let segment_layer = trained.clone().next().unwrap_or(0);
        let layers = trained.next_back().map_or(0, |last| last + 1);
        Shape {
            layers,
            outputs,
            segments,
            positions: Tuned::LONGEST,
            family: Family::Deberta { segment_layer },
            ..shape
        }
    })
}

pub fn write(
    file: &mut Writer,
    config: &Config,
    base: &Checkpoint,
    difference: &Checkpoint,
    shape: &Shape,
) -> Result<()> {
    let width = shape.hidden;
    file.section(&difference.tensor("segments", &[shape.segments, width])?);
    base.module("embeddings.LayerNorm", &[width])?.write_exact(file);
    let distances = distance_vectors(config, base, shape)?;
    for number in 0..shape.layers {
        let layer = format!("encoder.layer.{number}");
        let adapt = |job: &str, module| adapted(module, difference, &format!("{number}.{job}"));
        let mut projections = adapt("project", base.projections(&layer, "_proj", width)?)?;
        // A score is the sum of three products.
        projections.scale_queries(3 * shape.head_size());
        projections.write_quantised(file);
        for outputs in [width..2 * width, 0..width] {
            let rows =
                outputs.map(|output| (&projections.weights[output * width..][..width], projections.biases[output]));
            let table = rows.flat_map(|(row, bias)| distances.chunks_exact(width).map(move |at| dot(row, at) + bias));
            file.section(&table.collect::<Vec<f32>>());
        }
        base.write_after_attention(file, &layer, (width, shape.intermediate), adapt)?;
    }
    difference.module("pooler", &[width, width])?.write_exact(file);
    difference.module("output", &[shape.outputs, width])?.write_exact(file);
    Ok(())
}

fn adapted(mut module: Module, difference: &Checkpoint, name: &str) -> Result<Module> {
    let Ok(rank) = difference.rows(&format!("{name}.down")) else { return Ok(module) };
    let (outputs, inputs) = (module.biases.len(), module.weights.len() / module.biases.len());
    let down = difference.tensor(&format!("{name}.down"), &[rank, inputs])?;
    let up = difference.tensor(&format!("{name}.up"), &[outputs, rank])?;
    for (row, factors) in module.weights.chunks_exact_mut(inputs).zip(up.chunks_exact(rank)) {
        for (direction, factor) in down.chunks_exact(inputs).zip(factors) {
            row.iter_mut().zip(direction).for_each(|(weight, value)| *weight += factor * value);
        }
    }
    Ok(module)
}

/// The normalised embedding of each column of [`Distances`]. Far distances share buckets, on a logarithmic scale.
fn distance_vectors(config: &Config, base: &Checkpoint, shape: &Shape) -> Result<Vec<f32>> {
    let (buckets, reach) = (config.size("position_buckets")?, config.size("max_position_embeddings")? as f32);
    let table = base.tensor("encoder.rel_embeddings.weight", &[2 * buckets, shape.hidden])?;
    let middle = (buckets / 2) as f32;
    let vector = |column: usize| {
        let distance = column as f32 - (shape.positions - 1) as f32;
        let far = ((distance.abs() / middle).ln() / ((reach - 1.0) / middle).ln() * (middle - 1.0)).ceil() + middle;
        let bucket = if distance.abs() <= middle { distance } else { far.copysign(distance) };
        &table[((bucket + buckets as f32) as usize).min(2 * buckets - 1) * shape.hidden..][..shape.hidden]
    };
    let mut vectors: Vec<f32> = (0..Distances::row_length(shape)).flat_map(vector).copied().collect();
    let (norm, nothing) = (base.module("encoder.LayerNorm", &[shape.hidden])?, vec![0.0; vectors.len()]);
    LayerNorm { gains: &norm.weights, biases: &norm.biases, epsilon: shape.epsilon }
        .add_and_apply::<Portable>(&mut vectors, &nothing);
    Ok(vectors)
}
