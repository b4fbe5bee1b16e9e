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
        _ if pair.renames() => Some("it was explicitly replaced"),
        _ => (pair.gives_another_value() || pair.swaps_one_phrase() || pair.goes_another_way())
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

impl Pair<'_> {
    fn same_subject(&self) -> bool {
        !self.older.subject.is_empty() && self.older.subject.same(&self.newer.subject)
    }

    /// One subject, or each subject is the speaker or is mentioned by the other statement.
    fn concerns_the_same(&self) -> bool {
        let mentioned = |claim: &Claim, outline: &Outline, other: &Outline| {
            let subject = || outline.parts.iter().filter(|part| part.place == Place::Subject);
            claim.about_speaker
                || subject().any(|part| other.has(part)) && subject().all(|part| other.has(part) || is_idle(part))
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
            _ => !is_idle(part) && (part.modifier || part.class.meets(OCCASION) || !part.class.meets(MEDIUM)),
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
        come.retain(|part| !(is_idle(part) || outgoing(part) || self.new.reaches && part.place == Place::Verb));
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
        let framed = match old.link {
            Some(_) => anchored || !(is && self.older.about_person),
            None if is => anchored && old.modifier && new.modifier && !self.older.about_person,
            None => anchored || old.name || old.sort.is_some() && old.sort == new.sort,
        };
        self.new.renews
            && (anchored || !self.old.verb.progressive || old.name)
            && self.same_subject()
            && self.old.action == self.new.action
            && !self.old.cumulative
            && !self.new.cumulative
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
