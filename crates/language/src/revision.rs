//! Rules that need no knowledge of the predicate: they compare the outlines of two short statements.

use crate::assertion::{Shape, facet, family};
use crate::claim::Claim;
use crate::lexicon::*;
use crate::outline::{Outline, Part, Place};
use crate::word::{Word, Words};

struct Pair<'a> {
    older: &'a Claim,
    newer: &'a Claim,
    old: &'a Outline,
    new: &'a Outline,
}

pub(crate) fn revises(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let (old, new) = (standing(older)?, revising(newer)?);
    let pair = Pair { older, newer, old, new };
    if pair.names_the_outgoing() {
        return Some("it was explicitly replaced");
    }
    // In one breath, two such statements are more often steps of a story.
    if !pair.concerns_the_same() || older.said_at == newer.said_at && !(older.personal && newer.personal) {
        return None;
    }
    match () {
        _ if new.exits && pair.leaves_where_it_was() => Some("it was said to have ended"),
        _ if is_ending(newer, new) => pair.names_what_ended().then_some("it was said to have ended"),
        _ if new.verb.negated => None,
        _ if pair.renames() || pair.rules_out_the_rest() => Some("it was explicitly replaced"),
        _ => (pair.gives_another_value()
            || pair.swaps_one_phrase()
            || pair.takes_another_place()
            || pair.goes_another_way())
        .then_some("its value was said to have changed"),
    }
}

/// The outline of a claim that says how things are.
pub(crate) fn standing(claim: &Claim) -> Option<&Outline> {
    claim.outline.as_ref().filter(|outline| {
        (outline.verb.is_present() || outline.shifts)
            && !outline.verb.negated
            && !outline.exits
            && !claim.taste
            && !is_ending(claim, outline)
    })
}

/// The outline of a claim that says that something changed.
pub(crate) fn revising(claim: &Claim) -> Option<&Outline> {
    claim.outline.as_ref().filter(|outline| {
        let contrasts = outline.parts.iter().any(|part| part.link_is(CONTRAST))
            || claim.assertions.iter().any(|tie| tie.facet == family::OUTGOING);
        (outline.shifts
            || outline.renews
            || outline.replaces
            || outline.reaches
            || outline.exits
            || outline.verb.begun
            || contrasts
            || is_ending(claim, outline))
            && !claim.taste
    })
}

fn is_ending(claim: &Claim, outline: &Outline) -> bool {
    let leaves_group =
        outline.parts.iter().any(|part| part.class.meets(GROUP) && !part.class.meets(OCCASION) || part.follows(["as"]));
    outline.ceased
        || claim.assertions.iter().any(|tie| {
            let family = [family::ANY, family::GONE].contains(&tie.facet) || tie.facet == family::LEAVE && leaves_group;
            tie.shape == Shape::Tie && !tie.holds && tie.primary && family
        })
}

/// The parts of `outline` that `other` lacks.
fn only_in<'a>(outline: &'a Outline, other: &Outline) -> Vec<&'a Part> {
    outline.parts.iter().filter(|part| !other.has(part)).collect()
}

/// Words that name no particular thing.
fn is_idle(part: &Part) -> bool {
    match part.place {
        Place::Verb => part.class.meets(LIGHT | CHANGING) || part.word == family::USE,
        _ => part.class.meets(DIMENSION | GENERIC) && !part.name,
    }
}

/// "class" in "my yoga class".
fn is_session(part: &Part) -> bool {
    part.class.meets(OCCASION) && part.class.meets(MEDIUM | GROUP)
}

impl<'a> Pair<'a> {
    fn same_subject(&self) -> bool {
        !self.older.subject.is_empty() && self.older.subject.same(&self.newer.subject)
    }

    /// One subject, or each subject is the speaker or is mentioned by the other statement.
    fn concerns_the_same(&self) -> bool {
        let mentioned = |claim: &Claim, outline: &Outline, other: &Outline| {
            let subject = || outline.parts.iter().filter(|part| part.place == Place::Subject);
            claim.about_speaker
                || subject().any(|part| other.has(part))
                    && subject().all(|part| other.has(part) || is_idle(part) || is_session(part))
        };
        let two_people = self.older.about_speaker && self.newer.about_speaker;
        let others_own = self.older.about_person && !self.older.about_speaker && self.newer.about_speaker;
        self.same_subject()
            || !two_people
                && !others_own
                && (self.older.personal || self.newer.personal || !is_ending(self.newer, self.new))
                && mentioned(self.older, self.old, self.new)
                && mentioned(self.newer, self.new, self.old)
    }

    /// The words that both have, apart from a person who is the subject of both.
    fn anchors(&self) -> impl Iterator<Item = &Part> {
        let person = self.same_subject() && self.older.about_person;
        self.old.parts.iter().filter(move |part| {
            self.new.has(part)
                && !(person && part.place == Place::Subject)
                && !(part.place == Place::Verb && is_idle(part))
        })
    }

    /// "I collect stamps", then "I gave away my stamp collection".
    fn names_what_ended(&self) -> bool {
        let denies_other_verb = |part: &Part| self.new.ceased && !is_idle(part) && part.word != Word::ascii("need");
        let adds = only_in(self.new, self.old).iter().any(|part| match part.place {
            Place::Verb => denies_other_verb(part),
            _ => !is_idle(part) && (part.modifier || part.class.meets(OCCASION) || !part.class.meets(HOLDING)),
        });
        let left: Vec<_> = only_in(self.old, self.new);
        let left: Vec<_> = left.into_iter().filter(|part| part.place != Place::Verb && !is_idle(part)).collect();
        let named: Vec<_> = self.anchors().filter(|part| part.place != Place::Verb).collect();
        let aside = |part: &&Part| {
            part.modifier
                || part.follows(["of", "about", "from", "near", "by", "behind", "next_to", "for", "to", "like"])
        };
        let of_the_rest = named.iter().any(|part| part.place == Place::Rest)
            || !self.older.about_person
                && self.newer.about_speaker
                && named.iter().any(|part| part.place == Place::Subject)
                && left.is_empty();
        let lasting = self.old.parts.iter().any(|part| part.class.meets(LASTING) && !self.new.has(part));
        !adds
            && !lasting
            && of_the_rest
            && left.len() <= named.len()
            && (left.is_empty() || !named.iter().all(aside))
            && !left.iter().any(|part| part.modifier && part.class.meets(PERSON))
    }

    /// "My arm is in a sling", then "My arm is out of the sling".
    fn leaves_where_it_was(&self) -> bool {
        let inside = |part: &Part| part.follows(["in", "on", "at"]) || self.old.action == Word::ascii("wear");
        let mut left = self.new.parts.iter().filter(|part| part.follows(["out_of", "from"])).peekable();
        let is_there = self.old.is_copula() || self.old.verb.progressive || self.old.action == Word::ascii("wear");
        self.same_subject()
            && is_there
            && left.peek().is_some()
            && left.all(|part| self.old.parts.iter().any(|old| old.word == part.word && inside(old)))
    }

    /// "The project is called Falcon", then "Falcon was renamed Osprey".
    fn renames(&self) -> bool {
        let is = |outline: &Outline, verbs: [&str; 3]| verbs.iter().any(|verb| outline.action == Word::ascii(verb));
        let mut name = self.old.parts.iter().filter(|part| part.place == Place::Rest).peekable();
        is(self.old, ["call", "name", "title"])
            && is(self.new, ["rename", "rebrand", "retitle"])
            && name.peek().is_some()
            && name.all(|old| {
                self.new
                    .parts
                    .iter()
                    .any(|new| new.word == old.word && !new.follows(["to", "as"]) && new.place == Place::Subject)
            })
    }

    /// "I read on paper", then "I only read on my Kobo now" or "I read on my Kobo instead".
    fn rules_out_the_rest(&self) -> bool {
        let telling = |parts: Vec<&'a Part>| -> Vec<&'a Part> {
            parts.into_iter().filter(|part| part.place == Place::Rest && !is_idle(part)).collect()
        };
        let (gone, come) = (telling(only_in(self.old, self.new)), telling(only_in(self.new, self.old)));
        let (Some(old), Some(new)) = (gone.last(), come.last()) else { return false };
        let same_action = self.old.action == self.new.action && !self.old.is_copula();
        let one_phrase = |parts: &[&Part], link| parts.iter().all(|part| part.link == link);
        let is_alike = old.link == new.link && old.scalar == new.scalar && (old.link.is_some() || old.is_like(new));
        self.new.excludes
            && (same_action || !self.older.about_person || self.anchors().any(|part| part.place != Place::Verb))
            && self.anchors().next().is_some()
            && one_phrase(&gone, old.link)
            && one_phrase(&come, new.link)
            && is_alike
            && !self.old.parts.iter().any(|part| part.class.meets(LASTING))
            && !may_nest(&gone, &come)
    }

    /// "I drive to the station", then "I walk to the station now".
    fn goes_another_way(&self) -> bool {
        let moves =
            |parts: Vec<&Part>| matches!(parts[..], [verb] if verb.place == Place::Verb && verb.class.meets(MOTION));
        self.new.renews
            && self.same_subject()
            && self.anchors().any(|part| part.follows(["to"]))
            && moves(only_in(self.old, self.new))
            && moves(only_in(self.new, self.old))
    }

    /// "I park on Elm Street", then "I park in the garage now": the verb itself allows one answer.
    fn takes_another_place(&self) -> bool {
        let (gone, come) = (only_in(self.old, self.new), only_in(self.new, self.old));
        let (Some(&old), Some(&new)) = (gone.last(), come.last()) else { return false };
        let one_phrase = |parts: &[&Part], link| {
            parts.iter().all(|part| part.place == Place::Rest && part.link == link && !part.class.meets(TIME))
        };
        let is_thing = self.old.is_copula() && !self.older.about_person;
        let placed = |part: &Part| part.link_is(LOCATIVE) || is_thing && part.follows(["with"]);
        let is_single = LEXICON.class(self.old.action).meets(SINGLE);
        self.new.renews
            && self.same_subject()
            && self.old.action == self.new.action
            && one_phrase(&gone, old.link)
            && one_phrase(&come, new.link)
            && (is_single && old.link == new.link && !old.follows(["for"])
                || (is_single || is_thing && !self.new.cumulative) && placed(old) && placed(new))
            && !may_nest(&gone, &come)
    }

    /// "Our hotel is the Marriott", then "We booked the Hilton instead of the Marriott".
    fn names_the_outgoing(&self) -> bool {
        let contrasted = self.new.parts.iter().filter(|part| part.link_is(CONTRAST) && part.name).map(|part| part.word);
        let replaced =
            self.newer.assertions.iter().filter(|tie| tie.facet == family::OUTGOING && self.new.verb.happened());
        let outgoing: Words = contrasted.chain(replaced.flat_map(|tie| tie.value.words.iter())).collect();
        let value: Vec<_> = self.old.parts.iter().filter(|part| part.place == Place::Rest).collect();
        let of_a_person = self.old.parts.iter().any(|part| part.place == Place::Subject && part.class.meets(PERSON));
        (self.old.is_copula() || LEXICON.class(self.old.action).meets(HAVE))
            && self.older.personal
            && self.newer.about_speaker
            && !self.older.about_person
            && !of_a_person
            && !value.is_empty()
            && outgoing.same(&value.iter().map(|part| part.word).collect())
            && value.iter().all(|part| part.link.is_none() && !part.scalar && part.sort != Some(facet::PLACE))
    }

    /// "I play tennis on Saturdays", then "Tennis has moved to Sundays": all that is new is a value of the same type.
    fn gives_another_value(&self) -> bool {
        let outgoing = |part: &Part| part.link_is(CONTRAST) || self.new.shifts && part.follows(["from", "by"]);
        let mut come = only_in(self.new, self.old);
        // "My shoe size is 42" names what is measured, so the verb of "I wear size 43 shoes now" does not matter.
        let is_measured =
            |part: &Part| part.place == Place::Subject && part.class.meets(DIMENSION) && self.new.has(part);
        let any_verb = self.new.reaches || self.old.is_copula() && self.old.parts.iter().any(is_measured);
        come.retain(|part| {
            !(is_idle(part)
                || outgoing(part)
                || any_verb && part.place == Place::Verb
                || is_session(part) && part.place == Place::Subject)
        });
        let Some(&first) = come.first() else { return false };
        // Starting to swim on Fridays need not end swimming on Mondays, but a routine has one hour.
        let retimed = self.new.verb.begun && first.sort == Some(facet::CLOCK);
        let earned = first.sort == Some(facet::MONEY) && self.new.action == Word::ascii("earn");
        let attained = self.new.reaches && first.scalar && first.sort != Some(facet::CLOCK) && !earned;
        let is_value = |part: &&Part| {
            let introduced = !self.new.shifts
                || part.follows(["to", "until", "for", "at", "into", "as"])
                || part.sort == Some(facet::COLOR);
            let timed = |part: &Part| [Some(facet::DAY), Some(facet::CLOCK)].contains(&part.sort);
            part.place == Place::Rest
                && introduced
                && (part.scalar || part.name && !self.old.cumulative && !self.new.cumulative)
                && (part.is_like(first) || self.new.shifts && timed(part) && timed(first))
        };
        let kept = |part: &Part| self.new.parts.iter().any(|new| new.word == part.word && !outgoing(new));
        let replaced = |part: &Part| {
            let linked =
                part.scalar || part.link == first.link || self.new.shifts && !part.follows(["with", "by", "of"]);
            part.place == Place::Rest && linked && come.iter().any(|new| new.is_like(part))
        };
        let (gone, left): (Vec<_>, Vec<_>) = self
            .old
            .parts
            .iter()
            .filter(|part| !self.new.has(part) || !kept(part) && (part.scalar || part.name))
            .filter(|part| part.place != Place::Verb && !is_idle(part))
            .partition(|part| replaced(part));
        let narrower = left.iter().any(|part| part.name || part.class.meets(PERSON | SELECTOR));
        let anchored = self.anchors().any(|part| {
            !part.scalar && (first.scalar || part.place == Place::Rest || part.place == Place::Subject && !part.name)
        });
        (self.new.shifts || self.new.renews || retimed || attained && left.is_empty())
            && come.iter().all(is_value)
            && !gone.is_empty()
            && anchored
            && !narrower
            && left.len() <= usize::from(first.scalar)
            && !may_nest(&gone, &come)
    }

    /// "The baby sleeps in a cot", then "The baby sleeps in a bed now": one phrase differs.
    fn swaps_one_phrase(&self) -> bool {
        let (gone, come) = (only_in(self.old, self.new), only_in(self.new, self.old));
        let (Some(&old), Some(&new)) = (gone.last(), come.last()) else { return false };
        let venues = [old, new].iter().all(|part| part.follows(["at"]) && !part.scalar && !part.class.meets(TIME));
        let one_phrase =
            |parts: &[&Part], link| parts.iter().all(|part| part.place == Place::Rest && part.link == link);
        let anchored = self.anchors().any(|part| part.place == Place::Rest);
        let is = self.old.is_copula();
        let placed =
            (is && !self.older.about_person || !is && anchored) && old.link_is(LOCATIVE) && new.link_is(LOCATIVE);
        // A shop ships to any number of places, but by one carrier.
        let by_what_means =
            old.follows(["with", "via", "through", "by"]) && LEXICON.class(self.old.action).meets(SPREADING);
        let is_plural_or_person = |part: &Part| part.plural || part.class.meets(PERSON);
        let framed = match old.link {
            // One can bark at, talk to or think about any number of things.
            Some(_)
                if !(anchored || is || old.name && new.name)
                    && (is_plural_or_person(old) || old.follows(["about"])) =>
            {
                false
            }
            Some(_) => anchored || !(is && self.older.about_person),
            None if is => anchored && old.modifier && new.modifier && !self.older.about_person,
            None => anchored || old.name || old.sort.is_some() && old.sort == new.sort,
        };
        self.new.renews
            && (anchored || !self.old.verb.progressive || old.name)
            && self.same_subject()
            && self.old.action == self.new.action
            && (!self.old.cumulative && !self.new.cumulative || by_what_means)
            && one_phrase(&gone, old.link)
            && one_phrase(&come, new.link)
            && (placed || old.link == new.link && framed)
            && (old.is_like(new) || venues || is && old.follows(["to"]))
            && !may_nest(&gone, &come)
    }
}

/// Chicago is in Illinois.
fn may_nest(gone: &[&Part], come: &[&Part]) -> bool {
    let inside = |a: &Part, b: &Part| LEXICON.regions(a.word).any(|region| region == b.word);
    gone.iter().any(|old| come.iter().any(|new| inside(old, new) || inside(new, old)))
}
