//! What a replay reads.

use uuid::Uuid;

use super::{Memory, Moment, Place, Saying, Verdict};
use crate::Time;

/// A stored memory in its chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub memory: Memory,
    pub place: Place,
}

/// One container's stored chains. A replay asks for as little of them as it can.
pub trait Ledger {
    fn versions(&mut self, ids: &[Uuid]) -> Vec<Version>;
    fn head(&mut self, root: Uuid) -> Option<Version>;
    /// Of the versions first said from `start` until before `moment`, those that were still current then, or that were
    /// said again after `said_after`.
    fn live_at(&mut self, root: Uuid, start: Moment, moment: Moment, said_after: Time) -> Vec<Version>;
    /// The earliest of the versions first said from `moment` on, in order.
    fn later(&mut self, root: Uuid, moment: Moment, most: u32) -> Vec<Version>;
    fn sayings(&mut self, memories: &[Uuid]) -> Vec<Saying>;
    /// The sure verdicts in which one of these is the newer.
    fn verdicts(&mut self, newer: &[Uuid]) -> Vec<Verdict>;
    /// The memories that a verdict binds to one of these, on either side.
    fn bound_to(&mut self, memories: &[Uuid]) -> Vec<Uuid>;
    /// Of every version of these chains.
    fn places(&mut self, roots: &[Uuid]) -> Vec<Place>;
    /// The versions at a chain's ends and on either side of `moment`, in order.
    fn landmarks(&mut self, root: Uuid, moment: Moment) -> Vec<Place>;
}
