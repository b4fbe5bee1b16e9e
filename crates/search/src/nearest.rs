//! The memories nearest to a vector, from the codes in the index alone.

use crate::codes::{Probe, code_len};
use crate::segment::{Segment, Space};
use crate::{Corrupt, ItemKind};

/// The codes of one container's memories, in any state. They are read once, for many lookups.
pub struct MemoryCodes {
    space: Space,
    ords: Vec<u32>,
    codes: Vec<u8>,
}

impl MemoryCodes {
    pub fn new(model: u16, dimensions: usize) -> Self {
        MemoryCodes { space: Space { model, dimensions: dimensions as u32 }, ords: Vec::new(), codes: Vec::new() }
    }

    pub fn add_segment(&mut self, bytes: &[u8]) -> Result<(), Corrupt> {
        let segment = Segment::parse(bytes)?;
        let Some(number) = segment.spaces.iter().position(|(space, _)| *space == self.space) else { return Ok(()) };
        let items = (0..segment.len()).filter(|item| segment.space(*item) == Some(number));
        for (item, code) in items.zip(segment.spaces[number].1.chunks_exact(code_len(self.space.dimensions as usize))) {
            if segment.traits(item).kind() == ItemKind::Memory {
                self.ords.push(segment.ord(item));
                self.codes.extend_from_slice(code);
            }
        }
        Ok(())
    }

    /// The ordinals of up to `most` whose estimated cosine reaches `least`. Of equals, the later ones are taken.
    pub fn nearest(&self, vector: &[f32], most: usize, least: f32) -> Vec<u32> {
        let mut cosines = Vec::with_capacity(self.ords.len());
        Probe::new(vector).cosines(&self.codes, code_len(self.space.dimensions as usize), &mut cosines);
        let mut near: Vec<(f32, u32)> =
            cosines.into_iter().zip(self.ords.iter().copied()).filter(|(cosine, _)| *cosine >= least).collect();
        if near.len() > most {
            near.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        }
        near.into_iter().take(most).map(|(_, ord)| ord).collect()
    }
}
