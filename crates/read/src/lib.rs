//! The trained reader: which words of a message are statements, of what kind, and how much each matters.
//!
//! The model only marks words (`window`, `decode`). `memory_language` then names their subject and dates them.

mod decode;
mod models;
mod prose;
mod window;

use std::ops::Range;

use decode::{Found, Label, Sort};
use memory_embed::Error;
use memory_language::{Kind, Phraser, Role, Said, Setting, Statement, Turn, Weight};
pub use models::{Language, Models};
use prose::Prose;
pub use window::last_tokens;

/// How many bytes on each side of a statement the judge may want to see.
const SURROUNDINGS: usize = 200;

#[derive(Debug, Default)]
pub struct Reading {
    pub statements: Vec<Statement>,
    /// What the speaker asks to have forgotten.
    pub to_forget: Vec<Statement>,
    /// The speaker says that the turn before is wrong.
    pub denies_last_turn: bool,
}

/// Reads a turn. `earlier` holds the last few turns of the same document, oldest first. `poll` is called often, and
/// may unwind to cancel the work.
pub fn read(models: &Models, turn: &Turn, earlier: &[Turn], poll: &mut dyn FnMut()) -> Result<Reading, Error> {
    let (prose, before): (Prose, Vec<Prose>) = (Prose::of(turn), earlier.iter().map(Prose::of).collect());
    let earlier: Vec<Turn> =
        earlier.iter().zip(&before).map(|(turn, prose)| Turn { text: &prose.text, ..*turn }).collect();
    let mut reading = read_prose(models, &Turn { text: &prose.text, ..*turn }, &earlier, poll)?;
    for statement in reading.statements.iter_mut().chain(&mut reading.to_forget) {
        statement.span = prose.source(&statement.span);
    }
    Ok(reading)
}

fn read_prose(models: &Models, turn: &Turn, earlier: &[Turn], poll: &mut dyn FnMut()) -> Result<Reading, Error> {
    if !memory_text::has_words(turn.text) {
        return Ok(Reading::default());
    }
    let before = earlier.last().filter(|before| before.role != Role::Other);
    let is_reply =
        |before: &&Turn| turn.role == Role::User && (before.role, before.speaker) != (turn.role, turn.speaker);
    let answer = before.filter(is_reply).and_then(|asked| memory_language::complete_answer(asked.text, turn.text));
    if let Some(answer) = answer {
        let mut reading = read_prose(models, &Turn { text: &answer, ..*turn }, &[], poll)?;
        reading.statements.truncate(1);
        if let [statement] = &mut reading.statements[..] {
            statement.span = turn.text.len() - turn.text.trim_start().len()..turn.text.trim_end().len();
            return Ok(reading);
        }
    }

    let (before, mut phraser) = (before.map_or("", |before| before.text), Phraser::new(turn, earlier));
    let (mut reading, mut start) = (Reading::default(), 0);
    while start < turn.text.len() {
        let language = models.language_of(&turn.text[start..])?;
        let is_english = language == Language::English;
        let (tokens, end) = window::tag(models.get(language)?, turn, before, start, poll);
        for Found { pieces, span, label: Label { sort, weight, leans } } in decode::statements(turn.text, &tokens) {
            let words: String = pieces.iter().map(|piece| &turn.text[piece.clone()]).collect();
            let mut phrase = |kind| Statement {
                setting: Some(setting(turn.text, before, &pieces)),
                ..phraser.phrase(Said { words: &words, span: span.clone(), kind, weight, leans, is_english })
            };
            match sort {
                Sort::Memory(kind) => {
                    let statement = phrase(kind);
                    if is_worth_keeping(&statement, turn) {
                        reading.statements.push(statement);
                    }
                }
                Sort::ToForget if turn.role == Role::User => reading.to_forget.push(phrase(Kind::Fact)),
                Sort::Denial if turn.role == Role::User => reading.denies_last_turn = true,
                // One that says when it will be over cannot outlive its use.
                Sort::Passing
                    if is_english && turn.role == Role::User && memory_language::ends_by_itself(&words, turn) =>
                {
                    reading.statements.push(phrase(Kind::Episode));
                }
                Sort::Passing | Sort::ToForget | Sort::Denial => {}
            }
        }
        start = end;
    }
    let overlooked = second_look(models, turn, &reading, poll)?;
    reading.statements.extend(overlooked);
    reading.statements.sort_by_key(|statement| statement.span.start);
    if turn.role == Role::User
        && reading.statements.is_empty()
        && reading.to_forget.is_empty()
        && !reading.denies_last_turn
        && turn.text.len() <= SURROUNDINGS
    {
        // Someone who declares a correction means it to be kept, however little of a sentence it is.
        let whole = memory_language::verbatim(turn, Kind::Fact, Weight::Ordinary);
        reading.statements.extend((whole.marker && memory_text::words(turn.text).count() > 3).then_some(whole));
    }
    Ok(reading)
}

/// Among other sentences the model passes over some that it would mark alone. So in a message that quotes nothing, one
/// that sounds like a rule or a danger, or that follows a run of questions, is read again by itself, and kept if it matters.
fn second_look(
    models: &Models,
    turn: &Turn,
    reading: &Reading,
    poll: &mut dyn FnMut(),
) -> Result<Vec<Statement>, Error> {
    let (mut overlooked, found) = (Vec::new(), &reading.statements);
    if turn.role != Role::User || !reading.to_forget.is_empty() || turn.text.contains([':', '"', '“', '`', '\n']) {
        return Ok(overlooked);
    }
    let has_questions = turn.text.matches('?').count() >= 2;
    for span in memory_text::sentence_spans(turn.text).filter(|span| span.len() < turn.text.trim().len()) {
        let text = &turn.text[span.clone()];
        let next = found.get(found.partition_point(|statement| statement.span.end <= span.start));
        let follows_questions = has_questions
            && turn.text[..span.start].trim_end().ends_with('?')
            && ["I ", "I'", "I’", "My "].iter().any(|word| text.starts_with(word));
        if (follows_questions || memory_language::may_be_rule_or_danger(text))
            && !text.contains('?')
            && next.is_none_or(|statement| statement.span.start >= span.end)
        {
            let alone = read_prose(models, &Turn { text, ..*turn }, &[], poll)?.statements.into_iter();
            let least = if follows_questions { Weight::Identity } else { Weight::Vital };
            overlooked.extend(
                alone
                    .filter(|it| it.kind == Kind::Instruction || it.weight >= least)
                    .map(|it| Statement { span: span.start + it.span.start..span.start + it.span.end, ..it }),
            );
        }
    }
    Ok(overlooked)
}

/// The whole text as one statement, word for word.
pub fn describe(models: &Models, turn: &Turn, poll: &mut dyn FnMut()) -> Result<Statement, Error> {
    let language = models.language_of(turn.text)?;
    let label = decode::label(&window::tag(models.get(language)?, turn, "", 0, poll).0);
    let kind = match label.sort {
        Sort::Memory(kind) => kind,
        Sort::Passing => Kind::Episode,
        Sort::ToForget | Sort::Denial => Kind::Fact,
    };
    Ok(memory_language::verbatim(turn, kind, label.weight))
}

fn is_worth_keeping(statement: &Statement, turn: &Turn) -> bool {
    let is_remark = statement.weight == Weight::Trivia && !statement.stands_alone && statement.kind != Kind::Fact;
    // Only the user sets rules, and a named speaker who introduces themselves tells us nothing.
    let is_own_rule = turn.role == Role::Assistant && statement.kind == Kind::Instruction;
    !is_remark
        && !is_own_rule
        && !statement.claim.is_aside
        && turn.speaker.is_none_or(|name| statement.content != format!("{name} is {name}."))
}

fn setting(text: &str, before: &str, pieces: &[Range<usize>]) -> Setting {
    let tail = |text: &str, end: usize| text.ceil_char_boundary(end.saturating_sub(SURROUNDINGS));
    let start = tail(text, pieces[0].start);
    let end = text.floor_char_boundary(pieces[pieces.len() - 1].end + SURROUNDINGS);
    Setting {
        before: if start == 0 { before[tail(before, before.len())..].to_owned() } else { String::new() },
        text: text[start..end].to_owned(),
        focus: pieces.iter().map(|piece| piece.start - start..piece.end - start).collect(),
    }
}
