//! Noun phrases: who or what a clause is about.

use std::ops::Range;

use crate::lexicon::*;
use crate::token::{Token, tokenize};
use crate::word::{Word, Words};

pub(crate) const USER: Word = Word::ascii("user");
pub(crate) const PLACE: Word = Word::ascii("place");
pub(crate) const NAME: Word = Word::ascii("name");

/// Whom the pronouns of a clause stand for.
#[derive(Clone)]
pub(crate) struct Referents {
    pub speaker: Words,
    /// The subject most recently named, for "his", "her", "its" and "their".
    pub subject: Words,
}

impl Referents {
    pub fn new(speaker: &str) -> Referents {
        let tokens = tokenize(speaker, 0..speaker.floor_char_boundary(200));
        let words = tokens.iter().filter(|token| !token.has(TITLE | PUNCTUATION)).map(|token| as_name(token, true));
        let speaker: Words = words.collect();
        Referents { subject: speaker.clone(), speaker }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Entity {
    pub range: Range<usize>,
    /// Its words with those of its owner: {sarah, favorite, color}.
    pub words: Words,
    /// Whose it is; the user, where nobody is named. A person is their own owner.
    pub owner: Words,
    /// For "my sister Jo", whose words are {jo}: {sister}.
    pub role: Option<Words>,
    pub head: Token,
    /// The head noun, where it only says which side of the rest is meant: a price, a date, a name, a location.
    pub aspect: Option<Word>,
    pub is_speaker: bool,
    pub is_person: bool,
    /// It has "the" or an owner.
    pub is_definite: bool,
    /// There is no telling which one is meant: "a friend", "my other car", "my old job".
    pub is_vague: bool,
    /// It holds one value at a time: "my email", "the default branch".
    pub is_attribute: bool,
    pub is_new: bool,
}

/// The user owns whatever has no other owner, so "my car" and "the car" are one topic.
pub(crate) fn topic(words: Words) -> Words {
    if words.len() > 1 && words.has(USER) { words.iter().filter(|&word| word != USER).collect() } else { words }
}

/// A name keeps its final s, so that Luca is not Lucas.
fn as_name(token: &Token, alone: bool) -> Word {
    let unknown = LEXICON.get(token.lemma).is_none() && token.stem != USER;
    if alone && unknown || token.stem == USER && token.plural { token.word } else { LEXICON.attribute(token.stem) }
}

/// Where the noun phrase that starts at `range.start` ends. It takes in "of …", but no other preposition.
pub(crate) fn phrase_end(tokens: &[Token], range: Range<usize>) -> usize {
    let mut seen_noun = false;
    for at in range.clone() {
        let token = &tokens[at];
        let next = tokens[at + 1..range.end].first();
        let adverbial = token.has(TIME | TEMPORARY | DISTANT)
            && (!token.name || token.has(WEEKDAY))
            && !token.quoted
            && !tokens[at.saturating_sub(1)].has(NUMBER)
            && (token.is_any(["last", "next"]) || next.is_none_or(|next| !next.is_content()));
        let starts_another = token.has(DETERMINER | POSSESSIVE | PRONOUN) && !tokens[at.saturating_sub(1)].is("of");
        let stops = token.has(PREPOSITION | COORDINATOR | SUBORDINATOR | RELATIVE | CAUSE | FREQUENCY)
            && !token.is_any(["of", "&"])
            && (seen_noun || !token.has(DETERMINER))
            || at == range.start + 1 && token.has(ADVERB) && tokens[range.start].form == Form::Gerund
            || token.has(PUNCTUATION) && !token.quoted
            || token.is_auxiliary();
        if stops || seen_noun && (adverbial || starts_another || token.has(ADVERB) || token.is_any(["called", "named"]))
        {
            return at;
        }
        let governs = at == range.start
            && (token.form == Form::Gerund || token.form == Form::Base && at > 0 && tokens[at - 1].is("to"));
        seen_noun |= token.is_content() && !token.has(ADJECTIVE | CURRENT | SELECTOR) && !governs
            || token.has(PRONOUN) && !token.has(POSSESSIVE);
    }
    range.end
}

/// The index of the noun that the phrase is built on: the last before any preposition.
pub(crate) fn head_of(tokens: &[Token], range: Range<usize>) -> Option<usize> {
    let end = range
        .clone()
        .skip(1)
        .find(|&at| tokens[at].has(PREPOSITION | RELATIVE | SUBJECT) || tokens[at].is_any([",", "("]));
    let nouns = || (range.start..end.unwrap_or(range.end)).rev().filter(|&at| tokens[at].is_content());
    nouns().find(|&at| !tokens[at].has(NUMBER)).or_else(|| nouns().next())
}

impl Entity {
    pub fn speaker(referents: &Referents) -> Entity {
        let words = referents.speaker.clone();
        Entity { owner: words.clone(), words, is_speaker: true, is_person: true, ..Entity::default() }
    }

    pub fn read(tokens: &[Token], range: Range<usize>, referents: &Referents) -> Entity {
        let phrase = &tokens[range.clone()];
        let Some(head) = head_of(tokens, range.clone()) else {
            let is_speaker = phrase.iter().any(|token| token.has(SPEAKER) && !token.has(POSSESSIVE));
            return if is_speaker {
                Entity { range, ..Entity::speaker(referents) }
            } else {
                Entity { range, is_vague: true, ..Entity::default() }
            };
        };
        let mut entity = Entity { range: range.clone(), head: tokens[head].clone(), ..Entity::default() };
        let is_bare = !phrase[0].has(DETERMINER | POSSESSIVE);
        let mut words = Words::default();
        for at in range.clone() {
            let token = &tokens[at];
            let owns = tokens.get(at + 1).is_some_and(|next| next.has(GENITIVE));
            if token.is_any([",", "("]) && at > head {
                break;
            } else if token.has(POSSESSIVE) || token.has(SPEAKER) {
                let owner = if token.has(SPEAKER) { &referents.speaker } else { &referents.subject };
                entity.is_vague |= token.has(ADDRESSEE);
                entity.owner = owner.clone();
                words = words.with(owner);
            } else if token.has(GENITIVE) {
                entity.owner = topic(words.clone());
            } else if token.has(CURRENT | CHANGE) && at != head {
                entity.is_new |= !token.is_any(["own", "all_time", "absolute", "latest", "official", "actual"]);
            } else if token.is_content()
                && (!token.has(TITLE) || at == head)
                && !(token.has(DIMENSION) && at != head && tokens[head].has(DIMENSION))
            {
                entity.is_vague |= token.has(FORMER) && at != head
                    || token.is_any(["other", "one"])
                    || token.is_any(["first", "second", "next"]) && tokens[head].has(VAGUE | SEVERAL);
                entity.is_attribute |= token.has(SELECTOR);
                let word = as_name(token, is_bare && (owns || range.len() == 1) || token.name);
                // My manager's manager is not my manager.
                words.add(if words.has(word) && word != USER { word.then(word) } else { word });
            }
        }
        let counted = phrase[0].has(INDEFINITE)
            || phrase[0].has(DETERMINER)
                && !phrase[0].is_any(["the", "all"])
                && !(phrase[0].is("this") && phrase.get(1).is_some_and(|next| next.has(TIME)))
            || phrase[0].is("one");
        entity.is_vague |= counted;
        entity.is_definite = !counted && (!is_bare || !entity.owner.is_empty());
        entity.is_attribute |= entity.head.has(ATTRIBUTE);
        entity.is_person = entity.head.has(PERSON)
            || is_bare
                && !entity.is_definite
                && !entity.is_attribute
                && !entity.head.has(OCCASION | DIMENSION)
                && !phrase.iter().any(|token| token.has(NUMBER));
        // "My title" is my occupation; "the title" is not.
        if entity.owner.is_empty() && words.len() == 1 && words.has(Word::ascii("occupation")) {
            words = [entity.head.stem].into_iter().collect();
        }
        if !entity.owner.is_empty() && entity.head.is("number") && words.without(&entity.owner).len() == 1 {
            words = entity.owner.iter().chain([Word::ascii("phonenumber")]).collect();
            (entity.head.stem, entity.head.class) = (Word::ascii("phonenumber"), ATTRIBUTE);
        }
        entity.words = topic(words);
        entity.read_apposition(tokens, head);
        entity.is_vague |= entity.role.is_none() && entity.head.of_kind("acquaintance") && !entity.is_attribute;
        entity.is_speaker = entity.words.same(&referents.speaker);
        if entity.owner.is_empty() {
            entity.owner = if entity.is_person && !entity.is_definite {
                entity.words.clone()
            } else {
                [USER].into_iter().collect()
            };
        }
        entity.read_aspect();
        entity
    }

    /// "my sister Jo", "my cat, Luna,": the name is who it is.
    fn read_apposition(&mut self, tokens: &[Token], head: usize) {
        let Some(noun) = self.range.clone().rfind(|&at| tokens[at].has(PERSON) && at <= head && !tokens[at].name)
        else {
            return;
        };
        let rest = &tokens[noun + 1..self.range.end];
        let is_name = |token: &Token| {
            token.name
                || token.has(TITLE)
                || token.class == Class::default()
                    && token.form == Form::None
                    && token.kind.is_none()
                    && !token.plural
                    && !tokens[self.range.start].is("the")
                    && !tokens.iter().skip(1).any(|token| token.capital && !token.means("user"))
        };
        let name: Words = rest
            .iter()
            .filter(|token| token.is_content() && !token.has(TITLE))
            .map(|token| as_name(token, true))
            .collect();
        if self.is_definite
            && !name.is_empty()
            && name.len() <= 2
            && rest.iter().all(|token| is_name(token) || token.is(","))
        {
            let named: Words = rest.iter().flat_map(|token| [as_name(token, true), as_name(token, false)]).collect();
            self.role = Some(self.words.without(&named));
            (self.owner, self.words) = (name.clone(), name);
            (self.is_person, self.is_definite, self.is_attribute, self.is_vague) = (true, false, false, false);
        }
    }

    fn read_aspect(&mut self) {
        let aspect = LEXICON.attribute(self.head.stem);
        let rest: Words = self.words.iter().filter(|&word| word != aspect).collect();
        let of_a_person =
            [NAME, PLACE].contains(&aspect) || ["age", "weight", "height"].iter().any(|noun| self.head.means(noun));
        let selected = rest.iter().all(|word| LEXICON.class(word).meets(SELECTOR) || self.owner.has(word))
            && rest.iter().any(|word| LEXICON.class(word).meets(SELECTOR) && word != Word::ascii("best"));
        if (of_a_person || self.head.has(DIMENSION))
            && !selected
            && self.role.is_none()
            && (!rest.is_empty() || of_a_person && self.is_definite)
        {
            self.aspect = Some(aspect);
            self.words = if rest.is_empty() { self.owner.clone() } else { rest };
        }
    }
}
