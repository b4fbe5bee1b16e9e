//! Whether a question asks about the past, and which versions of a fact then answer it.

use std::collections::HashMap;
use std::sync::LazyLock;

use memory_text::{Kind, fold, list, sentence_spans, words};
use memory_time::{Anchor, Period};

use crate::lexicon::{self, Cue};
use crate::text::{self, terms};

/// A query of no more words than this needs no verb: "previous address".
const KEYWORDS: usize = 5;
const TAG: usize = 3;

static PHRASES: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let mut phrases: HashMap<&str, Vec<String>> = HashMap::new();
    for (heading, line) in list::entries(include_str!("../data/past.txt")) {
        phrases
            .entry(heading)
            .or_default()
            .extend(line.split_whitespace().map(|phrase| fold(phrase).replace('_', " ")));
    }
    phrases
});

#[derive(Clone, Debug, PartialEq)]
pub enum Past {
    /// It is only in the past tense, as "what was my locker code?" is. What is over by its own date may answer it, but
    /// not what was replaced.
    Ended,
    AnyTime,
    Earlier,
    First,
    /// The index terms of what it names as the turning point.
    Before(Vec<String>),
    After(Vec<String>),
    During(Period),
    Changes,
}

/// One version of a fact. Times are in Unix seconds.
pub struct Version<'a> {
    pub text: &'a str,
    pub from: i64,
}

struct Sentence<'a> {
    text: &'a str,
    words: Vec<String>,
    /// The words with a space before and after each.
    spaced: String,
}

impl<'a> Sentence<'a> {
    fn new(text: &'a str) -> Self {
        let words: Vec<String> =
            words(text).filter(|word| word.kind != Kind::Symbol).map(|word| fold(&text[word.span])).collect();
        Sentence { text, spaced: format!(" {} ", words.join(" ")), words }
    }

    /// What follows the first of the list's phrases that it has.
    fn after(&self, list: &str) -> Option<&str> {
        PHRASES[list].iter().find_map(|phrase| match phrase.starts_with(|c| c >= '\u{3000}') {
            true => fold(self.text).contains(phrase.as_str()).then_some(""),
            false => self.spaced.split_once(&format!(" {phrase} ")).map(|(_, rest)| rest),
        })
    }

    fn has(&self, list: &str) -> bool {
        self.after(list).is_some()
    }

    fn asks(&self) -> bool {
        let opens = |word: &String| is_in("opening", word) || is_in("asking word", word);
        self.text.trim_end().ends_with(['?', '？']) || self.words.first().is_some_and(opens)
    }

    /// That of the question itself, which starts at its asking word. `None` if no word shows it.
    fn tense(&self) -> Option<Tense> {
        if text::is_foreign(&text::words(self.text)) {
            return self.has("past elsewhere").then_some(Tense::Past);
        }
        let asked = &self.words[self.words.iter().position(|word| is_in("asking word", word)).unwrap_or(0)..];
        let lists = [
            ("past auxiliary", Tense::Past),
            ("present auxiliary", Tense::Present),
            ("perfect auxiliary", Tense::Perfect),
        ];
        let auxiliary = asked.iter().find_map(|word| lists.into_iter().find(|(list, _)| is_in(list, word)));
        let is_past_verb = |word: &String| word.len() > 4 && word.ends_with("ed") || is_in("past verb", word);
        auxiliary.map(|(_, tense)| tense).or((self.asks() && asked.iter().any(is_past_verb)).then_some(Tense::Past))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tense {
    Past,
    Present,
    Perfect,
}

fn is_in(list: &str, word: &str) -> bool {
    PHRASES[list].iter().any(|listed| listed == word)
}

/// Whether the text has words such as "now", "switched" or "no longer".
pub fn tells_of_a_change(text: &str) -> bool {
    let sentence = Sentence::new(text);
    sentence.has("ending") || sentence.words.iter().any(|word| lexicon::cue(word) == Some(Cue::Change))
}

impl Past {
    /// `None` for a question about the present, and for text that asks nothing.
    pub fn of(query: &str, anchor: Anchor) -> Option<Past> {
        let sentences: Vec<Sentence> = sentence_spans(query).map(|span| Sentence::new(&query[span])).collect();
        let is_keywords = |sentence: &&Sentence| sentences.len() == 1 && sentence.words.len() <= KEYWORDS;
        let mut questions = sentences.iter().rev().filter(|it| it.asks() || is_keywords(it));
        let last = questions.next()?;
        // "Do you know?"
        let before_a_tag = questions.next().filter(|_| last.words.len() <= TAG);
        Past::asked_by(last, anchor).or_else(|| Past::asked_by(before_a_tag?, anchor))
    }

    fn asked_by(question: &Sentence, anchor: Anchor) -> Option<Past> {
        let (tense, has_word) = (question.tense(), |wanted: &str| question.words.iter().any(|word| word == wanted));
        let (is_past, is_perfect) = (tense == Some(Tense::Past), tense == Some(Tense::Perfect));
        let is_not_present = tense != Some(Tense::Present);
        let has_year = question.words.iter().any(|word| word.len() == 4 && word.parse::<u16>().is_ok());
        let looks_back = is_past || tense.is_none() && (has_year || question.has("long ago"));
        let period = memory_time::query_period(question.text, anchor).map(|(period, _)| period);
        let named = |list| question.after(list).map(terms).filter(|terms| is_past && !terms.is_empty());
        let asks_how_it_changed =
            (is_past || is_perfect) && has_word("how") && (has_word("changed") || has_word("change"));
        let asks_when = question.words.iter().take(3).any(|word| word == "when") && !has_word("back");
        let ends_in_before = question.words.last().is_some_and(|word| is_in("before", word));
        let asks_for_all =
            is_perfect && question.has("asking word") && question.has("lasting verb") && !has_word("long");
        Some(match (period.filter(|period| looks_back && period.end <= anchor.at), named("before"), named("after")) {
            _ if question.has("about now") => return is_past.then_some(Past::Ended),
            _ if asks_how_it_changed || is_not_present && question.has("changes") => Past::Changes,
            _ if is_not_present && question.has("ever") => Past::AnyTime,
            (Some(period), ..) => Past::During(period),
            _ if is_past && asks_when => Past::AnyTime,
            (_, Some(turn), _) => Past::Before(turn),
            _ if is_not_present && question.has("plainly first") || is_past && question.has("first") => Past::First,
            _ if question.has("plainly earlier") || is_past && (ends_in_before || question.has("earlier")) => {
                Past::Earlier
            }
            (.., Some(turn)) => Past::After(turn),
            _ if is_perfect && ends_in_before || asks_for_all => Past::AnyTime,
            _ if is_past && (question.has("any time") || is_in("past auxiliary", question.words.first()?)) => {
                Past::AnyTime
            }
            _ if is_past => Past::Ended,
            _ => return None,
        })
    }

    pub fn looks_behind_a_change(&self) -> bool {
        matches!(self, Past::Earlier | Past::First | Past::Before(_) | Past::Changes)
    }

    /// Whether the text tells of the turning point that the question names.
    pub fn is_turn(&self, text: &str) -> bool {
        let (Past::Before(turn) | Past::After(turn)) = self else { return false };
        let held = terms(text);
        2 * turn.iter().filter(|term| held.contains(term)).count() >= turn.len().max(2)
            || turn.last().is_some_and(|last| held.contains(last))
    }

    /// The places of those of a fact's versions that answer, best first. `versions` are oldest first.
    pub fn choose(&self, versions: &[Version]) -> Vec<usize> {
        let last = versions.len().saturating_sub(1);
        let turn = versions.iter().position(|version| self.is_turn(version.text));
        match self {
            Past::Ended | Past::AnyTime => Vec::new(),
            Past::Changes => (0..versions.len()).collect(),
            Past::First => vec![0],
            Past::Earlier => (0..last).rev().collect(),
            Past::Before(_) => (0..turn.unwrap_or(last)).rev().collect(),
            Past::After(_) => turn.map(|turn| turn + 1).filter(|&next| next <= last).into_iter().collect(),
            Past::During(period) => {
                let (start, end) = (period.start.timestamp(), period.end.timestamp());
                let until = |at: usize| versions.get(at + 1).map_or(i64::MAX, |next| next.from);
                let held = |at: usize| until(at).min(end) - versions[at].from.max(start);
                let mut places: Vec<usize> = (0..versions.len()).filter(|&at| held(at) > 0).collect();
                places.sort_by_key(|&at| std::cmp::Reverse(held(at)));
                // A fact is often older than the day on which it was first told.
                if places.is_empty() { vec![0] } else { places }
            }
        }
    }
}
