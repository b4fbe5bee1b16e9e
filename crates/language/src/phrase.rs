//! Makes a statement of the words that the reader marked: its subject named where that is safe, and its dates read.

use std::ops::Range;

use memory_text::{fold, sentence_spans, words};
use memory_time::{Bound, Dating, Mention, Tense, date_statement};

use crate::claim::{self, Claim, analyse};
use crate::clause::{Clause, Link, Mood, clauses};
use crate::discourse::Discourse;
use crate::entity::Referents;
use crate::lexicon::*;
use crate::marker::{self, Marker};
use crate::rewrite::{Rewriter, Voice, can_rewrite, finish};
use crate::token::{Token, tokenize};
use crate::{Kind, Role, Statement, Turn, Weight, speaker_name, weight};

/// How much of the turn before is read for the people in it, and of this one for a marker.
const LOOK_BACK: usize = 600;
/// More unmarked words than this between two statements may have brought in someone else.
const LONGEST_ASIDE: usize = 3;

/// A statement as the reader found it.
pub struct Said<'a> {
    pub words: &'a str,
    pub span: Range<usize>,
    pub kind: Kind,
    pub weight: Weight,
    /// It rests on words outside it.
    pub leans: bool,
    pub is_english: bool,
}

/// Takes the statements of one turn, in order.
pub struct Phraser<'a> {
    turn: &'a Turn<'a>,
    voice: Voice<'a>,
    discourse: Discourse,
    read_to: usize,
}

/// Whether the words name an end that lies beyond today and tonight.
pub fn ends_by_itself(words: &str, turn: &Turn) -> bool {
    let end = date_statement(words, turn.anchor, Tense::Unknown).forget_after;
    end.is_some_and(|end| end - turn.anchor.at > chrono::TimeDelta::hours(32))
}

/// A statement whose content is the whole turn, word for word.
pub fn verbatim(turn: &Turn, kind: Kind, weight: Weight) -> Statement {
    let said = Said { words: turn.text, span: 0..turn.text.len(), kind, weight, leans: false, is_english: true };
    let marker = marker::read(turn.text, turn.anchor);
    let dating =
        date_statement(&turn.text[marker.as_ref().map_or(0, |marker| marker.length)..], turn.anchor, Tense::Unknown);
    statement(turn.text.to_owned(), analyse(turn.text, turn.speaker, turn.anchor), said, turn, &dating, marker)
}

fn statement(
    content: String,
    claim: Claim,
    mut said: Said,
    turn: &Turn,
    dating: &Dating,
    marker: Option<Marker>,
) -> Statement {
    let since = dating.mentions.iter().any(|mention| mention.bound == Bound::Since && mention.period.is_some());
    let began = dating.event_at.filter(|&at| (since || said.kind == Kind::Fact) && at <= turn.anchor.at);
    if said.kind == Kind::Fact && turn.role == Role::User {
        said.weight = said.weight.max(weight::least(said.words, &claim, speaker_name(turn.speaker)));
    }
    let as_of = marker.as_ref().and_then(|marker| marker.as_of);
    Statement {
        content,
        span: said.span,
        kind: said.kind,
        weight: said.weight,
        stands_alone: !said.leans,
        is_static: (said.kind == Kind::Fact && said.weight >= Weight::Identity || said.kind == Kind::Instruction)
            && !said.leans
            && dating.forget_after.is_none(),
        event_at: dating.event_at,
        event_until: dating.event_until,
        forget_after: dating.forget_after,
        marker: marker.is_some(),
        as_of,
        valid_from: as_of.or(began),
        claim,
        setting: None,
    }
}

impl<'a> Phraser<'a> {
    /// `earlier` holds the last few turns of the same document, oldest first.
    pub fn new(turn: &'a Turn<'a>, earlier: &[Turn<'a>]) -> Self {
        let users = |count| earlier.iter().rev().take(count).find(|before| before.role == Role::User);
        let voice = match turn.role {
            Role::Assistant => {
                Voice { i: "Assistant", you: Some(speaker_name(users(earlier.len()).and_then(|user| user.speaker))) }
            }
            _ => Voice { i: speaker_name(turn.speaker), you: None },
        };
        let mut discourse = Discourse::default();
        if let Some(before) = users(2) {
            let text = &before.text[before.text.ceil_char_boundary(before.text.len().saturating_sub(LOOK_BACK))..];
            discourse.overhear(text, &Voice { i: speaker_name(before.speaker), you: None });
        }
        Self { turn, voice, discourse, read_to: 0 }
    }

    pub fn phrase(&mut self, mut said: Said) -> Statement {
        let turn = self.turn;
        if words(turn.text.get(self.read_to..said.span.start).unwrap_or_default()).nth(LONGEST_ASIDE).is_some() {
            self.discourse = Discourse::default();
        }
        self.read_to = said.span.end;
        let marker = self.marker_over(said.span.start);
        if let Some(inside) = marker::read(said.words, turn.anchor).filter(|inside| inside.length < said.words.len()) {
            said.words = &said.words[inside.length..];
        }
        let dating =
            if said.is_english { date_statement(said.words, turn.anchor, Tense::Unknown) } else { Dating::default() };
        let notes = date_notes(said.words, &dating);
        let mut tokens = tokenize(said.words, 0..said.words.len());
        let clauses = if tokens.is_empty() { Vec::new() } else { clauses(&mut tokens) };
        let mut rewriter = Rewriter { text: said.words, tokens: &tokens, voice: &self.voice, edits: Vec::new() };
        let is_rule = said.kind == Kind::Instruction;
        let (mut is_named, mut has_subject) = (None, false);
        if said.is_english && !is_rule && can_rewrite(said.words, &tokens, &self.voice) {
            is_named = name_subject(&self.discourse, &mut rewriter, &clauses[0]);
            third_person(&mut self.discourse, &mut rewriter, &clauses);
            has_subject = !rewriter.edits.is_empty() || !clauses[0].subject.is_empty();
        } else {
            self.discourse = Discourse::default();
        }
        let favourite = new_favourite(&mut rewriter, &clauses);
        is_named = favourite.as_ref().map_or(is_named, |_| Some(true));
        let plain = favourite.clone().unwrap_or_else(|| rewriter.whole(&[]));
        let mut content = favourite.unwrap_or_else(|| rewriter.whole(&notes));
        // The parse holds only the pronoun, where the claim needs whom it stands for.
        let mut claim = match is_named == Some(true) || self.voice.you.is_some() {
            true => analyse(&plain, self.voice.you.or(turn.speaker), turn.anchor),
            false => claim::of_sentence(said.words, self.voice.i, &tokens, &clauses),
        };
        if self.voice.you.is_some() {
            let is_done = clauses.first().and_then(|first| first.verb).is_some_and(|verb| verb.happened());
            let is_own = tokens.first().is_some_and(|first| first.is("i") || first.form == Form::Past);
            claim.change = if is_own { is_done } else { claim.change && !claim.is_about_speaker() };
            claim.is_aside = said.is_english
                && !claim.change
                && !tokens.iter().any(|token| token.has(ADDRESSEE) || token.is_any(["we", "our"]));
        }
        if !has_subject && !is_rule && (turn.speaker.is_some() || turn.role == Role::Assistant) {
            content = format!("{content} (said by {})", self.voice.i);
        }
        said.leans = is_named.map_or(said.leans, |is_named| !is_named);
        statement(finish(&content, self.voice.i), claim, said, turn, &dating, marker)
    }

    /// The marker that opens the sentence holding this byte, or that stands alone before it.
    fn marker_over(&self, at: usize) -> Option<Marker> {
        let text = self.turn.text;
        let start = text.ceil_char_boundary(at.saturating_sub(LOOK_BACK));
        let near = &text[start..text.floor_char_boundary(at + LOOK_BACK)];
        let sentences: Vec<_> = sentence_spans(near).take_while(|sentence| start + sentence.start <= at).collect();
        let mut markers =
            sentences.iter().rev().map(|sentence| (marker::read(&near[sentence.clone()], self.turn.anchor), sentence));
        let own = markers.next()?.0;
        own.or_else(|| {
            markers.next().and_then(|(marker, sentence)| marker.filter(|marker| marker.length == sentence.len()))
        })
    }
}

fn third_person(discourse: &mut Discourse, rewriter: &mut Rewriter, clauses: &[Clause]) {
    let (tokens, voice) = (rewriter.tokens, rewriter.voice);
    let (referents, mut speaker_acts) = (Referents::new(voice.i), false);
    for clause in clauses {
        let subject = &tokens[clause.subject.clone()];
        let is_speaker = matches!(subject, [only] if only.is("i") || voice.you.is_some() && only.is("you"));
        speaker_acts = is_speaker || speaker_acts && subject.is_empty();
        if let Some(verb) = clause.verb.filter(|_| speaker_acts && !is_speaker && clause.mood == Mood::Statement) {
            rewriter.agree(verb.finite);
        }
        rewriter.pronouns(clause, speaker_acts);
        discourse.note(rewriter, clause, &referents);
    }
}

/// What to add after each phrase whose meaning rests on the day that it was said.
fn date_notes(words: &str, dating: &Dating) -> Vec<(usize, String)> {
    let is_noted = |mention: &&Mention| {
        let is_clock = mention.period.is_some_and(|period| period.end - period.start <= chrono::TimeDelta::hours(1));
        // Which "May" is meant is a guess, which may date the event but not go into its words.
        let only_adds_year = mention.label.split_once(' ').is_some_and(|(month, year)| {
            let said = fold(&words[mention.span.clone()]);
            year.parse::<u16>().is_ok()
                && said.contains(&fold(month))
                && !["last", "next", "this"].iter().any(|word| said.contains(word))
        });
        let is_possessive = words[mention.span.end..].starts_with(['\'', '’']);
        !only_adds_year
            && !is_possessive
            && mention.relative
            && !mention.label.is_empty()
            && (!is_clock || dating.mentions.len() == 1 && mention.span.len() > 9)
    };
    dating.mentions.iter().filter(is_noted).map(|mention| (mention.span.end, format!(" ({})", mention.label))).collect()
}

/// Where a pronoun opens the statement, names it if just one person or thing fits, and says whether one did.
fn name_subject(discourse: &Discourse, rewriter: &mut Rewriter, clause: &Clause) -> Option<bool> {
    let tokens = rewriter.tokens;
    let verb = clause.verb.filter(|_| clause.link == Link::Main)?;
    let (subject, predicate) = (&tokens[clause.subject.clone()], &tokens[verb.main + 1..clause.range.end]);
    let possessive = |at: usize| discourse.person(&tokens[at]).map(|name| format!("{name}'s"));
    let name = match subject {
        [first] if first.is_any(["he", "she"]) => discourse.person(first).map(String::from),
        [first, _, ..] if first.is_any(["his", "her"]) => possessive(clause.subject.start),
        [first] if first.is_any(["it", "they"]) && !clause.has_unnamed_agent(tokens) => {
            discourse.thing(first).filter(|_| gives_value(predicate)).map(String::from)
        }
        // "Black is her favourite".
        _ if tokens[verb.main].has(BE) && predicate.len() > 1 && predicate[0].is_any(["his", "her"]) => {
            let name = possessive(verb.main + 1);
            return Some(name.map(|name| rewriter.replace(verb.main + 1..verb.main + 2, name)).is_some());
        }
        _ => return None,
    };
    Some(name.map(|name| rewriter.replace_subject(clause.subject.start, &name)).is_some())
}

/// "Sarah is over red, black is her favourite now" as "Sarah's favourite color is black now", so that the old value is
/// not kept alive.
fn new_favourite(rewriter: &mut Rewriter, clauses: &[Clause]) -> Option<String> {
    let ([.., outgoing, incoming], tokens) = (clauses, rewriter.tokens) else { return None };
    let (gone, verb, whose) = (outgoing.verb?, incoming.verb?, clauses[0].subject.clone());
    let ([value], [owner, favourite, ..]) = (&tokens[incoming.subject.clone()], &tokens[verb.main + 1..]) else {
        return None;
    };
    let is_over = gone.negated || gone.ended || tokens.get(gone.main + 1)?.is("over");
    let is_named = tokens[whose.clone()].first().is_some_and(|first| !first.has(PRONOUN));
    let is_same_kind = tokens[gone.main..outgoing.range.end].iter().any(|old| old.kind == value.kind);
    let kind = LEXICON.kind_name(value.kind?)?;
    (is_over && is_named && is_same_kind && owner.is_any(["his", "her"]) && favourite.means("favorite")).then(|| {
        let [name, noun, rest] =
            [whose, verb.main + 2..verb.main + 3, verb.main + 3..tokens.len()].map(|part| rewriter.render(part, &[]));
        format!("{name}'s {noun} {kind} is {} {rest}", &rewriter.text[value.span.clone()])
    })
}

/// "It is on version 8" is about the thing before, as "it was lovely" need not be.
fn gives_value(predicate: &[Token]) -> bool {
    let is_value = |token: &Token| {
        token.code
            || token.name
            || token.has(NUMBER | WEEKDAY | CHANGE)
            || LEXICON.is_state(token.word) && !token.has(PREPOSITION)
    };
    predicate.iter().any(is_value) && !predicate.iter().any(|token| token.has(SPEAKER | EVALUATIVE | ADDRESSEE))
}
