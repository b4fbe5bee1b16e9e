//! What the words around the time phrases say: the tense of each clause, and whether it tells of something that passes.

use crate::Tense;
use crate::grammar::Phrase;
use crate::lexicon::Class;
use crate::token::{Kind, Tokens};

#[derive(Clone, Copy, Default)]
pub(crate) struct Clause {
    /// The index of the token after it.
    end: usize,
    pub tense: Option<Tense>,
    /// "Am working".
    pub progressive: bool,
    /// Has a form of "be" or "have" in the present.
    pub copula: bool,
    pub habit: bool,
    /// Something that lasts begins.
    pub begins: bool,
    /// A birthday or the like.
    pub annual: bool,
    /// Names an event or a passing state.
    pub passing: bool,
    /// Names an event that is over within a day.
    pub brief: bool,
    pub standing: bool,
    /// "I can run 5k in 25 minutes."
    pub ability: bool,
    pub negated: bool,
    pub granted: bool,
    reporting: bool,
    /// Starts like "got a dentist appointment".
    opens_with_got: bool,
    has_phrase: bool,
}

pub(crate) struct Cues {
    /// Never empty.
    clauses: Vec<Clause>,
}

const TENSES: [Class; 4] = [Class::Past, Class::Future, Class::Present, Class::NotVerb];
const TOPICS: [Class; 4] = [Class::Habit, Class::Lasting, Class::Passing, Class::Standing];

fn bits(classes: [Class; 4]) -> u64 {
    classes.iter().fold(0, |bits, class| bits | class.bit())
}

impl Clause {
    /// Returns the index after the words read.
    fn read_tense(&mut self, t: &Tokens, i: usize) -> usize {
        let before = i.wrapping_sub(if t.ends_with(i.wrapping_sub(1), "ly") { 2 } else { 1 });
        let found = t.longest(i, bits(TENSES));
        self.negated |= t.is_any(i, &["not", "'t"]);
        self.granted |= t.has(i, Class::Granted);
        self.reporting |= t.has(i, Class::Reporting);
        self.opens_with_got |= i == 0 && t.is(i, "got");
        match found.map(|(entry, _)| entry.class) {
            // "Was going to" stays in the past, but "said she will" does not.
            Some(Class::Future)
                if self.tense == Some(Tense::Past) && t.has(before, Class::Past) && !t.is(before, "'ve") => {}
            // "A book", "my plans".
            Some(Class::Future) if t.is_any(before, &["a", "the", "my", "this"]) && !t.is(i, "upcoming") => {}
            Some(Class::Future) => self.tense = Some(Tense::Future),
            Some(Class::Present) => {
                self.copula = true;
                self.ability |= t.is(i, "can") && i > 0;
                self.tense = self.tense.or(Some(Tense::Present));
            }
            Some(Class::NotVerb) => {}
            Some(_) if t.is(i, "born") => self.tense = Some(Tense::Past),
            class if class.is_some() || t.ends_with(i, "ed") => {
                if !t.has(before, Class::Passive) && self.tense != Some(Tense::Future) {
                    self.tense = Some(Tense::Past);
                }
            }
            _ => {
                self.progressive |= t.ends_with(i, "ing")
                    && (t.has(before, Class::Passive) && self.copula || t.is(before, "'s") || i == 0)
            }
        }
        found.map_or(i + 1, |(_, end)| end)
    }

    /// Returns the index after the words read.
    fn read_topic(&mut self, t: &Tokens, i: usize) -> usize {
        let Some((entry, end)) = t.longest(i, bits(TOPICS)) else { return i + 1 };
        match (entry.class, entry.value) {
            (Class::Habit, _) => self.habit = true,
            // "The exam starts on Monday" begins nothing that lasts.
            (Class::Lasting, 0) => self.begins |= !self.brief,
            (Class::Lasting, 1) => self.begins = true,
            (Class::Lasting, _) => self.annual |= !self.brief,
            (Class::Passing, kind) => {
                (self.passing, self.brief) = (true, self.brief || kind > 0);
                if kind == 2 && self.opens_with_got && t.is_any(1, &["a", "an", "my"]) && i <= 4 {
                    (self.tense, self.copula) = (Some(Tense::Present), true);
                }
            }
            _ => self.standing = true,
        }
        end
    }
}

impl Cues {
    pub fn read(t: &Tokens, phrases: &[Phrase]) -> Self {
        let (mut clauses, mut clause) = (Vec::new(), Clause::default());
        let mut phrases = phrases.iter().peekable();
        let (mut i, mut tense_from, mut topic_from) = (0, 0, 0);
        while i < t.len() {
            if let Some(phrase) = phrases.next_if(|phrase| phrase.tokens.start == i) {
                clause.habit |= phrase.form == crate::Form::Recurrence;
                clause.has_phrase = true;
                i = phrase.tokens.end;
                continue;
            }
            let new_subject = || {
                t.is_any(i + 1, &["i", "we", "he", "she", "they", "it", "my", "our"])
                    || t.longest(i + 1, bits(TENSES)).is_some()
            };
            let ends_sentence = t.is_any(i, &[".", "!", "?", ";"])
                && !t.glued(i + 1)
                && !t.is_any(i.wrapping_sub(1), &["dr", "mr", "mrs", "ms", "st", "m"]);
            let joins = (t.has(i, Class::Conjunction) || t.is(i, ","))
                && (clause.tense.is_some() || clause.standing)
                && new_subject();
            if ends_sentence || joins {
                clauses.push(Clause { end: i + 1, ..std::mem::take(&mut clause) });
            } else if matches!(t.kind(i), Some(Kind::Word | Kind::Clitic)) {
                let is_reported = clause.reporting && t.is_any(i, &["is", "are", "am", "'m", "'re"]);
                if clause.tense == Some(Tense::Past) && (is_reported || clause.has_phrase && t.has(i, Class::Future)) {
                    // The tense changes here. The new clause's subject has been read already, so its flags carry over.
                    clauses.push(Clause { end: i, ..clause });
                    clause.tense = None;
                }
                if i >= tense_from {
                    tense_from = clause.read_tense(t, i);
                }
                if i >= topic_from {
                    topic_from = clause.read_topic(t, i);
                }
            }
            i += 1;
        }
        clauses.push(Clause { end: usize::MAX, ..clause });
        Self { clauses }
    }

    pub fn index_at(&self, token: usize) -> usize {
        self.clauses.partition_point(|clause| clause.end <= token)
    }

    pub fn at(&self, token: usize) -> Clause {
        self.clauses.get(self.index_at(token)).copied().unwrap_or_default()
    }

    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }
}
