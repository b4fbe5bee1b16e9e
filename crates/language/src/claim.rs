//! What the grammar can tell of a statement: its subject, its words, and the names and relations in it.

use memory_time::Anchor;

use crate::clause::{Clause, Link, Mood, clauses};
use crate::entity::{Entity, Referents};
use crate::frame::Sign;
use crate::lexicon::*;
use crate::predicate::Predicate;
use crate::token::{Token, tokenize};
use crate::verb::Verb;
use crate::word::{Word, Words};
use crate::{Relation, marker, names, relation, signature};

/// Only this many clauses of a long memory are read for relations.
const MAX_CLAUSES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    /// Equal for two wordings of the same statement.
    pub(crate) signature: Word,
    pub(crate) words: Words,
    pub(crate) figures: Words,
    /// What it says was left behind: "from MySQL to PostgreSQL".
    pub(crate) outgoing: Words,
    pub(crate) subject: Words,
    pub(crate) about_person: bool,
    about_speaker: bool,
    /// Its subject is one of a series: "Locker 40", "Parcel P7".
    pub(crate) is_numbered: bool,
    pub(crate) verb: Option<Word>,
    /// It says how things are or have become, and neither denies nor foretells it.
    pub(crate) affirms: bool,
    pub(crate) change: bool,
    /// It is an assistant's, and neither about the user nor a report of work.
    pub is_aside: bool,
    relations: Vec<Relation>,
    names: Vec<String>,
}

impl Claim {
    /// Whether it has words of change: "now", "no longer", "moved". From an assistant, only a report of work has.
    pub fn announces_change(&self) -> bool {
        self.change
    }

    /// Whether its subject is the speaker alone, or something of theirs.
    pub fn is_about_speaker(&self) -> bool {
        self.about_speaker
    }

    pub fn relations(&self) -> &[Relation] {
        &self.relations
    }

    /// The named people, places, organisations and things that it mentions, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

/// Analyses a memory that is known only by its content, in which "I" is `speaker`, or "User" without one.
pub fn analyse(content: &str, speaker: Option<&str>, anchor: Anchor) -> Claim {
    let mut reader = Reader::new(content, crate::speaker_name(speaker));
    let start = marker::read(content, anchor).map_or(0, |opening| opening.length);
    for span in memory_text::sentence_spans(&content[start..]) {
        let mut tokens = tokenize(content, start + span.start..start + span.end);
        drop_notes(&mut tokens);
        mark_speaker(&mut tokens, &reader.referents.speaker);
        let clauses = clauses(&mut tokens);
        reader.sentence(&tokens, &clauses);
    }
    reader.finish()
}

/// The same for a sentence that has been parsed.
pub(crate) fn of_sentence(text: &str, speaker: &str, tokens: &[Token], clauses: &[Clause]) -> Claim {
    let mut reader = Reader::new(text, speaker);
    reader.sentence(tokens, clauses);
    reader.finish()
}

/// The speaker's name stands where "I" stood, and opens a clause as surely.
fn mark_speaker(tokens: &mut [Token], speaker: &Words) {
    for at in 0..tokens.len() {
        let token = &tokens[at];
        if speaker.has(token.word) && (token.capital || at == 0) && !token.has(SPEAKER) && !token.quoted {
            let verb = tokens[at + 1..].iter().find(|token| !token.has(ADVERB | NEGATION));
            let acts = verb.is_some_and(|verb| {
                verb.is_auxiliary()
                    || verb.has(TIMELESS)
                    || matches!(verb.form, Form::Third | Form::Past)
                    || verb.plural && verb.class == Class::default() && verb.kind.is_none()
            });
            let alone = speaker.len() == 1 && (at == 0 || !tokens[at - 1].has(DETERMINER | POSSESSIVE));
            tokens[at].make_name();
            if acts && alone {
                tokens[at].class = SUBJECT;
            }
        }
    }
}

/// Removes a date or a speaker in brackets, which is no part of what was said.
fn drop_notes(tokens: &mut Vec<Token>) {
    let note = |tokens: &[Token], open: usize| {
        let inside = &tokens[open + 1..][..tokens[open + 1..].iter().take(14).position(|token| token.is(")"))?];
        let is_date = inside.iter().any(|token| token.is_year)
            && inside.iter().all(|token| token.has(NUMBER | TIME | PUNCTUATION) || token.is_any(["to", "at", "may"]));
        (is_date || matches!(inside, [said, by, ..] if said.is("said") && by.is("by")))
            .then(|| open..open + inside.len() + 2)
    };
    while let Some(note) = (1..tokens.len()).filter(|&at| tokens[at].is("(")).find_map(|open| note(tokens, open)) {
        tokens.drain(note);
    }
}

struct Reader<'a> {
    text: &'a str,
    speaker: &'a str,
    referents: Referents,
    claim: Claim,
    clauses_read: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, speaker: &'a str) -> Self {
        Reader { text, speaker, referents: Referents::new(speaker), claim: Claim::default(), clauses_read: 0 }
    }

    fn finish(mut self) -> Claim {
        if self.claim.signature == Word::default() {
            self.claim.signature = Word::of(self.text.trim());
        }
        self.claim
    }

    fn sentence(&mut self, tokens: &[Token], clauses: &[Clause]) {
        signature::extend(&mut self.claim, tokens, &self.referents.speaker);
        if self.clauses_read >= MAX_CLAUSES {
            return;
        }
        names::read(self.text, tokens, clauses, &mut self.claim.names);
        if clauses.iter().any(|clause| clause.is_conditional(tokens)) {
            return;
        }
        let mut subjects = Vec::new();
        for clause in clauses.iter().take(MAX_CLAUSES - self.clauses_read) {
            let clause = &labelled(tokens, clause).unwrap_or_else(|| clause.clone());
            self.clauses_read += 1;
            let Some(verb) = clause.verb.filter(|_| clause.mood == Mood::Statement) else { continue };
            subjects = self.subjects(tokens, clause, subjects);
            let is_claimed = match clause.link {
                Link::Main => true,
                Link::Complement | Link::Relative => false,
                Link::Subordinate => clause
                    .subordinator(tokens)
                    .is_some_and(|word| word.is_any(["since", "because", "though", "although"])),
            };
            if is_claimed && !tokens[clause.range.clone()].iter().any(|token| token.has(DOUBT)) {
                subjects.iter().for_each(|subject| self.clause(tokens, clause, verb, subject));
            }
        }
    }

    /// `before` are those of the clause before.
    fn subjects(&self, tokens: &[Token], clause: &Clause, before: Vec<Entity>) -> Vec<Entity> {
        let range = clause.subject.clone();
        let read = |range| Entity::read(tokens, range, &self.referents);
        match &tokens[range.clone()] {
            [] if before.is_empty() => vec![Entity::speaker(&self.referents)],
            [] => before,
            [word] if word.is_any(["he", "she", "it", "they", "there", "which", "who"]) => Vec::new(),
            phrase => match phrase.iter().position(|token| token.is("and")).map(|at| range.start + at) {
                Some(and) if !phrase[0].is("the") && !phrase.iter().any(|token| token.has(PREPOSITION)) => {
                    [range.start..and, and + 1..range.end].map(read).into_iter().filter(|one| !one.is_vague).collect()
                }
                _ => vec![read(range)],
            },
        }
    }

    fn clause(&mut self, tokens: &[Token], clause: &Clause, verb: Verb, subject: &Entity) {
        if !subject.is_vague && (subject.is_person || !subject.is_definite) {
            self.referents.subject = subject.words.clone();
        }
        let predicate =
            Predicate { tokens, clause: clause.body..clause.range.end, subject, verb, referents: &self.referents };
        let (claim, matches) = (&mut self.claim, predicate.frames());
        relation::read(self.text, self.speaker, &predicate, &matches, &mut claim.relations, &mut claim.names);
        let has_changed = verb.happened() && LEXICON.class(predicate.main().lemma).meets(CHANGING | ENDING);
        let is_event = matches.iter().any(|found| matches!(found.sign, Sign::Starts | Sign::Ends));
        if let Some(from) = predicate.words().iter().position(|token| token.is("from")).filter(|_| has_changed)
            && let [_, old, to, ..] = &predicate.words()[from..]
            && to.is("to")
        {
            claim.outgoing.add(LEXICON.attribute(old.stem));
        }
        claim.change |= predicate.announces_change() || verb.begun || has_changed || is_event;
        if claim.verb.is_none() && !subject.is_vague {
            (claim.subject, claim.about_person) = (subject.words.clone(), subject.is_person);
            let phrase = &tokens[subject.range.clone()];
            claim.about_speaker = !phrase.iter().any(|token| token.is_any(["we", "our"]))
                && (subject.is_speaker
                    || phrase.iter().any(|token| token.has(SPEAKER) || self.referents.speaker.has(token.word)));
            // "Room 4 is the meeting room" is about the meeting room.
            let after = tokens.get(verb.main + 1).filter(|_| predicate.main().has(BE));
            let names_a_role = after.is_some_and(|next| next.is("the") || next.has(POSSESSIVE));
            claim.is_numbered = !names_a_role
                && matches!(phrase, [_, .., last] if last.code && self.text[last.span.clone()].ends_with(|c: char| c.is_ascii_digit()));
            claim.verb = Some(predicate.main().verb());
            claim.affirms = predicate.holds() && (verb.is_present() || has_changed);
        }
    }
}

/// "Allergies: peanuts, shellfish" reads as if the colon were "is".
fn labelled(tokens: &[Token], clause: &Clause) -> Option<Clause> {
    let colon = (clause.body + 1..clause.range.end.saturating_sub(1))
        .take(6)
        .find(|&at| tokens[at].is(":") && tokens[at].span.end < tokens[at + 1].span.start)?;
    let plain = tokens[clause.body..colon].iter().all(|token| !token.has(PUNCTUATION)) && clause.range.end - colon <= 8;
    let verb = Some(Verb { finite: colon, main: colon, ..Verb::default() });
    (plain && clause.mood == Mood::Fragment).then(|| Clause {
        mood: Mood::Statement,
        subject: clause.body..colon,
        verb,
        ..clause.clone()
    })
}
