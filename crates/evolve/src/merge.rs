//! Which memories say the same thing, and the words of the one that replaces them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::Sentence;
use crate::names::{fold, stable_key};
use crate::sentence::{SUBJECT, Word};
use crate::words::{JOINING, NEGATIVE, QUALIFYING, QUANTITY, patterns, stem};

static AFFINITIES: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| patterns("affinity"));

/// Where two statements are known to have the same subject and object, their distance counts for this much.
const KNOWN_ALIKE: f64 = 0.3;
const LONGEST_OBJECT: usize = 5;
/// Stems that two wordings must share before one may add more.
const SHARED_OPENING: usize = 3;

/// What consolidation needs to know of one memory's words.
pub struct Gist {
    text: String,
    subject: String,
    stems: Vec<String>,
    /// Whether each stem opens a phrase that could be left out.
    opens_phrase: Vec<bool>,
    /// Names, numbers, dates, negations and the like. Statements that differ in these never merge.
    particulars: BTreeSet<String>,
    affinity: Option<Affinity>,
}

/// The subject likes, prefers or habitually uses something.
struct Affinity {
    object: Vec<String>,
    /// "language" in "favorite language".
    kind: Option<String>,
    /// It says no more than "likes".
    is_plain: bool,
}

fn is_particular(word: &Word) -> bool {
    let text = word.text.as_str();
    word.is_name
        || text.contains(char::is_numeric)
        || [&NEGATIVE, &QUALIFYING, &QUANTITY].iter().any(|list| list.contains(text))
}

impl Gist {
    pub fn new(sentence: &Sentence) -> Gist {
        let (mut stems, mut opens_phrase, mut after_comma) = (Vec::new(), Vec::new(), false);
        for word in &sentence.words {
            if word.text != "," {
                stems.push(if word.is_name { word.text.clone() } else { stem(&word.text) });
                opens_phrase.push(after_comma || JOINING.contains(word.text.as_str()));
            }
            after_comma = word.text == ",";
        }
        let mut particulars: BTreeSet<String> =
            sentence.words.iter().filter(|word| is_particular(word)).map(|word| word.text.clone()).collect();
        // Stemming hides the tense.
        if sentence.words.iter().skip(1).take(1).any(|verb| verb.text.ends_with("ed")) {
            particulars.insert("-ed".to_owned());
        }
        let (text, subject) = (sentence.text.trim().to_owned(), fold(&sentence.subject));
        Gist { text, subject, stems, opens_phrase, particulars, affinity: Affinity::read(sentence) }
    }

    /// Two memories can merge only if they share one of these.
    pub fn keys(&self) -> Vec<i64> {
        if self.stems.is_empty() {
            return Vec::new();
        }
        let key = |rule: &str, words: &[String], particulars: &BTreeSet<String>| {
            let mut words: Vec<&String> = words.iter().collect();
            words.sort();
            stable_key(
                [rule, &self.subject].into_iter().chain(words.into_iter().chain(particulars).map(String::as_str)),
            )
        };
        if let Some(affinity) = &self.affinity {
            return vec![key("affinity", &affinity.object, &BTreeSet::new())];
        }
        let opening = (SHARED_OPENING..self.stems.len()).find(|at| self.opens_phrase[*at]).unwrap_or(self.stems.len());
        let mut keys =
            [&self.stems, &self.stems[..opening]].map(|words| key("words", words, &self.particulars)).to_vec();
        keys.dedup();
        keys
    }

    /// Whether it says all that `other` says.
    fn covers(&self, other: &Gist) -> bool {
        let is_opening = self.stems.starts_with(&other.stems)
            && self
                .opens_phrase
                .get(other.stems.len())
                .is_none_or(|opens| *opens && other.stems.len() >= SHARED_OPENING);
        is_opening && self.particulars == other.particulars
    }
}

impl Affinity {
    fn read(sentence: &Sentence) -> Option<Affinity> {
        let words = &sentence.words;
        if !words.iter().any(|word| word.text == SUBJECT) {
            return None;
        }
        let (number, found) =
            AFFINITIES.iter().enumerate().find_map(|(number, pattern)| Some((number, sentence.capture(pattern)?)))?;
        let end = found.object.clone().find(|at| words[*at].text == "for").unwrap_or(found.object.end);
        let (object, purpose) = (found.object.start..end, end..found.object.end);
        // A purpose may hold an abbreviation, as in "for AI", but no other name, and no number or date.
        let is_abbreviation = |at: usize| sentence.written(at..at + 1).chars().all(char::is_uppercase);
        let is_bare =
            purpose.clone().chain(found.kind.clone()).all(|at| !is_particular(&words[at]) || is_abbreviation(at));
        let is_one_thing = (1..=LONGEST_OBJECT).contains(&object.len()) && sentence.is_specific(object.clone());
        (is_bare && is_one_thing && !sentence.is_negated_before(words.len())).then(|| Affinity {
            object: words[object]
                .iter()
                .map(|word| if word.is_name { word.text.clone() } else { stem(&word.text) })
                .collect(),
            kind: found.kind.last().map(|at| stem(&words[at].text)),
            is_plain: number == 0 && purpose.is_empty(),
        })
    }
}

/// From 0 to 1, to be held against the threshold. `None` if the two must never merge. `is_repeat` is whether the
/// judge takes them for one statement.
pub fn similarity(left: &Gist, right: &Gist, cosine: f64, is_repeat: bool) -> Option<f64> {
    let known_alike = 1.0 - (1.0 - cosine) * KNOWN_ALIKE;
    if left.subject != right.subject || left.stems.is_empty() {
        return None;
    }
    match (&left.affinity, &right.affinity) {
        (Some(left), Some(right)) => {
            let same_kind = left.kind.as_ref().zip(right.kind.as_ref()).is_none_or(|(left, right)| left == right);
            (left.object == right.object && same_kind).then_some(known_alike)
        }
        _ if left.particulars != right.particulars => None,
        _ if is_repeat || left.stems == right.stems => Some(known_alike),
        _ => (left.covers(right) || right.covers(left)).then_some(cosine),
    }
}

/// Splits `0..count` into groups in which every pair is `alike`. Each joins the first group that will have it.
pub fn groups(count: usize, mut alike: impl FnMut(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for item in 0..count {
        match groups.iter_mut().find(|group| group.iter().all(|member| alike(*member, item))) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// The wordings that add something, in the order given. Nothing is lost, and nothing is made up.
pub fn wording(gists: &[&Gist]) -> String {
    fn sorted(gist: &Gist) -> BTreeSet<&String> {
        gist.stems.iter().collect()
    }
    let is_plain = |gist: &Gist| gist.affinity.as_ref().is_some_and(|affinity| affinity.is_plain);
    let says_all_of = |gist: &Gist, other: &Gist| {
        gist.covers(other) || sorted(gist) == sorted(other) || (is_plain(gist) && is_plain(other))
    };
    let mut kept: Vec<&Gist> = Vec::new();
    for gist in gists {
        if !kept.iter().any(|known| says_all_of(known, gist)) {
            kept.retain(|known| !says_all_of(gist, known));
            kept.push(gist);
        }
    }
    match kept[..] {
        [only] => only.text.clone(),
        _ => kept.iter().map(|gist| closed(&gist.text)).collect::<Vec<_>>().join(" "),
    }
}

/// With a full stop, unless it ends in one already.
pub fn closed(text: &str) -> String {
    if text.ends_with(['.', '!', '?', '。']) { text.to_owned() } else { format!("{text}.") }
}
