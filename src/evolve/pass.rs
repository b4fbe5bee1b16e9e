//! One pass over a container, in steps that can each be committed. A step does the first kind of work that is due,
//! and the pass ends when none is, so a second pass finds nothing to do.

use chrono::TimeDelta;
use memory_core::{Json, Result, Settings, Time};
use memory_evolve::names::stable_key;

use crate::pg::{self, Db, Row};
use crate::queries::evolve as sql;
use crate::stored;
use crate::write::Writer;

/// Memories in one step.
pub(super) const BATCH: u32 = 250;
/// A graph with more edges than this is ranked again only when a hundredth of it has changed, or by the daily pass.
const SMALL_GRAPH: i64 = 2000;
/// Raise it when a release examines memories differently, so that each container is examined again.
const RULES: &str = "1";

/// A row of `memory_store.progress`.
#[derive(Default)]
pub(super) struct Progress {
    pub next_ord: u32,
    settings: i64,
    pub ranked_at: Option<Time>,
    pub ranked_edges: i64,
    pub graph_changes: i64,
    pub next_boundary: Option<Time>,
    pub next_fading: Option<Time>,
}

impl Progress {
    pub fn load(db: &Db, container: &str) -> Progress {
        let read = |row: &Row| Progress {
            next_ord: row.get(c"next_ord"),
            settings: row.get(c"settings"),
            ranked_at: row.get(c"ranked_at"),
            ranked_edges: row.get(c"ranked_edges"),
            graph_changes: row.get(c"graph_changes"),
            next_boundary: row.get(c"next_boundary"),
            next_fading: row.get(c"next_fading"),
        };
        db.first(&sql::PROGRESS, &[&container], read).unwrap_or_default()
    }

    fn save(&self, db: &Db, container: &str, at: Time) {
        let Progress { next_ord, settings, ranked_at, ranked_edges, graph_changes, next_boundary, next_fading } = self;
        db.run(
            &sql::SAVE_PROGRESS,
            &[&container, &at, next_ord, settings, ranked_at, ranked_edges, graph_changes, next_boundary, next_fading],
        );
    }

    fn is_ranking_due(&self, settings: &Settings, at: Time) -> bool {
        let is_worth_it = self.ranked_edges < SMALL_GRAPH
            || self.graph_changes * 100 >= self.ranked_edges
            || self.ranked_at.is_none_or(|ranked_at| at - ranked_at >= interval(settings));
        let has_changed = self.graph_changes > 0 || self.next_boundary.is_some_and(|boundary| boundary <= at);
        // A pass that was run ahead of the clock may have ranked edges that do not hold yet.
        has_changed && is_worth_it || self.ranked_at.is_some_and(|ranked_at| at + interval(settings) < ranked_at)
    }
}

pub(super) fn interval(settings: &Settings) -> TimeDelta {
    TimeDelta::milliseconds((settings.evolve_interval_hours * 3_600_000.0) as i64)
}

/// Of the settings that change what a pass concludes.
fn fingerprint(settings: &Settings) -> i64 {
    let decay = (settings.decay_enabled, settings.decay_half_life_days, settings.decay_forget_below);
    let others = (&settings.single_valued, settings.consolidation_threshold, settings.infer);
    stable_key([RULES, Json::of(&(decay, others)).text()])
}

pub fn evolved_at(db: &Db, container: &str) -> Option<Time> {
    db.first(&sql::PROGRESS, &[&container], |row| row.get(c"evolved_at")).flatten()
}

/// Runs `work` as the container's writer, with the time of its last real write. `None` if there is no such container.
pub fn maintain<T>(
    db: &Db,
    container: &str,
    settings: &Settings,
    work: impl FnOnce(&mut Writer, Time) -> Result<T>,
) -> Result<Option<T>> {
    // In a read-only transaction, the writer says what is wrong.
    let claim = || db.value::<Time>(&sql::CLAIM_CONTAINER, &[&container, &pg::transaction_token()]);
    let Some(written_at) = (if pg::is_read_only() { Some(pg::now()) } else { claim() }) else { return Ok(None) };
    Writer::run(db, container, settings, |writer| {
        writer.changes.is_maintenance = true;
        work(writer, written_at).map(Some)
    })
}

impl Writer<'_> {
    pub fn evolve(&mut self, at: Time) -> Result<()> {
        self.changes.is_maintenance = true;
        while self.evolve_step(at)? {}
        Ok(())
    }

    /// Returns whether there may be more to do.
    pub(super) fn evolve_step(&mut self, at: Time) -> Result<bool> {
        let (db, container) = (self.db, self.container);
        self.settle()?;
        super::schedule::take_uses(db, container, at.max(self.clock));
        let mut progress = Progress::load(db, container);
        let settings = fingerprint(self.settings());
        if progress.settings != settings {
            progress = Progress { settings, graph_changes: 1, next_fading: Some(at), ..Progress::default() };
        }
        let has_worked = self.expire(at) || self.next_stage(&mut progress, at)?;
        progress.save(db, container, at);
        self.settle()?;
        if !has_worked {
            self.schedule_upkeep(&progress);
        }
        Ok(has_worked)
    }

    fn next_stage(&mut self, progress: &mut Progress, at: Time) -> Result<bool> {
        let (db, container) = (self.db, self.container);
        let mut memories = db.all(&sql::UNEXAMINED, &[&container, &progress.next_ord, &BATCH], stored::memory);
        if let Some(first) = memories.iter().find(|stored| stored.derivation.is_none()) {
            self.queue_reflection(first.ord);
        }
        match memories.last() {
            Some(last) => progress.next_ord = last.ord + 1,
            None => memories = db.all(&sql::TAKE_REVISITS, &[&container, &BATCH], stored::memory),
        }
        if !memories.is_empty() {
            self.examine(memories, progress)?;
        } else if progress.is_ranking_due(self.settings(), at) {
            self.survey_graph(progress, at)?;
        } else if progress.next_fading.is_some_and(|fading| fading <= at) {
            progress.next_fading = self.decay(at);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
