//! Permanent removal. Afterwards the words are in no table.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use memory_core::chain::{Saying, Span};
use memory_core::document::{ERASED, Message};
use memory_core::visibility::{Cut, ForgottenSpan};
use memory_core::{Code, Error, Origin, Result};
use uuid::Uuid;

use super::chains::END;
use super::documents::Document;
use super::{Target, Writer};
use crate::pg::{self, Query, record};
use crate::queries::{chains, documents, erase as sql, forget};
use crate::stored::{self, StoredMemory};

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
    fn new(id: Uuid, kind: &'static str, count: usize) -> Erased {
        Erased { id: Some(id), kind, content: None, count: count as i64 }
    }
}

/// What one erasure is to remove.
#[derive(Default)]
pub struct Erasure {
    /// Each goes with its whole chain, and with its words in every source.
    pub memories: Vec<Uuid>,
    /// Each goes alone, with its words in every source; the rest of its chain stays.
    pub versions: Vec<Uuid>,
    /// More words to take out, by the ordinal of their chunk.
    pub words: BTreeMap<u32, Vec<Range<usize>>>,
    pub documents: Vec<Document>,
    /// Leaves no tombstones, so the same text can be sent again.
    pub allow_resend: bool,
}

/// Each table that holds something of a container's. Its own row goes last.
static CONTAINER_TABLES: [&Query; 17] = [
    &sql::ALL_DOCUMENTS,
    &sql::ALL_MESSAGES,
    &sql::ALL_CHUNKS,
    &sql::ALL_SAYINGS,
    &sql::ALL_MEMORIES,
    &sql::ALL_PAST_STATES,
    &sql::ALL_CLAIM_KEYS,
    &sql::ALL_LINKS,
    &sql::ALL_VECTORS,
    &sql::ALL_SEGMENTS,
    &sql::ALL_TOMBSTONES,
    &sql::ALL_EVENTS,
    &sql::ALL_RECALLS,
    &sql::ALL_USES,
    &crate::queries::jobs::ERASE_ALL,
    &crate::queries::names::ERASE_ALL,
    &sql::CONTAINER,
];

impl Writer<'_> {
    pub fn erase_target(&mut self, target: Target, allow_resend: bool) -> Result<Vec<Erased>> {
        let mut erasure = Erasure { allow_resend, ..Erasure::default() };
        match target {
            Target::Memory(stored) => erasure.memories.push(stored.memory.id),
            Target::Document(document) => erasure.documents.push(document),
            Target::Edge(id, _) => return self.erase_edge(&id),
            Target::Chunk(chunk) => {
                let said = self.db.all(&forget::SAID_IN_CHUNK, &[&self.container, &chunk.ord], stored::memory);
                erasure.memories.extend(said.iter().map(|stored| stored.memory.id));
                erasure.words.entry(chunk.ord).or_default().push(0..chunk.content.len());
            }
        }
        self.erase(erasure)
    }

    pub fn erase(&mut self, mut erasure: Erasure) -> Result<Vec<Erased>> {
        let (db, container) = (self.db, self.container);
        let mut report = Vec::new();
        let mut gone = Gone { leaves_tombstones: !erasure.allow_resend, ..Gone::default() };

        let roots: Vec<Uuid> = db.column(&chains::ROOTS, &[&container, &erasure.memories]);
        let versions = db.all(&sql::CHAINS, &[&container, &roots], stored::memory);
        let ids: Vec<Uuid> = versions.iter().map(|stored| stored.memory.id).collect();
        let sayings = db.all(&chains::SAYINGS_OF, &[&container, &ids], stored::saying);
        let repeats = self.unread_repeats(&sayings);
        for Span { chunk, bytes } in sayings.iter().filter_map(|saying| saying.span.clone()).chain(repeats) {
            erasure.words.entry(chunk).or_default().push(bytes);
        }
        self.delete_sayings(&sayings, &mut gone);
        self.delete_memories(&versions, &mut gone)?;
        report.extend(versions.iter().map(|stored| Erased::new(stored.memory.id, "memory", 1)));

        erasure.versions.extend(self.originals(&erasure.versions));
        erasure.versions.sort();
        erasure.versions.dedup();
        let sayings = db.all(&chains::SAYINGS_OF, &[&container, &erasure.versions], stored::saying);
        for Span { chunk, bytes } in sayings.iter().filter_map(|saying| saying.span.clone()) {
            erasure.words.entry(chunk).or_default().push(bytes);
        }
        let versions = erasure.versions.iter().filter_map(|id| self.memory(*id)).collect();
        report.extend(self.unsay(&sayings, versions, &mut gone)?.into_iter().map(|id| Erased::new(id, "memory", 1)));

        for (ord, spans) in erasure.words {
            report.extend(self.redact(ord, spans, &mut gone)?);
        }
        for document in &erasure.documents {
            let memories = self.remove_sayings(document.id, &mut gone)?;
            let chunks = self.delete_document(document, &mut gone);
            report.push(Erased::new(document.id, "document", 1 + chunks));
            report.extend(memories.into_iter().map(|id| Erased::new(id, "memory", 1)));
        }

        self.scrub_logs(&gone);
        db.run(&crate::queries::jobs::ERASE_ABOUT, &[&container, &gone.ids]);
        let ids: Vec<Uuid> = report.iter().filter_map(|erased| erased.id).collect();
        if !ids.is_empty() {
            self.log("erased", &format!("A caller erased {} item(s).", ids.len()), None, &ids);
        }
        Ok(report)
    }

    pub fn erase_container(&mut self) -> Result<Vec<Erased>> {
        let counts =
            |row: &pg::Row| (row.get(c"memories"), row.get(c"documents"), row.get(c"chunks"), row.get(c"is_new"));
        let (memories, documents, chunks, is_new) =
            self.db.first(&sql::CONTENTS, &[&self.container], counts).unwrap_or_default();
        if is_new && memories + documents == 0 {
            let message = format!("there is no container \"{}\"", self.container);
            return Err(Error::new(Code::NotFound, message, "The view memory.containers lists them."));
        }
        for table in CONTAINER_TABLES {
            self.db.run(table, &[&self.container]);
        }
        self.db.run(&crate::queries::settings::DROP_OWN, &[&self.container]);
        let counts = [("container", 1), ("document", documents), ("chunk", chunks), ("memory", memories)];
        Ok(counts.into_iter().map(|(kind, count)| Erased { id: None, kind, content: None, count }).collect())
    }

    /// Returns the memories that had no other source. The rest live on in the words of those.
    fn remove_sayings(&mut self, document: Uuid, gone: &mut Gone) -> Result<Vec<Uuid>> {
        let (db, container) = (self.db, self.container);
        let said = || db.all(&forget::SAID_IN_DOCUMENT, &[&container, &document], stored::memory);
        // First, so that a relabelled merge holds the words of one source.
        self.unmerge_around(&said().iter().map(|stored| stored.memory.id).collect::<Vec<_>>())?;
        let (mut sayings, touched) = (db.all(&documents::SAYINGS, &[&container, &document], stored::saying), said());
        // A patch of labels only borrowed the document's words, and can borrow another source's instead.
        sayings.retain(|saying| {
            saying.origin != Origin::Patched
                || db.run(&sql::BORROW_WORDS, &[&container, &saying.seq, &saying.replaces, &document]) == 0
        });
        self.unsay(&sayings, touched, gone)
    }

    /// Removes a memory with its only saying, which is about to be said again as a source of another.
    pub(super) fn dissolve(&mut self, saying: &Saying, memory: StoredMemory) -> Result<()> {
        self.unsay(std::slice::from_ref(saying), vec![memory], &mut Gone::default()).map(drop)
    }

    /// Takes `sayings` out of the memories that they `touched`.
    fn unsay(&mut self, sayings: &[Saying], touched: Vec<StoredMemory>, gone: &mut Gone) -> Result<Vec<Uuid>> {
        let (db, container) = (self.db, self.container);
        let ids: Vec<Uuid> = touched.iter().map(|stored| stored.memory.id).collect();
        // A merged memory quotes its originals.
        let touched =
            if self.unmerge_around(&ids)? { ids.iter().filter_map(|id| self.memory(*id)).collect() } else { touched };
        self.delete_sayings(sayings, gone);

        let still_said: HashSet<Uuid> = db.column(&sql::STILL_SAID, &[&container, &ids]).into_iter().collect();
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
            db.run(&sql::SEAL, &[&container, &orphan.root, &orphan.memory.id, &successor]);
        }
        self.delete_memories(&orphans, gone)?;
        for orphan in &orphans {
            changed.extend(db.value::<Uuid>(&sql::ANY_IN_CHAIN, &[&container, &orphan.root]).map(|id| (id, END)));
        }
        let removed: HashSet<i64> = sayings.iter().map(|saying| saying.seq).collect();
        for StoredMemory { memory, .. } in &survivors {
            changed.push((memory.id, if removed.contains(&memory.first.seq) { memory.first } else { END }));
        }
        self.replay_each(changed)?;
        Ok(successors.into_keys().collect())
    }

    fn delete_sayings(&self, sayings: &[Saying], gone: &mut Gone) {
        sayings.iter().for_each(|saying| gone.add_words(&saying.content));
        let seqs: Vec<i64> = sayings.iter().map(|saying| saying.seq).collect();
        if gone.leaves_tombstones {
            self.bury_withdrawn(&seqs);
        }
        self.db.run(&sql::SAYINGS, &[&self.container, &seqs]);
    }

    fn delete_memories(&mut self, memories: &[StoredMemory], gone: &mut Gone) -> Result<()> {
        let ids: Vec<Uuid> = memories.iter().map(|stored| stored.memory.id).collect();
        self.erase_inferences_from(&ids)?;
        memories.iter().for_each(|stored| self.unindex_memory(stored));
        for table in [&sql::MEMORIES, &sql::PAST_STATES, &sql::LINKS_FROM, &sql::LINKS_TO] {
            self.db.run(table, &[&self.container, &ids]);
        }
        gone.ids.extend(ids);
        Ok(())
    }

    /// Returns how many chunks it had.
    fn delete_document(&mut self, document: &Document, gone: &mut Gone) -> usize {
        let (db, container) = (self.db, self.container);
        let chunks = db.all(&documents::CHUNKS, &[&container, &document.id], stored::chunk);
        for chunk in &chunks {
            self.unindex(chunk.ord);
            gone.ids.push(chunk.id);
            gone.add_words(&chunk.content);
            if gone.leaves_tombstones {
                self.bury(document, chunk.said_at, &chunk.content);
            }
        }
        for table in [&documents::DELETE_CHUNKS, &documents::DELETE_MESSAGES, &sql::DOCUMENT] {
            db.run(table, &[&container, &document.id]);
        }
        gone.ids.push(document.id);
        chunks.len()
    }

    /// Takes words out of a chunk, and indexes what is left under a new ordinal.
    fn redact(&mut self, ord: u32, spans: Vec<Range<usize>>, gone: &mut Gone) -> Result<Option<Erased>> {
        let (db, container) = (self.db, self.container);
        let Some(mut chunk) = db.first(&documents::CHUNK_AT, &[&container, &ord], stored::chunk) else {
            return Ok(None);
        };
        let Some(document) = self.document(chunk.document) else { return Ok(None) };
        let cut = Cut::new(&chunk.content, spans, ERASED);
        cut.removed.iter().for_each(|words| gone.add_words(words));
        gone.ids.push(chunk.id);
        if gone.leaves_tombstones {
            cut.removed.iter().for_each(|words| self.bury(&document, chunk.said_at, words));
        }

        for span in &mut chunk.forgotten {
            let Range { start, end } = cut.moved(&(span.start..span.end));
            *span = ForgottenSpan { start, end, ..span.clone() };
        }
        chunk.content.clone_from(&cut.text);
        let message =
            |row: &pg::Row| Message { role: row.get(c"role"), speaker: row.get(c"speaker"), ..Message::default() };
        let message =
            db.first(&documents::MESSAGE, &[&container, &document.id, &chunk.turn], message).unwrap_or_default();
        self.unindex(ord);
        db.run(&sql::CHUNK, &[&container, &ord]);
        let new_ord = self.insert_chunk(&chunk, document.number, &message, None)?;
        for (seq, span) in db.all(&sql::SPANS_IN_CHUNK, &[&container, &ord], |row| (row.get(c"seq"), stored::span(row)))
        {
            if let Some(span) = span {
                self.move_span(seq, &Span { chunk: new_ord, bytes: cut.moved(&span.bytes) });
            }
        }
        Ok(Some(Erased::new(chunk.id, "chunk", cut.removed.len())))
    }

    /// Callers' own notes may quote what is gone: reasons for forgetting, and logged queries.
    fn scrub_logs(&self, gone: &Gone) {
        let ids: HashSet<&Uuid> = gone.ids.iter().collect();
        let logs = [
            (&sql::EVENT_REASONS, &sql::CLEAR_EVENT_REASONS),
            (&sql::RECALL_QUERIES, &sql::CLEAR_RECALL_QUERIES),
            (&sql::FORGET_REASONS, &sql::CLEAR_FORGET_REASONS),
        ];
        for (read, clear) in logs {
            let mut tainted: Vec<Uuid> = Vec::new();
            self.db.each(read, &[&self.container], |row| {
                let shares_words =
                    || memory_search::terms(&row.get::<String>(c"note")).iter().any(|term| gone.terms.contains(term));
                if row.get::<Vec<Uuid>>(c"ids").iter().any(|id| ids.contains(id)) || shares_words() {
                    tainted.push(row.get(c"id"));
                }
            });
            if !tainted.is_empty() {
                self.db.run(clear, &[&self.container, &tainted]);
            }
        }
    }
}

/// What an erasure has removed so far.
#[derive(Default)]
struct Gone {
    leaves_tombstones: bool,
    ids: Vec<Uuid>,
    terms: HashSet<String>,
}

impl Gone {
    fn add_words(&mut self, text: &str) {
        // Extraction writes this word into memories; it is nobody's secret.
        self.terms.extend(memory_search::terms(text).into_iter().filter(|term| term != "user"));
    }
}
