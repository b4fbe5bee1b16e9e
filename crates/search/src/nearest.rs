//! The memories nearest to a vector or to a text, from the index alone.

use std::collections::{BTreeMap, HashMap};

use crate::codes::{Probe, code_len};
use crate::segment::{Segment, Space};
use crate::{Corrupt, ItemKind, text};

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
        best(cosines.into_iter().zip(self.ords.iter().copied()).filter(|(cosine, _)| *cosine >= least).collect(), most)
    }
}

/// The memories that hold each term of a text.
pub struct SharedWords(BTreeMap<u32, Vec<u32>>);

impl SharedWords {
    pub fn of(words: &str) -> Self {
        SharedWords(text::terms(words).iter().map(|term| (text::hash(term), Vec::new())).collect())
    }

    pub fn add_segment(&mut self, bytes: &[u8]) -> Result<(), Corrupt> {
        let segment = Segment::parse(bytes)?;
        self.0.iter_mut().try_for_each(|(term, holders)| {
            segment.postings_of(*term, |item, _| {
                holders.extend((segment.traits(item).kind() == ItemKind::Memory).then(|| segment.ord(item)));
            })
        })
    }

    /// The ordinals of up to `most` that share the rarest terms. Of equals, the later ones are taken.
    pub fn nearest(&self, most: usize) -> Vec<u32> {
        let mut scores: HashMap<u32, f32> = HashMap::new();
        for holders in self.0.values() {
            holders.iter().for_each(|ord| *scores.entry(*ord).or_default() += (holders.len() as f32).sqrt().recip());
        }
        best(scores.into_iter().map(|(ord, score)| (score, ord)).collect(), most)
    }
}

fn best(mut scored: Vec<(f32, u32)>, most: usize) -> Vec<u32> {
    if scored.len() > most {
        scored.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    }
    scored.into_iter().take(most).map(|(_, ord)| ord).collect()
}
