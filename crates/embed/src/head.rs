//! The pooler and the linear output that turn a token's last state into logits. They are small, and stay in `f32`.

use crate::format::{Family, Reader, Shape};
use crate::math::{dot, gelu};
use crate::simd::Portable;

struct Dense<'a> {
    weights: &'a [f32],
    biases: &'a [f32],
}

impl<'a> Dense<'a> {
    fn read(file: &mut Reader<'a>, inputs: usize, outputs: usize) -> Option<Self> {
        Some(Self { weights: file.section(outputs * inputs)?, biases: file.section(outputs)? })
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        self.weights.chunks_exact(input.len()).zip(self.biases).map(|(row, bias)| dot(row, input) + bias).collect()
    }
}

pub struct Head<'a> {
    family: Family,
    pooler: Dense<'a>,
    output: Dense<'a>,
}

impl<'a> Head<'a> {
    pub fn read(file: &mut Reader<'a>, shape: &Shape) -> Option<Self> {
        let pooler = Dense::read(file, shape.hidden, shape.hidden)?;
        Some(Self { family: shape.family, pooler, output: Dense::read(file, shape.hidden, shape.outputs)? })
    }

    pub fn logits(&self, state: &[f32]) -> Vec<f32> {
        let mut pooled = self.pooler.apply(state);
        match self.family {
            Family::Bert => pooled.iter_mut().for_each(|value| *value = value.tanh()),
            Family::Deberta { .. } => gelu::<Portable>(&mut pooled),
        }
        self.output.apply(&pooled)
    }
}
