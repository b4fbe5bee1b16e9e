//! Conflicts between the containers of one search. Nothing is stored: the loser is only hidden from this read.

use std::collections::HashMap;

use memory_core::Settings;
use memory_core::chain::{Authority, Contest, Judge, Relation, Summary, contest};
use memory_core::visibility::{Lens, Standing};
use uuid::Uuid;

use super::visible::believed;
use crate::pg::Db;
use crate::store;

pub struct Rivals<'a> {
    db: &'a Db,
    containers: &'a [&'a str],
    lens: Lens,
    judge: Judge,
    overruled: HashMap<Uuid, bool>,
}

impl<'a> Rivals<'a> {
    /// `settings` are the first container's, whose priorities decide.
    pub fn new(db: &'a Db, containers: &'a [&'a str], settings: &Settings, lens: Lens) -> Self {
        Rivals { db, containers, lens, judge: Judge::new(settings), overruled: HashMap::new() }
    }

    /// Whether a current memory of another container conflicts with this one and wins.
    pub fn overrule(&mut self, container: &str, id: Uuid) -> bool {
        if let Some(known) = self.overruled.get(&id) {
            return *known;
        }
        let (db, containers, lens) = (self.db, self.containers, self.lens);
        let Some(own) = store::chains::memory(db, container, id) else { return false };
        let sought: Vec<i64> = own.claim_keys.iter().copied().map(Judge::partner).collect();
        let position = |name: &str| containers.iter().position(|known| *known == name);
        let mut is_overruled = false;
        for other in containers.iter().filter(|other| **other != container) {
            for row in store::chains::candidates(db, other, &sought) {
                if believed(db, other, &lens, &row.belief())
                    .is_some_and(|state| lens.standing(&state) == Standing::Current)
                {
                    let is_listed_first = position(other) < position(container);
                    is_overruled |= self.beats(&row.memory.summary, &own.memory.summary, is_listed_first);
                }
            }
        }
        self.overruled.insert(id, is_overruled);
        is_overruled
    }

    /// When all else is equal, the container listed first wins.
    fn beats(&mut self, rival: &Summary, own: &Summary, is_listed_first: bool) -> bool {
        let rival_is_newer = (rival.last_said_at, is_listed_first) > (own.last_said_at, !is_listed_first);
        let (older, newer) = if rival_is_newer { (own, rival) } else { (rival, own) };
        let conflicts = match older.key.as_ref().zip(newer.key.as_ref()) {
            Some((older_key, newer_key)) => older_key == newer_key && older.content != newer.content,
            None => self.judge.compare(&older.wording(), &newer.wording()).relation == Relation::Updates,
        };
        conflicts && {
            let announces_change = self.judge.claim(&newer.wording()).announces_change();
            let authority = |summary| Authority::of_summary(summary, self.judge.settings());
            (contest(authority(older), authority(newer), announces_change) == Contest::NewerWins) == rival_is_newer
        }
    }
}
