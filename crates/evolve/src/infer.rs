//! Guesses from repeated evidence.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use memory_core::Time;

use crate::Sentence;
use crate::names::{fold, stable_key};
use crate::words::{QUALIFYING, QUANTITY, WORK, lines, patterns};

/// An interest needs this many statements, made on at least two occasions.
const LEAST_MENTIONS: usize = 3;
const LONGEST_THEME: usize = 8;

static RECURRING: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| patterns("recurring"));
static PURSUITS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| patterns("pursuit"));
static DECLARED: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| patterns("declared"));

/// From each word, or two words joined by `_`, to the interests that it is a sign of.
static INTERESTS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut interests: HashMap<&str, Vec<&str>> = HashMap::new();
    for (interest, signs) in
        lines(include_str!("../data/interests.txt"), "interests").filter_map(|line| line.split_once(':'))
    {
        signs.split_whitespace().for_each(|sign| interests.entry(sign).or_default().push(interest));
    }
    interests
});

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

    let theme = RECURRING.iter().find_map(|pattern| sentence.capture(pattern)).map(|found| found.object);
    if let Some(theme) = theme.filter(|theme| theme.len() <= LONGEST_THEME && !sentence.is_negated_before(theme.end))
        && words[theme.clone()].iter().any(|word| WORK.contains(word.text.trim_end_matches('s')))
    {
        found.push(about(subject, "", Sign::Theme(sentence.written(theme).to_owned())));
    }

    let mut interests: Vec<(usize, String)> = Vec::new();
    for at in 0..words.len() {
        let pair = words.get(at + 1).map(|next| format!("{}_{}", words[at].text, next.text));
        let signs = pair.iter().chain([&words[at].text]).filter_map(|sign| INTERESTS.get(sign.as_str()));
        interests.extend(signs.flatten().map(|interest| (at, (*interest).to_owned())));
    }
    if interests.is_empty() {
        let is_pastime = |at: &usize| {
            let word = words[*at].text.as_str();
            sentence.is_specific(*at..at + 1)
                && word.chars().all(char::is_alphabetic)
                && !QUANTITY.contains(word)
                && !QUALIFYING.contains(word)
        };
        let pursuits = PURSUITS.iter().filter_map(|pattern| sentence.capture(pattern)).map(|found| found.kind);
        interests.extend(
            pursuits
                .filter(|kind| kind.len() == 1)
                .map(|kind| kind.start)
                .find(is_pastime)
                .map(|at| (at, sentence.written(at..at + 1).to_owned())),
        );
    }
    let liked =
        DECLARED.iter().find_map(|pattern| sentence.capture(pattern)).map(|found| fold(sentence.written(found.object)));
    for (at, interest) in interests {
        let question = fold(&interest);
        let sign = match () {
            () if sentence.is_negated_before(at) => Sign::Against,
            () if liked.as_ref() == Some(&question) => Sign::Declared,
            () => Sign::Interest(interest),
        };
        let evidence = about(subject, &question, sign);
        if found.iter().all(|known| known.key != evidence.key) {
            found.push(evidence);
        }
    }
    found
}

/// What follows from the evidence under one key, given oldest first.
pub fn conclude(witnesses: &[Witness]) -> Option<Inference> {
    let signs = || witnesses.iter().map(|witness| &witness.evidence.sign).enumerate();
    let subject = &witnesses.last()?.evidence.subject;
    let employer = signs()
        .filter_map(|(at, sign)| if let Sign::Employer(place) = sign { Some((at, place)) } else { None })
        .next_back();
    let theme = signs()
        .filter_map(|(at, sign)| if let Sign::Theme(theme) = sign { Some((at, theme)) } else { None })
        .next_back();
    if let Some(((job, place), (talk, theme))) = employer.zip(theme).filter(|((job, _), (talk, _))| job != talk) {
        let content = format!("{subject} likely works on {theme} at {place}.");
        return Some(Inference { content, support: vec![job, talk], needed: 2 });
    }

    if signs().any(|(_, sign)| *sign == Sign::Declared) {
        return None;
    }
    let since = signs().rfind(|(_, sign)| **sign == Sign::Against).map_or(0, |(at, _)| at + 1);
    let mentions: Vec<(usize, &String)> = signs()
        .skip(since)
        .filter_map(|(at, sign)| if let Sign::Interest(interest) = sign { Some((at, interest)) } else { None })
        .collect();
    let occasions: BTreeSet<_> = mentions
        .iter()
        .map(|(at, _)| {
            witnesses[*at].document.map_or((*at as u128, None), |id| (id, Some(witnesses[*at].said_at.date_naive())))
        })
        .collect();
    (mentions.len() >= LEAST_MENTIONS && occasions.len() >= 2).then(|| Inference {
        content: format!("{subject} likely has a lasting interest in {}.", mentions[0].1),
        support: mentions.iter().map(|(at, _)| *at).collect(),
        needed: LEAST_MENTIONS,
    })
}
