//! Passphrases and answers that read as ordinary words. Only their place in the sentence shows what they are, so all
//! that fills that place goes: "the vault opens with …", "I set … as the passphrase".

use std::ops::Range;

use memory_text::fold;

use crate::cues::{ANSWER, Around, DOOR, KEY, LOCKED, NAME, PASSWORD, PIN, VAULT};
use crate::lists::{CHOOSING, CLOSING, COMMON, LINK, OPENING, SETTING, TELLING};
use crate::span_of;
use crate::value::{could_be_password, is_placeholder};

/// In bytes.
const REACH: usize = 140;
const LONGEST_PHRASE: usize = 10;
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('«', '»'), ('„', '“'), ('「', '」')];

struct Word<'a> {
    /// Without the punctuation around it.
    text: &'a str,
    written: &'a str,
    folded: String,
}

impl Word<'_> {
    fn is_common(&self) -> bool {
        COMMON.contains(self.folded.as_str())
    }
}

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let word = |written| {
        let text = str::trim_matches(written, |c: char| !c.is_alphanumeric());
        Word { text, written, folded: if text.len() <= 30 { fold(text) } else { String::new() } }
    };
    for line in text.lines() {
        let words: Vec<Word> = line.split_whitespace().map(word).collect();
        for at in 0..words.len() {
            let slot = quoted(text, &words, at).or_else(|| after_its_cue(text, &words, at));
            found.extend(slot.or_else(|| before_its_cue(text, &words, at)).or_else(|| in_fours(text, &words[at..])));
        }
    }
}

fn span(text: &str, words: &[Word]) -> Range<usize> {
    span_of(text, words[0].text).start..span_of(text, words[words.len() - 1].text).end
}

/// The words up to the end of the clause.
fn phrase<'a, 'b>(words: &'a [Word<'b>]) -> &'a [Word<'b>] {
    let words = &words[..words.len().min(LONGEST_PHRASE)];
    let is_closed = |at: &usize| {
        let has_subject = words.get(at + 1).is_none_or(Word::is_common) || words[*at].folded != "and";
        !words[at - 1].written.ends_with(char::is_alphanumeric)
            || !words[*at].written.starts_with(char::is_alphanumeric)
            || CLOSING.contains(words[*at].folded.as_str()) && has_subject
    };
    &words[..(1..words.len()).find(is_closed).unwrap_or(words.len())]
}

/// It starts as no remark about a password does, and has enough words that say something.
fn is_passphrase(words: &[Word], least: usize) -> bool {
    let telling = words.iter().filter(|word| !word.is_common()).count();
    let opens = |word: &Word| !word.is_common() && (could_be_password(word.text) || word.text.len() == 3);
    words.first().is_some_and(opens) && telling >= least && telling * 3 >= words.len() * 2
}

fn is_opened_with(words: &[Word], at: usize) -> bool {
    at >= 2 && words[at - 1].folded == "with" && OPENING.contains(words[at - 2].folded.as_str())
}

fn quoted(text: &str, words: &[Word], at: usize) -> Option<Range<usize>> {
    let (opening, closing) = QUOTES.into_iter().find(|(opening, _)| words[at].written.starts_with(*opening))?;
    let start = span_of(text, words[at].written).start + opening.len_utf8();
    let length = text[start..text.floor_char_boundary(start + 80)].find([closing, '\n'])?;
    let (value, around) = (start..start + length, Around::of(text, &(start..start + length), REACH));
    let before = at.checked_sub(1).map(|before| &words[before]);
    let is_linked = before.is_some_and(|word| LINK.contains(word.folded.as_str()));
    let is_argument = before.is_some_and(|word| word.written.contains("login(") && word.written.ends_with(','));
    let is_given = is_argument
        || is_opened_with(words, at)
            && !around.follows(&DOOR, 8, &[&LOCKED])
            && (around.has(&LOCKED) || around.has(&PASSWORD))
        || is_linked && [&PASSWORD, &ANSWER].iter().any(|cues| around.follows(cues, 8, &[&NAME]))
        || names_it(around.next(6));
    let said = crate::cues::spaced(&text[value.clone()]);
    let is_about_one = PASSWORD.is_in(&said) && said.matches(' ').count() > 2 || COMMON.contains(said.trim());
    let is_value = length >= 4 && text[value.end..].starts_with(closing) && !is_placeholder(&text[value.clone()]);
    (is_given && is_value && !is_about_one).then_some(value)
}

/// "… as the wifi password", "… is my PIN", but not "… as my password manager".
fn names_it(after: &str) -> bool {
    let Some(end) = PIN
        .last_in(after)
        .max(PASSWORD.last_in(after))
        .filter(|_| [" as ", " is my ", " is the ", " is our "].iter().any(|link| after.starts_with(link)))
    else {
        return false;
    };
    let next = after[end - 1..].split(' ').nth(1).unwrap_or("");
    !SETTING.contains(next) && !DOOR.is_in(after)
}

fn after_its_cue(text: &str, words: &[Word], at: usize) -> Option<Range<usize>> {
    let before = &words[at.checked_sub(1)?];
    let is_set_off = before.written.ends_with([':', ',']) && before.folded == "passphrase";
    let is_linked = is_set_off
        || matches!(before.folded.as_str(), "is" | "was" | "it's" | "its" | "be" | "ist" | "lautet" | "es" | "est");
    let is_told = TELLING.contains(before.folded.as_str()) || before.written.ends_with(':');
    let is_typed = ["type", "typed", "enter", "entered", "takes", "phrase"].contains(&before.folded.as_str());
    let is_it = ["chose", "picked"].contains(&before.folded.as_str())
        || before.folded == "be" && at >= 3 && words[at - 3].folded == "out"
        || matches!(before.folded.as_str(), "it's" | "its")
            && at >= 2
            && !words[at - 2].written.ends_with(char::is_alphanumeric)
        || before.folded == "to"
            && at >= 3
            && words[at - 2].folded == "it"
            && words[at - 3].folded.starts_with("change");
    if words[at].is_common() || !(is_linked || is_told || is_typed || is_it || is_opened_with(words, at)) {
        return None;
    }
    let phrase = phrase(&words[at..]);
    let around = Around::of(text, &span(text, phrase), REACH);
    let is_code = phrase[0].text.len() >= 6 && phrase[0].text.contains(char::is_numeric);
    match () {
        _ if is_opened_with(words, at) && around.follows(&LOCKED, 10, &[&DOOR]) => match is_code {
            true => Some(span(text, &phrase[..1])),
            false => (phrase.len() >= 4 && is_passphrase(phrase, 3)).then(|| span(text, phrase)),
        },
        _ if (is_linked || is_told)
            && around.follows(&ANSWER, 16, &[])
            && (could_be_password(phrase[0].text) || phrase[0].text.starts_with(char::is_uppercase)) =>
        {
            let length = phrase.iter().take(4).take_while(|word| !word.is_common() && word.folded != "instead").count();
            Some(span(text, &phrase[..length.max(1)]))
        }
        _ if is_typed && (around.follows(&PASSWORD, 10, &[&NAME]) || around.follows(&VAULT, 8, &[])) => {
            (phrase.len() >= 3 && is_passphrase(phrase, 2) || before.folded == "phrase" && phrase.len() >= 4)
                .then(|| span(text, phrase))
        }
        _ if is_it && phrase.len() == 1 && phrase[0].text.len() >= 8 && around.has(&PASSWORD) => {
            could_be_password(phrase[0].text).then(|| span(text, phrase))
        }
        _ if is_linked && is_its_own_clause(&words[..at]) && around.follows(&PASSWORD, 6, &[&NAME]) => {
            is_passphrase(phrase, 3).then(|| span(text, phrase))
        }
        _ => None,
    }
}

/// Whether the last words are such as "the passphrase on my key is", rather than "the password manager is".
fn is_its_own_clause(before: &[Word]) -> bool {
    let mut latest = before.iter().rev().take(8);
    let between = latest.clone().take_while(|word| !PASSWORD.is_in(&format!(" {} ", word.folded))).count();
    let follows = between.checked_sub(1).and_then(|last| latest.clone().nth(last));
    follows.is_none_or(|word| word.is_common() || LINK.contains(word.folded.as_str()))
        && latest.by_ref().take(between + 1).skip(1).all(|word| !word.written.ends_with(['.', '?', '!', ',']))
}

fn before_its_cue(text: &str, words: &[Word], at: usize) -> Option<Range<usize>> {
    let is_chosen = at.checked_sub(1).is_some_and(|verb| CHOOSING.contains(words[verb].folded.as_str()));
    let opens_sentence = at == 0 || words[at - 1].written.ends_with(['.', '!', '?', ':']);
    let phrase = phrase(&words[at..]);
    let links: &[&str] = if is_chosen {
        &["as", "for"]
    } else if opens_sentence {
        &["is"]
    } else {
        return None;
    };
    let length = phrase.iter().position(|word| links.contains(&word.folded.as_str())).filter(|length| *length > 0)?;
    let value = span(text, &phrase[..length]);
    let after = Around::of(text, &value, REACH).next(7).to_owned();
    let is_number =
        length == 1 && (4..=8).contains(&value.len()) && text[value.clone()].bytes().all(|byte| byte.is_ascii_digit());
    let is_word = length == 1 && is_chosen && could_be_password(phrase[0].text);
    match is_number {
        true => names_it(&after.replacen(" for ", " as ", 1)),
        false => (is_word || is_passphrase(&phrase[..length], 3)) && names_it(&after) && PASSWORD.is_in(&after),
    }
    .then_some(value)
}

/// An app password is four groups of four small letters, and an authenticator's key is groups of capitals and digits.
fn in_fours(text: &str, words: &[Word]) -> Option<Range<usize>> {
    let groups = |is_inside: fn(u8) -> bool| {
        let is_group = |word: &&Word| word.text.len() == 4 && word.text.bytes().all(is_inside) && !word.is_common();
        Some(&words[..words.iter().take(8).take_while(is_group).count()]).filter(|groups| groups.len() >= 4)
    };
    let is_noise = |groups: &&[Word]| {
        let vowels = groups.iter().flat_map(|word| word.folded.matches(['a', 'e', 'i', 'o', 'u'])).count();
        vowels * 4 <= groups.len() * 5 && groups.iter().any(|word| word.text.contains(char::is_alphabetic))
    };
    let small = groups(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let value =
        span(text, small.or_else(|| groups(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'))).filter(is_noise)?);
    let around = Around::of(text, &value, REACH);
    (around.has(&PASSWORD) || around.follows(&KEY, 6, &[&NAME])).then_some(value)
}
