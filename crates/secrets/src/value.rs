//! What a run of characters looks like.

use crate::lists::{COMMON, KEY, PASSWORD};

fn classes(value: &str) -> [bool; 3] {
    [char::is_lowercase, char::is_uppercase, char::is_numeric].map(|class| value.contains(class))
}

/// A stand-in for a secret, or the place where one is kept.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_variable = value.starts_with('$')
        && value[1..].starts_with(|c: char| c == '{' || c == '(' || c.is_alphabetic())
        && !value.contains(|c: char| c.is_ascii_digit() || c == '!');
    is_variable
        || value.starts_with(['<', '[', '{'])
        || ["xxxx", "****", "....", "…", "your_", "your-", "_here", "-here", "redacted", "placeholder"]
            .iter()
            .any(|mark| lower.contains(mark))
        || ["env.", "environ", "getenv", "secrets.", "config.", "settings.", "self.", "this.", "req."]
            .iter()
            .any(|source| lower.starts_with(source) || lower.contains(&format!(".{source}")))
}

/// An address, a path, a date, a call or the name of a thing, however odd its characters.
fn is_ordinary(value: &str) -> bool {
    let ending = value.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_host_or_file = (2..=4).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').to_ascii_lowercase();
    let is_standard = stem.starts_with("argon2")
        || ["sha", "aes", "rsa", "base", "pbkdf", "argon", "oauth", "wpa", "utf", "hs", "rs", "ed", "fido", "iso"]
            .contains(&stem.as_str());
    let measure = value.trim_start_matches(|c: char| c.is_ascii_digit());
    is_host_or_file
        || is_standard
        || is_source(value)
        || value.contains("://")
        || value.contains("\\_")
        || value.starts_with(['/', '~', '-']) && value.len() < 30
        || value.contains('(') && !value.contains(|c: char| c.is_ascii_digit())
        || measure.len() < value.len()
            && (measure.starts_with('-') && !measure.contains(char::is_numeric) || measure == "Password")
}

/// An expression, a reference, a constant, a variable that holds a secret, or a range of characters.
fn is_source(value: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_.:".contains(c);
    let unreferenced = value.trim_start_matches('&');
    let (name, rest) = unreferenced.split_at(unreferenced.find(|c| !is_in_name(c)).unwrap_or(unreferenced.len()));
    let is_applied = rest.starts_with(['(', '[', '<']) && name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_plain = rest.is_empty() && !name.contains(char::is_numeric);
    let last = name.rsplit(['_', '.']).next().unwrap_or("");
    let holds_one = name.contains('_') && (KEY.contains(last) || PASSWORD.contains(last) || last.starts_with("key"));
    let is_constant = name.matches('_').count() >= 2 && rest.is_empty() && !name.contains(char::is_lowercase);
    is_applied && (value.len() < 20 || !is_random(value))
        || is_plain && (holds_one || unreferenced != value)
        || is_constant && name.split('_').all(|part| part.len() < 12)
        || ["a-z", "A-Z", "0-9", "\\x"].iter().any(|range| value.contains(range)) && !is_random(value)
}

/// Not a word, and so worth hiding wherever it stands near the word "password".
pub(crate) fn is_like_password(value: &str) -> bool {
    let [lower, upper, digit] = classes(value);
    let symbol = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*', '+', '~']);
    (6..200).contains(&value.chars().count())
        && (lower || upper)
        && (digit || symbol)
        && !is_placeholder(value)
        && !is_ordinary(value)
}

/// Long and meaningless enough to be a key, if something calls it one.
pub(crate) fn is_like_key(value: &str) -> bool {
    let [lower, upper, digit] = classes(value);
    let is_words = value.split(['-', '_', '/', '.']).all(|part| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        letters.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && part.len() < 14 && letters.len() != 1
    });
    value.len() >= 16
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && (digit && (lower || upper) && !is_words || is_random(value))
        && !is_placeholder(value)
        && !is_ordinary(value)
}

/// It changes between capitals, small letters and digits far more often than any name in code does.
pub(crate) fn is_random(value: &str) -> bool {
    let class = |byte: &u8| u8::from(byte.is_ascii_lowercase()) + 2 * u8::from(byte.is_ascii_digit());
    let letters: Vec<u8> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let changes = letters.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let [lower, upper, _] = classes(value);
    letters.len() >= 20 && lower && upper && changes * 100 >= letters.len() * 45
}

/// A word that could be a password, where a sentence says outright that it is one.
pub(crate) fn could_be_password(value: &str) -> bool {
    let folded = memory_text::fold(value);
    let describes = ["ed", "ing", "ly", "able", "ible", "n't", "ive", "ous"]
        .iter()
        .any(|ending| folded.ends_with(ending) && folded.len() > ending.len() + 1)
        && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'\'');
    value.chars().count() >= 4
        && !COMMON.contains(folded.as_str())
        && !describes
        && !is_placeholder(value)
        && !is_ordinary(value)
}
