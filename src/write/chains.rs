//! Placing sayings in version chains, and bringing chains up to date.

use std::collections::{BTreeMap, HashMap};

use memory_core::chain::{self, Change, Judgement, Moment, Relation, Replayed, Saying, Verdict};
use memory_core::{Origin, Result, Task};
use uuid::Uuid;

use super::Writer;
use super::candidates::{self, Found};
use super::derived::{merge_repeated_by, unmerge_around};
use super::index::Encoding;
use super::judging::{others, record, rule};
use super::save::{Indexing, save, share_verdicts};
use crate::jobs::schedule;
use crate::pg;
use crate::store::{self, StoredChains};

const CLOCK_SKEW: chrono::TimeDelta = chrono::TimeDelta::days(1);

/// Stores a saying and returns the memory that it became or joined.
pub fn say(writer: &mut Writer, saying: Saying) -> Result<Uuid> {
    say_encoded(writer, saying, None)
}

/// `encoding` saves embedding it.
pub(super) fn say_encoded(writer: &mut Writer, saying: Saying, encoding: Option<Encoding>) -> Result<Uuid> {
    pg::poll();
    let (saying, own) = numbered(writer, saying);
    let mut found = candidates::find(writer, &saying, encoding)?;
    if backdate_mistyped(writer, &saying, &found)? {
        found = candidates::find(writer, &saying, found.encoding)?;
    }
    let Found { candidates, tied, encoding } = found;
    let verdicts = rule(writer, &saying, saying.moment(), &candidates)?;
    let is_unsure = verdicts.iter().any(|verdict| verdict.judgement.contests());
    let id = place(writer, &saying, verdicts, tied, Indexing { encoding, chunk: None })?;

    // A key or a patch settles a saying's place.
    let is_open = matches!(saying.origin, Origin::Extracted | Origin::Llm | Origin::Added) && saying.key.is_none();
    if is_open && (id == own || is_unsure) && writer.settings().endpoint_for(Task::Judge).is_some() {
        schedule::judging(writer.db, writer.container, id, saying.document);
    }
    Ok(id)
}

/// What claims to be said in the future would overrule all that is said until then. So once something on the same
/// subject is said in the present, it counts from its arrival. Returns whether any does now.
fn backdate_mistyped(writer: &mut Writer, saying: &Saying, found: &Found) -> Result<bool> {
    let (db, container, horizon) = (writer.db, writer.container, pg::now() + CLOCK_SKEW);
    let candidates = found.candidates.iter().map(|candidate| &candidate.stored.memory);
    let suspects = candidates.filter(|memory| memory.summary.last_said_at > horizon).map(|memory| memory.id);
    let suspects: Vec<Uuid> = suspects.chain(found.tied.iter().copied()).collect();
    if suspects.is_empty() || saying.said_at > horizon {
        return Ok(false);
    }
    let moved = store::chains::backdate(db, container, &suspects, saying.said_at, horizon);
    moved.iter().for_each(|(memory, at, _)| store::verdicts::backdate(db, container, *memory, *at));
    replay_each(writer, moved.iter().map(|&(memory, at, seq)| (memory, Moment { at, seq })))?;
    Ok(!moved.is_empty())
}

/// Stores a saying of which these judgements hold, whether it was said before those memories or after.
pub fn say_judged(writer: &mut Writer, saying: Saying, judged: &[(Uuid, Judgement)]) -> Result<Uuid> {
    let (saying, own) = numbered(writer, saying);
    let since = saying.moment().at;
    let both_ways = |(other, judgement): &(Uuid, Judgement)| {
        [(*other, own), (own, *other)].map(|(older, newer)| Verdict {
            older,
            newer,
            since,
            judgement: judgement.clone(),
        })
    };
    place(writer, &saying, judged.iter().flat_map(both_ways).collect(), Vec::new(), Indexing::default())
}

/// Stores a saying that no judge sees, as the next version of those that it `replaces`. It is indexed with `chunk`.
pub fn derive(writer: &mut Writer, saying: Saying, chunk: Option<u32>) -> Result<Uuid> {
    let (saying, _) = numbered(writer, saying);
    let change = Change::Arrival { saying: &saying, verdicts: &[], related: &saying.replaces };
    Ok(home_of(&saying, &apply(writer, &change, Indexing { encoding: None, chunk })?))
}

/// With its place in the order of arrival, and an id for a version of its own.
fn numbered(writer: &mut Writer, saying: Saying) -> (Saying, Uuid) {
    let own = store::new_id();
    (Saying { seq: writer.next_seq(), memory: Some(own), ..saying }, own)
}

fn place(writer: &mut Writer, saying: &Saying, verdicts: Vec<Verdict>, tied: Vec<Uuid>, own: Indexing) -> Result<Uuid> {
    let (db, container, provisional) = (writer.db, writer.container, saying.memory.unwrap_or_default());
    let related = [tied, saying.replaces.clone(), others(&verdicts, provisional, Judgement::binds)].concat();
    let disturbed = [related.clone(), others(&verdicts, provisional, Judgement::contests)].concat();
    let only_repeats = verdicts.iter().all(|verdict| verdict.judgement.relation != Relation::Updates);
    // A merged memory stands only for as long as its originals do not change.
    let has_merges = !disturbed.is_empty() && !store::derived::mergers_after(db, container, &disturbed).is_empty();
    let merged = (has_merges && only_repeats).then(|| merge_repeated_by(writer, saying, &related)).flatten();
    if has_merges && merged.is_none() {
        unmerge_around(writer, &disturbed)?;
    }
    let replayed = apply(writer, &Change::Arrival { saying, verdicts: &verdicts, related: &related }, own)?;
    let home = home_of(saying, &replayed);

    if home != provisional {
        store::verdicts::lift_contests_of(db, container, home, saying.moment().at);
    }
    let placed = |id: Uuid| if id == provisional { home } else { id };
    record(writer, verdicts.into_iter().map(|it| Verdict { older: placed(it.older), newer: placed(it.newer), ..it }));
    // It may have split a memory that these verdicts name.
    share_verdicts(writer, &replayed);
    let Some(merged) = merged.filter(|_| home != provisional) else { return Ok(home) };
    store::derived::add_source(db, container, merged);
    writer.changes.touch(merged);
    Ok(merged)
}

fn home_of(saying: &Saying, replayed: &Replayed) -> Uuid {
    replayed.sayings.iter().find(|(said, _)| said.seq == saying.seq).expect("a new saying is played").1
}

fn apply(writer: &mut Writer, change: &Change, own: Indexing) -> Result<Replayed> {
    let mut chains = StoredChains::new(writer.db, writer.container);
    let replayed = chain::replay(&mut chains, change, writer.settings(), pg::now(), &mut store::new_id);
    save(writer, change, &chains.read, &replayed, own)?;
    Ok(replayed)
}

/// Replays the chains of `members` from `from`, and stores what changed. Returns the memories that took part.
pub fn replay(writer: &mut Writer, members: &[Uuid], from: Moment) -> Result<Vec<Uuid>> {
    unmerge_around(writer, members)?;
    replay_as_stored(writer, members, from)
}

/// The same, leaving merged memories whole.
pub(super) fn replay_as_stored(writer: &mut Writer, members: &[Uuid], from: Moment) -> Result<Vec<Uuid>> {
    let replayed = apply(writer, &Change::Revision { members, from }, Indexing::default())?;
    Ok(replayed.memories.iter().map(|memory| memory.id).collect())
}

/// Replays each of their chains once, from its earliest change.
pub fn replay_each(writer: &mut Writer, changed: impl IntoIterator<Item = (Uuid, Moment)>) -> Result<()> {
    let (ids, moments): (Vec<Uuid>, Vec<Moment>) = changed.into_iter().unzip();
    let stored = if ids.is_empty() { Vec::new() } else { store::chains::memories(writer.db, writer.container, &ids) };
    let roots: HashMap<Uuid, Uuid> = stored.iter().map(|stored| (stored.memory.id, stored.root)).collect();
    let mut chains: BTreeMap<Uuid, (Vec<Uuid>, Moment)> = BTreeMap::new();
    for (root, id, moment) in ids.into_iter().zip(moments).filter_map(|(id, at)| Some((*roots.get(&id)?, id, at))) {
        let (members, from) = chains.entry(root).or_insert((Vec::new(), moment));
        members.push(id);
        *from = moment.min(*from);
    }
    chains.into_values().try_for_each(|(members, from)| replay(writer, &members, from).map(drop))
}

/// Replays each group together from its moment, unless an earlier group's replay took in all of it.
pub fn replay_groups(writer: &mut Writer, mut groups: Vec<(Moment, Vec<Uuid>)>) -> Result<()> {
    groups.sort();
    let mut last_replay: HashMap<Uuid, usize> = HashMap::new();
    for (number, (from, members)) in groups.iter().enumerate() {
        let first = last_replay.get(&members[0]);
        if first.is_none() || members.iter().any(|member| last_replay.get(member) != first) {
            last_replay.extend(replay(writer, members, *from)?.into_iter().map(|id| (id, number)));
        }
    }
    Ok(())
}
