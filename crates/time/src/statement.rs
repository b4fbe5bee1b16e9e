//! The event dates of a statement, and the expiry rule.

use chrono::{DateTime, TimeDelta, Utc};

use crate::calendar::{Span, Unit};
use crate::cues::Clause;
use crate::lexicon::Class;
use crate::mention::{Reading, Resolved};
use crate::token::Tokens;
use crate::when::Part;
use crate::{Anchor, Bound, Dating, Form, Tense};

/// The dates of one statement, in the first or third person.
///
/// `forget_after` is set only when the text pins an end to a date that is not yet past. In doubt it is not set:
/// expiring a lasting fact is worse than keeping a passing one.
pub fn date_statement(text: &str, anchor: Anchor, tense: Tense) -> Dating {
    let tokens = Tokens::new(text);
    let Some(reading) = Reading::new(&tokens, anchor, tense, Tense::Unknown) else { return Dating::default() };
    let (event_at, end) = reading.event();
    let event_until = end.map(|end| end - TimeDelta::microseconds(1));
    // Nothing says that 03/10/2026 is in March, outside America, so it lasts as long as either reading does.
    let is_unsure = !anchor.day_first && !anchor.zone.name().starts_with("America/");
    let day_first = || Reading::new(&tokens, Anchor { day_first: true, ..anchor }, tense, Tense::Unknown)?.expiry();
    let forget_after =
        reading.expiry().map(|end| is_unsure.then(day_first).flatten().map_or(end, |other| end.max(other)));
    Dating { event_at, event_until, forget_after, mentions: reading.mentions() }
}

impl Reading<'_> {
    fn dated(&self) -> impl Iterator<Item = (&Resolved, Span)> {
        self.items.iter().filter_map(|item| Some((item, item.span?)))
    }

    /// The start and the exclusive end of the event: the first date, narrowed or closed by a later one.
    fn event(&self) -> (Option<DateTime<Utc>>, Option<DateTime<Utc>>) {
        let zone = self.grammar.anchor.zone;
        let is_clock = |item: &Resolved| item.cycle() == Some(Unit::Day);
        let first = self.dated().find(|(item, _)| !is_clock(item)).or_else(|| self.dated().next());
        let Some((item, span)) = first else { return (None, None) };
        let narrower = self.dated().find(|(other, inner)| {
            let inside = span.start <= inner.start && inner.end <= span.end && inner.days() < span.days();
            inside && is_clock(other) && other.phrase.bound == Bound::Within && item.phrase.bound == Bound::Within
        });
        let span = narrower.map_or(span, |(_, inner)| inner);
        let period = span.period(zone);
        let closing = || {
            let until = self.dated().find(|(item, last)| item.phrase.bound == Bound::Until && last.end > span.end);
            until.map(|(_, last)| last).or_else(|| self.stay(item, span)).map(|last| last.period(zone).end)
        };
        let end = (span.grain != Unit::Minute).then_some(period.end);
        match (item.phrase.bound, item.phrase.form) {
            (Bound::Within, _) => (Some(period.start), closing().or(end)),
            (Bound::Until, Form::Deadline) => (Some(period.start), end),
            (Bound::Since, _) => (Some(period.start), closing()),
            (Bound::After, _) => (Some(period.end), None),
            (Bound::Until, _) => (None, Some(period.end)),
            (Bound::Before, _) => (None, Some(period.start)),
        }
    }

    /// The whole of "I fly to Rome on Friday for two weeks", given its first day.
    fn stay(&self, item: &Resolved, first: Span) -> Option<Span> {
        let clause = |item: &Resolved| self.cues.index_at(item.phrase.tokens.start);
        let at = self.items.partition_point(|other| other.phrase.tokens.start < item.phrase.tokens.start);
        let neighbours = [at + 1, at.wrapping_sub(1)].into_iter().filter_map(|at| self.items.get(at));
        let length = neighbours
            .filter(|other| clause(other) == clause(item) && self.grammar.t.is(other.phrase.tokens.start, "for"))
            .find_map(|other| other.phrase.length.filter(|length| length.grain() >= Unit::Day))?;
        if first.days() <= 1 && item.tense != Tense::Past {
            Part::Lasting(length).of(first)
        } else if first.start > self.grammar.now {
            // It may start on any day of the period, so it is surely over only this long after the last.
            Span::new(
                first.start,
                length.after(first.end).filter(|_| length.after(first.start) > Some(first.end))?,
                Unit::Day,
            )
        } else {
            None
        }
    }

    fn expiry(&self) -> Option<DateTime<Utc>> {
        let Anchor { at, zone, .. } = self.grammar.anchor;
        let mut ends = vec![false; self.cues.clauses().len()];
        let mut latest = None;
        for (item, span) in self.dated() {
            if let Some(end) = self.pinned_end(item, span).map(|span| span.period(zone).end).filter(|&end| end > at) {
                ends[self.cues.index_at(item.phrase.tokens.start)] = true;
                latest = latest.max(Some(end));
            }
        }
        // One passing clause must not take a lasting one with it.
        let lasts = |(clause, ends): (&Clause, bool)| {
            !ends && (clause.standing || clause.begins || clause.annual || clause.habit)
        };
        latest.filter(|_| !self.cues.clauses().iter().zip(ends).any(lasts))
    }

    /// The span at whose end the clause stops being true.
    fn pinned_end(&self, item: &Resolved, span: Span) -> Option<Span> {
        let (clause, now) = (item.clause, self.grammar.now);
        let whole_day = if span.days() == 0 { Span::day(span.last_day())? } else { span };
        let lasts = clause.begins || clause.annual;
        match (item.phrase.bound, item.phrase.form) {
            (Bound::Until, Form::Deadline) => (!lasts && !clause.habit).then_some(whole_day),
            // "I don't start until Monday" is a beginning, and "I lived there until March" is over.
            (Bound::Until, _) if lasts && clause.negated || item.tense == Tense::Past && span.start <= now => None,
            (Bound::Until, _) => Some(span),
            (Bound::Before, _) => (!lasts && !clause.habit && span.start > now).then_some(whole_day),
            (Bound::After, _) => None,
            (Bound::Since, _) => self.stay(item, span),
            (Bound::Within, Form::Range) if self.looks_back(item, span) => None,
            (Bound::Within, Form::Range) => {
                let is_stay = self.grammar.t.is_any(item.phrase.tokens.start, &["for", "from"]);
                (!clause.annual && (is_stay || !clause.begins)).then_some(span)
            }
            (Bound::Within, _) => {
                if let Some(stay) = self.stay(item, span) {
                    return Some(stay);
                }
                let passes = !lasts && !clause.habit && self.is_upcoming_event(item, span);
                // "In two years" is vague, so the plan is kept to the end of that year.
                let vague = span.days() == 1 && span.grain >= Unit::Year;
                passes.then_some(if vague { Span::around(span.first_day(), span.grain)? } else { whole_day })
            }
        }
    }

    /// "For the last three years" runs to the end of today, but tells of the past.
    fn looks_back(&self, item: &Resolved, span: Span) -> bool {
        let now = self.grammar.now;
        span.start <= now && (item.tense == Tense::Past || span.last_day() <= now.date() && span.days() >= 1)
    }

    fn is_upcoming_event(&self, item: &Resolved, span: Span) -> bool {
        let clause = item.clause;
        let is_planned = item.tense == Tense::Future || clause.progressive;
        if span.start > self.grammar.now {
            let is_today = span.first_day() == self.grammar.now.date();
            let is_distant = span.days() > 100 || span.grain >= Unit::Year;
            let is_general = item.cycle() == Some(Unit::Year) && span.days() > 1 && !is_planned && !clause.copula;
            let t = self.grammar.t;
            let names_any_year = item.phrase.tokens.clone().any(|i| t.is(i, "the") && t.has(i + 1, Class::Season));
            if names_any_year && !is_planned && !clause.brief {
                return false;
            }
            return clause.passing && !(is_today && item.tense == Tense::Past)
                || !is_distant && !clause.standing && !is_general && item.tense != Tense::Past;
        }
        // The period holds the present, where a date often just stresses a lasting fact.
        match span.days() {
            _ if item.tense == Tense::Past || clause.standing => false,
            0..=31 => clause.passing || is_planned || self.is_whereabouts(item),
            32..=100 => clause.passing || self.is_whereabouts(item),
            _ => clause.passing && is_planned,
        }
    }

    /// "I'm in Berlin this week."
    fn is_whereabouts(&self, item: &Resolved) -> bool {
        let (t, start) = (self.grammar.t, item.phrase.tokens.start);
        let is_placed =
            |i| t.is_any(i, &["'m", "am", "is", "are", "'re", "'s", "im"]) && t.is_any(i + 1, &["in", "at", "on"]);
        (start.saturating_sub(8)..item.phrase.tokens.end + 4).any(is_placed)
    }
}
