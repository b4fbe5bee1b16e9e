//! Values whose own shape gives them away. The stranger one is, the less the words around it need to say.

use std::ops::Range;

use crate::cues::{ACCESS, Around, DOOR, HANDLE, KEY, NAME, PASSWORD, RECOVERY, spaced};
use crate::lists::{COMMON, PUBLIC_PREFIXES, STANDARDS};
use crate::value::{is_like_key, is_like_password, is_placeholder, is_random};

/// In bytes.
const REACH: usize = 200;
const SYMBOLS: [char; 13] = ['!', '@', '#', '$', '%', '^', '&', '*', '+', '~', '£', '€', '§'];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// `Rhubarb!Crown26`: people write that for one reason.
    Password,
    /// `couchp0tato99`, which may also be somebody's handle.
    WordAndDigits,
    /// `HALV0392KX`, `7f3k-92hd`: most are orders and parts.
    Code,
    /// `glass-harbor-mitten-oak`, or the name of a branch.
    JoinedWords,
    Random,
    Hexadecimal,
}

pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for span in candidates(text) {
        if shape(&text[span.clone()]).is_some_and(|shape| is_secret(text, &span, shape)) {
            found.push(span);
        }
    }
}

/// With the rest of a quoted value, or with what a vendor puts around it, as in `2/1204/88:…`, `base64:…` and `…:fx`.
pub(crate) fn whole(text: &str, secret: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..secret.start], &text[secret.end..]);
    let is_edge = |c: char| c.is_whitespace() || "\"'".contains(c);
    let near = &after[..after.floor_char_boundary(REACH)];
    let closing = near
        .find(is_edge)
        .filter(|end| before.ends_with(['"', '\'']) && before.ends_with(&near[*end..near.ceil_char_boundary(end + 1)]));
    let end = secret.end + closing.or(after.starts_with(":fx").then_some(3)).unwrap_or(0);
    let is_numbering = |c: char| c.is_ascii_digit() || "/:".contains(c);
    let numbered = before.ends_with(':').then(|| before.trim_end_matches(is_numbering));
    let numbered = numbered.filter(|rest| before[rest.len()..].contains('/') && !rest.ends_with(char::is_alphanumeric));
    before.strip_suffix("base64:").or(numbered).unwrap_or(before).len()..end
}

/// What stands between blanks and the punctuation of code. Of an address, only the values of its parameters, or
/// the key that some services put last.
fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_outside = |c: char| {
        !(c.is_ascii_graphic() || SYMBOLS.contains(&c) || ('À'..='ž').contains(&c)) || "\"'`,;|<>()[]{}\\".contains(c)
    };
    let words = text.split(is_outside).filter(|word| word.len() >= 6);
    let values = words.flat_map(|word| -> Vec<&str> {
        match word.split_once(['?', '#']).filter(|(path, query)| path.contains('/') && query.contains('=')) {
            Some((_, query)) => query.split(['&', '#']).filter_map(|pair| Some(pair.split_once('=')?.1)).collect(),
            None if word.contains("://") => Vec::from_iter(after_version(word)),
            None => word.split(':').flat_map(assigned).collect(),
        }
    });
    values.map(|value| crate::span_of(text, value.trim_matches('*').trim_end_matches(['.', '?'])))
}

fn after_version(address: &str) -> Option<&str> {
    let mut parts = address.rsplit('/');
    let (last, version) = (parts.next()?, parts.next()?);
    (version.strip_prefix('v')?.parse::<u8>().is_ok() && last.len() >= 20).then_some(last)
}

/// The parts of `name=value`. Base64 keeps the `=` at its end.
fn assigned(word: &str) -> Vec<&str> {
    match word.trim_end_matches(['=', '.']).rfind('=') {
        Some(last) => word[..last].split('=').chain([&word[last + 1..]]).collect(),
        None => vec![word],
    }
}

fn shape(value: &str) -> Option<Shape> {
    if !(6..400).contains(&value.len()) || value.bytes().all(|byte| byte.is_ascii_lowercase()) || is_placeholder(value)
    {
        return None;
    }
    if value.len() >= 20 && is_like_key(value) {
        let is_hexadecimal = value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_path = value.matches('/').count() * 12 > value.len();
        match () {
            _ if is_hexadecimal => return Some(Shape::Hexadecimal),
            _ if is_random(value) && !is_path => return Some(Shape::Random),
            _ if value.split(['.', '_', '-']).any(is_long_noise) => return Some(Shape::Hexadecimal),
            _ => {}
        }
    }
    let words = value.split(['-', '.', '_']);
    if words.clone().count() >= 3 && words.clone().all(|word| word.len() >= 3 && word.chars().all(char::is_alphabetic))
    {
        return Some(Shape::JoinedWords);
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    if !is_like_password(value) || value.len() > 40 || value.contains('/') || is_versioned(value) || is_technical(value)
    {
        let is_grouped = value.contains('-') && value.split('-').all(|group| (4..=6).contains(&group.len()));
        let has_few_vowels = value.matches(['a', 'e', 'i', 'o', 'u']).count() * 4 < value.len();
        return (is_grouped && (has_digit || has_few_vowels) && !is_compound(value)).then_some(Shape::Code);
    }
    let longest_word = value.split(|c: char| !c.is_alphabetic()).map(|run| run.chars().count()).max().unwrap_or(0);
    let has_word = longest_word >= 3 && value.contains(char::is_lowercase);
    let has_symbol = value.trim_start_matches(SYMBOLS).trim_end_matches('!').contains(SYMBOLS)
        || value.ends_with('!') && value.starts_with(char::is_uppercase) && longest_word >= 4;
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_numbered_word = value[..value.floor_char_boundary(value.len() - 1)].chars().skip(1).all(char::is_lowercase);
    Some(match () {
        _ if has_both_cases
            && longest_word >= 4
            && value.trim_matches('!').matches('!').count() >= 2
            && !value.contains('^') =>
        {
            Shape::Password
        }
        _ if !has_digit || is_compound(value) => return None,
        _ if has_both_cases && value.len() >= 10 && is_respelt(value) => Shape::Password,
        _ if value.len() < 8 || is_numbered_word => Shape::Code,
        _ if has_symbol && has_both_cases && (has_word || is_jumbled(value)) => Shape::Password,
        _ if has_word || is_jumbled(value) => Shape::WordAndDigits,
        _ => Shape::Code,
    })
}

/// `Sc4nT0Folder`: a digit stands for a vowel, and it is not the only one.
fn is_respelt(value: &str) -> bool {
    let is_vowel = |[before, digit, after]: &[u8; 3]| {
        before.is_ascii_alphabetic() && b"0134".contains(digit) && after.is_ascii_lowercase()
    };
    value.starts_with(char::is_uppercase)
        && value.as_bytes().array_windows().any(is_vowel)
        && value.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count() == 2
        && value.bytes().filter(u8::is_ascii_lowercase).count() * 2 >= value.len()
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// `F1-score`, `1920s-inspired`, `Under-18s`.
fn is_compound(value: &str) -> bool {
    let is_word = |part: &str| part.len() >= 4 && part.chars().skip(1).all(char::is_lowercase);
    let is_figure = |part: &str| part.trim_matches(char::is_alphabetic).len() + 1 >= part.len();
    value
        .split_once('-')
        .is_some_and(|(left, right)| is_figure(left) && is_word(right) || is_word(left) && right.len() <= 3)
}

/// A formula, an escape, or a name in code whose digits belong to a standard's, such as `base64Encode`.
fn is_technical(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let rest = STANDARDS.iter().fold(lower.clone(), |rest, standard| rest.replace(standard, ""));
    let is_power =
        value.split('^').skip(1).any(|exponent| exponent.bytes().take_while(u8::is_ascii_digit).count() == 1);
    rest != lower && !rest.contains(|c: char| c.is_ascii_digit()) && !rest.contains(['!', '#', '$'])
        || is_power && !value.contains(['!', '@', '#', '$'])
        || ["%20", "%2C", "%2F", "%3", "GMT+", "UTC+", "!important"].iter().any(|mark| value.contains(mark))
}

fn is_jumbled(value: &str) -> bool {
    value.contains(char::is_lowercase) && value.chars().skip(1).any(char::is_uppercase)
}

/// Letters of one case and digits, mixed as no name is.
fn is_long_noise(part: &str) -> bool {
    let changes = part.as_bytes().array_windows().filter(|[a, b]| a.is_ascii_digit() != b.is_ascii_digit()).count();
    part.len() >= 16 && changes >= 5 && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// `react@18.2.0`, `python3.11`, `us-east-1`, `oauth2_client`, `30-minute`: a package, a place or a name in code.
fn is_versioned(value: &str) -> bool {
    let has_point =
        value.as_bytes().array_windows().any(|[a, b, c]| a.is_ascii_digit() && *b == b'.' && c.is_ascii_digit());
    let is_plain_part = |part: &str| {
        let digits = part.trim_start_matches(|c: char| c.is_ascii_lowercase());
        digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_pinned = value.split_once('@').is_some_and(|(name, version)| {
        !name.contains(char::is_uppercase) && (version.starts_with(['v', '^']) || version.len() <= 2 || name == "root")
    });
    let is_login = value.split_once('@').is_some_and(|(_, host)| host.contains(['.', '-']));
    let is_member = value.contains('.') && !value.contains(SYMBOLS) && !value.ends_with(char::is_numeric);
    has_point
        || is_pinned
        || is_login
        || is_member
        || value.contains(['-', '_', '.']) && value.split(['-', '_', '.']).all(is_plain_part)
}

fn is_secret(text: &str, span: &Range<usize>, shape: Shape) -> bool {
    let (value, around) = (&text[span.clone()], Around::of(text, span, REACH));
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_named =
        around.follows(&NAME, 2, &[&PASSWORD, &KEY]) || around.distance(&NAME) == Some(0) && !is_paired(before);
    let is_in_code = after.starts_with(['(', '['])
        || before.ends_with("@{")
        || after.starts_with(['=', ':']) && !after.starts_with(": ");
    let is_for_door = around.follows(&DOOR, 4, &[&PASSWORD]);
    let names = [&*NAME];
    let is_recovery = around.follows(&RECOVERY, 40, if before.ends_with('\n') { &[] } else { &names });
    match shape {
        // Some services tell users of one name apart by a number after `#`.
        Shape::Password if value.contains('#') && around.follows(&HANDLE, 4, &[&PASSWORD]) => false,
        Shape::Password => !after.starts_with('(') && !is_for_door,
        Shape::Code if is_recovery && before.ends_with('\n') => true,
        _ if is_named || is_in_code || is_public(value) => false,
        Shape::WordAndDigits => {
            !is_for_door
                && !is_paired(after)
                && !is_among_code(before, after)
                && (around.has(&ACCESS) || is_recovery || follows_login(before))
        }
        Shape::JoinedWords => {
            let is_long = value.matches('-').count() >= 3 && !value.split('-').any(|word| COMMON.contains(word));
            let is_name =
                [&PASSWORD, &KEY].iter().any(|cues| cues.is_in(&spaced(value))) || is_among_code(before, after);
            !is_name && (around.follows(&PASSWORD, 1, &[&NAME]) || is_long && around.has(&PASSWORD))
        }
        Shape::Code => is_recovery || !is_for_door && around.follows(&PASSWORD, 4, &[&NAME]),
        Shape::Random if is_line_of_a_blob(before, after) => false,
        Shape::Random => around.has(&KEY) || around.has(&ACCESS) || value.len() >= 32 && !before.ends_with(['=', '\\']),
        Shape::Hexadecimal => {
            let is_called_key = [" -k ", " -t "].iter().any(|option| before.ends_with(option))
                || KEY.is_in(around.next(4))
                || ACCESS.is_in(around.next(3));
            is_called_key || is_recovery || [&KEY, &PASSWORD].iter().any(|cues| around.follows(cues, 12, &[&NAME]))
        }
    }
}

/// Whether this side of a value is the mark between a user's name and a password.
fn is_paired(side: &str) -> bool {
    side.starts_with(" / ") || side.ends_with(" / ")
}

/// In source code, a secret stands in quotes.
fn is_among_code(before: &str, after: &str) -> bool {
    let (before, after) = (
        &before[before.ceil_char_boundary(before.len().saturating_sub(60))..],
        &after[..after.floor_char_boundary(60)],
    );
    let has_syntax = |side: &str| ["::", "()", ");", " {\n", "self.", "): "].iter().any(|mark| side.contains(mark));
    !before.ends_with(['"', '\'']) && (has_syntax(before) || has_syntax(after))
}

fn follows_login(before: &str) -> bool {
    let previous = before.trim_end_matches([' ', '/', ':', ',', '"', '\'']).rsplit(char::is_whitespace).next();
    previous.is_some_and(|word| word.split_once('@').is_some_and(|(_, host)| host.contains('.')))
}

fn is_public(value: &str) -> bool {
    (2..12).any(|length| value.get(..length).is_some_and(|prefix| PUBLIC_PREFIXES.contains(prefix)))
}

/// Of a certificate or an attachment.
fn is_line_of_a_blob(before: &str, after: &str) -> bool {
    let is_full = |line: Option<&str>| {
        line.is_some_and(|line| line.trim().len() >= 60 && !line.trim().contains(' ') || line.starts_with("-----"))
    };
    let (before, after) = (
        &before[before.ceil_char_boundary(before.len().saturating_sub(100))..],
        &after[..after.floor_char_boundary(100)],
    );
    before.ends_with('\n') && (is_full(before.lines().next_back()) || is_full(after.lines().nth(1)))
}
