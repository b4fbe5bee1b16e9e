//! Layer normalisation and the non-linear functions.

use crate::format::Reader;
use crate::simd::{Lanes, Portable, vectors, vectors_mut};

pub struct LayerNorm<'a> {
    pub gains: &'a [f32],
    pub biases: &'a [f32],
    pub epsilon: f32,
}

impl<'a> LayerNorm<'a> {
    pub fn read(file: &mut Reader<'a>, width: usize, epsilon: f32) -> Option<Self> {
        Some(Self { gains: file.section(width)?, biases: file.section(width)?, epsilon })
    }

    /// Adds `addends` to `rows`, then normalises each row.
    #[inline(always)]
    pub fn add_and_apply<V: Lanes>(&self, rows: &mut [f32], addends: &[f32]) {
        let width = self.gains.len();
        let share = V::splat(1.0 / width as f32);
        for (row, addend) in rows.chunks_exact_mut(width).zip(addends.chunks_exact(width)) {
            let row = vectors_mut(row);
            let mut sum = V::splat(0.0);
            for (values, addend) in row.iter_mut().zip(vectors(addend)) {
                let total = V::load(values) + V::load(addend);
                *values = total.to_array();
                sum = sum + total;
            }
            let mean = sum.sum_across() * share;
            let mut squares = V::splat(0.0);
            for values in row.iter() {
                let deviation = V::load(values) - mean;
                squares = squares + deviation * deviation;
            }
            let variance = (squares.sum_across() * share).to_array()[0];
            let inverse = V::splat(1.0 / (variance + self.epsilon).sqrt());
            for ((values, gain), bias) in row.iter_mut().zip(vectors(self.gains)).zip(vectors(self.biases)) {
                *values = ((V::load(values) - mean) * inverse).mul_add(V::load(gain), V::load(bias)).to_array();
            }
        }
    }
}

/// `x Φ(x)`, with the normal tail from Abramowitz and Stegun, formula 26.2.19.
#[inline(always)]
pub fn gelu<V: Lanes>(values: &mut [f32]) {
    const TAIL: [f32; 7] = [5.383e-6, 4.88906e-5, 3.80036e-5, 3.277_626_3e-3, 2.114_100_6e-2, 4.986_734_7e-2, 1.0];
    for values in vectors_mut(values) {
        let x = V::load(values);
        let distance = x.abs().min(V::splat(8.0));
        let mut power = polynomial(distance, TAIL);
        for _ in 0..4 {
            power = power * power;
        }
        *values = (distance / power).mul_add(V::splat(-0.5), x.max(V::splat(0.0))).to_array();
    }
}

/// `2^x` for `x <= 0`. It stops at `2^-60`, well before the slow subnormal numbers.
#[inline(always)]
pub fn exp2<V: Lanes>(x: V) -> V {
    const TAYLOR: [f32; 6] = [1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the lowest bits; 127 is the exponent's bias.
    let rounder = V::splat(12_582_912.0 + 127.0);
    let x = x.max(V::splat(-60.0));
    let whole = x + rounder;
    polynomial(x - (whole - rounder), TAYLOR) * whole.low_bits_as_exponent()
}

/// Coefficients come highest power first.
#[inline(always)]
fn polynomial<V: Lanes, const TERMS: usize>(x: V, coefficients: [f32; TERMS]) -> V {
    let mut value = V::splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = value.mul_add(x, V::splat(coefficient));
    }
    value
}

/// The dot product of two rows whose length is a multiple of the lane count.
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let products = vectors(left).iter().zip(vectors(right)).map(|(a, b)| Portable::load(a) * Portable::load(b));
    products.fold(Portable::splat(0.0), |sum, product| sum + product).to_array().iter().sum()
}
