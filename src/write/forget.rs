//! Hiding memories and passages, and bringing them back. Everything hidden by one call shares a batch id.

use std::ops::Range;

use memory_core::visibility::ForgottenSpan;
use memory_core::{Code, Error, ForgetCause, Result, limits};
use uuid::Uuid;

use super::chains::END;
use super::{Target, Writer, new_id};
use crate::pg;
use crate::queries::{chains, documents, forget as sql};
use crate::stored::{self, Chunk, StoredMemory};

pub struct Batch<'a> {
    pub id: Uuid,
    reason: Option<&'a str>,
    ids: Vec<Uuid>,
}

impl Writer<'_> {
    /// Runs `work`, which forgets things in one batch, and logs it.
    pub fn forgetting<T>(
        &mut self,
        reason: Option<&str>,
        work: impl FnOnce(&mut Self, &mut Batch) -> Result<T>,
    ) -> Result<T> {
        limits::note("reason", reason)?;
        let mut batch = Batch { id: new_id(), reason, ids: Vec::new() };
        let result = work(self, &mut batch)?;
        if !batch.ids.is_empty() {
            let description = format!("A caller forgot {} item(s) in batch {}.", batch.ids.len(), batch.id);
            self.log("forgotten", &description, reason, &batch.ids);
        }
        Ok(result)
    }

    /// Returns the id of what was forgotten: for a root_id, the current version's.
    pub fn forget(&mut self, batch: &mut Batch, target: Target) -> Result<Uuid> {
        let id = match target {
            Target::Memory(stored) => {
                self.forget_memory(batch, &stored);
                stored.memory.id
            }
            Target::Chunk(chunk) => {
                for memory in self.db.all(&sql::SAID_IN_CHUNK, &[&self.container, &chunk.ord], stored::memory) {
                    self.forget_memory(batch, &memory);
                }
                self.forget_words(batch, &chunk, std::iter::once(0..chunk.content.len()));
                chunk.id
            }
            Target::Edge(_, id) => {
                self.forget_edge(batch, id);
                id
            }
            Target::Document(document) => {
                let key: [&dyn pg::ToSql; 2] = [&self.container, &document.id];
                // Forgetting more of it later joins the same batch, so that one restore undoes all.
                batch.id = document.forget_batch.unwrap_or(batch.id);
                for memory in self.db.all(&sql::SAID_IN_DOCUMENT, &key, stored::memory) {
                    self.forget_memory(batch, &memory);
                }
                for chunk in self.db.all(&documents::CHUNKS, &key, stored::chunk) {
                    self.forget_words(batch, &chunk, std::iter::once(0..chunk.content.len()));
                }
                if document.forget_batch.is_none() {
                    self.db.run(&sql::MARK_DOCUMENT, &[key[0], key[1], &pg::now(), &batch.id]);
                    batch.ids.push(document.id);
                }
                document.id
            }
        };
        if batch.ids.is_empty() {
            return Err(Error::new(
                Code::WrongState,
                format!("{id} is already forgotten"),
                "mem_restore brings it back.",
            ));
        }
        Ok(id)
    }

    pub fn forget_content(&mut self, batch: &mut Batch, content: &str) -> Result<Uuid> {
        for memory in self.db.all(&chains::CURRENT_WITH_CONTENT, &[&self.container, &content], stored::memory) {
            self.forget_memory(batch, &memory);
        }
        batch.ids.first().copied().ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!(
                    "container \"{}\" has no current memory that reads \"{}\"",
                    self.container,
                    Error::excerpt(content)
                ),
                "The content must match exactly. Find the id with mem_search, or use mem_forget_matching.",
            )
        })
    }

    pub fn forget_memory(&self, batch: &mut Batch, stored: &StoredMemory) {
        for version in self.with_same_words(stored) {
            let (id, cause) = (version.memory.id, ForgetCause::Caller);
            if version.memory.state().forget_cause != Some(cause) {
                self.remember_state(&version);
                self.db.run(
                    &sql::SET_FORGOTTEN,
                    &[&self.container, &id, &self.clock, &pg::now(), &cause, &batch.id, &batch.reason],
                );
                batch.ids.push(id);
            }
        }
    }

    pub fn forget_edge(&mut self, batch: &mut Batch, id: Uuid) {
        if self.hide_edge(id, batch.id) {
            batch.ids.push(id);
        }
    }

    /// The memory, and then the versions that differ from it only by a patch of their labels. The first of those holds
    /// the source's span, so they are forgotten and restored together.
    fn with_same_words(&self, stored: &StoredMemory) -> Vec<StoredMemory> {
        self.db.all(&sql::WITH_SAME_WORDS, &[&self.container, &stored.memory.id], stored::memory)
    }

    pub fn forget_words(&self, batch: &mut Batch, chunk: &Chunk, spans: impl IntoIterator<Item = Range<usize>>) {
        let mut forgotten = chunk.forgotten.clone();
        for Range { start, end } in spans {
            if !forgotten.iter().any(|known| known.start <= start && end <= known.end) {
                forgotten.push(ForgottenSpan { start, end, batch: batch.id, at: self.clock });
            }
        }
        if forgotten != chunk.forgotten {
            self.set_forgotten_words(chunk, &forgotten);
            batch.ids.push(chunk.id);
        }
    }

    fn set_forgotten_words(&self, chunk: &Chunk, spans: &[ForgottenSpan]) {
        self.db.run(&sql::SET_FORGOTTEN_WORDS, &[&self.container, &chunk.ord, &stored::forgotten_spans(spans)]);
        if chunk.is_unread && spans.len() < chunk.forgotten.len() {
            crate::llm::queue_extraction(self.db, self.container, chunk.document, chunk.position);
        }
    }

    /// Returns how many memories, passages and edges came back.
    pub fn restore(&mut self, id: Uuid) -> Result<i64> {
        let restored = match self.find(id, false)? {
            Some(Target::Memory(head)) => {
                // A root_id is also the first version's own id, and that version may be the forgotten one.
                let first = self.memory(id).filter(|first| first.memory.forgotten.is_some());
                let restored = self.restore_memory(&head)?;
                match first.filter(|_| restored.is_none()) {
                    Some(first) => self.restore_memory(&first)?.into_iter().collect(),
                    None => restored.into_iter().collect(),
                }
            }
            Some(Target::Chunk(chunk)) => {
                self.set_forgotten_words(&chunk, &[]);
                let mut restored: Vec<Uuid> = chunk.forgotten.first().map(|_| chunk.id).into_iter().collect();
                for memory in self.db.all(&sql::SAID_IN_CHUNK, &[&self.container, &chunk.ord], stored::memory) {
                    let batch = memory.memory.forgotten.as_ref().and_then(|forgotten| forgotten.batch);
                    if chunk.forgotten.iter().any(|span| Some(span.batch) == batch) {
                        restored.extend(self.restore_memory(&memory)?);
                    }
                }
                restored
            }
            Some(Target::Document(document)) => match document.forget_batch {
                Some(batch) => self.restore_batch(batch)?,
                None => Vec::new(),
            },
            Some(Target::Edge(..)) => self.restore_edges(id),
            None => Some(self.restore_batch(id)?)
                .filter(|restored| !restored.is_empty())
                .ok_or_else(|| stored::not_found("memory, document or forgotten batch", self.container, id))?,
        };
        if restored.is_empty() {
            let hint = "To make a superseded memory current again, use mem_undo.";
            return Err(Error::new(Code::WrongState, format!("{id} is not forgotten"), hint));
        }
        self.log("restored", &format!("A caller restored {} item(s).", restored.len()), None, &restored);
        Ok(restored.len() as i64)
    }

    fn restore_batch(&mut self, batch: Uuid) -> Result<Vec<Uuid>> {
        let mut restored = Vec::new();
        for memory in self.db.all(&sql::MEMORIES_IN_BATCH, &[&self.container, &batch], stored::memory) {
            restored.extend(self.restore_memory(&memory)?);
        }
        for chunk in self.db.all(&sql::CHUNKS_IN_BATCH, &[&self.container, &batch], stored::chunk) {
            let others: Vec<_> = chunk.forgotten.iter().filter(|span| span.batch != batch).cloned().collect();
            self.set_forgotten_words(&chunk, &others);
            restored.push(chunk.id);
        }
        restored.extend(self.restore_edges(batch));
        self.db.run(&sql::UNMARK_DOCUMENTS, &[&self.container, &batch]);
        Ok(restored)
    }

    /// Undoes what hides it: a caller's forgetting or decay, else its expiry, or the loss of its text.
    fn restore_memory(&mut self, stored: &StoredMemory) -> Result<Option<Uuid>> {
        let (id, state) = (stored.memory.id, stored.memory.state());
        let is_expired = state.forget_after.is_some_and(|end| end <= pg::now());
        match state.forget_cause {
            Some(ForgetCause::Caller | ForgetCause::Decayed) => {
                for version in self.with_same_words(stored) {
                    if version.memory.state().forget_cause == state.forget_cause {
                        self.remember_state(&version);
                        self.db.run(&sql::CLEAR_FORGOTTEN, &[&self.container, &version.memory.id, &self.clock]);
                    }
                }
            }
            None if !is_expired => return Ok(None),
            _ => {
                self.db.run(&sql::REINSTATE_SAYINGS, &[&self.container, &id, &pg::now()]);
                self.replay(&[id], END)?;
            }
        }
        Ok(Some(id))
    }
}
