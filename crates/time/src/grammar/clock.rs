//! Times of day.

use chrono::FixedOffset;

use super::Grammar;
use crate::lexicon::Class;
use crate::token::Parsed;
use crate::when::Clock;

const HOUR: i32 = 3600;
const NOON: i32 = 12 * HOUR;

/// A clock time as written.
#[derive(Clone, Copy)]
struct Reading {
    seconds: i32,
    /// It is known to be before or after noon.
    settled: bool,
    /// It is more than a bare number.
    marked: bool,
    offset: Option<FixedOffset>,
}

impl Reading {
    /// Without am or pm, the part of the day decides; failing that, 1 to 6 are in the afternoon.
    fn settle(self, within: Option<Clock>) -> i32 {
        let afternoon = within.map_or(self.seconds < 7 * HOUR, |part| part.from >= NOON);
        self.seconds + if !self.settled && afternoon && self.seconds < NOON { NOON } else { 0 }
    }
}

impl Grammar<'_> {
    fn reading(&self, i: usize) -> Parsed<Reading> {
        let t = self.t;
        if let Some((minutes, end)) = t.find(i, Class::ClockName) {
            return Some((Reading { seconds: minutes * 60, settled: true, marked: true, offset: None }, end));
        }
        let (spoken, start) = t.find(i, Class::ClockOffset).unwrap_or((0, i));
        let (mut hour, mut end) =
            self.cardinal(start).filter(|&(hour, _)| hour < 24 && t.digits(start, 3..=4).is_none())?;
        let field = |at: usize, mark| t.digits(at + 1, 2..=2).filter(|&n| n < 60 && t.is(at, mark) && t.glued(at + 1));
        let mut settled = hour == 0 || hour > 12 || t.text(start).starts_with('0');
        let (mut seconds, mut marked) = (spoken * 60, spoken != 0);
        if let Some(minutes) = field(end, ":").or_else(|| field(end, ".").filter(|_| t.has(end + 2, Class::Meridiem))) {
            (seconds, marked, end) = (minutes * 60, true, end + 2);
            if let Some(more) = field(end, ":") {
                (seconds, settled, end) = (seconds + more, true, end + 2);
                end += if t.is(end, ".") && t.glued(end + 1) && t.digits(end + 1, 1..=9).is_some() { 2 } else { 0 };
            }
        }
        if let Some((_, next)) = t.find(end, Class::Oclock) {
            (marked, end) = (true, next);
        }
        if let Some((half, next)) = t.find(end, Class::Meridiem) {
            hour = if hour > 12 { hour } else { hour % 12 + half };
            (settled, marked, end) = (true, true, next);
        }
        let zone = marked.then(|| self.utc_offset(end, end - start > 4)).flatten();
        let reading =
            Reading { seconds: hour * HOUR + seconds, settled, marked, offset: zone.map(|(offset, _)| offset) };
        Some((reading, zone.map_or(end, |(_, end)| end)))
    }

    /// "Z", "UTC+2", "+05:30". A bare minus is an offset only after seconds; otherwise it makes a range.
    fn utc_offset(&self, i: usize, has_seconds: bool) -> Parsed<FixedOffset> {
        let t = self.t;
        let at = t.skip_class(i, Class::Utc);
        let signed = || {
            let sign = if t.is(at, "+") { 1 } else { (t.is(at, "-") && (has_seconds || at > i)).then_some(-1)? };
            let number = t.digits(at + 1, 1..=4).filter(|_| t.glued(at + 1))?;
            let (hours, minutes, end) = match t.digits(at + 3, 2..=2).filter(|_| t.is(at + 2, ":")) {
                Some(minutes) => (number, minutes, at + 4),
                None if t.text(at + 1).len() > 2 => (number / 100, number % 100, at + 2),
                None => (number, 0, at + 2),
            };
            let offset = FixedOffset::east_opt(sign * (hours * HOUR + minutes * 60))?;
            (hours < 16 && minutes < 60 && !t.is(end, ":")).then_some((offset, end))
        };
        signed().or_else(|| Some((FixedOffset::east_opt(0)?, at)).filter(|_| at > i))
    }

    /// "morning", "in the late afternoon", "at night".
    pub(super) fn day_part(&self, i: usize) -> Parsed<Clock> {
        let t = self.t;
        let at = t.skip(t.skip(t.skip(i, &["in", "at"]), &["the"]), &["early", "late"]);
        let (hours, end) = t.find(at, Class::DayPart)?;
        Some((Clock { from: hours / 100 * HOUR, to: Some(hours % 100 * HOUR), offset: None }, end))
    }

    /// "3pm", "at 7 in the evening", "from 2 to 4pm". A bare "at 7" counts only if `has_day`.
    pub(super) fn clock(&self, i: usize, within: Option<Clock>, has_day: bool) -> Parsed<Clock> {
        let t = self.t;
        let start = t.skip(t.skip(i, &["at", "@", "from", "between"]), &["around", "about"]);
        let (first, next) = self.reading(start)?;
        let joint = t.find(next, Class::RangeTo).map(|(_, end)| end);
        let joint = joint.or_else(|| t.expect(next, "and").filter(|_| t.is(i, "between")));
        let last = joint.and_then(|at| self.reading(at)).filter(|(last, _)| last.marked || first.marked);
        let end = last.map_or(next, |(_, end)| end);
        let (within, end, has_part) =
            self.day_part(end).map_or((within, end, false), |(part, end)| (Some(part), end, true));
        let Some((last, _)) = last else {
            let bare =
                start > i && !t.is_any(i, &["from", "between"]) && (has_part || has_day && self.is_boundary(end));
            let clock = Clock { from: first.settle(within), to: None, offset: first.offset };
            return (first.marked || bare).then_some((clock, end));
        };
        let mut to = last.settle(within);
        let afternoon = !first.settled && first.seconds + NOON < to && first.seconds < NOON;
        let from = first.seconds + if afternoon { NOON } else { 0 };
        if to <= from {
            to += if !last.settled && to + NOON > from { NOON } else { 2 * NOON };
        }
        Some((Clock { from, to: Some(to), offset: last.offset }, end))
    }

    /// A part of the day, a clock time, or both.
    pub(super) fn time_of_day(&self, i: usize) -> Parsed<Clock> {
        match self.day_part(i) {
            Some((part, end)) => self.clock(end, Some(part), true).or(Some((part, end))),
            None => self.clock(i, None, true),
        }
    }

    /// The time in "2026-03-12T05:30" or "3 March 2026 5:30", which is on the 24-hour clock.
    pub(super) fn stamped_time(&self, i: usize) -> Parsed<Clock> {
        let (reading, end) = self.reading(self.t.skip(i, &["t"])).filter(|(reading, _)| reading.marked)?;
        Some((Clock { from: reading.seconds, to: None, offset: reading.offset }, end))
    }
}
