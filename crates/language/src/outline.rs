//! A short statement as a row of typed words, for comparing predicates that no frame knows.

use crate::assertion::facet;
use crate::clause::{Clause, Link, Mood};
use crate::lexicon::*;
use crate::predicate::tells;
use crate::token::Token;
use crate::verb::{Tense, Verb};
use crate::word::{Word, Words};

/// A longer clause says more than a comparison of words can account for.
const MAX_PARTS: usize = 9;
const SUFFIXES: [&str; 11] = ["s", "ship", "ment", "ion", "ance", "ing", "ed", "er", "or", "al", "e"];
const RANKED: Word = Word::ascii("ordinal");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Subject,
    Verb,
    Rest,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub word: Word,
    /// What "collect" and "collection" have in common.
    root: Word,
    pub class: Class,
    pub place: Place,
    /// The preposition that governs it.
    pub link: Option<Word>,
    /// The type of value: a day, a sum of money, a colour, a kind of thing.
    pub sort: Option<Word>,
    /// It is a point on a scale, of which a thing has one.
    pub scalar: bool,
    pub name: bool,
    pub plural: bool,
    /// It only qualifies the next word: "car" in "car seat".
    pub modifier: bool,
}

impl Part {
    pub fn follows<const N: usize>(&self, links: [&str; N]) -> bool {
        links.iter().any(|link| self.link == Some(Word::ascii(link)))
    }

    pub fn link_is(&self, class: Class) -> bool {
        self.link.is_some_and(|link| LEXICON.class(link).meets(class))
    }

    /// Whether one could stand in the other's place.
    pub fn is_like(&self, other: &Part) -> bool {
        match (self.sort, other.sort) {
            (Some(a), Some(b)) => a == b || self.scalar && other.scalar && is_bare_amount(a, b),
            _ => self.name == other.name && !self.scalar && !other.scalar,
        }
    }
}

/// "Went up to 36" may leave its unit unsaid.
fn is_bare_amount(a: Word, b: Word) -> bool {
    let pair = [a, b];
    pair.contains(&facet::NUMBER) && [facet::MONEY, facet::CLOCK].iter().any(|sort| pair.contains(sort))
}

#[derive(Clone, Debug)]
pub(crate) struct Outline {
    pub parts: Vec<Part>,
    pub verb: Verb,
    /// The main verb, or the participle after "be" or "get".
    pub action: Word,
    /// It reports a change that took place: "was cut to".
    pub shifts: bool,
    /// It says how things are, with words of change.
    pub renews: bool,
    /// It reports a level attained: "hit 500 followers".
    pub reaches: bool,
    /// "is out of", "came back from".
    pub exits: bool,
    pub ceased: bool,
    pub is_passive: bool,
    /// It says "instead".
    pub replaces: bool,
    /// It says "instead", or "only" with words of change.
    pub excludes: bool,
    /// Something of the same kind may hold beside it: "knows", "allergic to".
    pub cumulative: bool,
}

impl Outline {
    /// Nothing for a plan, an addition, a passing state or a part of something.
    pub fn read(text: &str, tokens: &[Token], clauses: &[Clause], speaker: &Words) -> Option<Outline> {
        let clause = clauses.first().filter(|clause| clause.link == Link::Main && clause.mood == Mood::Statement)?;
        let verb = clause.verb.filter(|verb| !verb.unreal && verb.tense != Tense::Future)?;
        let stops = |&at: &usize| tokens[at].has(CAUSE | SUBORDINATOR) && !tokens[at].is("until") || tokens[at].is("(");
        let end = (verb.main + 1..clause.range.end).find(stops).unwrap_or(clause.range.end);
        let passive = tokens[verb.main].has(BE) || tokens[verb.main].means("get");
        let participle = participle(&tokens[..end], verb, passive);
        let main = participle.unwrap_or(verb.main);
        let action = LEXICON.class(tokens[main].lemma);
        let said = tokens.get(clause.body..end)?;
        let directed =
            said.windows(2).any(|pair| pair[0].is_any(["up", "down", "forward", "back"]) && pair[1].is("to"));
        let shifts = (action.meets(CHANGING) || directed && action.meets(LIGHT | BE))
            && (verb.happened() || participle.is_some() || directed && passive);
        let reaches = action.meets(REACHING) && verb.happened();
        let exits = (passive || action.meets(LIGHT) && verb.happened())
            && !verb.negated
            && tokens[verb.main + 1..end]
                .windows(2)
                .take(2)
                .any(|pair| pair[0].is("out_of") || pair[0].is_any(["back", "home"]) && pair[1].is("from"));
        let means = action.meets(INTENT | PHATIC) && !(verb.negated && tokens[main].means("need"));
        let hedged = |token: &Token| {
            token.has(DOUBT | CONDITION | DISTANT)
                || token.has(COORDINATOR) && token.span.start > tokens[verb.finite].span.start
                || token.has(ADDITIVE) && !token.has(ORDINAL)
                || token.has(TEMPORARY) && !(verb.happened() && token.has(TIME))
        };
        if said.iter().any(hedged) || means || clauses.iter().any(|c| c.is_conditional(tokens)) {
            return None;
        }
        let mut parts = Vec::new();
        let mut link = None;
        for at in clause.body..end {
            let token = &tokens[at];
            if token.has(PREPOSITION) || at == main || at == clause.subject.start {
                link = Some(token.word).filter(|_| token.has(PREPOSITION));
            }
            if token.is("not") && at > main + 1 {
                link = Some(Word::ascii("instead_of"));
            }
            let place = match at {
                _ if clause.subject.contains(&at) => Place::Subject,
                _ if at == main => Place::Verb,
                _ if (verb.finite..=verb.main).contains(&at) => continue,
                _ => Place::Rest,
            };
            let part = part(text, &tokens[..end], at, place, link);
            let dates =
                verb.happened() && part.sort == Some(facet::DAY) && !part.follows(["to", "until", "for", "from"]);
            if counts(tokens, at) && !dates && !speaker.has(token.word) {
                parts.push(part);
            }
        }
        let cued = tokens[clause.range.clone()].iter().any(|token| {
            token.has(CHANGE)
                || token.is_any([
                    "this_year",
                    "this_term",
                    "this_season",
                    "this_semester",
                    "as_of",
                    "starting",
                    "effective",
                ])
        });
        let cued = cued || said.windows(2).any(|pair| pair[0].is("from") && pair[1].is_any(["next", "tomorrow"]));
        // "I had tea instead" is about one occasion.
        let replaces = said.iter().any(|token| token.is("instead"))
            && (verb.is_present() || !tokens[clause.subject.clone()].iter().any(|token| token.has(SUBJECT)));
        let renewed = tokens[clause.subject.clone()].iter().any(|token| token.is("new"));
        (parts.len() <= MAX_PARTS).then(|| Outline {
            cumulative: tokens[verb.finite..end]
                .iter()
                .any(|token| (token.class | LEXICON.class(token.lemma)).meets(CUMULATIVE))
                || tokens[main].has(HAVE)
                || tokens[main].means("work")
                    && tokens[clause.subject.clone()].first().is_some_and(|first| first.is("the")),
            parts,
            verb,
            action: tokens[main].lemma,
            shifts,
            // "For a while now" says how long, not that anything changed.
            renews: verb.is_present() && !(verb.tense == Tense::Perfect && verb.progressive) && (cued || renewed),
            reaches,
            exits,
            is_passive: passive && participle.is_some(),
            replaces,
            excludes: replaces || cued && said.iter().any(|token| token.is_any(["only", "exclusively", "solely"])),
            ceased: verb.ended || verb.negated && said.iter().any(|token| token.has(CEASED | CHANGE)),
        })
    }

    pub fn is_copula(&self) -> bool {
        LEXICON.class(self.action).meets(BE)
    }

    pub fn has(&self, part: &Part) -> bool {
        self.parts.iter().any(|own| own.word == part.word || own.root == part.root && !own.scalar)
    }

    /// The words to find it by, nouns first.
    pub fn handles(&self) -> impl Iterator<Item = Word> + '_ {
        let telling = |part: &&Part| !part.scalar && !part.class.meets(LIGHT | CHANGING);
        let (verbs, nouns): (Vec<_>, Vec<_>) =
            self.parts.iter().filter(telling).partition(|part| part.place == Place::Verb);
        nouns.into_iter().chain(verbs).map(|part| part.root)
    }
}

/// The verb that carries the meaning in "was cut to" and "had the car repainted".
fn participle(tokens: &[Token], verb: Verb, passive: bool) -> Option<usize> {
    let is_participle = |&at: &usize| {
        let token = &tokens[at];
        !token.name && (matches!(token.form, Form::Past | Form::Participle) || token.has(TIMELESS))
    };
    let mut rest = (verb.main + 1..tokens.len()).filter(|&at| !tokens[at].has(ADVERB | NEGATION));
    let next = rest.next().filter(|at| passive && is_participle(at));
    let causes = verb.happened() && (tokens[verb.main].has(HAVE) || tokens[verb.main].means("get"));
    next.or_else(|| rest.find(|at| causes && is_participle(at) && LEXICON.class(tokens[*at].lemma).meets(CHANGING)))
}

/// Whether a word is part of what is said, rather than of when or how much.
fn counts(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    let unit = token.dimension.is_some()
        && (at > 0 && tokens[at - 1].has(NUMBER) || tokens.get(at + 1).is_some_and(|next| next.has(NUMBER)));
    let time = token.has(TIME) && !token.has(WEEKDAY | MONTH) && !token.name && !LEXICON.is_state(token.word);
    tells(token) && !unit && !time && !token.has(PARTICLE | APPROXIMATE)
}

fn part(text: &str, tokens: &[Token], at: usize, place: Place, link: Option<Word>) -> Part {
    let token = &tokens[at];
    let (before, next) = (at.checked_sub(1).map(|before| &tokens[before]), tokens.get(at + 1));
    let beside_month = before.into_iter().chain(next).any(|word| word.has(MONTH));
    let scale = match () {
        _ if token.has(WEEKDAY | MONTH) || token.is_date || token.is_year => Some(facet::DAY),
        _ if token.has(NUMBER) && beside_month => Some(facet::DAY),
        _ if token.is_clock || token.is_any(["noon", "midnight"]) => Some(facet::CLOCK),
        _ if token.has(ORDINAL) => Some(RANKED),
        _ if token.has(FREQUENCY) => Some(facet::FREQUENCY),
        _ if token.has(NUMBER) => {
            let currency = before.and_then(|before| before.dimension).filter(|&unit| unit == facet::MONEY);
            currency.or(next.and_then(|next| next.dimension)).or(Some(facet::NUMBER))
        }
        _ if token.of_kind("color") => Some(facet::COLOR),
        _ => None,
    };
    let name = scale.is_none() && (token.name || token.code || token.is_place());
    Part {
        word: LEXICON.attribute(token.stem),
        root: if matches!(token.form, Form::Past | Form::Participle) && !text[token.span.clone()].ends_with("ed") {
            token.lemma
        } else {
            root(&text[token.span.clone()])
        },
        class: if place == Place::Verb { token.class | LEXICON.class(token.lemma) } else { token.class },
        place,
        link,
        sort: scale.or(token.is_place().then_some(facet::PLACE)).or(token.kind),
        scalar: scale.is_some(),
        name,
        plural: token.plural,
        modifier: place != Place::Verb
            && next.is_some_and(|next| {
                next.has(GENITIVE)
                    || tells(next)
                        && place == Place::Rest
                        && !next.has(TIME | NUMBER | GENERIC | MEDIUM | ADJECTIVE)
                        && !next.name
            }),
    }
}

fn root(word: &str) -> Word {
    let lower = memory_text::fold(word);
    let strip = |word, suffix| str::strip_suffix(word, suffix).filter(|rest: &&str| rest.len() >= 3).unwrap_or(word);
    Word::of(SUFFIXES.into_iter().fold(lower.as_str(), strip))
}
