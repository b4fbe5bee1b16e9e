//! Guesses from repeated evidence.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use chrono::TimeDelta;
use memory_core::Time;

use crate::Sentence;
use memory_text::fold;
use memory_text::list::{section, set};

use crate::names::stable_key;
use crate::pattern::Pattern;
use crate::sentence::{Article, SUBJECT, Word};
use crate::stance::Stance;
use crate::words::{QUALIFYING, QUANTITY, WORDS, WORK, stem};

const SIGNS: &str = include_str!("../data/interests.txt");
/// An interest needs this many statements, made on this many occasions, or on one more if it is an everyday one.
const LEAST_MENTIONS: usize = 3;
const LEAST_OCCASIONS: usize = 2;
const LONGEST_THEME: usize = 8;
/// What someone talked about longer than this before naming an employer may belong to an earlier job.
const BEFORE_THE_JOB: TimeDelta = TimeDelta::days(45);

static RECURRING: LazyLock<Vec<Pattern>> = LazyLock::new(|| section(WORDS, "recurring").map(Pattern::new).collect());
static PURSUITS: LazyLock<Vec<Pattern>> = LazyLock::new(|| section(WORDS, "pursuit").map(Pattern::new).collect());

/// From each word, or two words joined by `_`, to what it is a sign of.
type Signs = HashMap<&'static str, Vec<&'static str>>;

static INTERESTS: LazyLock<Signs> = LazyLock::new(|| signs("interests"));
static FIELDS: LazyLock<Signs> = LazyLock::new(|| signs("fields of work"));

static MISLEADING: LazyLock<HashSet<&str>> = LazyLock::new(|| set(SIGNS, "misleading"));
static EVERYDAY: LazyLock<HashSet<&str>> = LazyLock::new(|| section(SIGNS, "everyday").collect());

fn signs(heading: &str) -> Signs {
    let mut all = Signs::new();
    for (subject, signs) in section(SIGNS, heading).filter_map(|line| line.split_once(':')) {
        signs.split_whitespace().for_each(|sign| all.entry(sign).or_default().push(subject));
    }
    all
}

/// What one memory says about one question. Evidence with the same key is weighed together.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub key: i64,
    subject: String,
    sign: Sign,
}

#[derive(Clone, Debug, PartialEq)]
enum Sign {
    Interest(String),
    /// It says so outright, which leaves nothing to guess.
    Declared,
    Against,
    Employer(String),
    /// Something to do with work that the subject keeps coming back to.
    Theme(String),
    /// A field of work that the statement touches.
    Field(&'static str),
}

/// When and where a piece of evidence was given.
pub struct Witness<'a> {
    pub evidence: &'a Evidence,
    pub said_at: Time,
    /// Equal for two memories from one document. `None` if it came from none.
    pub document: Option<u128>,
}

#[derive(Debug, PartialEq)]
pub struct Inference {
    pub content: String,
    /// Places in the list of witnesses.
    pub support: Vec<usize>,
    /// With fewer supports than this left, it is withdrawn.
    pub needed: usize,
}

/// `employers` are the pairs of who and where that the statement says work.
pub fn evidence(sentence: &Sentence, employers: &[(String, String)]) -> Vec<Evidence> {
    let about = |subject: &str, question: &str, sign| Evidence {
        key: stable_key(["inference", &fold(subject), question]),
        subject: subject.to_owned(),
        sign,
    };
    let mut found: Vec<Evidence> =
        employers.iter().map(|(who, place)| about(who, "", Sign::Employer(place.clone()))).collect();
    let (subject, words) = (&sentence.subject, &sentence.words);
    if subject.is_empty() || sentence.is_about_a_relative() {
        return found;
    }

    let theme = RECURRING.iter().find_map(|pattern| pattern.capture(words)).map(|found| found.object);
    if let Some(theme) = theme.filter(|theme| theme.len() <= LONGEST_THEME && !sentence.is_negated_before(theme.end))
        && words[theme.clone()].iter().any(|word| WORK.contains(word.text.trim_end_matches('s')))
    {
        found.push(about(subject, "", Sign::Theme(sentence.written(theme).to_owned())));
    } else if let Some((_, field)) = signs_in(words, &FIELDS).next().filter(|_| found.is_empty()) {
        found.push(about(subject, "", Sign::Field(field)));
    }

    let mut interests: Vec<(usize, String)> =
        interests_in(words).map(|(at, interest)| (at, interest.to_owned())).collect();
    if interests.is_empty() {
        let is_pastime = |at: &usize| {
            let word = words[*at].text.as_str();
            sentence.is_specific(*at..at + 1)
                && word.chars().all(char::is_alphabetic)
                && !QUANTITY.contains(word)
                && !QUALIFYING.contains(word)
        };
        let pursuits = PURSUITS.iter().filter_map(|pattern| pattern.capture(words)).map(|found| found.kind);
        interests.extend(
            pursuits
                .filter(|kind| kind.len() == 1)
                .map(|kind| kind.start)
                .find(is_pastime)
                .map(|at| (at, sentence.written(at..at + 1).to_owned())),
        );
    }
    let liked = (!interests.is_empty()).then(|| Stance::read(sentence)?.liked_by(subject)).flatten();
    for (at, interest) in interests {
        let question = fold(&interest);
        let sign = match () {
            () if sentence.is_negated_before(at) => Sign::Against,
            () if liked.as_ref().is_some_and(|liked| liked.iter().cloned().eq(stems(&question))) => Sign::Declared,
            () => Sign::Interest(interest),
        };
        let evidence = about(subject, &question, sign);
        if found.iter().all(|known| known.key != evidence.key) {
            found.push(evidence);
        }
    }
    found
}

/// The interests that the words are a sign of, each with the place of its sign.
pub(crate) fn interests_in(words: &[Word]) -> impl Iterator<Item = (usize, &'static str)> {
    signs_in(words, &INTERESTS)
}

fn signs_in<'a>(words: &'a [Word], known: &'static Signs) -> impl Iterator<Item = (usize, &'static str)> + 'a {
    let is_misleading = move |at: usize| {
        let pairs = words[at.saturating_sub(1)..words.len().min(at + 2)].windows(2);
        pairs.map(|pair| format!("{}_{}", pair[0].text, pair[1].text)).any(|pair| MISLEADING.contains(pair.as_str()))
    };
    words.iter().enumerate().flat_map(move |(at, word)| {
        let next = words.get(at + 1).map(|next| if next.text.starts_with(char::is_numeric) { "#" } else { &next.text });
        let pair = next.map(|next| format!("{}_{next}", word.text));
        let owned = (word.article == Article::Owned).then(|| format!("{SUBJECT}_{}", word.text));
        let signs = [pair, owned, Some(word.text.clone())].into_iter().flatten();
        signs
            .filter_map(|sign| known.get(sign.as_str()))
            .flatten()
            .filter(move |_| !is_misleading(at))
            .map(move |subject| (at, *subject))
    })
}

fn stems(interest: &str) -> impl Iterator<Item = String> {
    interest.trim_start_matches("the ").split(' ').map(stem)
}

/// What follows from the evidence under one key, given oldest first.
pub fn conclude(witnesses: &[Witness]) -> Option<Inference> {
    let subject = &witnesses.last()?.evidence.subject;
    work(subject, witnesses).or_else(|| interest(subject, witnesses))
}

fn is_repeated(witnesses: &[Witness], mentions: &[usize], occasions: usize) -> bool {
    let occasion = |at: &usize| {
        let Witness { document, said_at, .. } = witnesses[*at];
        document.map_or((*at as u128, None), |id| (id, Some(said_at.date_naive())))
    };
    mentions.len() >= LEAST_MENTIONS && mentions.iter().map(occasion).collect::<BTreeSet<_>>().len() >= occasions
}

fn work(subject: &str, witnesses: &[Witness]) -> Option<Inference> {
    let signs = || witnesses.iter().map(|witness| &witness.evidence.sign).enumerate();
    let (job, place) =
        signs().rev().find_map(|(at, sign)| if let Sign::Employer(place) = sign { Some((at, place)) } else { None })?;
    let since = || signs().filter(|(at, _)| witnesses[job].said_at - witnesses[*at].said_at <= BEFORE_THE_JOB);
    since().rev().find_map(|(at, sign)| {
        let (theme, mut support, needed) = match sign {
            Sign::Theme(_) => {
                // The items of a list are memories of their own.
                let occasion = |at: usize| (witnesses[at].document, witnesses[at].said_at);
                let listed = since().filter_map(|(other, sign)| match sign {
                    Sign::Theme(theme) if occasion(other) == occasion(at) => Some((theme.as_str(), other)),
                    _ => None,
                });
                let (themes, support): (Vec<&str>, Vec<usize>) = listed.unzip();
                (themes.join(" and "), support, themes.len())
            }
            Sign::Field(field) if !since().any(|(_, other)| matches!(other, Sign::Theme(_))) => {
                let mentions: Vec<usize> = since().filter(|(_, other)| *other == sign).map(|(at, _)| at).collect();
                (
                    (*field).to_owned(),
                    is_repeated(witnesses, &mentions, LEAST_OCCASIONS).then_some(mentions)?,
                    LEAST_MENTIONS,
                )
            }
            _ => return None,
        };
        // Just enough, so that it is withdrawn as soon as the job ends.
        support.truncate(needed);
        support.insert(0, job);
        Some(Inference {
            content: format!("{subject} likely works on {theme} at {place}."),
            support,
            needed: needed + 1,
        })
    })
}

fn interest(subject: &str, witnesses: &[Witness]) -> Option<Inference> {
    let signs = || witnesses.iter().map(|witness| &witness.evidence.sign).enumerate();
    if signs().any(|(_, sign)| *sign == Sign::Declared) {
        return None;
    }
    let since = signs().rfind(|(_, sign)| **sign == Sign::Against).map_or(0, |(at, _)| at + 1);
    let (support, interests): (Vec<usize>, Vec<&String>) = signs()
        .skip(since)
        .filter_map(|(at, sign)| if let Sign::Interest(interest) = sign { Some((at, interest)) } else { None })
        .unzip();
    let occasions = LEAST_OCCASIONS + usize::from(EVERYDAY.contains(interests.first()?.as_str()));
    is_repeated(witnesses, &support, occasions).then(|| Inference {
        content: format!("{subject} likely has a lasting interest in {}.", interests[0]),
        support,
        needed: LEAST_MENTIONS,
    })
}
