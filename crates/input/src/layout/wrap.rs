//! Whether a line break ends what was being said, or was only put there by a narrow page.

use memory_text::{Kind, is_dangling, is_subject};

use crate::lists::{NAME_OPENINGS, UNFINISHED};

/// Nobody wraps text narrower than this.
const NARROWEST_PAGE: usize = 36;
/// A longer line was not wrapped at all.
const WIDEST_PAGE: usize = 160;

/// The lines between two blank ones.
pub(super) struct Wrapping<'a> {
    lines: Vec<&'a str>,
    widths: Vec<usize>,
    widest: usize,
    /// The last line in which a sentence ends.
    last_stop: Option<usize>,
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(['"', '”', '\'', '’', ')', '*', '_']).ends_with(['.', '!', '?', '…', '。', '！', '？'])
}

/// "City: Malmö", "**Test runner:** Jest".
pub(super) fn is_labelled(line: &str) -> bool {
    line.split_once(':').is_some_and(|(label, value)| {
        let is_short = label.len() <= 30 && label.split(' ').count() <= 3 && !label.contains(['.', ',']);
        is_short && (value.is_empty() || value.starts_with([' ', '*']))
    })
}

impl<'a> Wrapping<'a> {
    /// Takes each line whole, and without its indentation.
    pub fn of(lines: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (widths, lines): (Vec<usize>, Vec<&str>) =
            lines.map(|(whole, words)| (whole.trim_end().chars().count(), words)).unzip();
        let widest = widths.iter().copied().filter(|width| *width <= WIDEST_PAGE).max().unwrap_or(0);
        let last_stop = lines
            .iter()
            .rposition(|line| ends_sentence(line) || [". ", "! ", "? "].iter().any(|stop| line.contains(stop)));
        Wrapping { lines, widths, widest, last_stop }
    }

    fn first_word(&self, at: usize) -> &'a str {
        self.lines[at].split(' ').next().unwrap_or("")
    }

    fn last_word(&self, at: usize) -> &'a str {
        self.lines[at].rsplit(' ').next().unwrap_or("")
    }

    /// Whether the first word of this line would not have fitted on the one before. Letters differ in width in print.
    fn is_pushed(&self, at: usize) -> bool {
        let needed = self.widths[at - 1] + 1 + self.first_word(at).chars().count();
        self.widths[at - 1] <= WIDEST_PAGE && needed >= NARROWEST_PAGE && needed * 100 >= self.widest * 85
    }

    fn is_left_open(&self, at: usize) -> bool {
        let last = self.last_word(at);
        // "Plan A" is finished.
        let is_letter = last == "A" && self.lines[at].len() > 1;
        !is_letter && (is_dangling(last) || UNFINISHED.has(last)) || last.ends_with([',', '，', '、'])
    }

    fn reaches_stop(&self, at: usize) -> bool {
        self.last_stop.is_some_and(|last| last >= at)
    }

    /// Whether the line before surely stops in the middle of a sentence.
    pub fn is_cut(&self, at: usize) -> bool {
        let before = self.lines[at - 1];
        !ends_sentence(before) && !before.ends_with(':') && self.is_pushed(at) && self.reaches_stop(at)
    }

    /// Whether a line of prose belongs to the one before.
    pub fn continues(&self, at: usize, in_item: bool) -> bool {
        let (before, line, first) = (self.lines[at - 1], self.lines[at], self.first_word(at));
        let (is_pushed, reaches_stop) = (self.is_pushed(at), self.reaches_stop(at));
        let is_capital = line.starts_with(char::is_uppercase);
        let subject = first.split(['\'', '’']).next().filter(|word| is_subject(word));
        if ends_sentence(before) {
            return is_pushed || !in_item && !is_labelled(line);
        }
        if is_labelled(line) && (is_labelled(before) || !is_pushed) {
            let is_inside = before.contains(". ") || !is_capital && before.starts_with(char::is_uppercase);
            return is_pushed && (self.is_left_open(at - 1) || reaches_stop && is_inside);
        }
        if is_capital && subject.is_some_and(|word| word != "I") && !before.ends_with(':') {
            return is_pushed && self.is_left_open(at - 1);
        }
        // "Hi Tom," is a greeting.
        if before.ends_with(',') && is_capital && before.split(' ').count() <= 3 {
            return is_pushed;
        }
        if is_pushed && reaches_stop || self.is_left_open(at - 1) && (is_pushed || reaches_stop || subject.is_none()) {
            return true;
        }
        match is_capital {
            true => NAME_OPENINGS.has(self.last_word(at - 1)) || ends_sentence(first) && first == line && !in_item,
            // Whoever starts sentences with capitals has not started one here.
            false if is_pushed && before.contains(char::is_uppercase) => true,
            false => subject.is_none() && !is_labelled(before) && (is_pushed || reaches_stop),
        }
    }
}

/// Not after the hyphen of "well-known", and not within a script that has no spaces.
pub(super) fn needs_space(before: &str, next: &str) -> bool {
    let is_unspaced = |c: Option<char>| {
        let is_hangul = |c: char| ('\u{ac00}'..='\u{d7af}').contains(&c);
        let kind = |c: char| memory_text::tokens(c.encode_utf8(&mut [0; 4])).next().map(|token| token.kind);
        c.is_some_and(|c| !is_hangul(c) && kind(c) == Some(Kind::Unspaced))
    };
    let is_hyphenated = before.strip_suffix(['-', '\u{ad}']).is_some_and(|word| word.ends_with(char::is_alphanumeric));
    !(before.is_empty() || is_hyphenated || is_unspaced(before.chars().next_back()) && is_unspaced(next.chars().next()))
}
