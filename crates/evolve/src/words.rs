//! The word lists in `data`. A file has sections under `[headings]`, and `#` starts a comment line.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

const WORDS: &str = include_str!("../data/words.txt");
const LONGEST_STEMMED: usize = 32;

pub(crate) fn lines(file: &'static str, heading: &str) -> impl Iterator<Item = &'static str> {
    let heading = format!("[{heading}]");
    let section = file.lines().skip_while(move |line| *line != heading).skip(1);
    section.take_while(|line| !line.starts_with('[')).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(crate) fn set(file: &'static str, heading: &str) -> HashSet<&'static str> {
    lines(file, heading).flat_map(str::split_whitespace).collect()
}

macro_rules! lists {
    ($($name:ident = $heading:literal),* $(,)?) => {
        $(pub(crate) static $name: LazyLock<HashSet<&str>> = LazyLock::new(|| set(WORDS, $heading));)*
    };
}

lists!(
    IDLE = "idle",
    JOINING = "joining",
    NEGATIVE = "negative",
    QUALIFYING = "qualifying",
    QUANTITY = "quantity",
    RELATIVE = "relative",
    SELF = "self",
    VAGUE = "vague",
    WORK = "work",
);

static SYNONYMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let group = |line: &'static str| {
        let first = plain_stem(line.split(' ').next().unwrap_or(line));
        line.split(' ').map(move |word| (plain_stem(word), first.clone()))
    };
    lines(WORDS, "synonyms").flat_map(group).collect()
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

pub(crate) fn patterns(heading: &str) -> Vec<Vec<&'static str>> {
    lines(WORDS, heading).map(|line| line.split(' ').collect()).collect()
}
