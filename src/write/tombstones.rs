//! Keeping erased words from coming back when their text is sent again.

use std::collections::HashMap;

use memory_core::Time;
use memory_core::document::{ERASED, Graveyard, Incoming, Message, Tombstone, scope_of_id, scopes};
use memory_core::visibility::Cut;

use super::Writer;
use crate::pg::Db;
use crate::store::{self, Document};

pub fn bury(writer: &Writer, document: &Document, said_at: Time, words: &str) {
    let scopes = scopes(document.custom_id.as_deref(), said_at);
    for tombstone in Tombstone::of_sentences(words) {
        store::tombstones::bury(writer.db, writer.container, &scopes, &tombstone);
    }
}

/// Buries the words of these sayings that a replace has already taken out of their documents.
pub(super) fn bury_withdrawn(writer: &Writer, seqs: &[i64]) {
    for (document, said_at, words) in store::tombstones::withdrawn_words(writer.db, writer.container, seqs) {
        if let Some(document) = store::documents::by_id(writer.db, writer.container, document) {
            bury(writer, &document, said_at, &words);
        }
    }
}

/// What was erased under `custom_id` stays erased under `new_id`.
pub(super) fn copy_tombstones(writer: &Writer, custom_id: &str, new_id: &str) {
    store::tombstones::copy(writer.db, writer.container, scope_of_id(custom_id), scope_of_id(new_id));
}

/// What was erased under `custom_id` in one container stays erased in the next.
pub fn carry_tombstones(db: &Db, custom_id: &str, container: &str, next: &str) {
    store::tombstones::carry(db, container, scope_of_id(custom_id), next);
}

/// Finds erased words in an incoming document.
pub(super) struct Erasures<'a> {
    writer: &'a Writer<'a>,
    incoming: &'a Incoming,
    has_any: bool,
    loaded: HashMap<i64, Graveyard>,
}

impl<'a> Erasures<'a> {
    pub fn new(writer: &'a Writer, incoming: &'a Incoming) -> Self {
        let has_any = store::tombstones::any(writer.db, writer.container);
        Erasures { writer, incoming, has_any, loaded: HashMap::new() }
    }

    pub fn cut(&mut self, message: &Message) -> Cut {
        let Erasures { writer, incoming, .. } = *self;
        let mut spans = Vec::new();
        if self.has_any {
            for scope in scopes(incoming.custom_id.as_deref(), message.said_at.unwrap_or(incoming.said_at)) {
                let graveyard = self.loaded.entry(scope).or_insert_with(|| {
                    let tombstones = store::tombstones::in_scope(writer.db, writer.container, scope);
                    tombstones.into_iter().collect()
                });
                spans.extend(graveyard.spans_in(&message.content));
            }
        }
        Cut::new(&message.content, spans, ERASED)
    }
}
