//! Finding a model's quotation in the text that it was shown.

use std::ops::Range;

use memory_text::Kind;

/// A text as its letters and digits alone, without case or accents: models tidy what they quote.
struct Folded {
    text: String,
    /// For each byte of `text`, the bytes of the original word.
    origins: Vec<Range<usize>>,
}

/// Each word, folded, with its place.
fn words(text: &str) -> impl Iterator<Item = (String, memory_text::Token)> {
    let words = memory_text::words(text).filter(|word| !matches!(word.kind, Kind::Symbol | Kind::Emoji));
    words.map(|word| (memory_text::fold(&text[word.span.clone()]), word))
}

fn fold(original: &str) -> Folded {
    let mut folded = Folded { text: String::new(), origins: Vec::new() };
    for (letters, word) in words(original) {
        folded.text.push_str(&letters);
        folded.origins.resize(folded.text.len(), word.span);
    }
    folded
}

/// The bytes of `text` that `quote` repeats, as whole words.
pub(super) fn find(text: &str, quote: &str) -> Option<Range<usize>> {
    let (Folded { text: haystack, origins }, needle) = (fold(text), fold(quote).text);
    let splits_word = |at: usize| at > 0 && origins.get(at) == origins.get(at - 1);
    let mut starts = haystack.match_indices(&needle).take_while(|_| !needle.is_empty()).map(|(at, _)| at);
    let start = starts.find(|at| !splits_word(*at) && !splits_word(at + needle.len()))?;
    Some(origins[start].start..origins[start + needle.len() - 1].end)
}

/// Whether `source` has at least half of the openings of `fact`. A true quotation must not carry a fact about something
/// else.
pub(super) fn supports(source: &str, fact: &str) -> bool {
    let (source, openings) = (fold(source).text, openings(fact));
    2 * openings.iter().filter(|opening| source.contains(*opening)).count() >= openings.len()
}

/// The beginnings of a text's numbers, and of its words of three letters or more. Unlike stems, they serve any language.
pub(super) fn openings(text: &str) -> Vec<String> {
    let counts = |(letters, word): &(String, memory_text::Token)| {
        word.kind == Kind::Unspaced || letters.chars().count() > 2 || letters.contains(|c: char| c.is_ascii_digit())
    };
    words(text).filter(counts).map(|(letters, _)| letters.chars().take(4).collect()).collect()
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
