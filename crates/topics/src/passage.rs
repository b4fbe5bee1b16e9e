//! The parts of a passage that can be forgotten one by one.

use std::ops::Range;

use crate::lexicon::Class;
use crate::words::{Word, words};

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

/// Whether a sentence opens with "he", "she" or "it", or is a bare number or address, and so carries on about the
/// one before.
pub fn refers_back(sentence: &str) -> bool {
    words(sentence).first().is_some_and(|word| word.is(Class::Pronoun)) || is_contact(sentence)
}

/// The same, where what it carries on about is a person.
pub fn refers_to_person(sentence: &str) -> bool {
    refers_back(sentence) && words(sentence).first().is_some_and(|word| !word.folded.starts_with("it"))
}

/// "Phone: 555-0199.", but not "My phone is 555-0199." or "Call Omar on 555-0199."
fn is_contact(sentence: &str) -> bool {
    let is_detail = |part: &&str| part.contains(|c: char| c == '@' || c.is_ascii_digit());
    let (details, label): (Vec<&str>, Vec<&str>) = sentence.split_whitespace().partition(is_detail);
    let (details, label) = (details.concat(), words(&label.join(" ")));
    (details.contains('@') || details.chars().filter(char::is_ascii_digit).count() >= 7)
        && label.len() <= 3
        && label
            .iter()
            .all(|word| !word.is(Class::Own) && !word.is_possessive && (word.opens_sentence || !word.is_capitalised))
}

/// The codes, long numbers and addresses in a text, which mean the same wherever they stand.
pub fn codes(text: &str) -> impl Iterator<Item = String> {
    let is_code = |part: &&str| {
        let digits = part.chars().filter(char::is_ascii_digit).count();
        let is_year = part.len() == 4 && part.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        part.contains('@') || (digits >= 3 && part.len() >= 4 && !is_year)
    };
    text.split_whitespace()
        .map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(is_code)
        .map(memory_text::fold)
}

/// The stems of the words that say what a text is about.
pub fn telling_words(text: &str) -> impl Iterator<Item = String> {
    let is_plain =
        |word: &Word| [Class::Verb, Class::Vague, Class::Own, Class::Instruction].iter().any(|class| word.is(*class));
    words(text).into_iter().filter(move |word| word.is_content() && !is_plain(word)).map(|word| word.stem)
}
