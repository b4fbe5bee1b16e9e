//! Erasing entities and edges that were loaded directly. Those that memories state go with their memories.

use std::collections::HashSet;

use memory_core::{Code, Error, Result};
use uuid::Uuid;

use super::edges::no_edge;
use super::rivals::{contest_of, settle_rivals};
use crate::pg::Db;
use crate::store;
use crate::write::{self, Erased, Writer};

/// The loaded names and edges that spell out a topic, and the edges at those names.
#[derive(Default)]
pub struct Matches {
    names: Vec<(String, String)>,
    edges: Vec<(Uuid, String)>,
}

pub fn matching(db: &Db, container: &str, is_spelled_in: impl Fn(&str) -> bool) -> Matches {
    let is_match = |words: &str| is_spelled_in(&words.replace('_', " "));
    let declared = store::names::declared(db, container);
    let entities: HashSet<&String> =
        declared.iter().filter(|(.., words)| is_match(words)).map(|(_, entity, ..)| entity).collect();
    let named = declared.iter().filter(|(_, entity, ..)| entities.contains(entity));
    let mut found =
        Matches { names: named.map(|(id, _, name, _)| (id.clone(), name.clone())).collect(), edges: Vec::new() };

    let ids: HashSet<&String> = found.names.iter().map(|(id, _)| id).collect();
    for row in store::edges::loaded(db, container) {
        if is_match(&row.words) || ids.contains(&row.source) || ids.contains(&row.target) {
            found.edges.push((row.hit_id, row.content));
        }
    }
    found
}

impl Matches {
    /// Their ids in search results.
    pub fn edge_ids(&self) -> impl Iterator<Item = Uuid> {
        self.edges.iter().map(|(hit_id, _)| *hit_id)
    }

    pub fn with_edges(mut self, more: impl Iterator<Item = (Uuid, String)>) -> Matches {
        let known: HashSet<Uuid> = self.edge_ids().collect();
        self.edges.extend(more.filter(|(hit_id, _)| !known.contains(hit_id)));
        self
    }

    /// Only a preview shows the words.
    pub fn report(&self, is_preview: bool) -> impl Iterator<Item = Erased> {
        let erased =
            move |id, kind, words: &String| Erased { id, kind, content: is_preview.then(|| words.clone()), count: 1 };
        let names = self.names.iter().map(move |(_, name)| erased(None, "entity", name));
        names.chain(self.edges.iter().map(move |(hit_id, content)| erased(Some(*hit_id), "edge", content)))
    }
}

/// Call it once the matching memories are gone. A name that other memories still mention stays, as theirs.
pub fn erase_loaded(writer: &mut Writer, found: &Matches) {
    erase_edges(
        writer,
        &found.edge_ids().filter_map(|id| store::edges::by_hit_id(writer.db, writer.container, id)).collect::<Vec<_>>(),
    );
    let ids: Vec<String> = found.names.iter().map(|(id, _)| id.clone()).collect();
    if !ids.is_empty() {
        store::names::undeclare(writer.db, writer.container, &ids);
        write::mend_entities(writer, store::names::drop_unused(writer.db, writer.container, &ids));
        writer.changes.graph += ids.len() as i64;
    }
}

pub fn erase_edge(writer: &mut Writer, id: &str) -> Result<Vec<Erased>> {
    match store::edges::stored(writer.db, writer.container, id).map(|(_, hit_id, _)| hit_id) {
        None => Err(no_edge(writer, id)),
        Some(None) => {
            let message = format!("edge \"{id}\" is stated by a memory");
            Err(Error::new(Code::WrongState, message, "Erase that memory: its id is in memory.edges.memory_id."))
        }
        Some(hit_id) => {
            erase_edges(writer, &[id.to_owned()]);
            Ok(vec![Erased { id: hit_id, kind: "edge", content: None, count: 1 }])
        }
    }
}

fn erase_edges(writer: &mut Writer, ids: &[String]) {
    if ids.is_empty() {
        return;
    }
    let contests: Vec<_> = ids.iter().filter_map(|id| contest_of(writer, id)).collect();
    let gone: Vec<(u32, Uuid)> = store::edges::remove(writer.db, writer.container, ids);
    gone.iter().for_each(|(ord, _)| write::unindex(writer, *ord));
    store::edges::drop_summaries(writer.db, writer.container, ids);
    store::edges::forget_winners(writer.db, writer.container, ids);
    contests.iter().for_each(|(relation, end, entity)| settle_rivals(writer, relation, *end, entity));
    writer.changes.graph += gone.len() as i64;
    let hit_ids: Vec<Uuid> = gone.into_iter().map(|(_, hit_id)| hit_id).collect();
    writer.log("erased", &format!("A caller erased {} edge(s).", hit_ids.len()), None, &hit_ids);
}
