//! A vocabulary, stored as a hash table that is searched where it lies in the file.

use twox_hash::XxHash3_64;

use crate::format::{Reader, Writer};

const EMPTY_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    /// Ids, placed by open addressing.
    slots: &'a [u32],
    /// Where each piece starts in `text`, and where the last one ends.
    offsets: &'a [u32],
    text: &'a [u8],
    /// The logarithm of each piece's chance, for Unigram. WordPiece has none.
    pub scores: &'a [f32],
    /// In bytes.
    pub longest_piece: usize,
    pub unknown: u32,
    pub start: u32,
    pub separator: u32,
}

impl<'a> Vocabulary<'a> {
    /// A piece's id is its index. Fails if a special token is missing.
    pub fn write(file: &mut Writer, pieces: &[&str], scores: &[f32]) -> Result<(), String> {
        let mut slots = vec![EMPTY_SLOT; slot_count(pieces.len())];
        let mut offsets = vec![0];
        for (id, piece) in pieces.iter().enumerate() {
            // Unigram's special tokens are those that score zero. No text may stand for one.
            if scores.get(id) != Some(&0.0) {
                let free = probe(piece.as_bytes(), slots.len()).find(|&slot| slots[slot] == EMPTY_SLOT);
                slots[free.expect("there are more slots than pieces")] = id as u32;
            }
            offsets.push(offsets[id] + piece.len() as u32);
        }
        let id = |names: [&str; 2]| {
            pieces.iter().position(|piece| names.contains(piece)).ok_or(format!("it has no {} token", names[0]))
        };
        let [unknown, start, separator] = [["[UNK]", "<unk>"], ["[CLS]", "<s>"], ["[SEP]", "</s>"]].map(id);
        let longest_piece = pieces.iter().map(|piece| piece.len()).max().unwrap_or(0);
        file.section(&[pieces.len(), longest_piece, unknown?, start?, separator?].map(|value| value as u32));
        file.section(&slots);
        file.section(&offsets);
        file.counted_section(pieces.concat().as_bytes());
        file.counted_section(scores);
        Ok(())
    }

    pub fn read(file: &mut Reader<'a>) -> Option<Self> {
        let [words, longest_piece, unknown, start, separator] = file.array::<u32, 5>()?;
        let words = words as usize;
        let vocabulary = Self {
            slots: file.section(slot_count(words))?,
            offsets: file.section(words + 1)?,
            text: file.counted_section()?,
            scores: file.counted_section()?,
            longest_piece: longest_piece as usize,
            unknown,
            start,
            separator,
        };
        [unknown, start, separator].iter().all(|&id| (id as usize) < words).then_some(vocabulary)
    }

    pub fn id(&self, piece: &[u8]) -> Option<u32> {
        let ids = probe(piece, self.slots.len()).map(|slot| self.slots[slot]);
        ids.take_while(|&id| id != EMPTY_SLOT).find(|&id| self.piece(id as usize) == Some(piece))
    }

    fn piece(&self, id: usize) -> Option<&[u8]> {
        self.text.get(*self.offsets.get(id)? as usize..*self.offsets.get(id + 1)? as usize)
    }
}

fn slot_count(words: usize) -> usize {
    (2 * words).next_power_of_two()
}

fn probe(piece: &[u8], slots: usize) -> impl Iterator<Item = usize> + use<> {
    let home = XxHash3_64::oneshot(piece) as usize;
    (0..slots).map(move |distance| home.wrapping_add(distance) & (slots - 1))
}
