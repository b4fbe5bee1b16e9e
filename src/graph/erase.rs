//! Erasing entities and edges that were loaded directly. Those that memories state go with their memories.

use std::collections::HashSet;

use memory_core::{Code, Error, Result};
use uuid::Uuid;

use crate::pg::{Db, Row};
use crate::queries::{edges, names};
use crate::write::{Erased, Writer};

/// The loaded names and edges that spell out a topic, and the edges at those names.
#[derive(Default)]
pub struct Matches {
    names: Vec<(String, String)>,
    edges: Vec<(Uuid, String)>,
}

pub fn matching(db: &Db, container: &str, is_spelled_in: impl Fn(&str) -> bool) -> Matches {
    let is_match = |row: &Row| is_spelled_in(&row.get::<String>(c"words").replace('_', " "));
    let read = |row: &Row| {
        (row.get::<String>(c"id"), row.get::<String>(c"entity_id"), row.get::<String>(c"name"), is_match(row))
    };
    let declared = db.all(&names::DECLARED, &[&container], read);
    let entities: HashSet<&String> =
        declared.iter().filter(|(.., is_match)| *is_match).map(|(_, entity, ..)| entity).collect();
    let named = declared.iter().filter(|(_, entity, ..)| entities.contains(entity));
    let mut found =
        Matches { names: named.map(|(id, _, name, _)| (id.clone(), name.clone())).collect(), edges: Vec::new() };

    let ids: HashSet<&String> = found.names.iter().map(|(id, _)| id).collect();
    db.each(&edges::LOADED, &[&container], |row| {
        if is_match(row) || [c"source", c"target"].iter().any(|end| ids.contains(&row.get::<String>(end))) {
            found.edges.push((row.get(c"hit_id"), row.get(c"content")));
        }
    });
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

impl Writer<'_> {
    /// Call it once the matching memories are gone. A name that other memories still mention stays, as theirs.
    pub fn erase_loaded(&mut self, found: &Matches) {
        self.erase_edges(&found.edge_ids().filter_map(|id| self.loaded_edge(id)).collect::<Vec<_>>());
        let ids: Vec<String> = found.names.iter().map(|(id, _)| id.clone()).collect();
        if !ids.is_empty() {
            self.db.run(&names::UNDECLARE, &[&self.container, &ids]);
            self.mend_entities(self.db.column(&names::DROP_UNUSED, &[&self.container, &ids]));
            self.changes.graph += ids.len() as i64;
        }
    }

    pub fn erase_edge(&mut self, id: &str) -> Result<Vec<Erased>> {
        match self.db.first(&edges::STORED, &[&self.container, &id], |row| row.get::<Option<Uuid>>(c"hit_id")) {
            None => Err(self.no_edge(id)),
            Some(None) => {
                let message = format!("edge \"{id}\" is stated by a memory");
                Err(Error::new(Code::WrongState, message, "Erase that memory: its id is in memory.edges.memory_id."))
            }
            Some(hit_id) => {
                self.erase_edges(&[id.to_owned()]);
                Ok(vec![Erased { id: hit_id, kind: "edge", content: None, count: 1 }])
            }
        }
    }

    fn erase_edges(&mut self, ids: &[String]) {
        if ids.is_empty() {
            return;
        }
        let contests: Vec<_> = ids.iter().filter_map(|id| self.contest_of(id)).collect();
        let gone: Vec<(u32, Uuid)> =
            self.db.all(&edges::DROP, &[&self.container, &ids], |row| (row.get(c"ord"), row.get(c"hit_id")));
        gone.iter().for_each(|(ord, _)| self.unindex(*ord));
        self.db.run(&edges::DROP_SUMMARIES, &[&self.container, &ids]);
        self.db.run(&edges::FORGET_WINNERS, &[&self.container, &ids]);
        contests.iter().for_each(|(relation, end, entity)| self.settle_rivals(relation, *end, entity));
        self.changes.graph += gone.len() as i64;
        let hit_ids: Vec<Uuid> = gone.into_iter().map(|(_, hit_id)| hit_id).collect();
        self.log("erased", &format!("A caller erased {} edge(s).", hit_ids.len()), None, &hit_ids);
    }
}
