//! Which of two conflicting statements is believed.

use std::cmp::{Ordering, Reverse};

use super::{Saying, Summary};
use crate::{Importance, Role, Settings, Time};

/// What stands behind a statement.
#[derive(Clone, Copy, Debug)]
pub struct Authority {
    source: Reverse<usize>,
    is_user: bool,
    at: Time,
    marker: bool,
    importance: Importance,
}

#[derive(Debug, PartialEq)]
pub enum Contest {
    NewerWins,
    OlderWins { reason: &'static str },
}

fn source_rank(source: Option<&str>, settings: &Settings) -> Reverse<usize> {
    Reverse(settings.source_priority.iter().position(|listed| Some(listed.as_str()) == source).unwrap_or(usize::MAX))
}

impl Authority {
    pub fn of_saying(saying: &Saying, settings: &Settings) -> Authority {
        Authority {
            source: source_rank(saying.source.as_deref(), settings),
            // An assistant that reports having changed something did so on the user's word.
            is_user: saying.role == Role::User || saying.announces_change,
            at: saying.moment().at,
            marker: saying.marker,
            importance: saying.importance,
        }
    }

    pub fn of_summary(summary: &Summary, settings: &Settings) -> Authority {
        Authority {
            source: source_rank(summary.source.as_deref(), settings),
            is_user: summary.role == Role::User,
            at: summary.last_said_at,
            marker: summary.marker,
            importance: summary.importance,
        }
    }

    /// A statement made several times has the best of each saying behind it.
    #[must_use]
    pub fn joined(self, other: Authority) -> Authority {
        Authority {
            source: self.source.max(other.source),
            is_user: self.is_user || other.is_user,
            at: self.at.max(other.at),
            marker: self.marker || other.marker,
            importance: self.importance.max(other.importance),
        }
    }
}

/// `announces_change` is whether the newer one has words like "now" or "no longer". A tie goes to the newer one.
pub fn contest(older: Authority, newer: Authority, announces_change: bool) -> Contest {
    if older.importance == Importance::Critical && !newer.marker && !announces_change {
        return Contest::OlderWins { reason: "a critical memory yields only to a marker, a patch or words of change" };
    }
    let grounds = [
        (newer.source.cmp(&older.source), "the other comes from a source of higher priority"),
        (newer.is_user.cmp(&older.is_user), "the user's word counts for more than the assistant's"),
        (newer.at.cmp(&older.at), "the other was said later"),
        (newer.marker.cmp(&older.marker), "the other was said at the same time, with a marker"),
        (newer.importance.cmp(&older.importance), "the other was said at the same time and is more important"),
    ];
    match grounds.into_iter().find(|(order, _)| order.is_ne()) {
        Some((Ordering::Less, reason)) => Contest::OlderWins { reason },
        _ => Contest::NewerWins,
    }
}
