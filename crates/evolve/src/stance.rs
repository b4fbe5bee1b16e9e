//! Statements of one relation to one thing, which people word in many ways: likes, dislikes, work, home and so on.

use std::ops::Range;
use std::sync::LazyLock;

use crate::Sentence;
use memory_text::fold;
use memory_text::list::section;

use crate::names::stable_key;
use crate::pattern::{Captures, Pattern, capture_fondness, is_inner_name};
use crate::sentence::{Article, SUBJECT, Word};
use crate::words::{ANY_KIND, EMPHASIS, MEDIUM, stem};

const STANCES: &str = include_str!("../data/stances.txt");
const LONGEST: usize = 24;
const LONGEST_DETAIL: usize = 10;
const MOST_SUBJECTS: usize = 3;

struct Frame {
    relation: &'static str,
    is_habit: bool,
    is_naming: bool,
    patterns: Vec<Pattern>,
}

static FRAMES: LazyLock<Vec<Frame>> = LazyLock::new(|| {
    let mut headings: Vec<&str> = memory_text::list::entries(STANCES).map(|(heading, _)| heading).collect();
    headings.dedup();
    let headings = headings.into_iter();
    let frame = |heading: &'static str| {
        let (relation, sort) = heading.split_once(": ").unwrap_or((heading, ""));
        let patterns = section(STANCES, heading).map(Pattern::new).collect();
        Frame { relation, is_habit: sort == "habit", is_naming: sort == "named", patterns }
    };
    headings.filter(|heading| *heading != "asides").map(frame).collect()
});
static ASIDES: LazyLock<Vec<Pattern>> = LazyLock::new(|| section(STANCES, "asides").map(Pattern::new).collect());
static REASONS: LazyLock<Pattern> = LazyLock::new(|| Pattern::new("for|because|since|as $o"));
static CLAUSES: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(",|and it|they|which|$s $o"));
static SETTINGS: LazyLock<Pattern> = LazyLock::new(|| Pattern::new("in|with|at|on $o"));

pub(crate) struct Stance {
    subject: String,
    relation: &'static str,
    object: Vec<Word>,
    stems: Vec<String>,
    /// "programming language" in "favorite programming language".
    kind: Vec<String>,
    /// Whether it names a kind, even one that fits anything, as "favorite hobby" does.
    is_favorite: bool,
    manner: Option<&'static str>,
    /// The object is singular but stands for all: "a dog person", "a window seat".
    is_generic: bool,
    /// The object is a verb, or one who does it: "to hike", "a hiker".
    is_verb: bool,
    /// The stems of a phrase that adds to it, as in "for AI".
    pub detail: Vec<String>,
    /// The detail narrows it, as in "with milk", rather than giving a reason or a purpose.
    is_narrowed: bool,
    /// It picks one way of doing something, as in "prefers running on roads", and so does not say that it is liked.
    pub is_choice: bool,
    /// The stems that say how often.
    pub habit: Vec<String>,
    /// Where the text names the subject. Praise of a thing does not.
    pub subject_span: Option<Range<usize>>,
}

fn stems(words: &[Word]) -> Vec<String> {
    words.iter().map(Word::stem).collect()
}

/// What the words after a statement add to it. `None` if they may change it.
fn detail<'a>(text: &str, mut tail: &'a [Word]) -> Option<&'a [Word]> {
    let emphasis = tail.iter().take_while(|word| EMPHASIS.contains(word.text.as_str())).count();
    if tail.get(emphasis).is_none_or(|next| [",", "and", "for", "because"].contains(&next.text.as_str())) {
        tail = &tail[emphasis..];
    }
    if tail.is_empty() || ASIDES.iter().any(|aside| aside.capture(tail).is_some()) {
        return Some(&[]);
    }
    // It may hold an abbreviation, as in "for AI", but no other name, and no number or date.
    let is_bare = |word: &Word| {
        !word.is_particular() || (word.is_name && text[word.span.clone()].chars().all(char::is_uppercase))
    };
    let is_phrase = [&SETTINGS, &REASONS, &CLAUSES].iter().any(|pattern| pattern.capture(tail).is_some());
    (is_phrase && tail.len() <= LONGEST_DETAIL && tail.iter().all(is_bare)).then_some(tail)
}

impl Frame {
    fn capture(&self, sentence: &Sentence, subject: &str, words: &[Word], has_detail: bool) -> Option<Captures> {
        let fits = |found: &Captures| {
            let object = &words[found.object.clone()];
            let Some(first) = object.first() else { return true };
            // Only the speaker praises, and "the weather is great" is a report.
            let is_praise = subject == sentence.speaker && first.article == Article::None && !has_detail;
            // To be cooking is not to be a cook.
            let is_action = self.relation == "is" && found.object.start == 2 && first.text.ends_with("ing");
            let is_name = object.iter().all(|word| sentence.text[word.span.clone()].starts_with(char::is_uppercase));
            (is_praise || words.iter().any(|word| word.text == SUBJECT)) && !is_action && (is_name || !self.is_naming)
        };
        self.patterns.iter().filter_map(|pattern| pattern.capture(words)).find(fits)
    }
}

impl Stance {
    pub fn read(sentence: &Sentence) -> Option<Stance> {
        if sentence.words.len() > LONGEST {
            return None;
        }
        let subjects = std::iter::once(&sentence.speaker).chain(sentence.names.iter().take(MOST_SUBJECTS));
        let readings: Vec<(&String, Vec<Word>)> =
            subjects.map(|subject| (subject, sentence.words_about(subject))).collect();
        let by_pattern = |(subject, words): &(&String, Vec<Word>)| {
            (2..=words.len()).rev().find_map(|end| {
                let (head, detail) = (&words[..end], detail(&sentence.text, &words[end..])?);
                FRAMES.iter().find_map(|frame| {
                    Some(Stance::new(
                        subject,
                        frame,
                        head,
                        frame.capture(sentence, subject, head, !detail.is_empty())?,
                        detail,
                    ))
                })
            })
        };
        readings.iter().find_map(by_pattern).or_else(|| {
            let (subject, words) = readings.iter().find(|(subject, _)| **subject == sentence.speaker)?;
            Some(Stance::new(subject, &FRAMES[0], words, capture_fondness(words)?, &[]))
        })
    }

    fn new(subject: &str, frame: &Frame, words: &[Word], found: Captures, detail: &[Word]) -> Stance {
        let (before, object, after) =
            (&words[..found.object.start], &words[found.object.clone()], &words[found.object.end..]);
        let medium = after.iter().take(1).filter(|word| !object.is_empty() && MEDIUM.contains(word.text.as_str()));
        let mut kind: Vec<Word> =
            if found.kind.is_empty() { medium.cloned().collect() } else { words[found.kind.clone()].to_vec() };
        let is_attribute = kind.is_empty()
            && after
                .first()
                .is_some_and(|next| next.article == Article::None && next.text != "is" && next.text != SUBJECT)
            && !before.is_empty()
            && !frame.is_habit;
        if kind.last().is_some_and(|word| ANY_KIND.contains(word.text.trim_end_matches('s'))) {
            kind.clear();
        }
        let (mut kind, mut own_stems) = (stems(&kind), stems(object));
        kind.dedup();
        if let Some(verb) = object.first().and_then(|agent| agent.text.strip_suffix("er")).filter(|_| found.is_agent) {
            own_stems = vec![stem(&format!("{verb}ing"))];
        }
        if frame.is_naming {
            own_stems.append(&mut kind);
        }
        let follows = |word: &str| before.last().is_some_and(|last| last.text == word);
        Stance {
            subject: fold(subject),
            relation: frame.relation,
            stems: own_stems,
            kind,
            is_favorite: !found.kind.is_empty(),
            manner: found.manner,
            is_generic: is_attribute
                || follows("good")
                || object.first().is_some_and(|first| first.article == Article::Indefinite),
            is_verb: found.is_agent || follows("to") || follows("for"),
            detail: stems(detail),
            is_narrowed: SETTINGS.capture(detail).is_some(),
            is_choice: SETTINGS.capture(detail).is_some() && before.iter().any(|word| word.text.starts_with("prefer")),
            habit: if frame.is_habit { stems(if after.is_empty() { &words[1..2] } else { after }) } else { Vec::new() },
            object: object.to_vec(),
            subject_span: words.iter().find(|word| word.text == SUBJECT).map(|word| word.span.clone()),
        }
    }

    pub fn key(&self) -> i64 {
        stable_key(["stance", &self.subject, self.relation].into_iter().chain(self.stems.iter().map(String::as_str)))
    }

    /// The stems of what it says that `subject` likes.
    pub fn liked_by(self, subject: &str) -> Option<Vec<String>> {
        (self.relation == "likes" && self.habit.is_empty() && self.subject == fold(subject)).then_some(self.stems)
    }

    pub fn agrees_with(&self, other: &Stance) -> bool {
        // "Turkey" is not "turkey", nor "Adams" "Adam".
        let same_word = |(left, right): (&Word, &Word)| match (is_inner_name(left), is_inner_name(right)) {
            (false, false) => true,
            _ => left.text == right.text && [left, right].iter().all(|word| word.is_name || word.span.start == 0),
        };
        // "Rock" is not "rocks", nor "fish" "fishing".
        let same_form = |one: &Stance, other: &Stance| {
            let is_counted = matches!(one.relation, "owns" | "drives");
            let same_number = one.is_plural() || !other.is_plural() || (one.is_generic && !is_counted);
            let same_part =
                one.is_gerund() || !other.is_gerund() || one.relation == "is" || (one.is_verb && !one.is_plural());
            same_number && same_part
        };
        let is_owned = |stance: &Stance| stance.object.first().is_some_and(|first| first.article == Article::Owned);
        let same_detail = self.detail == other.detail
            || self.detail.is_empty()
            || other.detail.is_empty()
            || (matches!(self.relation, "likes" | "dislikes") && !self.is_narrowed && !other.is_narrowed);
        (&self.subject, self.relation, &self.stems) == (&other.subject, other.relation, &other.stems)
            && self.object.iter().zip(&other.object).all(same_word)
            && same_form(self, other)
            && same_form(other, self)
            && is_owned(self) == is_owned(other)
            && (self.kind.ends_with(&other.kind) || other.kind.ends_with(&self.kind))
            && self.manner.zip(other.manner).is_none_or(|(left, right)| left == right)
            && same_detail
            && (self.period().zip(other.period())).is_none_or(|(left, right)| left == right)
    }

    /// "day" for "daily" and "every day".
    fn period(&self) -> Option<&str> {
        match &self.habit[..] {
            [.., every, period] if *every == stem("every") => Some(period),
            [.., last] if *last == stem("daily") => Some("day"),
            _ => None,
        }
    }

    /// "Is" and "has" also report how a day is going.
    pub fn is_lasting(&self) -> bool {
        !matches!(self.relation, "is" | "owns")
    }

    pub fn is_plural(&self) -> bool {
        self.object.last().is_some_and(|word| word.is_plural() && !is_inner_name(word))
    }

    fn is_gerund(&self) -> bool {
        self.object.last().is_some_and(|word| word.text.ends_with("ing"))
    }

    /// Higher for one that says more.
    pub fn richness(&self) -> impl Ord + use<> {
        (
            self.subject_span.is_some(),
            self.is_favorite,
            self.kind.len(),
            !self.detail.is_empty(),
            self.manner.is_some() && self.habit.is_empty(),
        )
    }

    /// Where the text names the object, if "it" or "them" could stand there instead.
    pub fn replaceable_object(&self, is_a_thing: bool) -> Option<Range<usize>> {
        let (first, last) = (self.object.first()?, self.object.last()?);
        let is_verb = self.is_gerund();
        let is_bare =
            first.article == Article::None && !self.is_generic && self.kind.is_empty() && first.span.start > 0;
        (is_bare && !is_verb && (is_a_thing || !first.is_name)).then_some(first.span.start..last.span.end)
    }

    /// Whether its object is surely no person.
    pub fn is_about_a_thing(&self) -> bool {
        matches!(self.manner, Some("use" | "eat" | "play" | "wear"))
    }
}
