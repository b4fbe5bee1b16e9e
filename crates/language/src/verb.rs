//! The verb group of a clause: which word is the main verb, and its tense, polarity and modality.

use crate::lexicon::*;
use crate::token::Token;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tense {
    #[default]
    Present,
    Perfect,
    Past,
    Future,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verb {
    /// The word that agrees with the subject.
    pub finite: usize,
    pub main: usize,
    pub tense: Tense,
    pub progressive: bool,
    pub negated: bool,
    /// "used to", "stopped", "gave up".
    pub ended: bool,
    /// "started", "took up", "has grown to".
    pub begun: bool,
    /// "might", "would", "should": not claimed to be so.
    pub unreal: bool,
}

/// The first token from `at` that is not an adverb.
pub(crate) fn skip_adverbs(tokens: &[Token], at: usize) -> usize {
    at + tokens.iter().skip(at).take_while(|token| token.has(ADVERB)).count()
}

impl Verb {
    /// Reads the group that follows a subject ending at `from`.
    pub fn read(tokens: &[Token], from: usize, finite: usize) -> Verb {
        let mut verb = Verb { finite, main: finite, ..Verb::default() };
        verb.negated = tokens[from..finite].iter().any(|token| token.has(NEGATION));
        verb.unreal = tokens[from..finite].iter().any(|token| token.is_any(["almost", "nearly"]));
        let ambiguous = tokens[finite].has(TIMELESS) && !tokens[finite].is("read");
        verb.tense = match tokens[finite].form {
            _ if tokens[finite].is("been") => Tense::Perfect,
            Form::Past | Form::Participle => Tense::Past,
            _ if ambiguous => Tense::Past,
            _ => Tense::Present,
        };
        verb.progressive = tokens[finite].form == Form::Gerund;
        while let Some(next) = verb.governed(tokens) {
            verb.main = next;
        }
        verb
    }

    /// If the verb so far only introduces another one, records what it adds and returns that one.
    fn governed(&mut self, tokens: &[Token]) -> Option<usize> {
        let word = &tokens[self.main];
        let skipped = tokens[self.main + 1..].iter().take_while(|token| token.has(ADVERB | NEGATION));
        let at = self.main + 1 + skipped.clone().count();
        if word.is_auxiliary() && !tokens.get(at).is_some_and(|next| next.is("only")) {
            self.negated |= skipped.clone().any(|token| token.has(NEGATION));
        }
        let next = tokens.get(at)?;
        let infinitive = Some(skip_adverbs(tokens, at + 1)).filter(|&verb| {
            next.is("to") && tokens.get(verb).is_some_and(|verb| verb.form == Form::Base && !verb.name)
        });
        let is_gerund =
            |at: usize| tokens.get(at).is_some_and(|token| token.form == Form::Gerund && !token.has(ADJECTIVE));
        let verbal = next.is_auxiliary() || next.is_content() && !next.name && !next.has(NUMBER);
        let real_past = self.tense != Tense::Future && !self.negated && !self.unreal;
        if word.has(MODAL) {
            let from_now =
                |token: &Token| token.is_any(["from_now_on", "going_forward", "moving_forward", "henceforth"]);
            if word.has(FUTURE) {
                let has_begun = tokens[at..].iter().take(12).any(from_now) || tokens.first().is_some_and(from_now);
                self.tense = if has_begun { Tense::Present } else { Tense::Future };
            } else if !word.is("can") {
                self.unreal = true;
            }
            return verbal.then_some(at);
        }
        if word.has(DO) && (self.negated && verbal || next.form == Form::Base && word.form != Form::Gerund) {
            return Some(at);
        }
        if word.is("had") && self.main == self.finite && !self.negated && infinitive.is_some() {
            return infinitive;
        }
        if word.has(HAVE) {
            let participle = matches!(next.form, Form::Past | Form::Participle) && !next.has(ADJECTIVE)
                || next.has(TIMELESS)
                || next.is_any(["run", "come", "become", "overcome", "gone"]);
            if participle && self.tense == Tense::Present {
                self.tense = Tense::Perfect;
            }
            return participle.then_some(at);
        }
        if word.has(BE) {
            if next.has(FUTURE) || is_gerund(at) {
                self.progressive = true;
                return Some(at);
            }
            let resumes = next.is("back") && tokens.get(at + 1).is_some_and(|to| to.is("to")) && is_gerund(at + 2);
            self.begun |= resumes;
            return resumes.then_some(at + 2);
        }
        if word.is("used") && next.is("to") && self.main == self.finite {
            let main = Some(skip_adverbs(tokens, at + 1)).filter(|&main| main < tokens.len())?;
            (self.ended, self.tense) = (true, Tense::Present);
            return Some(main);
        }
        if word.is("going")
            && infinitive.is_some()
            && !tokens[infinitive?].has(WORK | ATTRIBUTE)
            && !tokens[infinitive?].is("work")
        {
            self.tense = Tense::Future;
            return infinitive;
        }
        let past = matches!(self.tense, Tense::Past | Tense::Perfect) && real_past;
        let after = |words: &[&str]| {
            let fits = words.iter().enumerate().all(|(n, word)| tokens.get(at + n).is_some_and(|token| token.is(word)));
            Some(at + words.len()).filter(|&at| fits && is_gerund(at))
        };
        let means = |lemmas: &[&str]| lemmas.iter().any(|lemma| word.means(lemma));
        let (target, ends) = match () {
            _ if means(&["stop", "quit"]) => (after(&[]), true),
            _ if word.means("cease") => (after(&[]).or(infinitive), true),
            _ if word.means("end") && past => return after(&["up"]),
            _ if word.means("get") && past => return after(&["around", "to"]).or(after(&["round", "to"])),
            _ if word.means("give") => (after(&["up"]).or(after(&["up", "on"])), true),
            _ if means(&["start", "begin", "resume"]) => (after(&[]).or(infinitive), false),
            _ if means(&["switch", "go"]) => (after(&["to"]).or(after(&["back", "to"])), false),
            _ if word.means("take") => (after(&["up"]), false),
            _ if means(&["grow", "come", "learn"]) => (infinitive, false),
            _ if means(&["tend", "seem", "happen", "continue", "manage"]) => return infinitive,
            _ if word.means("keep") => return after(&[]),
            _ => return None,
        };
        let target = target.filter(|_| past)?;
        (self.ended, self.begun, self.tense) = (ends, !ends, Tense::Present);
        self.progressive = !ends && tokens[target].form == Form::Gerund;
        Some(target)
    }

    /// Whether it describes how things are now, or have been up to now.
    pub fn is_present(&self) -> bool {
        matches!(self.tense, Tense::Present | Tense::Perfect) && !self.unreal
    }

    /// Whether it reports something that took place.
    pub fn happened(&self) -> bool {
        matches!(self.tense, Tense::Past | Tense::Perfect) && !self.unreal && !self.negated && !self.progressive
    }
}
