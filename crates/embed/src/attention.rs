//! Multi-head self-attention over one sequence.
//!
//! Each lane holds a different query, so the softmax needs neither masks nor sums across lanes.

use crate::format::{Reader, Shape};
use crate::math::exp2;
use crate::simd::{LANES, Lanes, vectors, vectors_mut};

/// Queries attended to at once, and the dimensions of a head mixed at once.
pub const STRIP: usize = 2 * LANES;
/// Keys scored at once, and queries mixed at once.
const TILE: usize = 4;

/// One value for each query of a strip.
pub type Strip = [f32; STRIP];

/// DeBERTa's key and query for each distance from a query to a key. Each dimension has a row of all the distances,
/// from `1 - positions` up, so that a strip of queries reads neighbouring values.
#[derive(Clone, Copy)]
pub struct Distances<'a> {
    keys: &'a [f32],
    queries: &'a [f32],
    row: usize,
}

impl<'a> Distances<'a> {
    /// With room for the lanes past the last query.
    pub fn row_length(shape: &Shape) -> usize {
        2 * shape.positions + STRIP
    }

    pub fn read(file: &mut Reader<'a>, shape: &Shape) -> Option<Self> {
        let row = Self::row_length(shape);
        Some(Self { keys: file.section(shape.hidden * row)?, queries: file.section(shape.hidden * row)?, row })
    }

    /// The rows from `dimension` on, shifted to the strip that starts at `query`.
    fn from(self, dimension: usize, query: usize) -> Self {
        let start = dimension * self.row + query;
        Self { keys: &self.keys[start..], queries: &self.queries[start..], row: self.row }
    }
}

pub struct Attention<'a> {
    /// A strip for each dimension of a head.
    pub queries: &'a mut [Strip],
    /// At least [`Attention::weight_strips`] strips: one for each key.
    pub weights: &'a mut [Strip],
}

impl Attention<'_> {
    pub fn weight_strips(tokens: usize) -> usize {
        tokens.next_multiple_of(TILE)
    }

    /// `projections` holds the query, key and value of each token of the sequence. Writes a row of `output` for
    /// the first `wanted` tokens. The queries were scaled when packed, so that scores are base-2 logarithms.
    #[inline(always)]
    pub fn apply<V: Lanes>(
        &mut self,
        shape: &Shape,
        projections: &[f32],
        distances: Option<Distances>,
        wanted: usize,
        output: &mut [f32],
    ) {
        let (width, head_size) = (shape.hidden, shape.head_size());
        let stride = 3 * width;
        let tokens = projections.len() / stride;
        for head in (0..width).step_by(head_size) {
            for first in (0..wanted).step_by(STRIP) {
                let count = STRIP.min(wanted - first);
                for lane in 0..count {
                    let query = &projections[(first + lane) * stride + head..][..head_size];
                    for (strip, &value) in self.queries.iter_mut().zip(query) {
                        strip[lane] = value;
                    }
                }
                let keys = &projections[width + head..];
                let peaks = match distances {
                    None => self.score::<V>(keys, stride, tokens),
                    Some(distances) => {
                        self.score_by_distance::<V>(keys, stride, tokens, distances.from(head, first), shape.positions)
                    }
                };
                let shares = self.exponentiate(tokens, peaks);
                for dimension in (head..head + head_size).step_by(STRIP) {
                    let values = &projections[2 * width + dimension..];
                    for tile in 0..count.div_ceil(TILE) {
                        let mixed = self.mix::<V>(values, stride, tokens, tile);
                        for (lane, [low, high]) in (tile * TILE..count).zip(mixed) {
                            let row = first + lane;
                            let output = vectors_mut(&mut output[row * width + dimension..][..STRIP]);
                            output[0] = (low * V::splat(shares[lane])).to_array();
                            output[1] = (high * V::splat(shares[lane])).to_array();
                        }
                    }
                }
            }
        }
    }

    /// Scores every key and returns each query's highest score.
    #[inline(always)]
    fn score<V: Lanes>(&mut self, keys: &[f32], stride: usize, tokens: usize) -> [V; 2] {
        let head_size = self.queries.len();
        let mut peaks = [V::splat(f32::MIN); 2];
        for (tile, weights) in self.weights[..Self::weight_strips(tokens)].chunks_exact_mut(TILE).enumerate() {
            // The last key stands in for those past the end.
            let key = |index: usize| &keys[(tile * TILE + index).min(tokens - 1) * stride..][..head_size];
            let keys: [_; TILE] = [key(0), key(1), key(2), key(3)];
            let mut scores = [[V::splat(0.0); 2]; TILE];
            for (dimension, queries) in self.queries.iter().enumerate() {
                for (scores, key) in scores.iter_mut().zip(keys) {
                    accumulate(scores, queries, key[dimension]);
                }
            }
            for (weights, scores) in weights.iter_mut().zip(scores) {
                for ((weights, peak), score) in vectors_mut(weights).iter_mut().zip(&mut peaks).zip(scores) {
                    *weights = score.to_array();
                    *peak = peak.max(score);
                }
            }
        }
        peaks
    }

    /// The same, adding each query's product with the distance's key, and each key's with the distance's query.
    #[inline(always)]
    fn score_by_distance<V: Lanes>(
        &mut self,
        keys: &[f32],
        stride: usize,
        tokens: usize,
        distances: Distances,
        positions: usize,
    ) -> [V; 2] {
        let mut peaks = [V::splat(f32::MIN); 2];
        for (token, weights) in self.weights[..tokens].iter_mut().enumerate() {
            let key = &keys[token * stride..][..self.queries.len()];
            let (mut by_query, mut by_key) = ([V::splat(0.0); 2], [V::splat(0.0); 2]);
            for (dimension, (queries, &key)) in self.queries.iter().zip(key).enumerate() {
                let start = dimension * distances.row + positions - 1 - token;
                let far_keys = vectors(&distances.keys[start..start + STRIP]);
                for ((sum, queries), far_keys) in by_query.iter_mut().zip(vectors(queries)).zip(far_keys) {
                    *sum = V::load(queries).mul_add(V::load(far_keys) + V::splat(key), *sum);
                }
                accumulate(&mut by_key, &distances.queries[start..start + STRIP], key);
            }
            for (half, weights) in vectors_mut(weights).iter_mut().enumerate() {
                let score = by_query[half] + by_key[half];
                *weights = score.to_array();
                peaks[half] = peaks[half].max(score);
            }
        }
        peaks
    }

    /// Turns scores into weights and returns the inverse of each query's total.
    #[inline(always)]
    fn exponentiate<V: Lanes>(&mut self, tokens: usize, peaks: [V; 2]) -> Strip {
        let mut totals = [V::splat(0.0); 2];
        for strip in &mut self.weights[..tokens] {
            for ((scores, total), peak) in vectors_mut(strip).iter_mut().zip(&mut totals).zip(peaks) {
                let weights = exp2(V::load(scores) - peak);
                *scores = weights.to_array();
                *total = *total + weights;
            }
        }
        bytemuck::cast([(V::splat(1.0) / totals[0]).to_array(), (V::splat(1.0) / totals[1]).to_array()])
    }

    /// The weighted sums of a strip of the values' dimensions, for one tile of queries.
    #[inline(always)]
    fn mix<V: Lanes>(&self, values: &[f32], stride: usize, tokens: usize, tile: usize) -> [[V; 2]; TILE] {
        let mut mixed = [[V::splat(0.0); 2]; TILE];
        for (token, weights) in self.weights[..tokens].iter().enumerate() {
            let values = &values[token * stride..][..STRIP];
            for (mixed, &weight) in mixed.iter_mut().zip(&weights.as_chunks::<TILE>().0[tile]) {
                accumulate(mixed, values, weight);
            }
        }
        mixed
    }
}

#[inline(always)]
fn accumulate<V: Lanes>(sums: &mut [V; 2], strip: &[f32], factor: f32) {
    for (sum, values) in sums.iter_mut().zip(vectors(strip)) {
        *sum = V::load(values).mul_add(V::splat(factor), *sum);
    }
}
