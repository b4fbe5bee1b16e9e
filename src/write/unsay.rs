//! Taking sayings and memories out of their chains for good.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use memory_core::chain::{Memory, Moment, Saying};
use memory_core::{Origin, Result};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Writer;
use super::chains::replay_each;
use super::derived::unmerge_around;
use super::hiding::follow_sources;
use super::mentions::submerge;
use super::save::unindex_memory;
use super::support::erase_inferences_from;
use super::tombstones::bury_withdrawn;
use crate::pg::record;
use crate::store::{self, StoredMemory};

pub struct Erased {
    pub id: Option<Uuid>,
    pub kind: &'static str,
    pub content: Option<String>,
    pub count: i64,
}

record! {
    /// `memory.erased`
    #[derive(Deserialize, Serialize)]
    pub struct ErasedRow { id: Option<Uuid>, kind: String, content: Option<String>, count: i64, container: String }
}

impl Erased {
    pub fn new(id: Uuid, kind: &'static str, count: usize) -> Erased {
        Erased { id: Some(id), kind, content: None, count: count as i64 }
    }

    pub fn rows(container: &str, report: Vec<Erased>) -> Vec<ErasedRow> {
        let row = |Erased { id, kind, content, count }| ErasedRow {
            id,
            kind: kind.into(),
            content,
            count,
            container: container.into(),
        };
        report.into_iter().map(row).collect()
    }
}

/// What an erasure has removed so far.
#[derive(Default)]
pub struct Gone {
    pub leaves_tombstones: bool,
    pub ids: Vec<Uuid>,
    pub terms: HashSet<String>,
}

impl Gone {
    pub fn add_words(&mut self, text: &str) {
        // Extraction writes this word into memories; it is nobody's secret.
        self.terms.extend(memory_search::terms(text).into_iter().filter(|term| term != "user"));
    }
}

/// What becomes of the memories that a removed one had retired.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    /// They come back, as if it had never been said.
    Source,
    /// They stay retired: that it is to be erased does not make them true.
    Statement,
}

/// Returns the memories that had no other source. The rest live on in the words of those.
pub fn remove_sayings(
    writer: &mut Writer,
    document: Uuid,
    is_removed: impl Fn(&Saying) -> bool,
    removal: Removal,
    gone: &mut Gone,
) -> Result<Vec<Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let said = || Vec::from_iter(store::documents::sayings(db, container, document).into_iter().filter(&is_removed));
    let memories = |sayings: &[Saying]| Vec::from_iter(sayings.iter().filter_map(|saying| saying.memory));
    // First, so that a relabelled merge holds the words of one source.
    unmerge_around(writer, &memories(&said()))?;
    let mut sayings = said();
    let ids = memories(&sayings);
    let touched = store::chains::memories(db, container, &ids);
    // A patch of labels only borrowed the document's words, and can borrow another source's instead.
    sayings.retain(|saying| {
        saying.origin != Origin::Patched
            || store::erase::borrow_words(db, container, saying.seq, &saying.replaces, document) == 0
    });
    let orphans = unsay(writer, &sayings, touched, removal, gone)?;
    follow_sources(writer, &ids);
    Ok(orphans)
}

/// Removes a memory with its only saying, which is about to be said again as a source of another.
pub fn dissolve(writer: &mut Writer, saying: &Saying, memory: StoredMemory) -> Result<()> {
    unsay(writer, std::slice::from_ref(saying), vec![memory], Removal::Source, &mut Gone::default()).map(drop)
}

/// Takes `sayings` out of the memories that they `touched`.
pub fn unsay(
    writer: &mut Writer,
    sayings: &[Saying],
    touched: Vec<StoredMemory>,
    removal: Removal,
    gone: &mut Gone,
) -> Result<Vec<Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let ids: Vec<Uuid> = touched.iter().map(|stored| stored.memory.id).collect();
    // A merged memory quotes its originals.
    let touched = if unmerge_around(writer, &ids)? {
        ids.iter().filter_map(|id| store::chains::memory(writer.db, writer.container, *id)).collect()
    } else {
        touched
    };
    delete_sayings(writer, sayings, gone);

    let still_said: HashSet<Uuid> = store::erase::still_said(db, container, &ids).into_iter().collect();
    let (survivors, orphans): (Vec<_>, Vec<_>) =
        touched.into_iter().partition(|stored| still_said.contains(&stored.memory.id));

    let mut earliest: HashMap<Option<Uuid>, Moment> = HashMap::new();
    for saying in sayings {
        earliest.entry(saying.memory).and_modify(|at| *at = saying.moment().min(*at)).or_insert(saying.moment());
    }
    let from = |memory: &Memory| earliest.get(&Some(memory.id)).copied().unwrap_or(Moment::END);
    let mut changed: Vec<(Uuid, Moment)> =
        survivors.iter().map(|stored| (stored.memory.id, from(&stored.memory))).collect();

    changed.extend(speaking_again(
        writer,
        &store::documents::wholly_withdrawn(db, container, &Vec::from_iter(still_said)),
    ));

    let gaps = Gaps::around(writer, &orphans);
    for (version, successor) in gaps.leading_in() {
        if removal == Removal::Statement || version.retired.as_ref().is_some_and(|retired| retired.is_sealed) {
            store::erase::seal(db, container, version.id, successor.map(|successor| successor.id));
        }
    }
    if removal == Removal::Source {
        gaps.bridge(writer);
    }
    let left: HashMap<Uuid, Uuid> = gaps.rest.values().map(|stored| (stored.root, stored.memory.id)).collect();
    for orphan in &orphans {
        let from = if removal == Removal::Source { orphan.memory.first } else { Moment::END };
        changed.extend(left.get(&orphan.root).map(|member| (*member, from)));
    }
    delete_memories(writer, &orphans, gone)?;
    replay_each(writer, changed)?;
    Ok(orphans.iter().map(|orphan| orphan.memory.id).collect())
}

/// A withdrawn saying is passed over while its memory has others. These have none left, so each counts again.
pub(super) fn speaking_again(writer: &Writer, wholly_withdrawn: &[StoredMemory]) -> Vec<(Uuid, Moment)> {
    let ids: Vec<Uuid> = wholly_withdrawn.iter().map(|stored| stored.memory.id).collect();
    let sayings = store::chains::sayings_of(writer.db, writer.container, &ids);
    sayings.iter().filter_map(|saying| Some((saying.memory?, saying.moment()))).collect()
}

/// Chains from which some versions are being taken out.
pub(super) struct Gaps {
    rest: BTreeMap<Uuid, StoredMemory>,
    /// For each that goes, the next version that stays.
    successors: HashMap<Uuid, Option<Uuid>>,
}

impl Gaps {
    pub fn around(writer: &Writer, going: &[StoredMemory]) -> Gaps {
        let mut successors: HashMap<_, _> =
            going.iter().map(|gone| (gone.memory.id, gone.place().replaced_by)).collect();
        let mut latest_first: Vec<&Memory> = going.iter().map(|gone| &gone.memory).collect();
        latest_first.sort_by_key(|memory| std::cmp::Reverse(memory.first));
        for Memory { id, .. } in latest_first {
            while let Some(&further) = successors[id].filter(|next| next != id).and_then(|next| successors.get(&next)) {
                successors.insert(*id, further);
            }
        }
        let roots: BTreeSet<Uuid> = going.iter().map(|gone| gone.root).collect();
        let chains = store::erase::chains(writer.db, writer.container, &Vec::from_iter(roots));
        let rest =
            chains.into_iter().map(|stored| (stored.memory.id, stored)).filter(|(id, _)| !successors.contains_key(id));
        Gaps { rest: rest.collect(), successors }
    }

    /// The versions that one of those had retired or overruled, each with the next version that stays.
    fn leading_in(&self) -> impl Iterator<Item = (&Memory, Option<&Memory>)> {
        self.rest.values().filter_map(|stored| {
            let successor = self.successors.get(&stored.place().replaced_by?)?;
            Some((&stored.memory, successor.and_then(|id| self.rest.get(&id)).map(|successor| &successor.memory)))
        })
    }

    /// A version is often judged only against the one before it. So what replaced a version that goes, or lost to it,
    /// is taken to conflict with what that had replaced.
    pub fn bridge(&self, writer: &Writer) {
        let mut leading_in: Vec<_> = self.leading_in().collect();
        let gap = |(version, successor): &(&Memory, Option<&Memory>)| {
            (self.rest[&version.id].root, successor.map(|it| it.id))
        };
        leading_in.sort_by_key(|lead| (gap(lead), lead.0.first));
        for group in leading_in.chunk_by(|a, b| gap(a) == gap(b)) {
            let mut next_loser = None;
            for &(version, successor) in group.iter().rev() {
                for other in next_loser.into_iter().chain(successor) {
                    let (older, newer) = if version.first < other.first { (version, other) } else { (other, version) };
                    store::verdicts::bridge(writer.db, writer.container, older.id, newer.id, newer.first.at);
                }
                next_loser = version.lost_to().map(|_| version).or(next_loser);
            }
        }
    }
}

pub fn delete_sayings(writer: &Writer, sayings: &[Saying], gone: &mut Gone) {
    sayings.iter().for_each(|saying| gone.add_words(&saying.content));
    let seqs: Vec<i64> = sayings.iter().map(|saying| saying.seq).collect();
    if gone.leaves_tombstones {
        bury_withdrawn(writer, &seqs);
    }
    store::erase::sayings(writer.db, writer.container, &seqs);
}

pub fn delete_memories(writer: &mut Writer, memories: &[StoredMemory], gone: &mut Gone) -> Result<()> {
    let ids: Vec<Uuid> = memories.iter().map(|stored| stored.memory.id).collect();
    erase_inferences_from(writer, &ids)?;
    // All at once, since each search for a name that is still in use passes the mentions deleted so far.
    submerge(writer, &ids);
    memories.iter().for_each(|stored| unindex_memory(writer, stored));
    store::erase::memories(writer.db, writer.container, &ids);
    gone.ids.extend(ids);
    Ok(())
}
