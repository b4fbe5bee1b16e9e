//! What two claims have in common, as far as grammar can be sure of it, and the keys by which they find each other.

use crate::claim::Claim;
use crate::lexicon::*;
use crate::token::tokenize;
use crate::word::{Word, Words};

/// Bounds the index rows of a rambling memory.
const MOST_RELATION_KEYS: usize = 4;

/// What a claim says of an attribute that is declared to hold one value.
struct Declared {
    /// The attribute with its owner.
    topic: Words,
    value: Words,
}

impl Claim {
    /// Two claims that share one are worth judging, however far apart their vectors are.
    pub fn keys(&self, single_valued: &[String]) -> Vec<u64> {
        let relations = self.relations().iter().take(MOST_RELATION_KEYS).map(|relation| {
            let (source, target) = (Word::of(&relation.source), Word::of(&relation.target));
            match relation.relation_type.strip_suffix("_of").filter(|_| !relation.single_valued) {
                Some(role) if role != "member" => target.then(Word::of(role)),
                _ => source.then(if relation.single_valued { Word::of(&relation.relation_type) } else { target }),
            }
        });
        let of_a_thing = self.verb.filter(|_| !self.about_person).map(|verb| self.subject.digest().then(verb));
        let declared = single_valued.iter().filter_map(|phrase| Some(self.declared(phrase)?.topic.digest()));
        [self.signature].into_iter().chain(relations).chain(of_a_thing).chain(declared).map(|key| key.0).collect()
    }

    /// Whether they differ only in person, emphasis, articles or a synonym.
    pub fn repeats(&self, other: &Claim) -> bool {
        self.signature == other.signature
    }

    /// Whether both give a value to one of these attributes or verbs, and the values differ.
    pub fn gives_another_value(&self, older: &Claim, single_valued: &[String]) -> bool {
        let changes = |claim: &Claim| claim.verb.is_some_and(|verb| LEXICON.class(verb).meets(CHANGING));
        let differs = |(old, new): (Declared, Declared)| {
            old.topic.same(&new.topic) && !old.value.within(&new.value) && !new.value.within(&old.value)
        };
        let is_plain =
            |claim: &Claim| claim.verb.is_some_and(|verb| LEXICON.class(verb).meets(BE | HAVE) || !claim.about_person);
        (self.verb == older.verb || changes(self) || changes(older) || is_plain(self) && is_plain(older))
            && single_valued.iter().filter_map(|phrase| older.declared(phrase).zip(self.declared(phrase))).any(differs)
    }

    /// Whether they give homes, employers or the like to two people with different names. An alias may join them later.
    pub fn is_about_another_name(&self, other: &Claim) -> bool {
        let relation = |claim: &Claim| {
            let named = claim
                .relations()
                .iter()
                .find(|relation| relation.single_valued && claim.names().contains(&relation.source));
            named.filter(|_| claim.about_person).map(|relation| relation.relation_type.clone())
        };
        relation(self).is_some()
            && relation(self) == relation(other)
            && self.subject.iter().all(|word| !other.words.has(word))
            && other.subject.iter().all(|word| !self.words.has(word))
    }

    /// Whether they say like things of two members of a series.
    pub fn is_another_of_a_series(&self, other: &Claim) -> bool {
        self.is_numbered
            && other.is_numbered
            && self.verb == other.verb
            && !self.change
            && self.subject.without(&other.subject).len() == 1
    }

    /// Whether both say something of one subject with one verb, as a correction and what it corrects do.
    pub fn is_parallel_to(&self, other: &Claim) -> bool {
        self.verb.is_some() && self.verb == other.verb && self.has_the_subject_of(other)
    }

    pub fn has_the_subject_of(&self, other: &Claim) -> bool {
        self.subject.same(&other.subject)
    }

    /// Whether `other` has all the words that this one tells by.
    pub fn is_within(&self, other: &Claim) -> bool {
        let telling = || {
            self.words.iter().filter(|&word| word != crate::entity::USER && !LEXICON.class(word).meets(LIGHT | VAGUE))
        };
        telling().any(|word| !self.about_person || !self.subject.has(word))
            && telling().all(|word| other.words.has(word))
            && (!self.is_about_speaker() || other.is_about_speaker())
    }

    /// Whether it goes on about something that `older` told of.
    pub fn extends(&self, older: &Claim) -> bool {
        let shares = older.words.without(&older.subject).iter().any(|word| {
            self.words.has(word)
                && ![older.verb, self.verb].contains(&Some(word))
                && !LEXICON.class(word).meets(TIME | MEDIUM | NUMBER | SELECTOR)
        });
        let is_about_work = |claim: &Claim| claim.words.iter().any(|word| LEXICON.class(word).meets(WORK));
        let shares = shares
            || is_about_work(self) && older.relations().iter().any(|job| job.relation_type.starts_with("works_"));
        !self.subject.is_empty()
            && (self.subject.same(&older.subject) && shares || !self.about_person && self.subject.within(&older.words))
    }

    fn declared(&self, phrase: &str) -> Option<Declared> {
        let tokens = tokenize(phrase, 0..phrase.floor_char_boundary(200));
        let name: Words =
            tokens.iter().filter(|token| token.is_content()).map(|token| LEXICON.attribute(token.stem)).collect();
        let topic = self.subject.with(&name).iter().filter(|&word| word != crate::entity::USER).collect();
        let is_value =
            |&word: &Word| !LEXICON.class(word).meets(CHANGING | LIGHT | TIME) && word != crate::entity::USER;
        let value: Words = self.words.without(&topic).iter().filter(is_value).collect();
        (self.affirms && !name.is_empty() && name.within(&self.words) && !value.is_empty())
            .then_some(Declared { topic, value })
    }
}
