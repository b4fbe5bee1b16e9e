//! Spellings that count as one.

use unicode_normalization::UnicodeNormalization;

/// Without case or accents: "Søren" is "soren", and "Straße" is "strasse".
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().map(plain_punctuation).nfkd().flat_map(char::to_lowercase) {
        match c {
            // Accents, Hebrew points and Arabic vowels are optional in writing; the marks of Indic scripts are not.
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}'
            | '\u{ad}'
            | '\u{200c}'
            | '\u{200d}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

/// For a caller's own values, which may differ by an accent on purpose.
pub fn fold_case(text: &str) -> String {
    text.to_lowercase()
}

/// The ASCII quote or hyphen that a typographic one stands for.
pub fn plain_punctuation(c: char) -> char {
    match c {
        '‘' | '’' | 'ʼ' | '´' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '‑' => '-',
        _ => c,
    }
}

/// The characters with their accents attached, and with full-width and other variant forms made plain.
pub fn compose(text: &str) -> impl Iterator<Item = char> {
    text.nfkc()
}
