//! [`Lanes`] in plain Rust, for CPUs without AVX2 and as the definition that the AVX2 code is tested against.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

use super::{LANES, Lanes};
use crate::linear::{PANEL, STEP, Tile};

#[derive(Clone, Copy)]
pub struct Portable([f32; LANES]);

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

impl Lanes for Portable {
    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        Self(*values)
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(from_fn(|i| self.0[i].mul_add(factor.0[i], addend.0[i])))
    }

    // Unlike `f32::max` and `f32::min`, these comparisons treat signed zeros as x86 does.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(from_fn(|i| if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(from_fn(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f32::abs))
    }

    #[inline(always)]
    fn swap<const DISTANCE: usize>(self) -> Self {
        Self(from_fn(|i| self.0[i ^ DISTANCE]))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(self.0.map(|lane| f32::from_bits(lane.to_bits() << 23)))
    }

    #[inline(always)]
    fn to_offset_bytes(values: [Self; 4]) -> [u8; 4 * LANES] {
        from_fn(|i| values[i / LANES].0[i % LANES].round_ties_even() as i8 as u8 ^ 0x80)
    }

    fn dot<const ROWS: usize>(Tile { rows, stride, panel, .. }: Tile) -> [[Self; 2]; ROWS] {
        from_fn(|row| {
            let mut totals = [0i32; PANEL];
            for (activations, weights) in rows[row..].iter().step_by(stride).zip(panel) {
                // Each of these gathers half of what one 16-bit sum of the AVX2 code does, so it fits too.
                let mut sums = [0i16; PANEL * STEP];
                for (inputs, step) in activations.as_chunks::<STEP>().0.iter().zip(&weights[1..]) {
                    let inputs = inputs.map(|byte| i16::from(byte) - 128);
                    for (sums, weights) in sums.as_chunks_mut::<16>().0.iter_mut().zip(step.as_chunks::<16>().0) {
                        *sums = from_fn(|i| sums[i].wrapping_add(inputs[i % STEP] * i16::from(weights[i])));
                    }
                }
                for (total, sums) in totals.iter_mut().zip(sums.as_chunks::<STEP>().0) {
                    *total += sums.iter().map(|&sum| i32::from(sum)).sum::<i32>();
                }
            }
            from_fn(|half| Self(from_fn(|i| totals[half * LANES + i] as f32)))
        })
    }
}
