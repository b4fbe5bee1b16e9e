//! Finding a model's quotation in the text that it was shown.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A text as its letters and digits alone, without case or accents: models tidy what they quote.
struct Folded {
    text: String,
    /// For each byte of `text`, the bytes of the original character.
    origins: Vec<Range<usize>>,
}

fn fold(original: &str) -> Folded {
    let mut folded = Folded { text: String::new(), origins: Vec::new() };
    for (at, character) in original.char_indices() {
        let end = at + character.len_utf8();
        if let Some(last) = folded.origins.last_mut().filter(|last| last.end == at && is_combining_mark(character)) {
            last.end = end;
        }
        let kept = character.nfkd().filter(|c| c.is_alphanumeric() && !is_combining_mark(*c));
        folded.text.extend(kept.flat_map(char::to_lowercase));
        folded.origins.resize(folded.text.len(), at..end);
    }
    folded
}

/// The bytes of `text` that `quote` repeats, as whole words.
pub(super) fn find(text: &str, quote: &str) -> Option<Range<usize>> {
    let (haystack, needle) = (fold(text), fold(quote).text);
    let splits_word = |at: usize| at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(is_one_word);
    let spans = haystack.text.match_indices(&needle).take_while(|_| !needle.is_empty());
    spans
        .map(|(at, _)| haystack.origins[at].start..haystack.origins[at + needle.len() - 1].end)
        .find(|span| !splits_word(span.start) && !splits_word(span.end))
}

fn is_one_word(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_alphanumeric)
}

/// Whether `source` has at least half of the stems of `fact`. A true quotation must not carry a fact about something
/// else.
pub(super) fn supports(source: &str, fact: &str) -> bool {
    let (source, stems) = (fold(source).text, stems(fact));
    2 * stems.iter().filter(|stem| source.contains(*stem)).count() >= stems.len()
}

/// The beginnings of a text's numbers, and of its words of three letters or more.
pub(super) fn stems(text: &str) -> Vec<String> {
    let mut stems: Vec<String> = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)) {
        let letters: Vec<char> = fold(word).text.chars().collect();
        // Scripts without spaces are compared a character at a time.
        if letters.iter().any(|letter| letter.len_utf8() > 2) {
            stems.extend(letters.iter().map(char::to_string));
        } else if letters.len() > 2 || letters.iter().any(char::is_ascii_digit) {
            stems.push(letters.iter().take(4).collect());
        }
    }
    stems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tidied_quotation_is_found_as_whole_words() {
        let text = "\u{feff}Well,\r\nI’m at the  cafe\u{301}. Roman met Oman. 我住在北京。";
        let found = |quote| find(text, quote).map(|span| &text[span]);
        assert_eq!(found("i'm at the café."), Some("I’m at the  cafe\u{301}"));
        assert_eq!(find(text, "oman").map(|span| span.start), text.find("Oman"));
        assert_eq!(found("住在北京"), Some("住在北京"));
        assert_eq!([found("Rom"), found("..."), found("I am at the café")], [None; 3]);
    }

    #[test]
    fn spans_fall_on_characters() {
        let pieces = ["é", "e\u{301}", "ﬁ", "İ", "北", " ", "a", ".", "½"];
        let mut random = fastrand::Rng::with_seed(4);
        let mut text = |most| (0..random.usize(..most)).map(|_| random.choice(pieces).unwrap()).collect::<String>();
        for _ in 0..3000 {
            let (text, quote) = (text(12), text(3));
            assert!(find(&text, &quote).is_none_or(|span| text.get(span).is_some_and(|words| !words.is_empty())));
        }
    }
}
