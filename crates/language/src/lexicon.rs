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
    VERB LIGHT PHATIC REPORTING INTENT CHANGING ENDING ASKING
    ADJECTIVE EVALUATIVE REACTION PERSON SEVERAL ATTRIBUTE SELECTOR DIMENSION VAGUE MEDIUM OCCASION
    IDENTITY WORK RANK GROUP RECENT TIMELESS ABSTRACT CHATTY FEMALE MALE PUNCTUATION GENITIVE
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
    /// What a unit measures.
    pub dimension: Option<Word>,
    pub is_place: bool,
    /// For a place, whether it is a country, a city and so on.
    pub scale: Option<Word>,
    pub is_state: bool,
}

#[derive(Default)]
pub(crate) struct Lexicon {
    entries: WordMap<Entry>,
    /// Every prefix of a phrase, with the phrase's own word where the prefix is complete.
    phrases: WordMap<Option<Word>>,
    /// Each kind's name, and whether it is one of tool or product.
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
        for (heading, line) in list::entries(file) {
            let (role, name) = heading.split_once(' ').unwrap_or((heading, ""));
            self.kinds.insert(Word::of(name), (name, role == "tool"));
            let name = Word::of(name);
            for word in line.split_ascii_whitespace() {
                let entry = self.entry(word);
                match role {
                    "attribute" => entry.attribute = Some(name),
                    "unit" => entry.dimension = Some(name),
                    "states" => entry.is_state = true,
                    _ => entry.kind = entry.kind.or(Some(name)),
                }
            }
        }
    }

    fn load_places(&mut self, file: &'static str) {
        for (heading, line) in list::entries(file) {
            for place in line.split_ascii_whitespace() {
                let entry = self.entry(place);
                (entry.is_place, entry.scale) = (true, Some(Word::of(heading)));
            }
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

    pub fn is_tool(&self, kind: Word) -> bool {
        self.kinds.get(&kind).is_some_and(|&(_, is_tool)| is_tool)
    }

    pub fn kind_name(&self, kind: Word) -> Option<&'static str> {
        self.kinds.get(&kind).map(|&(name, _)| name)
    }

    /// The word under which an attribute or verb is compared: "job" and "profession" are both "occupation".
    pub fn attribute(&self, word: Word) -> Word {
        self.get(word).and_then(|entry| entry.attribute).unwrap_or(word)
    }

    /// A place that is not listed is most likely a town.
    pub fn scale(&self, place: Word) -> Word {
        self.get(place).and_then(|entry| entry.scale).unwrap_or_else(|| Word::of("cities"))
    }

    pub fn is_state(&self, word: Word) -> bool {
        self.get(word).is_some_and(|entry| entry.is_state)
    }
}
