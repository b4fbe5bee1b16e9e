//! Tells prose from code, logs, quotations and transcript labels.

use std::ops::Range;

use memory_text::sentence_spans;

use crate::Role;

/// A sentence of prose, with the transcript label it falls under.
pub(crate) struct Prose<'a> {
    pub span: Range<usize>,
    pub role: Option<Role>,
    pub speaker: Option<&'a str>,
}

pub(crate) fn sentences_of<'a>(text: &'a str, poll: &mut dyn FnMut()) -> impl Iterator<Item = Prose<'a>> {
    let mut fenced = false;
    let (mut skipping_line, mut after_frame) = (false, false);
    let (mut role, mut speaker) = (None, None);
    let mut previous_end = 0;
    sentence_spans(text).filter_map(move |mut span| {
        poll();
        let opens_line = previous_end == 0 || text[previous_end..span.start].contains('\n');
        previous_end = span.end;
        let sentence = &text[span.clone()];
        let fences = sentence.matches("```").count() + usize::from(sentence.starts_with("~~~"));
        fenced ^= fences % 2 == 1;
        if opens_line {
            skipping_line =
                sentence.starts_with(['>', '|']) || sentence.starts_with("# ") || sentence.starts_with("##");
            // The source line under a frame of a stack trace.
            skipping_line |= after_frame && text[..span.start].ends_with([' ', '\t']);
            after_frame = sentence.starts_with("File \"");
            speaker = None;
            if let Some((label, length)) = label(sentence) {
                match role_named(label) {
                    Some(named) => (role, span.start) = (Some(named), span.start + length),
                    None if speaks(label, &sentence[length..]) => {
                        (speaker, span.start) = (Some(label), span.start + length)
                    }
                    None => {}
                }
            }
            span.start += bullet(&text[span.clone()]);
        }
        let sentence = &text[span.clone()];
        let aside = sentence.starts_with('[') && (sentence.ends_with(']') || !sentence.contains(']'));
        (!fenced && fences == 0 && !skipping_line && !aside && !is_code(sentence)).then_some(Prose {
            span,
            role,
            speaker,
        })
    })
}

/// The words before a colon at the start of a line, and the length up to what follows it.
fn label(sentence: &str) -> Option<(&str, usize)> {
    let (label, rest) = sentence
        .split_once(':')
        .filter(|(label, rest)| label.len() <= 30 && (rest.is_empty() || rest.starts_with([' ', '*'])))?;
    Some((label.trim_matches(['*', '[', ']', ' ']), sentence.len() - rest.trim_start_matches([' ', '*']).len()))
}

fn role_named(label: &str) -> Option<Role> {
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(label));
    match () {
        _ if is(&["user", "human", "me"]) => Some(Role::User),
        _ if is(&["assistant", "ai", "bot", "chatbot"]) => Some(Role::Assistant),
        _ if is(&["system", "tool"]) => Some(Role::Other),
        _ => None,
    }
}

/// "Ana: I moved" names a speaker; "Note: I moved" and "Allergies: nuts" do not.
fn speaks(label: &str, rest: &str) -> bool {
    use crate::lexicon::{Class, Form, SPEAKER};
    let tokens = crate::token::tokenize(label, 0..label.len());
    let unknown = |token: &crate::token::Token| {
        token.capital && token.class == Class::default() && token.form == Form::None && !token.code
    };
    (1..=2).contains(&tokens.len())
        && tokens.iter().all(unknown)
        && crate::token::tokenize(rest, 0..rest.len()).iter().any(|token| token.has(SPEAKER))
}

fn bullet(sentence: &str) -> usize {
    let unnumbered = sentence.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if unnumbered.len() < sentence.len() {
        unnumbered.strip_prefix(['.', ')'])
    } else {
        sentence.strip_prefix(['-', '*', '•', '–'])
    };
    rest.filter(|rest| rest.starts_with(' ')).map_or(0, |rest| sentence.len() - rest.trim_start().len())
}

fn is_code(line: &str) -> bool {
    const OPENINGS: [&str; 16] = [
        "File \"",
        "Traceback ",
        "$ ",
        "//",
        "/*",
        "#!",
        "#include",
        "import ",
        "def ",
        "Caused by:",
        "Exception in ",
        "thread '",
        "ERROR ",
        "WARN ",
        "INFO ",
        "DEBUG ",
    ];
    const OPERATORS: [&str; 9] = ["==", "=>", "::", "()", "{{", "</", "/>", "&&", "+="];
    let first = line.split(' ').next().unwrap_or("");
    let reports_error =
        ["Error:", "Exception:", "ERROR:", "error:", "panic:"].iter().any(|ending| first.ends_with(ending));
    let stack_frame = first == "at" && line.ends_with(')');
    let symbols = line.bytes().filter(|byte| b"{}[]()<>=;\\|_".contains(byte)).count();
    let words = line.split_ascii_whitespace().count();
    let punctuated = line.ends_with([';', '{', '}']) && (symbols > 1 || words <= 3)
        || OPERATORS.iter().any(|operator| line.contains(operator)) && symbols * 2 > words;
    let keyed = line.starts_with('"') && line.contains("\": ") && words <= 6
        || line.contains("://")
            && line.bytes().filter(u8::is_ascii_digit).count() > 12
            && words > 4
            && !line.contains(", ");
    let assigns =
        line.split(' ').nth(1) == Some("=") && words > 3 || first == "return" || first == "raise" && line.contains('(');
    let equation = assigns || line.contains(" = ") && line.bytes().any(|byte| byte.is_ascii_digit()) && words > 3;
    reports_error
        || equation
        || keyed
        || stack_frame
        || punctuated
        || symbols > words.max(2)
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
}
