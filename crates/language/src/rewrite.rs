//! Puts a speaker's words into the third person.

use std::ops::Range;

use memory_text::{is_blank, plain_punctuation};
use unicode_normalization::UnicodeNormalization;

use crate::clause::Clause;
use crate::lexicon::*;
use crate::token::Token;

/// Names for the pronouns of a turn.
pub(crate) struct Voice<'a> {
    pub i: &'a str,
    /// Only where "you" is the user.
    pub you: Option<&'a str>,
}

/// Words that take the place of some tokens.
pub(crate) type Edit = (Range<usize>, String);

/// Straight quotes, single spaces and composed accents.
pub(crate) fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for word in text.split(is_blank).filter(|word| !word.is_empty()) {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        if word.is_ascii() { tidied.push_str(word) } else { tidied.extend(word.nfc().map(plain_punctuation)) }
    }
    tidied
}

pub(crate) fn third_person(verb: &str) -> String {
    let lower = verb.to_ascii_lowercase();
    let after_consonant = lower.strip_suffix('y').filter(|root| !root.ends_with(['a', 'e', 'o', 'u']));
    match lower.as_str() {
        "am" | "are" => "is".to_owned(),
        "were" => "was".to_owned(),
        "have" => "has".to_owned(),
        _ if ["s", "sh", "ch", "x", "z", "o"].iter().any(|ending| lower.ends_with(ending)) => format!("{lower}es"),
        _ => after_consonant.map_or_else(|| format!("{lower}s"), |root| format!("{root}ies")),
    }
}

/// A contraction in full.
fn spelled_out(token: &Token) -> Option<&'static str> {
    ["am", "are", "is", "have", "has", "had", "will", "would"].into_iter().find(|word| token.clitic && token.is(word))
}

/// Whether the third person is sure to come out right. "We" has none, and a verb that is not known cannot be made to
/// agree. Otherwise the words stay as they are.
pub(crate) fn can_rewrite(text: &str, tokens: &[Token], voice: &Voice) -> bool {
    let is_safe = |(at, token): (usize, &Token)| {
        let verb = tokens[at + 1..].iter().find(|next| !next.has(ADVERB | NEGATION));
        let is_known = |verb: &Token| {
            !matches!(verb.form, Form::None | Form::Gerund)
                || verb.is("like")
                || text[verb.span.clone()].ends_with("ed")
        };
        match () {
            _ if token.is_any(["we", "us", "our", "ours", "ourselves"]) && !token.name => false,
            _ if token.is("i") => verb.is_some_and(is_known),
            _ if token.is("you") && voice.you.is_some() => verb.is_none_or(|verb| is_known(verb) || !verb.is_content()),
            _ => !(at == 0 && token.is("me")),
        }
    };
    !tokens.is_empty() && text.contains(char::is_lowercase) && tokens.iter().enumerate().all(is_safe)
}

pub(crate) struct Rewriter<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub voice: &'a Voice<'a>,
    pub edits: Vec<Edit>,
}

impl Rewriter<'_> {
    pub fn replace(&mut self, tokens: Range<usize>, words: impl Into<String>) {
        if !self.edits.iter().any(|(taken, _)| taken.start < tokens.end && tokens.start < taken.end) {
            self.edits.push((tokens, words.into()));
        }
    }

    /// Replaces a subject, and spells out a contraction that leaned on it.
    pub fn replace_subject(&mut self, at: usize, words: &str) {
        match self.tokens.get(at + 1).and_then(spelled_out) {
            Some(verb) => self.replace(at..at + 2, format!("{words} {verb}")),
            None => self.replace(at..at + 1, words),
        }
    }

    /// Makes the first verb from `from` agree with a singular subject.
    pub fn agree(&mut self, from: usize) {
        let at = from + self.tokens.iter().skip(from).take_while(|token| token.has(ADVERB | NEGATION)).count();
        let Some(verb) = self.tokens.get(at) else { return };
        let rest = &self.tokens[at + 1..];
        let habitual = self.tokens[from..at].iter().any(|token| {
            token.is_any(["usually", "always", "often", "mostly", "only", "still", "longer", "no_longer"])
        }) || rest.iter().take(8).any(|token| token.has(FREQUENCY) || token.is_any(["every", "a_lot"]));
        let routine = verb.is("put")
            && rest
                .first()
                .is_some_and(|next| next.is_content() && !next.name && !next.has(NUMBER | PARTICLE | CURRENT))
            && !rest.iter().any(|token| token.has(TIME));
        let past = verb.has(TIMELESS) && !routine && !habitual;
        let present = verb.form == Form::Base && !verb.has(MODAL) || verb.is_any(["were", "like"]);
        if present && !past {
            let word = spelled_out(verb).unwrap_or(&self.text[verb.span.clone()]);
            let space = if verb.clitic { " " } else { "" };
            self.replace(at..at + 1, format!("{space}{}", third_person(word)));
        }
    }

    /// Rewrites the pronouns of a clause. `speaks` is whether its subject is the speaker.
    pub fn pronouns(&mut self, clause: &Clause, speaks: bool) {
        let voice = self.voice;
        let others = self.tokens.iter().any(|token| token.is_any(["they", "them", "their"]));
        for at in clause.range.clone() {
            let token = &self.tokens[at];
            let name = match voice.you {
                Some(you) if token.has(ADDRESSEE) => you,
                _ if token.has(SPEAKER) => voice.i,
                _ => continue,
            };
            let object = token.is("you")
                && at != clause.subject.start
                && (at > 0 && !self.tokens[at - 1].has(SUBORDINATOR | RELATIVE | COORDINATOR));
            if token.is_any(["i", "you"]) && !object {
                let joined = at > clause.subject.start
                    && at < clause.subject.end
                    && self.tokens[at - 1].is("and")
                    && !self.tokens[at.saturating_sub(2)].has(NUMBER);
                self.replace(at..at + 1, name);
                if !joined {
                    self.agree(at + 1);
                }
                if let Some(verb) = self.tokens.get(at + 1).and_then(spelled_out) {
                    self.replace(at + 1..at + 2, format!(" {verb}"));
                }
            } else if token.is_any(["myself", "yourself"]) {
                self.replace(at..at + 1, "themselves");
            } else if token.has(POSSESSIVE)
                && speaks
                && !others
                && at >= clause.subject.end
                && (voice.you.is_none() || token.has(ADDRESSEE) == self.tokens[clause.subject.start].has(ADDRESSEE))
            {
                self.replace(at..at + 1, "their");
            } else if token.has(POSSESSIVE) || token.is_any(["mine", "yours"]) {
                self.replace(at..at + 1, format!("{name}'s"));
            } else {
                self.replace(at..at + 1, name);
            }
        }
    }

    /// All of the text, with the marks around its tokens.
    pub fn whole(&mut self, notes: &[(usize, String)]) -> String {
        let (Some(first), Some(last)) = (self.tokens.first(), self.tokens.last()) else { return self.text.to_owned() };
        let (opening, closing) = (&self.text[..first.span.start], &self.text[last.span.end..]);
        [opening, &self.render(0..self.tokens.len(), notes), closing].concat()
    }

    /// The tokens of `range` as text, with the edits made and `notes` added after the bytes they follow.
    pub fn render(&mut self, range: Range<usize>, notes: &[(usize, String)]) -> String {
        self.edits.sort_by_key(|(tokens, _)| tokens.start);
        let mut out = String::new();
        let Some(first) = self.tokens.get(range.clone()).and_then(<[Token]>::first) else { return out };
        let mut copied = first.span.start;
        let mut at = range.start;
        while at < range.end {
            let edit = self.edits.iter().find(|(tokens, _)| tokens.start == at && tokens.end <= range.end);
            let next = edit.map_or(at + 1, |(tokens, _)| tokens.end.max(at + 1));
            let (start, end) = (self.tokens[at].span.start, self.tokens[next - 1].span.end);
            out.push_str(&self.text[copied..start]);
            out.push_str(edit.map_or(&self.text[start..end], |(_, words)| words));
            if let Some((_, note)) = notes.iter().find(|(after, _)| start < *after && *after <= end) {
                out.push_str(note);
            }
            (copied, at) = (end, next);
        }
        out
    }
}

/// A capital at the start, unless the first word is a name or code, and a full stop at the end.
pub(crate) fn finish(content: &str, speaker: &str) -> String {
    let mut content = tidy(content);
    let word = content.split(' ').next().unwrap_or("");
    if !content.starts_with(speaker)
        && word.bytes().all(|byte| byte.is_ascii_lowercase() || b"',".contains(&byte))
        && let Some(initial) = content.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    let closed = content.trim_end_matches(['"', '\'']).ends_with(['.', '!', '?', '。', '！', '।']);
    if !closed && content.chars().rev().find(|c| c.is_alphanumeric()).is_some_and(|last| last < '\u{590}') {
        content.push('.');
    }
    content
}
