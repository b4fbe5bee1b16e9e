//! A hidden memory that matches still says what the query is about. The store may put a row in its place: the version
//! that replaced it, which often shares no word with the question, or for a question about the past the memory itself.

use std::ops::Range;

use crate::calibrate::confidence;
use crate::plan::Pick;
use crate::pool::{Pool, Visibility};
use crate::rank::passage_score;
use crate::{ItemKind, Row, Store, text};

const MOST: usize = 6;
const LEAST_CONFIDENCE: f32 = 0.25;
/// Points by which a successor falls behind the match that it inherits.
const INHERITED: f32 = 0.5;

/// `picks` are the best `wanted`, and stay sorted.
pub(crate) fn add(pool: &mut Pool, store: &mut dyn Store, picks: &mut Vec<Pick>, wanted: usize) {
    let least = picks.get(wanted - 1).map_or(f32::MIN, |last| last.score);
    let mut hidden: Vec<(usize, f32)> = pool.groups.iter().flat_map(|group| hidden_in(pool, group.clone())).collect();
    hidden.retain(|&(number, score)| {
        let candidate = &mut pool.candidates[number];
        candidate.evidence = candidate.unmasked.0;
        score > least && confidence(pool.ranking, candidate) >= LEAST_CONFIDENCE
    });
    hidden.sort_by(|left, right| right.1.total_cmp(&left.1));
    for (number, score) in hidden.into_iter().take(MOST) {
        let Some(row) = store.stand_in(pool.item(number).ord) else { continue };
        let successor = row.facts.first().copied();
        let score = score - if successor.is_some() { INHERITED } else { 0.0 };
        picks.retain(|pick| !is_outdated_reply(pool, pick, &row));
        if only_ends_it(pool, &row) {
            continue;
        }
        let says_it = |pick: &&mut Pick, ord: u32| {
            pool.item(pick.shown).ord == ord
                || pool.candidates[pick.shown].row().is_some_and(|shown| shown.facts.contains(&ord))
        };
        match picks.iter_mut().find(|pick| successor.is_some_and(|ord| says_it(pick, ord))) {
            Some(pick) if pick.score < score => (pick.scored, pick.score) = (number, score),
            Some(_) => {}
            None => {
                pool.candidates[number].visibility = Visibility::Visible(row);
                picks.push(Pick { shown: number, scored: number, score, reranked: None, promoted: 0.0 });
            }
        }
    }
    picks.sort_by(|left, right| right.score.total_cmp(&left.score));
}

/// The group's memories that are known to be hidden, each with the score that it would have had.
fn hidden_in(pool: &Pool, group: Range<usize>) -> Vec<(usize, f32)> {
    let (leader, score) = (&pool.candidates[group.start], |number: usize| pool.candidates[number].unmasked.1);
    let is_hidden = |&number: &usize| {
        let is_masked =
            || number != group.start && leader.row().is_some_and(|row| !row.facts.contains(&pool.item(number).ord));
        pool.item(number).kind() == ItemKind::Memory && (pool.candidates[number].is_hidden() || is_masked())
    };
    let best = (group.start + 1..group.end).max_by(|&left, &right| score(left).total_cmp(&score(right)));
    let with_passage = |number: usize| match Some(number) == best {
        true => passage_score(score(group.start), score(number), group.len() - 1),
        false => score(number),
    };
    group.clone().filter(is_hidden).map(|number| (number, with_passage(number))).collect()
}

/// Whether the pick is an assistant's turn from before the change that repeats the value which the change ended.
fn is_outdated_reply(pool: &Pool, pick: &Pick, successor: &Row) -> bool {
    let is_earlier_reply = |row: &&Row| pool.item(pick.shown).is_assistant() && row.said_at < successor.said_at;
    let Some(reply) = pool.candidates[pick.shown].row().filter(is_earlier_reply) else { return false };
    let (kept, said) = (text::terms(&successor.text), text::terms(&reply.text));
    successor.hidden.iter().any(|old| {
        let mut ended = text::words(old);
        ended.retain(|word| word.span.start > 0 && word.term().is_some_and(|term| !kept.contains(&term)));
        let is_value = |word: &text::Word| {
            ended.len() == 1 || old[word.span.clone()].starts_with(|c: char| c.is_uppercase() || c.is_numeric())
        };
        ended.iter().filter(|word| is_value(word)).filter_map(text::Word::term).any(|value| said.contains(&value))
    })
}

/// Whether the successor repeats a value that the query does not name, as "she's over red" does. What holds instead is
/// then said elsewhere.
fn only_ends_it(pool: &Pool, successor: &Row) -> bool {
    let (asked, said) = (text::terms(pool.query.text), text::terms(&successor.text));
    let value = successor.hidden.first().and_then(|old| text::terms(old).pop());
    value.is_some_and(|value| said.contains(&value) && !asked.contains(&value))
}
