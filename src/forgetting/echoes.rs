//! Where other sentences of a document repeat what a memory says, as in "Got it, QX-4471 is saved."

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use memory_core::Role;
use memory_core::chain::Saying;
use memory_topics::{codes, telling_words};
use uuid::Uuid;

use crate::store::{self, Chunk};
use crate::write::Writer;

#[derive(Default)]
pub(super) struct Echoes {
    /// By the ordinal of their chunk.
    pub sentences: BTreeMap<u32, Vec<Range<usize>>>,
    /// What was made of those sentences, and nobody but the assistant said.
    pub memories: Vec<Uuid>,
}

/// A code is an echo anywhere in its document, and an ordinary word only in the reply. What the user said in another
/// memory is none.
pub(super) fn echoes(writer: &Writer, sayings: &[Saying]) -> Echoes {
    let mut by_document: BTreeMap<Uuid, HashMap<u32, Vec<Range<usize>>>> = BTreeMap::new();
    for (document, span) in sayings.iter().filter_map(|saying| saying.document.zip(saying.span.clone())) {
        by_document.entry(document).or_default().entry(span.chunk).or_default().push(span.bytes);
    }
    let mut found = Echoes::default();
    for (document, said) in by_document {
        let chunks = store::documents::chunks(writer.db, writer.container, document);
        let (mut own_codes, mut own_words) = (HashSet::new(), HashMap::<u32, HashSet<String>>::new());
        for (chunk, spans) in chunks.iter().filter_map(|chunk| Some((chunk, said.get(&chunk.ord)?))) {
            let mut rest = chunk.content.clone();
            spans.iter().for_each(|span| rest.replace_range(span.clone(), &" ".repeat(span.len())));
            let shared: HashSet<String> = telling_words(&rest).collect();
            for text in spans.iter().map(|span| &chunk.content[span.clone()]) {
                own_codes.extend(codes(text));
                own_words
                    .entry(chunk.turn + 1)
                    .or_default()
                    .extend(telling_words(text).filter(|word| !shared.contains(word)));
            }
        }
        for chunk in &chunks {
            let words = own_words.get(&chunk.turn).filter(|_| !is_users(writer, chunk));
            let repeats = |text: &str| {
                codes(text).any(|code| own_codes.contains(&code))
                    || words.is_some_and(|own| telling_words(text).any(|word| own.contains(&word)))
            };
            if repeats(&chunk.content) {
                found.add(writer, chunk, repeats);
            }
        }
    }
    found
}

fn is_users(writer: &Writer, chunk: &Chunk) -> bool {
    let author = store::documents::message(writer.db, writer.container, chunk.document, chunk.turn);
    author.and_then(|author| author.role).is_none_or(|role| role == Role::User)
}

impl Echoes {
    fn add(&mut self, writer: &Writer, chunk: &Chunk, repeats: impl Fn(&str) -> bool) {
        let (db, container) = (writer.db, writer.container);
        let (said, is_users) = (store::matching::said_in(db, container, chunk.ord), is_users(writer, chunk));
        for sentence in
            memory_text::sentences(&chunk.content).into_iter().filter(|it| repeats(&chunk.content[it.clone()]))
        {
            let overlaps = |span: &Range<usize>| span.start < sentence.end && sentence.start < span.end;
            let says = said.iter().filter(|row| row.span.as_ref().is_some_and(|span| overlaps(&span.bytes)));
            let says: Vec<Uuid> = says.map(|row| row.memory_id).collect();
            if !is_users || says.is_empty() {
                let is_only_here = |id: &Uuid| {
                    let sayings = store::chains::sayings_of(db, container, &[*id]);
                    sayings.iter().all(|saying| saying.role != Role::User && saying.document == Some(chunk.document))
                };
                self.memories.extend(says.into_iter().filter(is_only_here));
                self.sentences.entry(chunk.ord).or_default().push(sentence);
            }
        }
    }
}
