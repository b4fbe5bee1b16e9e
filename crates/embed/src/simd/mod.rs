//! The few vector operations that the numeric code is written in, once for AVX2 and once for any CPU.
//!
//! Generic code over [`Lanes`] must be `#[inline(always)]`: it is only compiled for AVX2 where it is inlined into
//! the entry point in `avx2`.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod portable;

use std::ops::{Add, Div, Mul, Sub};

pub use portable::Portable;

use crate::linear::Tile;

pub const LANES: usize = 8;

/// Eight `f32`s. Every implementation gives the same bits.
pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    fn load(values: &[f32; LANES]) -> Self;
    fn splat(value: f32) -> Self;
    fn to_array(self) -> [f32; LANES];
    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn abs(self) -> Self;
    /// Lane `i` takes the value of lane `i ^ DISTANCE`, for a distance of 1, 2 or 4.
    fn swap<const DISTANCE: usize>(self) -> Self;
    /// Shifts the lowest bits of each lane into its exponent field.
    fn low_bits_as_exponent(self) -> Self;
    /// Rounds values within ±127 to the nearest integer, ties to even, and adds 128.
    fn to_offset_bytes(values: [Self; 4]) -> [u8; 4 * LANES];
    /// Multiplies `ROWS` quantised rows by one panel of weights.
    fn dot<const ROWS: usize>(tile: Tile) -> [[Self; 2]; ROWS];

    #[inline(always)]
    fn sum_across(self) -> Self {
        let pairs = self + self.swap::<1>();
        let halves = pairs + pairs.swap::<2>();
        halves + halves.swap::<4>()
    }

    #[inline(always)]
    fn max_across(self) -> f32 {
        let pairs = self.max(self.swap::<1>());
        let halves = pairs.max(pairs.swap::<2>());
        halves.max(halves.swap::<4>()).to_array()[0]
    }
}

/// A computation that can run with any [`Lanes`].
pub trait Task {
    fn run<V: Lanes>(self);
}

/// Runs a task with the fastest instructions that this CPU has.
pub fn run(task: impl Task) {
    #[cfg(target_arch = "x86_64")]
    let Err(task) = avx2::try_run(task) else { return };
    task.run::<Portable>();
}

#[inline(always)]
pub fn vectors(values: &[f32]) -> &[[f32; LANES]] {
    values.as_chunks().0
}

#[inline(always)]
pub fn vectors_mut(values: &mut [f32]) -> &mut [[f32; LANES]] {
    values.as_chunks_mut().0
}
