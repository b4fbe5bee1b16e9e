//! What a phrase names, which may come round again ("Monday", "late May"), and the choice of one occurrence.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta};

use crate::calendar::{Span, Unit, add_days, date, holiday_in, midnight, on_or_after, shift, weekday};
use crate::lexicon::Holiday;

#[derive(Clone)]
pub(crate) enum When {
    Fixed(Span),
    /// Every day: what a clock time is part of when no day is named.
    AnyDay,
    Weekday(u32),
    Weekend,
    DayOfMonth {
        day: u32,
        weekday: Option<u32>,
    },
    DayOfYear {
        month: u32,
        day: u32,
    },
    /// A month, quarter, season or half year.
    Months {
        first: u32,
        unit: Unit,
    },
    WeekOfYear(u32),
    Holiday(Holiday),
    Part(Box<When>, Part),
    Range(Box<When>, Box<When>),
}

/// A period defined by another.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Portion(Portion),
    Clock(Clock),
    /// From 1; -1 is the last.
    Nth(i32, Unit),
    NthWeekday(i32, u32),
    /// The first so many units; the last if negative.
    Edge(i32, Unit),
    /// The week or weekend nearest to it.
    Around(Unit),
    /// The day at a distance.
    Moved(Length),
    /// A length of time from its start.
    Lasting(Length),
    /// The given weekday of the week in which it starts.
    WeekdayOf(u32),
    /// The first given weekday after it (1) or before it (-1).
    WeekdayBeyond(i32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Portion {
    Early,
    Middle,
    Late,
    End,
    /// The part before now.
    Earlier(NaiveDateTime),
    /// The part from now on.
    Rest(NaiveDateTime),
    /// The part of its second half that is still to come.
    Later(NaiveDateTime),
}

/// A time of day, or a stretch of it, in seconds from midnight.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub from: i32,
    pub to: Option<i32>,
    pub offset: Option<FixedOffset>,
}

/// A sum of up to three amounts, largest unit first.
#[derive(Clone, Copy)]
pub(crate) struct Length(pub [(i32, Unit); 3]);

impl Length {
    pub fn of(count: i32, unit: Unit) -> Self {
        Self([(count, unit), (0, unit), (0, unit)])
    }

    pub fn times(self, sign: i32) -> Self {
        Self(self.0.map(|(count, unit)| (count * sign, unit)))
    }

    pub fn grain(self) -> Unit {
        self.0.iter().fold(Unit::Century, |finest, &(_, unit)| finest.min(unit))
    }

    pub fn after(self, from: NaiveDateTime) -> Option<NaiveDateTime> {
        self.0.iter().filter(|(count, _)| *count != 0).try_fold(from, |time, &(count, unit)| shift(time, count, unit))
    }
}

/// Which occurrence to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pick {
    /// The latest that has started.
    Started,
    /// The latest that has ended.
    Ended,
    /// The first that has not ended.
    Unfinished,
    /// The first that has not started.
    Upcoming,
    Nearest,
}

impl When {
    pub fn part(self, part: Part) -> Self {
        Self::Part(Box::new(self), part)
    }

    /// How often it comes round.
    pub fn cycle(&self) -> Option<Unit> {
        match self {
            Self::Fixed(_) => None,
            Self::AnyDay => Some(Unit::Day),
            Self::Weekday(_) | Self::Weekend => Some(Unit::Week),
            Self::DayOfMonth { .. } => Some(Unit::Month),
            Self::DayOfYear { .. } | Self::Months { .. } | Self::WeekOfYear(_) | Self::Holiday(_) => Some(Unit::Year),
            Self::Part(whole, _) => whole.cycle(),
            Self::Range(from, to) => Some(from.cycle()?.max(to.cycle()?)),
        }
    }

    /// The occurrence in the year, month, week or day that holds `day`.
    pub fn in_cycle_of(&self, day: NaiveDate) -> Option<Span> {
        let year = day.year();
        match self {
            Self::Fixed(span) => Some(*span),
            Self::AnyDay => Span::day(day),
            Self::Weekday(wanted) => Span::day(add_days(day, *wanted as i32 - weekday(day) as i32)?),
            Self::Weekend => Span::around(day, Unit::Weekend),
            Self::DayOfMonth { day: number, weekday: wanted } => {
                Span::day(day.with_day(*number).filter(|&day| wanted.is_none_or(|wanted| weekday(day) == wanted))?)
            }
            Self::DayOfYear { month, day } => Span::day(date(year, *month, *day)?),
            Self::Months { first, unit } => Span::starting(date(year, *first, 1)?, 1, *unit),
            Self::WeekOfYear(week) => {
                Span::around(NaiveDate::from_isoywd_opt(year, *week, chrono::Weekday::Mon)?, Unit::Week)
            }
            Self::Holiday(holiday) => Span::day(holiday_in(year, *holiday)?),
            Self::Part(whole, part) => part.of(whole.in_cycle_of(day)?),
            Self::Range(from, to) => {
                // The end that is better known places the other.
                let rank = |when: &When| when.cycle().unwrap_or(Unit::Century);
                let (first, last) = if rank(from) >= rank(to) {
                    let first = from.in_cycle_of(day)?;
                    (first, to.pick(Pick::Upcoming, first.start).or_else(|| to.in_cycle_of(day))?)
                } else {
                    let last = to.in_cycle_of(day)?;
                    (from.pick(Pick::Started, last.end - TimeDelta::seconds(1))?, last)
                };
                let end = if last.grain == Unit::Minute { last.start } else { last.end };
                Span::new(first.start, end, first.grain.min(last.grain).max(Unit::Hour))
            }
        }
    }

    pub fn pick(&self, pick: Pick, now: NaiveDateTime) -> Option<Span> {
        let Some(cycle) = self.cycle() else { return self.in_cycle_of(now.date()) };
        // "A week on Friday" counts from the Friday that would be picked.
        if let (Self::Part(whole, part @ Part::Moved(_)), Unit::Week) = (self, cycle) {
            return part.of(whole.pick(pick, now)?);
        }
        // 29 February and Friday the 13th need the long reach.
        [2, 14].into_iter().find_map(|reach| {
            let all = (-reach..=reach).filter_map(|step| self.in_cycle_of(shift(now, step, cycle)?.date()));
            match pick {
                Pick::Started => all.rev().find(|span| span.start <= now),
                Pick::Ended => all.rev().find(|span| span.end <= now),
                Pick::Unfinished => all.into_iter().find(|span| span.end > now),
                Pick::Upcoming => all.into_iter().find(|span| span.start > now),
                Pick::Nearest => all.min_by_key(|span| (span.start - now).max(now - span.end)),
            }
        })
    }
}

impl Part {
    pub fn of(self, whole: Span) -> Option<Span> {
        let (first, last) = (whole.first_day(), whole.last_day());
        match self {
            Self::Portion(portion) => portion.of(whole),
            Self::Clock(Clock { from, to, offset }) => {
                let at = |seconds: i32| midnight(first) + TimeDelta::seconds(seconds.into());
                let grain = if to.is_some() { Unit::Hour } else { Unit::Minute };
                Some(Span { offset, ..Span::new(at(from), at(to.unwrap_or(from + 60)), grain)? })
            }
            Self::Nth(n, unit) => {
                // A week belongs to the period that holds its Thursday.
                let inside = match unit {
                    Unit::Week | Unit::WorkWeek => Self::NthWeekday(n, 3).of(whole)?.start,
                    Unit::Weekend => Self::NthWeekday(n, 5).of(whole)?.start,
                    Unit::BusinessDay if n > 0 => shift(whole.start - TimeDelta::days(1), n, unit)?,
                    _ if n > 0 => shift(whole.start, n - 1, unit)?,
                    _ => shift(whole.end, n, unit)?,
                };
                Span::around(inside.date(), unit).filter(|_| (whole.start..whole.end).contains(&inside))
            }
            Self::NthWeekday(n, wanted) => {
                let from = if n > 0 { add_days(first, 7 * (n - 1)) } else { add_days(last, 7 * n + 1) }?;
                Span::day(on_or_after(from, wanted).filter(|day| (first..=last).contains(day))?)
            }
            Self::Edge(n, unit) if n > 0 => Span::new(whole.start, shift(whole.start, n, unit)?, unit),
            Self::Edge(n, unit) => Span::new(shift(whole.end, n, unit)?, whole.end, unit),
            Self::Around(Unit::Weekend) => {
                let weekend = Span::around(add_days(first, -2)?, Unit::Weekend)?;
                let long = matches!(weekday(first), 0 | 4);
                let stretch = || Span::new(weekend.start.min(whole.start), weekend.end.max(whole.end), Unit::Weekend);
                if long { stretch() } else { Some(weekend) }
            }
            Self::Around(unit) => Span::around(first, unit),
            Self::Moved(length) if length.grain() < Unit::Day => {
                let start = length.after(whole.start)?;
                Some(Span { start, end: start + (whole.end - whole.start), ..whole })
            }
            Self::Moved(length) => Span::day(length.after(whole.start)?.date()),
            Self::Lasting(length) => Span::new(whole.start, length.after(whole.start)?, length.grain().min(Unit::Day)),
            Self::WeekdayOf(wanted) => When::Weekday(wanted).in_cycle_of(first),
            Self::WeekdayBeyond(1, wanted) => Span::day(on_or_after(add_days(last, 1)?, wanted)?),
            Self::WeekdayBeyond(_, wanted) => Span::day(on_or_after(add_days(first, -7)?, wanted)?),
        }
    }
}

impl Portion {
    fn of(self, whole: Span) -> Option<Span> {
        let today = |now: NaiveDateTime| if whole.days() > 1 { midnight(now.date()) } else { now };
        let holds = |now| (whole.start..whole.end).contains(&now);
        let column = match self {
            Self::Earlier(now) if holds(now) => return Span::new(whole.start, today(now), Unit::Day).or(Some(whole)),
            Self::Later(now) if holds(now) => {
                let middle = match whole.grain {
                    Unit::Year => shift(whole.start, 1, Unit::Half)?,
                    _ => whole.start + TimeDelta::days(whole.days() / 2),
                };
                return Self::Rest(now.max(middle)).of(whole);
            }
            Self::Rest(now) if holds(now) => return Span::new(today(now), whole.end, whole.grain.min(Unit::Week)),
            Self::Early | Self::Earlier(_) => 0,
            Self::Middle => 1,
            Self::Late | Self::Later(_) | Self::Rest(_) => 2,
            Self::End => 3,
        };
        // Early, middle, late and end, in units from the start; the last two run to the end.
        let (unit, early, middle, late, end) = match whole.days() {
            1 => (Unit::Hour, 12, (11, 14), 17, 17),
            5..=7 => (Unit::Day, 3, (1, 4), 3, 4),
            28..=31 => (Unit::Day, 10, (9, 20), 20, 24),
            89..=92 => (Unit::Month, 1, (1, 2), 2, 2),
            181..=184 => (Unit::Month, 2, (2, 4), 4, 5),
            365..=366 => (Unit::Month, 4, (4, 8), 8, 11),
            3650..=3654 => (Unit::Year, 4, (3, 7), 6, 8),
            36500..=36530 => (Unit::Year, 33, (33, 67), 67, 90),
            _ => return Some(whole),
        };
        let at = |count| shift(whole.start, count, unit);
        match column {
            0 => Span::new(whole.start, at(early)?, unit),
            1 => Span::new(at(middle.0)?, at(middle.1)?, unit),
            2 => Span::new(at(late)?, whole.end, unit),
            _ => Span::new(at(end)?, whole.end, unit),
        }
    }
}
