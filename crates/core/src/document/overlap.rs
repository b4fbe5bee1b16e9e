//! Recognising the part of an appended text that is already stored.

use std::collections::HashMap;
use std::ops::Range;

/// If `incoming` is `stored` sent again, with some sentences changed or left out, the sentences that are new.
pub fn new_sentences(stored: &str, incoming: &str) -> Option<String> {
    fn key<'t>(text: &'t str, sentence: &Range<usize>) -> Vec<&'t str> {
        text[sentence.clone()].split_whitespace().collect()
    }
    let (old, new) = (memory_text::sentences(stored), memory_text::sentences(incoming));
    let mut left: HashMap<Vec<&str>, usize> = HashMap::new();
    old.iter().for_each(|sentence| *left.entry(key(stored, sentence)).or_default() += 1);
    let (mut rest, mut repeated) = (String::new(), 0);
    for (at, sentence) in new.iter().enumerate() {
        match left.get_mut(&key(incoming, sentence)).filter(|count| **count > 0) {
            Some(count) => (*count, repeated) = (*count - 1, repeated + 1),
            None => rest += &incoming[sentence.start..new.get(at + 1).map_or(incoming.len(), |next| next.start)],
        }
    }
    // Entries made from one template share sentences too, but only with their own part of the whole.
    let starts_alike = key(stored, old.first()?) == key(incoming, new.first()?);
    (starts_alike && repeated >= 2 && 2 * repeated > new.len()).then(|| rest.trim_end().to_owned())
}

/// What is left of `incoming` after the part that repeats the end of `stored`. Spacing does not matter. The repeat
/// has to start where a sentence or a line does, so that one shared word is not mistaken for a retry.
pub fn new_text<'a>(stored: &str, incoming: &'a str) -> &'a str {
    let (old, new) = (words(stored), words(incoming));
    let starts_sentence = |index: usize| {
        let before = &stored[..old[index].0];
        let last_word = before.trim_end();
        index == 0
            || before[last_word.len()..].contains('\n')
            || last_word.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', '…', '。', '！', '？'])
    };
    fn text<'t>(words: &[(usize, &'t str)]) -> Vec<&'t str> {
        words.iter().map(|(_, word)| *word).collect()
    }
    match overlaps(&text(&old), &text(&new)).into_iter().find(|length| starts_sentence(old.len() - length)) {
        Some(length) => &incoming[new[length - 1].0 + new[length - 1].1.len()..],
        None => incoming,
    }
}

/// Runs of ASCII letters and digits, and every other visible character singly, each with its offset.
fn words(text: &str) -> Vec<(usize, &str)> {
    let mut words: Vec<(usize, &str)> = Vec::new();
    let mut in_word = false;
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        match words.last_mut() {
            Some((start, word)) if in_word && character.is_ascii_alphanumeric() => *word = &text[*start..end],
            _ if character.is_whitespace() || character == '\u{feff}' => {}
            _ => words.push((at, &text[at..end])),
        }
        in_word = character.is_ascii_alphanumeric();
    }
    words
}

/// Every length at which a suffix of `old` equals a prefix of `new`, longest first (Knuth, Morris and Pratt).
pub(super) fn overlaps<T: PartialEq>(old: &[T], new: &[T]) -> Vec<usize> {
    let mut borders = vec![0; new.len() + 1];
    let extend = |borders: &[usize], mut length: usize, item: &T| loop {
        if new.get(length) == Some(item) {
            break length + 1;
        } else if length == 0 {
            break 0;
        }
        length = borders[length];
    };
    for end in 1..new.len() {
        borders[end + 1] = extend(&borders, borders[end], &new[end]);
    }
    let longest = old.iter().fold(0, |length, item| extend(&borders, length, item));
    std::iter::successors(Some(longest), |length| Some(borders[*length])).take_while(|length| *length > 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_agree_with_trying_every_length() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..3_000 {
            let mut bits = || (0..random.usize(..9)).map(|_| random.bool()).collect::<Vec<_>>();
            let (old, new) = (bits(), bits());
            let plain: Vec<_> = (1..=new.len()).rev().filter(|length| old.ends_with(&new[..*length])).collect();
            assert_eq!(overlaps(&old, &new), plain);
        }
    }

    #[test]
    fn a_text_sent_again_with_a_change_gives_only_the_change() {
        let stored = "One. Two. Three. Four.";
        assert_eq!(new_sentences(stored, "One. Two.").as_deref(), Some(""));
        assert_eq!(new_sentences(stored, "One. Zwei. Three. Four. Five.").as_deref(), Some("Zwei. Five."));
        assert_eq!(new_sentences(stored, "One."), None);
        assert_eq!(new_sentences(stored, "Five. Two. Three."), None);
    }

    #[test]
    fn only_the_new_part_of_a_text_is_kept() {
        assert_eq!(new_text("One. Two.", "One.\r\nTwo. Three."), " Three.");
        assert_eq!(new_text("One. Two.", "Two. Three."), " Three.");
        assert_eq!(new_text("One. Two.", "Two."), "");
        assert_eq!(new_text("我住在北京。", "我住在北京。我喜欢茶。"), "我喜欢茶。");
        assert_eq!(new_text("I like tea", "tea is dear"), "tea is dear");
        assert_eq!(new_text("Room 1", "Room 12 is free"), "Room 12 is free");
    }
}
