//! The vectors that a network's first layer starts from.

use crate::encoder::Sequence;
use crate::format::{Family, Reader, Shape};
use crate::math::LayerNorm;
use crate::simd::{self, Lanes, Task};

#[derive(Clone, Copy)]
pub struct Words<'a> {
    rows: &'a [i8],
    scales: &'a [f32],
}

impl<'a> Words<'a> {
    pub fn read(file: &mut Reader<'a>, shape: &Shape) -> Option<Self> {
        Some(Self { rows: file.section(shape.words * shape.hidden)?, scales: file.section(shape.words)? })
    }
}

pub struct Embeddings<'a> {
    width: usize,
    words: Words<'a>,
    /// Only BERT has them.
    positions: Option<&'a [f32]>,
    segments: &'a [f32],
    norm: LayerNorm<'a>,
}

impl<'a> Embeddings<'a> {
    pub fn read(file: &mut Reader<'a>, words: Words<'a>, shape: &Shape) -> Option<Self> {
        Some(Self {
            width: shape.hidden,
            words,
            positions: if shape.family == Family::Bert {
                Some(file.section(shape.positions * shape.hidden)?)
            } else {
                None
            },
            segments: file.section(shape.segments * shape.hidden)?,
            norm: LayerNorm::read(file, shape.hidden, shape.epsilon)?,
        })
    }

    /// Fills `states` with the first layer's input. `spare` is working memory of the same size.
    pub fn look_up(&self, sequences: &[Sequence], states: &mut [f32], spare: &mut [f32]) {
        simd::run(LookUp { tables: self, sequences, states, spare });
    }

    #[inline(always)]
    pub fn add_segments(&self, sequences: &[Sequence], states: &mut [f32]) {
        let segments = sequences.iter().flat_map(|sequence| &sequence.segments);
        for (state, &segment) in states.chunks_exact_mut(self.width).zip(segments) {
            let vector = &self.segments[usize::from(segment) * self.width..];
            state.iter_mut().zip(vector).for_each(|(state, value)| *state += value);
        }
    }
}

struct LookUp<'a> {
    tables: &'a Embeddings<'a>,
    sequences: &'a [Sequence],
    states: &'a mut [f32],
    spare: &'a mut [f32],
}

impl Task for LookUp<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Embeddings { width, words, positions, ref norm, .. } = *self.tables;
        let mut rows = self.states.chunks_exact_mut(width).zip(self.spare.chunks_exact_mut(width));
        for sequence in self.sequences {
            for ((position, &id), (state, place)) in sequence.ids.iter().enumerate().zip(&mut rows) {
                let scale = words.scales[id as usize];
                for (state, &word) in state.iter_mut().zip(&words.rows[id as usize * width..]) {
                    *state = f32::from(word) * scale;
                }
                match positions {
                    Some(positions) => place.copy_from_slice(&positions[position * width..][..width]),
                    None => place.fill(0.0),
                }
            }
        }
        if positions.is_some() {
            self.tables.add_segments(self.sequences, self.states);
        }
        norm.add_and_apply::<V>(self.states, self.spare);
    }
}
