//! BERT's uncased tokeniser: cleaning, accent stripping, lower-casing, word splitting and WordPiece.

use std::ops::Range;

use unicode_normalization::char::decompose_canonical;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{Tokens, Vocabulary};

/// A longer word, counted in characters, is unknown.
const LONGEST_WORD: usize = 100;
/// Marks a piece that continues a word.
const CONTINUATION: &str = "##";

/// At least the first `limit` tokens.
pub fn tokenize(vocabulary: &Vocabulary, text: &str, limit: usize) -> Tokens {
    let mut splitter = Splitter { vocabulary, word: Vec::new(), piece: String::new(), tokens: Tokens::default() };
    for (start, character) in text.char_indices() {
        if splitter.tokens.ids.len() >= limit {
            break;
        }
        splitter.read(character, start..start + character.len_utf8());
    }
    splitter.end_word();
    splitter.tokens
}

struct Splitter<'a> {
    vocabulary: &'a Vocabulary<'a>,
    /// The normalised characters of the current word, each with its source.
    word: Vec<(char, Range<usize>)>,
    piece: String,
    tokens: Tokens,
}

impl Splitter<'_> {
    fn read(&mut self, character: char, span: Range<usize>) {
        if is_ignored(character) {
            return;
        }
        if character.is_whitespace() {
            return self.end_word();
        }
        if character.is_ascii() {
            return self.push(character.to_ascii_lowercase(), span);
        }
        decompose_canonical(character, |part| {
            if part.general_category() != GeneralCategory::NonspacingMark {
                part.to_lowercase().for_each(|lower| self.push(lower, span.clone()));
            } else if let Some((_, base)) = self.word.last_mut() {
                base.end = span.end;
            }
        });
    }

    fn push(&mut self, character: char, span: Range<usize>) {
        if is_punctuation(character) || is_ideograph(character) {
            self.end_word();
            self.word.push((character, span));
            self.end_word();
        } else if let Some((_, overflow)) = self.word.get_mut(LONGEST_WORD) {
            overflow.end = span.end;
        } else {
            self.word.push((character, span));
        }
    }

    fn end_word(&mut self) {
        let before = self.tokens.ids.len();
        let mut start = 0;
        while start < self.word.len() {
            let (id, end) = self.longest_piece(start).unwrap_or_else(|| {
                // One part that no piece covers makes the whole word unknown.
                self.tokens.ids.truncate(before);
                self.tokens.spans.truncate(before);
                start = 0;
                (self.vocabulary.unknown, self.word.len())
            });
            self.tokens.ids.push(id);
            self.tokens.spans.push(self.word[start].1.start..self.word[end - 1].1.end);
            start = end;
        }
        self.word.clear();
    }

    /// The id and the end of the longest piece that starts at this character of the word.
    fn longest_piece(&mut self, start: usize) -> Option<(u32, usize)> {
        if self.word.len() > LONGEST_WORD {
            return None;
        }
        let furthest = self.word.len().min(start + self.vocabulary.longest_piece);
        self.piece.clear();
        self.piece.push_str(if start > 0 { CONTINUATION } else { "" });
        self.piece.extend(self.word[start..furthest].iter().map(|(character, _)| character));
        (start + 1..=furthest).rev().find_map(|end| {
            let id = self.vocabulary.id(self.piece.as_bytes());
            self.piece.pop();
            Some((id?, end))
        })
    }
}

fn is_ignored(character: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match character {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(character.general_category(), Control | Format | PrivateUse),
    }
}

fn is_punctuation(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_punctuation()
    } else {
        character.general_category_group() == GeneralCategoryGroup::Punctuation
    }
}

fn is_ideograph(character: char) -> bool {
    matches!(
        u32::from(character),
        0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2A6DF | 0x2A700..=0x2CEAF | 0x2F800..=0x2FA1F
    )
}
