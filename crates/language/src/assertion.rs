//! What a clause says, in a form that the judge can compare.

use crate::entity::Entity;
use crate::word::{Word, Words};

/// Facets of an attribute.
pub(crate) mod facet {
    use crate::word::Word;

    pub const IS: Word = Word::ascii("is");
    /// Something changed to a value, with no word on which facet: "we moved billing to MySQL".
    pub const ANY: Word = Word::ascii("any");
    pub const TOOL: Word = Word::ascii("tool");
    pub const STATE: Word = Word::ascii("state");
    pub const COLOR: Word = Word::ascii("color");
    pub const NUMBER: Word = Word::ascii("number");
    pub const COUNT: Word = Word::ascii("count");
    pub const DAY: Word = Word::ascii("day");
    pub const CLOCK: Word = Word::ascii("clock");
    pub const FREQUENCY: Word = Word::ascii("frequency");
    pub const AGE: Word = Word::ascii("age");
    pub const MONEY: Word = Word::ascii("money");
    pub const DURATION: Word = Word::ascii("duration");
    pub(crate) use crate::entity::{NAME, PLACE};
}

/// Families of ties that the rules know; any other verb is a family of its own.
pub(crate) mod family {
    use crate::word::Word;

    pub const LIKE: Word = Word::ascii("like");
    pub const DISLIKE: Word = Word::ascii("dislike");
    pub const PREFER: Word = Word::ascii("prefer");
    pub const BE: Word = Word::ascii("be");
    pub const HAVE: Word = Word::ascii("have");
    pub const USE: Word = Word::ascii("use");
    pub const SWITCH: Word = Word::ascii("switch");
    pub const MEMBER: Word = Word::ascii("member");
    pub const INTEND: Word = Word::ascii("intend");
    /// Ends whatever tie there was: "sold", "gave up".
    pub const ANY: Word = Word::ascii("any");
    /// Ends a tie, unless it only says where something was left or dropped.
    pub const LEAVE: Word = Word::ascii("leave");
    /// Ends what was in progress.
    pub const FINISH: Word = Word::ascii("finish");
    /// The subject itself is no more.
    pub const GONE: Word = Word::ascii("gone");
    /// The subject gave up a role.
    pub const ROLE: Word = Word::ascii("role");
    /// The value named after "instead of" or "from".
    pub const OUTGOING: Word = Word::ascii("outgoing");
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// An attribute with one value: a home, a manager, a favourite colour.
    Slot,
    /// An attribute whose value is a number, date or time.
    Measure,
    /// One of any number of things that the subject likes, has or does.
    #[default]
    Tie,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Assertion {
    pub shape: Shape,
    /// What it is about: the attribute with its owner, or the subject of a tie.
    pub topic: Words,
    /// The noun at the centre of the topic.
    pub head: Word,
    pub owner: Words,
    /// Which side of the topic, or which family of tie.
    pub facet: Word,
    pub verb: Word,
    /// The noun that named a measure ("price", "length"), its unit, and what it is counted per.
    pub aspect: Option<Word>,
    pub unit: Option<Word>,
    pub rate: Option<Word>,
    pub amount: Option<u32>,
    pub value: Value,
    /// Where or what for: "for billing", "at weekends".
    pub context: Words,
    /// False when it is denied or has ended.
    pub holds: bool,
    /// A different value replaces this one even without words of change.
    pub strict: bool,
    pub change: bool,
    /// It holds now or again, which need not be in place of anything: "lately", "started".
    pub fresh: bool,
    /// "also", "a second": it stands beside other values.
    pub additive: bool,
    /// It comes from a main clause, so the memory stands or falls with it.
    pub primary: bool,
    /// The subject is known here by role ("my sister") although it was named ("my sister Jo").
    pub by_role: bool,
    /// Its subject was "our team" or the like, which only "we" can speak for.
    pub as_us: bool,
    /// The value is the person who holds a role.
    pub holder: bool,
    /// In progress, or counted up to now.
    pub ongoing: bool,
    /// Said with "used to", which stays true whatever comes later.
    pub historical: bool,
    pub reason: &'static str,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Value {
    /// The words of its noun phrase.
    pub words: Words,
    /// Those and every later word of the predicate.
    pub detail: Words,
    /// Words that only say how it is enjoyed or held: "films", "reading", "subscription".
    pub media: Words,
    /// Words that only qualify the next one: "car" in "car seat".
    pub modifiers: Words,
    pub head: Option<Word>,
    pub kind: Option<Word>,
    /// "my old phone", which is not the present one.
    pub former: bool,
    /// It is one of a list.
    pub partial: bool,
}

impl Value {
    pub fn of(words: Words) -> Value {
        let head = words.iter().next_back();
        Value { detail: words.clone(), head, words, ..Value::default() }
    }

    /// The words that pick the thing out.
    pub fn distinctive(&self) -> Words {
        let words = self.words.without(&self.media);
        if words.is_empty() { self.words.clone() } else { words }
    }
}

impl Assertion {
    /// The same assertion with `entity` as its topic.
    pub fn about(self, entity: &Entity) -> Assertion {
        let head = entity.words.iter().find(|&word| word == crate::lexicon::LEXICON.attribute(entity.head.stem));
        let head = head.or(entity.words.iter().next_back()).unwrap_or_default();
        Assertion { topic: entity.words.clone(), head, owner: entity.owner.clone(), aspect: entity.aspect, ..self }
    }
}
