//! One clause with its subject resolved, and what its words say of it.

use std::ops::Range;

use crate::entity::{Entity, Referents, head_of, phrase_end};
use crate::frame::{FRAMES, Match, Sign, passes};
use crate::lexicon::*;
use crate::token::Token;
use crate::verb::{Tense, Verb};
use crate::word::Word;

/// Words beyond this many after the verb are elaboration.
const MAX_PREDICATE: usize = 32;

pub(crate) struct Predicate<'a> {
    pub tokens: &'a [Token],
    pub clause: Range<usize>,
    pub subject: &'a Entity,
    pub verb: Verb,
    pub referents: &'a Referents,
}

impl Predicate<'_> {
    pub fn main(&self) -> &Token {
        &self.tokens[self.verb.main]
    }

    pub fn words(&self) -> &[Token] {
        &self.tokens[self.clause.clone()]
    }

    /// Where the predicate ends, before any reason or outgoing value.
    pub fn end(&self) -> usize {
        let limit = self.clause.end.min(self.verb.main + MAX_PREDICATE);
        let stops = |&at: &usize| {
            let token = &self.tokens[at];
            let compares = at > self.verb.main + 2
                && token.is_any(["up", "down"])
                && self.tokens.get(at + 1).is_some_and(|next| next.is("from"));
            compares
                || token.has(CAUSE | CONTRAST | SUBORDINATOR) && !token.is("until")
                || token.is("not") && self.tokens[at - 1].is_any([",", "-"])
                || token.is_any([";", "("])
        };
        (self.verb.main + 1..limit).find(stops).unwrap_or(limit)
    }

    /// The first token after the verb that is not an adverb.
    pub fn complement(&self) -> usize {
        let after = self.verb.main + 1;
        after + self.tokens[after..self.end()].iter().take_while(|token| token.has(ADVERB | NEGATION)).count()
    }

    pub fn announces_change(&self) -> bool {
        let new = |at: usize| self.tokens[at].is("new") && self.main().has(BE | HAVE | LIGHT);
        self.verb.ended
            || self.subject.is_new
            || self.clause.clone().any(|at| {
                self.tokens[at].has(CHANGE | CEASED)
                    && !(self.verb.tense == Tense::Perfect && self.tokens[at.saturating_sub(1)].has(TIME))
                    || at > self.verb.main
                        && new(at)
                        && self.tokens[at - 1].has(POSSESSIVE | GENITIVE | DETERMINER)
                        && self.main().has(BE | LIGHT)
            })
    }

    pub fn is_additive(&self) -> bool {
        (self.subject.range.end.max(self.clause.start)..self.end()).any(|at| {
            let token = &self.tokens[at];
            let degree = token.is("too") && self.tokens.get(at + 1).is_some_and(|next| !next.has(PUNCTUATION | CHANGE));
            let counts = token.is_any(["second", "side", "other"])
                && (at == 0 || !self.tokens[at - 1].has(INDEFINITE | POSSESSIVE));
            token.has(ADDITIVE) && !degree && !counts
        })
    }

    /// Whether it is said to hold only for a while. An event "today" is not.
    fn is_temporary(&self, event: bool) -> bool {
        let for_a_while = |at: usize| {
            let after = &self.tokens[at + 1..self.clause.end];
            let length = after
                .iter()
                .take(4)
                .take_while(|token| !token.has(PREPOSITION))
                .any(|token| token.has(TIME) && !token.has(WEEKDAY));
            let season =
                after.iter().take(2).any(|token| token.has(MONTH) || token.is_any(["lent", "ramadan", "holidays"]));
            self.tokens[at].is("for") && (season && self.verb.happened() || length && self.verb.tense != Tense::Perfect)
                || self.tokens[at].is_any(["until", "till"]) && !event
        };
        self.clause
            .clone()
            .any(|at| self.tokens[at].has(TEMPORARY) && !(event && self.tokens[at].has(TIME)) || for_a_while(at))
    }

    pub fn entity(&self, range: Range<usize>) -> Entity {
        let adverbial = |&at: &usize| {
            let token = &self.tokens[at];
            token.has(PUNCTUATION) && !token.quoted
                || token.has(COORDINATOR | RELATIVE | CHANGE | RECENT | CEASED | TEMPORARY)
                || token.is_any(["last", "next", "from", "with", "yesterday"])
                || token.has(PREPOSITION) && self.tokens.get(at + 1).is_some_and(|next| next.has(TIME | NUMBER))
        };
        let end = range.clone().skip(1).find(adverbial).unwrap_or(range.end);
        Entity::read(self.tokens, range.start..end, self.referents)
    }

    pub fn holds(&self) -> bool {
        !self.verb.negated && !self.verb.ended
    }

    /// The frames that it fits, less those that it only holds for a while or that are not about such a subject.
    pub fn frames(&self) -> Vec<Match> {
        let (verb, subject) = (self.verb, self.subject);
        // "I have lived here for years" is still so; "I have lived in Rome" need not be.
        let lasts = self.main().has(BE)
            || self.main().is("got")
            || self.words().iter().any(|token| {
                token.is_any(["for", "since", "always", "never", "liked", "loved", "enjoyed"])
                    || token.has(CHANGE | RECENT)
            });
        let admits = |sign| match sign {
            Sign::Starts | Sign::Ends => verb.happened() || verb.is_present() && !verb.negated && self.main().has(BE),
            _ => verb.is_present() && (verb.tense != Tense::Perfect || verb.progressive || lasts),
        };
        let is_a_person = subject.is_speaker || subject.head.has(PERSON) || subject.role.is_some();
        let mut matches = FRAMES.matches(self.tokens, verb.main..self.end(), admits);
        matches.retain(|Match { frame, sign, captures }| {
            let is_an_amount =
                captures.value.as_ref().is_some_and(|value| self.tokens[value.start].has(NUMBER | WEEKDAY));
            let is_for_a_while =
                subject.is_person && !frame.is_tie && self.is_temporary(matches!(sign, Sign::Starts | Sign::Ends));
            !(is_for_a_while || frame.relation == "located_in" && (is_a_person || is_an_amount))
        });
        matches
    }

    /// "My manager is Dana" and "my favourite colour is green" name a value, as "my manager is tired" does not.
    pub fn gives_identity(&self) -> bool {
        let phrase = self.complement()..phrase_end(self.tokens, self.complement()..self.end());
        let Some(head) = head_of(self.tokens, phrase.clone()).map(|head| &self.tokens[head]) else { return false };
        let first = &self.tokens[phrase.start];
        let is_selected = self.subject.words.iter().any(|word| LEXICON.class(word).meets(SELECTOR));
        let describes =
            matches!(first.form, Form::Past | Form::Participle) || head.has(ADJECTIVE | VAGUE) || first.has(INDEFINITE);
        match () {
            _ if first.has(PREPOSITION | PRONOUN) => false,
            _ if is_selected => first.name || !head.has(EVALUATIVE),
            _ if self.subject.head.has(PERSON) => passes("name", self.tokens, phrase) && (first.name || !describes),
            _ => !first.has(NUMBER) && (first.name || first.code || !describes),
        }
    }

    /// "The office is in Leeds."
    pub fn gives_place(&self) -> bool {
        let (at, end) = (self.complement(), self.end());
        let is_placed = at + 1 < end && self.tokens[at].is_any(["in", "at"]) && self.tokens[at + 1].name;
        is_placed && !self.tokens[at + 1].has(TIME) && !self.subject.is_person && !self.is_temporary(false)
    }
}

/// Whether a word helps to tell one value from another.
pub(crate) fn tells(token: &Token) -> bool {
    let idle = token.has(TITLE | CURRENT | FORMER | VAGUE | TEMPORARY | DISTANT)
        || token.is_any(["yesterday", "tomorrow", "last", "ago", "called", "named", "back"]);
    token.is_content() && (!idle || token.quoted) && token.stem != Word::ascii("user")
}
