//! What a query's wording means for which rows it may see, and in what order.

use memory_core::{Mode, Settings};
use memory_language::Weight;
use memory_search::Past;

use super::versions::Versions;
use super::{Found, Request, contests, past};
use crate::pg::Db;
use crate::store::StoredMemory;

/// What a row's weight in the ranking changes by, for a question about how things stand with the user: if it holds nothing
/// worth knowing, and if it says who they are or what keeps them safe.
const WORTHLESS: f32 = -1.2;
const WEIGHTY: f32 = 0.25;

/// The default takes the rows as they are.
#[derive(Default)]
pub struct Asking {
    pub has_stand_ins: bool,
    pub past: Option<Past>,
    is_about_own_life: bool,
}

impl Asking {
    pub fn of(request: &Request, settings: &Settings) -> Asking {
        if request.mode == Mode::Documents || request.lens.as_of.or(request.lens.known_at).is_some() {
            return Asking::default();
        }
        let past = Past::of(&request.query, settings.anchor(request.lens.asked_at));
        let is_about_an_event = matches!(past, Some(Past::Ended | Past::AnyTime));
        let is_about_own_life = !is_about_an_event && memory_search::is_about_asker(&request.query);
        Asking { has_stand_ins: true, past, is_about_own_life }
    }

    /// The question, if memories that were replaced may answer it.
    pub fn for_earlier_versions(&self) -> Option<&Past> {
        self.past.as_ref().filter(|past| **past != Past::Ended)
    }

    /// Whether the question may see this memory although it is no longer true.
    pub(super) fn admits(&self, versions: &Versions, stored: &StoredMemory) -> bool {
        self.past.is_some() && versions.is_over_by_its_own_date(stored)
            || self.for_earlier_versions().is_some() && versions.was_true(stored)
    }

    /// How many rows to rank.
    pub fn depth(&self, k: usize) -> usize {
        if self.for_earlier_versions().is_some() { k.max(past::LEADERS) } else { k }
    }

    /// What to add to the weight of a row that was read from a message.
    pub fn favour(&self, found: &Found) -> f32 {
        match found.weight.unwrap_or_default() {
            _ if !self.is_about_own_life || found.hit.document_id.is_none() => 0.0,
            weight if weight == Weight::Trivia as i16 => WORTHLESS,
            weight if weight == Weight::Ordinary as i16 => 0.0,
            _ => WEIGHTY,
        }
    }

    /// The last step for one container's rows.
    pub fn order(&self, db: &Db, container: &str, request: &Request, found: &mut Vec<Found>) {
        match self.for_earlier_versions() {
            Some(past) => {
                past::order(db, container, request, past, found);
                contests::mark(db, container, request, found);
            }
            None => contests::put_newer_first(db, container, request, found),
        }
    }
}

pub fn shows_as_past(db: &Db, container: &str, request: &Request, settings: &Settings, stored: &StoredMemory) -> bool {
    Asking::of(request, settings).admits(&Versions { db, container, lens: &request.lens }, stored)
}
