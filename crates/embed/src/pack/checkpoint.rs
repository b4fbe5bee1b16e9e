//! Tensors from a safetensors file.

use std::path::Path;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::{Result, blame};
use crate::format::Writer;
use crate::linear::Linear;

pub struct Checkpoint<'a> {
    path: &'a Path,
    tensors: SafeTensors<'a>,
    /// What the encoder's names start with, in a checkpoint that has a head.
    prefix: &'a str,
}

#[derive(Default)]
pub struct Module {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Module {
    pub fn write_exact(&self, file: &mut Writer) {
        file.section(&self.weights);
        file.section(&self.biases);
    }

    pub fn write_quantised(&self, file: &mut Writer) {
        Linear::write(file, &self.weights, &self.biases);
    }

    /// Scales the first third, the queries, so that a score is a base-2 logarithm over the square root of `divisor`.
    pub fn scale_queries(&mut self, divisor: usize) {
        let scale = std::f32::consts::LOG2_E / (divisor as f32).sqrt();
        for values in [&mut self.weights, &mut self.biases] {
            let third = values.len() / 3;
            values[..third].iter_mut().for_each(|value| *value *= scale);
        }
    }
}

impl<'a> Checkpoint<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8], prefix: &'a str) -> Result<Self> {
        Ok(Self { path, tensors: SafeTensors::deserialize(bytes).map_err(blame(path))?, prefix })
    }

    fn view(&self, name: &str) -> Result<TensorView<'_>> {
        let view = self.tensors.tensor(name).or_else(|_| self.tensors.tensor(&format!("{}{name}", self.prefix)));
        view.map_err(|_| blame(self.path)(format!("it has no tensor {name}")))
    }

    pub fn rows(&self, name: &str) -> Result<usize> {
        Ok(self.view(name)?.shape().first().copied().unwrap_or(1))
    }

    pub fn tensor(&self, name: &str, dimensions: &[usize]) -> Result<Vec<f32>> {
        let view = self.view(name)?;
        let values: Vec<f32> = match (view.dtype(), view.shape() == dimensions) {
            (Dtype::F32, true) => view.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
            (Dtype::F16, true) => {
                view.data().as_chunks().0.iter().map(|bytes| f16::from_le_bytes(*bytes).into()).collect()
            }
            (dtype, _) => {
                return Err(blame(self.path)(format!(
                    "{name} is {dtype:?} {:?} instead of F32 {dimensions:?}",
                    view.shape()
                )));
            }
        };
        if values.iter().any(|value| !value.is_finite()) {
            return Err(blame(self.path)(format!("{name} holds a value that is not finite")));
        }
        Ok(values)
    }

    pub fn module(&self, name: &str, dimensions: &[usize]) -> Result<Module> {
        Ok(Module {
            weights: self.tensor(&format!("{name}.weight"), dimensions)?,
            biases: self.tensor(&format!("{name}.bias"), &dimensions[..1])?,
        })
    }

    /// A layer's queries, keys and values as one module.
    pub fn projections(&self, layer: &str, ending: &str, width: usize) -> Result<Module> {
        let mut all = Module::default();
        for part in ["query", "key", "value"] {
            let part = self.module(&format!("{layer}.attention.self.{part}{ending}"), &[width, width])?;
            all.weights.extend(part.weights);
            all.biases.extend(part.biases);
        }
        Ok(all)
    }

    /// Writes what follows attention in a layer. `adapt` may change each dense module, and is told its job.
    pub fn write_after_attention(
        &self,
        file: &mut Writer,
        layer: &str,
        (hidden, intermediate): (usize, usize),
        adapt: impl Fn(&str, Module) -> Result<Module>,
    ) -> Result<()> {
        let module = |name: &str, dimensions: &[usize]| self.module(&format!("{layer}.{name}"), dimensions);
        adapt("merge", module("attention.output.dense", &[hidden, hidden])?)?.write_quantised(file);
        module("attention.output.LayerNorm", &[hidden])?.write_exact(file);
        adapt("expand", module("intermediate.dense", &[intermediate, hidden])?)?.write_quantised(file);
        adapt("contract", module("output.dense", &[hidden, intermediate])?)?.write_quantised(file);
        module("output.LayerNorm", &[hidden])?.write_exact(file);
        Ok(())
    }
}
