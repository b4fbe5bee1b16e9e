//! The word lists in `data/`, each of which explains its own format.

use std::collections::HashMap;
use std::sync::LazyLock;

use memory_text::list;

use crate::words::{Word, words};

/// A section of `data/words.txt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Function,
    Determiner,
    Instruction,
    Vague,
    Title,
    Kind,
    Occasion,
    Relative,
    Verb,
    Pronoun,
    Own,
    Opener,
    Language,
    Place,
    Month,
    Time,
}

const CLASSES: [(&str, Class); 16] = [
    ("function", Class::Function),
    ("determiner", Class::Determiner),
    ("instruction", Class::Instruction),
    ("vague", Class::Vague),
    ("title", Class::Title),
    ("kind", Class::Kind),
    ("occasion", Class::Occasion),
    ("relative", Class::Relative),
    ("verb", Class::Verb),
    ("pronoun", Class::Pronoun),
    ("own", Class::Own),
    ("opener", Class::Opener),
    ("language", Class::Language),
    ("place", Class::Place),
    ("month", Class::Month),
    ("time", Class::Time),
];

static WORDS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let mut classes = HashMap::new();
    for (name, line) in list::entries(include_str!("../data/words.txt")) {
        let (_, class) = CLASSES.iter().find(|(known, _)| *known == name).expect("words.txt has known sections");
        for word in line.split_whitespace() {
            *classes.entry(word).or_default() |= 1 << *class as u16;
        }
    }
    classes
});

impl Word {
    pub fn is(&self, class: Class) -> bool {
        WORDS.get(self.folded.as_str()).is_some_and(|classes| classes & (1 << class as u16) != 0)
    }

    pub fn is_content(&self) -> bool {
        !self.is(Class::Function) && !self.is(Class::Determiner)
    }
}

/// What a phrase says about a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// In a request, it names the whole domain.
    Called,
    Sure,
    Maybe,
    /// An idiom, which only uses up its words.
    Not,
}

/// An everyday area of life or work.
#[derive(Default)]
pub struct Domain {
    pub name: &'static str,
    /// Sentences to compare vectors with.
    pub examples: Vec<&'static str>,
    pub includes: Vec<&'static str>,
    /// What is said of the speaker's relatives belongs in it too.
    pub covers_relatives: bool,
}

struct Entry {
    words: Vec<Word>,
    is_exact: bool,
    domain: usize,
    evidence: Evidence,
}

pub struct Domains {
    pub all: Vec<Domain>,
    by_first_stem: HashMap<String, Vec<Entry>>,
    /// Endings that are sure signs of a domain.
    endings: Vec<(&'static str, usize)>,
}

/// A phrase of a domain, found in a text.
pub struct Found {
    pub at: usize,
    pub length: usize,
    pub domain: usize,
    pub evidence: Evidence,
}

pub static DOMAINS: LazyLock<Domains> = LazyLock::new(|| {
    let mut domains = Domains { all: Vec::new(), by_first_stem: HashMap::new(), endings: Vec::new() };
    let files = [
        include_str!("../data/private_life.txt"),
        include_str!("../data/daily_life.txt"),
        include_str!("../data/work.txt"),
    ];
    let entries: Vec<_> = files.into_iter().flat_map(list::entries).collect();
    for section in entries.chunk_by(|left, right| left.0 == right.0) {
        let mut domain = Domain { name: section[0].0, ..Domain::default() };
        for (key, value) in section.iter().filter_map(|(_, line)| line.split_once(": ")) {
            match key {
                "like" => domain.examples.extend(value.split(" | ")),
                "includes" => domain.includes.extend(value.split(' ')),
                "covers" => domain.covers_relatives = true,
                "called" => domains.add(value, Evidence::Called),
                "sure" => domains.add(value, Evidence::Sure),
                "maybe" => domains.add(value, Evidence::Maybe),
                "not" => domains.add(value, Evidence::Not),
                _ => unreachable!("a domain has no line called {key}"),
            }
        }
        domains.all.push(domain);
    }
    domains
});

impl Domains {
    /// Whether a domain goes by this very form of the word: "bills", but not "Bill".
    pub fn is_called(&self, word: &Word) -> bool {
        let mut entries = self.by_first_stem.get(&word.stem).into_iter().flatten();
        entries.any(|entry| entry.evidence == Evidence::Called && entry.words[0].folded == word.folded)
    }

    fn add(&mut self, phrases: &'static str, evidence: Evidence) {
        for phrase in phrases.split(' ') {
            if let Some(ending) = phrase.strip_prefix('*') {
                self.endings.push((ending, self.all.len()));
                continue;
            }
            let entry =
                Entry { words: words(phrase), is_exact: phrase.starts_with('='), domain: self.all.len(), evidence };
            self.by_first_stem.entry(entry.words[0].stem.clone()).or_default().push(entry);
        }
    }

    /// The domain and those that it includes, at any depth.
    pub fn family(&self, domain: usize) -> Vec<usize> {
        let mut family = vec![domain];
        let mut next = 0;
        while let Some(member) = family.get(next) {
            let included = |other: &usize| self.all[*member].includes.contains(&self.all[*other].name);
            let new: Vec<usize> =
                (0..self.all.len()).filter(included).filter(|other| !family.contains(other)).collect();
            family.extend(new);
            next += 1;
        }
        family
    }

    /// From left to right, the longest wanted phrase at each place, in every domain that lists it.
    pub fn find(&self, text: &[Word], wanted: impl Fn(Evidence) -> bool) -> Vec<Found> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let fits = |entry: &&Entry| {
                let same = |(listed, word): (&Word, &Word)| match entry.is_exact {
                    true => listed.folded == word.folded,
                    false => listed.stem == word.stem,
                };
                wanted(entry.evidence)
                    && (entry.words[0].is_capitalised
                        || entry.evidence == Evidence::Not
                        || !is_in_name(text, at, entry.words.len()))
                    && at + entry.words.len() <= text.len()
                    && entry.words.iter().zip(&text[at..]).all(same)
            };
            let entries = || self.by_first_stem.get(&text[at].stem).into_iter().flatten().filter(fits);
            let length = entries().map(|entry| entry.words.len()).max().unwrap_or(1);
            let longest = entries().filter(|entry| entry.words.len() == length);
            found.extend(longest.map(|entry| Found { at, length, domain: entry.domain, evidence: entry.evidence }));
            if entries().next().is_none() && wanted(Evidence::Sure) {
                let word = &text[at].folded;
                let endings =
                    self.endings.iter().filter(|(ending, _)| word.len() > ending.len() + 1 && word.ends_with(ending));
                found.extend(endings.map(|(_, domain)| Found {
                    at,
                    length,
                    domain: *domain,
                    evidence: Evidence::Sure,
                }));
            }
            at += length;
        }
        found
    }
}

/// Whether a phrase is only part of a name or a title: "The Wedding Singer", "Children of Men". A hospital or a
/// college is one whatever it is called.
pub fn is_in_name(text: &[Word], at: usize, length: usize) -> bool {
    let is_proper = |word: &Word| word.is_capitalised && !word.opens_sentence && !word.is(Class::Own);
    let joins = |word: &Word| is_proper(word) && !word.follows_break;
    let continues = match text.get(at + length..).unwrap_or_default() {
        [next, ..] if joins(next) => true,
        [of, next, ..] => of.folded == "of" && joins(next),
        _ => false,
    };
    let follows_name = at > 0 && text[at - 1].is_capitalised && text[at - 1].is_content() && !text[at].follows_break;
    is_proper(&text[at]) && !text[at].is_acronym && !text[at].is(Class::Kind) && (continues || follows_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_domain_has_examples_and_includes_only_known_ones() {
        assert!(words("the")[0].is(Class::Determiner));
        for domain in &DOMAINS.all {
            assert!(!domain.examples.is_empty(), "{}", domain.name);
            for name in &domain.includes {
                assert!(DOMAINS.all.iter().any(|other| other.name == *name), "{name}");
            }
        }
    }
}
