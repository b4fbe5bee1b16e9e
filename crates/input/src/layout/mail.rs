//! The parts of a mail that are not its writer's words: headers, the earlier mails under it, and the signature.

use super::lines::{Kind, Line};
use crate::lists::{MAIL_HEADERS, SIGN_OFFS};

/// More lines than this after a sign-off are not a signature.
const LONGEST_SIGNATURE: usize = 12;
const DIVIDERS: [&str; 8] = [
    "original message",
    "forwarded message",
    "begin forwarded message",
    "ursprungliche nachricht",
    "weitergeleitete nachricht",
    "message d'origine",
    "mensaje original",
    "oorspronkelijk bericht",
];
const ATTRIBUTIONS: [(&str, &str); 6] = [
    ("On ", "wrote"),
    ("Am ", "schrieb"),
    ("Le ", "a écrit"),
    ("El ", "escribió"),
    ("Op ", "schreef"),
    ("Il ", "ha scritto"),
];

pub(super) fn mark(text: &str, lines: &mut [Line]) {
    let words: Vec<&str> =
        lines.iter().map(|line| if line.kind == Kind::Prose { line.words(text) } else { "" }).collect();
    let first = lines.iter().position(|line| line.kind != Kind::Blank).unwrap_or(0);
    let mut body = first;
    if is_header(&words[first.min(words.len())..]) {
        body += words[first..].iter().take_while(|line| !line.is_empty()).count();
        let ends = |at: &usize| field(words[*at]).is_none() && !text[lines[*at].span.clone()].starts_with([' ', '\t']);
        body = (first..body).find(ends).unwrap_or(body);
        set(&mut lines[first..body], Kind::Aside);
    }

    let mut end = lines.len();
    for at in body..lines.len() {
        let attribution = attribution(&words[at..]);
        let next = || words[at + attribution..].iter().take(3).find(|line| !line.is_empty());
        if attribution > 0 && next().is_some_and(|line| line.starts_with('>')) {
            // Answers may stand between and below the quoted lines.
            set(&mut lines[at..at + attribution], Kind::Quotation);
        } else if attribution > 0 || is_divider(words[at]) || is_header(&words[at..]) {
            set(&mut lines[at..], Kind::Quotation);
            end = at;
            break;
        }
    }

    let is_own = |at: &usize| lines[*at].kind == Kind::Prose && !words[*at].starts_with('>');
    let own: Vec<usize> = (body..end).filter(is_own).collect();
    let opens_signature = |index: &usize| {
        let (line, next) = (words[own[*index]], own.get(index + 1).map_or("", |next| words[*next]));
        let is_short = own.len() - index <= LONGEST_SIGNATURE;
        let is_delimiter = line == "--"
            && (is_short && own[*index..].iter().all(|at| words[*at].len() < 100)
                || &text[lines[own[*index]].span.clone()] == "-- ");
        let signs_off = SIGN_OFFS.has(line.trim_end_matches([',', '!', '.'])) && is_name(next);
        let is_device = (line.starts_with("Sent from my ") || line.starts_with("Get Outlook for ")) && line.len() < 50;
        *index > 0 && (is_delimiter || is_short && (signs_off || is_device))
    };
    let signature = &own[(0..own.len()).find(opens_signature).unwrap_or(own.len())..];
    let is_postscript = |line: &str| ["P.S", "PS:", "PS ", "p.s", "ps:"].iter().any(|mark| line.starts_with(mark));
    for at in signature.iter().take_while(|at| !is_postscript(words[**at])) {
        lines[*at].kind = Kind::Signature;
    }
}

fn set(lines: &mut [Line], kind: Kind) {
    lines.iter_mut().filter(|line| line.kind == Kind::Prose).for_each(|line| line.kind = kind);
}

fn field(line: &str) -> Option<&str> {
    let (name, _) = line.split_once(':')?;
    let name = name.trim_matches(['*', ' ']);
    let is_extension = name.contains('-') && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    (MAIL_HEADERS.has(name) || is_extension).then_some(name)
}

/// "From: Leeds" and "To: York" alone are a journey.
fn is_header(lines: &[&str]) -> bool {
    let fields: Vec<(&str, &str)> = lines.iter().take(8).map_while(|line| Some((field(line)?, *line))).collect();
    let has = |names: &[&str]| fields.iter().any(|(name, _)| names.iter().any(|own| own.eq_ignore_ascii_case(name)));
    let has_subject = has(&["subject", "betreff", "objet", "asunto", "onderwerp", "sent", "gesendet"]);
    fields.len() > 1
        && has(&["from", "von", "de", "van", "received", "return-path"])
        && (has_subject || fields.iter().any(|(_, line)| line.contains('@')))
}

fn is_divider(line: &str) -> bool {
    let words = line.trim_matches(['-', ' ', ':', '_']);
    words.len() < line.len() && words.len() < 40 && DIVIDERS.contains(&memory_text::fold(words).as_str())
}

/// How many lines "On Tuesday 3 March, Ann wrote:" takes here.
fn attribution(lines: &[&str]) -> usize {
    let Some((_, verb)) = ATTRIBUTIONS.iter().find(|(opening, _)| lines[0].starts_with(opening)) else { return 0 };
    let Some(last) = lines.iter().take(3).take_while(|line| !line.is_empty()).position(|line| line.ends_with(':'))
    else {
        return 0;
    };
    let whole = lines[..=last].join(" ");
    let is_dated = whole.bytes().filter(u8::is_ascii_digit).count() >= 3 || whole.contains('@');
    let is_mine = whole.contains(" I ");
    if is_dated && !is_mine && whole.len() < 250 && whole.contains(verb) { last + 1 } else { 0 }
}

fn is_name(line: &str) -> bool {
    let line = line.trim_start_matches(['-', '~', ' ']);
    let mut words = line.split(' ');
    line.starts_with(char::is_uppercase)
        && words.clone().count() <= 4
        && words.next_back().is_some_and(|last| last.starts_with(char::is_uppercase))
        && !line.split([' ', '\'', '’']).any(memory_text::is_subject)
        && !line.ends_with(['!', '?'])
}
