//! A quantised dense layer: its layout in the packed file and its matrix product.

use crate::format::{Reader, Writer};
use crate::quantize;
use crate::simd::{LANES, Lanes, vectors, vectors_mut};

/// Outputs computed together.
pub const PANEL: usize = 2 * LANES;
/// Inputs that one instruction multiplies for each output.
pub const STEP: usize = 4;
/// Inputs whose products are summed in 16 bits.
pub const BLOCK: usize = 64;
/// Rows computed together; their sums fill the vector registers.
const TILE: usize = 6;

/// Quantised activations plus 128, because the multiplication takes one unsigned side.
pub type ActivationBlock = [u8; BLOCK];
/// The 16-bit starting sums that cancel that 128, then for each step the weights of each output of a panel.
pub type WeightBlock = [WeightLine; LINES_PER_BLOCK];
/// One cache line.
pub type WeightLine = [i8; PANEL * STEP];
const LINES_PER_BLOCK: usize = 1 + BLOCK / STEP;

/// The inputs of the innermost product.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    /// Block `b` of row `r` is `rows[b * stride + r]`.
    pub rows: &'a [ActivationBlock],
    pub stride: usize,
    pub panel: &'a [WeightBlock],
    /// Weights to fetch into the cache meanwhile, and how many lines of them for each block of the panel.
    pub upcoming: &'a [WeightLine],
    pub prefetch_rate: usize,
}

/// Room for the quantised input of a product.
pub struct Operand<'a> {
    pub rotated: &'a mut [f32],
    pub blocks: &'a mut [ActivationBlock],
    pub scales: &'a mut [f32],
}

pub struct Linear<'a> {
    /// What each input is multiplied by before the rotation.
    factors: &'a [f32],
    weights: &'a [WeightBlock],
    scales: &'a [f32],
    biases: &'a [f32],
}

impl<'a> Linear<'a> {
    /// Packs row-major weights, one row for each bias.
    pub fn write(file: &mut Writer, weights: &[f32], biases: &[f32]) {
        let inputs = weights.len() / biases.len();
        let factors = input_factors(inputs);
        let (rows, scales): (Vec<_>, Vec<_>) =
            weights.chunks_exact(inputs).map(|row| quantize::weights(row, &factors)).unzip();
        let blocks: Vec<WeightBlock> = rows
            .chunks_exact(PANEL)
            .flat_map(|panel| (0..inputs).step_by(BLOCK).map(|start| interleave(panel, start)))
            .collect();
        file.section(&factors);
        file.section(&blocks);
        file.section(&scales);
        file.section(biases);
    }

    pub fn read(file: &mut Reader<'a>, inputs: usize, outputs: usize) -> Option<Self> {
        Some(Self {
            factors: file.section(inputs)?,
            weights: file.section(outputs / PANEL * (inputs / BLOCK))?,
            scales: file.section(outputs)?,
            biases: file.section(outputs)?,
        })
    }

    /// Writes one row of `output` for each row of `input`.
    #[inline(always)]
    pub fn apply<V: Lanes>(&self, input: &[f32], operand: &mut Operand, output: &mut [f32]) {
        let inputs = self.factors.len();
        let rows = input.len() / inputs;
        for (index, row) in input.chunks_exact(inputs).enumerate() {
            operand.scales[index] =
                quantize::activations::<V>(row, self.factors, operand.rotated, &mut operand.blocks[index..], rows);
        }
        let depth = inputs / BLOCK;
        // The tiles of one panel share the fetching of the next, which keeps memory busy all the time.
        let prefetch_rate = LINES_PER_BLOCK.div_ceil(rows.div_ceil(TILE));
        for (index, panel) in self.weights.chunks_exact(depth).enumerate() {
            let next_panel = self.weights.get((index + 1) * depth..(index + 2) * depth).unwrap_or_default();
            for row in (0..rows).step_by(TILE) {
                let upcoming = next_panel.as_flattened().get(row / TILE * depth * prefetch_rate..).unwrap_or_default();
                let tile = Tile { rows: &operand.blocks[row..], stride: rows, panel, upcoming, prefetch_rate };
                let (scales, column) = (&operand.scales[row..], index * PANEL);
                let output = &mut output[row * self.biases.len()..];
                match rows - row {
                    1 => self.multiply::<V, 1>(tile, scales, column, output),
                    2 => self.multiply::<V, 2>(tile, scales, column, output),
                    3 => self.multiply::<V, 3>(tile, scales, column, output),
                    4 => self.multiply::<V, 4>(tile, scales, column, output),
                    5 => self.multiply::<V, 5>(tile, scales, column, output),
                    _ => self.multiply::<V, TILE>(tile, scales, column, output),
                }
            }
        }
    }

    #[inline(always)]
    fn multiply<V: Lanes, const ROWS: usize>(&self, tile: Tile, row_scales: &[f32], column: usize, output: &mut [f32]) {
        let sums = V::dot::<ROWS>(tile);
        let (scales, biases) = (vectors(&self.scales[column..][..PANEL]), vectors(&self.biases[column..][..PANEL]));
        for (row, (sums, &row_scale)) in sums.iter().zip(&row_scales[..ROWS]).enumerate() {
            let output = vectors_mut(&mut output[row * self.biases.len() + column..][..PANEL]);
            for half in 0..2 {
                let scale = V::load(&scales[half]) * V::splat(row_scale);
                output[half] = sums[half].mul_add(scale, V::load(&biases[half])).to_array();
            }
        }
    }
}

/// Scattered signs, without which the rotation would gather a row's mean into one outlier.
fn input_factors(inputs: usize) -> Vec<f32> {
    let is_negative = |index: u32| twox_hash::XxHash3_64::oneshot(&index.to_le_bytes()) & 1 == 1;
    (0..inputs as u32).map(|index| if is_negative(index) { -1.0 } else { 1.0 }).collect()
}

fn interleave(panel: &[Vec<i8>], start: usize) -> WeightBlock {
    let mut block = [[0; PANEL * STEP]; LINES_PER_BLOCK];
    let mut starting_sums = [0i16; 2 * PANEL];
    for (output, row) in panel.iter().enumerate() {
        for (input, &weight) in row[start..][..BLOCK].iter().enumerate() {
            let position = output * STEP + input % STEP;
            block[1 + input / STEP][position] = weight;
            starting_sums[position / 2] = starting_sums[position / 2].wrapping_sub(128 * i16::from(weight));
        }
    }
    block[0] = bytemuck::cast(starting_sums);
    block
}
