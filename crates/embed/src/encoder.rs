//! Runs token sequences through a model, a bounded slab of them at a time.

use std::ops::Range;

use memmap2::MmapMut;

use crate::attention::{Attention, STRIP};
use crate::format::{ALIGNMENT, Family, Shape};
use crate::layer::{Buffers, CHUNK, Keep, Layer};
use crate::linear::Operand;
use crate::model::Weights;
use crate::simd::{self, Lanes, Task};

/// A slab takes sequences until it has this many tokens.
const SLAB_TOKENS: usize = CHUNK;
/// Scratch memory above this size is mapped, because an allocator might keep it after it is freed.
const LARGEST_HEAP_SCRATCH: usize = 1 << 20;

/// A model's input, special tokens included.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub ids: Vec<u32>,
    /// The part that each token plays, such as the first or the second text of a pair.
    pub segments: Vec<u8>,
}

impl Sequence {
    pub fn push(&mut self, ids: &[u32], segment: u8) {
        self.ids.extend_from_slice(ids);
        self.segments.resize(self.ids.len(), segment);
    }
}

/// Returns what `finish` makes of each sequence's kept states and the value that came with the sequence.
/// Calls `poll` before each layer.
pub fn encode<Extra, Output>(
    weights: &Weights,
    sequences: impl Iterator<Item = (Sequence, Extra)>,
    keep: Keep,
    poll: &mut dyn FnMut(),
    finish: impl Fn(&[f32], Extra) -> Output,
) -> Vec<Output> {
    let shape = weights.shape;
    let mut sequences = sequences.fuse();
    let mut scratch = Scratch::Heap(Vec::new());
    let mut outputs = Vec::new();
    loop {
        let (mut slab, mut extras, mut rows, mut tokens) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while tokens < SLAB_TOKENS
            && let Some((sequence, extra)) = sequences.next()
        {
            rows.push(tokens..tokens + sequence.ids.len());
            tokens += sequence.ids.len();
            slab.push(sequence);
            extras.push(extra);
        }
        if slab.is_empty() {
            return outputs;
        }
        let (states, mut buffers) = scratch.divide(shape, tokens);
        weights.embeddings.look_up(&slab, states, buffers.attended);
        for (index, layer) in weights.layers.iter().enumerate() {
            poll();
            if shape.family == (Family::Deberta { segment_layer: index }) {
                weights.embeddings.add_segments(&slab, states);
            }
            let keep = if index + 1 == shape.layers { keep } else { Keep::AllTokens };
            simd::run(LayerTask { layer, shape, states, rows: &rows, keep, buffers: &mut buffers });
        }
        for (index, (rows, extra)) in rows.into_iter().zip(extras).enumerate() {
            let kept = if keep == Keep::FirstToken { index..index + 1 } else { rows };
            outputs.push(finish(&states[kept.start * shape.hidden..kept.end * shape.hidden], extra));
        }
    }
}

pub struct LayerTask<'a, 'b> {
    pub layer: &'a Layer<'a>,
    pub shape: &'a Shape,
    pub states: &'a mut [f32],
    pub rows: &'a [Range<usize>],
    pub keep: Keep,
    pub buffers: &'a mut Buffers<'b>,
}

impl Task for LayerTask<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        self.layer.apply::<V>(self.shape, self.states, self.rows, self.keep, self.buffers);
    }
}

pub enum Scratch {
    Heap(Vec<f32>),
    Mapped(MmapMut),
}

impl Scratch {
    /// Makes room for a slab and returns its states and buffers, each starting on a cache line.
    pub fn divide(&mut self, shape: &Shape, tokens: usize) -> (&mut [f32], Buffers<'_>) {
        let chunk = tokens.min(CHUNK);
        let widest = shape.hidden.max(shape.intermediate);
        let lengths = [
            tokens * shape.hidden,
            tokens * 3 * shape.hidden,
            tokens * shape.hidden,
            chunk * shape.intermediate,
            widest,
            chunk * widest / size_of::<f32>(),
            shape.head_size() * STRIP,
            Attention::weight_strips(tokens) * STRIP,
            chunk,
        ];
        let mut rest = self.reserve(lengths.iter().sum());
        let [states, projections, attended, expanded, rotated, blocks, queries, weights, scales] =
            lengths.map(|length| rest.split_off_mut(..length).unwrap_or_default());
        let operand = Operand { rotated, blocks: bytemuck::cast_slice_mut(blocks), scales };
        let attention = Attention { queries: queries.as_chunks_mut().0, weights: weights.as_chunks_mut().0 };
        (states, Buffers { projections, attended, expanded, operand, attention })
    }

    fn reserve(&mut self, length: usize) -> &mut [f32] {
        let bytes = length * size_of::<f32>() + ALIGNMENT;
        if size_of_val(self.floats()) < bytes {
            // Pages of a mapping cost nothing until they are touched, so it leaves room to grow.
            let mapped = (bytes > LARGEST_HEAP_SCRATCH).then(|| MmapMut::map_anon(2 * bytes).ok()).flatten();
            *self = mapped.map_or_else(|| Self::Heap(vec![0.0; bytes / size_of::<f32>()]), Self::Mapped);
        }
        let floats = self.floats();
        let padding = floats.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f32>();
        &mut floats[padding..]
    }

    fn floats(&mut self) -> &mut [f32] {
        match self {
            Self::Heap(floats) => floats,
            Self::Mapped(bytes) => bytemuck::cast_slice_mut(bytes),
        }
    }
}
