//! The groups of items that a search has not looked at yet, handed out by their estimated score.
//!
//! In hybrid mode a group is a chunk, which leads it, with its memories. Otherwise it is one item.

use crate::index::NONE;
use crate::rank::{Ranking, passage_score};
use crate::{ItemKind, Mode};

/// In a container larger than this, only the items that look best at a glance are estimated at first.
const SHORTLIST: usize = 2048;
/// The shortlist is also at least this fraction of the container, and serves until this fraction of it is taken.
const ONE_IN: usize = 20;

pub(crate) struct Queue<'a> {
    ranking: &'a Ranking<'a>,
    mode: Mode,
    /// Estimated scores and leaders.
    waiting: Vec<(f32, u32)>,
    /// By position, while only a shortlist waits: the leaders that have been on it.
    listed: Option<Vec<bool>>,
    /// How many more groups the shortlist can be trusted for.
    allowance: usize,
    /// By position, once the store has listed what is eligible.
    eligible: Option<Vec<bool>>,
}

impl<'a> Queue<'a> {
    pub fn new(ranking: &'a Ranking<'a>, mode: Mode) -> Self {
        let count = ranking.index.items.len();
        let mut queue =
            Self { ranking, mode, waiting: Vec::new(), listed: Some(vec![false; count]), allowance: 0, eligible: None };
        if count > SHORTLIST {
            queue.shortlist(SHORTLIST.max(count / ONE_IN));
        }
        queue
    }

    #[inline(always)]
    fn leader(&self, position: u32) -> Option<u32> {
        let (item, passage) = (&self.ranking.index[position], self.ranking.index.place(position).passage);
        match self.mode {
            Mode::Hybrid => Some(if passage == NONE { position } else { passage }),
            Mode::Memories => (item.kind() == ItemKind::Memory).then_some(position),
            Mode::Documents => (item.kind() == ItemKind::Chunk).then_some(position),
        }
    }

    /// Lists the groups of about `size` items, by a threshold taken from a sample, and all that hold a code.
    fn shortlist(&mut self, size: usize) {
        const STRIDE: usize = 13;
        let ranking = self.ranking;
        let sampled = (0..ranking.index.items.len() as u32).step_by(STRIDE).filter(|&at| self.leader(at).is_some());
        let mut sample: Vec<f32> = sampled.map(|position| ranking.glances(position as usize, &mut [0.0])[0]).collect();
        if sample.len() <= size / STRIDE {
            return;
        }
        let threshold = *sample.select_nth_unstable_by(size / STRIDE, |left, right| right.total_cmp(left)).1;
        let Some(mut listed) = self.listed.take() else { return };
        let mut positions: Vec<u32> = ranking.lexical.codes.iter().map(|(position, _)| *position).collect();
        let mut glances = [0.0; 256];
        for first in (0..ranking.index.items.len()).step_by(glances.len()) {
            let glances = ranking.glances(first, &mut glances);
            positions
                .extend((first as u32..).zip(glances).filter(|(_, glance)| **glance >= threshold).map(|(at, _)| at));
        }
        for position in positions {
            if let Some(leader) = self.leader(position)
                && !std::mem::replace(&mut listed[leader as usize], true)
            {
                self.enqueue(leader);
            }
        }
        self.listed = Some(listed);
        self.allowance = 2 * self.waiting.len() / ONE_IN;
    }

    fn list_the_rest(&mut self) {
        for (position, listed) in (0..).zip(self.listed.take().unwrap_or_default()) {
            if !listed && self.leader(position) == Some(position) {
                self.enqueue(position);
            }
        }
    }

    fn enqueue(&mut self, leader: u32) {
        let estimate =
            |member| self.may_be_visible(member).then(|| self.ranking.score(member, &self.ranking.estimate(member)));
        let best_fact = self.facts(leader).filter_map(estimate).reduce(f32::max);
        let score = match (estimate(leader), best_fact) {
            (Some(chunk), Some(fact)) => Some(passage_score(chunk, fact, self.facts(leader).count())),
            (one, other) => one.or(other),
        };
        self.waiting.extend(score.map(|score| (score, leader)));
    }

    /// The members of a group besides its leader.
    pub fn facts(&self, leader: u32) -> impl Iterator<Item = u32> + use<'a> {
        self.ranking.index.facts(leader).take(if self.mode == Mode::Hybrid { usize::MAX } else { 0 })
    }

    pub fn may_be_visible(&self, position: u32) -> bool {
        self.eligible.as_ref().is_none_or(|eligible| eligible[position as usize])
    }

    pub fn is_restricted(&self) -> bool {
        self.eligible.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.listed.is_none()
    }

    pub fn count_above(&self, score: f32) -> usize {
        self.waiting.iter().filter(|(estimate, _)| *estimate > score).count()
    }

    /// The number of groups whose estimates are within `margin` of the best `count`.
    pub fn count_near_best(&mut self, count: usize, margin: f32) -> usize {
        if self.allowance == 0 {
            self.list_the_rest();
        }
        let Some(place) = self.waiting.len().checked_sub(count).filter(|_| count > 0) else { return 0 };
        let (least, _) = *self.waiting.select_nth_unstable_by(place, |left, right| left.0.total_cmp(&right.0)).1;
        self.count_above(least - margin)
    }

    /// The leaders of the best `count` groups, in no order.
    pub fn take(&mut self, count: usize) -> Vec<u32> {
        match self.allowance.checked_sub(count) {
            Some(allowance) => self.allowance = allowance,
            None => self.list_the_rest(),
        }
        let rest = self.waiting.len().saturating_sub(count);
        if rest > 0 && count > 0 {
            self.waiting
                .select_nth_unstable_by(rest, |left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
        }
        self.waiting.drain(rest..).map(|(_, leader)| leader).collect()
    }

    /// Leaves out every item but these.
    pub fn restrict(&mut self, ords: &[u32]) {
        let index = self.ranking.index;
        let mut eligible = vec![false; index.items.len()];
        for position in ords.iter().filter_map(|&ord| index.position(ord)) {
            eligible[position as usize] = true;
        }
        self.eligible = Some(eligible);
        for (_, leader) in std::mem::take(&mut self.waiting) {
            self.enqueue(leader);
        }
        self.list_the_rest();
    }
}
