//! Which memories a read may return, and which words of a passage it must hide.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{ForgetCause, Time};

/// Stands where stale words were taken out of a returned passage.
pub const MASK: &str = "[…]";

/// The point of view of one read.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub asked_at: Time,
    pub as_of: Option<Time>,
    pub known_at: Option<Time>,
    pub include_forgotten: bool,
}

/// What the database believes about a memory, or believed at `known_at`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub is_latest: bool,
    pub valid_from: Time,
    pub valid_until: Option<Time>,
    pub forget_after: Option<Time>,
    pub forget_cause: Option<ForgetCause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Current,
    NotYetTrue,
    Superseded,
    Expired,
    Forgotten(ForgetCause),
}

impl Lens {
    pub fn now(asked_at: Time) -> Lens {
        Lens { asked_at, as_of: None, known_at: None, include_forgotten: false }
    }

    /// The time at which expiry is judged.
    pub fn moment(&self) -> Time {
        self.as_of.or(self.known_at).unwrap_or(self.asked_at)
    }

    pub fn standing(&self, state: &State) -> Standing {
        match (self.as_of, state.forget_cause) {
            (Some(at), _) if at < state.valid_from => Standing::NotYetTrue,
            (Some(at), _) if state.valid_until.is_some_and(|until| until <= at) => Standing::Superseded,
            (None, _) if !state.is_latest => Standing::Superseded,
            (_, Some(cause @ (ForgetCause::Caller | ForgetCause::Replaced))) => Standing::Forgotten(cause),
            _ if state.forget_after.is_some_and(|end| end <= self.moment()) => Standing::Expired,
            (_, Some(ForgetCause::Decayed)) => Standing::Forgotten(ForgetCause::Decayed),
            _ => Standing::Current,
        }
    }

    pub fn shows(&self, state: &State) -> bool {
        match self.standing(state) {
            Standing::Current => true,
            Standing::Expired | Standing::Forgotten(_) => self.include_forgotten,
            Standing::NotYetTrue | Standing::Superseded => false,
        }
    }

    /// Whether the words that said this memory are hidden in a passage. `as_written` hides only what a caller forgot.
    pub fn masks(&self, state: &State, as_written: bool) -> bool {
        if as_written {
            return state.forget_cause == Some(ForgetCause::Caller) && !self.include_forgotten;
        }
        !self.shows(state) && self.standing(state) != Standing::Forgotten(ForgetCause::Decayed)
    }

    pub fn hides(&self, span: &ForgottenSpan) -> bool {
        !self.include_forgotten && self.known_at.is_none_or(|known_at| span.at <= known_at)
    }

    pub fn shows_passage(&self, said_at: Time, created_at: Time) -> bool {
        self.as_of.is_none_or(|at| said_at <= at) && self.known_at.is_none_or(|at| created_at <= at)
    }
}

/// Bytes of a chunk that a caller forgot. This is a stored format.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ForgottenSpan {
    pub start: usize,
    pub end: usize,
    pub batch: Uuid,
    pub at: Time,
}

/// A text with some of its words taken out.
#[derive(Debug, PartialEq)]
pub struct Cut {
    pub text: String,
    pub removed: Vec<String>,
    /// Whether any letter or digit is left.
    pub has_words: bool,
    /// Each removed range of the original, and where its stand-in starts.
    moves: Vec<(Range<usize>, usize)>,
    stand_in: usize,
}

impl Cut {
    /// Puts `stand_in` in the place of each of `spans`, which may overlap and come in any order.
    pub fn new(original: &str, spans: impl IntoIterator<Item = Range<usize>>, stand_in: &str) -> Cut {
        let snap = |span: Range<usize>| original.floor_char_boundary(span.start)..original.ceil_char_boundary(span.end);
        let mut spans: Vec<_> = spans.into_iter().map(snap).filter(|span| !span.is_empty()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });

        let (text, removed, moves) = Default::default();
        let mut cut = Cut { text, removed, has_words: false, moves, stand_in: stand_in.len() };
        let mut kept_from = 0;
        for span in spans {
            cut.keep(&original[kept_from..span.start]);
            kept_from = span.end;
            cut.removed.push(original[span.clone()].to_owned());
            cut.moves.push((span, cut.text.len()));
            cut.text.push_str(stand_in);
        }
        cut.keep(&original[kept_from..]);
        cut
    }

    fn keep(&mut self, words: &str) {
        self.has_words |= words.chars().any(char::is_alphanumeric);
        self.text.push_str(words);
    }

    /// Where a span of the original is now. One that was removed wholly or in part covers the stand-in.
    pub fn moved(&self, span: &Range<usize>) -> Range<usize> {
        let place = |at: usize, inside: usize| match self.moves.iter().rfind(|(removed, _)| removed.start < at) {
            Some((removed, start)) if at < removed.end => start + inside,
            Some((removed, start)) => start + self.stand_in + (at - removed.end),
            None => at,
        };
        place(span.start, 0)..place(span.end, self.stand_in)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_outside_the_cut_keep_their_text_where_they_moved() {
        let mut random = fastrand::Rng::with_seed(3);
        let text = "zero één two 三 four five six";
        let words: Vec<_> =
            text.split(' ').map(|word| text.find(word).map(|at| at..at + word.len()).unwrap()).collect();
        for _ in 0..500 {
            let (mut gone, kept): (Vec<_>, Vec<_>) = words.iter().cloned().partition(|_| random.bool());
            random.shuffle(&mut gone);
            let cut = Cut::new(text, gone.iter().chain(&gone).cloned(), MASK);
            assert_eq!(cut.has_words, !kept.is_empty());
            assert!(gone.iter().all(|span| &cut.text[cut.moved(span)] == MASK));
            assert!(kept.iter().all(|span| cut.text[cut.moved(span)] == text[span.clone()]));
        }
    }
}
