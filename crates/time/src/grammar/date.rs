//! Dates named by the calendar: "3 March 2026", "2026-03-03", "Q1", "the 1990s", "Easter".

use super::{Expr, Grammar, Needs, longest};
use crate::calendar::{Span, Unit, date};
use crate::lexicon::{self, Class};
use crate::token::{Kind, Parsed};
use crate::when::{Part, When};

fn fixed_day(year: i32, month: i32, day: i32) -> Option<Expr> {
    Some(Expr::absolute(When::Fixed(Span::day(date(year, month as u32, day as u32)?)?)))
}

fn fixed_years(first: i32, unit: Unit) -> Option<Expr> {
    Some(Expr::absolute(When::Fixed(Span::starting(date(first, 1, 1)?, 1, unit)?)))
}

fn in_year(when: &When, year: i32) -> Option<When> {
    when.in_cycle_of(date(year, 1, 1)?).map(When::Fixed)
}

impl Grammar<'_> {
    /// Any date named by the calendar, with its weekday.
    pub(super) fn calendar_date(&self, i: usize) -> Parsed<Expr> {
        longest([self.weekday_date(i), self.plain_date(i)])
    }

    fn plain_date(&self, i: usize) -> Parsed<Expr> {
        let yearly = longest([self.day_and_month(i), self.short_numeric(i), self.named_period(i)]);
        let yearly = yearly.and_then(|(expr, end)| self.with_year(expr, end));
        longest([self.numeric(i), self.year_first(i), yearly, self.years(i), self.day_of_month(i)])
    }

    fn month(&self, i: usize) -> Parsed<u32> {
        let (month, end) = self.t.find(i, Class::Month)?;
        let abbreviated =
            self.t.text(i).len() <= 4 && self.t.is(end, ".") && self.t.kind(end + 1) == Some(Kind::Number);
        Some((month as u32, end + usize::from(abbreviated)))
    }

    /// Skips a separator that has no space on either side.
    fn joint(&self, i: usize) -> Option<usize> {
        (self.t.glued(i) && self.t.glued(i + 1) && self.t.is_any(i, &["-", "/", ".", "\\"])).then_some(i + 1)
    }

    /// "Friday", "Friday the 13th", "Fri, 6 July".
    fn weekday_date(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let ends_holiday = || t.find(i.wrapping_sub(1), Class::Holiday).is_some_and(|(_, end)| end > i);
        let (weekday, end) = t.find(i, Class::Weekday).filter(|_| !ends_holiday())?;
        let at = t.skip(t.skip(end, &["."]), &[",", "(", "-"]);
        let close = |end| if t.is(at - 1, "(") { t.skip(end, &[")"]) } else { end };
        let is_day = |expr: &Expr| match &expr.when {
            When::Fixed(span) => span.days() == 1,
            when => matches!(when, When::DayOfYear { .. }),
        };
        if let Some((expr, end)) = self.plain_date(t.skip(at, &["the"])).filter(|(expr, _)| is_day(expr)) {
            return Some((expr.needing(Needs::Nothing), close(end)));
        }
        let ambiguous = t.has(i, Class::Ambiguous);
        let numbered = self.day_number(t.skip(at, &["the"])).filter(|&(_, next)| {
            let is_plain = t.kind(at) == Some(Kind::Number) && at == end && !ambiguous;
            (is_plain || self.ordinal(t.skip(at, &["the"])).is_some())
                && self.is_boundary(next)
                && self.ends_cleanly(next)
                && self.clock(at, None, true).is_none()
        });
        Some(match numbered {
            Some((day, end)) => (Expr::relative(When::DayOfMonth { day, weekday: Some(weekday as u32) }), close(end)),
            None => {
                let is_indefinite = t.is_any(i.wrapping_sub(1), &["a", "one", "any"]) && !t.is(i.wrapping_sub(2), "at");
                let needs = if is_indefinite {
                    Needs::Range
                } else if ambiguous {
                    Needs::DatePreposition
                } else {
                    Needs::Nothing
                };
                (Expr::relative(When::Weekday(weekday as u32)).needing(needs), end)
            }
        })
    }

    /// "3 March", "the third of March", "March the 3rd".
    fn day_and_month(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let (month, day, end, doubtful) = if let Some((month, next)) = self.month(i) {
            let at = self.joint(next).unwrap_or_else(|| t.skip(next, &["the"]));
            let (day, end) = self.day_number(at).filter(|_| {
                self.year(at).is_none_or(|(_, end)| self.year(at + 1).is_some_and(|(_, later)| later > end))
            })?;
            let is_ordinal = self.ordinal(at).is_some();
            if !is_ordinal && (self.is_counted(end) && t.has(i, Class::Ambiguous) || self.is_time_or_length(at)) {
                return None;
            }
            (month, day, end, t.has(i, Class::Ambiguous) && t.kind(at) == Some(Kind::Word) && !self.is_boundary(end))
        } else {
            let (day, next) = self.day_number(i)?;
            let at = self.joint(next).unwrap_or_else(|| t.skip(t.skip(next, &["day"]), &["of"]));
            let (month, end) = self.month(at)?;
            // "These 2 may help."
            let is_modal = t.is(at, "may") && !t.is(at - 1, "of") && !self.is_boundary(end) && self.year(end).is_none();
            (month, day, end, is_modal)
        };
        let needs = if doubtful { Needs::Preposition } else { Needs::Nothing };
        Some((Expr::relative(When::DayOfYear { month, day }).needing(needs), end))
    }

    fn is_time_or_length(&self, i: usize) -> bool {
        let is_time = self.t.has(i + 1, Class::Meridiem) || self.t.is(i + 1, ":") && self.t.glued(i + 2);
        is_time || self.unit(i + 1).is_some() && self.t.ends_with(i + 1, "s")
    }

    /// A month, season, quarter, half year, numbered week or holiday.
    fn named_period(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let months = |first, unit| Expr::relative(When::Months { first, unit });
        // "3Q 2025".
        if let Some(quarter) = t.digits(i, 1..=1).filter(|n| (1..=4).contains(n) && t.glued(i + 1) && t.is(i + 1, "q"))
        {
            return Some((months(quarter as u32 * 3 - 2, Unit::Quarter), i + 2));
        }
        if let Some((index, end)) = t.find(i, Class::Holiday) {
            // "My Black Friday haul" is a thing.
            let needs = if t.is(end - 1, "year") || t.has(i.wrapping_sub(1), Class::Possessive) {
                Needs::Preposition
            } else {
                Needs::Nothing
            };
            return Some((Expr::relative(When::Holiday(lexicon::holiday(index)?)).needing(needs), end));
        }
        let needs = if t.has(i, Class::Ambiguous) { Needs::DatePreposition } else { Needs::Nothing };
        if let Some((month, end)) = self.month(i) {
            return Some((months(month, Unit::Month).needing(needs), end));
        }
        if let Some((first, end)) = t.find(i, Class::Season) {
            let first = if self.is_southern() { (first + 5) % 12 + 1 } else { first };
            let needs = if t.is(i.wrapping_sub(1), "the") { Needs::Preposition } else { needs };
            return Some((months(first as u32, Unit::Quarter).needing(needs), end));
        }
        if t.is(i, "week") {
            let week = t.digits(t.skip(i + 1, &["#"]), 1..=2).filter(|_| !self.is_counted(i + 2))?;
            return Some((Expr::relative(When::WeekOfYear(week as u32)), t.skip(i + 1, &["#"]) + 1));
        }
        let (number, unit, end, needs) = match t.digits(i + 1, 1..=1).filter(|_| t.glued(i + 1)) {
            Some(number) if t.is(i, "q") => (number, Unit::Quarter, i + 2, Needs::Nothing),
            Some(number) if t.is(i, "h") => (number, Unit::Half, i + 2, Needs::DatePreposition),
            _ => {
                let (number, next) = self.ordinal(i)?;
                match self.unit(next)? {
                    (Unit::Quarter, end) => (number, Unit::Quarter, end, Needs::Preposition),
                    (Unit::Half, end) if self.year(end).is_some() => (number, Unit::Half, end, Needs::Nothing),
                    _ => return None,
                }
            }
        };
        let first = (number - 1) * unit.months()? + 1;
        (1..=12).contains(&first).then(|| (months(first as u32, unit).needing(needs), end))
    }

    /// Adds the year that follows, if one does. Fails for a day that the year lacks.
    fn with_year(&self, expr: Expr, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let is_day = matches!(expr.when, When::DayOfYear { .. });
        let at = self.joint(i).unwrap_or_else(|| t.skip(t.skip(i, &[","]), &["of", "in"]));
        let short = || {
            // "3-Mar-26" and "April of 87", but not "March 3-12".
            let after_month = t.has(i - 1, Class::Month);
            let fits = if is_day {
                after_month
                    && (self.joint(i).is_some()
                        || at == i
                            && self.is_boundary(at + 1)
                            && self.ends_cleanly(at + 1)
                            && t.kind(i - 2) == Some(Kind::Number))
            } else {
                after_month && t.is(i, "of")
            };
            Some((self.full_year(t.digits(at, 2..=2).filter(|_| fits && !self.is_counted(at + 1))?), at + 1))
        };
        let written = self.year(at).filter(|&(_, end)| !(t.is(i, ",") && !is_day && self.is_counted(end)));
        let (expr, end) = if let Some((year, end)) = written.or_else(short) {
            (Expr::absolute(in_year(&expr.when, year)?), end)
        } else if let Some((year, end)) = self.shifted_year(t.skip(at, &["the"])) {
            (Expr::relative(in_year(&expr.when, year)?), end)
        } else {
            (expr, i)
        };
        if t.is(end, "weekend") && t.kind(i - 1) != Some(Kind::Number) && !t.has(i - 1, Class::Month) {
            return self.with_year(expr.part(Part::Around(Unit::Weekend)), end + 1);
        }
        Some((expr, end))
    }

    /// Month and day from two numbers, in the anchor's order unless only the other is possible.
    fn month_and_day(&self, a: i32, b: i32, day_first: bool) -> Option<(i32, i32)> {
        let (month, day) = if a > 12 || day_first && b <= 12 { (b, a) } else { (a, b) };
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some((month, day))
    }

    /// "5/12", which is as often a fraction.
    fn short_numeric(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let (a, b) = (t.digits(i, 1..=2)?, t.digits(self.joint(i + 1)?, 1..=2)?);
        let after_weekday = t.has(i.wrapping_sub(1), Class::Weekday);
        if !t.is(i + 1, "/") && !after_weekday || t.is(i + 3, "of") || self.is_counted(i + 3) || t.is(i + 3, "/") {
            return None;
        }
        let (month, day) = self.month_and_day(a, b, self.anchor.day_first)?;
        let expr = Expr::relative(When::DayOfYear { month: month as u32, day: day as u32 });
        // Nobody pads a fraction or sends one alone.
        let is_plain = t.len() == 3 || t.text(i).starts_with('0') || t.text(i + 2).starts_with('0');
        let needs = if is_plain { Needs::Nothing } else { Needs::DatePreposition };
        (t.is(i + 1, "/") || self.clock(i, None, true).is_none()).then(|| (expr.needing(needs), i + 3))
    }

    /// "12/03/2026", "12.3.26", "03/2026".
    fn numeric(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let a = t.digits(i, 1..=2).filter(|_| !t.has(i.wrapping_sub(1), Class::Label))?;
        let second = self.joint(i + 1)?;
        if let Some((year, end)) = self.year(second).filter(|&(year, _)| (1900..2100).contains(&year)) {
            let when = in_year(&When::Months { first: a as u32, unit: Unit::Month }, year)?;
            return (!t.is(i + 1, ".") && !self.is_counted(end)).then(|| (Expr::absolute(when), end));
        }
        let (b, third) = (t.digits(second, 1..=2)?, self.joint(i + 3).filter(|_| t.text(i + 1) == t.text(i + 3))?);
        let (month, day) = self.month_and_day(a, b, self.anchor.day_first)?;
        if let Some((year, end)) = self.year(third) {
            return Some((fixed_day(year, month, day)?, end));
        }
        let needs = if t.is(i + 1, "/") { Needs::Nothing } else { Needs::DatePreposition };
        // "on 3.11.14" is a version unless it is padded like a date.
        let padded = t.text(i).len() == 2 && t.text(second).len() == 2;
        let expr = fixed_day(self.full_year(t.digits(third, 2..=2)?), month, day)?;
        (padded || !t.is(i + 1, ".")).then(|| (expr.needing(needs), third + 1))
    }

    /// "2026-03-12", "2026 Mar 12", "2026-03", "2026-W11", "2026 Q1", "20260312".
    fn year_first(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        if t.has(i.wrapping_sub(1), Class::Label) {
            return None;
        }
        if let Some(n) = t.digits(i, 8..=8).filter(|n| (1900..2100).contains(&(n / 10000))) {
            return Some((fixed_day(n / 10000, n / 100 % 100, n % 100)?.needing(Needs::DatePreposition), i + 1));
        }
        let (year, next) = self.year(i)?;
        let at = self.joint(next).unwrap_or_else(|| t.skip(next, &[","]));
        let named = longest([self.day_and_month(at), self.named_period(at)]).filter(|(expr, end)| {
            let is_day = matches!(expr.when, When::DayOfYear { .. });
            // "In 2017 April left" names a person, which a month that ends its clause does not.
            let may_be_name = t.has(at, Class::Ambiguous) && t.kind(*end).is_some_and(|kind| kind != Kind::Symbol);
            (is_day || !t.is(next, ",") && !may_be_name || t.glued(at)) && self.year(t.skip(*end, &[","])).is_none()
        });
        if let Some((expr, end)) = named {
            return Some((Expr::absolute(in_year(&expr.when, year)?), end));
        }
        if t.is(at, "w") {
            return Some((Expr::absolute(in_year(&When::WeekOfYear(t.digits(at + 1, 2..=2)? as u32), year)?), at + 2));
        }
        let month = t.digits(at, 1..=2)?;
        let third = if at == next { Some(at + 1) } else { self.joint(at + 1) };
        match third.and_then(|third| Some((t.digits(third, 1..=2)?, third))) {
            Some((day, third)) => {
                let (month, day) = self.month_and_day(month, day, false).filter(|_| month <= 12 || !t.is(next, "-"))?;
                Some((fixed_day(year, month, day)?, third + 1))
            }
            None if at > next && t.is_any(next, &["-", "/"]) && (1900..2100).contains(&year) => {
                Some((Expr::absolute(in_year(&When::Months { first: month as u32, unit: Unit::Month }, year)?), at + 1))
            }
            None => None,
        }
    }

    /// A year, decade or century.
    fn years(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let before = i.wrapping_sub(1);
        // "In my 30s" and "in her late twenties" are ages.
        let is_era = t.is(before, "the") || t.is(i, "'") || (2..=3).any(|back| t.is(i.wrapping_sub(back), "the"));
        if let Some((first, end)) = t.find(i, Class::Decade) {
            return Some((fixed_years(first, Unit::Decade).filter(|_| is_era)?.needing(Needs::Preposition), end));
        }
        let digits = t.skip(i, &["'"]);
        if t.is_any(digits + 1, &["s", "'s"])
            && let Some(number) = t.digits(digits, 2..=4).filter(|number| number % 10 == 0)
        {
            let first = if number < 100 { self.full_year(number + 20) - 20 } else { number };
            let unit = if first % 100 == 0 && first < 2000 { Unit::Century } else { Unit::Decade };
            let needs = if number < 100 { Needs::Preposition } else { Needs::Nothing };
            let expr = fixed_years(first, unit).filter(|_| number >= 1000 && first < 2100 || number < 100 && is_era)?;
            return Some((expr.needing(needs), digits + 2));
        }
        if let Some((number, next)) = self.ordinal(i) {
            return Some((fixed_years((number - 1) * 100, Unit::Century)?, t.expect(t.skip(next, &["-"]), "century")?));
        }
        if let Some((_, at)) = t.find(i, Class::YearWord) {
            let short = || Some((self.full_year(t.digits(at, 2..=2).filter(|_| t.is(i, "cy"))?), at + 1));
            let (year, end) = self.year(at).or_else(short)?;
            return Some((fixed_years(year, Unit::Year)?, end));
        }
        let (year, end) = self.year(i).filter(|&(year, end)| year < 2200 && !self.is_counted(end))?;
        let modern = (1900..2100).contains(&year);
        // A year that is the whole text or the subject of its sentence needs no preposition.
        let leads = i == 0 && (end == t.len() || t.is_any(end, &["was", "is", "will", "has", ":"]));
        let is_spoken = t.kind(i) == Some(Kind::Word) && year != 2000;
        let needs = if modern && (leads || is_spoken) { Needs::Nothing } else { Needs::DatePreposition };
        (modern || self.is_boundary(end)).then_some((fixed_years(year, Unit::Year)?.needing(needs), end))
    }

    /// "the 18th", and a bare number that may be one end of a range.
    fn day_of_month(&self, i: usize) -> Parsed<Expr> {
        let t = self.t;
        let (day, end) = self.day_number(i)?;
        let stands_alone = self.is_boundary(end) && self.ordinal(i).is_some();
        let needs = match (stands_alone && t.is(i.wrapping_sub(1), "the"), t.kind(i) == Some(Kind::Number)) {
            (true, true) => Needs::Nothing,
            (true, false) if day > 3 || t.is(i.wrapping_sub(2), "on") => Needs::DatePreposition,
            (false, true) if stands_alone && t.is(i.wrapping_sub(1), "on") && !t.is(end, "and") => {
                Needs::DatePreposition
            }
            _ => Needs::Range,
        };
        let expr = Expr::relative(When::DayOfMonth { day, weekday: None }).needing(needs);
        (!self.is_counted(end)).then_some((expr, end))
    }
}
