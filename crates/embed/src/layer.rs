//! One transformer layer, applied to sequences that lie end to end in one matrix.

use std::ops::Range;

use crate::attention::{Attention, Distances};
use crate::format::{Family, Reader, Shape};
use crate::linear::{Linear, Operand};
use crate::math::{LayerNorm, gelu};
use crate::simd::Lanes;

/// Rows that pass through a dense layer together: few enough to stay in the cache.
pub const CHUNK: usize = 48;

/// The tokens of each sequence whose states are needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    AllTokens,
    FirstToken,
}

/// Working memory. `projections` and `attended` have a row for every token, the others for one chunk.
pub struct Buffers<'a> {
    pub projections: &'a mut [f32],
    pub attended: &'a mut [f32],
    pub expanded: &'a mut [f32],
    pub operand: Operand<'a>,
    pub attention: Attention<'a>,
}

pub struct Layer<'a> {
    /// Queries, keys and values in one product.
    project: Linear<'a>,
    distances: Option<Distances<'a>>,
    merge_heads: Linear<'a>,
    attention_norm: LayerNorm<'a>,
    expand: Linear<'a>,
    contract: Linear<'a>,
    output_norm: LayerNorm<'a>,
}

impl<'a> Layer<'a> {
    pub fn read(file: &mut Reader<'a>, shape: &Shape) -> Option<Self> {
        let &Shape { hidden, intermediate, epsilon, .. } = shape;
        Some(Self {
            project: Linear::read(file, hidden, 3 * hidden)?,
            distances: if shape.family == Family::Bert { None } else { Some(Distances::read(file, shape)?) },
            merge_heads: Linear::read(file, hidden, hidden)?,
            attention_norm: LayerNorm::read(file, hidden, epsilon)?,
            expand: Linear::read(file, hidden, intermediate)?,
            contract: Linear::read(file, intermediate, hidden)?,
            output_norm: LayerNorm::read(file, hidden, epsilon)?,
        })
    }

    /// Updates `states`, whose rows `sequences` divides. The rows that are kept end up together at its start.
    #[inline(always)]
    pub fn apply<V: Lanes>(
        &self,
        shape: &Shape,
        states: &mut [f32],
        sequences: &[Range<usize>],
        keep: Keep,
        buffers: &mut Buffers,
    ) {
        let width = shape.hidden;
        let Buffers { projections, attended, expanded, operand, attention } = buffers;
        for (states, projections) in states.chunks(CHUNK * width).zip(projections.chunks_mut(CHUNK * 3 * width)) {
            self.project.apply::<V>(states, operand, projections);
        }

        let mut kept = 0;
        for rows in sequences {
            let wanted = if keep == Keep::FirstToken { 1 } else { rows.len() };
            let projections = &projections[rows.start * 3 * width..rows.end * 3 * width];
            attention.apply::<V>(shape, projections, self.distances, wanted, &mut attended[kept * width..]);
            if kept != rows.start {
                states.copy_within(rows.start * width..(rows.start + wanted) * width, kept * width);
            }
            kept += wanted;
        }

        // The projections have been used, so their memory can hold each update.
        let update = projections;
        for (states, attended) in states[..kept * width].chunks_mut(CHUNK * width).zip(attended.chunks(CHUNK * width)) {
            let expanded = &mut expanded[..states.len() / width * shape.intermediate];
            self.merge_heads.apply::<V>(&attended[..states.len()], operand, update);
            self.attention_norm.add_and_apply::<V>(states, update);
            self.expand.apply::<V>(states, operand, expanded);
            gelu::<V>(expanded);
            self.contract.apply::<V>(expanded, operand, update);
            self.output_norm.add_and_apply::<V>(states, update);
        }
    }
}
