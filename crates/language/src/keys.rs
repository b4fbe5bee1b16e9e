//! The keys by which claims find each other. Two claims are judged only if one seeks a key that the other offers.

use crate::assertion::{Assertion, Shape, facet, family};
use crate::claim::Claim;
use crate::entity::topic;
use crate::lexicon::*;
use crate::revision::{revising, standing};
use crate::word::{Word, Words};

/// Bounds the index rows of a rambling memory.
const MAX_KEYS: usize = 9;
const OUTLINE_KEYS: usize = 3;
const OUTLINE_KEY: Word = Word::ascii("#outline");
const TALLY_KEY: Word = Word::ascii("#tally");
const WORK_KEY: Word = Word::ascii("#work");

#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    pub offers: Words,
    pub seeks: Words,
}

/// The key for a word as said of `subject`.
fn key(subject: &Words, word: Word) -> Word {
    topic(subject.iter().chain([word]).collect()).digest()
}

fn word_key(word: Word) -> Word {
    key(&Words::default(), word)
}

impl Keys {
    pub fn of(claim: &Claim) -> Keys {
        let mut keys = Keys::default();
        keys.both(claim.signature);
        for assertion in &claim.assertions {
            match assertion.shape {
                Shape::Tie => keys.tie(assertion, claim),
                _ => keys.slot(assertion),
            }
        }
        let own = claim.words.without(&claim.subject);
        let telling = || {
            own.iter().filter(|&word| {
                Some(word) != claim.verb
                    && !LEXICON.class(word).meets(MEDIUM | EVALUATIVE | TIME | LIGHT | NUMBER)
                    && word != family::LIKE
            })
        };
        if claim.taste {
            telling().take(6).for_each(|word| keys.offer(key(&claim.subject, word)));
        }
        if !claim.about_speaker && !claim.subject.is_empty() {
            keys.offer(claim.subject.digest());
        }
        // What a marker can find a statement by.
        let verb = claim.verb.filter(|verb| {
            ![family::LIKE, family::BE, family::HAVE].contains(verb)
                && !claim.taste
                && !LEXICON.class(*verb).meets(LIGHT | INTENT)
        });
        let handles =
            || verb.filter(|_| claim.about_speaker).into_iter().chain(telling()).map(|word| key(&claim.subject, word));
        if claim.about_speaker || claim.subject.is_empty() {
            let plain = claim.assertions.iter().all(|assertion| assertion.shape == Shape::Tie) && !claim.taste;
            handles()
                .take(if claim.assertions.is_empty() { 2 } else { usize::from(plain) })
                .for_each(|key| keys.offer(key));
        }
        if !claim.grades.is_empty() && !claim.taste && (claim.moved || !claim.happened) {
            let scale =
                || telling().filter(|&word| !claim.grades.has(word)).take(1).map(|word| key(&claim.subject, word));
            scale().for_each(|key| if claim.moved || claim.change { keys.both(key) } else { keys.offer(key) });
        }
        if claim.marker {
            keys.seek(claim.subject.digest());
            handles().take(5).for_each(|key| keys.seek(key));
        }
        if claim.about_person && !claim.happened && claim.is_about_work() {
            keys.seek(key(&claim.subject, WORK_KEY));
        }
        for (outline, keys) in [(standing(claim), &mut keys.offers), (revising(claim), &mut keys.seeks)] {
            let handles = outline.into_iter().flat_map(|outline| outline.handles().take(OUTLINE_KEYS));
            handles.for_each(|word| keys.add(OUTLINE_KEY.then(word)));
        }
        if let Some(tally) = &claim.tally {
            let key = key(&claim.subject, TALLY_KEY.then(tally.noun));
            keys.offers.add(key);
            keys.seeks.add(key);
        }
        for matter in &claim.matters {
            if matter.is_open { &mut keys.offers } else { &mut keys.seeks }.add(matter.key());
        }
        keys
    }

    pub fn meet(&self, other: &Keys) -> bool {
        self.seeks.shared(&other.offers) + self.offers.shared(&other.seeks) > 0
    }

    fn offer(&mut self, key: Word) {
        if self.offers.len() < MAX_KEYS {
            self.offers.add(key);
        }
    }

    fn seek(&mut self, key: Word) {
        if self.seeks.len() < MAX_KEYS {
            self.seeks.add(key);
        }
    }

    fn both(&mut self, key: Word) {
        self.offer(key);
        self.seek(key);
    }

    fn slot(&mut self, slot: &Assertion) {
        let whole = if slot.facet == facet::STATE { slot.topic.digest().then(slot.facet) } else { slot.topic.digest() };
        self.seek(whole);
        if slot.primary {
            self.offer(whole);
        }
        // A change may name its topic more briefly than the statement it replaces.
        let parts = slot.topic.without(&slot.owner);
        let parts = parts.iter().rev().filter(|&word| !LEXICON.class(word).meets(SELECTOR)).take(2);
        for part in parts.map(|word| key(&slot.owner, word)) {
            if slot.primary && slot.topic.len() > 1 {
                self.offer(part);
            }
            if slot.change {
                self.seek(part);
            }
        }
        if let Some(unit) = slot.unit.filter(|_| slot.ongoing) {
            self.both(key(&slot.owner, unit.then(slot.facet)));
        }
        if slot.shape == Shape::Slot && slot.primary && slot.holds || slot.facet == facet::DAY {
            for word in slot.value.distinctive().iter().take(2) {
                self.offer(if slot.holder && slot.head != Word::ascii("partner") {
                    word_key(word)
                } else {
                    key(&slot.owner, word)
                });
            }
        }
        if slot.holds && slot.is_about_work() {
            self.offer(key(&slot.owner, WORK_KEY));
        }
    }

    fn tie(&mut self, tie: &Assertion, claim: &Claim) {
        let words = tie.value.distinctive();
        let subject = if tie.facet == family::ROLE { &Words::default() } else { &tie.topic };
        let keys = || words.iter().rev().take(3).map(|word| key(subject, word));
        if !tie.holds {
            keys().for_each(|key| self.seek(key));
            if words.is_empty() {
                self.seek(key(subject, tie.verb));
            } else if tie.facet == family::GONE {
                self.seek(topic(tie.topic.with(&tie.value.words)).digest());
            }
            return;
        }
        if claim.assertions.iter().any(|slot| slot.shape == Shape::Slot && slot.strict && slot.facet != facet::STATE)
            && tie.facet != family::USE
            && tie.context.is_empty()
            && !claim.taste
            && tie.facet != family::BE
        {
            self.offer(key(subject, tie.verb));
            return;
        }
        keys().for_each(|key| self.offer(key));
        if tie.facet == family::PREFER {
            tie.context
                .iter()
                .chain(tie.value.detail.iter().next_back())
                .take(2)
                .for_each(|word| self.offer(key(subject, word)));
        }
        keys().take(1).for_each(|key| self.seek(key));
        let state = tie.value.words.iter().any(|word| LEXICON.is_state(word)).then_some(tie.facet.then(facet::STATE));
        let rivals = [
            tie.value.kind.filter(|_| tie.facet != family::LIKE && tie.facet != family::BE),
            tie.context.iter().next_back(),
            state,
            tie.value.head.is_none().then_some(tie.verb),
        ];
        for rival in rivals.into_iter().flatten().map(|word| key(subject, word)) {
            self.offer(rival);
            if tie.change || tie.facet == family::PREFER {
                self.seek(rival);
            }
        }
    }
}

impl Claim {
    pub(crate) fn is_about_work(&self) -> bool {
        self.words.iter().any(|word| LEXICON.class(word).meets(WORK))
    }
}

impl Assertion {
    pub fn is_about_work(&self) -> bool {
        self.shape == Shape::Slot && ["employer", "occupation"].iter().any(|noun| self.head == Word::ascii(noun))
    }
}
