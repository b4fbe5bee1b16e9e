//! Facts from passages. The model words each fact and points at its source; dates and expiry follow our own rules.

use std::ops::Range;

use memory_language::{Kind, Role, Statement, Turn, Weight};
use serde::{Deserialize, Serialize};

use super::{Numbered, grounding, numbered, tidy};
use crate::prompt::{clipped, prompt};
use crate::{Failure, Prompt, reply};

const MOST_FACTS_PER_PASSAGE: usize = 30;
const MOST_CHARACTERS: usize = 1000;
/// More text than this in one request, and models start to skip facts.
const BATCH_TOKENS: usize = 1500;
const EARLIER_TOKENS: usize = 300;

/// What steers an extraction, besides its passages.
#[derive(Clone, Copy, Default)]
pub struct Guidance<'a> {
    pub filter: Option<&'a str>,
    pub context: Option<&'a str>,
    /// The passage before the first, for what pronouns and short answers refer to.
    pub earlier: Option<Turn<'a>>,
}

#[derive(Debug, PartialEq)]
pub struct Extraction {
    /// Each statement with the position of its passage, in order. Within a passage, spans are equal or apart.
    pub statements: Vec<(usize, Statement)>,
    /// How many facts were left out because the text does not say them.
    pub unsupported: usize,
}

#[derive(Serialize)]
struct Shown<'a> {
    role: &'static str,
    speaker: &'a str,
    text: &'a str,
}

fn speaker<'a>(turn: &Turn<'a>) -> &'a str {
    turn.speaker.unwrap_or(if turn.role == Role::User { "User" } else { "Assistant" })
}

fn shown<'a>(turn: &Turn<'a>) -> Shown<'a> {
    let role = if turn.role == Role::User { "user" } else { "assistant" };
    Shown { role, speaker: speaker(turn), text: turn.text.trim() }
}

/// A prompt for as many of the first passages as suit one request, and their count.
pub fn prompt(passages: &[Turn], guidance: Guidance, room: usize) -> (Prompt, usize) {
    #[derive(Serialize)]
    struct Input<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        filter: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        earlier: Option<Shown<'a>>,
        passages: Vec<Numbered<'a, Shown<'a>>>,
    }
    let earlier = guidance.earlier.map(|turn| {
        let kept = clipped(turn.text, EARLIER_TOKENS.min(room / 10)).len();
        Turn { text: &turn.text[turn.text.ceil_char_boundary(turn.text.len() - kept)..], ..turn }
    });
    let passages: Vec<Shown> = passages.iter().map(shown).collect();
    let write = |count: usize| {
        prompt!("extract").with(&Input {
            filter: guidance.filter,
            context: guidance.context,
            earlier: earlier.as_ref().map(shown),
            passages: numbered(&passages[..count]),
        })
    };
    let most = room.min(write(0).tokens() + BATCH_TOKENS);
    let count = (2..=passages.len()).take_while(|count| write(*count).tokens() <= most).last();
    let count = count.unwrap_or(passages.len().min(1));
    (write(count), count)
}

#[derive(Deserialize)]
struct Fact {
    passage: i64,
    quote: String,
    fact: String,
    kind: String,
    #[serde(default)]
    permanent: bool,
}

/// `passages` are those that the prompt showed.
pub fn read(passages: &[Turn], guidance: Guidance, text: &str) -> Result<Extraction, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        facts: Vec<Fact>,
    }
    let Reply { facts } = reply::parse(text)?;
    if facts.len() > MOST_FACTS_PER_PASSAGE * passages.len() {
        return Err(Failure::bad_reply(format!("the reply has more than {MOST_FACTS_PER_PASSAGE} facts a passage")));
    }
    let turns = guidance.earlier.iter().chain(passages);
    let known: String = turns.flat_map(|turn| [speaker(turn), turn.text]).chain(guidance.context).collect();
    let mut statements: Vec<(usize, Statement)> =
        facts.iter().filter_map(|fact| ground(fact, passages, &known)).collect();
    if statements.is_empty() && !facts.is_empty() {
        return Err(Failure::bad_reply("no fact in the reply is supported by words of its source"));
    }
    let unsupported = facts.len() - statements.len();
    statements.sort_by_key(|(passage, statement)| (*passage, statement.span.start));
    statements.dedup_by(|(at, one), (other_at, other)| at == other_at && one.content == other.content);
    join_overlaps(&mut statements);
    Ok(Extraction { statements, unsupported })
}

fn ground(fact: &Fact, passages: &[Turn], known: &str) -> Option<(usize, Statement)> {
    let content = tidy(&fact.fact, MOST_CHARACTERS).filter(|content| grounding::supports(known, content))?;
    let named = usize::try_from(fact.passage).ok().and_then(|id| id.checked_sub(1));
    let locate = |at: usize| Some((at, grounding::find(passages.get(at)?.text, &fact.quote)?));
    let (at, span) = named.into_iter().chain(0..passages.len()).find_map(locate)?;

    let kind = match fact.kind.as_str() {
        "preference" => Kind::Preference,
        "episode" => Kind::Episode,
        _ => Kind::Fact,
    };
    let turn = &passages[at];
    let describe = |text| memory_language::verbatim(&Turn { text, ..*turn }, kind, Weight::Ordinary);
    let sentence = &turn.text[sentence_around(turn.text, &span)];
    let marked = describe(sentence);
    // A date counts only if the source has it. The quotation may have stopped short of it.
    let mentions = memory_time::mentions(&content, turn.anchor, memory_time::Tense::Unknown);
    let is_sourced =
        |mention: &memory_time::Mention| grounding::find(turn.text, &content[mention.span.clone()]).is_some();
    let dated = match describe(&turn.text[span.clone()]) {
        quoted if quoted.event_at.or(quoted.event_until).is_none() && mentions.iter().all(is_sourced) => {
            describe(&content)
        }
        quoted => quoted,
    };

    let mut worded = content.clone();
    let sourced = memory_time::mentions(sentence, turn.anchor, memory_time::Tense::Unknown);
    for mention in mentions.iter().rev().filter(|mention| mention.relative && is_sourced(mention)) {
        // "On Friday" is resolved by the tense in which it was said.
        let said = sourced
            .iter()
            .find(|said| sentence[said.span.clone()].eq_ignore_ascii_case(&content[mention.span.clone()]));
        let label = &said.unwrap_or(mention).label;
        if !label.is_empty() {
            worded.insert_str(mention.span.end, &format!(" ({label})"));
        }
    }
    let statement = Statement {
        claim: describe(&content).claim,
        content: worded,
        span,
        is_static: fact.permanent && kind != Kind::Episode && dated.forget_after.is_none(),
        marker: marked.marker,
        as_of: marked.as_of,
        valid_from: marked.as_of.or(dated.valid_from),
        ..dated
    };
    Some((at, statement))
}

/// The whole sentences that `span` touches.
pub fn sentence_around(text: &str, span: &Range<usize>) -> Range<usize> {
    let sentences = memory_text::sentences(text);
    let touched = sentences.iter().filter(|sentence| sentence.start < span.end && span.start < sentence.end);
    touched.fold(span.clone(), |all, sentence| all.start.min(sentence.start)..all.end.max(sentence.end))
}

fn join_overlaps(mut statements: &mut [(usize, Statement)]) {
    while let Some((passage, first)) = statements.first() {
        let (passage, mut span) = (*passage, first.span.clone());
        let overlaps = |(at, next): &&(usize, Statement)| {
            let overlaps = *at == passage && next.span.start < span.end;
            span.end = span.end.max(if overlaps { next.span.end } else { 0 });
            overlaps
        };
        let count = statements.iter().take_while(overlaps).count();
        let (joined, rest) = statements.split_at_mut(count);
        joined.iter_mut().for_each(|(_, statement)| statement.span = span.clone());
        statements = rest;
    }
}
