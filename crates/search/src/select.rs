//! From candidates to rows: a fact and the passage it came from take one row.

use crate::pool::{Pool, Visibility, term_hashes};
use crate::rank::{Evidence, passage_score};
use crate::{ItemKind, Mode, Store};

/// Groups scored in full, beyond the rows that are wanted.
const SPARE_GROUPS: usize = 20;
/// At most this many more, where the estimates are too close to call; in a large container, a hundredth of it.
const MOST_CONTENDERS: usize = 200;
/// `Store::eligible` lists about this many items in the time that `Store::rows` takes for one.
const ITEMS_PER_ROW: usize = 16;
/// A second fact of a passage answers too if it matches this well, against 1 for the first.
const ANSWERS_TOO: f32 = 0.85;
/// Several answering facts take a row each if their passage has no more terms than this; else the chunk holds them all.
const SHORT_PASSAGE: usize = 10;
/// Points by which a fact that does not answer falls behind the one that stands for its passage.
const BYSTANDER_PENALTY: f32 = 8.0;

/// A row of the result.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    /// The candidate that is returned.
    pub shown: usize,
    /// The candidate whose score it has: itself, or the better one of its passage.
    pub scored: usize,
    pub score: f32,
}

/// The best `count` visible rows, best first; fewer only if the container has no more.
pub(crate) fn select(pool: &mut Pool, store: &mut dyn Store, count: usize) -> Vec<Pick> {
    let mut wanted_groups = if pool.query.exact { usize::MAX } else { count.saturating_add(count / 2 + SPARE_GROUPS) };
    let (mut asked, mut visible, mut rounds) = (0_usize, 0, 0);
    loop {
        let live = pool.live_groups();
        if live < wanted_groups - wanted_groups / 4 && !pool.queue.is_empty() {
            pool.grow(store, wanted_groups - live);
            pool.grow(store, pool.contenders(count).min(MOST_CONTENDERS.max(pool.ranking.index.items.len() / 100)));
        }
        let mut picks = plan(pool, count);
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

/// The rows that would be returned if every candidate not yet asked for were visible.
fn plan(pool: &Pool, count: usize) -> Vec<Pick> {
    let mut picks = Vec::with_capacity(pool.groups.len());
    for group in &pool.groups {
        pick_group(pool, group.clone(), &mut picks);
    }
    let position = |pick: &Pick| pool.ranking.index[pool.candidates[pick.shown].position].ord;
    picks.sort_unstable_by(|left, right| {
        right.score.total_cmp(&left.score).then_with(|| position(right).cmp(&position(left)))
    });
    if pool.query.mode == Mode::Hybrid {
        drop_repeats(pool, &mut picks, count);
    }
    picks
}

fn pick_group(pool: &Pool, group: std::ops::Range<usize>, picks: &mut Vec<Pick>) {
    let own = |number: usize| Pick { shown: number, scored: number, score: pool.candidates[number].score };
    let item = |number: usize| &pool.ranking.index[pool.candidates[number].position];
    let (leader, chunk) = (group.start, &pool.candidates[group.start]);
    let may_be_visible = |&fact: &usize| match pool.candidates[fact].visibility {
        Visibility::Unknown => chunk.row().is_none_or(|row| row.facts.contains(&item(fact).ord)),
        Visibility::Hidden => false,
        Visibility::Visible(_) => true,
    };
    let facts = || (leader + 1..group.end).filter(may_be_visible);
    let Some(best) = facts().max_by(|&left, &right| own(left).score.total_cmp(&own(right).score)) else {
        picks.extend((!chunk.is_hidden()).then(|| own(leader)));
        return;
    };
    let fact = &pool.candidates[best];
    let answers = |&other: &usize| {
        other == best || pool.candidates[other].evidence.matched() >= ANSWERS_TOO * fact.evidence.matched()
    };
    let mut first = own(best);
    if !chunk.is_hidden() {
        first.scored = if fact.score > chunk.score { best } else { leader };
        first.score = passage_score(chunk.score, fact.score);
        let answering = facts().filter(answers).count();
        let said: usize = facts().filter(answers).map(|other| usize::from(item(other).length)).sum();
        let length = usize::from(item(leader).length);
        let say_all =
            said >= length && (answering == 1 || length <= SHORT_PASSAGE) && fact.evidence.code >= chunk.evidence.code;
        // Until it is read, a chunk with a retired fact may owe its score to words that are masked.
        let doubtful = chunk.row().is_none() && facts().count() < group.len() - 1 && first.scored == leader;
        if doubtful || !(say_all || (answering == 1 && carries(&fact.evidence, &chunk.evidence))) {
            picks.push(Pick { shown: leader, ..first });
            return;
        }
    }
    picks.push(first);
    for other in facts().filter(|&other| other != best) {
        let behind = fact.score - own(other).score + if answers(&other) { 0.0 } else { BYSTANDER_PENALTY };
        picks.push(Pick { score: first.score.min(fact.score) - behind, ..own(other) });
    }
}

/// Whether what matched in the chunk is in the fact.
fn carries(fact: &Evidence, chunk: &Evidence) -> bool {
    fact.code >= chunk.code && fact.lexical >= 0.85 * chunk.lexical && fact.cosine >= chunk.cosine - 0.1
}

/// Of a memory and a chunk that only says it again, keeps the memory, in the better of their places.
fn drop_repeats(pool: &Pool, picks: &mut Vec<Pick>, count: usize) {
    let mut at = 0;
    while at < picks.len().min(count) {
        let chunk = &pool.candidates[picks[at].shown];
        let is_chunk = pool.ranking.index[chunk.position].kind() == ItemKind::Chunk;
        let repeated = chunk.row().filter(|_| is_chunk).and_then(|row| {
            let memory = |ord: &u32| picks.iter().position(|pick| Some(pick.shown) == pool.find(*ord));
            row.facts.iter().filter_map(memory).find(|&other| {
                pool.candidates[picks[other].shown].row().is_some_and(|memory| only_repeats(&row.text, &memory.text))
            })
        });
        match repeated {
            Some(other) if other < at => drop(picks.remove(at)),
            Some(other) => picks[at].shown = picks.remove(other).shown,
            None => at += 1,
        }
    }
}

fn only_repeats(chunk: &str, memory: &str) -> bool {
    let (said, known) = (term_hashes(chunk), term_hashes(memory));
    let new = said.iter().filter(|term| !known.contains(term)).count();
    new <= 2 && new * 2 <= said.len()
}
