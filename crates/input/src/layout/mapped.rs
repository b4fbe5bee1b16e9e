//! Text that remembers where in another text each part came from.

use std::ops::Range;

#[derive(Clone, Debug)]
struct Piece {
    at: usize,
    source: Range<usize>,
    /// Byte for byte. Otherwise all of it stands for all of its source.
    is_copy: bool,
}

/// Parts are added in the order of their sources.
#[derive(Clone, Debug, Default)]
pub(super) struct Mapped {
    pub text: String,
    pieces: Vec<Piece>,
}

impl Mapped {
    pub fn of(text: &str) -> Mapped {
        Mapped { text: text.to_owned(), pieces: vec![Piece { at: 0, source: 0..text.len(), is_copy: true }] }
    }

    pub fn copy(&mut self, from: &Mapped, bytes: Range<usize>) {
        let mut at = bytes.start;
        while at < bytes.end {
            let index = from.piece_at(at);
            let end = from.pieces.get(index + 1).map_or(bytes.end, |next| next.at.min(bytes.end));
            self.push(&from.text[at..end], from.source(at..end), from.pieces[index].is_copy);
            at = end;
        }
    }

    /// Adds `words` in the place of some bytes of `from`.
    pub fn replace(&mut self, from: &Mapped, bytes: Range<usize>, words: &str) {
        self.push(words, from.source(bytes), false);
    }

    /// Adds words that have no source.
    pub fn insert(&mut self, words: &str) {
        let end = self.pieces.last().map_or(0, |last| last.source.end);
        self.push(words, end..end, false);
    }

    fn push(&mut self, words: &str, source: Range<usize>, is_copy: bool) {
        match self.pieces.last_mut() {
            _ if words.is_empty() => {}
            Some(last) if is_copy && last.is_copy && last.source.end == source.start => last.source.end = source.end,
            _ => self.pieces.push(Piece { at: self.text.len(), source, is_copy }),
        }
        self.text.push_str(words);
    }

    fn piece_at(&self, at: usize) -> usize {
        self.pieces.partition_point(|piece| piece.at <= at).saturating_sub(1)
    }

    pub fn source(&self, bytes: Range<usize>) -> Range<usize> {
        let Some(first) = self.pieces.get(self.piece_at(bytes.start)) else { return 0..0 };
        let last = &self.pieces[self.piece_at(bytes.end.saturating_sub(1).max(bytes.start))];
        let start = first.source.start + if first.is_copy { bytes.start - first.at } else { 0 };
        let end = if last.is_copy { last.source.start + bytes.end - last.at } else { last.source.end };
        start..if bytes.is_empty() { start } else { end.max(start) }
    }

    /// The stretches of the source that something stands for.
    pub fn kept(&self) -> impl Iterator<Item = Range<usize>> {
        self.pieces.iter().map(|piece| piece.source.clone()).filter(|source| !source.is_empty())
    }
}
