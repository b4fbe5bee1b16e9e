//! From each token's logits to the likeliest statements. training/reader.py says what the logits mean.

use std::ops::Range;

use memory_language::{Kind, Weight};
use memory_text::{Kind as Characters, has_words, is_apostrophe};

use crate::window::Token;

const TAGS: Range<usize> = 0..8;
const SORTS: Range<usize> = 8..15;
const WEIGHTS: Range<usize> = 15..19;
const LEANING: Range<usize> = 19..21;
const DOUBT_OF_A_CUT: f32 = 0.5;
const DOUBT_OF_PARTS: f32 = 0.5;
/// Added to each weight's logit. In doubt the model calls a statement ordinary, as most that it learnt from are.
const HEAD_STARTS: [f32; 4] = [0.0, 0.0, 0.6, 0.6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Memory(Kind),
    Passing,
    ToForget,
    Denial,
}

#[derive(Debug)]
pub struct Found {
    /// Together they make its words: what it shares with its neighbours, and its own.
    pub pieces: Vec<Range<usize>>,
    /// The bytes that go when it does. No two overlap.
    pub span: Range<usize>,
    pub label: Label,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub sort: Sort,
    pub weight: Weight,
    pub leans: bool,
}

/// In "I am [vegan] and [allergic to nuts]" the parts are in brackets, "and" links them, and "I am" is shared.
#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Outside,
    Opens,
    Shared,
    OpensWithPart,
    OpensPart,
    InPart,
    Link,
    /// Shared words after the parts.
    Closing,
}

use Tag::*;

const ALL: [Tag; 8] = [Outside, Opens, Shared, OpensWithPart, OpensPart, InPart, Link, Closing];

impl Tag {
    fn logit(self, token: &Token) -> f32 {
        token.logits[TAGS][self as usize]
    }

    fn continued(self) -> Tag {
        match self {
            Opens => Shared,
            OpensWithPart | OpensPart => InPart,
            other => other,
        }
    }

    /// A wrong cut garbles a statement, and a missed one only leaves it longer. So a cut has to be worth this much.
    fn doubt(self, before: Tag, is_at_stop: bool) -> f32 {
        match self {
            _ if self == before.continued() => 0.0,
            OpensPart | OpensWithPart if matches!(before, Outside | Opens | Shared) => DOUBT_OF_PARTS,
            Outside | Opens | OpensWithPart | Closing if !is_at_stop => DOUBT_OF_A_CUT,
            _ => 0.0,
        }
    }

    fn may_follow(self, before: Tag) -> bool {
        match self {
            _ if self == before.continued() => true,
            Outside | Opens | OpensWithPart => before != Link,
            OpensPart => !matches!(before, Outside | Closing),
            Link | Closing => before.continued() == InPart,
            Shared | InPart => false,
        }
    }
}

/// Whether a cut here would split a word, a number, a contraction or an address.
fn is_inside_word(text: &str, at: usize) -> bool {
    let kind = |character: char| memory_text::tokens(character.encode_utf8(&mut [0; 4])).next().map(|token| token.kind);
    let is_spelt =
        |character: Option<char>| matches!(character.and_then(kind), Some(Characters::Letters | Characters::Digits));
    let joins =
        |character: Option<char>| character.is_some_and(|c| "-._@/:".contains(c) || is_apostrophe(&c.to_string()));
    let (mut before, mut after) = (text[..at].chars().rev(), text[at..].chars());
    let (last, next) = (before.next(), after.next());
    (is_spelt(last) || joins(last) && is_spelt(before.next())) && is_spelt(next)
        || is_spelt(last) && joins(next) && is_spelt(after.next())
}

fn is_at_stop(text: &str, at: usize) -> bool {
    let is_stop = |c: char| "\n.,;:!?…–—()。，、；：！？".contains(c);
    text[..at].trim_end_matches(' ').ends_with(is_stop) || text[at..].starts_with(is_stop)
}

/// The best-scoring tags that form whole statements of whole words.
fn best_tags(text: &str, tokens: &[Token]) -> Vec<Tag> {
    let mut scores = ALL.map(|tag| if tag == Outside { 0.0 } else { f32::NEG_INFINITY });
    let mut trail = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        let is_tied = at > 0 && (tokens[at - 1].span.is_empty() || is_inside_word(text, token.span.start));
        let starts_line =
            at > 0 && text[tokens[at - 1].span.end.min(token.span.start)..token.span.start].contains('\n');
        let is_at_stop = at == 0 || is_at_stop(text, token.span.start);
        let steps = ALL.map(|tag| {
            let allowed = ALL.into_iter().filter(|&before| match tag == before.continued() {
                true => !starts_line || matches!(tag, Outside | Link),
                false => !is_tied && tag.may_follow(before),
            });
            let scored = allowed
                .map(|before| (before, scores[before as usize] + tag.logit(token) - tag.doubt(before, is_at_stop)));
            scored.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Outside, f32::NEG_INFINITY))
        });
        scores = steps.map(|(_, score)| score);
        trail.push(steps.map(|(before, _)| before));
    }
    let last =
        ALL.into_iter().filter(|&tag| tag != Link).max_by(|&a, &b| scores[a as usize].total_cmp(&scores[b as usize]));
    let (mut tag, mut tags) = (last.unwrap_or(Outside), vec![Outside; tokens.len()]);
    for (chosen, before) in tags.iter_mut().zip(&trail).rev() {
        (*chosen, tag) = (tag, before[tag as usize]);
    }
    tags
}

pub fn statements(text: &str, tokens: &[Token]) -> Vec<Found> {
    let tags = best_tags(text, tokens);
    let run = |start: usize, goes_on: fn(Tag) -> bool| {
        start..start + 1 + tags[start + 1..].iter().take_while(|&&tag| goes_on(tag)).count()
    };
    let bytes = |run: &Range<usize>| trimmed(text, tokens[run.start].span.start..tokens[run.end - 1].span.end);
    let mut found = Vec::new();
    for start in (0..tags.len()).filter(|&at| matches!(tags[at], Opens | OpensWithPart)) {
        let all = run(start, |tag| !matches!(tag, Outside | Opens | OpensWithPart));
        let whole = bytes(&all);
        let parts = all.clone().filter(|&at| matches!(tags[at], OpensPart | OpensWithPart));
        let parts: Vec<_> =
            parts.map(|at| run(at, |tag| tag == InPart)).filter(|part| has_words(&text[bytes(part)])).collect();
        let [first, .., last] = &parts[..] else {
            if has_words(&text[whole.clone()]) {
                found.push(Found { pieces: vec![whole.clone()], span: whole, label: label(&tokens[all]) });
            }
            continue;
        };
        let opening = whole.start..bytes(first).start.max(whole.start);
        let closing = bytes(last).end.min(whole.end)..whole.end;
        for part in &parts {
            let own = bytes(part);
            let span =
                if part == first { opening.start } else { own.start }..if part == last { closing.end } else { own.end };
            found.push(Found {
                pieces: vec![opening.clone(), own, closing.clone()],
                span,
                label: label(&tokens[part.clone()]),
            });
        }
    }
    found
}

/// Without the punctuation at its edges, but with the bracket or quote that closes one inside it.
fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let is_edge = |c: char| c.is_whitespace() || ",;:!?…–—。，、；！？".contains(c);
    let from_start = text[span.clone()].trim_start_matches(is_edge);
    let words = from_start.trim_end_matches(|c| is_edge(c) || c == '.');
    let start = span.end - from_start.len();
    let end = start + words.len();
    let closes = |&next: &char| match next {
        ')' => words.matches('(').count() > words.matches(')').count(),
        '”' => words.matches('“').count() > words.matches('”').count(),
        '"' | '`' => words.matches(next).count() % 2 == 1,
        _ => false,
    };
    start..end + text[end..].chars().next().filter(closes).map_or(0, char::len_utf8)
}

pub fn label(tokens: &[Token]) -> Label {
    let best = |outputs: Range<usize>| {
        let head_start = |output| if WEIGHTS.contains(&output) { HEAD_STARTS[output - WEIGHTS.start] } else { 0.0 };
        let total = |output: usize| tokens.iter().map(|token| token.logits[output] + head_start(output)).sum::<f32>();
        outputs.clone().max_by(|&a, &b| total(a).total_cmp(&total(b))).map_or(0, |best| best - outputs.start)
    };
    let [fact, preference, episode, instruction] =
        [Kind::Fact, Kind::Preference, Kind::Episode, Kind::Instruction].map(Sort::Memory);
    Label {
        sort: [fact, preference, episode, instruction, Sort::Passing, Sort::ToForget, Sort::Denial][best(SORTS)],
        weight: [Weight::Trivia, Weight::Ordinary, Weight::Identity, Weight::Vital][best(WEIGHTS)],
        leans: best(LEANING) == 1,
    }
}
