//! Late interaction: one code for each distinct word of a text, in its context.
//!
//! Layout: the version, the bytes in a code, the low 16 bits of each word's term hash, then the codes.

use std::collections::HashMap;

use memory_embed::Embedding;

use crate::codes::{self, Probe};
use crate::text::{self, Shape, Word};

const VERSION: u8 = 1;
/// With a vector beside them, codes of this size keep a row below PostgreSQL's TOAST threshold.
const BUDGET: usize = 1100;
const SHORTEST_CODE: usize = 16;
/// Words this near count as the same; BM25 already rewards an exact match.
const SAME_WORD: f32 = 0.6;
/// Added to the cosine of a word that the list of related words gives for the query's.
const RELATED_WORD: f32 = 0.15;

/// Each distinct term's hash with the summed states of its tokens, in order of first appearance.
pub(crate) fn word_vectors(words: &[Word], embedding: &Embedding) -> Vec<(u32, Vec<f32>)> {
    let width = embedding.vector.len().max(1);
    let mut tokens = embedding.spans.iter().zip(embedding.tokens.chunks_exact(width)).peekable();
    let mut vectors: Vec<(u32, Vec<f32>)> = Vec::new();
    let mut positions = HashMap::new();
    let mut covered = 0;
    for word in words.iter().filter(|word| word.shape == Shape::Plain) {
        if word.span.start < covered {
            continue;
        }
        covered = word.span.end;
        while tokens.next_if(|(span, _)| span.end <= word.span.start).is_some() {}
        let mut own = tokens.clone().take_while(|(span, _)| span.start < word.span.end).peekable();
        if own.peek().is_none() {
            continue;
        }
        let hash = text::hash(&text::stem(&word.folded));
        let position = *positions.entry(hash).or_insert_with(|| {
            vectors.push((hash, vec![0.0; width]));
            vectors.len() - 1
        });
        for (_, state) in own {
            vectors[position].1.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
    }
    vectors
}

/// The codes to store beside a text's vector. The more words a text has, the shorter their codes.
pub fn encode_tokens(text: &str, embedding: &Embedding) -> Vec<u8> {
    if embedding.is_carried {
        return Vec::new();
    }
    let mut vectors = word_vectors(&text::words(text), embedding);
    vectors.truncate(BUDGET / (SHORTEST_CODE + 2));
    let affordable = (BUDGET / vectors.len().max(1) - 2) / 8 * 8;
    let len = affordable.min(codes::code_len(embedding.vector.len())).min(128);
    let mut out = vec![VERSION, len as u8];
    out.extend(vectors.iter().flat_map(|(hash, _)| (*hash as u16).to_le_bytes()));
    for (_, vector) in &vectors {
        out.extend_from_slice(&codes::encode(vector)[..len]);
    }
    out
}

pub(crate) struct Tokens<'a> {
    hashes: &'a [[u8; 2]],
    codes: &'a [u8],
    len: usize,
}

impl<'a> Tokens<'a> {
    /// Codes only refine a score, so bytes that cannot be read count as none.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let [VERSION, len, rest @ ..] = bytes else { return None };
        let len = usize::from(*len);
        let (hashes, codes) = rest.split_at(rest.len() / (len + 2) * 2);
        let whole = len > 0 && len.is_multiple_of(8) && rest.len().is_multiple_of(len + 2);
        whole.then_some(Self { hashes: hashes.as_chunks().0, codes, len })
    }

    /// How near the text's nearest word is to a word of the query, leaving out the terms in `masked`.
    pub fn nearest(&self, probe: &Probe, related: &[u32], masked: &[u32], scratch: &mut Vec<f32>) -> f32 {
        scratch.clear();
        probe.cosines(self.codes, self.len, scratch);
        let mut best = 0.0_f32;
        for (&cosine, hash) in scratch.iter().zip(self.hashes) {
            let is_among = |terms: &[u32]| terms.iter().any(|term| *term as u16 == u16::from_le_bytes(*hash));
            if !is_among(masked) {
                best = best.max(if is_among(related) { cosine + RELATED_WORD } else { cosine });
            }
        }
        best.min(SAME_WORD)
    }
}
