//! The parts of a passage that can be forgotten one by one.

use std::ops::Range;

use crate::lexicon::Class;
use crate::words::words;

/// The sentences of `text`, cut again at each of `cuts`, without the parts that hold no word.
pub fn pieces(text: &str, sentences: &[Range<usize>], cuts: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let edges = sentences.iter().flat_map(|sentence| [sentence.start, sentence.end]);
    let mut edges: Vec<usize> =
        edges.chain(cuts).chain([0, text.len()]).map(|at| text.floor_char_boundary(at)).collect();
    edges.sort_unstable();
    edges.dedup();
    let trimmed = |[start, end]: &[usize; 2]| {
        let piece = &text[*start..*end];
        let has_words = memory_text::has_words(piece);
        has_words.then(|| end - piece.trim_start().len()..start + piece.trim_end().len())
    };
    edges.array_windows().filter_map(trimmed).collect()
}

/// Whether a sentence opens with "he", "she" or "it", and so carries on about the one before.
pub fn refers_back(sentence: &str) -> bool {
    words(&sentence[..sentence.floor_char_boundary(16)]).first().is_some_and(|word| word.is(Class::Pronoun))
}
