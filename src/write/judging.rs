//! Asking the judge, once for each pair, and storing what it said.

use memory_core::Result;
use memory_core::chain::{Authority, Band, Contest, Judgement, Memory, Moment, Relation, Saying, Verdict, contest};
use memory_judge::{Nearness, Side, shortlist};
use uuid::Uuid;

use super::Writer;
use super::candidates::{self, Candidate};
use crate::model;
use crate::store::{self, StoredMemory};

const MOST_EXTENDED: usize = 3;

/// A saying and one of its candidates, in the order in which they were said.
struct Pair<'a> {
    candidate: &'a Candidate,
    /// False for a late arrival. A memory that was said both before and after it makes two pairs.
    saying_is_newer: bool,
}

/// The one place where a saying meets the judge. Returns what it says of each pair, of how the newer bears on the older.
fn judge(writer: &mut Writer, saying: &Saying, pairs: &[Pair]) -> Result<Vec<Option<Judgement>>> {
    let ours = writer.judge.saying(saying);
    let theirs: Vec<Side> =
        pairs.iter().map(|pair| writer.judge.memory(&pair.candidate.stored.memory.summary)).collect();
    let sides = |at: usize| if pairs[at].saying_is_newer { (&theirs[at], &ours) } else { (&ours, &theirs[at]) };
    let mut judgements: Vec<_> =
        (0..pairs.len()).map(sides).map(|(older, newer)| writer.judge.by_rules(older, newer)).collect();
    // It is current again if what ended it turns out never to have been said.
    let last_retired = (0..pairs.len()).filter(|&at| !pairs[at].candidate.is_neighbour);
    let last_retired = last_retired.max_by_key(|&at| pairs[at].candidate.stored.memory.first);
    let is_open =
        |at: usize| judgements[at].is_none() && (pairs[at].candidate.is_neighbour || Some(at) == last_retired);
    let open = (0..pairs.len()).filter(|&at| is_open(at)).map(|at| {
        let &Candidate { similarity, has_key, .. } = pairs[at].candidate;
        (at, sides(at).0, sides(at).1, Nearness { similarity, has_key })
    });
    let asked = shortlist(&open.collect::<Vec<_>>());
    let answers = model::compare_all(&writer.judge, &asked.iter().copied().map(sides).collect::<Vec<_>>())?;
    asked.into_iter().zip(answers).for_each(|(at, answer)| judgements[at] = Some(answer));
    Ok(judgements)
}

/// The verdicts on a saying that have any effect. They name it by its `memory`. It counts as said until `last`.
pub(super) fn rule(
    writer: &mut Writer,
    saying: &Saying,
    last: Moment,
    candidates: &[Candidate],
) -> Result<Vec<Verdict>> {
    let (own, since) = (saying.memory.unwrap_or_default(), saying.moment().at);
    let mut pairs = Vec::new();
    for candidate in candidates {
        let Memory { first, summary, .. } = &candidate.stored.memory;
        pairs.extend((*first < last).then_some(Pair { candidate, saying_is_newer: true }));
        let is_later = *first > saying.moment() || summary.last_said_at > since;
        pairs.extend(is_later.then_some(Pair { candidate, saying_is_newer: false }));
    }
    let judgements = if pairs.is_empty() { Vec::new() } else { judge(writer, saying, &pairs)? };

    let mut verdicts = Vec::new();
    for (Pair { candidate, saying_is_newer }, judgement) in pairs.into_iter().zip(judgements) {
        let Some(judgement) = judgement else { continue };
        let theirs = &candidate.stored.memory;
        let matters = match judgement.relation {
            Relation::Extends => theirs.retired.is_none(),
            _ if judgement.contests() => could_replace(writer, saying, theirs, saying_is_newer),
            _ => judgement.binds(),
        };
        if matters {
            let (older, newer) = if saying_is_newer { (theirs.id, own) } else { (own, theirs.id) };
            verdicts.push(Verdict { older, newer, since, judgement });
        }
    }
    Ok(verdicts)
}

/// Whether the newer of the two would retire the older, if the judge were sure.
fn could_replace(writer: &Writer, saying: &Saying, theirs: &Memory, saying_is_newer: bool) -> bool {
    let own = Authority::of_saying(saying, writer.settings());
    let other = Authority::of_summary(&theirs.summary, writer.settings());
    match saying_is_newer {
        true => {
            theirs.is_live_at(saying.moment()) && contest(other, own, saying.announces_change) == Contest::NewerWins
        }
        false => contest(own, other, false) == Contest::NewerWins,
    }
}

/// The other memory of each verdict that binds, or that contests, `own`.
pub(super) fn others(verdicts: &[Verdict], own: Uuid, keep: fn(&Judgement) -> bool) -> Vec<Uuid> {
    let kept = verdicts.iter().filter(|verdict| keep(&verdict.judgement));
    kept.map(|verdict| if verdict.newer == own { verdict.older } else { verdict.newer }).collect()
}

/// An extension is stored as a link, unless the two are bound as well.
pub fn record(writer: &Writer, verdicts: impl IntoIterator<Item = Verdict>) {
    let (extensions, others): (Vec<_>, Vec<_>) = verdicts
        .into_iter()
        .filter(|verdict| verdict.older != verdict.newer)
        .partition(|verdict| verdict.judgement.relation == Relation::Extends);
    for verdict in &others {
        store::verdicts::record(writer.db, writer.container, verdict, verdict.judgement.band == Band::Sure);
    }
    let mut linked: Vec<&Verdict> = others.iter().filter(|verdict| verdict.judgement.binds()).collect();
    let room = linked.len() + MOST_EXTENDED;
    for link in &extensions {
        let is_reverse = |other: &&Verdict| (other.older, other.newer) == (link.newer, link.older);
        if linked.len() < room && !linked.iter().any(is_reverse) {
            store::chains::link(writer.db, writer.container, link.newer, link.older, "extends");
            linked.push(link);
        }
    }
}

/// Stores a judgement that holds whichever of the two was said last. Returns from when their chains need a replay.
pub fn bind(writer: &Writer, one: &Memory, other: &Memory, judgement: &Judgement) -> Moment {
    let in_order = [(one, other), (other, one)]
        .into_iter()
        .filter(|(older, newer)| older.first < newer.first || older.first.at < newer.summary.last_said_at);
    let verdict = |(older, newer): (&Memory, &Memory)| Verdict {
        older: older.id,
        newer: newer.id,
        since: newer.first.at,
        judgement: judgement.clone(),
    };
    record(writer, in_order.map(verdict));
    one.first.max(other.first)
}

/// Judges a stored memory against the candidates that `admits` lets in. Returns the memories that it is now bound to.
pub fn judge_again(writer: &mut Writer, own: &Memory, admits: impl Fn(&StoredMemory) -> bool) -> Result<Vec<Uuid>> {
    let Some(saying) = store::chains::saying(writer.db, writer.container, own.first.seq) else { return Ok(Vec::new()) };
    let mut found = candidates::find(writer, &saying, None)?;
    found.candidates.retain(|candidate| admits(&candidate.stored));
    let last = own.first.max(Moment { at: own.summary.last_said_at, seq: 0 });
    let verdicts = rule(writer, &saying, last, &found.candidates)?;
    let mut bound = others(&verdicts, own.id, Judgement::binds);
    let tied = store::chains::memories(writer.db, writer.container, &found.tied);
    bound.extend(tied.iter().filter(|other| other.memory.id != own.id && admits(other)).map(|other| other.memory.id));
    record(writer, verdicts);
    Ok(bound)
}
