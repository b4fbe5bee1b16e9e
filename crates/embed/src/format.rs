//! The packed file: a preamble, a header, then arrays in a fixed order, each aligned to a cache line.

use bytemuck::Pod;
use twox_hash::XxHash3_64;

use crate::attention::STRIP;
use crate::quantize::ROTATION;

pub const ALIGNMENT: usize = 64;
const MAGIC: u64 = u64::from_le_bytes(*b"MEMMODEL");
const VERSION: u64 = 2;

/// The dimensions of a network.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
    pub layers: usize,
    pub positions: usize,
    pub words: usize,
    pub epsilon: f32,
    /// How many logits its head gives. An embedder has none, or one for each dimension.
    pub outputs: usize,
    pub segments: usize,
    pub family: Family,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Positions and segments are added to the words.
    Bert,
    /// Attention sees the distances between tokens, and segments are added to the input of one layer.
    Deberta { segment_layer: usize },
}

impl Shape {
    pub fn head_size(&self) -> usize {
        self.hidden / self.heads
    }

    /// Says why the kernels cannot run a model of this shape, if they cannot.
    pub fn check(&self) -> Result<(), String> {
        let is_width = |width: usize| (1..=1 << 14).contains(&width) && width.is_multiple_of(ROTATION);
        if !is_width(self.hidden) || !is_width(self.intermediate) {
            return Err(format!("the hidden and intermediate sizes must be multiples of {ROTATION}, up to 16384"));
        }
        if self.heads > self.hidden || !self.hidden.is_multiple_of(self.heads * STRIP) {
            return Err(format!("the size of an attention head must be a multiple of {STRIP}"));
        }
        if self.layers == 0 || !(8..=1 << 16).contains(&self.positions) || !(1..=1 << 22).contains(&self.words) {
            return Err("the number of layers, positions or words is out of range".into());
        }
        if !(2..=256).contains(&self.segments) || self.outputs > 1 << 10 {
            return Err("the number of segments or outputs is out of range".into());
        }
        Ok(())
    }

    pub fn write(&self, file: &mut Writer) {
        let sizes = [self.hidden, self.intermediate, self.heads, self.layers, self.positions, self.words];
        file.section(&sizes.map(|size| size as u32));
        let family = match self.family {
            Family::Bert => u32::MAX,
            Family::Deberta { segment_layer } => segment_layer as u32,
        };
        file.section(&[self.epsilon.to_bits(), self.outputs as u32, self.segments as u32, family]);
    }

    pub fn read(file: &mut Reader) -> Option<Self> {
        let [hidden, intermediate, heads, layers, positions, words] = file.array::<u32, 6>()?.map(|size| size as usize);
        let [epsilon, outputs, segments, family] = file.array::<u32, 4>()?;
        let family = if family == u32::MAX { Family::Bert } else { Family::Deberta { segment_layer: family as usize } };
        let (epsilon, outputs, segments) = (f32::from_bits(epsilon), outputs as usize, segments as usize);
        Some(Self { hidden, intermediate, heads, layers, positions, words, epsilon, outputs, segments, family })
    }
}

pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new() -> Self {
        Self(vec![0; ALIGNMENT])
    }

    pub fn section<T: Pod>(&mut self, values: &[T]) {
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        self.0.resize(self.0.len().next_multiple_of(ALIGNMENT), 0);
    }

    /// A section whose length does not follow from the shape.
    pub fn counted_section<T: Pod>(&mut self, values: &[T]) {
        self.section(&[values.len() as u32]);
        self.section(values);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let preamble = [MAGIC, VERSION, self.0.len() as u64, XxHash3_64::oneshot(&self.0[ALIGNMENT..]), 0, 0, 0, 0];
        self.0[..ALIGNMENT].copy_from_slice(bytemuck::bytes_of(&preamble));
        self.0
    }
}

/// Says what is wrong with a file, unless it is exactly what a [`Writer`] of this version produced.
pub fn verify(file: &[u8]) -> Result<(), String> {
    let Some((preamble, body)) = file.split_first_chunk::<ALIGNMENT>() else {
        return Err(format!("it has only {} bytes", file.len()));
    };
    let [magic, version, length, checksum, padding @ ..]: [u64; 8] = bytemuck::cast(*preamble);
    if magic != MAGIC {
        Err("it was not made by memory-pack-model".into())
    } else if version != VERSION {
        Err(format!("it has format version {version}, and this build reads version {VERSION}"))
    } else if length != file.len() as u64 {
        Err(format!("it has {} bytes instead of {length}", file.len()))
    } else if checksum != XxHash3_64::oneshot(body) || padding != [0; 4] {
        Err("its checksum does not match".into())
    } else {
        Ok(())
    }
}

/// Hands out the sections of a file in the order they were written, without copying.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self(file.get(ALIGNMENT..).unwrap_or_default())
    }

    pub fn section<T: Pod>(&mut self, count: usize) -> Option<&'a [T]> {
        let length = count.checked_mul(size_of::<T>())?;
        let padded = self.0.split_off(..length.checked_next_multiple_of(ALIGNMENT)?)?;
        bytemuck::try_cast_slice(&padded[..length]).ok()
    }

    pub fn counted_section<T: Pod>(&mut self) -> Option<&'a [T]> {
        let [count] = self.array::<u32, 1>()?;
        self.section(count as usize)
    }

    pub fn array<T: Pod, const COUNT: usize>(&mut self) -> Option<[T; COUNT]> {
        self.section(COUNT)?.try_into().ok()
    }
}
