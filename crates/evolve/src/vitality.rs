//! Strength, importance, and what they add to a search. All are worked out when they are read.

use chrono::TimeDelta;
use memory_core::{Importance, Settings, Time};

const SECONDS_A_DAY: f64 = 86_400.0;
/// Uses at which the use term of importance is a half.
const HALF_USES: f64 = 5.0;
/// The importance of a new, unused memory of medium level, with the default weights.
const NEUTRAL_IMPORTANCE: f64 = 0.4;
/// Puts a guess below a stated fact that matches about as well.
const INFERENCE_PENALTY: f64 = 3.0;
/// Anything that would take longer to fade never does.
const LONGEST_DAYS: f64 = 365_000.0;

/// What the strength and importance of a memory or an edge follow from.
#[derive(Clone, Copy, Debug)]
pub struct Vitals {
    pub level: Importance,
    pub is_static: bool,
    pub sources: i64,
    /// When it was stored, or last said again or returned by a search.
    pub last_used: Time,
    pub uses: i64,
    /// The rank of the greatest hub that it is about, or 0.
    pub hub: f64,
}

fn unit(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

impl Vitals {
    fn initial(&self) -> f64 {
        1.0 + (self.sources.max(1) as f64).ln()
    }

    /// In days. `None` if it does not decay.
    fn half_life(&self, settings: &Settings) -> Option<f64> {
        let factor = match self.level {
            Importance::Low => 0.5,
            Importance::Medium => 1.0,
            Importance::High => 2.0,
            Importance::VeryHigh => 4.0,
            Importance::Critical => return None,
        };
        (settings.decay_enabled && !self.is_static)
            .then(|| settings.decay_half_life_days * factor * (1.0 + unit(self.hub)))
    }

    fn faded(&self, half_life: f64, at: Time) -> f64 {
        (-((at - self.last_used).num_seconds().max(0) as f64) / SECONDS_A_DAY / half_life).exp2()
    }

    pub fn strength(&self, settings: &Settings, at: Time) -> f64 {
        self.initial() * self.half_life(settings).map_or(1.0, |half_life| self.faded(half_life, at))
    }

    /// When its strength will fall below `decay_forget_below`, unless it is used before.
    pub fn fades_at(&self, settings: &Settings) -> Option<Time> {
        let days = self.half_life(settings)? * (self.initial() / settings.decay_forget_below).log2();
        (days < LONGEST_DAYS)
            .then(|| self.last_used.checked_add_signed(TimeDelta::seconds((days * SECONDS_A_DAY) as i64 + 1)))?
    }

    /// From 0 to 1. `rank` is the PageRank of what it is about.
    pub fn importance(&self, settings: &Settings, at: Time, rank: f64) -> f64 {
        let level = match self.level {
            Importance::Low => 0.25,
            Importance::Medium => 0.5,
            Importance::High => 0.7,
            Importance::VeryHigh => 0.85,
            Importance::Critical => 1.0,
        };
        let uses = self.uses.max(0) as f64;
        let weights = &settings.importance_weights;
        let terms = [
            (weights.recency, self.faded(settings.decay_half_life_days, at)),
            (weights.r#use, uses / (uses + HALF_USES)),
            (weights.pagerank, unit(rank)),
            (weights.level, level),
        ];
        unit(
            terms.iter().map(|(weight, term)| weight * term).sum::<f64>()
                / terms.iter().map(|(weight, _)| weight).sum::<f64>(),
        )
    }

    /// A nudge to its place in a search: 1 is neutral.
    pub fn search_weight(&self, settings: &Settings, at: Time, is_inference: bool) -> f32 {
        let strength = 0.02 * self.strength(settings, at).log2().clamp(-4.0, 2.0);
        let importance = 0.15 * (self.importance(settings, at, self.hub) - NEUTRAL_IMPORTANCE);
        (1.0 + strength + importance - if is_inference { INFERENCE_PENALTY } else { 0.0 }) as f32
    }
}
