//! One quantised dense layer by itself.

use crate::format::{ALIGNMENT, Reader, Writer};
use crate::layer::CHUNK;
use crate::linear::{BLOCK, Linear, Operand, PANEL};
use crate::quantize::ROTATION;
use crate::simd::{self, Lanes, Task};

pub struct Matrix {
    /// From `start` on, the packed layer, aligned as in a file.
    bytes: Vec<u8>,
    start: usize,
    pub inputs: usize,
    pub outputs: usize,
}

impl Matrix {
    /// Takes row-major weights, one row for each bias.
    pub fn new(weights: &[f32], biases: &[f32]) -> Self {
        let (inputs, outputs) = (weights.len() / biases.len(), biases.len());
        assert!(inputs.is_multiple_of(ROTATION) && outputs.is_multiple_of(PANEL));
        let mut file = Writer::new();
        Linear::write(&mut file, weights, biases);
        let packed = file.finish();
        let mut bytes = vec![0; packed.len() + ALIGNMENT];
        let start = bytes.as_ptr().align_offset(ALIGNMENT);
        bytes[start..][..packed.len()].copy_from_slice(&packed);
        Self { bytes, start, inputs, outputs }
    }

    /// Writes one row of `output` for each row of `input`.
    pub fn multiply(&self, input: &[f32], output: &mut [f32]) {
        simd::run(Product { matrix: self, input, output });
    }
}

pub struct Product<'a> {
    pub matrix: &'a Matrix,
    pub input: &'a [f32],
    pub output: &'a mut [f32],
}

impl Task for Product<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let &Matrix { ref bytes, start, inputs, outputs } = self.matrix;
        let linear = Linear::read(&mut Reader::new(&bytes[start..]), inputs, outputs).expect("it was just written");
        let (rotated, blocks) = (&mut vec![0.0; inputs], &mut vec![[0; BLOCK]; CHUNK * inputs / BLOCK]);
        let mut operand = Operand { rotated, blocks, scales: &mut [0.0; CHUNK] };
        for (input, output) in self.input.chunks(CHUNK * inputs).zip(self.output.chunks_mut(CHUNK * outputs)) {
            linear.apply::<V>(input, &mut operand, output);
        }
    }
}
