//! How sure a model has to be. Losing a true fact is worse than keeping a stale one; docs/accuracy.md says how the
//! bars were set.

use chrono::TimeDelta;
use memory_core::Kind;
use memory_core::chain::{Band, Judgement, Relation};

use memory_language::{Clash, Weight};

use crate::{Chances, Side};

const NEVER: f32 = f32::INFINITY;
const ONE_SITTING: TimeDelta = TimeDelta::hours(6);
const OLD_NEWS: TimeDelta = TimeDelta::days(400);
const SURE: f32 = 0.85;
/// That model has no referee.
const SURE_IN_OTHER_LANGUAGES: f32 = 0.88;
/// For an older statement that is easily mistaken for a changed one.
const BEYOND_DOUBT: f32 = 0.97;
const LIKELY: f32 = 0.25;
const LIKELY_IN_OTHER_LANGUAGES: f32 = 0.4;
const LIKELY_ALL_THE_SAME: f32 = 0.6;
/// A marker declares that something is being corrected, which leaves only the question of what.
const MARKED: f32 = 0.3;
const MARKED_AND_PARALLEL: f32 = 0.02;
/// For a clash that the grammar sees too, such as a second home, and for one between very short statements.
const EXPECTED: f32 = 0.4;
const PLAIN: f32 = 0.02;
const SAME: f32 = 0.7;
const EXTENDS: f32 = 0.4;
const REFEREED_FROM: f32 = 0.02;
const REFEREES_SHARE: f32 = 0.75;

#[derive(Clone, Copy, PartialEq)]
pub enum Opinion {
    /// The small English judge's alone, which retires nothing.
    Quick,
    Refereed,
    Multilingual,
}

pub fn needs_referee(first: Chances, older: &Side, newer: &Side) -> bool {
    clash(older, newer) != Clash::None
        || first.updates >= if newer.marker { MARKED_AND_PARALLEL / 10.0 } else { REFEREED_FROM }
}

/// The two err in different ways, so a mean of their odds is better than either.
pub fn combined(first: Chances, second: Chances) -> Chances {
    let mean = |first: f32, second: f32| {
        let odds = |chance: f32| chance / (1.0 - chance).max(1e-6);
        let odds = odds(first).powf(1.0 - REFEREES_SHARE) * odds(second).powf(REFEREES_SHARE);
        odds / (1.0 + odds)
    };
    Chances {
        updates: mean(first.updates, second.updates),
        same: mean(first.same, second.same),
        extends: mean(first.extends, second.extends),
    }
}

pub fn judgement(older: &Side, newer: &Side, chances: Chances, opinion: Opinion) -> Judgement {
    let Chances { updates, same, extends } = chances;
    let (sure, likely) = bars(older, newer);
    let likely =
        if opinion == Opinion::Multilingual { likely.max(LIKELY_IN_OTHER_LANGUAGES).min(sure) } else { likely };
    let is_one_sitting = newer.said_at - older.said_at < ONE_SITTING;
    let (model, sure) = match opinion {
        Opinion::Quick => ("english model", NEVER),
        Opinion::Refereed => ("referee model", sure),
        // People seldom change in one sitting what they have just said, and there is no grammar to see that they do.
        Opinion::Multilingual if is_one_sitting && sure == SURE => ("multilingual model", BEYOND_DOUBT),
        Opinion::Multilingual => ("multilingual model", if sure == SURE { SURE_IN_OTHER_LANGUAGES } else { sure }),
    };
    let (relation, confidence, reason) = match () {
        _ if updates >= sure && newer.marker => (Relation::Updates, updates, "it was marked as a correction"),
        _ if updates >= sure => (Relation::Updates, updates, "both cannot be true now"),
        _ if updates >= likely => (Relation::Updates, updates, "both may not be true now"),
        _ if same >= SAME && adds_nothing(older, newer) => (Relation::Same, same, ""),
        _ if same + extends >= EXTENDS || newer.claim.extends(&older.claim) => (Relation::Extends, 1.0 - updates, ""),
        _ => (Relation::Unrelated, 1.0 - updates, ""),
    };
    let band = if relation == Relation::Updates && updates < sure { Band::Likely } else { Band::Sure };
    Judgement { relation, confidence: confidence.into(), band, judged_by: model.to_owned(), reason: reason.to_owned() }
}

pub fn clash(older: &Side, newer: &Side) -> Clash {
    if older.has_happened() { Clash::None } else { newer.claim.clash(&older.claim) }
}

/// The chances of an update from which the older one retires, and from which it is contested.
fn bars(older: &Side, newer: &Side) -> (f32, f32) {
    let is_hearsay = newer.by_assistant && !older.by_assistant && !newer.claim.announces_change();
    let (clash, is_old_news) = (clash(older, newer), newer.event_at.is_some_and(|at| older.said_at - at > OLD_NEWS));
    match () {
        _ if newer.marker && newer.claim.is_parallel_to(&older.claim) => (MARKED_AND_PARALLEL, MARKED_AND_PARALLEL),
        _ if newer.marker => (MARKED, MARKED),
        // What happened long before the older one was said cannot have ended it.
        _ if is_old_news => (NEVER, SURE),
        // The models learnt that an assistant changes nothing about the user. It is the assistant's that will retire.
        _ if clash == Clash::Plain && is_hearsay => (0.0, 0.0),
        _ if clash == Clash::Plain => (PLAIN, PLAIN),
        _ if clash == Clash::Seen => (EXPECTED, LIKELY),
        // Another day's figures read just like a correction, so only the same day's may be one.
        _ if older.has_happened() && newer.said_at - older.said_at >= ONE_SITTING => {
            (NEVER, if older.weight == Weight::Trivia as i16 || newer.has_happened() { NEVER } else { SURE })
        }
        _ if older.has_happened() && newer.has_happened() => (NEVER, NEVER),
        _ if older.has_happened() || !older.stands_alone || older.weight == Weight::Trivia as i16 => {
            (BEYOND_DOUBT, LIKELY_ALL_THE_SAME)
        }
        _ => (SURE, LIKELY),
    }
}

/// Joining two statements keeps only the older one's words, so the newer may hold no figure, name or favourite that it lacks.
fn adds_nothing(older: &Side, newer: &Side) -> bool {
    let known = memory_text::fold(older.content);
    let is_one_event = older.event_at == newer.event_at && (older.event_at.is_some() || older.said_at == newer.said_at);
    let is_lasting = older.kind != Kind::Episode && newer.kind != Kind::Episode && newer.event_at.is_none();
    (is_lasting || is_one_event)
        && older.stands_alone
        && newer.stands_alone
        && figures(newer.content).all(|figure| figures(older.content).any(|known| known == figure))
        && favourites(newer) <= favourites(older)
        && newer.claim.names().iter().all(|name| known.contains(&memory_text::fold(name)))
}

fn favourites(side: &Side) -> usize {
    side.claim.relations().iter().filter(|relation| relation.relation_type.starts_with("has_favorite")).count()
}

fn figures(text: &str) -> impl Iterator<Item = &str> {
    memory_text::tokens(text).filter(|token| token.kind == memory_text::Kind::Digits).map(|token| &text[token.span])
}
