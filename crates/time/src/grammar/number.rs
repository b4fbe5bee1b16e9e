//! Numbers, ordinals, years and lengths of time.

use chrono::Datelike;

use super::Grammar;
use crate::calendar::Unit;
use crate::lexicon::Class;
use crate::token::Parsed;
use crate::when::Length;

impl Grammar<'_> {
    /// One to ninety-nine in words, ending in a word of `last`.
    fn spelled(&self, i: usize, last: Class) -> Parsed<i32> {
        let compound = || {
            let (tens, next) = self.t.find(i, Class::Cardinal).filter(|&(tens, _)| tens >= 20)?;
            let (ones, end) = self.t.find(self.t.skip(next, &["-"]), last).filter(|&(ones, _)| ones < 10)?;
            Some((tens + ones, end))
        };
        compound().or_else(|| self.t.find(i, last))
    }

    pub(super) fn cardinal(&self, i: usize) -> Parsed<i32> {
        self.t.digits(i, 1..=4).map(|n| (n, i + 1)).or_else(|| self.spelled(i, Class::Cardinal))
    }

    pub(super) fn ordinal(&self, i: usize) -> Parsed<i32> {
        match self.t.digits(i, 1..=3) {
            Some(n) => Some((n, self.t.find(i + 1, Class::OrdinalSuffix)?.1)).filter(|_| n > 0),
            None => self.spelled(i, Class::Ordinal),
        }
    }

    /// 1 to 31, as an ordinal or not.
    pub(super) fn day_number(&self, i: usize) -> Parsed<u32> {
        let (day, end) = self.ordinal(i).or_else(|| self.cardinal(i).filter(|_| self.t.digits(i, 3..=4).is_none()))?;
        (1..=31).contains(&day).then_some((day as u32, end))
    }

    /// "2019", "'19", "nineteen ninety-six", "two thousand and five".
    pub(super) fn year(&self, i: usize) -> Parsed<i32> {
        let t = self.t;
        if let Some(year) = t.digits(i, 4..=4) {
            return (1000..3000).contains(&year).then_some((year, i + 1));
        }
        if t.is(i, "'") && t.glued(i + 1) {
            return Some((self.full_year(t.digits(i + 1, 2..=2)?), i + 2));
        }
        let (head, next) = t.find(i, Class::Cardinal)?;
        let tail = |at| self.spelled(at, Class::Cardinal);
        match head {
            2 if t.is(next, "thousand") => {
                Some(tail(t.skip(next + 1, &["and"])).map_or((2000, next + 1), |(n, end)| (2000 + n, end)))
            }
            17..=20 if t.is_any(next, &["oh", "hundred"]) => {
                tail(t.skip(next + 1, &["and"])).map(|(n, end)| (head * 100 + n, end))
            }
            17..=20 => tail(t.skip(next, &["-"])).filter(|&(n, _)| n >= 10).map(|(n, end)| (head * 100 + n, end)),
            _ => None,
        }
    }

    /// Two digits name a year at most twenty ahead.
    pub(super) fn full_year(&self, short: i32) -> i32 {
        let latest = self.now.year() + 20;
        latest - (latest - short).rem_euclid(100)
    }

    pub(super) fn unit(&self, i: usize) -> Parsed<Unit> {
        let (index, end) = self.t.find(i, Class::Unit)?;
        Some((Unit::at(index)?, end))
    }

    /// A number, or words such as "a couple of".
    pub(super) fn count(&self, i: usize) -> Parsed<i32> {
        super::longest([self.t.find(i, Class::Amount), self.cardinal(i)])
    }

    pub fn is_length(&self, i: usize) -> bool {
        self.length(self.t.skip_class(i, Class::Roughly)).is_some()
    }

    /// "three weeks", "a year and a half", "2 years, 1 month and 3 days", "1.5 hours".
    pub(super) fn length(&self, i: usize) -> Parsed<Length> {
        let t = self.t;
        let half_after = |at| t.expect(t.expect(t.expect(at, "and")?, "a")?, "half");
        let plain_unit = |at| self.unit(at).filter(|&(unit, _)| unit != Unit::Half);
        let and_a_half = |count, unit: Unit, end| {
            let half = unit.halved()?;
            Some((Length([(count, unit), half, (0, half.1)]), end))
        };
        if t.is(i, "half") {
            let (unit, end) = plain_unit(t.skip(i + 1, &["a", "an"]))?;
            return and_a_half(0, unit, end);
        }
        let (count, next) = self.count(i)?;
        let point_five = (t.is(next, ".") && t.glued(next + 1) && t.is(next + 1, "5")).then_some(next + 2);
        if let Some(next) = half_after(next).or(point_five) {
            let (unit, end) = plain_unit(next)?;
            return and_a_half(count, unit, end);
        }
        // "Two or three days" counts as the larger.
        let larger = t.is_any(next, &["or", "to", "-"]).then(|| self.cardinal(next + 1)).flatten();
        let (count, next) = larger.filter(|&(larger, _)| larger > count && larger < 100).unwrap_or((count, next));
        let (unit, mut end) = plain_unit(t.skip(next, &["-", "more", "full", "whole"]))?;
        if let Some(end) = half_after(end) {
            return and_a_half(count, unit, end);
        }
        let mut length = Length::of(count, unit);
        for slot in 1..length.0.len() {
            let more = self.count(t.skip(t.skip(end, &[","]), &["and"])).and_then(|(n, at)| Some((n, plain_unit(at)?)));
            let Some((count, (unit, next))) = more.filter(|&(_, (unit, _))| unit < length.grain()) else { break };
            length.0[slot] = (count, unit);
            end = next;
        }
        Some((length, if t.is(end, "or") && t.is_any(end + 1, &["so", "two"]) { end + 2 } else { end }))
    }
}
