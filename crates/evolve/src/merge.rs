//! Which memories say the same thing, and the words of the one that replaces them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::Sentence;
use memory_text::fold;

use crate::names::stable_key;
use crate::pattern::is_plain;
use crate::sentence::{Article, SUBJECT, Word};
use crate::stance::Stance;
use crate::words::{JOINING, LIGHT, SLIGHT};

/// Where the wording shows two statements to be alike, the distance of their vectors counts for this much.
const KNOWN_ALIKE: f64 = 0.3;
/// Terms that two wordings must share before one may add more.
const SHARED_OPENING: usize = 3;
/// Words that carry meaning, besides the subject. Twice as many are needed without one.
const FEWEST_TELLING: usize = 2;

/// What consolidation needs to know of one memory's words.
pub struct Gist {
    text: String,
    subject: String,
    terms: Vec<Term>,
    /// Names, numbers, dates, negations and the like. Statements that differ in these never merge.
    particulars: BTreeSet<String>,
    stance: Option<Stance>,
    /// It says too little for two such statements to be about the same thing: "User has to run".
    is_slight: bool,
}

struct Term {
    stem: String,
    /// `None` for a word that may be a verb.
    is_plural: Option<bool>,
    /// It opens a phrase that could be left out.
    opens_phrase: bool,
}

/// In the plainest order, subject first, and without the verbs that only carry another.
fn plain_words(sentence: &Sentence) -> Vec<&Word> {
    let mut words: Vec<&Word> = sentence.words.iter().collect();
    if let Some(subject) = words.iter().position(|word| word.text == SUBJECT).filter(|at| *at > 0) {
        if words[0].text == "every" || ["in", "on", "at", "during"].contains(&words[0].text.as_str()) {
            words.rotate_left(subject);
        } else if words[subject - 1].text == "is" && sentence.text[words[subject].span.end..].starts_with(['\'', '’'])
        {
            words = [&words[subject..], &words[subject - 1..subject], &words[..subject - 1]].concat();
        }
    }
    let text = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
    let is_going = |at: usize| matches!(text(at), "go" | "goes");
    let is_carrier = |at: usize| match text(at) {
        "is" => text(at + 1).ends_with("ing") && at == 1,
        "go" | "goes" => text(at + 1).ends_with("ing") || text(at + 1) == "for",
        "for" => at > 0 && is_going(at - 1),
        // "Ana and others" is one subject.
        "and" => text(at + 1) == "others",
        "of" | "about" => at > 0 && text(at - 1) == "thinking",
        word => SLIGHT.contains(word),
    };
    (0..words.len()).filter(|at| !is_carrier(*at)).map(|at| words[at]).collect()
}

impl Gist {
    pub fn new(sentence: &Sentence) -> Gist {
        let (mut terms, mut after_comma, mut after_subject) = (Vec::new(), false, false);
        let mut particulars = BTreeSet::new();
        for word in plain_words(sentence) {
            let text = word.text.as_str();
            if word.is_particular() || text == "others" {
                particulars.insert(if word.is_name { text.to_owned() } else { word.stem() });
            }
            if text != "," && text != "others" {
                let stem = if word.is_name { text.to_owned() } else { word.stem() };
                let is_plural = (!after_subject && !text.ends_with("ing")).then(|| word.is_plural());
                terms.push(Term { stem, is_plural, opens_phrase: after_comma || JOINING.contains(text) });
            }
            (after_comma, after_subject) = (text == ",", text == SUBJECT);
        }
        let (text, subject) = (sentence.text.clone(), fold(&sentence.subject));
        let telling =
            sentence.words.iter().filter(|word| is_plain(word) && !LIGHT.contains(word.text.as_str())).count();
        let is_anchored =
            !subject.is_empty() || sentence.words.first().is_some_and(|first| first.article == Article::Definite);
        let is_slight = telling < if is_anchored { FEWEST_TELLING } else { 2 * FEWEST_TELLING };
        Gist { text, subject, terms, particulars, stance: Stance::read(sentence), is_slight }
    }

    /// Two memories can merge only if they share one of these.
    pub fn keys(&self) -> Vec<i64> {
        if let Some(stance) = &self.stance {
            return vec![stance.key()];
        }
        let key = |terms: &[Term]| {
            let mut stems: Vec<&String> = terms.iter().map(|term| &term.stem).collect();
            stems.sort();
            let words = stems.into_iter().chain(&self.particulars).map(String::as_str);
            stable_key(["words", &self.subject].into_iter().chain(words))
        };
        let count = self.terms.len();
        let opening = (SHARED_OPENING..count).find(|at| self.terms[*at].opens_phrase).unwrap_or(count);
        let mut keys =
            if count == 0 || self.is_slight { Vec::new() } else { vec![key(&self.terms), key(&self.terms[..opening])] };
        keys.dedup();
        keys
    }

    /// Whether it says how things are, so that it does not matter on which day it was said.
    pub fn is_a_state(&self) -> bool {
        self.stance.as_ref().is_some_and(Stance::is_lasting)
    }

    /// Whether it says all that `other` says.
    fn covers(&self, other: &Gist) -> bool {
        let same = |(left, right): (&Term, &Term)| {
            left.stem == right.stem && left.is_plural.zip(right.is_plural).is_none_or(|(left, right)| left == right)
        };
        let shared = other.terms.len();
        self.terms.len() >= shared
            && self.terms.iter().zip(&other.terms).all(same)
            && self.terms.get(shared).is_none_or(|next| next.opens_phrase && shared >= SHARED_OPENING)
    }
}

/// From 0 to 1, to be held against the threshold. `None` if the two must never merge. `is_repeat` is whether the
/// judge takes them for one statement.
pub fn similarity(left: &Gist, right: &Gist, cosine: f64, is_repeat: bool) -> Option<f64> {
    let known_alike = 1.0 - (1.0 - cosine) * KNOWN_ALIKE;
    match (&left.stance, &right.stance) {
        (Some(left), Some(right)) => left.agrees_with(right).then_some(known_alike),
        _ if left.subject != right.subject
            || left.particulars != right.particulars
            || left.is_slight
            || right.is_slight =>
        {
            None
        }
        _ => match (left.covers(right), right.covers(left)) {
            (true, true) => Some(known_alike),
            _ if is_repeat => Some(known_alike),
            (false, false) => None,
            _ => Some(cosine),
        },
    }
}

/// Splits `0..count` into groups in which every pair has a `similarity`. Each joins the first group with which its mean
/// reaches `threshold`, so one oddly worded member does not shut out the rest.
pub fn groups(
    count: usize,
    threshold: f64,
    mut similarity: impl FnMut(usize, usize) -> Option<f64>,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for item in 0..count {
        let mut takes = |group: &[usize]| {
            let total: Option<f64> = group.iter().map(|member| similarity(*member, item)).sum();
            total.is_some_and(|total| total >= threshold * group.len() as f64)
        };
        match groups.iter_mut().find(|group| takes(group)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// One sentence: the wording that says most, carried on with what the others add. Nothing is made up.
pub fn wording(gists: &[&Gist]) -> String {
    let stances: Vec<(&str, &Stance)> =
        gists.iter().filter_map(|gist| Some((gist.text.as_str(), gist.stance.as_ref()?))).collect();
    let has_no_habit = |stance: &Stance| stance.habit.is_empty();
    let Some(&(text, head)) = stances.iter().rev().max_by_key(|(text, stance)| {
        (
            has_no_habit(stance) && !stance.is_choice,
            stance.richness(),
            opener(text, stance).is_some(),
            Reverse(text.len()),
        )
    }) else {
        let fullest = gists.iter().rev().max_by_key(|gist| gist.terms.len());
        return fullest.map_or_else(String::new, |gist| gist.text.trim().to_owned());
    };
    let is_a_thing = stances.iter().any(|(_, stance)| stance.is_about_a_thing());
    let mut sentence = text.trim().to_owned();
    let mut told = vec![head];
    let mut has_subject = opener(text, head).is_some() && head.detail.is_empty();
    for &(text, stance) in &stances {
        let is_news = |part: fn(&Stance) -> &Vec<String>| {
            !part(stance).is_empty() && told.iter().all(|known| part(known) != part(stance))
        };
        let is_first_habit = !has_no_habit(stance) && told.iter().all(|known| has_no_habit(known));
        if !(is_news(|stance| &stance.detail) || is_first_habit) {
            continue;
        }
        let mut clause = text.to_owned();
        if let Some(object) = stance.replaceable_object(is_a_thing) {
            clause.replace_range(object, if stance.is_plural() { "them" } else { "it" });
        }
        sentence.truncate(sentence.trim_end_matches(['.', '!']).len());
        sentence += &match opener(text, stance) {
            Some(end) if has_subject => format!(" and {}", clause[end..].trim()),
            _ => format!(
                ", and {}",
                clause.trim().strip_prefix("My ").map_or(clause.trim().to_owned(), |rest| format!("my {rest}"))
            ),
        };
        sentence = closed(&sentence);
        has_subject = opener(text, stance).is_some();
        told.push(stance);
    }
    sentence
}

/// The end of the subject, if the text opens with it and its verb could follow another's "and".
fn opener(text: &str, stance: &Stance) -> Option<usize> {
    let span = stance.subject_span.clone()?;
    (text[..span.start].trim().is_empty() && text[span.end..].starts_with(' ')).then_some(span.end)
}

/// With a full stop, unless it ends in one already.
pub fn closed(text: &str) -> String {
    if text.trim_end_matches(['"', '”']).ends_with(['.', '!', '?', '。']) {
        text.to_owned()
    } else {
        format!("{text}.")
    }
}
