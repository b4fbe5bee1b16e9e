//! Edges that cannot both hold: two employers of one person, two chief executives of one company.

use std::collections::HashSet;
use std::sync::LazyLock;

use chrono::TimeDelta;
use memory_core::{Importance, Settings, Time};

use memory_text::list::set;

use crate::names::relation_key;

const RELATIONS: &str = include_str!("../data/relations.txt");
/// Validity includes both ends, so one edge ends this long before the next starts.
const INSTANT: TimeDelta = TimeDelta::microseconds(1);

static ONE_TARGET: LazyLock<HashSet<&str>> = LazyLock::new(|| set(RELATIONS, "one target"));
static ONE_SOURCE: LazyLock<HashSet<&str>> = LazyLock::new(|| set(RELATIONS, "one source"));

/// The end of a relation that has only one edge of it at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Source,
    Target,
}

/// `relation` is a `relation_key`. `None` if there can be many at both ends.
pub fn exclusive_end(relation: &str, settings: &Settings) -> Option<End> {
    let is_declared = || {
        let bare = relation.strip_prefix("has_").unwrap_or(relation);
        settings
            .single_valued
            .iter()
            .map(|attribute| relation_key(attribute))
            .any(|declared| declared == relation || declared == bare)
    };
    match () {
        () if ONE_SOURCE.contains(relation) => Some(End::Target),
        () if ONE_TARGET.contains(relation) || relation.starts_with("has_favorite_") || is_declared() => {
            Some(End::Source)
        }
        () => None,
    }
}

pub struct Rival {
    /// The entity at its other end. Edges with the same value agree.
    pub value: String,
    pub priority: i64,
    pub importance: Importance,
    pub valid_from: Option<Time>,
    pub valid_until: Option<Time>,
    pub stored_at: Time,
    /// It comes from a memory. Between two of those the judge has already decided.
    pub is_stated: bool,
}

/// What is left of an edge's period. `until` is before `from` if nothing is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ruling {
    pub from: Option<Time>,
    pub until: Option<Time>,
    /// The place of the edge that it gave way to.
    pub by: Option<usize>,
}

/// Where periods overlap, the higher priority wins, then the later start, then the more important, then the later in
/// the list. An edge with no start is taken to start when it was stored.
pub fn resolve(rivals: &[Rival], poll: &mut dyn FnMut()) -> Vec<Ruling> {
    let start = |at: usize| {
        let rival = &rivals[at];
        rival
            .valid_from
            .unwrap_or_else(|| rival.valid_until.map_or(rival.stored_at, |until| until.min(rival.stored_at)))
    };
    let mut order: Vec<usize> = (0..rivals.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse((rivals[*at].priority, start(*at), rivals[*at].importance, *at)));

    let mut rulings = vec![Ruling::default(); rivals.len()];
    let mut standing: Vec<(usize, Time, Option<Time>)> = Vec::new();
    for at in order {
        poll();
        let rival = &rivals[at];
        let (mut from, mut until) = (start(at), rival.valid_until);
        for &(other, other_from, other_until) in &standing {
            if rivals[other].value == rival.value || (rival.is_stated && rivals[other].is_stated) {
                continue;
            }
            let overlaps = until.is_none_or(|until| other_from <= until) && other_until.is_none_or(|end| from <= end);
            if !overlaps {
                continue;
            }
            rulings[at].by = Some(other);
            match other_until.filter(|end| until.is_none_or(|until| *end < until)) {
                _ if from < other_from => {
                    until = Some(other_from - INSTANT);
                    rulings[at].until = until;
                    if rivals[other].valid_from.is_none() {
                        rulings[other].from = Some(other_from);
                    }
                }
                Some(end) => {
                    from = end + INSTANT;
                    rulings[at].from = Some(from);
                    continue;
                }
                None => {
                    until = Some(from - INSTANT);
                    (rulings[at].from, rulings[at].until) = (Some(from), until);
                }
            }
            break;
        }
        if until.is_none_or(|until| from <= until) {
            standing.insert(standing.partition_point(|(_, other_from, _)| *other_from < from), (at, from, until));
        }
    }
    rulings
}
