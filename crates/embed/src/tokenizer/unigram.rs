//! SentencePiece's Unigram tokeniser: NFKC, then the likeliest way to cut each word into pieces.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Tokens, Vocabulary};

const WORD_START: char = '▁';
/// Less than any piece scores.
const UNKNOWN_SCORE: f32 = -40.0;
/// Text without spaces is cut after this many characters.
const LONGEST_WORD: usize = 1024;

/// At least the first `limit` tokens.
pub fn tokenize(vocabulary: &Vocabulary, text: &str, limit: usize) -> Tokens {
    let (mut tokens, mut word, mut starts_word) = (Tokens::default(), Word::default(), true);
    let mut characters = text.char_indices().peekable();
    while let Some((start, character)) = characters.next().filter(|_| tokens.ids.len() < limit) {
        while characters.next_if(|&(_, mark)| is_combining_mark(mark) && !is_space(character)).is_some() {}
        let source = start..characters.peek().map_or(text.len(), |&(end, _)| end);
        for normal in text[source.clone()].nfkc().filter(|&normal| is_space(normal) || !normal.is_ascii_control()) {
            if is_space(normal) || word.characters.len() >= LONGEST_WORD {
                word.cut(vocabulary, &mut tokens);
            }
            if is_space(normal) {
                starts_word = true;
                continue;
            }
            if std::mem::take(&mut starts_word) {
                word.push(WORD_START, start..start);
            }
            word.push(normal, source.clone());
        }
    }
    word.cut(vocabulary, &mut tokens);
    tokens
}

/// The logarithm of a text's chance.
pub fn likelihood(vocabulary: &Vocabulary, text: &str) -> f32 {
    let score = |&id: &u32| if id == vocabulary.unknown { UNKNOWN_SCORE } else { vocabulary.scores[id as usize] };
    tokenize(vocabulary, text, usize::MAX).ids.iter().map(score).sum()
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{fffd}' | WORD_START)
}

#[derive(Default)]
struct Word {
    text: String,
    /// Where each character starts in `text`, and the bytes that it came from.
    characters: Vec<(usize, Range<usize>)>,
}

/// The last piece of the best way to reach a character.
#[derive(Clone, Copy)]
struct Step {
    score: f32,
    from: usize,
    id: u32,
}

impl Word {
    fn push(&mut self, character: char, source: Range<usize>) {
        self.characters.push((self.text.len(), source));
        self.text.push(character);
    }

    /// Moves the word to `tokens`.
    fn cut(&mut self, vocabulary: &Vocabulary, tokens: &mut Tokens) {
        let count = self.characters.len();
        let offset = |at: usize| self.characters.get(at).map_or(self.text.len(), |character| character.0);
        let mut best = vec![Step { score: f32::MIN, from: 0, id: vocabulary.unknown }; count + 1];
        best[0].score = 0.0;
        for from in 0..count {
            for to in (from + 1..=count).take_while(|&to| offset(to) - offset(from) <= vocabulary.longest_piece) {
                let (id, score) = match vocabulary.id(&self.text.as_bytes()[offset(from)..offset(to)]) {
                    Some(id) => (id, vocabulary.scores[id as usize]),
                    None if to == from + 1 => (vocabulary.unknown, UNKNOWN_SCORE),
                    None => continue,
                };
                if best[from].score + score > best[to].score {
                    best[to] = Step { score: best[from].score + score, from, id };
                }
            }
        }
        let (first, mut to) = (tokens.ids.len(), count);
        while to > 0 {
            let Step { mut from, id, .. } = best[to];
            while id == vocabulary.unknown && from > 0 && best[from].id == id {
                from = best[from].from;
            }
            tokens.ids.push(id);
            tokens.spans.push(self.characters[from].1.start..self.characters[to - 1].1.end);
            to = from;
        }
        tokens.ids[first..].reverse();
        tokens.spans[first..].reverse();
        self.text.clear();
        self.characters.clear();
    }
}
