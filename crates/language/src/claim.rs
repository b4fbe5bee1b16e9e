//! A memory's content, analysed for the judge.

use chrono::{DateTime, Utc};
use memory_time::{Anchor, Bound, Period};

use crate::assertion::{Assertion, Shape, facet, family};
use crate::clause::{Clause, Link, Mood, clauses};
use crate::entity::{Entity, Referents, USER, phrase_end};
use crate::frame::Sign;
use crate::keys::Keys;
use crate::lexicon::*;
use crate::matter::{self, Matter};
use crate::outline::Outline;
use crate::predicate::{Predicate, tells};
use crate::tally::Tally;
use crate::token::{Token, tokenize};
use crate::verb::{Tense, Verb};
use crate::word::{Word, Words};
use crate::{Kind, Options, Relation, marker, reading, relation, signature};

/// Only this many sentences and clauses of a long memory are compared.
const LONGEST_SENTENCES: usize = 4;
const MAX_CLAUSES: usize = 8;

/// What a memory says. It is recomputed from the content whenever it is needed, and never stored.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// Equal for two wordings of the same statement.
    pub(crate) signature: Word,
    pub(crate) words: Words,
    /// Ordinals and codes, which may be steps of a scale.
    pub(crate) grades: Words,
    /// It says that its subject changed to something.
    pub(crate) moved: bool,
    /// The words in quotes.
    pub(crate) title: Words,
    pub(crate) subject: Words,
    pub(crate) about_speaker: bool,
    pub(crate) about_person: bool,
    /// Its subject is "we".
    pub(crate) about_us: bool,
    pub(crate) verb: Option<Word>,
    pub(crate) assertions: Vec<Assertion>,
    pub(crate) said_at: DateTime<Utc>,
    /// The first date it names.
    pub(crate) period: Option<Period>,
    /// It reports something that took place.
    pub(crate) happened: bool,
    /// "years ago", "as a child".
    pub(crate) distant: bool,
    /// It has the form "Label: value", as a row of a list has.
    pub(crate) labelled: bool,
    /// It is about the speaker or something of theirs.
    pub(crate) personal: bool,
    pub(crate) marker: bool,
    pub(crate) change: bool,
    pub(crate) taste: bool,
    /// An event that leaves a lasting state, such as a move.
    pub(crate) lasting: bool,
    pub(crate) passing: bool,
    pub(crate) identity: bool,
    pub(crate) outline: Option<Outline>,
    pub(crate) tally: Option<Tally>,
    pub(crate) matters: Vec<Matter>,
    pub(crate) keys: Keys,
    relations: Vec<Relation>,
    names: Vec<String>,
}

impl Claim {
    /// Keys under which other claims find this one.
    pub fn offers(&self) -> Vec<u64> {
        self.keys.offers.iter().map(|key| key.0).collect()
    }

    /// Keys of the claims that this one may repeat, extend or replace.
    pub fn seeks(&self) -> Vec<u64> {
        self.keys.seeks.iter().map(|key| key.0).collect()
    }

    /// Whether it has words of change: "now", "no longer", "moved".
    pub fn announces_change(&self) -> bool {
        self.change
    }

    pub fn relations(&self) -> Vec<Relation> {
        self.relations.clone()
    }

    /// The named people, places, organisations and things that it mentions, in order.
    pub fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    pub(crate) fn kind(&self) -> Kind {
        match () {
            _ if self.taste => Kind::Preference,
            _ if self.passing && !self.lasting && !self.identity => Kind::Episode,
            _ => Kind::Fact,
        }
    }
}

/// Analyses a memory. In `content`, "I" is `speaker`, or "User" without one.
pub fn analyse(content: &str, speaker: Option<&str>, anchor: Anchor, marker: bool, options: &Options) -> Claim {
    let speaker = crate::speaker_name(speaker);
    let opening = marker::read(content, anchor);
    let mut reader = Reader {
        text: content,
        speaker,
        options,
        referents: Referents::new(speaker),
        claim: Claim { said_at: anchor.at, marker: marker || opening.is_some(), ..Claim::default() },
        clauses_read: 0,
    };
    let start = opening.map_or(0, |opening| opening.length);
    let mut dated = false;
    for (index, span) in memory_text::sentences(&content[start..]).into_iter().enumerate() {
        let mut tokens = tokenize(content, start + span.start..start + span.end);
        drop_resolved_dates(&mut tokens);
        mark_speaker(&mut tokens, &reader.referents.speaker);
        let clauses = clauses(&mut tokens);
        signature::extend(&mut reader.claim, &tokens, &reader.referents.speaker);
        let speaker = &reader.referents.speaker;
        // A memory of several sentences says more than its outline or tally would.
        reader.claim.outline = (index == 0).then(|| Outline::read(content, &tokens, &clauses, speaker)).flatten();
        reader.claim.tally = (index == 0).then(|| Tally::read(&tokens, &clauses, speaker)).flatten();
        if index < LONGEST_SENTENCES {
            dated |= tokens.iter().any(|token| token.has(TIME | TEMPORARY) || token.is_date || token.is_year);
            reader.sentence(&tokens, &clauses);
        }
    }
    let mut claim = reader.claim;
    if dated {
        let mentions = memory_time::mentions(&content[start..], anchor, memory_time::Tense::Unknown);
        let is_day = |period: &Period| period.end - period.start > chrono::TimeDelta::hours(1);
        claim.period = mentions
            .iter()
            .filter(|mention| mention.bound == Bound::Within)
            .find_map(|mention| mention.period.filter(is_day));
    }
    if claim.signature == Word::default() {
        claim.signature = Word::of(content.trim());
    }
    claim.keys = Keys::of(&claim);
    claim
}

/// The speaker's name stands where "I" stood, and opens a clause as surely.
fn mark_speaker(tokens: &mut [Token], speaker: &Words) {
    for at in 0..tokens.len() {
        if speaker.has(tokens[at].word)
            && (tokens[at].capital || at == 0)
            && !tokens[at].has(SPEAKER)
            && !tokens[at].quoted
        {
            let verb = tokens[at + 1..].iter().find(|token| !token.has(ADVERB | NEGATION));
            let acts = verb.is_some_and(|verb| {
                verb.is_auxiliary()
                    || verb.has(TIMELESS)
                    || matches!(verb.form, Form::Third | Form::Past)
                    || verb.plural && verb.class == Class::default() && verb.kind.is_none()
            });
            let alone = speaker.len() == 1 && (at == 0 || !tokens[at - 1].has(DETERMINER | POSSESSIVE));
            tokens[at].make_name();
            if acts && alone {
                tokens[at].class = SUBJECT;
            }
        }
    }
}

/// Removes the bracketed dates that extraction adds, which say nothing new.
fn drop_resolved_dates(tokens: &mut Vec<Token>) {
    while let Some(open) = (1..tokens.len()).find(|&open| {
        let inside = || tokens[open + 1..].iter().take(14).take_while(|token| !token.is(")"));
        tokens[open].is("(")
            && tokens[open - 1].has(TIME | NUMBER | TEMPORARY | DISTANT | ADVERB) | tokens[open - 1].dimension.is_some()
            && inside().any(|token| token.is_year)
            && inside().all(|token| token.has(NUMBER | TIME | PUNCTUATION) || token.is_any(["to", "at", "may"]))
    }) {
        let length = tokens[open..].iter().position(|token| token.is(")")).map_or(1, |close| close + 1);
        tokens.drain(open..open + length);
    }
}

struct Reader<'a> {
    text: &'a str,
    speaker: &'a str,
    options: &'a Options,
    referents: Referents,
    claim: Claim,
    clauses_read: usize,
}

/// The subject and object of the clause before.
#[derive(Default)]
struct Previous {
    subjects: Vec<Entity>,
    object: Option<std::ops::Range<usize>>,
    /// What it reports is claimed too.
    vouches: bool,
}

impl Reader<'_> {
    fn sentence(&mut self, tokens: &[Token], clauses: &[Clause]) {
        relation::names(self.text, tokens, clauses, &mut self.claim.names);
        if clauses.iter().any(|clause| clause.is_conditional(tokens)) {
            return;
        }
        let mut previous = Previous::default();
        let changes = clauses.iter().any(|clause| {
            clause.verb.is_some_and(|verb| verb.happened() && LEXICON.class(tokens[verb.main].lemma).meets(CHANGING))
        });
        for clause in clauses {
            let clause = &labelled(tokens, clause).unwrap_or_else(|| clause.clone());
            let Some(verb) = clause.verb.filter(|_| clause.mood == Mood::Statement && self.clauses_read < MAX_CLAUSES)
            else {
                previous.vouches = clause.mood == Mood::Command;
                continue;
            };
            self.clauses_read += 1;
            let subjects = self.subjects(tokens, clause, &previous);
            let doubted = tokens[clause.range.clone()].iter().any(|token| token.has(DOUBT));
            let claimed = match clause.link {
                Link::Main => true,
                Link::Complement => previous.vouches,
                Link::Relative => clause.body > clause.range.start && clause.subject.start == clause.body,
                Link::Subordinate => clause.subordinator(tokens).is_some_and(|word| {
                    word.is_any([
                        "since",
                        "because",
                        "now_that",
                        "as",
                        "although",
                        "though",
                        "after",
                        "given",
                        "given_that",
                    ])
                }),
            };
            for subject in subjects.iter().filter(|_| claimed && !doubted) {
                if !subject.is_vague
                    && (subject.is_person
                        || !self.referents.subject.same(&self.referents.speaker)
                        || !subject.is_definite)
                {
                    self.referents.subject = subject.words.clone();
                }
                self.clause(tokens, clause, verb, subject, &previous, changes);
            }
            let main = &tokens[verb.main];
            let says = ["say", "tell", "mention", "confirm", "announce", "report", "show"]
                .iter()
                .any(|lemma| main.means(lemma));
            let object = (verb.main + 1..clause.range.end).find(|&at| {
                tells(&tokens[at]) && !tokens[at].has(PARTICLE) && !tokens[at].is("like")
                    || tokens[at].has(DETERMINER | POSSESSIVE) && !tokens[at].has(POINTER)
                    || tokens[at].quoted
            });
            previous = Previous {
                vouches: !verb.negated
                    && !verb.ended
                    && !verb.unreal
                    && (says
                        || subjects.iter().any(|subject| subject.is_speaker)
                            && !(verb.tense == Tense::Past && main.has(PHATIC) | main.means("think"))),
                object: object.map(|start| start..clause.range.end).or(previous.object),
                subjects,
            };
        }
    }

    fn subjects(&self, tokens: &[Token], clause: &Clause, previous: &Previous) -> Vec<Entity> {
        let range = clause.subject.clone();
        let read = |range| Entity::read(tokens, range, &self.referents);
        let object = || previous.object.clone().map(|range| read(range.start..phrase_end(tokens, range)));
        let gives_value = tokens[clause.subject.end..clause.range.end]
            .iter()
            .any(|token| token.code || token.name || token.has(NUMBER | WEEKDAY | CHANGE));
        let others = || previous.subjects.iter().filter(|subject| !subject.is_speaker).cloned();
        match &tokens[range.clone()] {
            [] if previous.subjects.is_empty() => vec![Entity::speaker(&self.referents)],
            [] => previous.subjects.clone(),
            _ if previous.subjects.is_empty() && clause.has_unnamed_agent(tokens) => {
                vec![Entity::speaker(&self.referents)]
            }
            [word] if word.is("there") => {
                vec![Entity { range, owner: [USER].into_iter().collect(), ..Entity::default() }]
            }
            [word] if word.is_any(["he", "she"]) => others()
                .find(|subject| subject.is_person)
                .or_else(|| object().filter(|object| object.head.has(PERSON)))
                .into_iter()
                .collect(),
            [word] if word.is_any(["which", "who"]) && tokens[clause.subject.start - 1].is(",") => {
                object().into_iter().collect()
            }
            [word] if word.is_any(["it", "they"]) => others()
                .next()
                .or_else(|| {
                    object()
                        .filter(|object| (object.is_definite || object.is_new) && gives_value)
                        .map(|object| Entity { is_vague: !object.is_attribute && object.is_vague, ..object })
                })
                .into_iter()
                .collect(),
            phrase => match phrase.iter().position(|token| token.is("and")).map(|at| range.start + at) {
                Some(and) if !tokens[range.start].is("the") && !phrase.iter().any(|token| token.has(PREPOSITION)) => {
                    [read(range.start..and), read(and + 1..range.end)]
                        .into_iter()
                        .filter(|subject| !subject.is_vague)
                        .collect()
                }
                _ => vec![read(range)],
            },
        }
    }

    fn clause(
        &mut self,
        tokens: &[Token],
        clause: &Clause,
        verb: Verb,
        subject: &Entity,
        previous: &Previous,
        changes: bool,
    ) {
        let main = &tokens[verb.main];
        // "The doctor switched me to insulin" is about me.
        let patient = tokens[verb.main + 1..clause.range.end].first_chunk().filter(|[object, next]| {
            (object.is("me") || self.referents.speaker.has(object.word))
                && next.is_any(["to", "from", "on", "off", "onto", "home"])
        });
        let speaker = patient
            .filter(|_| {
                LEXICON.class(main.lemma).meets(CHANGING)
                    || main.means("send")
                    || ["put", "take", "start"].iter().any(|lemma| main.means(lemma))
            })
            .map(|_| Entity::speaker(&self.referents));
        let subject = speaker.as_ref().unwrap_or(subject);
        let mut predicate = Predicate {
            tokens,
            clause: clause.body..clause.range.end,
            subject,
            verb,
            referents: &self.referents,
            antecedent: previous.object.clone(),
            base: Assertion::default(),
        };
        let announced = predicate.announces_change();
        let fresh = announced || verb.begun || predicate.words().iter().any(|token| token.has(RECENT | CHANGE));
        predicate.base = Assertion {
            verb: main.verb(),
            holds: !verb.negated && !verb.ended,
            change: announced || self.claim.marker || changes && verb.is_present(),
            fresh,
            additive: predicate.is_additive(),
            primary: matches!(clause.link, Link::Main | Link::Complement),
            historical: tokens[verb.finite].is("used"),
            ..Assertion::default()
        };
        let (mut assertions, matches) = reading::read(&predicate, self.options);
        assertions.extend(reading::under_other_names(&predicate, self.options));
        if predicate.base.primary {
            matter::read(&predicate, self.claim.verb.is_none(), &mut self.claim.matters);
        }
        relation::read(
            self.text,
            self.speaker,
            &predicate,
            &matches,
            &assertions,
            &mut self.claim.relations,
            &mut self.claim.names,
        );

        let claim = &mut self.claim;
        let event = matches.iter().any(|found| matches!(found.sign, Sign::Starts | Sign::Ends));
        claim.change |=
            announced || verb.begun || !claim.marker && assertions.iter().any(|assertion| assertion.change) || event;
        claim.lasting |= event
            && assertions.iter().any(|assertion| {
                assertion.shape != Shape::Tie
                    || !assertion.holds && assertion.facet == family::ANY
                    || assertion.holds && !assertion.historical
            });
        claim.lasting |= assertions.iter().any(|assertion| assertion.facet == family::OUTGOING);
        if predicate.base.primary {
            let felt =
                ["like", "love", "enjoy", "hate", "dislike", "adore", "prefer"].iter().any(|lemma| main.means(lemma));
            claim.taste |= felt && subject.is_person
                || assertions.iter().any(|assertion| {
                    assertion.shape == Shape::Tie && [family::LIKE, family::PREFER].contains(&assertion.facet)
                });
        }
        if claim.verb.is_some() {
            // A memory is not retired for an afterthought.
            assertions
                .iter_mut()
                .filter(|tie| tie.shape == Shape::Tie && tie.facet != family::LIKE)
                .for_each(|tie| tie.primary = false);
        } else if predicate.base.primary {
            let passive =
                tokens.get(predicate.complement()).filter(|_| main.has(BE) || main.means("get")).unwrap_or(main);
            let occasion = subject.head.has(OCCASION)
                || predicate.words().iter().any(|token| token.has(OCCASION)) && main.has(HAVE);
            let upcoming = predicate.words().iter().any(|token| {
                token.has(TEMPORARY) && token.has(TIME)
                    || token.is_any(["tomorrow", "next"])
                    || token.has(WEEKDAY | MONTH) && !token.plural
            }) && !predicate.words().iter().any(|token| token.is_any(["every", "since"]));
            let changed =
                Some(passive).filter(|word| LEXICON.class(word.lemma).meets(CHANGING) && word.form != Form::None);
            claim.moved = changed.is_some() && verb.happened() && predicate.words().iter().any(|token| token.is("to"));
            (claim.subject, claim.verb) =
                (subject.words.clone(), Some(changed.map_or(predicate.base.verb, |word| word.stem)));
            (claim.about_speaker, claim.about_person) = (subject.is_speaker, subject.is_person);
            claim.about_us = tokens[clause.subject.clone()].iter().any(|token| token.is_any(["we", "others"]));
            claim.happened = verb.happened();
            claim.personal = subject.is_speaker
                || subject.role.is_some()
                || tokens[subject.range.clone()]
                    .iter()
                    .any(|token| token.has(SPEAKER) || self.referents.speaker.has(token.word));
            claim.labelled = main.is(":");
            claim.distant = predicate.words().iter().any(|token| token.has(DISTANT))
                || verb.tense == Tense::Past && tokens.iter().any(|token| token.is("when")) && !announced;
            claim.passing = verb.tense == Tense::Past && !changes
                || upcoming && (verb.progressive || occasion || verb.tense == Tense::Future);
            claim.lasting |= LEXICON.class(passive.lemma).meets(MILESTONE)
                || assertions.iter().any(|assertion| assertion.shape != Shape::Tie && assertion.change && !occasion);
            claim.identity = assertions.iter().any(|assertion| is_identity(assertion, subject))
                || passive.is("born") && subject.is_person;
        }
        claim.assertions.append(&mut assertions);
    }
}

fn is_identity(assertion: &Assertion, subject: &Entity) -> bool {
    let named = assertion.facet == facet::NAME
        && (subject.is_speaker || subject.aspect.is_some() && subject.words.same(&subject.owner));
    let student = assertion.value.words.has(Word::ascii("student"));
    assertion.holds
        && assertion.shape != Shape::Tie
        && (named || LEXICON.class(assertion.head).meets(IDENTITY) && !student)
}

/// "Allergies: peanuts, shellfish" reads as if the colon were "is".
fn labelled(tokens: &[Token], clause: &Clause) -> Option<Clause> {
    let colon = (clause.body + 1..clause.range.end.saturating_sub(1))
        .take(6)
        .find(|&at| tokens[at].is(":") && tokens[at].span.end < tokens[at + 1].span.start)?;
    let plain = tokens[clause.body..colon].iter().all(|token| !token.has(PUNCTUATION)) && clause.range.end - colon <= 8;
    let verb = Some(Verb { finite: colon, main: colon, ..Verb::default() });
    (plain && clause.mood == Mood::Fragment).then(|| Clause {
        mood: Mood::Statement,
        subject: clause.body..colon,
        verb,
        ..clause.clone()
    })
}
