//! Asks the store for as few rows as will fill the result.

use crate::Store;
use crate::plan::{Pick, plan};
use crate::pool::{Pool, Visibility};

/// Groups scored in full, beyond the rows that are wanted: with late interaction, which the index cannot foresee, and without.
const SPARE_GROUPS: (usize, usize) = (20, 3);
/// At most this many more, where the estimates are too close to call; in a large container, a hundredth of it.
const MOST_CONTENDERS: usize = 200;
/// `Store::eligible` lists about this many items in the time that `Store::rows` takes for one.
const ITEMS_PER_ROW: usize = 16;

/// The best `count` visible rows, best first; fewer only if the container has no more.
pub(crate) fn select(pool: &mut Pool, store: &mut dyn Store, count: usize) -> Vec<Pick> {
    let spare = count / 2 + if pool.compares_words() { SPARE_GROUPS.0 } else { SPARE_GROUPS.1 };
    let mut wanted_groups = if pool.query.exact { usize::MAX } else { count.saturating_add(spare) };
    let (mut asked, mut visible, mut rounds) = (0_usize, 0, 0);
    loop {
        let live = pool.live_groups();
        if live < wanted_groups - wanted_groups / 4 && !pool.queue.is_empty() {
            let most = MOST_CONTENDERS.max(pool.ranking.index.items.len() / 100);
            // Each round costs a statement, so the first also takes the groups that would probably be wanted next.
            let foreseen = if pool.groups.is_empty() { pool.foreseen(count) } else { 0 };
            pool.grow(store, (wanted_groups - live).max(foreseen.min(most)));
            pool.grow(store, pool.contenders(count).min(most));
        }
        let mut picks = plan(pool);
        let is_unknown = |pick: &&Pick| matches!(pool.candidates[pick.shown].visibility, Visibility::Unknown);
        let missing = picks.iter().take(count).filter(is_unknown).count();
        if missing == 0 {
            if picks.len() >= count || pool.queue.is_empty() {
                picks.truncate(count);
                return picks;
            }
            wanted_groups = wanted_groups.saturating_mul(2);
            continue;
        }
        // Ask for as many as should yield the missing rows, and for more with each round that it did not.
        let per_row = if pool.queue.is_restricted() { 1.0 } else { (asked + 1) as f32 / (visible + 1) as f32 };
        let batch = ((missing as f32 * per_row) as usize).saturating_add(1 << rounds.min(10));
        let cost = asked.saturating_add(batch).saturating_mul(ITEMS_PER_ROW);
        if per_row > 3.0 && cost > pool.ranking.index.items.len() {
            pool.restrict(store);
            continue;
        }
        let numbers: Vec<usize> = picks.iter().filter(is_unknown).take(batch).map(|pick| pick.shown).collect();
        wanted_groups = wanted_groups.max(batch);
        visible += pool.reveal(store, &numbers);
        asked += numbers.len();
        rounds += 1;
    }
}
