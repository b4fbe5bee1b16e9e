//! A view of a stored segment. Nothing is copied, and no bytes can make it panic.

use super::bytes::{Column, PADDING, Reader};
use super::{Space, Traits, VERSION};
use crate::{Corrupt, codes};

pub(crate) struct Segment<'a> {
    /// Added to each ordinal.
    pub base: u32,
    traits: &'a [[u8; 2]],
    pub ords: Column<'a>,
    pub lengths: Column<'a>,
    pub documents: Column<'a>,
    pub turns: Column<'a>,
    pub passages: Column<'a>,
    pub speaker_numbers: Column<'a>,
    pub said_at: Column<'a>,
    event_starts: Column<'a>,
    event_lengths: Column<'a>,
    pub space_numbers: Column<'a>,
    pub speakers: Vec<&'a str>,
    /// Each space with the codes of its items, in item order.
    pub spaces: Vec<(Space, &'a [u8])>,
    hashes: &'a [[u8; 4]],
    posting_ends: Column<'a>,
    postings: &'a [u8],
}

/// The ordinals of a segment's items, ascending.
pub fn segment_ords(segment: &[u8]) -> Result<Vec<u32>, Corrupt> {
    let segment = Segment::parse(segment)?;
    Ok((0..segment.len()).map(|item| segment.ord(item)).collect())
}

impl<'a> Segment<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Corrupt> {
        Self::parse_at(0, bytes)
    }

    pub fn parse_at(base: u32, bytes: &'a [u8]) -> Result<Self, Corrupt> {
        let mut reader = Reader(bytes);
        match reader.byte()? {
            VERSION => {}
            other => return Err(Corrupt::Version(other)),
        }
        let traits = reader.bytes()?.as_chunks().0;
        let len = traits.len();
        let hashes;
        let segment = Self {
            base,
            traits,
            ords: reader.column(len)?,
            lengths: reader.column(len)?,
            documents: reader.column(len)?,
            turns: reader.column(len)?,
            passages: reader.column(len)?,
            speaker_numbers: reader.column(len)?,
            said_at: reader.column(len)?,
            event_starts: reader.column(len)?,
            event_lengths: reader.column(len)?,
            space_numbers: reader.column(len)?,
            speakers: (0..reader.count()?)
                .map(|_| str::from_utf8(reader.bytes()?).map_err(|_| Corrupt::Damaged))
                .collect::<Result<_, _>>()?,
            spaces: (0..reader.count()?).map(|_| read_space(&mut reader)).collect::<Result<_, _>>()?,
            hashes: {
                hashes = reader.bytes()?.as_chunks().0;
                hashes
            },
            posting_ends: reader.column(hashes.len())?,
            postings: reader.bytes()?,
        };
        if reader.0 == [0; PADDING] { Ok(segment) } else { Err(Corrupt::Damaged) }
    }

    pub fn len(&self) -> usize {
        self.traits.len()
    }

    pub fn traits(&self, item: usize) -> Traits {
        Traits(u16::from_le_bytes(self.traits[item]))
    }

    pub fn ord(&self, item: usize) -> u32 {
        (self.ords.get(item).wrapping_add(item as i64) as u32).wrapping_add(self.base)
    }

    /// The number of terms in the item's text.
    pub fn length(&self, item: usize) -> u16 {
        self.lengths.get(item) as u16
    }

    pub fn document(&self, item: usize) -> Option<u32> {
        u32::try_from(self.documents.get(item)).ok()
    }

    pub fn turn(&self, item: usize) -> u32 {
        self.turns.get(item) as u32
    }

    pub fn passage(&self, item: usize) -> Option<u32> {
        let distance = self.passages.get(item);
        (distance != 0).then(|| self.ord(item).wrapping_sub(distance as u32))
    }

    /// An index into `speakers`.
    pub fn speaker(&self, item: usize) -> Option<usize> {
        usize::try_from(self.speaker_numbers.get(item)).ok()
    }

    pub fn said_at(&self, item: usize) -> i64 {
        self.said_at.get(item)
    }

    pub fn event(&self, item: usize) -> Option<(i64, i64)> {
        self.traits(item).has(Traits::HAS_EVENT).then(|| {
            let start = self.said_at(item).wrapping_add(self.event_starts.get(item));
            (start, start.wrapping_add(self.event_lengths.get(item)))
        })
    }

    /// An index into `spaces`.
    pub fn space(&self, item: usize) -> Option<usize> {
        usize::try_from(self.space_numbers.get(item)).ok()
    }

    /// Calls `visit` with each item that holds the term, and how often it does.
    pub fn postings_of(&self, hash: u32, visit: impl FnMut(usize, u8)) -> Result<(), Corrupt> {
        match self.hashes.binary_search_by_key(&hash, |stored| u32::from_le_bytes(*stored)) {
            Ok(term) => self.postings_at(term, visit),
            Err(_) => Ok(()),
        }
    }

    pub(super) fn hashes(&self) -> impl Iterator<Item = u32> {
        self.hashes.iter().map(|stored| u32::from_le_bytes(*stored))
    }

    pub(super) fn postings_at(&self, term: usize, mut visit: impl FnMut(usize, u8)) -> Result<(), Corrupt> {
        let start = term.checked_sub(1).map_or(0, |previous| self.posting_ends.get(previous));
        let list = self.postings.get(start as usize..self.posting_ends.get(term) as usize);
        let mut reader = Reader(list.ok_or(Corrupt::Damaged)?);
        let mut next = 0;
        while !reader.0.is_empty() {
            let head = reader.varint()?;
            let item = next + (head >> 1);
            if item >= self.len() as u64 {
                return Err(Corrupt::Damaged);
            }
            visit(item as usize, if head & 1 == 1 { reader.byte()? } else { 1 });
            next = item + 1;
        }
        Ok(())
    }
}

fn read_space<'a>(reader: &mut Reader<'a>) -> Result<(Space, &'a [u8]), Corrupt> {
    let model = u16::try_from(reader.varint()?).map_err(|_| Corrupt::Damaged)?;
    let dimensions = u32::try_from(reader.varint()?).map_err(|_| Corrupt::Damaged)?;
    let codes = reader.bytes()?;
    let whole = codes.len().is_multiple_of(codes::code_len(dimensions as usize));
    if whole { Ok((Space { model, dimensions }, codes)) } else { Err(Corrupt::Damaged) }
}
