//! Turns a message into statements that read on their own.

use std::ops::Range;

use memory_text::LONGEST_SENTENCE;
use memory_time::{Anchor, Bound, Dating, date_statement};

use crate::assertion::{Shape, family};
use crate::claim::{Claim, analyse};
use crate::clause::{Clause, Link, Mood, clauses};
use crate::discourse::Discourse;
use crate::entity::Referents;
use crate::group::{Group, groups, hands_over_text};
use crate::lexicon::*;
use crate::marker::{self, Marker};
use crate::rewrite::{Rewriter, Voice, finish};
use crate::token::{Token, tokenize};
use crate::worth::{is_foreign, is_worth_keeping, without_vocative};
use crate::{Kind, Options, Role, Statement, Turn, answer, prose, speaker_name};

/// How much of the turn before is read for pronouns.
const LOOK_BACK: usize = 600;

pub(crate) fn statements(turn: &Turn, earlier: &[Turn], poll: &mut dyn FnMut()) -> Vec<Statement> {
    let user = earlier.iter().rev().find(|before| before.role == Role::User).and_then(|before| before.speaker);
    let mut extractor = Extractor {
        anchor: turn.anchor,
        conversation: !earlier.is_empty(),
        discourse: Discourse::default(),
        quoting: false,
        marker: None,
        found: Vec::new(),
    };
    if let Some(before) = earlier.iter().rev().take(2).find(|before| before.role == Role::User) {
        let tail = &before.text[before.text.ceil_char_boundary(before.text.len().saturating_sub(LOOK_BACK))..];
        extractor.turn(&Turn { text: tail, ..*before }, None, None, poll);
        extractor.discourse.forget_things();
        (extractor.found, extractor.marker) = (Vec::new(), None);
    }
    let asked = earlier
        .last()
        .filter(|before| before.role != Role::Other && (before.role != turn.role || before.speaker != turn.speaker));
    extractor.turn(turn, user, asked.map(|before| before.text), poll);
    if let Some(name) = turn.speaker {
        // A named speaker who introduces themselves tells us nothing.
        let tautology = format!("{name} is {name}.");
        extractor.found.retain(|statement| statement.content != tautology);
    }
    extractor.found
}

/// The whole text as one statement, word for word.
pub fn describe(turn: &Turn) -> Statement {
    let marker = marker::read(turn.text, turn.anchor);
    let said = &turn.text[marker.as_ref().map_or(0, |marker| marker.length)..];
    let dating = date_statement(said, turn.anchor, memory_time::Tense::Unknown);
    statement(turn.text.to_owned(), 0..turn.text.len(), turn.speaker, turn.anchor, &dating, marker.as_ref()).0
}

fn statement(
    content: String,
    span: Range<usize>,
    speaker: Option<&str>,
    anchor: Anchor,
    dating: &Dating,
    marker: Option<&Marker>,
) -> (Statement, Claim) {
    let claim = analyse(&content, speaker, anchor, false, &Options::default());
    let since = dating.mentions.iter().any(|mention| mention.bound == Bound::Since && mention.period.is_some());
    let began = since
        || claim.lasting && claim.change && claim.assertions.iter().all(|assertion| assertion.shape != Shape::Measure);
    let as_of = marker.and_then(|marker| marker.as_of);
    let kind = claim.kind();
    let statement = Statement {
        content,
        span,
        kind: if kind == Kind::Fact && dating.forget_after.is_some() && claim.assertions.is_empty() {
            Kind::Episode
        } else {
            kind
        },
        is_static: claim.identity && dating.forget_after.is_none(),
        weight: 1,
        stands_alone: true,
        event_at: dating.event_at,
        event_until: dating.event_until,
        forget_after: dating.forget_after,
        marker: marker.is_some(),
        as_of,
        valid_from: as_of.or(dating.event_at.filter(|&at| began && at <= anchor.at)),
    };
    (statement, claim)
}

struct Extractor {
    anchor: Anchor,
    conversation: bool,
    discourse: Discourse,
    /// The rest of the turn is text to be translated or corrected.
    quoting: bool,
    /// A marker waiting for its sentence.
    marker: Option<Marker>,
    found: Vec<Statement>,
}

/// A sentence, parsed.
struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token],
    clauses: &'a [Clause],
    voice: &'a Voice<'a>,
}

impl Extractor {
    fn turn(&mut self, turn: &Turn, user: Option<&str>, mut asked: Option<&str>, poll: &mut dyn FnMut()) {
        self.quoting = false;
        for mut sentence in prose::sentences_of(turn.text, poll).filter(|_| turn.role != Role::Other) {
            self.quoting &= sentence.role.is_none() || !turn.text[..sentence.span.start].trim_end().ends_with(':');
            if self.quoting {
                continue;
            }
            let said = sentence.span.clone();
            let voice = match sentence.role.filter(|_| turn.role == Role::User).unwrap_or(turn.role) {
                Role::User => {
                    let i = speaker_name(sentence.speaker.or(turn.speaker));
                    Voice { i, we: format!("{i} and others"), you: None }
                }
                Role::Assistant => {
                    let you = speaker_name(if turn.role == Role::User { turn.speaker } else { user });
                    Voice { i: "Assistant", we: format!("{you} and the assistant"), you: Some(you) }
                }
                Role::Other => continue,
            };
            if let Some(marker) = marker::read(&turn.text[said.clone()], self.anchor) {
                sentence.span.start += marker.length;
                self.marker = Some(marker);
            }
            let mut tokens = tokenize(turn.text, sentence.span.clone());
            if tokens.is_empty() {
                continue;
            }
            let completed = asked
                .take()
                .filter(|_| voice.you.is_none())
                .and_then(|asked| answer::complete(asked, turn.text, &tokens))
                .or_else(|| introduction(turn.text, &tokens));
            let first = self.found.len();
            if let Some(text) = completed {
                self.sentence(&text, &mut tokenize(&text, 0..text.len()), &voice);
                self.found.truncate(first + 1);
                self.found[first..].iter_mut().for_each(|statement| statement.span = sentence.span.clone());
            } else {
                self.sentence(turn.text, &mut tokens, &voice);
            }
            self.marker = None;
        }
    }

    fn sentence(&mut self, text: &str, tokens: &mut [Token], voice: &Voice) {
        if tokens.iter().all(|token| token.quoted || token.has(PUNCTUATION)) {
            return;
        }
        if is_foreign(tokens) {
            if voice.you.is_none() && !tokens.iter().any(|token| token.is("?")) {
                let span = tokens[0].span.start..tokens[tokens.len() - 1].span.end;
                let content = finish(&text[span.clone()], voice.i);
                self.found.push(
                    statement(content, span, Some(voice.i), self.anchor, &Dating::default(), self.marker.as_ref()).0,
                );
            }
            return;
        }
        let clauses = clauses(tokens);
        let sentence = Sentence { text, tokens, clauses: &clauses, voice };
        let groups = groups(tokens, &clauses);
        self.quoting = clauses.iter().any(|clause| hands_over_text(tokens, clause));
        let mut rewriter = Rewriter { text, tokens, voice, edits: Vec::new() };
        let referents = Referents::new(voice.i);
        let mut subject = Subject { words: voice.i.to_owned(), speaks: true, singular_speaker: true, unsaid: true };
        let mut made: Vec<(Statement, Claim)> = Vec::new();
        let mut resolved = Vec::with_capacity(clauses.len());
        for (at, clause) in clauses.iter().enumerate() {
            let opens = groups.iter().any(|group| group.clauses.start == at || group.main == at);
            resolved.push(self.rewrite(&sentence, &mut rewriter, clause, opens, &mut subject));
            self.discourse.note(&mut rewriter, clause, &referents);
        }
        for group in &groups {
            made.extend(self.statement(&sentence, &mut rewriter, group, &resolved[group.main]));
        }
        fold_outgoing_taste(&mut made, voice.i, self.anchor);
        self.found.extend(made.into_iter().map(|(statement, _)| statement));
    }

    /// Names the pronouns of a clause. `subject` is that of the clause before, and becomes this one's.
    fn rewrite(
        &self,
        sentence: &Sentence,
        rewriter: &mut Rewriter,
        clause: &Clause,
        opens: bool,
        subject: &mut Subject,
    ) -> Resolved {
        let (tokens, voice) = (sentence.tokens, sentence.voice);
        let own = &tokens[clause.subject.clone()];
        let is_speaker = |token: &Token| token.is_any(["i", "we"]) || voice.you.is_some() && token.is("you");
        let mut resolved = Resolved::default();
        let Some(verb) = clause.verb.filter(|_| clause.mood == Mood::Statement) else {
            rewriter.pronouns(clause, false, false);
            return resolved;
        };
        let predicate = &tokens[verb.main + 1..clause.range.end];
        let repeats = !opens
            && clause.link == Link::Main
            && subject.singular_speaker
            && own.len() == 1
            && own[0].is("i")
            && tokens[..clause.subject.start].last().is_some_and(|link| link.has(COORDINATOR));
        match own.first() {
            None => {
                let finite = &tokens[verb.finite];
                if subject.singular_speaker {
                    rewriter.agree(verb.finite);
                }
                let helper = if finite.is("been") {
                    " has"
                } else if finite.form == Form::Gerund || finite.is("gonna") {
                    " is"
                } else {
                    ""
                };
                resolved.prefix = if opens { format!("{}{helper} ", subject.words) } else { String::new() };
                if subject.unsaid && tokens[clause.body].capital {
                    rewriter.replace(
                        clause.body..clause.body + 1,
                        sentence.text[tokens[clause.body].span.clone()].to_lowercase(),
                    );
                }
            }
            Some(first) if opens && first.is_any(["he", "she", "his", "her"]) => {
                let name = self
                    .discourse
                    .person(first)
                    .map(|name| if first.has(POSSESSIVE) { format!("{name}'s") } else { name.to_owned() });
                resolved.dangles = name.is_none() && !predicate.iter().any(|token| token.name || token.code);
                name.inspect(|name| rewriter.replace_subject(clause.subject.start, name));
                resolved.named = true;
            }
            Some(first) if opens && own.len() == 1 && first.is_any(["it", "they"]) => {
                let gives_value = predicate.iter().any(|token| {
                    token.code
                        || token.name
                        || token.has(NUMBER | WEEKDAY | CHANGE)
                        || LEXICON.is_state(token.word) && !token.has(PREPOSITION)
                }) && !predicate.iter().any(|token| token.has(SPEAKER | EVALUATIVE | ADDRESSEE));
                let thing = self.discourse.thing(first).filter(|_| gives_value);
                let person =
                    self.discourse.person(first).filter(|_| first.is("they") && clause.link == Link::Complement);
                if let Some(name) = person.filter(|_| thing.is_none()) {
                    // "The customer said they like tea" is about one person.
                    rewriter.replace(clause.subject.start..clause.subject.end, name);
                    rewriter.agree(clause.subject.end);
                }
                resolved.named =
                    thing.or(person).inspect(|name| rewriter.replace_subject(clause.subject.start, name)).is_some();
            }
            Some(_) => {}
        }
        // An ending has to say what ended.
        let ends = verb.negated
            || verb.ended
            || verb.happened() && predicate.len() <= 6
            || predicate.iter().any(|token| token.has(CEASED));
        if let Some(at) = predicate
            .iter()
            .take(3)
            .position(|token| token.is_any(["it", "them"]))
            .filter(|_| opens && ends && !resolved.named)
            && let Some(name) = self.discourse.thing(&predicate[at])
        {
            rewriter.replace(verb.main + 1 + at..verb.main + 2 + at, name);
            resolved.named = true;
        }
        // "Black is her favourite": whose it is has to be said.
        if let Some(at) = predicate
            .iter()
            .take(2)
            .position(|token| token.is_any(["his", "her"]))
            .filter(|_| opens && tokens[verb.main].has(BE) && !resolved.named)
            && let Some(name) = self.discourse.person(&predicate[at])
        {
            rewriter.replace(verb.main + 1 + at..verb.main + 2 + at, format!("{name}'s"));
        }
        resolved.speaks = if own.is_empty() {
            subject.speaks
        } else {
            own.len() == 1 && is_speaker(&own[0]) || own.last().is_some_and(is_speaker)
        };
        rewriter.pronouns(clause, resolved.speaks && own.len() <= 1, repeats);
        if !own.is_empty() && (clause.link != Link::Relative && clause.link != Link::Subordinate || opens) {
            let mut words = rewriter.render(clause.subject.clone(), &[]);
            if own.len() == 1 && (is_speaker(&own[0]) || resolved.named) {
                let edit =
                    rewriter.edits.iter().find(|(range, _)| range.start == clause.subject.start && range.len() == 2);
                words = edit
                    .and_then(|(_, words)| words.rsplit_once(' '))
                    .map_or(if repeats { voice.i.to_owned() } else { words }, |(name, _)| name.to_owned());
            }
            *subject = Subject {
                words,
                speaks: resolved.speaks,
                singular_speaker: own.len() == 1 && own[0].is_any(["i", "you"]) && resolved.speaks,
                unsaid: false,
            };
        }
        resolved
    }

    fn statement(
        &self,
        sentence: &Sentence,
        rewriter: &mut Rewriter,
        group: &Group,
        resolved: &Resolved,
    ) -> Option<(Statement, Claim)> {
        let (tokens, voice) = (sentence.tokens, sentence.voice);
        let (first, main) = (&sentence.clauses[group.clauses.start], &sentence.clauses[group.main]);
        let start = if group.main == group.clauses.start { first.body } else { first.body.saturating_sub(1) };
        let words = tokens.get(start..sentence.clauses[group.clauses.end - 1].range.end)?;
        let words = &words[..=words
            .iter()
            .rposition(|token| token.quoted || token.is(")") || !token.has(PUNCTUATION | COORDINATOR))?];
        let words = without_vocative(words);
        let span = words.first()?.span.start..words.last()?.span.end;
        let worth = if voice.you.is_some() {
            true
        } else {
            is_worth_keeping(tokens, main, words, resolved.speaks, self.conversation)
                || resolved.named
                    && main.verb.is_some_and(|verb| !verb.unreal)
                    && !words.iter().any(|token| token.has(EVALUATIVE | ADDRESSEE | CHATTY))
        };
        if !worth || resolved.dangles || span.len() > LONGEST_SENTENCE {
            return None;
        }
        let dated = words.iter().any(|token| token.has(TIME | NUMBER | TEMPORARY | DISTANT) || token.is("may"));
        let dating = if dated {
            date_statement(&sentence.text[span.clone()], self.anchor, memory_time::Tense::Unknown)
        } else {
            Dating::default()
        };
        let relative = dating.mentions.iter().filter(|mention| {
            mention.relative
                && !mention.label.is_empty()
                && mention.period.is_some_and(|period| {
                    period.end - period.start > chrono::TimeDelta::hours(1)
                        || dating.mentions.len() == 1 && mention.span.len() > 9
                })
        });
        let notes: Vec<_> =
            relative.map(|mention| (span.start + mention.span.end, format!(" ({})", mention.label))).collect();
        let content =
            finish(&format!("{}{}", resolved.prefix, rewriter.render(start..start + words.len(), &notes)), voice.i);
        let made =
            statement(content, span, Some(voice.you.unwrap_or(voice.i)), self.anchor, &dating, self.marker.as_ref());
        (voice.you.is_none() || is_about_user(tokens, main, &made.1)).then_some(made)
    }
}

/// The subject that a clause without one shares.
struct Subject {
    words: String,
    speaks: bool,
    singular_speaker: bool,
    /// No clause has had a subject yet.
    unsaid: bool,
}

#[derive(Default)]
struct Resolved {
    /// The subject that the clause left out.
    prefix: String,
    speaks: bool,
    /// A pronoun was given its name.
    named: bool,
    /// It is about a "he" or "she" who could be anyone.
    dangles: bool,
}

/// "Call me Kit" is a command in form only.
fn introduction(text: &str, tokens: &[Token]) -> Option<String> {
    let at = tokens.windows(2).take(6).position(|pair| pair[0].is_any(["call", "calls"]) && pair[1].is("me"))?;
    let polite = tokens[..at].iter().all(|token| {
        token.has(FILLER | ADVERB | PUNCTUATION)
            || token.is_any(["you", "can", "everyone", "everybody", "people", "most", "my", "friends"])
    });
    let name: Vec<&Token> = tokens[at + 2..]
        .iter()
        .take_while(|token| token.is_content() && !token.has(TIME | PARTICLE | NUMBER | FILLER) || token.quoted)
        .collect();
    let change = if tokens.iter().any(|token| token.has(CHANGE)) { " now" } else { "" };
    (polite && name.len() <= 3)
        .then_some(format!("I go by {}{change}.", &text[name.first()?.span.start..name.last()?.span.end]))
}

/// From the assistant, only what it repeats about the user or says was agreed.
fn is_about_user(tokens: &[Token], clause: &Clause, claim: &Claim) -> bool {
    let Some(verb) = clause.verb.filter(|verb| clause.mood == Mood::Statement && !verb.unreal) else { return false };
    let Some(subject) = tokens[clause.subject.clone()].first() else { return false };
    let rest = &tokens[verb.main + 1..clause.range.end];
    let specific = rest.iter().any(|token| token.name || token.code || token.has(WEEKDAY | NUMBER));
    let attribute = claim.assertions.iter().any(|assertion| assertion.shape != Shape::Tie && assertion.strict);
    let recalled = clause.link == Link::Complement || clause.link == Link::Subordinate;
    match () {
        _ if subject.is_any(["i", "we"]) => {
            (verb.happened() && LEXICON.class(tokens[verb.main].lemma).meets(AGREEING)
                || clause.link == Link::Complement && subject.is("we"))
                && rest.iter().any(Token::is_content)
        }
        _ if subject.is("you") => {
            !tokens[verb.finite].has(MODAL)
                && (recalled
                    && rest.iter().any(|token| token.is_content() && !token.has(VAGUE | EVALUATIVE | REACTION))
                    && !LEXICON.class(tokens[verb.main].lemma).meets(PHATIC | INTENT)
                    || specific
                        && claim.assertions.iter().any(|assertion| assertion.shape == Shape::Slot && assertion.strict)
                    || rest.iter().take(2).any(|token| token.is("allergic")))
        }
        _ => {
            subject.is("your")
                && (recalled || attribute && specific && tokens[verb.main].has(BE) && !tokens[verb.finite].is("can"))
        }
    }
}

/// "She's over red, black is her favourite now" becomes one statement that does not keep the old value alive.
fn fold_outgoing_taste(made: &mut Vec<(Statement, Claim)>, speaker: &str, anchor: Anchor) {
    let [(outgoing, ended), (incoming, favorite)] = made.as_mut_slice() else { return };
    let dropped = ended
        .assertions
        .iter()
        .find(|tie| tie.facet == family::LIKE && !tie.holds && tie.change)
        .and_then(|tie| tie.value.kind);
    let chosen = favorite
        .assertions
        .iter()
        .find(|slot| slot.shape == Shape::Slot && slot.holds && LEXICON.class(slot.head).meets(SELECTOR))
        .and_then(|slot| slot.value.kind);
    let Some(noun) = dropped.filter(|_| dropped == chosen).and_then(|kind| LEXICON.kind_name(kind)) else { return };
    let Some((value, rest)) = incoming.content.split_once(" is ") else { return };
    let Some(selector) =
        ["favourite", "favorite"].into_iter().find_map(|word| rest.find(word).map(|at| at + word.len()))
    else {
        return;
    };
    let content =
        finish(&format!("{} {noun} is {}{}", &rest[..selector], value.to_lowercase(), &rest[selector..]), speaker);
    *favorite = analyse(&content, Some(speaker), anchor, false, &Options::default());
    (incoming.content, incoming.span.start) = (content, outgoing.span.start);
    made.remove(0);
}
