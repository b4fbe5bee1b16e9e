//! The versions of a fact, and which of those that are no longer true a question about the past may see.

use memory_core::ForgetCause;
use memory_core::visibility::{Lens, Standing};
use uuid::Uuid;

use crate::pg::Db;
use crate::store::{self, StoredMemory};

/// How far a chain is followed each way.
const MOST_STEPS: usize = 24;

pub struct Versions<'a> {
    pub db: &'a Db,
    pub container: &'a str,
    pub lens: &'a Lens,
}

impl Versions<'_> {
    fn load(&self, id: Option<Uuid>) -> Option<StoredMemory> {
        store::chains::memory(self.db, self.container, id?)
    }

    /// What has replaced it, step by step, to the latest version. Empty if that is erased.
    fn later(&self, stored: &StoredMemory) -> Vec<StoredMemory> {
        let next = |stored: &StoredMemory| self.load(stored.place().replaced_by);
        let mut later: Vec<_> = std::iter::successors(next(stored), next).take(MOST_STEPS).collect();
        if later.len() == MOST_STEPS && later[MOST_STEPS - 1].memory.retired.is_some() {
            later.extend(store::chains::head(self.db, self.container, stored.root));
        }
        if later.last().is_some_and(|last| last.memory.retired.is_none()) { later } else { Vec::new() }
    }

    /// The latest version of a superseded memory, unless a caller has taken the superseded one away.
    pub fn successor(&self, stored: &StoredMemory) -> Option<StoredMemory> {
        self.later(stored).pop().filter(|_| !self.is_withheld(stored))
    }

    /// A caller forgot it, replaced its text, or set it an end that has come.
    fn is_withheld(&self, stored: &StoredMemory) -> bool {
        let state = stored.memory.state();
        matches!(state.forget_cause, Some(ForgetCause::Caller | ForgetCause::Replaced))
            || !state.is_latest
                && !store::documents::wholly_withdrawn(self.db, self.container, &[stored.memory.id]).is_empty()
            || state.forget_after.is_some_and(|end| end <= self.lens.moment())
                && store::search::has_given_expiry(self.db, self.container, stored.memory.id)
    }

    pub fn is_over_by_its_own_date(&self, stored: &StoredMemory) -> bool {
        self.lens.standing(&stored.memory.state()) == Standing::Expired && !self.is_withheld(stored)
    }

    /// It was true once, and nothing that a caller did to it or to a later version says that it should be gone.
    pub fn was_true(&self, stored: &StoredMemory) -> bool {
        let later = self.later(stored);
        later.first().is_some_and(|next| held_before(stored, next))
            && !self.is_withheld(stored)
            && !later.iter().any(|later| self.is_withheld(later))
    }

    /// The versions of a memory that may be shown, oldest first. A contest counts as a step at either end.
    pub fn line(&self, id: Uuid) -> Vec<StoredMemory> {
        let (db, container) = (self.db, self.container);
        let Some(own) = self.load(Some(id)) else { return Vec::new() };
        let later = self.later(&own);
        let before = |stored: &StoredMemory| {
            self.load(stored.parent).filter(|it| it.place().replaced_by == Some(stored.memory.id))
        };
        let mut line: Vec<_> = std::iter::successors(Some(own), before).take(MOST_STEPS).collect();
        line.reverse();
        line.extend(later);
        // From the latest back, as far as the first that is withheld.
        let mut shown: Vec<StoredMemory> = Vec::new();
        for stored in line.into_iter().rev().take_while(|stored| !self.is_withheld(stored)) {
            if shown.last().map_or(stored.memory.retired.is_none(), |next| held_before(&stored, next)) {
                shown.push(stored);
            }
        }
        let is_current = |stored: &StoredMemory| self.lens.shows(&stored.memory.state());
        let Some((last, first)) = shown.first().zip(shown.last()).map(|(a, b)| (a.memory.id, b.memory.id)) else {
            return shown;
        };
        shown
            .extend(self.load(store::verdicts::contested_by(db, container, first).first().copied()).filter(is_current));
        shown.reverse();
        shown.extend(
            self.load(store::verdicts::contests_of(db, container, &[last]).pop().map(|it| it.1)).filter(is_current),
        );
        shown
    }
}

/// Not so for a guess, for an original that was merged or only relabelled, or for what lost as soon as it was said.
fn held_before(stored: &StoredMemory, next: &StoredMemory) -> bool {
    !stored.is_inference
        && stored.merged_into.is_none()
        && stored.memory.summary.content != next.memory.summary.content
        && next.memory.first > stored.memory.first
}
