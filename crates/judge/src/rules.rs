//! The verdicts that need no model.

use memory_core::Kind;
use memory_core::chain::{Judgement, Relation, judges};

use crate::{Side, taste};

pub fn decide(older: &Side, newer: &Side, single_valued: &[String]) -> Option<Judgement> {
    let are_two_people =
        !have_one_speaker(older, newer) && older.claim.is_about_speaker() && newer.claim.is_about_speaker();
    let are_two_things =
        newer.claim.is_another_of_a_series(&older.claim) || newer.claim.is_about_another_name(&older.claim);
    if are_two_people || are_two_things && !newer.marker {
        Some(unrelated())
    } else if (older.content == newer.content
        || newer.claim.repeats(&older.claim)
        || newer.claim.restates(&older.claim))
        && older.event_at == newer.event_at
    {
        Some(Judgement::sure(Relation::Same, judges::RULES, ""))
    } else if newer.claim.gives_another_value(&older.claim, single_valued) {
        Some(Judgement::sure(Relation::Updates, judges::RULES, "the attribute is declared to hold one value"))
    } else if is_the_next_move(older, newer) {
        Some(Judgement::sure(Relation::Updates, judges::RULES, "it tells of the next change"))
    } else if taste::is_withdrawn(older, newer) {
        Some(Judgement::sure(Relation::Updates, judges::RULES, "the taste was withdrawn"))
    } else {
        None
    }
}

/// To a model, "moved to Ghent" stays true after "moved to Oslo", as an event does.
fn is_the_next_move(older: &Side, newer: &Side) -> bool {
    let is_later = |at| (older.event_at.unwrap_or(older.said_at)..=newer.said_at).contains(&at);
    [older, newer].iter().all(|side| side.kind == Kind::Fact && side.stands_alone)
        && newer.event_at.is_none_or(is_later)
        && newer.claim.moves_on_from(&older.claim)
}

pub fn unrelated() -> Judgement {
    Judgement::sure(Relation::Unrelated, judges::RULES, "")
}

pub fn have_one_speaker(older: &Side, newer: &Side) -> bool {
    older.by_assistant || newer.by_assistant || older.speaker() == newer.speaker()
}
