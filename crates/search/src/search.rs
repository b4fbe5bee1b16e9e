//! The read path: understand the query, scan the index, score the best in full, and hide what is stale.

use memory_embed::{Embedding, Reranker};

use crate::index::Index;
use crate::plan::Pick;
use crate::pool::Pool;
use crate::question::Question;
use crate::rank::{Ranking, SIGNALS};
use crate::select::select;
use crate::{Corrupt, Store, calibrate, recency, rerank, stand_ins};

/// Points for each unit of a row's weight.
const WEIGHT_POINTS: f32 = 2.0;
/// The largest factor by which a score is raised to keep the scores in order.
const MOST_LIFT: f32 = 1.3;

/// Which items a search returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Memories, chunks and edges.
    Hybrid,
    Memories,
    /// Chunks.
    Documents,
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    /// Of unit length.
    pub vector: Option<&'a [f32]>,
    /// The embedding of `text`; `None` when the caller gave the vector.
    pub tokens: Option<&'a Embedding>,
    /// Vectors of other models are never compared.
    pub model: u16,
    pub mode: Mode,
    pub k: usize,
    pub min_score: f32,
    pub anchor: memory_time::Anchor,
    /// Score every item in full: the reference for the approximation.
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub ord: u32,
    /// From 0 to 1.
    pub score: f32,
    /// What it is ranked by.
    pub points: f32,
    /// The points that each signal gave towards the rank.
    pub signals: Vec<(&'static str, f32)>,
}

/// The best `query.k` visible items, best first. Their scores never increase.
pub fn search(store: &mut dyn Store, query: &Query, reranker: Option<&Reranker>) -> Result<Vec<Hit>, Corrupt> {
    let question = Question::new(query);
    let index = Index::read(store, query, &question)?;
    let ranking = Ranking::new(&index, &question, query.mode);
    let mut pool = Pool::new(&ranking, query);
    let wanted = query.k.max(if reranker.is_some() { rerank::DEPTH } else { recency::WINDOW });
    let mut picks = select(&mut pool, store, wanted);
    // A row that its weight holds well back must not keep out those that would then pass it.
    let mut asked = wanted;
    while picks.len() == asked {
        let held_back = picks.iter().filter(|pick| strength(&pool, pick) < -WEIGHT_POINTS / 2.0).count();
        if asked >= wanted + held_back {
            break;
        }
        asked = wanted + 2 * held_back;
        picks = select(&mut pool, store, asked);
    }
    stand_ins::add(&mut pool, store, &mut picks, asked);
    picks.iter_mut().for_each(|pick| pick.score += strength(&pool, pick));
    picks.sort_by(|left, right| right.score.total_cmp(&left.score));
    if let Some(reranker) = reranker {
        rerank::rerank(&pool, store, reranker, &mut picks)?;
    }
    recency::newer_first(&pool, store, &mut picks);
    picks.truncate(query.k);
    let mut hits: Vec<Hit> = picks.iter().map(|pick| hit(&pool, pick)).collect();
    hits.retain(|hit| hit.score >= query.min_score);
    level(&mut hits);
    Ok(hits)
}

/// Rank also follows context and recency, so a row can stand above one with a better match of its own. It is then
/// lifted a little, and those below are held to its score.
fn level(hits: &mut [Hit]) {
    let mut best_below = 0.0_f32;
    for hit in hits.iter_mut().rev() {
        best_below = best_below.max(hit.score);
        hit.score = best_below.min(hit.score * MOST_LIFT);
    }
    let mut ceiling = 1.0_f32;
    for hit in hits {
        ceiling = ceiling.min(hit.score);
        hit.score = ceiling;
    }
}

fn strength(pool: &Pool, pick: &Pick) -> f32 {
    pool.candidates[pick.shown].row().map_or(0.0, |row| WEIGHT_POINTS * (row.weight - 1.0))
}

fn hit(pool: &Pool, pick: &Pick) -> Hit {
    let scored = &pool.candidates[pick.scored];
    let values = pool.ranking.signals(scored.position, &scored.evidence);
    let weigh = |((name, plain, beside), value)| (name, value * if pick.reranked.is_some() { beside } else { plain });
    let mut signals: Vec<(&str, f32)> = SIGNALS.into_iter().zip(values).map(weigh).collect();
    let [own, nearby] = pick.reranked.unwrap_or_default();
    signals.extend([("strength", strength(pool, pick)), ("newer", pick.promoted)]);
    signals.extend([("reranker", own), ("reranker_nearby", nearby)]);
    signals.push(("passage", pick.score - signals.iter().map(|(_, points)| points).sum::<f32>()));
    Hit {
        ord: pool.item(pick.shown).ord,
        score: calibrate::confidence(pool.ranking, scored),
        points: pick.score,
        signals,
    }
}
