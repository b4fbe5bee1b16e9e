//! Whole phrases: a date with its preposition, a range, a recurrence or a bare duration.

use super::{Expr, Grammar, Needs, Phrase, longest};
use crate::calendar::{Span, Unit, date, midnight};
use crate::lexicon::Class;
use crate::token::{Kind, Parsed};
use crate::when::{Length, Part, Pick, When};
use crate::{Bound, Form};

fn undated(tokens: std::ops::Range<usize>, form: Form) -> Phrase {
    Phrase { tokens, when: None, length: None, bound: Bound::Within, form, relative: false }
}

impl Grammar<'_> {
    pub(super) fn phrase(&self, i: usize) -> Option<Phrase> {
        if !self.starts_cleanly(i) {
            return None;
        }
        let dated = |reading: Parsed<(Expr, Bound, Form)>| {
            let ((expr, bound, form), end) = reading.filter(|&(_, end)| self.ends_cleanly(end))?;
            let form = if expr.is_range && form == Form::Date { Form::Range } else { form };
            Some((Phrase { when: Some(expr.when), bound, relative: expr.relative, ..undated(i..end, form) }, end))
        };
        let within = |reading: Parsed<Expr>| dated(reading.map(|(expr, end)| ((expr, Bound::Within, Form::Date), end)));
        let recurrence = self.recurrence(i).map(|end| (undated(i..end, Form::Recurrence), end));
        let readings = [
            recurrence,
            within(self.stretch(i)),
            within(self.range(i)),
            dated(self.compared(i)),
            dated(self.ahead(i)),
            dated(self.bounded(i)),
            dated(self.placed(i)),
            self.duration(i),
        ];
        longest(readings).map(|(phrase, _)| phrase)
    }

    /// Whether "for" or "to" at `i` follows a word such as "scheduled".
    pub fn is_arranged(&self, i: usize) -> bool {
        self.t.is_any(i, &["for", "to"]) && self.t.has(i.wrapping_sub(1), Class::Arranged)
    }

    /// A date that the preposition before it is enough to make one.
    fn supported(&self, i: usize, support: Needs) -> Parsed<Expr> {
        let (expr, end) = self.point(i, 0)?;
        // "In June's car" and "on the summer team" are about something else.
        let is_word = self.t.kind(end - 1) == Some(Kind::Word);
        let is_noun = self.t.has(end - 1, Class::Season) || self.t.is(end - 1, "sun") || self.t.is(end - 1, "march");
        let modifies = self.t.is(end, "'s") || is_noun && (self.is_counted(end) || self.t.is(end, "of"));
        let is_thing = self.t.is(i, "the") && self.t.is_any(i + 1, &["sun", "march", "sat"]) && end == i + 2;
        (expr.needs == Needs::Nothing || expr.needs <= support && !(is_word && modifies) && !is_thing)
            .then_some((expr, end))
    }

    /// "on Monday", "tomorrow", "2012 or later".
    fn placed(&self, i: usize) -> Parsed<(Expr, Bound, Form)> {
        let t = self.t;
        let (support, at) = match t.find(i, Class::Preposition) {
            _ if self.is_arranged(i) => (Needs::DatePreposition, i + 1),
            Some((1, at)) => (Needs::DatePreposition, at),
            Some((_, at)) => (Needs::Preposition, at),
            None => (Needs::Nothing, i),
        };
        let is_year = self.year(at).is_some_and(|(year, end)| (1900..2100).contains(&year) && self.is_boundary(end));
        let support = match support {
            // "Class of 2019", but not "around 2000" as an amount or "on 2000".
            Needs::Preposition if is_year && t.is_any(i, &["of", "for"]) && !t.is(at, "2000") => Needs::DatePreposition,
            Needs::Nothing if is_year && t.has(at + 1, Class::Onwards) => Needs::DatePreposition,
            Needs::DatePreposition if t.is(i, "in") && t.is(at + 1, "/") => Needs::Preposition,
            Needs::DatePreposition if t.is(i, "on") && (is_year || t.has(at, Class::Month)) => Needs::Preposition,
            support => support,
        };
        let bare = || self.supported(i, Needs::Nothing).filter(|_| at > i);
        let (expr, end) = longest([self.supported(t.skip(at, &["around", "about"]), support), bare()])?;
        Some(match t.find(end, Class::Onwards).filter(|&(_, end)| self.is_boundary(end)) {
            Some((sign, end)) => ((expr, if sign > 0 { Bound::Since } else { Bound::Until }, Form::Date), end),
            None => ((expr, Bound::Within, Form::Date), end),
        })
    }

    /// "since May", "until Friday", "by the 5th", "from tomorrow on".
    fn bounded(&self, i: usize) -> Parsed<(Expr, Bound, Form)> {
        let t = self.t;
        let classes = Class::Since.bit() | Class::Until.bit() | Class::Before.bit() | Class::After.bit();
        let (entry, next) = t.longest(i, classes)?;
        let (bound, form) = match (entry.class, entry.value) {
            (Class::Since, _) => (Bound::Since, Form::Date),
            (Class::Until, 0) => (Bound::Until, Form::Date),
            (Class::Until, _) => (Bound::Until, Form::Deadline),
            (Class::Before, _) => (Bound::Before, Form::Date),
            _ => (Bound::After, Form::Date),
        };
        let at = t.skip_class(next, Class::Roughly);
        let (expr, end) = self.supported(at, Needs::DatePreposition)?;
        let (bound, form) = match (bound, t.find(t.skip(at, &["the"]), Class::Portion)) {
            (Bound::Before, Some((3, _))) => (Bound::Until, Form::Deadline),
            (Bound::After, Some((0, _))) => (Bound::Since, form),
            _ => (bound, form),
        };
        let onwards = t.find(end, Class::Onwards).map(|(_, end)| end);
        let onwards = onwards.or_else(|| t.expect(end, "on").filter(|&end| self.is_boundary(end)));
        // "A gift from June" and "a song by April" name people.
        let is_name = t.has(at, Class::Ambiguous) && end == at + 1 && onwards.is_none();
        if is_name
            && (t.is(i, "from") && i > 0
                || t.is_any(i, &["by", "after"]) && t.ends_with(i.wrapping_sub(1), "ed") && !self.is_boundary(end))
        {
            return None;
        }
        Some(((expr, bound, form), onwards.filter(|_| bound == Bound::Since).unwrap_or(end)))
    }

    /// "in three days", "within a week", "for another month", "for two more weeks".
    fn ahead(&self, i: usize) -> Parsed<(Expr, Bound, Form)> {
        let t = self.t;
        if !t.is_any(i, &["in", "within", "for"]) {
            return None;
        }
        let at = t.skip_class(i + 1, Class::Roughly);
        if t.is(i, "within") {
            return self.within(at);
        }
        let (length, end) = self.length(t.skip(at, &["another"])).or_else(|| self.length(at))?;
        if t.is(i, "for") {
            let is_more =
                t.is(at, "another") || (at..end).any(|at| t.is(at, "more")) || t.is_any(end, &["more", "longer"]);
            return is_more.then_some(((self.run(length, 1)?, Bound::Within, Form::Range), end));
        }
        // "In a 3-day course", "in two years of study", "twice in a week".
        let describes = t.is_any(end, &["of", "old"])
            || t.has(end, Class::Passing)
            || (at..end).any(|at| t.is(at, "-")) && !self.is_boundary(end);
        if describes || t.is_any(i.wrapping_sub(1), &["once", "twice", "times", "time"]) {
            return None;
        }
        let marker = t.skip(end, &["'", "'s"]);
        let end = t.expect(marker, "time").or_else(|| t.find(end, Class::Away).map(|(_, end)| end)).unwrap_or(end);
        let day = Expr::relative(When::Fixed(self.away(length)?));
        let weekday = t.find(t.skip(end, &["on"]), Class::Weekday).map(|(day, end)| (Part::WeekdayOf(day as u32), end));
        let time = || self.time_of_day(end).map(|(clock, end)| (Part::Clock(clock), end));
        let refined = weekday.or_else(time).filter(|_| length.grain() >= Unit::Day);
        let (expr, end) = refined.map_or((day.clone(), end), |(part, end)| (day.part(part), end));
        Some(((expr, Bound::Within, Form::Date), end))
    }

    /// "more than two weeks ago" is open at its far end; "less than 3 days after Friday" is a range.
    fn compared(&self, i: usize) -> Parsed<(Expr, Bound, Form)> {
        let t = self.t;
        let at = t.expect(i + 1, "than").filter(|_| t.is_any(i, &["more", "less", "fewer"]))?;
        let (length, next) = self.length(at)?;
        let (sign, _) = t.find(next, Class::Away).or_else(|| t.find(next, Class::Offset))?;
        let (far, end) = self.supported(at, Needs::Nothing)?;
        if t.is(i, "more") {
            return Some(((far, if sign < 0 { Bound::Before } else { Bound::Since }, Form::Date), end));
        }
        let near = far.when.clone().part(Part::Moved(length.times(-sign)));
        let (first, last) = if sign < 0 { (far.when, near) } else { (near, far.when) };
        let range = Expr::relative(When::Range(Box::new(first), Box::new(last)));
        Some(((range, Bound::Within, Form::Range), end))
    }

    /// What follows "within": a range from today, unless it counts from something else ("within a week of arriving").
    fn within(&self, i: usize) -> Parsed<(Expr, Bound, Form)> {
        let t = self.t;
        let at = t.skip(t.skip(i, &["the"]), &["next", "coming", "upcoming"]);
        let one =
            || self.unit(at).filter(|_| t.is(i, "the") && at > i + 1).map(|(unit, end)| (Length::of(1, unit), end));
        let (length, end) = self.length(at).or_else(one).filter(|&(_, end)| !t.is_any(end, &["of", "after"]))?;
        let when = match self.run(length, 1)?.when {
            When::Fixed(span) if span.grain >= Unit::Day => When::Fixed(Span { start: midnight(self.today()), ..span }),
            when => when,
        };
        Some(((Expr::relative(when), Bound::Within, Form::Range), end))
    }

    /// "for a week from now", "two weeks starting 20 May", "all week".
    fn stretch(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        if t.is(i, "all") {
            let (unit, end) = self
                .unit(t.skip(i + 1, &["this"]))
                .filter(|&(unit, end)| unit > Unit::Day && !t.ends_with(end - 1, "s"))?;
            let is_habit = t.is_any(end, &["round", "long", "-"]) || unit >= Unit::Year;
            return (!is_habit).then_some((Expr::relative(When::Fixed(Span::around(self.today(), unit)?)), end));
        }
        let (length, next) = self.length(t.skip(i, &["for"]))?;
        let next = t.skip(next, &[","]);
        let (_, at) = t
            .find(next, Class::Since)
            .filter(|_| t.is(i, "for") || !t.is(next, "from"))
            .filter(|_| !t.is(next, "since"))?;
        if t.is(at, "now") {
            return Some((self.run(length, 1)?, at + 1));
        }
        let (start, end) = self.supported(at, Needs::DatePreposition)?;
        Some((start.part(Part::Lasting(length)).ranging(), end))
    }

    /// One end of a range.
    fn range_end(&self, i: usize) -> Parsed<Expr> {
        let now = self.t.find(i, Class::Now);
        let now = now.and_then(|(_, end)| Some((Expr::relative(When::Fixed(Span::day(self.today())?)), end)));
        longest([self.point(i, 0), now])
    }

    /// "from 3 to 12 May", "between 2007 and 2009", "March 3-12, 2026".
    fn range(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let opened = t.is_any(i, &["from", "between"]);
        let start = if opened { i + 1 } else { t.skip_class(t.skip_class(i, Class::Preposition), Class::Since) };
        let (from, next) = self.range_end(start)?;
        let joint = t.find(next, Class::RangeTo).map(|(_, end)| end);
        let listed = t.is(next, "and") && from.needs == Needs::Range;
        let joint = joint.or_else(|| t.expect(next, "and").filter(|_| t.is(i, "between") || listed))?;
        let (to, end) = self.range_end(joint)?;
        let (to, end) = self.year_of_range(&from, to, end)?;
        let is_number = |expr: &Expr| matches!(expr.when, When::DayOfMonth { weekday: None, .. });
        let grain = |expr: &Expr| expr.when.pick(Pick::Nearest, self.now).map(|span| span.days());
        let (from_days, to_days) = (grain(&from)?, grain(&to)?);
        let fits = match (from.needs, to.needs) {
            _ if from.when.cycle() == Some(Unit::Day) && to_days > 1 => false,
            (Needs::Range, Needs::Range) => {
                opened && self.ordinal(t.skip(start, &["the"])).is_some() && t.is(start, "the")
            }
            (Needs::Range, needs) => {
                to_days == 1
                    && needs < Needs::DatePreposition
                    && to.when.cycle() != Some(Unit::Week)
                    && (!to.relative || to.when.cycle().is_some())
            }
            (needs, Needs::Range) => {
                from_days == 1
                    && needs < Needs::DatePreposition
                    && is_number(&to)
                    && from.when.cycle() != Some(Unit::Week)
            }
            _ => {
                start > i
                    || !t.has(start, Class::Now)
                        && (t.kind(start) == Some(Kind::Word)
                            || from_days != 1
                            || from.needs == Needs::Nothing
                            || t.glued(next))
            }
        };
        // "Moved from Monday to Friday" names the new date, not a range.
        let is_change = t.is(i, "from")
            && t.is(next, "to")
            && t.is_any(i.wrapping_sub(1), &["moved", "rescheduled", "changed", "postponed", "pushed"]);
        if is_change {
            return (to.needs < Needs::Range).then_some((to, end));
        }
        let relative =
            from.relative && to.relative || [&from, &to].iter().any(|end| end.relative && end.when.cycle().is_none());
        let when = When::Range(Box::new(from.when), Box::new(to.when));
        when.pick(Pick::Nearest, self.now).filter(|_| fits)?;
        Some((Expr { when, relative, needs: Needs::Nothing, is_range: true }, end))
    }

    /// In "March 3-12, 2026" the year follows a bare day.
    fn year_of_range(&self, from: &Expr, to: Expr, end: usize) -> Parsed<Expr> {
        if let (When::DayOfYear { month, .. }, When::DayOfMonth { day, .. }) = (&from.when, &to.when)
            && let Some((year, end)) = self.year(self.t.skip(end, &[","]))
        {
            return Some((Expr::absolute(When::Fixed(Span::day(date(year, *month, *day)?)?)), end));
        }
        Some((to, end))
    }

    /// "every other Tuesday at 6", "on Mondays", "twice a week", "the first Friday of each month".
    fn recurrence(&self, i: usize) -> Option<usize> {
        let t = self.t;
        let start = t.skip(i, &["on", "at", "in"]);
        let end = if let Some((_, end)) = t.find(t.skip(start, &["the"]), Class::Recurring) {
            end
        } else if let Some((_, end)) = t.find(start, Class::Weekday).filter(|&(_, end)| t.has(end, Class::Recurring)) {
            end + 1
        } else {
            let (_, at) = t.find(i, Class::Every)?;
            let nth = self.ordinal(at).map_or(at, |(_, end)| end);
            let ends = [
                self.length(at).map(|(_, end)| end),
                self.unit(nth).map(|(_, end)| end),
                self.calendar_date(nth)
                    .filter(|(expr, _)| expr.needs < Needs::Range && expr.relative)
                    .map(|(_, end)| end),
                t.find(at, Class::DayPart).map(|(_, end)| end),
                t.find(at, Class::Recurring).map(|(_, end)| end),
            ];
            ends.into_iter().flatten().max()?
        };
        Some(self.time_of_day(end).map_or(end, |(_, end)| end))
    }

    /// "for two weeks", "six years".
    fn duration(&self, i: usize) -> Parsed<Phrase> {
        let at = if self.t.is(i, "for") { self.t.skip_class(i + 1, Class::Roughly) } else { i };
        let (length, end) = self.length(at)?;
        let is_age = self.t.is(self.t.skip(end, &["-"]), "old");
        (!is_age).then(|| (Phrase { length: Some(length), ..undated(i..end, Form::Duration) }, end))
    }
}
