//! Of rows that answer the same question about equally well, the newer comes first.

use crate::calibrate::confidence;
use crate::index::NONE;
use crate::pool::{Candidate, Pool};
use crate::rank::Ranking;
use crate::select::Pick;

/// Rivals of the best row are looked for among this many.
pub(crate) const WINDOW: usize = 6;
/// The best row falls no lower than this place.
const MOST_RIVALS: usize = 3;
const LEAST_CONFIDENCE: f32 = 0.7;
/// How many points a rival may be behind when it has every query term that the best row has.
const MARGIN: f32 = 5.0;
/// The same for two short texts when it lacks one. With length this grows towards `MARGIN`, since the score of a long
/// text says less about its one relevant sentence.
const NARROW_MARGIN: f32 = 0.5;

pub(crate) fn newer_first(pool: &Pool, picks: &mut [Pick]) {
    let Some(&best) = picks.first().filter(|_| !pool.ranking.question.wants_past) else { return };
    // Rows of the same time are ordered by arrival, but those of one document are of one moment.
    let moment = |pick: &Pick| {
        let shown = &pool.candidates[pick.shown];
        let item = &pool.ranking.index[shown.position];
        (shown.row().map(|row| row.said_at), if item.document == NONE { item.ord } else { item.document })
    };
    let mut rivals = vec![0];
    for (place, pick) in picks.iter().enumerate().take(WINDOW).skip(1) {
        let is_newer =
            moment(pick) > moment(&best) && rivals.iter().all(|&rival| moment(pick) != moment(&picks[rival]));
        let margin = || margin(pool.ranking, &pool.candidates[best.scored], &pool.candidates[pick.scored]);
        if is_newer && rivals.len() < MOST_RIVALS && margin().is_some_and(|margin| best.score - pick.score <= margin) {
            rivals.push(place);
        }
    }
    for (taken, &place) in rivals.iter().enumerate() {
        picks[taken..=place].rotate_right(1);
    }
    picks[..rivals.len()].sort_by_key(|pick| std::cmp::Reverse(moment(pick)));
}

/// `None` if the other row is about someone, something or some time else.
fn margin(ranking: &Ranking, best: &Candidate, other: &Candidate) -> Option<f32> {
    let Ranking { index, question, .. } = ranking;
    let (best_item, other_item) = (&index[best.position], &index[other.position]);
    let lacked: Vec<_> = (question.concepts.iter().zip(&index.postings))
        .filter(|(concept, _)| concept.emphasis == 1.0 && !index.speaker_terms.contains(&concept.hash))
        .filter(|(_, postings)| postings.holds(best.position) && !postings.holds(other.position))
        .collect();
    let is_rival = confidence(ranking, other) >= LEAST_CONFIDENCE
        && ranking.subject(other.position) >= ranking.subject(best.position)
        && other_item.period_fit() >= best_item.period_fit() - 0.1
        && !lacked.iter().any(|(concept, _)| concept.is_name);
    let length = f32::from(best_item.length.max(other_item.length));
    let narrow = NARROW_MARGIN + (MARGIN - NARROW_MARGIN) * length / (length + 14.0);
    is_rival.then_some(if lacked.is_empty() { MARGIN } else { narrow })
}
