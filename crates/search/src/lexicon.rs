//! What the word lists say about a word.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use memory_text::list;

use crate::text::{hash, stem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    /// It places something in time.
    Time,
    /// A unit of the calendar.
    Unit,
    /// The query wants an earlier state of affairs, not the latest.
    Past,
    /// It can stand before a name.
    Title,
    /// Someone in the speaker's life.
    Kin,
    /// It says little in a query, however rare it is in the container.
    Light,
    /// It says that something is no longer as it was.
    Change,
    /// It opens a question.
    Asking,
    /// It stands before the subject of a question.
    Auxiliary,
    /// A verb that opens a note with no subject: "Likes cats".
    Habit,
    Number,
    /// "I" or "my" in another language.
    ForeignSelf,
}

static CUES: LazyLock<HashMap<&str, Cue>> = LazyLock::new(|| {
    let cue = |name| match name {
        "time" => Some(Cue::Time),
        "unit" => Some(Cue::Unit),
        "past" => Some(Cue::Past),
        "title" => Some(Cue::Title),
        "kin" => Some(Cue::Kin),
        "light" => Some(Cue::Light),
        "change" => Some(Cue::Change),
        "asking" => Some(Cue::Asking),
        "auxiliary" => Some(Cue::Auxiliary),
        "habit" => Some(Cue::Habit),
        "number" => Some(Cue::Number),
        "self" => Some(Cue::ForeignSelf),
        _ => None,
    };
    list::rows(include_str!("../data/cues.txt"), ' ')
        .filter_map(|(name, words)| Some((cue(name)?, words)))
        .flat_map(|(cue, words)| words.split_whitespace().map(move |word| (word, cue)))
        .collect()
});

/// The words that can answer a term. They are stemmed when first needed, to keep a process's first search fast.
#[derive(Default)]
struct Answers {
    lists: Vec<&'static str>,
    hashes: OnceLock<Vec<u32>>,
}

static RELATED: LazyLock<HashMap<u32, Answers>> = LazyLock::new(|| {
    let mut related: HashMap<u32, Answers> = HashMap::new();
    for (asked, answers) in list::rows(include_str!("../data/related_words.txt"), ':') {
        for word in asked.split_whitespace() {
            related.entry(hash(&stem(word))).or_default().lists.push(answers);
        }
    }
    related
});

pub(crate) fn warm() {
    LazyLock::force(&CUES);
    for &term in RELATED.keys() {
        related(term);
    }
}

pub(crate) fn cue(folded: &str) -> Option<Cue> {
    CUES.get(folded).copied()
}

/// Hashes of the other terms that can answer this one.
pub(crate) fn related(term: u32) -> &'static [u32] {
    let Some(answers) = RELATED.get(&term) else { return &[] };
    answers.hashes.get_or_init(|| {
        let words = answers.lists.iter().flat_map(|list| list.split_whitespace());
        let mut hashes: Vec<u32> = words.map(|word| hash(&stem(word))).filter(|&other| other != term).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    })
}
