//! From candidates to rows: a fact and the passage it came from take one row.

use std::collections::HashSet;
use std::ops::Range;

use crate::index::{Item, NONE, Place};
use crate::pool::{Pool, Visibility};
use crate::rank::passage_score;
use crate::{ItemKind, Mode};

/// A second fact of a passage answers too if it matches this well, against 1 for the first.
const ANSWERS_TOO: f32 = 0.85;
/// Several answering facts take a row each if their passage has no more terms than this; else the chunk holds them all.
const SHORT_PASSAGE: u16 = 10;
/// Points by which a fact that does not answer falls behind the one that stands for its passage.
const BYSTANDER_PENALTY: f32 = 8.0;

/// A row of the result.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    /// The candidate that is returned.
    pub shown: usize,
    /// The candidate whose evidence it has: itself, or the better one of its passage.
    pub scored: usize,
    pub score: f32,
    /// The points of `score` that came from the reranker's reading of it, and of the rows around it.
    pub reranked: Option<[f32; 2]>,
    /// The points of `score` that it was given to stand above an older answer.
    pub promoted: f32,
}

/// The rows, best first, that would be returned if every candidate not yet asked for were visible.
pub(crate) fn plan(pool: &Pool) -> Vec<Pick> {
    let mut picks = Vec::with_capacity(pool.groups.len());
    for group in &pool.groups {
        pick_group(pool, group.clone(), &mut picks);
    }
    let ord = |pick: &Pick| pool.item(pick.shown).ord;
    picks.sort_unstable_by(|left, right| right.score.total_cmp(&left.score).then_with(|| ord(right).cmp(&ord(left))));
    if pool.query.mode == Mode::Hybrid {
        drop_repeats(pool, &mut picks);
    }
    picks
}

fn pick_group(pool: &Pool, group: Range<usize>, picks: &mut Vec<Pick>) {
    let own = |number: usize| Pick {
        shown: number,
        scored: number,
        score: pool.candidates[number].score,
        reranked: None,
        promoted: 0.0,
    };
    let (leader, chunk) = (group.start, &pool.candidates[group.start]);
    let may_be_visible = |&fact: &usize| match pool.candidates[fact].visibility {
        Visibility::Unknown => chunk.row().is_none_or(|row| row.facts.contains(&pool.item(fact).ord)),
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
        first.score = passage_score(chunk.score, fact.score, group.len() - 1);
        // Until it is read, a chunk with a retired fact may owe its score to words that are masked.
        let doubtful = chunk.row().is_none() && facts().count() < group.len() - 1 && first.scored == leader;
        let answering: Vec<u32> = facts().filter(answers).map(|other| pool.candidates[other].position).collect();
        let all_terms = facts().map(|other| u32::from(pool.item(other).length)).sum::<u32>();
        let least_cosine =
            if all_terms >= pool.item(leader).length.into() { 0.65 } else { 1.0 } * chunk.evidence.cosine - 0.1;
        let stand_for_it = (answering.len() == 1 || pool.item(leader).length <= SHORT_PASSAGE)
            && fact.evidence.cosine >= least_cosine
            && hold_the_match(pool, &answering, leader);
        if doubtful || !stand_for_it {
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

/// Whether the facts at these positions have every telling word of the query that the chunk shows.
fn hold_the_match(pool: &Pool, facts: &[u32], chunk: usize) -> bool {
    let chunk = &pool.candidates[chunk];
    pool.ranking.telling_concepts().all(|(concept, postings)| {
        !postings.holds_exactly(chunk.position)
            || chunk.masked.contains(&concept.hash)
            || facts.iter().any(|&fact| postings.holds(fact))
    })
}

/// A memory and the chunks that only say it again take one row: the memory, in the best of their places.
fn drop_repeats(pool: &Pool, picks: &mut Vec<Pick>) {
    if !picks.iter().any(|pick| pool.candidates[pick.shown].row().is_some_and(|row| !row.facts.is_empty())) {
        return;
    }
    let index = pool.ranking.index;
    let mut told: HashSet<u32> = HashSet::new();
    picks.retain_mut(|pick| {
        let candidate = &pool.candidates[pick.shown];
        let item = &index[candidate.position];
        if item.kind() != ItemKind::Chunk {
            return told.insert(candidate.position);
        }
        let facts: Vec<u32> =
            candidate.row().iter().flat_map(|row| &row.facts).filter_map(|&ord| index.position(ord)).collect();
        let said_before = facts.iter().all(|&fact| index.place(fact).passage != candidate.position)
            && says_no_more(item, facts.iter().map(|&fact| &index[fact]));
        if !said_before {
            // A chunk that was indexed again, after an edit, is no longer grouped with its own memories.
            let Place { document, turn, .. } = *index.place(candidate.position);
            let is_own = |fact: &Place| (fact.passage, fact.document, fact.turn) == (NONE, document, turn);
            let own: Vec<u32> = facts.into_iter().filter(|&fact| is_own(index.place(fact))).collect();
            let known: Vec<u32> = own.iter().copied().filter(|fact| told.contains(fact)).collect();
            let adds_something = known.is_empty() || !hold_the_match(pool, &known, pick.shown);
            told.extend(own.into_iter().filter(|_| adds_something));
            return adds_something;
        }
        if !hold_the_match(pool, &facts, pick.shown) {
            return true;
        }
        if let [fact] = facts[..]
            && let Some(memory) = pool.find(index[fact].ord).filter(|&memory| !pool.candidates[memory].is_hidden())
        {
            pick.shown = memory;
        }
        let told_before = told.len();
        told.extend(facts);
        told.len() > told_before
    });
}

fn says_no_more<'a>(chunk: &Item, facts: impl Iterator<Item = &'a Item>) -> bool {
    facts
        .map(|fact| u32::from(fact.length))
        .reduce(u32::saturating_add)
        .is_some_and(|terms| terms >= chunk.length.into())
}
