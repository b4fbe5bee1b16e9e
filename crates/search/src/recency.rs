//! Of rows that answer the same question about equally well, the newer comes first.

use std::collections::HashMap;

use crate::calibrate::confidence;
use crate::index::NONE;
use crate::plan::Pick;
use crate::pool::{Candidate, Pool};
use crate::rank::Ranking;
use crate::segment::Traits;
use crate::{Store, codes};

/// Rivals of the best row are looked for among this many.
pub(crate) const WINDOW: usize = 8;
/// The best row falls no lower than this place.
const MOST_RIVALS: usize = 3;
const LEAST_CONFIDENCE: f32 = 0.7;
/// How many points a rival may be behind. Each pair of limits is for one-line facts and for long texts, whose score
/// and vector say less about their one relevant sentence.
const MARGIN: (f32, f32) = (7.0, 4.0);
/// The same for a rival that lacks a word of the query that the best row has.
const NARROW_MARGIN: (f32, f32) = (1.0, 4.0);
/// The least cosine between the two rows.
const ALIKE: (f32, f32) = (0.55, 0.12);
/// A row that speaks of a change, and scores at least this, may lack a word and be less alike.
const SURE_OF_CHANGE: f32 = 0.8;
const ALIKE_AFTER_CHANGE: (f32, f32) = (0.4, 0.12);

pub(crate) fn newer_first(pool: &Pool, store: &mut dyn Store, picks: &mut [Pick]) {
    let Some(&best) = picks.first().filter(|_| !pool.ranking.question.wants_past) else { return };
    // Rows of the same time are ordered by arrival, but those of one document are of one moment.
    let moment = |pick: &Pick| {
        let (item, row) = (pool.item(pick.shown), pool.candidates[pick.shown].row());
        let document = pool.place(pick.shown).document;
        (row.map(|row| row.said_at), if document == NONE { item.ord } else { document })
    };
    let limit = |(short, long): (f32, f32), pick: &Pick| {
        let length = pool.item(pick.scored).length.max(pool.item(best.scored).length);
        short + (long - short) * ((f32::from(length) - 8.0) / 12.0).clamp(0.0, 1.0)
    };
    let is_close = |pick: &Pick| {
        margin(pool.ranking, &pool.candidates[best.scored], &pool.candidates[pick.scored])
            .is_some_and(|margin| best.score - pick.score <= limit(margin, pick))
    };
    let close: Vec<usize> = (1..picks.len().min(WINDOW))
        .filter(|&place| moment(&picks[place]) > moment(&best) && is_close(&picks[place]))
        .collect();
    if close.is_empty() {
        return;
    }

    let ord = |pick: &Pick| pool.item(pick.scored).ord;
    let mut vectors = HashMap::new();
    let ords: Vec<u32> = close.iter().chain([&0]).map(|&place| ord(&picks[place])).collect();
    store.vectors(&ords, &mut |ord, halves, _| drop(vectors.insert(ord, halves.to_vec())));
    let mut rivals = vec![0];
    for place in close {
        let pick = &picks[place];
        let pair = vectors.get(&ord(&best)).zip(vectors.get(&ord(pick)));
        let alike = if tells_change(pool.ranking, &pool.candidates[pick.scored]) { ALIKE_AFTER_CHANGE } else { ALIKE };
        let is_alike = pair.is_none_or(|(left, right)| codes::dot(&codes::widen(left), right) >= limit(alike, pick));
        if is_alike && rivals.len() < MOST_RIVALS && rivals.iter().all(|&rival| moment(&picks[rival]) != moment(pick)) {
            rivals.push(place);
        }
    }

    for (taken, &place) in rivals.iter().enumerate() {
        picks[taken..=place].rotate_right(1);
    }
    let rivals = &mut picks[..rivals.len()];
    rivals.sort_by_key(|pick| std::cmp::Reverse(moment(pick)));
    for rival in rivals {
        (rival.promoted, rival.score) = (best.score - rival.score, best.score);
    }
}

fn tells_change(ranking: &Ranking, candidate: &Candidate) -> bool {
    ranking.index[candidate.position].traits.has(Traits::TELLS_CHANGE)
        && confidence(ranking, candidate) >= SURE_OF_CHANGE
}

/// `None` if the other row is about someone, something or some time else.
fn margin(ranking: &Ranking, best: &Candidate, other: &Candidate) -> Option<(f32, f32)> {
    let (best_item, other_item) = (&ranking.index[best.position], &ranking.index[other.position]);
    let lacked: Vec<_> = (ranking.telling_concepts())
        .filter(|(_, postings)| postings.holds(best.position) && !postings.holds(other.position))
        .collect();
    let is_rival = confidence(ranking, other) >= LEAST_CONFIDENCE
        && ranking.index.container(other_item.ord) == ranking.index.container(best_item.ord)
        && ranking.subject.fit_to_person(other.position) >= ranking.subject.fit_to_person(best.position)
        && other_item.period_fit() >= best_item.period_fit() - 0.1
        && !lacked.iter().any(|(concept, _)| concept.is_name);
    let only_asks = other_item.flag(Traits::ASKS) > best_item.flag(Traits::ASKS);
    let number = ranking.question.wanted_traits & Traits::TELLS_NUMBER;
    let lacks_number = other_item.flag(number) < best_item.flag(number);
    let answers = (lacked.is_empty() || tells_change(ranking, other)) && !only_asks && !lacks_number;
    is_rival.then_some(if answers { MARGIN } else { NARROW_MARGIN })
}
