//! What the word lists say about a word.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::{data_lines, hash, stem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Time,
    Number,
    /// The query wants an earlier state of affairs, not the latest.
    Past,
    /// It can stand before a name.
    Title,
}

static CUES: LazyLock<HashMap<&str, Cue>> = LazyLock::new(|| {
    let cue = |name| match name {
        "time" => Some(Cue::Time),
        "number" => Some(Cue::Number),
        "past" => Some(Cue::Past),
        "title" => Some(Cue::Title),
        _ => None,
    };
    data_lines(include_str!("../data/cues.txt"))
        .filter_map(|line| line.split_once(' '))
        .filter_map(|(name, words)| Some((cue(name)?, words)))
        .flat_map(|(cue, words)| words.split_whitespace().map(move |word| (word, cue)))
        .collect()
});

/// From the hash of a query's term to the lists of its answers. Those are stemmed on use, to keep a first search fast.
static RELATED: LazyLock<HashMap<u32, Vec<&str>>> = LazyLock::new(|| {
    let mut related: HashMap<u32, Vec<&str>> = HashMap::new();
    for (asked, answers) in
        data_lines(include_str!("../data/related_words.txt")).filter_map(|line| line.split_once(':'))
    {
        for word in asked.split_whitespace() {
            related.entry(hash(&stem(word))).or_default().push(answers);
        }
    }
    related
});

pub(crate) fn is_cue(folded: &str, cue: Cue) -> bool {
    CUES.get(folded) == Some(&cue)
}

/// Hashes of the other terms that can answer this one, ascending.
pub(crate) fn related(term: u32) -> Vec<u32> {
    let words = RELATED.get(&term).into_iter().flatten().flat_map(|answers| answers.split_whitespace());
    let mut hashes: Vec<u32> = words.map(|word| hash(&stem(word))).filter(|&other| other != term).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
