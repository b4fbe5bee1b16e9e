//! Conflicts between the containers of one search. Nothing is stored: the loser is only hidden from this read.

use std::collections::HashMap;

use memory_core::chain::{Authority, Contest, Relation, Summary, contest};
use memory_core::visibility::{Lens, Standing};
use memory_core::{Error, Result, Settings};
use memory_judge::Judge;
use uuid::Uuid;

use super::visible::believed;
use crate::pg::Db;
use crate::{model, store};

pub struct Rivals<'a> {
    db: &'a Db,
    containers: &'a [&'a str],
    lens: Lens,
    judge: Judge,
    overruled: HashMap<Uuid, bool>,
    /// Kept for the end of the search, since the ranking that asks cannot fail.
    pub failure: Option<Error>,
}

impl<'a> Rivals<'a> {
    /// `settings` are the first container's, whose priorities decide.
    pub fn new(db: &'a Db, containers: &'a [&'a str], settings: &Settings, lens: Lens) -> Self {
        Rivals { db, containers, lens, judge: Judge::new(settings), overruled: HashMap::new(), failure: None }
    }

    /// Whether a current memory of another container conflicts with this one and wins.
    pub fn overrule(&mut self, container: &str, id: Uuid) -> bool {
        if let Some(known) = self.overruled.get(&id) {
            return *known;
        }
        let (db, containers, lens) = (self.db, self.containers, self.lens);
        let Some(own) = store::chains::memory(db, container, id) else { return false };
        let position = |name: &str| containers.iter().position(|known| *known == name);
        let mut is_overruled = false;
        for other in containers.iter().filter(|other| **other != container) {
            for row in store::chains::candidates(db, other, &own.claim_keys) {
                if believed(db, other, &lens, &row.belief())
                    .is_some_and(|state| lens.standing(&state) == Standing::Current)
                {
                    let is_listed_first = position(other) < position(container);
                    match self.beats(&row.memory.summary, &own.memory.summary, is_listed_first) {
                        Ok(beats) => is_overruled |= beats,
                        Err(error) => self.failure = Some(error),
                    }
                }
            }
        }
        self.overruled.insert(id, is_overruled);
        is_overruled
    }

    /// When all else is equal, the container listed first wins.
    fn beats(&mut self, rival: &Summary, own: &Summary, is_listed_first: bool) -> Result<bool> {
        let rival_is_newer = (rival.last_said_at, is_listed_first) > (own.last_said_at, !is_listed_first);
        let (older, newer) = if rival_is_newer { (own, rival) } else { (rival, own) };
        let [older_side, newer_side] = [older, newer].map(|summary| self.judge.memory(summary));
        let authority = |summary| Authority::of_summary(summary, self.judge.settings());
        let outcome = contest(authority(older), authority(newer), newer_side.claim.announces_change());
        if (outcome == Contest::NewerWins) != rival_is_newer {
            return Ok(false);
        }
        if let Some((older_key, newer_key)) = older.key.as_ref().zip(newer.key.as_ref()) {
            return Ok(older_key == newer_key && older.content != newer.content);
        }
        // Each container has a "User" of its own.
        if [(older, &older_side), (newer, &newer_side)]
            .iter()
            .any(|(it, side)| it.speaker.is_none() && side.claim.is_about_speaker())
        {
            return Ok(false);
        }
        let judgement = model::compare(&self.judge, &older_side, &newer_side)?;
        Ok(judgement.binds() && judgement.relation == Relation::Updates)
    }
}
