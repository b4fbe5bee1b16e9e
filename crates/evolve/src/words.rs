//! The word lists in `data`. A file has sections under `[headings]`, and `#` starts a comment line.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

pub(crate) const WORDS: &str = include_str!("../data/words.txt");
const LONGEST_STEMMED: usize = 32;

pub(crate) fn lines(file: &'static str, heading: &str) -> impl Iterator<Item = &'static str> {
    let heading = format!("[{heading}]");
    let section = file.lines().skip_while(move |line| *line != heading).skip(1);
    section.take_while(|line| !line.starts_with('[')).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// `@name` stands for the words of that section.
pub(crate) fn set(file: &'static str, heading: &str) -> HashSet<&'static str> {
    let words = |word: &'static str| word.strip_prefix('@').map_or([word].into(), |list| set(file, list));
    lines(file, heading).flat_map(str::split_whitespace).flat_map(words).collect()
}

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
    first_words("synonyms").into_iter().map(|(word, first)| (plain_stem(word), plain_stem(first))).collect()
});

fn plain_stem(word: &str) -> String {
    if word.len() > LONGEST_STEMMED {
        word.to_owned()
    } else {
        Stemmer::create(Algorithm::English).stem(word).into_owned()
    }
}

/// Equal for the forms of a word, and for its synonyms.
pub(crate) fn stem(word: &str) -> String {
    let stem = plain_stem(word);
    SYNONYMS.get(&stem).cloned().unwrap_or(stem)
}

/// From each word of a section to the first word of its line.
fn first_words(heading: &str) -> HashMap<&'static str, &'static str> {
    let group = |line: &'static str| line.split(' ').map(move |word| (word, line.split(' ').next().unwrap_or(line)));
    lines(WORDS, heading).flat_map(group).collect()
}

pub(crate) static FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| first_words("forms"));
pub(crate) static MANNERS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| first_words("manners"));
