//! The word lists in `data`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use memory_text::list::{section, set};

pub(crate) const WORDS: &str = include_str!("../data/words.txt");

macro_rules! lists {
    ($($name:ident = $heading:literal),* $(,)?) => {
        $(pub(crate) static $name: LazyLock<HashSet<&str>> = LazyLock::new(|| set(WORDS, $heading));)*
    };
}

lists!(
    ANY_KIND = "any kind",
    DEFINING = "defining",
    EMPHASIS = "emphasis",
    FONDNESS = "fondness",
    GLUE = "glue",
    GRAMMAR = "grammar",
    IDLE = "idle",
    JOINING = "joining",
    LIGHT = "light",
    LIKE = "like",
    MEDIUM = "medium",
    NEGATIVE = "negative",
    PASSING = "passing",
    PLURAL = "plural",
    POINTING = "pointing",
    QUALIFYING = "qualifying",
    QUANTITY = "quantity",
    RELATIVE = "relative",
    SELF = "self",
    SLIGHT = "slight",
    VAGUE = "vague",
    WORK = "work",
);

static SYNONYMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    first_words("synonyms")
        .into_iter()
        .map(|(word, first)| (memory_text::stem(word), memory_text::stem(first)))
        .collect()
});

/// Equal for the forms of a word, and for its synonyms.
pub(crate) fn stem(word: &str) -> String {
    let stem = memory_text::stem(word);
    SYNONYMS.get(&stem).cloned().unwrap_or(stem)
}

/// From each word of a section to the first word of its line.
fn first_words(heading: &str) -> HashMap<&'static str, &'static str> {
    let group = |line: &'static str| line.split(' ').map(move |word| (word, line.split(' ').next().unwrap_or(line)));
    section(WORDS, heading).flat_map(group).collect()
}

pub(crate) static FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| first_words("forms"));
pub(crate) static MANNERS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| first_words("manners"));
