//! Turns rows of activations and of weights into bytes whose products can be summed in 16 bits.
//!
//! Both sides are first rotated by a Walsh-Hadamard transform. That leaves their dot product unchanged but spreads
//! BERT's few huge activations over many values, so one scale per row wastes little precision.
//!
//! A 16-bit sum gathers a *group*: the 32 values of a block that are first or second, or else third or fourth, in
//! their step. Scales keep the length of every group within 181 on both sides, so by the Cauchy-Schwarz inequality
//! no sum exceeds 181² = 32,761, whatever the input.

use crate::linear::{ActivationBlock, BLOCK};
use crate::simd::{LANES, Lanes, Portable, vectors, vectors_mut};

/// How many values one transform mixes. Every row's width is a multiple of it.
pub const ROTATION: usize = 128;
const VECTORS_PER_ROTATION: usize = ROTATION / LANES;

/// 181, less the √32 / 2 that rounding can add to a group's length.
const GROUP_LENGTH: f32 = 178.0;
const LARGEST_VALUE: f32 = 127.0;
/// `vpmaddubsw` saturates unless 255 times the sum of two neighbouring weights fits in 16 bits. That allows 128,
/// less the 1 that rounding can add.
const LARGEST_PAIR: f32 = 127.0;

/// Writes the transform of `row * factors` to `rotated`. It is not normalised: lengths grow by √[`ROTATION`].
#[inline(always)]
fn rotate<V: Lanes>(row: &[f32], factors: &[f32], rotated: &mut [f32]) {
    let (row, factors, rotated) = (vectors(row), vectors(factors), vectors_mut(rotated));
    let (row, factors) = (row.as_chunks::<VECTORS_PER_ROTATION>().0, factors.as_chunks::<VECTORS_PER_ROTATION>().0);
    for (index, (values, factors)) in row.iter().zip(factors).enumerate() {
        let mut mixed = [V::splat(0.0); VECTORS_PER_ROTATION];
        for ((mixed, values), factors) in mixed.iter_mut().zip(values).zip(factors) {
            let mut lanes = V::load(values) * V::load(factors);
            lanes = lanes.mul_add(V::load(&[1., -1., 1., -1., 1., -1., 1., -1.]), lanes.swap::<1>());
            lanes = lanes.mul_add(V::load(&[1., 1., -1., -1., 1., 1., -1., -1.]), lanes.swap::<2>());
            *mixed = lanes.mul_add(V::load(&[1., 1., 1., 1., -1., -1., -1., -1.]), lanes.swap::<4>());
        }
        butterflies::<V, 1>(&mut mixed);
        butterflies::<V, 2>(&mut mixed);
        butterflies::<V, 4>(&mut mixed);
        butterflies::<V, 8>(&mut mixed);
        // Interleaving the transforms shares a loud one among all groups.
        for (position, mixed) in mixed.iter().enumerate() {
            rotated[position * row.len() + index] = mixed.to_array();
        }
    }
}

#[inline(always)]
fn butterflies<V: Lanes, const DISTANCE: usize>(values: &mut [V; VECTORS_PER_ROTATION]) {
    for pair in 0..VECTORS_PER_ROTATION / 2 {
        let low = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        let (a, b) = (values[low], values[low + DISTANCE]);
        (values[low], values[low + DISTANCE]) = (a + b, a - b);
    }
}

/// The smallest scale that keeps every value and every group of a row within its limit.
#[inline(always)]
fn scale_of<V: Lanes>(row: &[f32]) -> f32 {
    let (mut largest, mut longest) = (V::splat(0.0), V::splat(0.0));
    for block in row.as_chunks::<BLOCK>().0 {
        let (mut peak, mut squares) = (V::splat(0.0), V::splat(0.0));
        for values in vectors(block) {
            let values = V::load(values);
            peak = peak.max(values.abs());
            squares = values.mul_add(values, squares);
        }
        let pairs = squares + squares.swap::<1>();
        longest = longest.max(pairs + pairs.swap::<4>());
        largest = largest.max(peak);
    }
    (largest.max_across() / LARGEST_VALUE).max(longest.max_across().sqrt() / GROUP_LENGTH).max(1e-15)
}

/// Quantises a row of activations into every `stride`th block of `blocks`, and returns its scale.
#[inline(always)]
pub fn activations<V: Lanes>(
    row: &[f32],
    factors: &[f32],
    rotated: &mut [f32],
    blocks: &mut [ActivationBlock],
    stride: usize,
) -> f32 {
    let rotated = &mut rotated[..row.len()];
    rotate::<V>(row, factors, rotated);
    let scale = scale_of::<V>(rotated);
    let inverse = V::splat(1.0 / scale);
    for (index, values) in rotated.as_chunks::<BLOCK>().0.iter().enumerate() {
        for (bytes, values) in blocks[index * stride].as_chunks_mut().0.iter_mut().zip(vectors(values).as_chunks().0) {
            let [a, b, c, d] = values;
            let scaled = [V::load(a) * inverse, V::load(b) * inverse, V::load(c) * inverse, V::load(d) * inverse];
            *bytes = V::to_offset_bytes(scaled);
        }
    }
    scale
}

/// Quantises the weights of one output, for activations that will be multiplied by `factors`.
pub fn weights(row: &[f32], factors: &[f32]) -> (Vec<i8>, f32) {
    let undo: Vec<f32> = factors.iter().map(|factor| 1.0 / (factor * ROTATION as f32)).collect();
    let mut rotated = vec![0.0; row.len()];
    rotate::<Portable>(row, &undo, &mut rotated);
    let largest_pair = rotated.as_chunks().0.iter().map(|[a, b]| (a + b).abs()).fold(0.0, f32::max);
    let scale = scale_of::<Portable>(&rotated).max(largest_pair / LARGEST_PAIR);
    (round(&rotated, scale), scale)
}

/// Quantises a row that is looked up rather than multiplied, and so can use the whole range of a byte.
pub fn table_row(row: &[f32]) -> (Vec<i8>, f32) {
    let scale = row.iter().map(|value| value.abs()).fold(1e-15, f32::max) / LARGEST_VALUE;
    (round(row, scale), scale)
}

fn round(row: &[f32], scale: f32) -> Vec<i8> {
    row.iter().map(|value| (value / scale).round_ties_even() as i8).collect()
}
