//! Variable-length integers and packed columns.

use crate::Corrupt;

/// A column is read eight bytes at a time, so a segment ends with this much padding.
pub(super) const PADDING: usize = 8;

pub(super) fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Writes the least value, then each value's distance from it in as few whole bytes as the largest needs.
pub(super) fn put_column(out: &mut Vec<u8>, values: impl Iterator<Item = i64> + Clone) {
    let base = values.clone().min().unwrap_or(0);
    let range = values.clone().max().unwrap_or(0).wrapping_sub(base) as u64;
    let width = (u64::BITS - range.leading_zeros()).div_ceil(8) as usize;
    put_varint(out, (base << 1 ^ base >> 63) as u64);
    out.push(width as u8);
    for value in values {
        out.extend_from_slice(&value.wrapping_sub(base).to_le_bytes()[..width]);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    base: i64,
    width: usize,
    mask: i64,
    /// From the column's start to the end of the segment.
    bytes: &'a [u8],
}

impl Column<'_> {
    #[inline]
    pub fn get(&self, index: usize) -> i64 {
        let at = index * self.width;
        let word = self.bytes.get(at..at + 8).and_then(|word| word.try_into().ok()).map_or(0, i64::from_le_bytes);
        self.base.wrapping_add(word & self.mask)
    }

    pub fn is_all(&self, value: i64) -> bool {
        self.width == 0 && self.base == value
    }

    /// Gives each target its value: several times faster than a `get` for each.
    #[inline]
    pub fn fill<T>(&self, targets: &mut [T], mut set: impl FnMut(&mut T, i64)) {
        let targets = targets.iter_mut();
        let mut add = |target, distance: i64| set(target, self.base.wrapping_add(distance));
        match self.width {
            0 => targets.for_each(|target| add(target, 0)),
            1 => targets.zip(self.bytes).for_each(|(target, byte)| add(target, (*byte).into())),
            2 => (targets.zip(self.bytes.as_chunks().0))
                .for_each(|(target, bytes)| add(target, u16::from_le_bytes(*bytes).into())),
            _ => targets.enumerate().for_each(|(index, target)| add(target, self.get(index).wrapping_sub(self.base))),
        }
    }
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Corrupt> {
        self.0.split_off(..len).ok_or(Corrupt::Damaged)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8, Corrupt> {
        self.0.split_off_first().copied().ok_or(Corrupt::Damaged)
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64, Corrupt> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Corrupt::Damaged)
    }

    /// A number of things that each take at least a byte of what is left.
    pub fn count(&mut self) -> Result<usize, Corrupt> {
        usize::try_from(self.varint()?).ok().filter(|&count| count <= self.0.len()).ok_or(Corrupt::Damaged)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Corrupt> {
        let len = self.count()?;
        self.take(len)
    }

    pub fn column(&mut self, len: usize) -> Result<Column<'a>, Corrupt> {
        let zigzag = self.varint()?;
        let width = usize::from(self.byte()?);
        let mask = match width {
            0..8 => (1 << (8 * width)) - 1,
            8 => -1,
            _ => return Err(Corrupt::Damaged),
        };
        let bytes = self.0;
        self.take(len * width)?;
        Ok(Column { base: (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64), width, mask, bytes })
    }
}
