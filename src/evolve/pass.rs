//! One pass over a container, in steps that can each be committed. A step does the first kind of work that is due,
//! and the pass ends when none is, so a second pass finds nothing to do.

use chrono::TimeDelta;
use memory_core::{Access, Json, Result, Settings, Time};
use memory_evolve::names::stable_key;

use super::examine::examine;
use super::fade::{decay, expire};
use super::ranking::survey_graph;
use super::schedule::schedule_upkeep;
use crate::access;
use crate::jobs::{Runner, schedule};
use crate::pg::{self, Db};
use crate::store::{self, Progress};
use crate::write::{self, Purpose, Writer, Written};

/// Memories in one step.
pub(super) const BATCH: u32 = 250;
/// A graph with more edges than this is ranked again only when a hundredth of it has changed, or by the daily pass.
const SMALL_GRAPH: i64 = 2000;

impl Progress {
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

/// Of the rules and settings that change what a pass concludes.
fn fingerprint(settings: &Settings) -> i64 {
    let decay = (settings.decay_enabled, settings.decay_half_life_days, settings.decay_forget_below);
    let others = (&settings.single_valued, settings.consolidation_threshold, settings.infer);
    stable_key([Json::of(&(store::RULES, decay, others)).text()])
}

/// Changes a container, and makes the pass that `auto_evolve` may ask for at once. The caller has checked access.
pub fn write<T>(
    db: &Db,
    container: &str,
    settings: &Settings,
    work: impl FnOnce(&mut Writer) -> Result<T>,
) -> Result<T> {
    let Written { result, pass_due } = write::run(db, container, settings, Purpose::Change, work)?;
    if let Some(settings) = pass_due {
        maintain(db, container, &settings, |writer, _| pass(writer, pg::now()))?;
    }
    Ok(result)
}

/// The same in a transaction of its own. `None` if the container has been erased.
pub fn write_in_job<T>(
    runner: &Runner,
    container: &str,
    work: impl FnOnce(&mut Writer) -> Result<T>,
) -> Result<Option<T>> {
    runner.transaction(|db| {
        if !write::hold(db, container) {
            return Ok(None);
        }
        write(db, container, &access::container(db, container, Access::Write)?, work).map(Some)
    })
}

/// Runs `work` as the container's writer, with the time of its last real write. `None` if there is no such container.
pub fn maintain<T>(
    db: &Db,
    container: &str,
    settings: &Settings,
    work: impl FnOnce(&mut Writer, Time) -> Result<T>,
) -> Result<Option<T>> {
    // In a read-only transaction, the writer says what is wrong.
    let claim = || store::evolve::claim_container(db, container, pg::transaction_token());
    let Some(written_at) = (if pg::is_read_only() { Some(pg::now()) } else { claim() }) else { return Ok(None) };
    Ok(Some(write::run(db, container, settings, Purpose::Maintenance, |writer| work(writer, written_at))?.result))
}

pub fn pass(writer: &mut Writer, at: Time) -> Result<()> {
    while evolve_step(writer, at, writer.clock)? {}
    Ok(())
}

/// The next pass is counted from `due_since`. Returns whether there may be more to do.
pub(super) fn evolve_step(writer: &mut Writer, at: Time, due_since: Time) -> Result<bool> {
    let (db, container) = (writer.db, writer.container);
    write::settle(writer)?;
    super::schedule::take_uses(db, container, at.max(writer.clock));
    let mut progress = store::evolve::progress(db, container).unwrap_or_default();
    let settings = fingerprint(writer.settings());
    if progress.settings != settings {
        progress = Progress { settings, graph_changes: 1, next_fading: Some(at), ..Progress::default() };
    }
    let has_worked = expire(writer, at) || next_stage(writer, &mut progress, at)?;
    store::evolve::save_progress(db, container, at, &progress);
    write::settle(writer)?;
    if !has_worked {
        schedule_upkeep(writer, &progress, due_since);
    }
    Ok(has_worked)
}

fn next_stage(writer: &mut Writer, progress: &mut Progress, at: Time) -> Result<bool> {
    let (db, container) = (writer.db, writer.container);
    let mut memories = store::evolve::unexamined(db, container, progress.next_ord, BATCH);
    if let Some(first) = memories.iter().find(|stored| stored.derivation.is_none()) {
        schedule::reflection(db, container, writer.settings(), first.ord);
    }
    match memories.last() {
        Some(last) => progress.next_ord = last.ord + 1,
        None => memories = store::evolve::take_revisits(db, container, BATCH),
    }
    if !memories.is_empty() {
        examine(writer, memories, progress)?;
    } else if progress.is_ranking_due(writer.settings(), at) {
        survey_graph(writer, progress, at)?;
    } else if progress.next_fading.is_some_and(|fading| fading <= at) {
        progress.next_fading = decay(writer, at);
    } else {
        return Ok(false);
    }
    Ok(true)
}
