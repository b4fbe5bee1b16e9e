//! What training/frozen.py calls. It is not part of the extension.
#![allow(unsafe_code)]

use std::slice::{from_raw_parts, from_raw_parts_mut};

use memory_embed::Matrix;

/// The matrix lasts as long as the process.
///
/// # Safety
/// `weights` must point to `outputs * inputs` floats, and `biases` to `outputs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn matrix(weights: *const f32, biases: *const f32, outputs: usize, inputs: usize) -> Box<Matrix> {
    // SAFETY: the caller vouches for both lengths.
    Box::new(unsafe { Matrix::new(from_raw_parts(weights, outputs * inputs), from_raw_parts(biases, outputs)) })
}

/// # Safety
/// `input` and `output` must point to `rows` rows of the matrix's inputs and outputs, and must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn multiply(matrix: &Matrix, input: *const f32, output: *mut f32, rows: usize) {
    // SAFETY: the caller vouches for both lengths.
    unsafe {
        matrix.multiply(from_raw_parts(input, rows * matrix.inputs), from_raw_parts_mut(output, rows * matrix.outputs))
    }
}
