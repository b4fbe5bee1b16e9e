//! Open matters and what settles them: "I'm waiting for my visa", then "My visa came through".

use std::ops::Range;
use std::sync::LazyLock;

use crate::claim::Claim;
use crate::entity::{Entity, phrase_end};
use crate::frame::{Frames, Match, Sign, Term};
use crate::lexicon::*;
use crate::predicate::{Predicate, tells};
use crate::token::Token;
use crate::verb::Tense;
use crate::word::{Word, Words};

static MATTERS: LazyLock<Frames> = LazyLock::new(|| Frames::parse(include_str!("../lexicon/matters.txt")));

/// The matter of something that is yet to be done, whose thing is the verb with its object.
const DEED: Word = Word::ascii("deed");
const ABILITY: Word = Word::ascii("ability");
const MAX_MATTERS: usize = 6;
const MAX_THING: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct Matter {
    sort: Word,
    party: Words,
    thing: Words,
    pub is_open: bool,
}

impl Matter {
    /// What an open matter and its settlement have in common.
    pub fn key(&self) -> Word {
        self.sort.then(self.party.digest()).then(self.thing.digest())
    }
}

pub(crate) fn settles(older: &Claim, newer: &Claim) -> Option<&'static str> {
    let came_before = newer.period.is_some_and(|period| period.end < older.said_at);
    let settled = |open: &Matter| newer.matters.iter().any(|new| !new.is_open && new.key() == open.key());
    let is_settled = older.matters.iter().any(|old| old.is_open && settled(old));
    (is_settled && older.said_at < newer.said_at && !came_before).then_some("what was pending has been settled")
}

/// `leads` is whether this is the clause that the memory stands or falls with.
pub(crate) fn read(predicate: &Predicate, leads: bool, out: &mut Vec<Matter>) {
    let verb = predicate.verb;
    let recurs = |token: &Token| token.has(FREQUENCY) || token.is_any(["every", "each", "always", "usually", "often"]);
    if verb.unreal || predicate.subject.words.is_empty() {
        return;
    }
    let opens = leads && !verb.ended && !predicate.words().iter().any(recurs);
    let admits = |sign| match sign {
        Sign::State => {
            opens && verb.is_present() && !verb.negated && (verb.tense == Tense::Present || verb.progressive)
        }
        Sign::Denies => opens && verb.is_present() && verb.negated,
        Sign::Ends => verb.happened(),
        Sign::Loose => verb.tense == Tense::Present && predicate.base.holds,
        Sign::Starts => false,
    };
    let found = MATTERS.matches(predicate.tokens, verb.main..predicate.end(), admits);
    let framed = found.iter().filter_map(|found| framed(predicate, found));
    let all = framed.chain(deed(predicate, opens)).chain(ability(predicate, opens));
    out.extend(all.take(MAX_MATTERS.saturating_sub(out.len())));
}

fn framed(predicate: &Predicate, found: &Match) -> Option<Matter> {
    let (frame, subject) = (found.frame, predicate.subject);
    let own = |entity: &Entity| match entity.words.without(&entity.owner) {
        words if words.is_empty() && !entity.is_speaker => (predicate.referents.speaker.clone(), entity.words.clone()),
        words => (entity.owner.clone(), bare(words)),
    };
    let captured = || found.captures.value.clone();
    let (party, thing) = match (frame.topic[0], frame.value) {
        (_, Term::Subject) if subject.is_vague => return None,
        (_, Term::Subject) => own(subject),
        (_, Term::Word(word)) => (subject.words.clone(), [word].into_iter().collect()),
        (Term::Value, _) => own(&predicate.entity(captured()?)),
        _ if frame.facet == ABILITY => (subject.words.clone(), said(predicate, captured()?)),
        _ => (subject.words.clone(), thing(predicate, captured()?)?),
    };
    let is_open = matches!(found.sign, Sign::State | Sign::Denies);
    (!thing.is_empty()).then_some(Matter { sort: frame.facet, party, thing, is_open })
}

/// The noun phrase that starts `range`, unless it is only part of a thing or is meant for someone else.
fn thing(predicate: &Predicate, range: Range<usize>) -> Option<Words> {
    let tokens = predicate.tokens;
    let end = phrase_end(tokens, range.clone());
    let end = (range.start + 1..end).find(|&at| tokens[at].has(NUMBER)).unwrap_or(end);
    let for_another = tokens[end..range.end].first().is_some_and(|next| next.is_any(["for", "and"]))
        && !tokens[end..range.end].iter().any(|token| token.has(NUMBER));
    let denied = tokens[range.start].is_any(["no", "another"]) || tokens[range.start].has(PARTITIVE);
    (!for_another && !denied).then(|| bare(said(predicate, range.start..end)))
}

/// Without the words that only say how things stand with it: "the missing laptop", "the Greece trip".
fn bare(words: Words) -> Words {
    let core: Words =
        words.iter().filter(|&word| !LEXICON.is_state(word) && !LEXICON.class(word).meets(JOURNEY)).collect();
    if core.is_empty() { words } else { core }
}

fn said(predicate: &Predicate, range: Range<usize>) -> Words {
    let is_telling = |token: &&Token| {
        tells(token)
            && !token.is_any(["missing", "lost", "broken"])
            && !token.has(TIME)
            && !predicate.referents.speaker.has(token.word)
    };
    predicate.tokens[range].iter().filter(is_telling).map(|token| LEXICON.attribute(token.stem)).collect()
}

/// "I haven't filed my taxes", "I have to file my taxes" and "I'm going to file my taxes", then "I filed my taxes".
fn deed(predicate: &Predicate, opens: bool) -> Option<Matter> {
    let (tokens, verb, main, end) = (predicate.tokens, predicate.verb, predicate.main(), predicate.end());
    let means_to = (main.has(HAVE) || main.means("promise") || LEXICON.class(main.lemma).meets(INTENT))
        && !main.means("try")
        && tokens[verb.main + 1..end].first_chunk().is_some_and(|[to, next]| to.is("to") && next.form == Form::Base);
    let (at, is_open) = match verb.tense {
        _ if means_to && !verb.negated => (verb.main + 2, true),
        Tense::Future if !verb.negated => (verb.main, true),
        Tense::Perfect if verb.negated => (verb.main, true),
        _ if verb.happened() => (verb.main, false),
        _ => return None,
    };
    let object = at + 1 + tokens[at + 1..end].iter().take_while(|token| token.has(PREPOSITION | PARTICLE)).count();
    let phrase = object..phrase_end(tokens, object..end);
    // "I have to take insulin" is not done with by taking some.
    let is_particular = tokens[phrase.clone()].iter().any(|token| token.name || token.is_place())
        || tokens[phrase.clone()].first().is_some_and(|first| first.has(POSSESSIVE | INDEFINITE) || first.is("the"));
    let named = said(predicate, phrase.clone());
    let rest = said(predicate, phrase.end..end);
    if is_open && (!opens || !rest.is_empty() || !(is_particular || verb.negated))
        || named.is_empty()
        || named.len() > MAX_THING
        || tokens[at].is_auxiliary()
    {
        return None;
    }
    let thing = named.iter().chain([DEED.then(tokens[at].stem)]).collect();
    Some(Matter { sort: DEED, party: predicate.subject.words.clone(), thing, is_open })
}

/// "I can't drive" opens what "I can drive now" and "I've learned to drive" settle.
fn ability(predicate: &Predicate, opens: bool) -> Option<Matter> {
    let verb = predicate.verb;
    let is_able = predicate.tokens[verb.finite].is("can");
    let thing = said(predicate, verb.main..predicate.end());
    ((is_able || verb.begun) && (opens || !verb.negated) && !thing.is_empty()).then(|| Matter {
        sort: ABILITY,
        party: predicate.subject.words.clone(),
        thing,
        is_open: verb.negated,
    })
}
