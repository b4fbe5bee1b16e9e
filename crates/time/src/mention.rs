//! Resolves each phrase to one period, by its tense and its neighbours.

use crate::calendar::{Span, Unit, midnight};
use crate::cues::{Clause, Cues};
use crate::grammar::{Grammar, Phrase};
use crate::label::label;
use crate::lexicon::Class;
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
                let tense = tense_of(&grammar, phrase.tokens.start, clause, given, fallback);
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

/// The tense of the phrase that starts at token `start`.
fn tense_of(grammar: &Grammar, start: usize, clause: Clause, given: Tense, fallback: Tense) -> Tense {
    let t = grammar.t;
    // "I booked a table for Friday" looks ahead, whatever the tense of its verb.
    let is_arranged = grammar.is_arranged(start) && !t.is_any(start.wrapping_sub(2), &["was", "were", "went", "came"]);
    let is_arranged =
        is_arranged || t.is(start, "from") && t.has(start.wrapping_sub(1), Class::Arranged) && clause.brief;
    let is_plan =
        is_arranged && fallback == Tense::Unknown || clause.tense == Some(Tense::Future) && t.is(start, "for");
    match (given, clause.tense) {
        _ if t.is(t.skip(start, &["ever"]), "since") => Tense::Past,
        _ if clause.granted && t.has(start, Class::Until) && !t.is(start, "by") => Tense::Future,
        _ if is_plan => Tense::Future,
        (Tense::Unknown, Some(tense @ (Tense::Past | Tense::Future))) => tense,
        (Tense::Unknown, Some(tense)) if fallback == Tense::Unknown => tense,
        (Tense::Unknown, _) => fallback,
        _ => given,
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
        let is_ability = self.tense != Tense::Future && self.clause.ability;
        if is_ahead
            && (self.tense == Tense::Past || is_ability || self.clause.habit)
            && grammar.is_length(tokens.start + 1)
        {
            self.phrase.form = Form::Duration;
        } else if self.is_habitual() || self.names_a_series(grammar) || self.is_birthday(grammar) {
            self.phrase.form = Form::Recurrence;
        } else {
            let is_this = t.is(tokens.start, "this") || t.is(tokens.start + 1, "this");
            let pick = self.pick(is_this);
            self.span = when.pick(pick, grammar.now).filter(|span| !self.counts_from_the_story(span, grammar));
            // "Notes from last week" lie within it; "from Monday" is a start.
            let is_over = self.span.is_some_and(|span| span.end <= grammar.now);
            if is_over
                && t.is(tokens.start, "from")
                && self.phrase.bound == Bound::Since
                && !t.is(tokens.end - 1, "on")
                && !t.has(tokens.end - 1, Class::Onwards)
            {
                self.phrase.bound = Bound::Within;
            }
        }
    }

    /// In a story, "the next day" and "two years later" count from its last event, which is unknown.
    fn counts_from_the_story(&self, span: &Span, grammar: &Grammar) -> bool {
        let (t, tokens) = (grammar.t, &self.phrase.tokens);
        let follows = |i| t.is(i, "the") && t.is_any(i + 1, &["next", "following"]) && !t.is(i.wrapping_sub(1), "for");
        self.tense == Tense::Past
            && span.start > grammar.now
            && (t.is(tokens.end - 1, "later") || tokens.clone().any(follows))
    }

    /// "Monday standups are in the small room."
    fn names_a_series(&self, grammar: &Grammar) -> bool {
        let (t, next) = (grammar.t, self.phrase.tokens.end);
        let is_plural =
            t.ends_with(next, "s") && !t.ends_with(next, "ss") && !t.is_any(next, &["'s", "is", "was", "has", "as"]);
        let is_bare_weekday = matches!(self.phrase.when, Some(When::Weekday(_))) && self.phrase.tokens.len() == 1;
        is_bare_weekday
            && is_plural
            && !t.is_any(next, &["works", "suits", "sounds", "this", "unless"])
            && self.tense != Tense::Past
    }

    /// "I was born in May" names no year, and the last May is no guess at it.
    fn is_birthday(&self, grammar: &Grammar) -> bool {
        self.cycle() == Some(Unit::Year) && grammar.t.is(self.phrase.tokens.start.wrapping_sub(1), "born")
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
            _ if matches!(self.phrase.when, Some(When::WeekOfYear(_))) && self.tense != Tense::Past => Pick::Nearest,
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
