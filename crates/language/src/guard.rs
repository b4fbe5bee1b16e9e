//! Pairs that look like a change and are not, whichever rule would take them for one.

use crate::assertion::{Shape, facet, family};
use crate::claim::Claim;
use crate::lexicon::*;
use crate::outline::{Outline, Part, Place};

pub(crate) fn both_stand(older: &Claim, newer: &Claim) -> bool {
    !newer.marker && (measures_against(older, newer) || at_the_other_end(older, newer) || reaches_further(older, newer))
}

fn has(claim: &Claim, class: Class) -> bool {
    claim.words.iter().any(|word| LEXICON.class(word).meets(class))
}

/// "My goal is 10,000 steps", then "I hit 7,000 steps".
fn measures_against(older: &Claim, newer: &Claim) -> bool {
    let is_measure = |claim: &Claim| claim.assertions.iter().any(|assertion| assertion.shape == Shape::Measure);
    let attained = newer.outline.as_ref().is_some_and(|outline| outline.reaches);
    let names_it = older.subject.iter().any(|word| LEXICON.class(word).meets(BOUND));
    names_it && is_measure(older) && (is_measure(newer) || attained) && !has(newer, BOUND)
}

/// "The train leaves at 9", then "The train arrives at 11 now".
fn at_the_other_end(older: &Claim, newer: &Claim) -> bool {
    let is = |claim: &Claim, class| !claim.happened && claim.verb.is_some_and(|verb| LEXICON.class(verb).meets(class));
    let is_timed = older.assertions.iter().any(|assertion| [facet::CLOCK, facet::DAY].contains(&assertion.facet));
    is_timed && (is(older, OPENING) && is(newer, CLOSING) || is(older, CLOSING) && is(newer, OPENING))
}

/// "It is sold in France", then "It is now sold in Spain".
fn reaches_further(older: &Claim, newer: &Claim) -> bool {
    let (Some(old), Some(new)) = (&older.outline, &newer.outline) else { return false };
    let spreads = |outline: &Outline, part: &Part| match part.place {
        Place::Subject => outline.is_copula() && part.class.meets(RELEASED),
        Place::Verb => part.class.meets(SPREADING) || outline.is_passive && part.class.meets(SHARED),
        Place::Rest => part.class.meets(SPREADING) && part.link.is_none() && !part.modifier,
    };
    let is_outlet = |outline: &Outline, part: &Part| match part.sort {
        Some(facet::DAY) => outline.is_copula() && part.class.meets(WEEKDAY),
        _ => !part.scalar && (part.follows(["in", "on", "at", "to", "into", "across"]) || part.class.meets(SPREADING)),
    };
    let mut come = new.parts.iter().filter(|part| part.place == Place::Rest && !old.has(part)).peekable();
    let on_a_platform = |part: &Part| part.follows(["on"]) && (part.name || part.sort.is_some()) && !part.scalar;
    let goes_on = new.parts.iter().any(|part| {
        spreads(new, part) && old.has(part) && (part.place != Place::Subject || new.parts.iter().any(on_a_platform))
    });
    let is_added = new.verb.is_present()
        && (!new.shifts || LEXICON.class(new.action).meets(SPREADING))
        && !new.excludes
        && !new.verb.negated
        && !new.verb.ended;
    goes_on
        && is_added
        && !old.verb.negated
        && come.peek().is_some()
        && come.all(|part| is_outlet(new, part))
        && newer.assertions.iter().all(|assertion| assertion.facet != family::OUTGOING)
}
