//! A memory's text as plain words, for comparing wordings. What a statement claims is the language crate's business.

use std::ops::Range;

use crate::names::fold;
use crate::words::{IDLE, NEGATIVE, RELATIVE, SELF, VAGUE};

/// Longer memories are neither merged nor used as evidence.
const MOST_WORDS: usize = 80;
/// Stands for the subject among the words.
pub(crate) const SUBJECT: &str = "$s";

pub(crate) struct Word {
    /// Folded. A comma is a word too.
    pub text: String,
    pub span: Range<usize>,
    pub is_name: bool,
}

pub struct Sentence {
    pub(crate) text: String,
    /// Who or what it is about, as written. Empty if that is unclear.
    pub(crate) subject: String,
    /// Without idle words, and with `SUBJECT` in the subject's place.
    pub(crate) words: Vec<Word>,
}

impl Sentence {
    /// `names` are the names that the text mentions. "I" is `speaker`, or "User" without one.
    pub fn new(text: &str, speaker: Option<&str>, names: &[String]) -> Sentence {
        let speaker = speaker.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("User");
        let mut words = split(text);
        if words.len() > MOST_WORDS {
            words.clear();
        }
        let is_self = |word: &Word| SELF.contains(word.text.as_str());
        let is_mine = words.iter().any(is_self) || find(&words, &split(speaker)).is_some();
        let opener = names.iter().find(|name| find(&words, &split(name)) == Some(0));
        // In "Python is User's favorite", the opening name is not who it is about.
        let is_owned = words.windows(2).any(|pair| pair[1].text == "s" && pair[0].text == fold(speaker))
            || words.iter().any(|word| word.text == "my");
        let subject = match opener {
            Some(name) if !is_owned => name.as_str(),
            _ if is_mine => speaker,
            _ => "",
        };
        if let Some(first) = words.first_mut() {
            first.is_name = opener.is_some();
        }

        let name = split(subject);
        while let Some(at) = find(&words, &name) {
            words.drain(at + 1..at + name.len());
            (words[at].text, words[at].is_name) = (SUBJECT.to_owned(), false);
        }
        if subject == speaker {
            words
                .iter_mut()
                .filter(|word| is_self(word))
                .for_each(|word| (word.text, word.is_name) = (SUBJECT.to_owned(), false));
        }
        words.retain(|word| !IDLE.contains(word.text.as_str()) || (word.is_name && word.text != "s"));
        Sentence { text: text.to_owned(), subject: subject.to_owned(), words }
    }

    pub(crate) fn written(&self, words: Range<usize>) -> &str {
        &self.text[self.words[words.start].span.start..self.words[words.end - 1].span.end]
    }

    pub(crate) fn is_negated_before(&self, end: usize) -> bool {
        self.words[..end].iter().any(|word| NEGATIVE.contains(word.text.as_str()))
    }

    /// "Ana's brother plays chess" says nothing of Ana's interests.
    pub(crate) fn is_about_a_relative(&self) -> bool {
        let opening = self.words.iter().take(3);
        let is_possessive = |word: &Word| {
            self.text[word.span.end..].starts_with(['\'', '’'])
                || self.text[word.span.clone()].eq_ignore_ascii_case("my")
        };
        self.words.first().is_some_and(is_possessive)
            && opening.skip(1).any(|word| RELATIVE.contains(word.text.as_str()))
    }

    /// Whether the words name something, rather than point at it.
    pub(crate) fn is_specific(&self, words: Range<usize>) -> bool {
        self.words[words]
            .iter()
            .all(|word| word.text != "," && word.text != SUBJECT && !VAGUE.contains(word.text.as_str()))
    }

    /// Matches all of the words. In a pattern, `a|b` are alternatives, `x?` is optional, `$_` is any words or none,
    /// `$o` captures one or more, and `$k` one or two. Returns where `$o` and `$k` are.
    pub(crate) fn capture(&self, pattern: &[&str]) -> Option<Captures> {
        self.capture_from(pattern, 0)
    }

    fn capture_from(&self, pattern: &[&str], at: usize) -> Option<Captures> {
        let end = self.words.len();
        let Some((element, rest)) = pattern.split_first() else {
            return (at == end).then(Captures::default);
        };
        let next = |until: usize| self.capture_from(rest, until);
        match *element {
            "$_" => (at..=end).find_map(next),
            "$o" => (at + 1..=end).find_map(|until| Some(Captures { object: at..until, ..next(until)? })),
            "$k" => (at + 1..=end.min(at + 2)).find_map(|until| Some(Captures { kind: at..until, ..next(until)? })),
            _ => {
                let choices = element.trim_end_matches('?');
                let fits = self.words.get(at).is_some_and(|word| choices.split('|').any(|choice| choice == word.text));
                fits.then(|| next(at + 1)).flatten().or_else(|| element.ends_with('?').then(|| next(at)).flatten())
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Captures {
    pub object: Range<usize>,
    pub kind: Range<usize>,
}

fn find(words: &[Word], name: &[Word]) -> Option<usize> {
    let is_name = |run: &[Word]| run.iter().zip(name).all(|(word, part)| word.text == part.text);
    (!name.is_empty()).then(|| words.windows(name.len()).position(is_name)).flatten()
}

fn split(text: &str) -> Vec<Word> {
    let is_letter = |c: char| c.is_alphanumeric() || "+#$€£%".contains(c) || ('\u{300}'..='\u{36f}').contains(&c);
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match spans.last_mut() {
            Some(span) if span.end == at && is_letter(c) && text[span.clone()].starts_with(is_letter) => span.end = end,
            _ if is_letter(c) || ",;:(".contains(c) => spans.push(at..end),
            _ => {}
        }
        if spans.len() > MOST_WORDS {
            break;
        }
    }
    let word = |span: Range<usize>| {
        let written = &text[span.clone()];
        let folded = if written.starts_with(is_letter) { fold(written) } else { ",".to_owned() };
        // A text may itself hold the stand-in.
        let text = if folded == SUBJECT { "$ s".to_owned() } else { folded };
        Word { text, is_name: written.starts_with(char::is_uppercase) && written != "I", span }
    };
    spans.into_iter().map(word).collect()
}
