//! Recognising the part of an append that is already stored.

use super::Message;

/// How many of the first `incoming` messages repeat the end of `stored`.
pub fn repeated_messages(stored: &[Message], incoming: &[Message]) -> usize {
    fn keys(messages: &[Message]) -> Vec<impl PartialEq> {
        let words = |message: &Message| message.content.split_whitespace().collect::<Vec<_>>().join(" ");
        messages.iter().map(|message| (message.role, message.speaker.as_deref(), words(message))).collect()
    }
    // The same words under another id, or at another stated time, were said again.
    let is_same = |(old, new): (&Message, &Message)| {
        (old.id.is_none() || new.id.is_none() || old.id == new.id)
            && new.said_at.is_none_or(|at| old.said_at == Some(at))
    };
    overlaps(&keys(stored), &keys(incoming))
        .into_iter()
        .find(|&length| stored[stored.len() - length..].iter().zip(incoming).all(is_same))
        .unwrap_or(0)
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
fn overlaps<T: PartialEq>(old: &[T], new: &[T]) -> Vec<usize> {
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
    fn only_the_new_part_of_a_text_is_kept() {
        assert_eq!(new_text("One. Two.", "One.\r\nTwo. Three."), " Three.");
        assert_eq!(new_text("One. Two.", "Two. Three."), " Three.");
        assert_eq!(new_text("One. Two.", "Two."), "");
        assert_eq!(new_text("我住在北京。", "我住在北京。我喜欢茶。"), "我喜欢茶。");
        assert_eq!(new_text("I like tea", "tea is dear"), "tea is dear");
        assert_eq!(new_text("Room 1", "Room 12 is free"), "Room 12 is free");
    }
}
