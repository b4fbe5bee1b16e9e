//! Patterns over a sentence's words. One must match all of them.
//!
//! | | |
//! |---|---|
//! | `a\|b\|@list` | one of these words, with or without a final s; the lists are in `words.txt` |
//! | `x?`, `x*` | at most once; any number of times |
//! | `$s` | the subject |
//! | `$_`, `$o` | any words or none; one or more, captured as the object |
//! | `$t` | a few words that name a thing, captured as the object |
//! | `$a` | one who does it, as in "hiker", captured as the object |
//! | `$k` | one or two words for a kind of thing |
//! | `$m` | a manner of enjoying something |

use std::collections::HashSet;
use std::ops::Range;

use memory_text::list::set;

use crate::sentence::{SUBJECT, Word};
use crate::words::{FONDNESS, GLUE, GRAMMAR, LIKE, MANNERS, VAGUE, WORDS};

const LONGEST_THING: usize = 5;
const LONGEST_KIND: usize = 2;
const MOST_REPEATS: usize = 4;

enum Element {
    OneOf(HashSet<&'static str>),
    Anything,
    Object,
    Thing,
    Agent,
    Kind,
    Manner,
}

pub(crate) struct Pattern(Vec<(Element, Range<usize>)>);

#[derive(Default)]
pub(crate) struct Captures {
    pub object: Range<usize>,
    pub kind: Range<usize>,
    pub manner: Option<&'static str>,
    pub is_agent: bool,
}

impl Pattern {
    pub fn new(line: &'static str) -> Pattern {
        let element = |written: &'static str| {
            let choices =
                |choice: &'static str| choice.strip_prefix('@').map_or([choice].into(), |list| set(WORDS, list));
            let (element, lengths) = match written.trim_end_matches(['?', '*']) {
                "$_" => (Element::Anything, 0..usize::MAX),
                "$o" => (Element::Object, 1..usize::MAX),
                "$t" => (Element::Thing, 1..LONGEST_THING + 1),
                "$a" => (Element::Agent, 1..2),
                "$k" => (Element::Kind, 1..LONGEST_KIND + 1),
                "$m" => (Element::Manner, 1..2),
                words => (Element::OneOf(words.split('|').flat_map(choices).collect()), 1..2),
            };
            match written.chars().next_back() {
                Some('?') => (element, 0..lengths.end),
                Some('*') => (element, 0..MOST_REPEATS + 1),
                _ => (element, lengths),
            }
        };
        Pattern(line.split(' ').map(element).collect())
    }

    pub fn capture(&self, words: &[Word]) -> Option<Captures> {
        self.capture_from(0, words, 0)
    }

    fn capture_from(&self, step: usize, words: &[Word], at: usize) -> Option<Captures> {
        let Some((element, lengths)) = self.0.get(step) else { return (at == words.len()).then(Captures::default) };
        let fitting = (at..words.len()).take(lengths.end - 1).take_while(|at| element.admits(words, *at)).count();
        let with = |length: usize| {
            let taken = at..at + length;
            let rest = self.capture_from(step + 1, words, taken.end)?;
            match element {
                Element::Thing if words[taken.start].text == "of" || words[taken.end - 1].text == "of" => None,
                Element::Object | Element::Thing => Some(Captures { object: taken, ..rest }),
                Element::Agent => Some(Captures { object: taken, is_agent: true, ..rest }),
                Element::Kind => Some(Captures { kind: taken, ..rest }),
                Element::Manner if length > 0 => Some(Captures { manner: manner(&words[at]), ..rest }),
                _ => Some(rest),
            }
        };
        // Listed words are taken where they can be, and the others as late as possible.
        match element {
            Element::OneOf(_) | Element::Manner => (lengths.start..=fitting).rev().find_map(with),
            _ => (lengths.start..=fitting).find_map(with),
        }
    }
}

/// A statement of liking in any order: words of fondness and words that join, around one thing.
pub(crate) fn capture_fondness(words: &[Word]) -> Option<Captures> {
    let is_in =
        |list: &HashSet<&str>, word: &Word| !is_inner_name(word) && any_form(&word.text, |form| list.contains(form));
    let is_frame = |word: &Word| {
        word.text == SUBJECT
            || is_in(&FONDNESS, word)
            || is_in(&GLUE, word)
            || !is_inner_name(word) && manner(word).is_some()
    };
    let object = words.iter().position(|word| !is_frame(word))?..words.iter().rposition(|word| !is_frame(word))? + 1;
    // "Cats like me", "I am Ana's favourite", "It is like jazz"
    let is_other_sense = words.windows(2).any(|pair| match (pair[0].text.as_str(), pair[1].text.as_str()) {
        (SUBJECT, "is") | ("is", "like") => true,
        (_, next) => next == SUBJECT && is_in(&LIKE, &pair[0]),
    });
    let is_thing = object.len() <= LONGEST_THING
        && object
            .clone()
            .all(|at| Element::Thing.admits(words, at) && (!is_frame(&words[at]) || words[at].text == "of"));
    let is_fond = words.iter().any(|word| is_in(&FONDNESS, word)) && words.iter().any(|word| word.text == SUBJECT);
    // "I love coffee and books" is about two things.
    let is_list = words.iter().enumerate().any(|(at, word)| {
        [",", "and"].contains(&word.text.as_str())
            && words.get(at + 1).is_some_and(|next| ![SUBJECT, "it"].contains(&next.text.as_str()))
    });
    let manner = words[..object.start].iter().chain(&words[object.end..]).find_map(manner);
    (is_thing && is_fond && !is_other_sense && !is_list).then_some(Captures { object, manner, ..Captures::default() })
}

impl Element {
    fn admits(&self, words: &[Word], at: usize) -> bool {
        let word = &words[at];
        match self {
            Element::OneOf(choices) => !is_inner_name(word) && any_form(&word.text, |form| choices.contains(form)),
            Element::Anything | Element::Object => true,
            // "Bank of England"
            Element::Thing if word.text == "of" => {
                at > 0 && words[at - 1].is_name && words.get(at + 1).is_some_and(|next| next.is_name)
            }
            Element::Thing => is_inner_name(word) || (is_plain(word) && !word.qualifies()),
            Element::Agent => word.text.ends_with("er") || word.text.ends_with("ist"),
            Element::Kind => is_plain(word) && !word.is_particular(),
            Element::Manner => !is_inner_name(word) && manner(word).is_some(),
        }
    }
}

/// The first word has a capital whatever it is.
pub(crate) fn is_inner_name(word: &Word) -> bool {
    word.is_name && word.span.start > 0
}

pub(crate) fn is_plain(word: &Word) -> bool {
    let text = word.text.as_str();
    text != "," && text != SUBJECT && !VAGUE.contains(text) && !GRAMMAR.contains(text)
}

fn manner(word: &Word) -> Option<&'static str> {
    let mut found = None;
    any_form(&word.text, |form| {
        found = MANNERS.get(form).copied();
        found.is_some()
    });
    found
}

/// Tries the word, then what it would be without the ending of a plural or a third person.
fn any_form(word: &str, mut fits: impl FnMut(&str) -> bool) -> bool {
    fits(word)
        || word.len() > 3
            && word.strip_suffix('s').is_some_and(|bare| {
                fits(bare)
                    || bare.strip_suffix('e').is_some_and(&mut fits)
                    || bare.strip_suffix("ie").is_some_and(|stem| fits(&format!("{stem}y")))
            })
}
