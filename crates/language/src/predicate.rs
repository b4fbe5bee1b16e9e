//! One clause with its subject resolved: its cues, and the values in it.

use std::ops::Range;

use crate::assertion::{Assertion, Value};
use crate::entity::{Entity, Referents, head_of, phrase_end};
use crate::lexicon::*;
use crate::token::Token;
use crate::verb::{Tense, Verb};
use crate::word::{Word, Words};

/// Words beyond this many after the verb are elaboration.
const MAX_PREDICATE: usize = 32;

pub(crate) struct Predicate<'a> {
    pub tokens: &'a [Token],
    pub clause: Range<usize>,
    pub subject: &'a Entity,
    pub verb: Verb,
    pub referents: &'a Referents,
    /// The object of the clause before, for "it" and "them".
    pub antecedent: Option<Range<usize>>,
    /// The flags that all its assertions share.
    pub base: Assertion,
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
    pub fn is_temporary(&self, event: bool) -> bool {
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
        let range = self.resolved(range);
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

    fn resolved(&self, range: Range<usize>) -> Range<usize> {
        let points = self.tokens.get(range.start).is_some_and(|first| {
            first.is_any(["it", "them", "him"])
                || first.is_any(["that", "her"]) && phrase_end(self.tokens, range.clone()) == range.start + 1
        });
        self.antecedent.clone().filter(|_| points).unwrap_or(range)
    }

    /// The value whose noun phrase starts at `range.start`.
    pub fn value(&self, range: Range<usize>) -> Value {
        let range = self.resolved(range);
        let tokens = self.tokens;
        let range = range.start..range.clone().find(|&at| starts_date(&tokens[at..range.end])).unwrap_or(range.end);
        let mut end = phrase_end(tokens, range.clone());
        let opens_recipient = |at: usize| tokens[at].is("to") && tokens[..at].last().is_some_and(|noun| noun.plural);
        // "books about public health": a word such as "books" alone says too little.
        while end < range.end
            && !tokens[range.start..end].iter().any(|token| {
                tells(token) && !token.has(MEDIUM | EVALUATIVE) && !LEXICON.class(token.lemma).meets(MEDIUM)
            })
            && !tokens[end].has(COORDINATOR)
            && !opens_recipient(end)
            && (!tokens[end].has(PUNCTUATION) || tokens[end].quoted)
        {
            end = phrase_end(tokens, end + 1..range.end);
        }
        let word = |token: &Token| LEXICON.attribute(token.stem);
        let told = |range: Range<usize>| tokens[range].iter().filter(|token| tells(token));
        let is_medium =
            |token: &&Token| token.has(MEDIUM | EVALUATIVE) || LEXICON.class(token.lemma).meets(MEDIUM) && !token.name;
        let qualifies = |&at: &usize| {
            let next = &tokens[at + 1];
            tells(&tokens[at])
                && tokens[at].form != Form::Gerund
                && tells(next)
                && !next.name
                && !next.code
                && !is_medium(&next)
                && Some(next.stem) != tokens[at].kind
                && (next.kind.is_none() || next.kind != tokens[at].kind)
                && !next.has(TIME | FREQUENCY)
        };
        // In "travel insurance" the first word is what tells it from others.
        let classifies = |at: usize| qualifies(&at) && !tokens[at].has(EVALUATIVE) && tokens[at].kind.is_none();
        let mut value = Value {
            words: told(range.start..end).map(word).collect(),
            detail: told(range.clone()).map(word).collect(),
            media: range
                .clone()
                .filter(|&at| tells(&tokens[at]) && is_medium(&&tokens[at]) && !(at + 1 < end && classifies(at)))
                .map(|at| word(&tokens[at]))
                .collect(),
            modifiers: (range.start..end.saturating_sub(1)).filter(qualifies).map(|at| word(&tokens[at])).collect(),
            head: head_of(tokens, range.start..end).map(|at| word(&tokens[at])),
            kind: None,
            former: tokens[range.start..end].iter().any(|token| token.has(FORMER)),
            partial: tokens[..range.end].get(end).is_some_and(|next| {
                next.is("and") || next.is(",") && tokens[end..range.end].iter().take(5).any(|token| token.is("and"))
            }),
        };
        value.kind =
            told(range.start..end).filter(|token| !value.modifiers.has(word(token))).find_map(|token| token.kind);
        value
    }

    /// The phrases in `range` that limit where a statement holds: "for billing", "at work", "on weekends".
    pub fn context(&self, range: Range<usize>, purposes: bool) -> Words {
        let tokens = self.tokens;
        let mut context = Words::default();
        let fronted = self.clause.start..self.subject.range.start.clamp(self.clause.start, self.verb.finite);
        for at in fronted.clone().chain(range.clone()) {
            let token = &tokens[at];
            if token.has(WEEKDAY) && (token.plural || at > 0 && tokens[at - 1].is("every"))
                || token.of_kind("season") && at > 0 && !tokens[at - 1].is_any(["last", "this"])
            {
                context.add(token.stem);
            } else if purposes && token.is_any(["for", "at", "on", "in", "with", "as", "to"]) {
                let limit = if fronted.contains(&at) { fronted.end } else { range.end };
                let phrase = &tokens[at + 1..phrase_end(tokens, at + 1..limit)];
                if !phrase
                    .iter()
                    .any(|token| token.has(TIME | NUMBER) && !token.is_any(["morning", "evening", "night"]))
                {
                    phrase.iter().filter(|token| tells(token)).for_each(|token| context.add(token.stem));
                }
            }
        }
        context
    }

    /// The subject as a value, such as the holder of a role.
    pub fn subject_value(&self) -> Value {
        let own =
            self.subject.range.start >= self.clause.start && self.subject.role.is_none() && !self.subject.is_speaker;
        let value = self.value(self.subject.range.clone());
        if own && !value.words.is_empty() { value } else { Value::of(self.subject.words.clone()) }
    }
}

/// "last month", "in May", "two years ago".
fn starts_date(tokens: &[Token]) -> bool {
    match tokens {
        [first, second, ..] if first.is_any(["last", "next", "this"]) => second.has(TIME),
        [first, second, ..] if first.is("in") => second.has(MONTH) || second.is_year,
        [first, ..] if first.has(NUMBER | DETERMINER) => {
            tokens.iter().take(3).any(|token| token.is_any(["ago", "years_ago"]))
        }
        _ => false,
    }
}

/// Whether a word helps to tell one value from another.
pub(crate) fn tells(token: &Token) -> bool {
    let idle = token.has(TITLE | CURRENT | FORMER | VAGUE | TEMPORARY | DISTANT)
        || token.is_any(["yesterday", "tomorrow", "last", "ago", "called", "named", "back"]);
    token.is_content() && (!idle || token.quoted) && token.stem != Word::ascii("user")
}
