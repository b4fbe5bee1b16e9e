//! The names and edges that memories state. A write collects them, and stores them all with two statements.

use std::rc::Rc;

use memory_core::limits::NAME_BYTES;
use memory_evolve::names::{name_key, relation_key, stable_id};
use memory_language::{Claim, Relation};
use uuid::Uuid;

use crate::queries::{edges, names};
use crate::write::Writer;

const MOST_PENDING: usize = 256;

#[derive(Default)]
pub struct Emerging(Vec<(Uuid, Option<String>, Rc<Claim>)>);

/// The id of a name that nobody chose an id for.
pub(super) fn name_id(key: &str) -> String {
    stable_id(["name", key]).to_string()
}

/// Leaves out figures of speech, as in "Family gives me strength", and relations that name nobody and nothing.
fn is_between_entities(relation: &Relation, speaker: &str, named: &[String]) -> bool {
    let (source, target) = (name_key(&relation.source), name_key(&relation.target));
    let has_speaker = |key: &str| format!(" {} ", key.replace("'s", "")).contains(&format!(" {speaker} "));
    let is_role = relation.source_type == Some("person") || relation.relation_type.ends_with("_of");
    if has_speaker(&target) {
        return is_role && !has_speaker(&source);
    }
    is_role || has_speaker(&source) || named.contains(&source) || named.contains(&target)
}

/// The columns of the mentions to store.
#[derive(Default)]
struct Mentions {
    memories: Vec<Uuid>,
    ids: Vec<String>,
    keys: Vec<String>,
    names: Vec<String>,
    types: Vec<String>,
    is_speaker: Vec<u32>,
}

impl Mentions {
    fn add(&mut self, memory: Uuid, name: &str, entity_type: Option<&str>, speaker: &str) -> String {
        let key = name_key(name);
        let id = name_id(&key);
        self.memories.push(memory);
        self.ids.push(id.clone());
        self.is_speaker.push(u32::from(key == speaker));
        self.keys.push(key);
        self.names.push(name.to_owned());
        self.types.push(entity_type.unwrap_or_default().to_owned());
        id
    }
}

impl Writer<'_> {
    pub fn emerge(&mut self, memory: Uuid, speaker: Option<String>, claim: Rc<Claim>) {
        // Before the push, because this memory's own row is not stored yet.
        if self.emerging.0.len() == MOST_PENDING {
            self.flush_graph();
        }
        self.emerging.0.push((memory, speaker, claim));
    }

    pub fn flush_graph(&mut self) {
        let mut said = Mentions::default();
        let mut stating: Vec<Uuid> = Vec::new();
        let [mut ids, mut sources, mut relations, mut targets]: [Vec<String>; 4] = Default::default();
        for (memory, speaker, claim) in std::mem::take(&mut self.emerging.0) {
            let speaker = name_key(speaker.as_deref().unwrap_or("User"));
            let named: Vec<String> = claim.names().iter().map(|name| name_key(name)).collect();
            for relation in claim.relations() {
                let is_short = [&relation.source, &relation.target, &relation.relation_type]
                    .iter()
                    .all(|name| name.len() <= NAME_BYTES);
                if relation.holds && is_short && is_between_entities(&relation, &speaker, &named) {
                    let source = said.add(memory, &relation.source, relation.source_type, &speaker);
                    let target = said.add(memory, &relation.target, relation.target_type, &speaker);
                    let relation = relation_key(&relation.relation_type);
                    stating.push(memory);
                    ids.push(
                        stable_id([&memory.to_string(), &source, &relation, &target].map(String::as_str)).to_string(),
                    );
                    sources.push(source);
                    relations.push(relation);
                    targets.push(target);
                }
            }
            for name in claim.names().iter().filter(|name| name.len() <= NAME_BYTES && name_key(name) != speaker) {
                said.add(memory, name, None, &speaker);
            }
        }
        if !said.ids.is_empty() {
            let Mentions { memories, ids, keys, names, types, is_speaker } = &said;
            self.db.run(&names::EMERGE, &[&self.container, memories, ids, keys, names, types, is_speaker]);
        }
        if !ids.is_empty() {
            self.db.run(&edges::EMERGE, &[&self.container, &stating, &ids, &sources, &relations, &targets]);
        }
    }

    /// Takes out of the graph all that only this memory put there.
    pub fn submerge(&mut self, memory: Uuid) {
        let (db, container) = (self.db, self.container);
        self.emerging.0.retain(|(pending, ..)| *pending != memory);
        let mentioned: Vec<String> = db.column(&names::UNMENTION, &[&container, &memory]);
        if mentioned.is_empty() {
            return;
        }
        let stated: Vec<String> = db.column(&edges::UNSTATE, &[&container, &memory]);
        if !stated.is_empty() {
            db.run(&edges::DROP_SUMMARIES, &[&container, &stated]);
        }
        self.mend_entities(db.column(&names::DROP_UNUSED, &[&container, &mentioned]));
        self.changes.graph += 1;
    }
}
