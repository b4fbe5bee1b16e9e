//! Chats in which each turn starts a line with its speaker's name.

use std::collections::HashSet;
use std::sync::LazyLock;

use memory_time::{TimestampError, parse_timestamp};
use regex_lite::Regex;

use super::transcript::Turn;
use super::{Message, Options, Problem, Role};
use crate::layout::fenced;
use crate::lists::{FIELDS, PERSONAL};

/// No label is longer, with its time.
const LONGEST_LABEL: usize = 160;
const CLOCK: &str = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:[ \x{202f}\x{a0}]?[APap]\.? ?[Mm]\.?)?";
const DATE: &str = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}";

/// WhatsApp's "[10/03/2024, 09:14:02] Kai: " and "10/03/2024, 09:14 - Kai: ". Its own notices name nobody.
static DATED: LazyLock<Regex> = LazyLock::new(|| {
    let stamp = format!(r"(?P<date>{DATE}),?[ T](?P<clock>{CLOCK})");
    let pattern = format!(r"^[\x{{feff}}\x{{200e}}]*\[?{stamp}(?:\]| -) (?:(?P<name>[^:\n]{{1,60}}):(?: |\r?\n|$))?");
    Regex::new(&pattern).expect("it is valid")
});

/// A gateway's "Tomas(telegram:7741): ".
static ADDRESSED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\[[^\]\n]{1,100}\] )?([^():\[\]\n]{1,60}?) ?\([a-z]{2,12}:[^()\s]{1,60}\): ").expect("it is valid")
});

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"^\x{{feff}}?(?:\[{CLOCK}\] )?(?:\*\*)?([^\s:*\[\d#>|-][^:*\n,;!?()]{{0,29}}):(?:\*\*)?(?: |\r?\n|$)");
    Regex::new(&pattern).expect("it is valid")
});

/// The start of each line outside a fence that has a colon, with its place.
fn line_starts(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (fences, mut end) = (fenced(text), 0);
    text.split_inclusive('\n').filter_map(move |line| {
        let at = end;
        end += line.len();
        let is_fenced =
            fences.get(fences.partition_point(|fence| fence.end <= at)).is_some_and(|fence| fence.start < at);
        let start = &line[..line.floor_char_boundary(LONGEST_LABEL)];
        (!is_fenced && start.contains(':')).then_some((at, start))
    })
}

/// Each turn runs from its label to the next.
fn between(text: &str, labels: Vec<(usize, usize, Message)>) -> Vec<Turn> {
    let ends: Vec<usize> = labels.iter().skip(1).map(|(start, ..)| *start).chain([text.len()]).collect();
    let turn = |((start, length, message), end)| Turn { whole: start..end, body: start + length..end, message };
    labels.into_iter().zip(ends).map(turn).collect()
}

fn spoken_by(name: &str) -> Message {
    let name =
        name.trim_matches(|c: char| c.is_whitespace() || matches!(c, '~' | '\u{200e}' | '\u{202a}' | '\u{202c}'));
    let role = Role::named(name);
    let speaker = Some(name.to_owned()).filter(|name| role.is_none() && !name.is_empty());
    Message { role: role.or(Some(Role::User)), speaker, ..Message::default() }
}

pub(super) fn turns(text: &str, options: Options) -> Result<Vec<Turn>, Problem> {
    let dated = dated_turns(text, options)?;
    Ok(if dated.is_empty() { named_turns(text) } else { dated })
}

pub(super) fn addressed_turns(text: &str) -> Vec<Turn> {
    let label = |(at, line): (usize, &str)| {
        let found = line.contains("): ").then(|| ADDRESSED.captures(line))??;
        // "fix(api:auth): …" is a commit.
        let is_person = !found[1].starts_with(|c: char| c.is_ascii_lowercase()) || found[0].contains(char::is_numeric);
        is_person.then(|| (at, found[0].len(), spoken_by(&found[1])))
    };
    between(text, line_starts(text).filter_map(label).collect())
}

fn dated_turns(text: &str, options: Options) -> Result<Vec<Turn>, Problem> {
    let first = text.trim_start().lines().next().unwrap_or("");
    if !DATED.is_match(&first[..first.floor_char_boundary(LONGEST_LABEL)]) {
        return Ok(Vec::new());
    }
    let lines: Vec<_> = line_starts(text).filter_map(|(at, line)| Some((at, DATED.captures(line)?))).collect();
    // A log file has "ERROR:" or "app.db:" where a chat has a name.
    let is_person = |name: &str| !name.contains(['_', '[', '=', '/']) && !is_field(name) && !is_level(name);
    let names = || lines.iter().filter_map(|(_, found)| found.name("name"));
    if 2 * names().filter(|name| is_person(name.as_str())).count() < lines.len() {
        return Ok(Vec::new());
    }
    let written = |found: &regex_lite::Captures| {
        let clock = found["clock"].replace(['\u{202f}', '\u{a0}'], " ").replace(". ", "");
        let (digits, half) = clock.split_at(clock.find(char::is_alphabetic).unwrap_or(clock.len()));
        format!("{} {}{}", &found["date"], digits.replace('.', ":"), half.replace('.', ""))
    };
    let stamps: Vec<String> = lines.iter().map(|(_, found)| written(found)).collect();
    let day_first = memory_time::day_order(stamps.iter().map(String::as_str)).or(options.day_first);
    let mut labels = Vec::new();
    for ((at, found), stamp) in lines.iter().zip(&stamps) {
        let said_at = match parse_timestamp(stamp, options.zone, day_first) {
            Ok(time) => time,
            Err(cause @ TimestampError::Ambiguous(_)) => {
                let line = Some(1 + text[..*at].matches('\n').count());
                return Err(Problem { line, ..Problem::new(cause.to_string(), "Say whether the day comes first.") });
            }
            Err(_) => continue,
        };
        // WhatsApp marks its own notices, such as "image omitted", with an invisible character.
        let is_notice = text[at + found[0].len()..].starts_with('\u{200e}');
        let message = match found.name("name").filter(|_| !is_notice) {
            Some(name) => spoken_by(name.as_str()),
            None => Message { role: Some(Role::System), ..Message::default() },
        };
        labels.push((*at, found[0].len(), Message { said_at: Some(said_at), ..message }));
    }
    Ok(between(text, labels))
}

fn is_level(name: &str) -> bool {
    let first = name.split([' ', '.']).next().unwrap_or("");
    ["debug", "info", "warn", "warning", "error", "fatal", "trace", "log"]
        .iter()
        .any(|own| own.eq_ignore_ascii_case(first))
}

/// "Q1", "Step 2".
fn is_numbered_field(label: &str) -> bool {
    FIELDS.has(label.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' '))
}

fn is_field(label: &str) -> bool {
    let is_noun = |word: &str| {
        word.len() > 6 && ["tion", "sion", "ing", "ment", "ness", "ies"].iter().any(|end| word.ends_with(end))
    };
    label.split(' ').any(|word| FIELDS.has(word) || is_noun(word))
}

/// "Ana: I moved" is a turn, and "Allergies: nuts" is not. So the whole text has to read as a chat.
fn named_turns(text: &str) -> Vec<Turn> {
    let label = |(at, line): (usize, &str)| {
        let found = NAMED.captures(line)?;
        let name = found.get(1)?.as_str();
        let is_name = name.split(' ').count() <= 3 && name.split(' ').all(|word| !word.starts_with(char::is_lowercase));
        let is_role = Role::named(name).is_some();
        (is_role || is_name && !is_field(name) && !is_numbered_field(name))
            .then(|| (at, found[0].len(), spoken_by(name)))
    };
    let mut labels: Vec<_> = line_starts(text).filter_map(label).collect();
    let is_side = |at: usize| Role::labelling(&text[at..text.floor_char_boundary(at + 20)]).is_some();
    let opens = |at: usize| text[..at].lines().all(|line| line.trim().is_empty() || line.starts_with(['#', '[']));
    let has = |role: Role| labels.iter().any(|(.., message)| message.role == Some(role) && message.speaker.is_none());
    if !labels.first().is_some_and(|(at, ..)| opens(*at)) {
        return Vec::new();
    }
    let is_marked = labels.iter().any(|(at, ..)| is_side(*at));
    if is_marked && has(Role::User) && has(Role::Assistant) {
        // The assistant's answers have labels of their own: "Ingredients: …".
        labels.retain(|(at, _, message)| is_side(*at) || matches!(message.role, Some(Role::System | Role::Tool)));
        return between(text, labels);
    }
    let turns = between(text, labels);
    let voices: HashSet<_> =
        turns.iter().map(|turn| (&turn.message.speaker, turn.message.role.map(Role::name))).collect();
    let talks = |turn: &&Turn| {
        let body = &text[turn.body.clone()];
        let first = body.trim_start().lines().next().unwrap_or("");
        first.contains('?') || memory_text::words(first).take(40).any(|word| PERSONAL.has(&first[word.span]))
    };
    let talking = turns.iter().filter(talks).count();
    let alternates = turns.len() > voices.len() && 3 * talking >= turns.len();
    // Headings have their text on the lines below.
    let is_inline = turns.iter().all(|turn| !text[..turn.body.start].ends_with('\n'));
    let is_chat = voices.len() > 1 && (alternates || is_inline && talking == turns.len());
    if is_chat { turns } else { Vec::new() }
}
