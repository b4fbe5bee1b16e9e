//! Dates named from today or from another date: "next week", "three days ago", "the end of May".

use chrono::{Datelike, NaiveDateTime, Offset, TimeDelta};

use super::{Expr, Grammar, MAX_DEPTH, Needs, longest};
use crate::calendar::{Span, Unit, add_days, midnight, shift, weekday};
use crate::lexicon::Class;
use crate::token::{Kind, Parsed};
use crate::when::{Clock, Length, Part, Pick, Portion, When};

const EVENING: Clock = Clock { from: 18 * 3600, to: Some(24 * 3600), offset: None };

/// "Next Friday" lies in next week, while "this coming Friday" may be tomorrow; likewise backwards.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shift {
    This,
    Next,
    Coming,
    Last,
    Past,
    Previous,
}

impl Shift {
    fn step(self) -> i32 {
        match self {
            Self::This => 0,
            Self::Next | Self::Coming => 1,
            Self::Last | Self::Past | Self::Previous => -1,
        }
    }
}

fn fixed(span: Span) -> Expr {
    Expr::relative(When::Fixed(span))
}

impl Grammar<'_> {
    /// Any date or time, short of a range.
    pub(super) fn point(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let timed = self.day(i, depth).map(|(expr, end)| {
            let is_day = || expr.when.pick(Pick::Nearest, self.now).is_some_and(|span| span.days() == 1);
            let stamped = (!expr.relative).then(|| self.stamped_time(end)).flatten();
            let time = longest([stamped, self.time_of_day(t.skip(end, &[",", "-"]))]);
            match time.filter(|_| expr.needs < Needs::Range && is_day()) {
                Some((clock, end)) => (expr.part(Part::Clock(clock)), end),
                None => (expr, end),
            }
        });
        let time_first = self.time_of_day(t.skip(i, &["the"])).and_then(|(clock, next)| {
            // "Parents' evening this Thursday" gives no time of day.
            if t.has(i, Class::DayPart) && !t.is(next, "of") {
                return None;
            }
            let at = t.skip(t.skip(next, &[","]), &["on", "of"]);
            if let Some((night, end)) = t.find(at, Class::NamedNight) {
                return Some((self.days_away(night)?.part(Part::Clock(self.clock(i, Some(EVENING), true)?.0)), end));
            }
            let (day, end) = self.day(at, depth).filter(|(day, _)| day.needs < Needs::Range)?;
            day.when.pick(Pick::Nearest, self.now).filter(|span| span.days() == 1)?;
            let part = self.day_part(end).and_then(|(part, end)| Some((self.clock(i, Some(part), true)?.0, end)));
            let (clock, end) = part.unwrap_or((clock, end));
            Some((day.part(Part::Clock(clock)), end))
        });
        let time_alone = self.clock(i, None, false).map(|(clock, end)| {
            // "3:16" and "2:1" are verses and scores too.
            let is_plain = t.kind(i) == Some(Kind::Number) && t.kind(end - 1) == Some(Kind::Number);
            let needs = if is_plain { Needs::Preposition } else { Needs::Nothing };
            (Expr::relative(When::AnyDay.part(Part::Clock(clock))).needing(needs), end)
        });
        longest([timed, time_first, self.night(i), time_alone])
    }

    /// A day or a longer period.
    fn day(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let at = t.skip(i, &["the"]);
        if depth > MAX_DEPTH || !(t.is_known(at) || t.is_any(at, &["q", "h", "'"])) || t.has(at, Class::Compound) {
            return None;
        }
        let named = t.find(at, Class::NamedDay).and_then(|(days, end)| Some((self.days_away(days)?, end)));
        let (expr, end) = longest([
            named,
            self.calendar_date(at),
            self.shifted(at),
            self.shifted_run(at),
            self.definite(at),
            self.distance(i, depth),
            self.portion(at, depth),
            self.nth(at, depth),
            self.weekday_of(at, depth),
        ])?;
        // "Next week on Tuesday."
        let is_week = matches!(&expr.when, When::Fixed(span) if span.grain == Unit::Week)
            || t.is(end, "on")
                && matches!(&expr.when, When::Part(_, Part::Moved(length)) if length.grain() >= Unit::Week);
        match t.find(t.skip(end, &["on", ",", "-"]), Class::Weekday).filter(|_| is_week) {
            Some((weekday, end)) => Some((expr.part(Part::WeekdayOf(weekday as u32)), end)),
            None => Some((expr, end)),
        }
    }

    fn days_away(&self, days: i32) -> Option<Expr> {
        Span::day(add_days(self.today(), days)?).map(fixed)
    }

    fn units_away(&self, count: i32, unit: Unit) -> Option<Span> {
        Span::around(shift(self.now, count, unit)?.date(), unit)
    }

    /// "tonight at 8", "last night", "this morning".
    fn night(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let at = t.skip(t.skip(i, &["the"]), &["earlier", "later", "early", "late"]);
        let (days, part, end) = match t.find(at, Class::NamedNight) {
            Some((days, end)) => (days, EVENING, end),
            None => {
                let step = self.shift(at).filter(|(shift, _)| matches!(shift, Shift::This | Shift::Last))?.0.step();
                let (part, end) = self.day_part(at + 1)?;
                (step, part, end)
            }
        };
        let (clock, end) = self.clock(end, Some(part), true).unwrap_or((part, end));
        Some((self.days_away(days)?.part(Part::Clock(clock)), end))
    }

    fn shift(&self, i: usize) -> Parsed<Shift> {
        let (value, end) = self.t.find(i, Class::Shift)?;
        let shift = match value {
            0 => Shift::This,
            1 => Shift::Next,
            2 => Shift::Coming,
            -1 => Shift::Last,
            -2 => Shift::Past,
            _ => Shift::Previous,
        };
        // "My last day" and "her next year" do not count from today.
        (!self.t.has(i.wrapping_sub(1), Class::Possessive) || !self.t.is(end, "day")).then_some((shift, end))
    }

    /// "next year", as the year of a date.
    pub(super) fn shifted_year(&self, i: usize) -> Parsed<i32> {
        let (shift, next) = self.shift(i)?;
        Some((self.now.year() + shift.step(), self.t.expect(next, "year")?))
    }

    /// "next week", "last Friday", "this summer".
    fn shifted(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let (shift, at) = self.shift(i)?;
        let definite = t.is(i.wrapping_sub(1), "the");
        if let Some((unit, end)) = self.unit(at).filter(|&(unit, _)| unit != Unit::Half && !t.has(at, Class::DayPart)) {
            let is_rolling = definite && shift != Shift::Previous && !t.is(i, "following") && unit <= Unit::Year;
            if t.ends_with(end - 1, "s") || definite && t.is(end, "of") {
                return None;
            }
            if unit < Unit::Day || is_rolling && shift.step() < 0 && !matches!(unit, Unit::Weekend | Unit::Quarter) {
                return Some((self.run(Length::of(1, unit), shift.step())?, end));
            }
            if is_rolling && shift.step() > 0 && t.is_any(i.wrapping_sub(2), &["for", "over", "within"]) {
                return Some((self.run(Length::of(1, unit), 1)?, end));
            }
            let this_one = unit == Unit::Weekend && shift == Shift::Coming && weekday(self.today()) < 5;
            let span = self.units_away(if this_one { 0 } else { shift.step() }, unit)?;
            return (unit != Unit::Day || definite || shift == Shift::This).then(|| (fixed(span), end));
        }
        let (expr, end) = self.calendar_date(at).filter(|(expr, _)| expr.needs < Needs::Range)?;
        let Some(cycle) = expr.when.cycle() else { return Some((expr, end)).filter(|_| t.has(at, Class::Weekday)) };
        // "This may help."
        if t.is(at, "may") && end == at + 1 && !self.is_boundary(end) && self.year(end).is_none()
            || definite && t.is(end, "of")
        {
            return None;
        }
        let pick = |pick, now| expr.when.pick(pick, now);
        let span = match (shift, cycle) {
            // In "next Friday 12 May" the shift belongs to the weekday.
            (_, Unit::Year | Unit::Month) if t.has(at, Class::Weekday) => pick(Pick::Nearest, self.now),
            (Shift::This, Unit::Year)
                if !t.has(at, Class::Season) && self.t.is_any(i.wrapping_sub(1), &["from", "between"]) =>
            {
                expr.when.in_cycle_of(self.today())
            }
            (Shift::This, _) => return Some((expr.needing(Needs::Nothing), end)),
            (Shift::Next | Shift::Previous, Unit::Week) => {
                expr.when.in_cycle_of(add_days(self.today(), 7 * shift.step())?)
            }
            // Nobody calls yesterday "last Tuesday".
            (Shift::Last, Unit::Week) => pick(Pick::Ended, self.now - TimeDelta::days(1)),
            (Shift::Next | Shift::Coming, _) => pick(Pick::Upcoming, self.now),
            _ => pick(Pick::Ended, self.now),
        };
        Some((fixed(span?), end))
    }

    /// "the last three weeks", "the 2 next days", "year to date".
    fn shifted_run(&self, i: usize) -> Parsed<Expr> {
        if let Some((unit, end)) = self.t.find(i, Class::ToDate) {
            let start = Span::around(self.today(), Unit::at(unit)?)?.start;
            return Some((fixed(Span::new(start, Span::day(self.today())?.end, Unit::Day)?).ranging(), end));
        }
        let (shift, length, end) = if let Some((shift, at)) = self.shift(i) {
            let plural = || self.unit(at).filter(|&(_, end)| self.t.ends_with(end - 1, "s"));
            let (length, end) = self.length(at).or_else(|| plural().map(|(unit, end)| (Length::of(3, unit), end)))?;
            (shift, length, end)
        } else {
            let (count, next) = self.cardinal(i)?;
            let (shift, at) = self.shift(next)?;
            let (unit, end) = self.unit(at).filter(|&(_, end)| self.t.ends_with(end - 1, "s"))?;
            (shift, Length::of(count, unit), end)
        };
        // In "the last three months and two days ago" it is unclear where the length ends.
        let goes_on = self.t.is_any(end, &["of", "ago"]);
        Some((self.run(length, shift.step())?, end)).filter(|_| shift != Shift::This && !goes_on)
    }

    /// A length of time that ends today (`step` < 0) or follows it.
    pub(super) fn run(&self, length: Length, step: i32) -> Option<Expr> {
        let (count, grain) = (length.0[0].0, length.grain());
        let (there, today) = (self.away(length.times(step))?, Span::day(self.today())?);
        let span = match grain {
            Unit::Minute | Unit::Hour => {
                let here = there.offset.map_or(self.now, |offset| self.anchor.at.naive_utc() + offset);
                Span { offset: there.offset, ..Span::new(here.min(there.start), here.max(there.start), Unit::Hour)? }
            }
            Unit::Quarter | Unit::Weekend => {
                let first = if grain == Unit::Weekend && step > 0 && weekday(self.today()) < 5 { 0 } else { step };
                let (near, far) = (self.units_away(first, grain)?, self.units_away(first + step * (count - 1), grain)?);
                Span::new(near.start.min(far.start), near.end.max(far.end), grain)?
            }
            _ if step < 0 => Span::new(there.start, today.end, Unit::Day)?,
            _ => Span::new(today.end, there.end, Unit::Day)?,
        };
        Some(fixed(span).ranging())
    }

    /// The day, or the minute, at a distance from now. Hours are elapsed time, whatever the clocks do meanwhile.
    pub(super) fn away(&self, length: Length) -> Option<Span> {
        let grain = length.grain();
        if grain >= Unit::Day {
            let day = length.after(self.now)?.date();
            return if grain == Unit::Weekend {
                Span::around(day, grain)
            } else {
                Some(Span { grain, ..Span::day(day)? })
            };
        }
        let there = length.after(self.anchor.at.naive_utc())?.and_utc().with_timezone(&self.anchor.zone);
        let start: NaiveDateTime = there.naive_local();
        Some(Span {
            offset: Some(there.offset().fix()),
            ..Span::new(start, start + TimeDelta::minutes(1), Unit::Minute)?
        })
    }

    /// "the weekend", "the month", "the week after next", "the other day".
    fn definite(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let has_article = t.is(i.wrapping_sub(1), "the");
        if has_article && t.is(i, "other") && t.is_any(i + 1, &["day", "night"]) {
            let days = Span::new(midnight(add_days(self.today(), -4)?), midnight(self.today()), Unit::Day)?;
            return Some((fixed(days), i + 2));
        }
        let (unit, end) = self.unit(i).filter(|&(unit, end)| unit != Unit::Half && !t.ends_with(end - 1, "s"))?;
        let step = match (t.find(end, Class::Offset), self.shift(end + 1)) {
            (Some((1, _)), Some((Shift::Next, _))) if self.is_boundary(end + 2) => 2,
            (Some((-1, _)), Some((Shift::Last, _))) if self.is_boundary(end + 2) => -2,
            _ => 0,
        };
        if step != 0 {
            return Some((fixed(self.units_away(step, unit)?), end + 2));
        }
        if unit == Unit::Weekend {
            return Some((Expr::relative(When::Weekend).needing(Needs::Preposition), end)).filter(|_| has_article);
        }
        // "Away for the day" is today; "during the day" and "in the year we met" are not.
        let is_current = t.is(i.wrapping_sub(2), "for") && !t.has(i, Class::DayPart)
            || t.is(i.wrapping_sub(2), "in") && unit > Unit::Day;
        let is_last =
            t.kind(end).is_none_or(|kind| kind == Kind::Symbol) || t.is_any(end, &["and", "but", "so", "with"]);
        Some((fixed(self.units_away(0, unit)?), end)).filter(|_| has_article && is_current && is_last)
    }

    /// "three days ago", "a week from Friday", "the day after Christmas", "a week tomorrow".
    fn distance(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let one = || self.unit(t.expect(i, "the")?).map(|(unit, end)| (Length::of(1, unit), end));
        let (length, next) = self.length(t.skip_class(i, Class::Roughly)).or_else(one)?;
        if let Some((sign, end)) = t.find(next, Class::Away).filter(|_| !t.is(i, "the")) {
            // "Two hours away" is a place.
            let is_place = t.is(next, "away") && length.grain() < Unit::Day;
            // "Find 30 minutes later this week" asks for a slot of that length.
            let is_slot = t.is_any(next, &["later", "earlier"]) && t.is_any(end, &["this", "next"]);
            let end = t.skip(end, &["today"]);
            return Some((fixed(self.away(length.times(sign))?), end)).filter(|_| !is_place && !is_slot);
        }
        let british =
            || t.has(t.skip(next, &["on"]), Class::NamedDay) || t.is(next, "on") && t.has(next + 1, Class::Weekday);
        let is_british = length.grain() >= Unit::Week && length.grain() <= Unit::Fortnight && t.is(i, "a") && british();
        let (sign, at) = t.find(next, Class::Offset).or_else(|| is_british.then(|| (1, t.skip(next, &["on"]))))?;
        let (base, end) = self.point(at, depth + 1).filter(|(base, _)| base.needs < Needs::Range)?;
        let moved = base.part(Part::Moved(length.times(sign)));
        let is_period = t.is(i, "the") && length.grain() > Unit::Day;
        Some((if is_period { moved.part(Part::Around(length.grain())) } else { moved }, end))
    }

    /// What "the end of" or "the first week of" is part of.
    fn whole(&self, i: usize, depth: u8, bare_unit: bool) -> Parsed<Expr> {
        let t = self.t;
        let at = t.skip(i, &["the"]);
        let current =
            self.unit(at).filter(|&(unit, end)| (bare_unit || at > i) && unit != Unit::Half && !t.is(end, "of"));
        let current = current.filter(|&(_, end)| !t.ends_with(end - 1, "s"));
        let current = current.and_then(|(unit, end)| Some((fixed(self.units_away(0, unit)?), end)));
        longest([self.day(i, depth + 1).filter(|(whole, _)| whole.needs < Needs::Range), current])
    }

    /// "early May", "the end of next month", "later this week", "the week of 4 May", "the month of June".
    fn portion(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let inner = |at| self.day(at, depth + 1).filter(|(inner, _)| inner.needs < Needs::Range);
        if let Some((_, at)) = t.find(i, Class::WeekOf) {
            return inner(t.skip(at, &["on"])).map(|(day, end)| (day.part(Part::Around(Unit::Week)), end));
        }
        if t.is_any(i, &["weekend", "month"]) && t.is(i + 1, "of") {
            let (expr, end) = inner(i + 2)?;
            return Some((
                if t.is(i, "month") { expr.needing(Needs::Nothing) } else { expr.part(Part::Around(Unit::Weekend)) },
                end,
            ));
        }
        let (value, next) = t.find(i, Class::Portion)?;
        let portion = match value {
            0 => Portion::Early,
            1 => Portion::Middle,
            2 => Portion::Late,
            3 => Portion::End,
            4 => Portion::Earlier(self.now),
            5 => Portion::Later(self.now),
            _ => Portion::Rest(self.now),
        };
        let (whole, end) = self.whole(t.skip(next, &["-"]), depth, t.is(next - 1, "of") || t.is(i, "mid"))?;
        let is_day = whole.when.pick(Pick::Nearest, self.now)?.days() <= 1;
        // "Beginning Monday" and "beginning May" mean "from".
        if t.is(next - 1, "beginning") || t.is(next - 1, "end") && is_day {
            return None;
        }
        // "At the end of the day" is an idiom.
        if is_day && portion == Portion::End && t.is(i.wrapping_sub(2), "at") && t.is(end - 1, "day") {
            return None;
        }
        let is_rest = matches!(portion, Portion::Rest(_));
        let expr = if is_day && value < 3 { whole.needing(Needs::Nothing) } else { whole.part(Part::Portion(portion)) };
        Some((Expr { is_range: is_rest, ..expr }, end))
    }

    /// "the first Monday of May", "the last week of 2019", "the first ten days of June", "the 15th of next month".
    fn nth(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let last = || t.is_any(i, &["last", "final"]).then_some((-1, i + 1));
        let (n, next) = self.ordinal(i).or_else(last)?;
        let counted = || {
            let (count, at) = self.count(next).filter(|_| n.abs() == 1)?;
            self.unit(at).map(|(unit, end)| (Part::Edge(n * count, unit), end))
        };
        let (part, next) = (self.unit(next).map(|(unit, end)| (Part::Nth(n, unit), end)))
            .or_else(|| t.find(next, Class::Weekday).map(|(weekday, end)| (Part::NthWeekday(n, weekday as u32), end)))
            .or_else(counted)
            .or_else(|| (n > 0).then_some((Part::Nth(n, Unit::Day), next)))?;
        let joined = t.is(next, "of") || t.is(next, "in") && (n > 0 || t.is(i.wrapping_sub(1), "the"));
        let (whole, end) = self
            .whole(next + usize::from(joined), depth, false)
            .filter(|_| joined || t.has(next, Class::Shift) && n > 0)?;
        let expr = whole.part(part);
        let is_bare = next == self.ordinal(i).map_or(0, |(_, end)| end);
        let is_month = matches!(&expr.when, When::Part(whole, _) if whole.pick(Pick::Nearest, self.now).is_some_and(|span| span.grain == Unit::Month));
        // "I came first in May" is no date.
        (!is_bare || is_month && !t.is(next, "in") && (joined || t.is(i.wrapping_sub(1), "the"))).then_some((expr, end))
    }

    /// "Tuesday of last week", "Friday next week", "the Monday after Easter", "the Friday after next".
    fn weekday_of(&self, i: usize, depth: u8) -> Parsed<Expr> {
        let t = self.t;
        let (wanted, next) = t.find(i, Class::Weekday)?;
        let wanted = wanted as u32;
        if let Some((sign, at)) = t.find(next, Class::Offset).filter(|_| t.is_any(next, &["before", "after"])) {
            if t.is_any(at, &["next", "last"]) && self.is_boundary(at + 1) {
                return Some((self.days_away(14 * sign)?.part(Part::WeekdayOf(wanted)), at + 1));
            }
            let (base, end) = self.day(at, depth + 1).filter(|(base, _)| base.needs < Needs::Range)?;
            return Some((base.part(Part::WeekdayBeyond(sign, wanted)), end));
        }
        let (week, end) = self.day(t.skip(next, &["of", ",", "in"]), depth + 1)?;
        let span = week.when.pick(Pick::Nearest, self.now)?;
        // "Thursday, two months from now" lies in the week of that day.
        let is_week = span.grain == Unit::Week
            || span.grain > Unit::Week && span.days() == 1
            || matches!(&week.when, When::Part(_, Part::Moved(length)) if length.grain() == Unit::Week);
        is_week.then(|| (week.part(Part::WeekdayOf(wanted)), end))
    }
}
