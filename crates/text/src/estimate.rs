//! How much of a language model's window a text takes.

/// An estimate that errs on the high side, since the reader's tokenizer is unknown: a token for every four bytes of a
/// word and the space before it, for each digit, mark and change of case, and for most bytes of other scripts.
pub fn estimate_tokens(text: &str) -> usize {
    let (mut count, mut room, mut previous) = (0, 0, '\n');
    for c in text.chars() {
        let continues = previous == ' ' || (previous.is_ascii_alphabetic() && c.is_ascii_lowercase());
        if c.is_ascii_alphabetic() && continues && room > 0 {
            room -= 1;
        } else {
            count += match c.len_utf8() {
                4 => 4,
                bytes => bytes.max(2) - 1,
            };
            room = if c == ' ' || c.is_ascii_alphabetic() { 3 } else { 0 };
        }
        previous = c;
    }
    count
}
