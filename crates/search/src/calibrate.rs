//! The score that callers see: from an item's own match, never from how it compares with the others.

use crate::ItemKind;
use crate::pool::Candidate;
use crate::rank::{Ranking, brevity};
use crate::segment::Traits;

/// The log-odds, and the scores, of text that shares nothing with the query, of the best that unrelated text usually
/// reaches, and of the least that a right answer usually does.
const ANCHORS: [(f32, f32); 3] = [(-6.0, 0.0), (-0.05, 0.3), (0.35, 0.6)];
/// Log-odds beyond the last anchor at which a score is halfway from there to 1.
const HALFWAY: f32 = 3.5;
/// About the cosine of two short texts that have nothing in common but a person's name.
const SHARED_NAME: f32 = 0.45;

/// From 0 to 1.
pub(crate) fn confidence(ranking: &Ranking, candidate: &Candidate) -> f32 {
    let (mut evidence, position) = (candidate.evidence, candidate.position);
    if ranking.subject.is_named_in(position) {
        evidence.cosine = (evidence.cosine - SHARED_NAME) / (1.0 - SHARED_NAME);
    }
    let fit = if ranking.subject.is_known() { ranking.subject.fit(position) } else { 1.0 };
    let off_subject = 1.0 - fit + 3.0 * (-fit).max(0.0);
    // The model does not know that the "User" of a memory is the "I" of the query.
    let (item, place) = (&ranking.index[position], ranking.index.place(position));
    let is_reworded =
        ranking.question.about_user && item.kind() == ItemKind::Memory && item.traits.has(Traits::OF_SELF);
    // Words nearby speak for a reply, but not for whatever else was said next.
    let is_reply = ranking.index.get(place.before).is_some_and(|before| before.traits.has(Traits::ASKS));
    let log_odds = -5.6
        + 11.4 * evidence.cosine
        + 3.7 * evidence.lexical.min(1.2)
        + 4.6 * evidence.late()
        + 6.0 * evidence.code
        + 3.0 * f32::from(is_reply) * ranking.lexical.nearby(position)
        + 4.0 * brevity(ranking.index.get(place.passage).unwrap_or(item)) * ranking.lead_of_question(position)
        + 2.0 * item.period_fit()
        + 0.6 * f32::from(is_reworded)
        - off_subject;
    let [.., (last, last_score)] = ANCHORS;
    match ANCHORS.array_windows().find(|[_, (upper, _)]| log_odds < *upper) {
        Some([(lower, low), (upper, high)]) => (low + (high - low) * (log_odds - lower) / (upper - lower)).max(0.0),
        None => (1.0 - (1.0 - last_score) * HALFWAY / (HALFWAY + log_odds - last)).max(0.0),
    }
}
