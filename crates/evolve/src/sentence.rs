//! A memory's text as plain words, for comparing wordings. What a statement claims is the language crate's business.

use std::ops::Range;

use memory_text::{Kind, fold};

use crate::words::{FORMS, IDLE, NEGATIVE, PLURAL, QUALIFYING, QUANTITY, RELATIVE, SELF, VAGUE, stem};

/// Longer memories, like questions, are neither merged nor used as evidence.
const MOST_WORDS: usize = 80;
/// Stands for the subject among the words.
pub(crate) const SUBJECT: &str = "$s";
/// A full stop after a capitalised word of at most this many letters may end a title, not a sentence.
const LONGEST_TITLE: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Article {
    #[default]
    None,
    Indefinite,
    Definite,
    /// "my", "their"
    Owned,
}

#[derive(Clone)]
pub(crate) struct Word {
    /// Folded. A comma is a word too, and stands for every other break.
    pub text: String,
    pub span: Range<usize>,
    pub is_name: bool,
    /// Of the idle word before it.
    pub article: Article,
}

impl Word {
    /// A name, number, date, negation or the like. Statements that differ in these never merge.
    pub fn is_particular(&self) -> bool {
        self.is_name
            || self.text.contains(char::is_numeric)
            || QUANTITY.contains(self.text.as_str())
            || self.qualifies()
    }

    pub fn qualifies(&self) -> bool {
        NEGATIVE.contains(self.text.as_str()) || QUALIFYING.contains(self.text.as_str())
    }

    /// Equal for its forms and synonyms, but for the past tense, which stemming would hide.
    pub fn stem(&self) -> String {
        stem(&self.text) + if self.text.ends_with("ed") { "-ed" } else { "" }
    }

    /// Or a verb in the third person.
    pub fn is_plural(&self) -> bool {
        (self.text.ends_with('s') && !self.text.ends_with("ss")) || PLURAL.contains(self.text.as_str())
    }
}

pub struct Sentence {
    pub(crate) text: String,
    /// Who or what it is about, as written. Empty if that is unclear.
    pub(crate) subject: String,
    /// Without idle words, and with `SUBJECT` in the subject's place.
    pub(crate) words: Vec<Word>,
    pub(crate) speaker: String,
    pub(crate) names: Vec<String>,
    pub(crate) all_words: Vec<Word>,
}

impl Sentence {
    /// `names` are the names that the text mentions. "I" is `speaker`, or "User" without one.
    pub fn new(text: &str, speaker: Option<&str>, names: &[String]) -> Sentence {
        let speaker = speaker.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("User");
        let mut words = split(text);
        if words.len() > MOST_WORDS || text.trim_end().ends_with('?') {
            words.clear();
        }
        let is_mine =
            words.iter().any(|word| SELF.contains(word.text.as_str())) || find(&words, &split(speaker)).is_some();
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
        let (text, speaker, names) = (text.to_owned(), speaker.to_owned(), names.to_vec());
        let subject = subject.to_owned();
        let mut sentence = Sentence { text, subject, words: Vec::new(), speaker, names, all_words: words };
        sentence.words = sentence.words_about(&sentence.subject);
        sentence
    }

    /// The words as they read if it is about `subject`.
    pub(crate) fn words_about(&self, subject: &str) -> Vec<Word> {
        let (name, is_speaker) = (split(subject), subject == self.speaker);
        let mut words: Vec<Word> = Vec::new();
        let (mut rest, mut article, mut is_known) = (&self.all_words[..], Article::None, false);
        while let Some(first) = rest.first() {
            // In "I am a Vim user" the last word is no name.
            let is_noun =
                is_known && words.last().is_some_and(|last| last.is_name) && rest.len() == 1 && !first.is_name;
            let is_named = !is_noun && find(&rest[..name.len().min(rest.len())], &name).is_some();
            let (taken, after) = rest.split_at(if is_named { name.len() } else { 1 });
            let next = |offset: usize| after.get(offset).map_or("", |word| word.text.as_str());
            let text = first.text.as_str();
            rest = after;
            if is_named || (is_speaker && SELF.contains(text)) {
                // "I love my dog" is stored as "User loves their dog".
                if is_known && (text == "my" || next(0) == "s") {
                    article = Article::Owned;
                    continue;
                }
                let span = first.span.start..taken[taken.len() - 1].span.end;
                words.push(Word { text: SUBJECT.to_owned(), span, is_name: false, article: Article::None });
                (article, is_known) = (Article::None, true);
            } else if IDLE.contains(text) && !(first.is_name && text != "s") {
                match text {
                    "a" | "an" => article = Article::Indefinite,
                    "the" => article = Article::Definite,
                    "their" | "his" | "her" | "its" => article = Article::Owned,
                    _ => {}
                }
            } else if text == "have" && next(0) == "been" {
                // What someone has been doing they are doing.
                words.push(Word { text: "is".to_owned(), ..first.clone() });
                rest = &after[1..];
            } else if !(text == "own" && article == Article::Owned || text == "," && words.is_empty()) {
                words.push(Word { article: std::mem::take(&mut article), ..first.clone() });
            }
        }
        words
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
}

fn find(words: &[Word], name: &[Word]) -> Option<usize> {
    let is_name = |run: &[Word]| run.iter().zip(name).all(|(word, part)| word.text == part.text);
    (!name.is_empty()).then(|| words.windows(name.len()).position(is_name)).flatten()
}

fn split(text: &str) -> Vec<Word> {
    let is_letter = |c: char| c.is_alphanumeric() || "+#$€£%".contains(c);
    let mut spans: Vec<Range<usize>> = Vec::new();
    for token in memory_text::tokens(text).filter(|token| token.kind != Kind::Emoji) {
        let (at, end) = (token.span.start, token.span.end);
        let c = text[at..].chars().next().unwrap_or(' ');
        let ends_clause = || {
            let last = spans.last().map_or("", |span| &text[span.clone()]);
            let is_title = c == '.' && last.len() <= LONGEST_TITLE && last.starts_with(char::is_uppercase);
            ".!-".contains(c) && !is_title && text[end..].starts_with(' ') && !text[end..].trim_start().is_empty()
        };
        let is_break = ",;:(—–?".contains(c) || ends_clause();
        match spans.last_mut() {
            Some(span) if span.end == at && is_letter(c) && text[span.clone()].starts_with(is_letter) => span.end = end,
            _ if is_letter(c) || is_break => spans.push(at..end),
            _ => {}
        }
        if spans.len() > MOST_WORDS {
            break;
        }
    }
    let mut words = Vec::new();
    for span in spans {
        let written = &text[span.clone()];
        let folded = if written.starts_with(is_letter) { fold(written) } else { ",".to_owned() };
        let is_clitic = text[..span.start].ends_with(['\'', '’']);
        let has_clitic = ["'t", "’t"].iter().any(|clitic| text[span.end..].starts_with(clitic));
        let is_name = written.starts_with(char::is_uppercase) && written != "I" && !has_clitic;
        let is_form = match folded.as_str() {
            "m" | "re" | "ve" | "t" => is_clitic,
            form => has_clitic || !form.ends_with('n'),
        };
        let word = |text: &str| Word { text: text.to_owned(), span: span.clone(), is_name, article: Article::None };
        match folded.as_str() {
            // A text may itself hold the stand-in.
            SUBJECT => words.push(word("$ s")),
            "cannot" => words.extend([word("can"), word("not")]),
            text => words.push(word(FORMS.get(text).filter(|_| is_form).unwrap_or(&text))),
        }
    }
    words
}
