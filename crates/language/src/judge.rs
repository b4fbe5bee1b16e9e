//! Decides how a newer claim bears on an older one. It updates only when both cannot be true now.

use chrono::TimeDelta;

use crate::Verdict;
use crate::assertion::{Assertion, Shape, facet, family};
use crate::claim::Claim;
use crate::conflict::conflict;
use crate::guard::both_stand;
use crate::lexicon::*;
use crate::matter::settles;
use crate::revision::revises;
use crate::tally::recounts;
use crate::word::Words;

/// An event this long before the older statement is history, which that statement already took into account.
const HISTORY: TimeDelta = TimeDelta::days(330);

/// Beyond this many words a statement has more in it than the analyser can account for.
const PLAIN_WORDS: usize = 9;
const SHORT_WORDS: usize = 5;

/// Pure and deterministic. Claims whose keys do not meet are unrelated.
pub fn judge(older: &Claim, newer: &Claim) -> Verdict {
    if !older.keys.meet(&newer.keys) {
        return Verdict::Unrelated;
    }
    if repeats(older, newer) {
        return Verdict::Duplicate;
    }
    if let Some(reason) = updates(older, newer) {
        return Verdict::Updates { reason: reason.to_owned() };
    }
    if extends(older, newer) { Verdict::Extends } else { Verdict::Unrelated }
}

fn repeats(older: &Claim, newer: &Claim) -> bool {
    if older.signature == newer.signature {
        return older.period == newer.period;
    }
    // "Dana is my manager" after "My manager is Dana", or "I work at Acme" after "I work at Acme as a nurse".
    let restated = |new: &Assertion| {
        older.assertions.iter().any(|old| {
            old.shape == new.shape
                && old.primary
                && old.facet == new.facet
                && old.holds == new.holds
                && old.topic.same(&new.topic)
                && old.value.words.same(&new.value.words)
                && old.context.same(&new.context)
        })
    };
    let mut slots = newer.assertions.iter().filter(|assertion| assertion.shape == Shape::Slot).peekable();
    let nothing_added = newer.words.within(&older.words)
        && newer.words.len() + 1 > older.words.len()
        && newer.happened == older.happened
        && newer.period == older.period;
    nothing_added
        && slots.peek().is_some()
        && slots.all(restated)
        && !newer.words.has(crate::word::Word::ascii("partner"))
}

fn updates(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let history = newer.distant || newer.period.is_some_and(|period| period.end < older.said_at - HISTORY);
    if newer.happened && history && !newer.marker || both_stand(older, newer) {
        return None;
    }
    // Rows of a list and steps of a story follow one another without replacing each other.
    let sequence = older.labelled && newer.labelled
        || !newer.personal && newer.happened && !newer.moved && older.words.len().max(newer.words.len()) > SHORT_WORDS;
    let described = !newer.personal && !newer.change && older.words.len().max(newer.words.len()) > SHORT_WORDS + 1;
    if (sequence || described) && older.said_at == newer.said_at && !newer.marker {
        return None;
    }
    let plain = newer.marker || older.words.len().max(newer.words.len()) <= PLAIN_WORDS;
    let retold = older.happened
        && newer.happened
        && older.verb == newer.verb
        && newer.words.shared(&older.words) * 3 > older.words.len() * 2;
    let mut pairs = newer.assertions.iter().flat_map(|new| older.assertions.iter().map(move |old| (old, new)));
    let found = pairs.find_map(|(old, new)| {
        conflict((older, old), (newer, new)).filter(|_| {
            old.primary
                && (plain || is_sure(older, old, newer, new))
                && !(retold && new.shape == Shape::Tie)
                && !(old.by_role && new.by_role)
                && (!old.as_us || newer.about_us)
                && (!new.as_us || older.about_us)
                && !reaffirms(newer, old)
        })
    });
    found
        .or_else(|| withdraws_taste(older, newer))
        .or_else(|| corrects(older, newer))
        .or_else(|| plain.then(|| moves_on(older, newer).or_else(|| revises(older, newer))).flatten())
        .or_else(|| recounts(older, newer))
        .or_else(|| settles(older, newer))
}

/// The conflicts that are trusted even between long statements.
fn is_sure(older: &Claim, old: &Assertion, newer: &Claim, new: &Assertion) -> bool {
    let personal = older.personal && newer.personal;
    match new.shape {
        _ if [family::LIKE, family::PREFER].contains(&old.facet) => true,
        Shape::Tie => {
            let whole = old.value.distinctive().same(&new.value.distinctive()) && old.value.detail.len() <= 4;
            let named_in_full = old.shape == Shape::Slot || whole && new.primary;
            !new.holds
                && new.change
                && named_in_full
                && newer.words.len() <= 2 * PLAIN_WORDS
                && (personal || older.said_at != newer.said_at)
        }
        _ => {
            personal
                || new.change
                || older.said_at != newer.said_at && newer.words.len().max(older.words.len()) <= 2 * PLAIN_WORDS
        }
    }
}

/// Whether the newer claim itself says that the old value still holds.
fn reaffirms(newer: &Claim, old: &Assertion) -> bool {
    let replaced = newer.assertions.iter().any(|other| other.facet == family::OUTGOING);
    newer.assertions.iter().any(|new| {
        // "I replaced milk with oat milk" leaves "I drink oat milk" alone.
        let incoming = new.shape == Shape::Tie
            && old.shape == Shape::Tie
            && new.holds
            && old.holds
            && new.value.words.len() > 1
            && new.value.words.within(&old.value.detail)
            && newer
                .assertions
                .iter()
                .any(|gone| gone.facet == family::OUTGOING && gone.value.words.within(&new.value.words));
        incoming
            || new.shape == old.shape
                && new.facet == old.facet
                && new.holds == old.holds
                && new.topic.same(&old.topic)
                && !old.value.words.is_empty()
                && new.value.detail.same(&old.value.detail)
                && new.context.same(&old.context)
                && !(new.shape == Shape::Tie && replaced)
    })
}

/// A taste is often told at length ("I read Dune and loved it"), and withdrawn by naming its object alone.
fn withdraws_taste(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let likes = || {
        older
            .assertions
            .iter()
            .filter(|old| old.shape == Shape::Tie && [family::LIKE, family::PREFER].contains(&old.facet))
    };
    let withdrawn = |new: &Assertion| {
        let named = new.value.distinctive();
        let ends =
            new.shape == Shape::Tie && !new.holds && new.fresh && [family::LIKE, family::PREFER].contains(&new.facet);
        let shared = named.shared(&older.words);
        let covered = shared == named.len() || shared >= 2 && shared * 2 > named.len();
        let spared = likes().any(|old| {
            old.value.partial
                && !new.value.partial
                && old.value.detail.len() <= 4
                && named.shared(&old.value.detail) > 0
                || named.iter().next_back().is_some_and(|last| old.value.modifiers.has(last))
                || crate::conflict::media_differ(&old.value, &new.value)
        });
        ends && !named.is_empty()
            && !named.within(&new.value.media)
            && covered
            && !spared
            && (older.title.is_empty() || named.shared(&older.title) > 0)
            && new.topic.same(&older.subject)
    };
    (older.taste && likes().all(|old| old.holds) && newer.assertions.iter().any(withdrawn))
        .then_some("the taste was withdrawn")
}

/// The same statement with words of change and one step of a scale different: "in the third division", "in the fourth".
fn moves_on(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let verbs = [older.verb, newer.verb];
    let left = |a: &Claim, b: &Claim| -> Words {
        a.words
            .without(&b.words)
            .iter()
            .filter(|&word| !verbs.contains(&Some(word)) && !LEXICON.class(word).meets(PARTICLE))
            .collect()
    };
    let (gone, come) = (left(older, newer), left(newer, older));
    let (old, new) = (gone.iter().next()?, come.iter().next()?);
    let alike = older.grades.has(old) && newer.grades.has(new) || LEXICON.opposed(old, new);
    let shared =
        older.words.without(&older.subject).iter().any(|word| newer.words.has(word) && !verbs.contains(&Some(word)));
    let moved = newer.verb.is_some_and(|verb| LEXICON.class(verb).meets(CHANGING)) && newer.moved;
    let plainly = |claim: &Claim| {
        !claim.taste
            && claim
                .assertions
                .iter()
                .all(|assertion| assertion.holds && !assertion.additive && assertion.facet != family::INTEND)
    };
    let stands = older.assertions.iter().any(|assertion| assertion.primary);
    let continues = moved
        || newer.change
            && older.verb == newer.verb
            && !newer.happened
            && newer.verb != Some(family::HAVE)
            && !newer.assertions.is_empty();
    (gone.len() == 1
        && come.len() == 1
        && alike
        && shared
        && stands
        && continues
        && older.subject.same(&newer.subject)
        && plainly(older)
        && plainly(newer))
    .then_some("it has moved to another level")
}

/// A marker declares a conflict, so a close enough statement about the same thing is replaced.
fn corrects(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let unparsed = older.subject.is_empty() || newer.subject.is_empty();
    if !newer.marker
        || !(unparsed || older.subject.same(&newer.subject))
        || older.words.within(&newer.words)
            && older.assertions.iter().all(|old| old.holds) == newer.assertions.iter().all(|new| new.holds)
            && older.words.len() < newer.words.len()
    {
        return None;
    }
    let attributes = |claim: &Claim| {
        claim
            .assertions
            .iter()
            .filter(|assertion| assertion.shape != Shape::Tie && assertion.facet != facet::STATE)
            .count()
    };
    let kind = |claim: &Claim| claim.assertions.iter().find_map(|assertion| assertion.value.kind);
    let (old, new) = (older.words.without(&older.subject), newer.words.without(&newer.subject));
    let shared = old.iter().filter(|&word| new.has(word) && !LEXICON.class(word).meets(TIME | LIGHT)).count();
    let close = shared > 0 && shared * 2 >= old.len().min(new.len()) && shared * 3 >= old.len();
    let same_predicate = !older.about_person
        && !unparsed
        && older.verb == newer.verb
        && (attributes(older) == 0) == (attributes(newer) == 0);
    // Where both name an attribute, the rules for attributes have already had their say.
    let settled = attributes(older) > 0 && attributes(newer) > 0
        || kind(older).zip(kind(newer)).is_some_and(|(a, b)| a != b) && shared < 2;
    ((close || same_predicate) && !settled).then_some("it was marked as a correction")
}

fn extends(older: &Claim, newer: &Claim) -> bool {
    let same_subject = !older.subject.is_empty() && older.subject.same(&newer.subject);
    let verbs = [older.verb, newer.verb];
    let shares = older.words.without(&older.subject).iter().any(|word| {
        newer.words.has(word)
            && !verbs.contains(&Some(word))
            && !LEXICON.class(word).meets(TIME | MEDIUM | NUMBER | SELECTOR)
    });
    let work = older.assertions.iter().any(Assertion::is_about_work) && newer.is_about_work();
    let about_it = !newer.about_person && !newer.subject.is_empty() && newer.subject.within(&older.words);
    same_subject && (shares || work) || about_it
}
