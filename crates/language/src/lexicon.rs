//! The word lists in `lexicon/`, read once per process.

use std::ops::BitOr;
use std::sync::LazyLock;

use memory_text::list;

use crate::word::{Word, WordMap};

/// A set of word classes. Each class is a section of `grammar.txt` or `words.txt`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Class(u128);

macro_rules! classes {
    ($($name:ident)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $(pub(crate) const $name: Class = Class(1 << Bit::$name as u32);)*
        const CLASS_NAMES: &[(&str, Class)] = &[$((stringify!($name), $name)),*];
    };
}

classes! {
    DETERMINER INDEFINITE POSSESSIVE SUBJECT PRONOUN SPEAKER ADDRESSEE POINTER PREPOSITION PARTICLE
    BE HAVE DO MODAL FUTURE NEGATION COORDINATOR SUBORDINATOR RELATIVE QUESTION CONDITION DOUBT
    ADVERB FILLER PREFACE CHANGE CEASED ADDITIVE TEMPORARY FORMER CURRENT DISTANT CAUSE CONTRAST ASSENT DISSENT
    TIME WEEKDAY MONTH FREQUENCY NUMBER ORDINAL APPROXIMATE TITLE ABBREVIATION MARKER
    VERB LIGHT PHATIC REPORTING INTENT CHANGING ASKING AGREEING
    ADJECTIVE EVALUATIVE REACTION PERSON SEVERAL ATTRIBUTE SELECTOR DIMENSION VAGUE MEDIUM OCCASION
    IDENTITY MILESTONE WORK RANK GROUP REWORKING FICTION SHARED RECENT TIMELESS GENERIC HABIT ABSTRACT CHATTY FOREIGN FEMALE MALE
    CUMULATIVE REACHING MOTION LASTING LOCATIVE PARTITIVE BOUND OPENING CLOSING SPREADING RELEASED SINGLE JOURNEY
    COLLECTIVE HALTING GEAR HOLDING MANIFOLD PUNCTUATION GENITIVE
}

/// Classes that a plural takes from its singular.
pub(crate) const NOUN_CLASSES: Class = Class(
    TIME.0
        | WEEKDAY.0
        | PERSON.0
        | SEVERAL.0
        | ATTRIBUTE.0
        | DIMENSION.0
        | VAGUE.0
        | MEDIUM.0
        | OCCASION.0
        | WORK.0
        | GROUP.0
        | ABSTRACT.0
        | RELEASED.0
        | GEAR.0
        | HOLDING.0
        | CHATTY.0,
);

impl Class {
    pub fn named(name: &str) -> Option<Class> {
        CLASS_NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, class)| class)
    }

    pub fn meets(self, other: Class) -> bool {
        self.0 & other.0 != 0
    }

    pub fn only(self, other: Class) -> Class {
        Class(self.0 & other.0)
    }
}

impl BitOr for Class {
    type Output = Class;

    fn bitor(self, other: Class) -> Class {
        Class(self.0 | other.0)
    }
}

/// How a verb is inflected. `Past` covers the participle too, unless that has a form of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    None,
    Base,
    Third,
    Past,
    Participle,
    Gerund,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub class: Class,
    /// The base and form of an irregular verb.
    pub irregular: Option<(Word, Form)>,
    pub synonym: Option<Word>,
    /// The kind of thing it names, from `kinds.txt`.
    pub kind: Option<Word>,
    /// The noun that stands for it as the name of an attribute.
    pub attribute: Option<Word>,
    /// Whether places that we do not know may lie in it.
    pub is_region: bool,
    /// What a unit measures.
    pub dimension: Option<Word>,
    /// For a place, the place it lies in.
    pub region: Option<Word>,
}

#[derive(Default)]
pub(crate) struct Lexicon {
    entries: WordMap<Entry>,
    /// Every prefix of a phrase, with the phrase's own word where the prefix is complete.
    phrases: WordMap<Option<Word>>,
    /// For a state, each scale it lies on and its position there.
    scales: WordMap<Vec<(usize, usize)>>,
    /// Each kind's name, and whether one of it is in use at a time.
    kinds: WordMap<(&'static str, bool)>,
    contractions: WordMap<(&'static str, &'static str)>,
}

pub(crate) static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::load);

impl Lexicon {
    fn load() -> Lexicon {
        let mut lexicon = Lexicon::default();
        lexicon.entries.reserve(7000);
        lexicon.load_classes(include_str!("../lexicon/grammar.txt"));
        lexicon.load_classes(include_str!("../lexicon/words.txt"));
        lexicon.load_forms(include_str!("../lexicon/forms.txt"));
        lexicon.load_kinds(include_str!("../lexicon/kinds.txt"));
        lexicon.load_places(include_str!("../lexicon/places.txt"));
        lexicon
    }

    fn load_classes(&mut self, file: &'static str) {
        for (heading, line) in list::entries(file) {
            let class = heading.split(' ').fold(Class::default(), |all, name| {
                let class = Class::named(name);
                debug_assert!(class.is_some(), "unknown word class {name}");
                all | class.unwrap_or_default()
            });
            for word in line.split_ascii_whitespace() {
                let entry = self.entry(word);
                entry.class = entry.class | class;
            }
        }
    }

    fn load_forms(&mut self, file: &'static str) {
        for (heading, line) in list::entries(file) {
            for group in line.split(';') {
                let mut words = group.split_ascii_whitespace();
                let Some(first) = words.next() else { continue };
                let base = Word::of(first);
                match heading {
                    "irregular" => {
                        let entry = self.entry(first);
                        entry.class = entry.class | VERB;
                        for (word, form) in words.zip([Form::Past, Form::Participle]) {
                            self.entry(word).irregular = Some((base, form));
                        }
                    }
                    "contractions" => {
                        self.contractions.insert(base, (words.next().unwrap_or(""), words.next().unwrap_or("")));
                    }
                    _ => {
                        self.entry(first);
                        words.for_each(|word| self.entry(word).synonym = Some(base));
                    }
                }
            }
        }
    }

    fn load_kinds(&mut self, file: &'static str) {
        for (scale, (heading, line)) in list::entries(file).enumerate() {
            let (role, name) = heading.split_once(' ').unwrap_or((heading, ""));
            if role == "one" || role == "many" {
                self.kinds.insert(Word::of(name), (name, role == "one"));
            }
            let name = Word::of(name);
            for (position, group) in line.split('|').enumerate() {
                for word in group.split_ascii_whitespace() {
                    let entry = self.entry(word);
                    match role {
                        "attribute" => entry.attribute = Some(name),
                        "unit" => entry.dimension = Some(name),
                        "scales" => self.scales.entry(Word::of(word)).or_default().push((scale, position)),
                        _ => entry.kind = entry.kind.or(Some(name)),
                    }
                }
            }
        }
    }

    fn load_places(&mut self, file: &'static str) {
        for (heading, line) in list::entries(file) {
            let Some((region, places)) = line.split_once(':') else { continue };
            let entry = self.entry(region);
            entry.region.get_or_insert(Word::ascii("earth"));
            entry.is_region = true;
            places.split_ascii_whitespace().for_each(|place| {
                let entry = self.entry(place);
                entry.region = Some(Word::of(region));
                entry.is_region |= heading == "countries and states";
            });
        }
    }

    fn entry(&mut self, text: &str) -> &mut Entry {
        let word = Word::of(text);
        if let Some((first, rest)) = text.split_once('_') {
            let mut prefix = Word::of(first);
            for part in rest.split('_') {
                self.phrases.entry(prefix).or_default();
                prefix = prefix.then(Word::of(part));
            }
            self.phrases.insert(prefix, Some(word));
        }
        self.entries.entry(word).or_default()
    }

    pub fn get(&self, word: Word) -> Option<&Entry> {
        self.entries.get(&word)
    }

    pub fn class(&self, word: Word) -> Class {
        self.get(word).map(|entry| entry.class).unwrap_or_default()
    }

    pub fn contraction(&self, word: Word) -> Option<(&'static str, &'static str)> {
        self.contractions.get(&word).copied()
    }

    /// The longest phrase that `words` begin with, and how many words it takes.
    pub fn phrase(&self, mut words: impl Iterator<Item = Word>) -> Option<(Word, usize)> {
        let mut prefix = words.next()?;
        self.phrases.get(&prefix)?;
        let mut longest = None;
        for (index, word) in words.enumerate() {
            prefix = prefix.then(word);
            match self.phrases.get(&prefix) {
                Some(Some(phrase)) => longest = Some((*phrase, index + 2)),
                Some(None) => {}
                None => break,
            }
        }
        longest
    }

    pub fn is_exclusive(&self, kind: Word) -> bool {
        self.kinds.get(&kind).is_some_and(|&(_, exclusive)| exclusive)
    }

    pub fn kind_name(&self, kind: Word) -> Option<&'static str> {
        self.kinds.get(&kind).map(|&(name, _)| name)
    }

    /// The word under which an attribute or verb is compared: "job" and "profession" are both "occupation".
    pub fn attribute(&self, word: Word) -> Word {
        self.get(word).and_then(|entry| entry.attribute).unwrap_or(word)
    }

    pub fn is_region(&self, place: Word) -> bool {
        self.get(place).is_some_and(|entry| entry.is_region)
    }

    pub fn is_state(&self, word: Word) -> bool {
        self.scales.contains_key(&word)
    }

    /// Whether nothing can be in both states at once.
    pub fn opposed(&self, a: Word, b: Word) -> bool {
        let (Some(a), Some(b)) = (self.scales.get(&a), self.scales.get(&b)) else { return false };
        let pairs = || a.iter().flat_map(|a| b.iter().filter(|b| a.0 == b.0).map(move |b| a.1 == b.1));
        pairs().next().is_some() && !pairs().any(|same| same)
    }

    /// The regions around a place, nearest first.
    pub fn regions(&self, place: Word) -> impl Iterator<Item = Word> + '_ {
        let around = |place: Word| self.get(place)?.region;
        std::iter::successors(around(place), move |&place| around(place)).take(6)
    }
}
