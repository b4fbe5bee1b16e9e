//! Taking sayings and memories out of their chains for good.

use std::collections::{HashMap, HashSet};

use memory_core::chain::Saying;
use memory_core::{Origin, Result};
use uuid::Uuid;

use super::chains::replay_each;
use super::derived::unmerge_around;
use super::save::unindex_memory;
use super::support::erase_inferences_from;
use super::tombstones::bury_withdrawn;
use super::{END, Writer};
use crate::pg::record;
use crate::store::{self, StoredMemory};

record! {
    /// `memory.erased`
    pub struct Erased {
        pub id: Option<Uuid>,
        pub kind: &'static str,
        pub content: Option<String>,
        pub count: i64,
    }
}

impl Erased {
    pub fn new(id: Uuid, kind: &'static str, count: usize) -> Erased {
        Erased { id: Some(id), kind, content: None, count: count as i64 }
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

/// Returns the memories that had no other source. The rest live on in the words of those.
pub fn remove_sayings(writer: &mut Writer, document: Uuid, gone: &mut Gone) -> Result<Vec<Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let said = || store::forget::said_in_document(db, container, document);
    // First, so that a relabelled merge holds the words of one source.
    unmerge_around(writer, &said().iter().map(|stored| stored.memory.id).collect::<Vec<_>>())?;
    let (mut sayings, touched) = (store::documents::sayings(db, container, document), said());
    // A patch of labels only borrowed the document's words, and can borrow another source's instead.
    sayings.retain(|saying| {
        saying.origin != Origin::Patched
            || store::erase::borrow_words(db, container, saying.seq, &saying.replaces, document) == 0
    });
    unsay(writer, &sayings, touched, gone)
}

/// Removes a memory with its only saying, which is about to be said again as a source of another.
pub fn dissolve(writer: &mut Writer, saying: &Saying, memory: StoredMemory) -> Result<()> {
    unsay(writer, std::slice::from_ref(saying), vec![memory], &mut Gone::default()).map(drop)
}

/// Takes `sayings` out of the memories that they `touched`.
pub fn unsay(
    writer: &mut Writer,
    sayings: &[Saying],
    touched: Vec<StoredMemory>,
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

    // What an erased memory replaced stays retired, and now leads to the next version that is left.
    let successors: HashMap<Uuid, Option<Uuid>> =
        orphans.iter().map(|o| (o.memory.id, o.memory.retired.as_ref().and_then(|retired| retired.by))).collect();
    let mut changed = Vec::new();
    for orphan in &orphans {
        let mut successor = Some(orphan.memory.id);
        while let Some(next) = successor.and_then(|id| successors.get(&id)) {
            successor = *next;
        }
        store::erase::seal(db, container, orphan.root, orphan.memory.id, successor);
    }
    delete_memories(writer, &orphans, gone)?;
    for orphan in &orphans {
        changed.extend(store::erase::any_in_chain(db, container, orphan.root).map(|id| (id, END)));
    }
    let removed: HashSet<i64> = sayings.iter().map(|saying| saying.seq).collect();
    for StoredMemory { memory, .. } in &survivors {
        changed.push((memory.id, if removed.contains(&memory.first.seq) { memory.first } else { END }));
    }
    replay_each(writer, changed)?;
    Ok(successors.into_keys().collect())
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
    memories.iter().for_each(|stored| unindex_memory(writer, stored));
    store::erase::memories(writer.db, writer.container, &ids);
    gone.ids.extend(ids);
    Ok(())
}
