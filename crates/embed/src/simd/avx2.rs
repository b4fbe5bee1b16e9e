//! [`Lanes`] with AVX2 and FMA.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::cast;

use super::{LANES, Lanes, Task};
use crate::linear::{BLOCK, STEP, Tile};

/// Runs the task, or hands it back if the CPU lacks the instructions.
pub fn try_run<T: Task>(task: T) -> Result<(), T> {
    #[target_feature(enable = "avx2,fma")]
    fn enter(task: impl Task) {
        task.run::<Avx2>();
    }

    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        return Err(task);
    }
    // SAFETY: both features were just detected.
    unsafe { enter(task) };
    Ok(())
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Calls intrinsics that touch no memory.
macro_rules! avx2 {
    ($call:expr) => {
        // SAFETY: `Avx2` is private, and only `try_run` names it, after detecting AVX2 and FMA.
        unsafe { $call }
    };
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(avx2!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(Add, add, _mm256_add_ps);
operator!(Sub, sub, _mm256_sub_ps);
operator!(Mul, mul, _mm256_mul_ps);
operator!(Div, div, _mm256_div_ps);

impl Lanes for Avx2 {
    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        Self(cast(*values))
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(avx2!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        cast(self.0)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(avx2!(_mm256_fmadd_ps(self.0, factor.0, addend.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(avx2!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(avx2!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(avx2!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn swap<const DISTANCE: usize>(self) -> Self {
        Self(avx2!(match DISTANCE {
            1 => _mm256_permute_ps::<0b10_11_00_01>(self.0),
            2 => _mm256_permute_ps::<0b01_00_11_10>(self.0),
            _ => _mm256_permute2f128_ps::<1>(self.0, self.0),
        }))
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(cast(avx2!(_mm256_slli_epi32::<23>(cast(self.0)))))
    }

    #[inline(always)]
    fn to_offset_bytes([a, b, c, d]: [Self; 4]) -> [u8; 4 * LANES] {
        cast(avx2!({
            let low = _mm256_packs_epi32(_mm256_cvtps_epi32(a.0), _mm256_cvtps_epi32(b.0));
            let high = _mm256_packs_epi32(_mm256_cvtps_epi32(c.0), _mm256_cvtps_epi32(d.0));
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_xor_si256(_mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), order), _mm256_set1_epi8(-128))
        }))
    }

    #[inline(always)]
    fn dot<const ROWS: usize>(tile: Tile) -> [[Self; 2]; ROWS] {
        avx2!(dot(tile))
    }
}

/// Sums a whole block in 16-bit lanes and widens once per block, which halves the multiplications of the usual
/// int8 kernel. `quantize` explains why no sum overflows.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn dot<const ROWS: usize>(Tile { rows, stride, panel, mut upcoming, prefetch_rate }: Tile) -> [[Avx2; 2]; ROWS] {
    let mut totals = [[_mm256_setzero_si256(); 2]; ROWS];
    for (index, block) in panel.iter().enumerate() {
        for line in upcoming.split_off(..prefetch_rate.min(upcoming.len())).unwrap_or_default() {
            _mm_prefetch::<_MM_HINT_T0>(line.as_ptr());
        }
        let activations = &rows[index * stride..][..ROWS];
        let mut sums = [cast::<_, [__m256i; 2]>(block[0]); ROWS];
        for step in 0..BLOCK / STEP {
            let weights: [__m256i; 2] = cast(block[step + 1]);
            for (sums, row) in sums.iter_mut().zip(activations) {
                let inputs = _mm256_set1_epi32(cast(row.as_chunks::<STEP>().0[step]));
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(inputs, weights));
                }
            }
        }
        for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *total = _mm256_add_epi32(*total, _mm256_madd_epi16(*sum, _mm256_set1_epi16(1)));
        }
    }
    let mut floats = [[Avx2(_mm256_setzero_ps()); 2]; ROWS];
    for (float, total) in floats.as_flattened_mut().iter_mut().zip(totals.as_flattened()) {
        *float = Avx2(_mm256_cvtepi32_ps(*total));
    }
    floats
}
