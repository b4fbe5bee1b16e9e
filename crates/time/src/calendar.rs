//! Arithmetic on local dates. Every date made here lies in the years 1 to 9999, so adding a few days cannot overflow.

use chrono::{
    DateTime, Datelike, FixedOffset, Months, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone, Utc,
};
use chrono_tz::Tz;

use crate::Period;
use crate::lexicon::Holiday;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Minute,
    Hour,
    Day,
    BusinessDay,
    Weekend,
    WorkWeek,
    Week,
    Fortnight,
    Month,
    Quarter,
    Half,
    Year,
    Decade,
    Century,
}

impl Unit {
    const ALL: [Self; 14] = {
        use Unit::*;
        [
            Minute,
            Hour,
            Day,
            BusinessDay,
            Weekend,
            WorkWeek,
            Week,
            Fortnight,
            Month,
            Quarter,
            Half,
            Year,
            Decade,
            Century,
        ]
    };

    pub fn at(index: i32) -> Option<Self> {
        Self::ALL.get(usize::try_from(index).ok()?).copied()
    }

    pub fn months(self) -> Option<i32> {
        match self {
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Half => Some(6),
            Self::Year => Some(12),
            Self::Decade => Some(120),
            Self::Century => Some(1200),
            _ => None,
        }
    }

    /// Half of this unit, in a smaller one.
    pub fn halved(self) -> Option<(i32, Self)> {
        match self {
            Self::Hour => Some((30, Self::Minute)),
            Self::Day => Some((12, Self::Hour)),
            Self::Week => Some((3, Self::Day)),
            Self::Month => Some((15, Self::Day)),
            _ => Some((self.months()? / 2, Self::Month)),
        }
    }
}

/// A stretch of local time; `end` is exclusive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: NaiveDateTime,
    pub end: NaiveDateTime,
    /// The unit that the speaker counted in: a month for "two months ago", although that names one day.
    pub grain: Unit,
    /// Set where the text or the arithmetic fixes the offset, which the zone then must not choose.
    pub offset: Option<FixedOffset>,
}

impl Span {
    pub fn new(start: NaiveDateTime, end: NaiveDateTime, grain: Unit) -> Option<Self> {
        (start < end).then_some(Self { start, end, grain, offset: None })
    }

    /// `count` units from the start of a day.
    pub fn starting(day: NaiveDate, count: i32, unit: Unit) -> Option<Self> {
        Self::new(midnight(day), shift(midnight(day), count, unit)?, unit)
    }

    pub fn day(day: NaiveDate) -> Option<Self> {
        Self::starting(day, 1, Unit::Day)
    }

    /// The calendar unit that holds a day. Weeks start on Monday, and a weekend belongs to the week that it ends.
    pub fn around(day: NaiveDate, unit: Unit) -> Option<Self> {
        let monday = add_days(day, -(weekday(day) as i32))?;
        let days =
            |first, count| Some(Self { grain: unit, ..Self::starting(add_days(monday, first)?, count, Unit::Day)? });
        match (unit, unit.months()) {
            (_, Some(months)) => {
                let first = (day.year() * 12 + day.month0() as i32) / months * months;
                Self::starting(date(first / 12, first as u32 % 12 + 1, 1)?, 1, unit)
            }
            (Unit::Weekend, _) => days(5, 2),
            (Unit::WorkWeek, _) => days(0, 5),
            (Unit::Week | Unit::Fortnight, _) => Self::starting(monday, 1, unit),
            (Unit::Day | Unit::BusinessDay, _) => Self::day(day),
            _ => None,
        }
    }

    pub fn first_day(&self) -> NaiveDate {
        self.start.date()
    }

    pub fn last_day(&self) -> NaiveDate {
        (self.end - TimeDelta::nanoseconds(1)).date()
    }

    pub fn days(&self) -> i64 {
        (self.end - self.start).num_days()
    }

    pub fn period(&self, zone: Tz) -> Period {
        let convert = |local: NaiveDateTime| self.offset.map_or_else(|| to_utc(local, zone), |o| (local - o).and_utc());
        let start = convert(self.start);
        let end = convert(self.end);
        // A span inside a skipped hour would otherwise be empty.
        Period { start, end: if end > start { end } else { start + (self.end - self.start) } }
    }
}

pub(crate) fn in_range(year: i32) -> bool {
    (1..=9999).contains(&year)
}

pub(crate) fn date(year: i32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, month, day).filter(|_| in_range(year))
}

pub(crate) fn midnight(day: NaiveDate) -> NaiveDateTime {
    day.and_time(NaiveTime::MIN)
}

/// Monday is 0.
pub(crate) fn weekday(day: NaiveDate) -> u32 {
    day.weekday().num_days_from_monday()
}

pub(crate) fn add_days(day: NaiveDate, count: i32) -> Option<NaiveDate> {
    shift(midnight(day), count, Unit::Day).map(|time| time.date())
}

pub(crate) fn on_or_after(day: NaiveDate, wanted: u32) -> Option<NaiveDate> {
    add_days(day, ((wanted + 7 - weekday(day)) % 7) as i32)
}

pub(crate) fn shift(from: NaiveDateTime, count: i32, unit: Unit) -> Option<NaiveDateTime> {
    let count = i64::from(count);
    let minutes = |minutes: i64| from.checked_add_signed(TimeDelta::try_minutes(minutes)?);
    let shifted = match unit {
        Unit::Minute => minutes(count),
        Unit::Hour => minutes(count * 60),
        Unit::Day => minutes(count * 1440),
        Unit::BusinessDay => {
            let day = i64::from(weekday(from.date()));
            let target = day.min(if count > 0 { 4 } else { 5 }) + count;
            minutes((target.div_euclid(5) * 7 + target.rem_euclid(5) - day) * 1440)
        }
        Unit::Weekend | Unit::WorkWeek | Unit::Week => minutes(count * 7 * 1440),
        Unit::Fortnight => minutes(count * 14 * 1440),
        _ => {
            let months = Months::new(u32::try_from(count.abs() * i64::from(unit.months()?)).ok()?);
            if count < 0 { from.checked_sub_months(months) } else { from.checked_add_months(months) }
        }
    };
    shifted.filter(|time| in_range(time.year()))
}

/// A time that occurs twice is the earlier one. A time that is skipped keeps the offset from before the change.
pub(crate) fn to_utc(local: NaiveDateTime, zone: Tz) -> DateTime<Utc> {
    match zone.from_local_datetime(&local).earliest() {
        Some(time) => time.to_utc(),
        None => (local - zone.offset_from_utc_datetime(&(local - TimeDelta::days(1))).fix()).and_utc(),
    }
}

pub(crate) fn holiday_in(year: i32, holiday: Holiday) -> Option<NaiveDate> {
    let base = if holiday.month == 0 { easter(year) } else { date(year, holiday.month, holiday.day) }?;
    add_days(holiday.weekday.map_or(Some(base), |wanted| on_or_after(base, wanted))?, holiday.offset)
}

/// The Gregorian computus: the Sunday after the paschal full moon.
fn easter(year: i32) -> Option<NaiveDate> {
    let (golden, century) = (year % 19, year / 100);
    let moon = (century - century / 4 - (8 * century + 13) / 25 + 19 * golden + 15) % 30;
    let moon = moon - i32::from(moon == 29 || (moon == 28 && golden > 10));
    on_or_after(add_days(date(year, 3, 22)?, moon)?, 6)
}
