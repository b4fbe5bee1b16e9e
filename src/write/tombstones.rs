//! Keeping erased words from coming back when their text is sent again.

use std::collections::HashMap;

use memory_core::Time;
use memory_core::document::{ERASED, Graveyard, Incoming, Message, Tombstone, scope_of_id, scopes};
use memory_core::visibility::Cut;
use uuid::Uuid;

use super::Writer;
use super::documents::Document;
use crate::pg::Db;
use crate::queries::tombstones as sql;

impl Writer<'_> {
    pub(super) fn bury(&self, document: &Document, said_at: Time, words: &str) {
        let scopes = scopes(document.custom_id.as_deref(), said_at);
        for Tombstone { digest, length, hint } in Tombstone::of_sentences(words) {
            self.db.run(&sql::BURY, &[&self.container, &scopes, &digest, &length, &hint]);
        }
    }

    /// Buries the words of these sayings that a replace has already taken out of their documents.
    pub(super) fn bury_withdrawn(&self, seqs: &[i64]) {
        self.db.each(&sql::WITHDRAWN_WORDS, &[&self.container, &seqs], |row| {
            if let Some(document) = self.document(row.get::<Uuid>(c"document_id")) {
                self.bury(&document, row.get(c"said_at"), &row.get::<String>(c"withdrawn_words"));
            }
        });
    }

    /// What was erased under `custom_id` stays erased under `new_id`.
    pub(super) fn copy_tombstones(&self, custom_id: &str, new_id: &str) {
        self.db.run(&sql::COPY, &[&self.container, &scope_of_id(custom_id), &scope_of_id(new_id)]);
    }
}

/// What was erased under `custom_id` in one container stays erased in the next.
pub fn carry_tombstones(db: &Db, custom_id: &str, container: &str, next: &str) {
    db.run(&sql::CARRY, &[&container, &scope_of_id(custom_id), &next]);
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
        let has_any = writer.db.value(&sql::ANY, &[&writer.container]) == Some(true);
        Erasures { writer, incoming, has_any, loaded: HashMap::new() }
    }

    pub fn cut(&mut self, message: &Message) -> Cut {
        let Erasures { writer, incoming, .. } = *self;
        let mut spans = Vec::new();
        if self.has_any {
            for scope in scopes(incoming.custom_id.as_deref(), message.said_at.unwrap_or(incoming.said_at)) {
                let graveyard = self.loaded.entry(scope).or_insert_with(|| {
                    let tombstones = writer.db.all(&sql::IN_SCOPE, &[&writer.container, &scope], |row| Tombstone {
                        digest: row.get(c"digest"),
                        length: row.get(c"length"),
                        hint: row.get(c"hint"),
                    });
                    tombstones.into_iter().collect()
                });
                spans.extend(graveyard.spans_in(&message.content));
            }
        }
        Cut::new(&message.content, spans, ERASED)
    }
}
