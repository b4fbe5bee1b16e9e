//! Sign-bit codes of vectors, and cosines estimated from them.
//!
//! A vector is turned by a fixed rotation before its signs are kept. That spreads its length evenly over the bits, so
//! the estimate is unbiased for any model, and any prefix of a code is a coarser code of the same vector.

use std::f32::consts::FRAC_2_PI;

const BLOCK: usize = 64;
const ROTATION_ROUNDS: usize = 2;
/// Bits of magnitude that a probe keeps for each dimension.
const PLANES: usize = 3;

/// Bytes in the code of a vector of this size.
pub(crate) fn code_len(dimensions: usize) -> usize {
    dimensions.div_ceil(BLOCK).max(4) * 8
}

/// Rounds of pseudo-random sign flips and Hadamard transforms, the blocks dealt out again between rounds.
/// Part of the stored format.
fn rotate(vector: &[f32]) -> Vec<f32> {
    let blocks = code_len(vector.len()) / 8;
    let mut values = vector.to_vec();
    values.resize(blocks * BLOCK, 0.0);
    let mut dealt = vec![0.0; values.len()];
    let mut flips = 0x9e37_79b9_7f4a_7c15_u64;
    for _ in 0..ROTATION_ROUNDS {
        for (index, block) in dealt.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            flips ^= flips << 13;
            flips ^= flips >> 7;
            flips ^= flips << 17;
            for (lane, value) in block.iter_mut().enumerate() {
                *value = f32::from_bits(values[lane * blocks + index].to_bits() ^ ((flips >> lane) as u32) << 31);
            }
            hadamard(block);
        }
        std::mem::swap(&mut values, &mut dealt);
    }
    values
}

/// Unnormalised, in the constant-geometry form, which vectorises.
fn hadamard(block: &mut [f32; BLOCK]) {
    for _ in 0..BLOCK.ilog2() {
        let input = *block;
        for lane in 0..BLOCK / 2 {
            block[lane] = input[2 * lane] + input[2 * lane + 1];
            block[lane + BLOCK / 2] = input[2 * lane] - input[2 * lane + 1];
        }
    }
}

fn pack(block: &[f32], bit: impl Fn(f32) -> bool) -> u64 {
    block.iter().enumerate().fold(0, |word, (lane, &value)| word | u64::from(bit(value)) << lane)
}

pub(crate) fn encode(vector: &[f32]) -> Vec<u8> {
    rotate(vector).chunks(BLOCK).flat_map(|block| pack(block, |value| value > 0.0).to_le_bytes()).collect()
}

/// A query vector prepared for comparison with codes.
pub(crate) struct Probe {
    blocks: Vec<ProbeBlock>,
}

struct ProbeBlock {
    signs: u64,
    planes: [u64; PLANES],
    /// The sum of the magnitudes of this block and those before it.
    magnitude: f32,
    /// The same for their squares.
    energy: f32,
}

impl Probe {
    pub fn new(vector: &[f32]) -> Self {
        let rotated = rotate(vector);
        let top_level = ((1 << PLANES) - 1) as f32;
        let spread = (rotated.iter().map(|value| value * value).sum::<f32>() / rotated.len() as f32).sqrt();
        let per_level = top_level / (2.6 * spread).max(f32::MIN_POSITIVE);
        let (mut magnitude, mut energy) = (0, 0);
        let blocks = rotated.chunks(BLOCK).map(|block| {
            let mut planes = [0; PLANES];
            for (lane, value) in block.iter().enumerate() {
                let level = (value.abs() * per_level + 0.5).min(top_level) as u32;
                magnitude += level;
                energy += level * level;
                for (bit, plane) in planes.iter_mut().enumerate() {
                    *plane |= u64::from(level >> bit & 1) << lane;
                }
            }
            let signs = pack(block, |value| value > 0.0);
            ProbeBlock { signs, planes, magnitude: magnitude as f32, energy: energy as f32 }
        });
        Self { blocks: blocks.collect() }
    }

    /// Appends the estimated cosine with each code of `len` bytes. A code may be a prefix of a full one.
    pub fn cosines(&self, codes: &[u8], len: usize, out: &mut Vec<f32>) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("popcnt") {
            #[target_feature(enable = "popcnt")]
            fn with_popcnt(probe: &Probe, codes: &[u8], len: usize, out: &mut Vec<f32>) {
                probe.portable_cosines(codes, len, out);
            }
            #[allow(unsafe_code)]
            // SAFETY: the one feature that the function needs was just detected.
            return unsafe { with_popcnt(self, codes, len, out) };
        }
        self.portable_cosines(codes, len, out);
    }

    #[inline(always)]
    fn portable_cosines(&self, codes: &[u8], len: usize, out: &mut Vec<f32>) {
        let Some(blocks) = self.blocks.get(..len / 8) else { return };
        // With the length known, the loop is unrolled for the built-in model.
        match <&[ProbeBlock; 6]>::try_from(blocks) {
            Ok(blocks) => compare(blocks, codes, out),
            Err(_) => compare(blocks, codes, out),
        }
    }
}

#[inline(always)]
fn compare(blocks: &[ProbeBlock], codes: &[u8], out: &mut Vec<f32>) {
    let Some(last) = blocks.last() else { return };
    let scale = 1.0 / (last.energy.max(1.0) * (blocks.len() * BLOCK) as f32 * FRAC_2_PI).sqrt();
    let start = out.len();
    let codes = codes.as_chunks::<8>().0.chunks_exact(blocks.len());
    out.resize(start + codes.len(), 0.0);
    for (code, cosine) in codes.zip(&mut out[start..]) {
        let mut disagreements = [0; PLANES];
        for (block, word) in blocks.iter().zip(code) {
            let differing = block.signs ^ u64::from_le_bytes(*word);
            for (count, plane) in disagreements.iter_mut().zip(block.planes) {
                *count += (differing & plane).count_ones() as i32;
            }
        }
        let disagreement = disagreements.iter().rev().fold(0, |sum, count| 2 * sum + count);
        *cosine = (last.magnitude - 2.0 * disagreement as f32) * scale;
    }
}

/// Widens a little-endian f16. Infinities and NaNs, which no stored vector holds, come out as large finite numbers.
#[inline(always)]
fn widen_one(half: &[u8; 2]) -> f32 {
    const EXPONENT_SHIFT: f32 = f32::from_bits((127 + 112) << 23);
    let bits = u32::from(u16::from_le_bytes(*half));
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * EXPONENT_SHIFT
}

pub(crate) fn widen(halves: &[u8]) -> Vec<f32> {
    halves.as_chunks().0.iter().map(widen_one).collect()
}

/// The product of a vector and one of little-endian f16s.
pub(crate) fn dot(left: &[f32], halves: &[u8]) -> f32 {
    let (left_lanes, left_rest) = left.as_chunks::<16>();
    let (right_lanes, right_rest) = halves.as_chunks::<2>().0.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (left, right) in left_lanes.iter().zip(right_lanes) {
        for lane in 0..16 {
            sums[lane] += left[lane] * widen_one(&right[lane]);
        }
    }
    sums.iter().sum::<f32>()
        + left_rest.iter().zip(right_rest).map(|(left, right)| left * widen_one(right)).sum::<f32>()
}
