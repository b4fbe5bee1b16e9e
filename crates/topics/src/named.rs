//! Whether a text mentions a name, and not something that only looks like it.

use crate::lexicon::Class;
use crate::words::Word;

const WHOLE: f32 = 0.98;
const SHORTENED: f32 = 0.85;
const UNCAPITALISED: f32 = 0.7;

#[derive(Clone, Debug)]
pub struct Name {
    pub words: Vec<Word>,
    /// The request has it after "in" or "to", so it is nobody's surname.
    pub is_place: bool,
    /// Someone else goes by a part of it, so no part stands for the whole.
    pub has_namesake: bool,
}

impl Name {
    pub fn new(words: Vec<Word>) -> Name {
        Name { words, is_place: false, has_namesake: false }
    }

    /// The name as these texts use it. If Tom Baker is "my dentist" and Tom is "my ex-boyfriend", there are two.
    pub fn among(&self, texts: &[Vec<Word>]) -> Name {
        let roles = |name: &Name| {
            let uses = texts.iter().flat_map(|text| name.whole(text).map(move |at| (text, at)));
            Vec::from_iter(uses.filter_map(|(text, at)| role(text, at, name.words.len())))
        };
        let own = if self.words.len() > 1 { roles(self) } else { Vec::new() };
        let is_another = |other: &Vec<&str>| !own.iter().flatten().any(|word| other.contains(word));
        let has_namesake = !own.is_empty() && roles(&Name::new(self.words[..1].to_vec())).iter().any(is_another);
        Name { has_namesake: has_namesake || self.has_namesake, ..self.clone() }
    }

    /// "Tom Baker", and not "Project Titan": a part of it may well be someone else's.
    pub fn has_parts(&self) -> bool {
        self.own_words().count() > 1
    }

    /// The words that can stand for the whole: "Titan" of "Project Titan", "Halcyon" of "Halcyon Books".
    fn own_words(&self) -> impl Iterator<Item = &Word> {
        let is_generic = |word: &Word| [Class::Title, Class::Kind, Class::Occasion].iter().any(|class| word.is(*class));
        self.words.iter().filter(move |word| self.words.len() == 1 || (word.is_content() && !is_generic(word)))
    }

    fn has(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.folded == word.folded)
    }

    /// Whether any telling word of it occurs at all.
    pub fn may_be_in(&self, text: &[Word]) -> bool {
        let mut telling = self.own_words().chain(self.words.iter().filter(|word| word.is(Class::Occasion)));
        self.whole(text).next().is_some()
            || self.in_address(text).is_some()
            || telling.any(|own| text.iter().any(|word| word.folded == own.folded))
    }

    /// Where all its words stand in a row, whatever their case.
    pub fn whole<'a>(&'a self, text: &'a [Word]) -> impl Iterator<Item = usize> + 'a {
        let same = |run: &[Word]| run.iter().zip(&self.words).all(|(word, own)| word.folded == own.folded);
        text.windows(self.words.len()).enumerate().filter(move |(_, run)| same(run)).map(|(at, _)| at)
    }

    pub fn score(&self, text: &[Word]) -> Option<f32> {
        let scores = self.whole(text).filter_map(|at| match self.words.len() {
            1 if names_a_place(text, at) || is_date(text, at) || (self.is_place && is_surname(text, at)) => None,
            1 => written_as_name(text, at, 1).map(|score| score.min(WHOLE)),
            _ if self.words.iter().any(|word| word.is(Class::Title) || word.is(Class::Kind)) => Some(WHOLE),
            length => written_as_name(text, at, length).map(|score| score.min(WHOLE)),
        });
        scores.reduce(f32::max).or_else(|| self.in_address(text)).or_else(|| self.shortened(text))
    }

    /// "marta.kowalska@example.com", or "mkowalska@example.com".
    fn in_address(&self, text: &[Word]) -> Option<f32> {
        let (first, last) = (&self.words.first()?.folded, &self.words.last()?.folded);
        let spells_it = |word: &Word| {
            let mailbox = word.mailbox.as_deref().unwrap_or_default();
            match self.words.len() {
                1 => mailbox.split(|c: char| !c.is_alphabetic()).any(|part| part == first),
                _ => mailbox.split_once(last).is_some_and(|(before, after)| {
                    let rest: String = before.chars().chain(after.chars()).filter(|c| c.is_alphabetic()).collect();
                    !rest.is_empty() && first.starts_with(&rest)
                }),
            }
        };
        text.iter().any(spells_it).then_some(SHORTENED)
    }

    fn shortened(&self, text: &[Word]) -> Option<f32> {
        // A code or a word of an unspaced script means nothing in part.
        let is_code = self.words.iter().any(|word| word.is_caseless() || word.has_digit());
        if self.words.len() == 1 || is_code || self.has_namesake {
            return None;
        }
        let has_all =
            self.words.iter().filter(|own| own.is_content()).all(|own| text.iter().any(|word| word.stem == own.stem));
        let is = |class| self.words.iter().any(|word| word.is(class));
        let stands_for_it = |at: &usize| {
            let joins = |at: usize| text.get(at).filter(|word| !word.follows_break);
            let (before, after) =
                (at.checked_sub(1).filter(|_| joins(*at).is_some()).map(|at| &text[at]), joins(at + 1));
            let after = after.filter(|_| !text[*at].is_possessive);
            let is_other_name = |word: &Word| {
                word.is_capitalised
                    && word.is_content()
                    && !word.is(Class::Title)
                    && !self.has(word)
                    && !is_opener(word)
            };
            // "Northgate station" is not the Northgate Choir, but "the Titan prototype" is part of Project Titan.
            let qualifies = after.is_some_and(|next| !self.has(next) && is_noun(next, text[*at].opens_sentence));
            let word = &text[*at];
            let is_short_form = match self.own_words().any(|own| own.folded == word.folded) {
                true => has_all || !(is(Class::Occasion) || (qualifies && is(Class::Kind))),
                // "the Gala"
                false => self.has(word) && word.is(Class::Occasion) && word.is_capitalised && !qualifies,
            };
            is_short_form && !before.into_iter().chain(after).any(is_other_name)
        };
        let mentions = (0..text.len()).filter(stands_for_it);
        mentions.filter_map(|at| written_as_name(text, at, 1)).map(|score| score.min(SHORTENED)).reduce(f32::max)
    }
}

/// "Pepper" is a name, and so is "pepper" from someone who types no capitals; "black pepper" is not.
fn written_as_name(text: &[Word], at: usize, length: usize) -> Option<f32> {
    let word = &text[at];
    if text[at..at + length].iter().any(|word| word.is_capitalised || word.is_caseless() || word.has_digit()) {
        // "Will you come?" says nothing about Will.
        let is_grammar = word.opens_sentence && !word.is_content() && text.get(at + 1).is_some_and(is_subject);
        return (!is_grammar).then_some(1.0);
    }
    let (before, after) =
        (at.checked_sub(1).map(|at| &text[at]), text.get(at + length).filter(|next| !next.follows_break));
    if !word.is_content() || before.is_some_and(|before| before.is(Class::Determiner) && !word.is_possessive) {
        return None;
    }
    let stands_free = before.is_none_or(|before| word.follows_break || !is_noun(before, true))
        && after.is_none_or(|after| text[at + length - 1].is_possessive || !is_noun(after, before.is_none()));
    (stands_free || !text.iter().any(|word| word.is_capitalised)).then_some(UNCAPITALISED)
}

/// Who the name at `at` is to the speaker, in "Tom is my dentist" and "my dentist Tom".
fn role(text: &[Word], at: usize, length: usize) -> Option<Vec<&str>> {
    let is_role = |word: &&Word| word.is_content() && !word.is_capitalised && !word.follows_break;
    let role: Vec<&Word> = match &text[at + length..] {
        [next, ..] if next.is_capitalised && !next.follows_break => return None,
        [is, own, rest @ ..] if matches!(is.folded.as_str(), "is" | "was") && own.is(Class::Own) => {
            rest.iter().take_while(is_role).collect()
        }
        _ => {
            let before = Vec::from_iter(text[..at].iter().rev().take_while(is_role).take(3));
            let owner = text[..at - before.len()].last()?;
            if owner.is(Class::Own) && (owner.is_possessive || owner.is(Class::Determiner)) {
                before
            } else {
                Vec::new()
            }
        }
    };
    (!role.is_empty()).then(|| role.iter().map(|word| word.stem.as_str()).collect())
}

/// "3 May" and "in May" say nothing about May.
fn is_date(text: &[Word], at: usize) -> bool {
    let before = at.checked_sub(1).map(|before| &text[before]).filter(|_| !text[at].follows_break);
    let after = text.get(at + 1).filter(|next| !next.follows_break);
    let dates_it = |word: &Word| word.is(Class::Time) && (word.folded != "of" || (at > 1 && text[at - 2].has_digit()));
    text[at].is(Class::Month)
        && !text[at].is_possessive
        && (before.into_iter().chain(after).any(Word::has_digit) || before.is_some_and(dates_it))
}

/// "Victoria Road" says nothing about Victoria.
fn names_a_place(text: &[Word], at: usize) -> bool {
    let is_place = |next: &Word| next.is_capitalised && next.is(Class::Place) && !next.follows_break;
    !text[at].is_possessive && text.get(at + 1).is_some_and(is_place)
}

/// "Irving Berlin", but not "East Berlin".
fn is_surname(text: &[Word], at: usize) -> bool {
    let is_first_name =
        |word: &Word| word.is_capitalised && word.is_content() && !word.is(Class::Kind) && !word.opens_sentence;
    !text[at].follows_break && at > 0 && is_first_name(&text[at - 1])
}

/// Whether its capital may be only that of a sentence that starts "Called Marta" or "Sadly Titan".
fn is_opener(word: &Word) -> bool {
    word.opens_sentence && (word.is(Class::Opener) || !is_noun(word, false) || word.folded.ends_with("ing"))
}

fn is_subject(word: &Word) -> bool {
    word.is(Class::Determiner) || word.is(Class::Pronoun) || matches!(word.folded.as_str(), "i" | "you" | "we" | "they")
}

/// A guess from its shape. Straight after a subject, a word in -s is taken for a verb.
fn is_noun(word: &Word, follows_subject: bool) -> bool {
    let is_verb =
        word.is(Class::Verb) || word.folded.ends_with("ed") || (follows_subject && word.folded.ends_with('s'));
    word.is_content() && !is_verb && !word.folded.ends_with("ly")
}
