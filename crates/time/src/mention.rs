//! Resolves each phrase to one period, by its tense and its neighbours.

use crate::calendar::{Span, Unit, midnight};
use crate::cues::{Clause, Cues};
use crate::grammar::{Grammar, Phrase};
use crate::label::label;
use crate::token::Tokens;
use crate::when::{Pick, When};
use crate::{Anchor, Bound, Form, Mention, Tense};

/// Every time phrase in a text, in order.
pub fn mentions(text: &str, anchor: Anchor, tense: Tense) -> Vec<Mention> {
    let tokens = Tokens::new(text);
    Reading::new(&tokens, anchor, tense, Tense::Unknown).map_or_else(Vec::new, |reading| reading.mentions())
}

pub(crate) struct Resolved {
    pub phrase: Phrase,
    pub span: Option<Span>,
    pub tense: Tense,
    pub clause: Clause,
}

/// A text with at least one time phrase.
pub(crate) struct Reading<'a> {
    pub grammar: Grammar<'a>,
    pub cues: Cues,
    pub items: Vec<Resolved>,
}

impl<'a> Reading<'a> {
    /// `fallback` is the tense of a clause that is not marked as past or future, when `given` is unknown.
    pub fn new(tokens: &'a Tokens<'a>, anchor: Anchor, given: Tense, fallback: Tense) -> Option<Self> {
        let grammar = Grammar::new(tokens, anchor)?;
        let phrases = Some(grammar.phrases()).filter(|phrases| !phrases.is_empty())?;
        let cues = Cues::read(tokens, &phrases);
        let mut items: Vec<_> = (phrases.into_iter())
            .map(|phrase| {
                let clause = cues.at(phrase.tokens.start);
                let tense = match (given, clause.tense) {
                    // "I booked a table for Friday."
                    (_, Some(Tense::Future)) if tokens.is_any(phrase.tokens.start, &["for", "to"]) => Tense::Future,
                    (Tense::Unknown, Some(tense @ (Tense::Past | Tense::Future))) => tense,
                    (Tense::Unknown, _) if fallback != Tense::Unknown => fallback,
                    (Tense::Unknown, tense) => tense.unwrap_or(Tense::Unknown),
                    _ => given,
                };
                let tense = if fallback == Tense::Unknown
                    && grammar.is_arranged(phrase.tokens.start)
                    && !tokens.is(phrase.tokens.start.wrapping_sub(2), "was")
                {
                    Tense::Future
                } else {
                    tense
                };
                let is_since = tokens.is(tokens.skip(phrase.tokens.start, &["ever"]), "since");
                let tense = if is_since { Tense::Past } else { tense };
                let mut item = Resolved { phrase, span: None, tense, clause };
                item.resolve(&grammar);
                item
            })
            .collect();
        place_clock_times(&mut items, &cues);
        Some(Self { grammar, cues, items })
    }

    pub fn mentions(&self) -> Vec<Mention> {
        let mention = |item: &Resolved| Mention {
            span: self.grammar.t.bytes(&item.phrase.tokens),
            period: item.span.map(|span| span.period(self.grammar.anchor.zone)),
            bound: item.phrase.bound,
            form: item.phrase.form,
            relative: item.phrase.relative && item.span.is_some(),
            label: item.span.as_ref().map(label).unwrap_or_default(),
        };
        let is_real =
            |item: &&Resolved| item.span.is_some() || matches!(item.phrase.form, Form::Recurrence | Form::Duration);
        self.items.iter().filter(is_real).map(mention).collect()
    }
}

impl Resolved {
    pub fn cycle(&self) -> Option<Unit> {
        self.phrase.when.as_ref().and_then(When::cycle)
    }

    fn resolve(&mut self, grammar: &Grammar) {
        let (t, tokens) = (grammar.t, &self.phrase.tokens);
        let Some(when) = &self.phrase.when else { return };
        // "I ran it in three hours" says how long, not when.
        let is_ahead = t.is_any(tokens.start, &["in", "within"]) && self.phrase.relative && when.cycle().is_none();
        if is_ahead && self.tense == Tense::Past && grammar.is_length(tokens.start + 1) {
            (self.phrase.form, self.phrase.bound) = (Form::Duration, Bound::Within);
        } else if self.is_habitual() {
            self.phrase.form = Form::Recurrence;
        } else {
            let is_this = t.is(tokens.start, "this") || t.is(tokens.start + 1, "this");
            let pick = self.pick(is_this);
            self.span = when.pick(pick, grammar.now);
        }
    }

    /// "I usually go in June", "I get up at 6am", "I work Monday to Friday".
    fn is_habitual(&self) -> bool {
        let (clause, Some(cycle)) = (self.clause, self.cycle()) else { return false };
        let is_general =
            matches!(self.tense, Tense::Present | Tense::Unknown) && !clause.passing && !clause.progressive;
        match (cycle, self.phrase.bound) {
            (Unit::Day, _) => clause.habit || is_general,
            (_, Bound::Since | Bound::Until) => false,
            (Unit::Week, _) if self.phrase.form == Form::Range => clause.habit || is_general && !clause.copula,
            (_, _) => {
                clause.habit && self.phrase.form != Form::Range && matches!(self.tense, Tense::Present | Tense::Unknown)
            }
        }
    }

    fn pick(&self, is_this: bool) -> Pick {
        let (bound, cycle) = (self.phrase.bound, self.cycle());
        let is_weekday = |when: &When| matches!(when, When::Weekday(_));
        // Today would have been called "today".
        let not_today = !is_this && self.phrase.when.as_ref().is_some_and(is_weekday);
        let (back, ahead) = if not_today { (Pick::Ended, Pick::Upcoming) } else { (Pick::Started, Pick::Unfinished) };
        match self.tense {
            Tense::Past => back,
            Tense::Future | Tense::Present => ahead,
            Tense::Unknown if bound != Bound::Within || cycle < Some(Unit::Year) => ahead,
            Tense::Unknown if self.clause.passing || self.clause.progressive || self.clause.begins => ahead,
            Tense::Unknown => Pick::Nearest,
        }
    }
}

/// In "Tomorrow I have a call at 3pm", the time belongs to the day named elsewhere in its clause.
fn place_clock_times(items: &mut [Resolved], cues: &Cues) {
    let same_clause =
        |a: &Resolved, b: &Resolved| cues.index_at(a.phrase.tokens.start) == cues.index_at(b.phrase.tokens.start);
    for clause in items.chunk_by_mut(same_clause) {
        let Some(named) = clause.iter().filter(|item| item.cycle() != Some(Unit::Day)).find_map(|item| item.span)
        else {
            continue;
        };
        for item in clause.iter_mut().filter(|item| item.cycle() == Some(Unit::Day)) {
            let on_that_day =
                item.phrase.when.as_ref().and_then(|when| when.pick(Pick::Unfinished, midnight(named.first_day())));
            item.span = on_that_day.filter(|_| named.days() <= 1);
            item.phrase.form = if item.span.is_some() { Form::Date } else { Form::Recurrence };
        }
    }
}
