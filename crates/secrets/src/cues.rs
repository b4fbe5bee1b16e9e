//! What the text around a value is about, in many languages.

use std::ops::Range;
use std::sync::LazyLock;

use memory_text::{Kind, fold, list};

use crate::lists::BRANDS;

/// Phrases as `spaced` writes them. One that ends without a space is a stem.
pub(crate) struct Cues(Vec<String>);

macro_rules! cues {
    ($($name:ident = $heading:literal),* $(,)?) => {
        $(pub(crate) static $name: LazyLock<Cues> = LazyLock::new(|| Cues::under($heading));)*
    };
}

cues!(
    ACCESS = "access",
    ANSWER = "answer",
    CARD = "card",
    CARD_CODE = "card code",
    CODE = "code",
    DOOR = "door",
    HANDLE = "handle",
    KEY = "key",
    LOCKED = "locked",
    NAME = "name",
    OTHER_NUMBER = "other number",
    PASSWORD = "password",
    PIN = "pin",
    RECOVERY = "recovery",
    UNIT = "unit",
    VAULT = "vault",
);

impl Cues {
    fn under(heading: &str) -> Cues {
        let phrase = |entry: &str| match entry.strip_suffix('*') {
            Some(stem) => spaced(stem).trim_end().to_owned(),
            None => spaced(entry),
        };
        Cues(list::set(include_str!("../data/cues.txt"), heading).into_iter().map(phrase).collect())
    }

    pub fn is_in(&self, spaced: &str) -> bool {
        self.0.iter().any(|phrase| spaced.contains(phrase))
    }

    /// Where the last of them ends.
    pub fn last_in(&self, spaced: &str) -> Option<usize> {
        self.0.iter().filter_map(|phrase| Some(spaced.rfind(phrase)? + phrase.len())).max()
    }
}

/// The folded words, each between spaces. A name in code, such as `apiKey`, is several.
pub(crate) fn spaced(text: &str) -> String {
    let mut spaced = String::from(" ");
    for word in memory_text::words(text).filter(|word| !matches!(word.kind, Kind::Symbol | Kind::Emoji)) {
        let mut rest = &text[word.span];
        while !rest.is_empty() {
            let is_hump = |((_, c), next): &((usize, char), char)| c.is_lowercase() && next.is_uppercase();
            let hump = rest.char_indices().zip(rest.chars().skip(1)).find(is_hump).filter(|_| !BRANDS.contains(rest));
            let (part, after) = rest.split_at(hump.map_or(rest.len(), |((at, c), _)| at + c.len_utf8()));
            spaced.extend([&fold(part), " "]);
            rest = after;
        }
    }
    spaced
}

/// The words on either side of a value.
pub(crate) struct Around {
    pub before: String,
    pub after: String,
}

impl Around {
    pub fn of(text: &str, value: &Range<usize>, bytes: usize) -> Around {
        let before = &text[text.ceil_char_boundary(value.start.saturating_sub(bytes))..value.start];
        Around { before: spaced(before), after: spaced(&text[value.end..text.floor_char_boundary(value.end + bytes)]) }
    }

    pub fn has(&self, cues: &Cues) -> bool {
        cues.is_in(&self.before) || cues.is_in(&self.after)
    }

    /// How many words lie between the value and the last of `cues` before it.
    pub fn distance(&self, cues: &Cues) -> Option<usize> {
        cues.last_in(&self.before)
            .map(|end| self.before.as_bytes()[end - 1..].iter().filter(|byte| **byte == b' ').count() - 1)
    }

    /// Whether one of `cues` stands at most this many words before the value, and nearer than any of `others`.
    pub fn follows(&self, cues: &Cues, words: usize, others: &[&Cues]) -> bool {
        let is_nearest = |own: &usize| others.iter().filter_map(|cues| self.distance(cues)).all(|other| other > *own);
        self.distance(cues).filter(is_nearest).is_some_and(|own| own <= words)
    }

    /// The next few words.
    pub fn next(&self, words: usize) -> &str {
        &self.after[..self.after.match_indices(' ').nth(words).map_or(self.after.len(), |(at, _)| at + 1)]
    }
}
