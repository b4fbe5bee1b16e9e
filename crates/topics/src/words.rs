//! Text as words that remember their capitals, which is how a name is told from a common noun.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Lower case, without accents.
    pub folded: String,
    pub stem: String,
    pub is_capitalised: bool,
    /// It has a capital after its first letter.
    pub is_acronym: bool,
    pub opens_sentence: bool,
    /// Punctuation stands between it and the word before.
    pub follows_break: bool,
    pub is_possessive: bool,
}

impl Word {
    pub fn has_digit(&self) -> bool {
        self.folded.chars().any(char::is_numeric)
    }

    /// Its script has no capitals, so nothing can be read into their absence.
    pub fn is_caseless(&self) -> bool {
        !self.folded.chars().any(char::is_lowercase)
    }
}

const CLITICS: [&str; 7] = ["s", "t", "m", "d", "re", "ve", "ll"];
/// Their full stop does not end a sentence.
const ABBREVIATIONS: [&str; 6] = ["mr", "mrs", "ms", "dr", "st", "prof"];

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut gap = String::new();
    let mut characters = text.nfkd().filter(|c| !is_ignored(*c)).peekable();
    while let Some(first) = characters.next() {
        if !first.is_alphanumeric() && !is_currency(first) {
            gap.push(first);
            continue;
        }
        let mut folded: String = first.to_lowercase().collect();
        let mut is_acronym = false;
        if !stands_alone(first) {
            let continues = |c: &char| (c.is_alphanumeric() || is_combining_mark(*c)) && !stands_alone(*c);
            while let Some(next) = characters.next_if(continues) {
                is_acronym |= next.is_uppercase();
                folded.extend(next.to_lowercase());
            }
        }
        match words.last_mut() {
            Some(last) if matches!(gap.as_str(), "'" | "’" | "‘" | "`") && CLITICS.contains(&folded.as_str()) => {
                last.is_possessive = folded == "s";
            }
            last => {
                let is_first = last.is_none();
                if let Some(last) = last {
                    last.is_possessive |= last.folded.ends_with('s') && matches!(gap.as_str(), "' " | "’ ");
                    if ABBREVIATIONS.contains(&last.folded.as_str()) {
                        gap.retain(|c| c != '.');
                    }
                }
                words.push(Word {
                    stem: stem(&folded),
                    folded,
                    is_capitalised: first.is_uppercase(),
                    is_acronym,
                    opens_sentence: is_first
                        || (gap.len() > 1 && gap.contains(['.', '!', '?', ':']))
                        || gap.contains('\n'),
                    follows_break: gap.contains([',', ';', ':', '(', ')', '!', '?', '\n', '—']) || gap.contains(". "),
                    is_possessive: false,
                });
            }
        }
        gap.clear();
    }
    words
}

fn is_ignored(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{feff}')
}

fn is_currency(c: char) -> bool {
    matches!(c, '$' | '£' | '€' | '¥' | '₹')
}

/// Thai, Lao, Myanmar, Hangul, Khmer, kana and Han are matched a character at a time, since spaces do not part words.
fn stands_alone(c: char) -> bool {
    is_currency(c)
        || matches!(c, '\u{e00}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}')
        || matches!(c, '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// Takes off inflections only. A full stemmer would make "religiously" religious and "hospitality" a hospital.
fn stem(word: &str) -> String {
    if word.len() < 4 || !word.is_ascii() {
        return word.to_owned();
    }
    if let Some(base) =
        ["ies", "ied", "ie"].iter().find_map(|ending| word.strip_suffix(ending)).filter(|base| base.len() > 1)
    {
        return format!("{base}y");
    }
    let is_plural = !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    let singular = word.strip_suffix('s').filter(|_| is_plural).unwrap_or(word);
    let is_base = |base: &&str| base.len() > 2 && base.contains(['a', 'e', 'i', 'o', 'u', 'y']) && !base.ends_with('e');
    match singular.strip_suffix("ing").or(singular.strip_suffix("ed")).filter(is_base) {
        Some(base) => match base.as_bytes() {
            [.., _, _, a, b] if a == b && !b"lsfz".contains(b) => base[..base.len() - 1].to_owned(),
            // "caring" and "dated" have lost an e, without which they would be "car" and "dat".
            [a, b, c] if !is_vowel(*a) && is_vowel(*b) && !is_vowel(*c) && !b"wxy".contains(c) => format!("{base}e"),
            _ => base.to_owned(),
        },
        None => match singular.strip_suffix('e') {
            Some(base) if base.len() > 3 || base.ends_with('x') => base.to_owned(),
            _ => singular.to_owned(),
        },
    }
}

fn is_vowel(letter: u8) -> bool {
    b"aeiou".contains(&letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_share_a_stem_and_lookalikes_do_not() {
        for forms in [
            "vote voted voting votes",
            "tax taxes taxed",
            "run running runs",
            "allergy allergies",
            "race racing",
            "movie movies",
        ] {
            let stems: Vec<String> = forms.split(' ').map(stem).collect();
            assert!(stems.iter().all(|other| *other == stems[0]), "{stems:?}");
        }
        for (left, right) in [("car", "caring"), ("car", "care"), ("religious", "religiously"), ("bus", "bu")] {
            assert_ne!(stem(left), stem(right));
        }
    }
}
