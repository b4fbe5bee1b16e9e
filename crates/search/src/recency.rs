//! Of rows that answer the same question about equally well, the newer comes first.

use crate::calibrate::confidence;
use crate::index::NONE;
use crate::pool::Pool;
use crate::select::Pick;

/// Rivals of the best row are looked for among this many.
pub(crate) const WINDOW: usize = 6;
/// The best row falls no lower than this place.
const MOST_RIVALS: usize = 3;
const LEAST_CONFIDENCE: f32 = 0.6;
/// How many points a rival may be behind: from the first figure for a few words towards the second for a long text,
/// whose score says less about its one relevant sentence.
const MARGIN: (f32, f32) = (1.0, 4.0);

pub(crate) fn newer_first(pool: &Pool, picks: &mut [Pick]) {
    let Some(&best) = picks.first().filter(|_| !pool.ranking.question.wants_past) else { return };
    let index = pool.ranking.index;
    let scored = |pick: &Pick| &pool.candidates[pick.scored];
    let item = |pick: &Pick| &index[scored(pick).position];
    // Items that arrived apart are ordered by arrival; those of one message or one sitting are of one moment.
    let moment = |pick: &Pick| {
        let said_at = pool.candidates[pick.shown].row().map_or(i64::MIN, |row| row.said_at);
        (said_at, if item(pick).document == NONE { item(pick).ord } else { item(pick).document })
    };
    let is_rival = |pick: &Pick| {
        let length = f32::from(item(pick).length.max(item(&best).length));
        let margin = MARGIN.0 + (MARGIN.1 - MARGIN.0) * length / (length + 10.0);
        best.score - pick.score <= margin
            && confidence(&scored(pick).evidence) >= LEAST_CONFIDENCE
            && pool.ranking.subject(scored(pick).position) >= pool.ranking.subject(scored(&best).position)
            && item(pick).period_fit() >= item(&best).period_fit() - 0.1
    };
    let mut rivals: Vec<usize> = Vec::new();
    for (place, pick) in picks.iter().enumerate().take(WINDOW) {
        let newer = rivals.iter().all(|&rival| moment(pick) != moment(&picks[rival])) && moment(pick) >= moment(&best);
        if newer && rivals.len() < MOST_RIVALS && (place == 0 || is_rival(pick)) {
            rivals.push(place);
        }
    }
    for (taken, &place) in rivals.iter().enumerate() {
        picks[taken..=place].rotate_right(1);
    }
    picks[..rivals.len()].sort_by_key(|pick| std::cmp::Reverse(moment(pick)));
}
