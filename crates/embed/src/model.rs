//! A packed model, mapped into memory.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use memmap2::{Mmap, MmapMut, MmapOptions};

use crate::Error;
use crate::encoder::Sequence;
use crate::format::{self, Reader, Shape};
use crate::layer::Layer;
use crate::math::LayerNorm;
use crate::simd::{self, Lanes, Task};
use crate::vocabulary::Vocabulary;

const HUGE_PAGE: usize = 2 << 20;

pub struct Model {
    file: Mmap,
    pub name: String,
    pub shape: Shape,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = map(path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Missing { path: path.into() },
            _ => Error::Unreadable { path: path.into(), cause },
        })?;
        Self::check(file).map_err(|reason| Error::Damaged { path: path.into(), reason })
    }

    fn check(file: Mmap) -> Result<Self, String> {
        format::verify(&file)?;
        let (name, shape) = read_header(&mut Reader::new(&file)).ok_or("its header is incomplete")?;
        shape.check()?;
        let model = Self { name: String::from_utf8_lossy(name).into(), shape, file };
        model.read_weights().ok_or("its contents do not match its header")?;
        Ok(model)
    }

    /// Views of the mapping. Making them takes about a microsecond.
    pub fn weights(&self) -> Weights<'_> {
        self.read_weights().expect("the same bytes were read when the model was opened")
    }

    fn read_weights(&self) -> Option<Weights<'_>> {
        let (file, shape) = (&mut Reader::new(&self.file), &self.shape);
        read_header(file)?;
        Some(Weights {
            shape,
            vocabulary: Vocabulary::read(file, shape.words)?,
            embeddings: Embeddings::read(file, shape)?,
            layers: (0..shape.layers).map(|_| Layer::read(file, shape)).collect::<Option<_>>()?,
            classifier: if shape.has_classifier { Some(Classifier::read(file, shape.hidden)?) } else { None },
        })
    }

    pub fn make_resident(&mut self) {
        if let Ok(copy) = resident_copy(&self.file) {
            self.file = copy;
        }
    }
}

fn resident_copy(file: &[u8]) -> io::Result<Mmap> {
    let mut copy = MmapMut::map_anon(file.len().next_multiple_of(HUGE_PAGE))?;
    #[cfg(target_os = "linux")]
    let _ = copy.advise(memmap2::Advice::HugePage);
    copy[..file.len()].copy_from_slice(file);
    copy.make_read_only()
}

#[allow(unsafe_code)]
fn map(path: &Path) -> io::Result<Mmap> {
    // Checked first, because opening a named pipe would block.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    // SAFETY: the mapping is read-only, and model files are replaced by rename, never changed in place.
    unsafe { MmapOptions::new().populate().map(&file) }
}

fn read_header<'a>(file: &mut Reader<'a>) -> Option<(&'a [u8], Shape)> {
    Some((file.counted_section()?, Shape::read(file)?))
}

pub struct Weights<'a> {
    pub shape: &'a Shape,
    pub vocabulary: Vocabulary<'a>,
    pub embeddings: Embeddings<'a>,
    pub layers: Vec<Layer<'a>>,
    pub classifier: Option<Classifier<'a>>,
}

pub struct Embeddings<'a> {
    width: usize,
    words: &'a [i8],
    word_scales: &'a [f32],
    positions: &'a [f32],
    segments: &'a [f32],
    norm: LayerNorm<'a>,
}

impl<'a> Embeddings<'a> {
    fn read(file: &mut Reader<'a>, shape: &Shape) -> Option<Self> {
        Some(Self {
            width: shape.hidden,
            words: file.section(shape.words * shape.hidden)?,
            word_scales: file.section(shape.words)?,
            positions: file.section(shape.positions * shape.hidden)?,
            segments: file.section(2 * shape.hidden)?,
            norm: LayerNorm::read(file, shape.hidden, shape.epsilon)?,
        })
    }

    /// Fills `states` with the first layer's input. `spare` is working memory of the same size.
    pub fn look_up(&self, sequences: &[Sequence], states: &mut [f32], spare: &mut [f32]) {
        simd::run(LookUp { tables: self, sequences, states, spare });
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
        let Embeddings { width, words, word_scales, positions, segments, ref norm } = *self.tables;
        let mut rows = self.states.chunks_exact_mut(width).zip(self.spare.chunks_exact_mut(width));
        for sequence in self.sequences {
            for ((position, &id), (state, place)) in sequence.ids.iter().enumerate().zip(&mut rows) {
                let scale = word_scales[id as usize];
                let segment = &segments[usize::from(position >= sequence.second_segment) * width..];
                for ((state, &word), segment) in state.iter_mut().zip(&words[id as usize * width..]).zip(segment) {
                    *state = f32::from(word) * scale + segment;
                }
                place.copy_from_slice(&positions[position * width..][..width]);
            }
        }
        norm.add_and_apply::<V>(self.states, self.spare);
    }
}

/// BERT's pooler and a linear output. They see one row per sequence, so they stay in `f32`.
pub struct Classifier<'a> {
    pooler_weights: &'a [f32],
    pooler_biases: &'a [f32],
    weights: &'a [f32],
    bias: f32,
}

impl<'a> Classifier<'a> {
    fn read(file: &mut Reader<'a>, width: usize) -> Option<Self> {
        Some(Self {
            pooler_weights: file.section(width * width)?,
            pooler_biases: file.section(width)?,
            weights: file.section(width)?,
            bias: file.array::<f32, 1>()?[0],
        })
    }

    pub fn logit(&self, state: &[f32]) -> f32 {
        let rows = self.pooler_weights.chunks_exact(state.len()).zip(self.pooler_biases);
        let pooled = rows.map(|(row, bias)| (crate::math::dot(row, state) + bias).tanh());
        pooled.zip(self.weights).map(|(pooled, weight)| pooled * weight).sum::<f32>() + self.bias
    }
}
