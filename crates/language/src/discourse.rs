//! Remembers who and what was mentioned last, so that "she" and "it" can be named where that is safe.

use std::ops::Range;

use crate::clause::{Clause, clauses};
use crate::entity::{Entity, Referents, phrase_end};
use crate::lexicon::*;
use crate::rewrite::{Rewriter, Voice};
use crate::token::{Token, tokenize};

#[derive(Clone, Default)]
pub(crate) struct Discourse {
    /// Everyone in the last clause that named anyone.
    people: Vec<Person>,
    /// What the last clause was about, and whether that is plural.
    thing: Option<(String, bool)>,
}

#[derive(Clone)]
struct Person {
    name: String,
    female: Option<bool>,
    /// A bare name may be a firm's or a product's.
    is_surely_one: bool,
}

impl Discourse {
    /// Who "he", "she", "his" or "her" is, if just one person fits.
    pub fn person(&self, pronoun: &Token) -> Option<&str> {
        let female = pronoun.is_any(["she", "her"]);
        let mut fitting = self.people.iter().filter(|person| person.female.is_none_or(|known| known == female));
        fitting.next().filter(|_| fitting.next().is_none()).map(|person| person.name.as_str())
    }

    pub fn thing(&self, pronoun: &Token) -> Option<&str> {
        self.thing.as_ref().filter(|(_, plural)| *plural != pronoun.is("it")).map(|(name, _)| name.as_str())
    }

    /// Takes note of an earlier message. From that far back, only someone who is surely a person may be meant.
    pub fn overhear(&mut self, text: &str, voice: &Voice) {
        for sentence in memory_text::sentence_spans(text) {
            let mut tokens = tokenize(text, sentence);
            let clauses = if tokens.is_empty() { Vec::new() } else { clauses(&mut tokens) };
            let mut rewriter = Rewriter { text, tokens: &tokens, voice, edits: Vec::new() };
            clauses.iter().for_each(|clause| self.note(&mut rewriter, clause, &Referents::new(voice.i)));
        }
        self.thing = None;
        if !self.people.iter().all(|person| person.is_surely_one) {
            self.people.clear();
        }
    }

    /// Takes note of a clause whose pronouns have been rewritten.
    pub fn note(&mut self, rewriter: &mut Rewriter, clause: &Clause, referents: &Referents) {
        let Some(verb) = clause.verb else { return };
        let tokens = rewriter.tokens;
        let speaker = rewriter.voice.i;
        let mut name = |range: Range<usize>| {
            let words = rewriter.render(range.start + 1..range.end, &[]);
            match &tokens[range.start] {
                first if first.has(SPEAKER) => format!("{speaker}'s {words}"),
                first if first.has(INDEFINITE) || first.is("the") => format!("the {words}"),
                _ => rewriter.render(range, &[]),
            }
        };
        let subject = Entity::read(tokens, clause.subject.clone(), referents);
        let pronoun = tokens[clause.subject.clone()].first().is_none_or(|first| first.has(PRONOUN | RELATIVE));
        let mut people = Vec::new();
        let mut things = Vec::new();
        if !pronoun && !subject.is_speaker && !subject.words.is_empty() {
            if subject.head.has(PERSON) && !subject.head.plural
                || subject.role.is_some()
                || subject.is_person
                    && !subject.head.is_place()
                    && !subject.head.has(ABSTRACT)
                    && subject.head.form != Form::Gerund
            {
                people.push(Person {
                    name: name(clause.subject.clone()),
                    female: gender(&tokens[clause.subject.clone()]),
                    is_surely_one: tokens[clause.range.clone()].iter().any(|token| token.has(PERSON)),
                });
            }
            let possessor = clause
                .subject
                .clone()
                .skip(1)
                .find(|&at| tokens[at].has(GENITIVE))
                .filter(|_| people.is_empty() && !tokens[clause.subject.start].has(DETERMINER | POSSESSIVE));
            people.extend(possessor.map(|end| Person {
                name: name(clause.subject.start..end),
                female: None,
                is_surely_one: false,
            }));
            if !subject.head.has(PERSON) && !subject.is_vague {
                things.push((name(clause.subject.clone()), subject.head.plural && subject.is_definite));
            }
        }
        let about_a_thing = !things.is_empty();
        let mut at = verb.main + 1;
        while at < clause.range.end {
            let end = phrase_end(tokens, at..clause.range.end).max(at + 1);
            let start = at + tokens[at..end].iter().take_while(|token| token.has(ADVERB | NEGATION | PARTICLE)).count();
            let phrase = &tokens[start..end];
            let entity = Entity::read(tokens, start..end, referents);
            let called = tokens[at - 1].is_any(["called", "named"])
                || phrase.first().is_some_and(|first| first.is_any(["called", "named"]));
            let describes_subject = tokens[verb.main].has(BE) && !people.is_empty() && !tokens[at - 1].has(PREPOSITION);
            if entity.words.is_empty()
                || entity.is_speaker
                || entity.head.has(TIME | VAGUE | NUMBER)
                || phrase.iter().any(|token| token.has(ADDRESSEE))
                || describes_subject
            {
            } else if entity.head.has(PERSON) && !entity.head.plural && !tokens[verb.main].has(BE)
                || entity.role.is_some()
            {
                let owned = if phrase[0].has(INDEFINITE)
                    && tokens[verb.main].has(HAVE)
                    && tokens[clause.subject.clone()].iter().all(|token| token.has(SPEAKER))
                {
                    name(start..end).replacen("the", &format!("{speaker}'s"), 1)
                } else {
                    name(start..end)
                };
                people.push(Person { name: owned, female: gender(phrase), is_surely_one: true });
            } else if called {
                if let Some(person) = people.last_mut().filter(|_| entity.head.name) {
                    person.name = name(end - 1..end);
                }
            } else {
                if entity.head.name
                    && !entity.head.is_place()
                    && !entity.is_definite
                    && !entity.is_vague
                    && !entity.head.quoted
                    && !tokens[at - 1].is_any(["in", "at", "to", "from", "on", "for"])
                {
                    people.push(Person { name: name(start..end), female: None, is_surely_one: false });
                }
                let direct = at == verb.main + 1 && !tokens[verb.main].has(BE)
                    || at == verb.main + 2 && tokens[at - 1].has(PREPOSITION) && !tokens[verb.main].has(BE);
                if !about_a_thing && direct && !entity.head.has(ADJECTIVE) && phrase.len() <= 6 {
                    things.push((name(start..end), entity.head.plural));
                }
            }
            at = end;
        }
        if !people.is_empty() {
            let still_there = tokens[clause.subject.clone()].first().is_some_and(|first| first.is_any(["he", "she"]));
            self.people.retain(|_| still_there);
            self.people.truncate(2);
            self.people.append(&mut people);
        }
        if !tokens[clause.subject.clone()].first().is_some_and(|first| first.is_any(["it", "they"]))
            && (!things.is_empty() || !tokens[clause.range.clone()].iter().any(|token| token.has(POINTER)))
        {
            self.thing = things.pop().filter(|_| things.is_empty());
        }
    }
}

fn gender(phrase: &[Token]) -> Option<bool> {
    let noun = phrase.iter().rfind(|token| LEXICON.class(token.stem).meets(FEMALE | MALE))?;
    Some(LEXICON.class(noun.stem).meets(FEMALE))
}
