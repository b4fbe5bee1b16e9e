//! For a question about the past, the versions that it asks for go ahead of the one that matched.

use std::collections::HashSet;

use memory_search::{Past, Version};

use super::versions::Versions;
use super::visible::load;
use super::{Found, Request};
use crate::pg::Db;

/// The facts of this many rows are looked into.
pub(super) const LEADERS: usize = 8;
const LEAST_SCORE: f64 = 0.22;
/// Points for being a version that the question asks for, and the step from one such version to the next.
const ASKED_FOR: f32 = 4.0;
const STEP: f32 = 0.01;
/// Points off for telling of the turning point, when the question is about what came before or after it.
const THE_TURN: f32 = 4.0;

pub(super) fn order(db: &Db, container: &str, request: &Request, past: &Past, found: &mut Vec<Found>) {
    let versions = Versions { db, container, lens: &request.lens };
    let (mut tied, mut chosen) = (HashSet::new(), Vec::new());
    for leader in found.iter().take(LEADERS).filter(|leader| leader.hit.score >= LEAST_SCORE) {
        for &id in &leader.memories {
            let line = if tied.contains(&id) { Vec::new() } else { versions.line(id) };
            if line.len() < 2 {
                continue;
            }
            tied.extend(line.iter().map(|stored| stored.memory.id));
            let told = line.iter().map(|stored| Version {
                text: &stored.memory.summary.content,
                from: stored.memory.valid_from.timestamp(),
            });
            for (rank, place) in past.choose(&told.collect::<Vec<_>>()).into_iter().enumerate() {
                let Some((_, mut row)) = load(db, container, request, line[place].ord) else { continue };
                let gain = ASKED_FOR - STEP * rank as f32;
                (row.hit.score, row.points) = (leader.hit.score, leader.points + gain);
                row.signals = [&leader.signals[..], &[("past", gain)]].concat();
                chosen.push(row);
            }
        }
    }
    // A change that the judge did not tie to anything still dates what came before it.
    let is_change = |row: &&Found| past.is_turn(&row.hit.content) || memory_search::tells_of_a_change(&row.hit.content);
    let is_loose = |row: &&Found| row.hit.score >= LEAST_SCORE && !row.memories.iter().any(|id| tied.contains(id));
    let change = found.iter().take(2).filter(is_loose).find(is_change).filter(|_| past.looks_behind_a_change());
    if let Some(changed_at) = change.map(|row| row.hit.said_at) {
        for row in found
            .iter_mut()
            .filter(|row| row.hit.said_at < changed_at && row.weight > Some(0) && row.hit.score >= LEAST_SCORE)
        {
            row.points += ASKED_FOR;
            row.signals.push(("past", ASKED_FOR));
        }
    }
    found.retain(|row| chosen.iter().all(|version| version.hit.id != row.hit.id));
    for row in found.iter_mut().filter(|row| past.is_turn(&row.hit.content)) {
        row.points -= THE_TURN;
        row.signals.push(("past", -THE_TURN));
    }
    found.extend(chosen);
    found.sort_by(|a, b| b.points.total_cmp(&a.points));
    let mut ceiling = 1.0_f64;
    for row in found {
        ceiling = ceiling.min(row.hit.score);
        row.hit.score = ceiling;
    }
}
