//! The names and edges that memories state. A write collects them, and stores them all with two statements.

use std::rc::Rc;

use memory_core::limits::NAME_BYTES;
use memory_evolve::names::{name_key, relation_key, stable_id};
use memory_language::{Claim, Relation, speaker_name};
use uuid::Uuid;

use super::Writer;
use crate::store::{self, Mentions};

const MOST_PENDING: usize = 256;

#[derive(Default)]
pub struct Emerging(Vec<(Uuid, Option<String>, Rc<Claim>)>);

/// The id of a name that nobody chose an id for.
pub fn name_id(key: &str) -> String {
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

pub(super) fn emerge(writer: &mut Writer, memory: Uuid, speaker: Option<String>, claim: Rc<Claim>) {
    // Before the push, because this memory's own row is not stored yet.
    if writer.emerging.0.len() == MOST_PENDING {
        flush_graph(writer);
    }
    writer.emerging.0.push((memory, speaker, claim));
}

pub fn flush_graph(writer: &mut Writer) {
    let mut said = Mentions::default();
    let mut stating: Vec<Uuid> = Vec::new();
    let [mut ids, mut sources, mut relations, mut targets]: [Vec<String>; 4] = Default::default();
    for (memory, speaker, claim) in std::mem::take(&mut writer.emerging.0) {
        let speaker = name_key(speaker_name(writer.settings().speaker(speaker.as_deref())));
        let named: Vec<String> = claim.names().iter().map(|name| name_key(name)).collect();
        for relation in claim.relations() {
            let is_short = [&relation.source, &relation.target, &relation.relation_type]
                .iter()
                .all(|name| name.len() <= NAME_BYTES);
            if relation.holds && is_short && is_between_entities(relation, &speaker, &named) {
                let source = said.add(memory, &relation.source, relation.source_type, &speaker);
                let target = said.add(memory, &relation.target, relation.target_type, &speaker);
                let relation = relation_key(&relation.relation_type);
                stating.push(memory);
                ids.push(stable_id([&memory.to_string(), &source, &relation, &target].map(String::as_str)).to_string());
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
        store::names::emerge(writer.db, writer.container, &said);
    }
    if !ids.is_empty() {
        store::edges::emerge(writer.db, writer.container, &stating, &ids, &sources, &relations, &targets);
    }
}

/// Takes out of the graph all that only these memories put there.
pub(super) fn submerge(writer: &mut Writer, memories: &[Uuid]) {
    let (db, container) = (writer.db, writer.container);
    writer.emerging.0.retain(|(pending, ..)| !memories.contains(pending));
    let mentioned = memories.iter().flat_map(|memory| store::names::unmention(db, container, *memory));
    let mentioned = Vec::from_iter(std::collections::BTreeSet::from_iter(mentioned));
    if mentioned.is_empty() {
        return;
    }
    let stated: Vec<String> =
        memories.iter().flat_map(|memory| store::edges::unstate(db, container, *memory)).collect();
    if !stated.is_empty() {
        store::edges::drop_summaries(db, container, &stated);
    }
    mend_entities(writer, store::names::drop_unused(db, container, &mentioned));
    writer.changes.graph += 1;
}

/// Makes these names one entity, with the id of the first.
pub fn regroup(writer: &Writer, ids: &[String], joined_by: &str) {
    let (entities, reasons) = (vec![ids[0].clone(); ids.len()], vec![joined_by.to_owned(); ids.len()]);
    store::names::assign(writer.db, writer.container, ids, &entities, &reasons);
}

/// Takes back the merges that maintenance made into these entities. The next pass makes those that still hold.
pub fn unguess_aliases(writer: &Writer, entities: &[String]) {
    let (db, container) = (writer.db, writer.container);
    let (ids, own): (Vec<_>, Vec<_>) = store::names::guessed(db, container, entities).into_iter().unzip();
    if !ids.is_empty() {
        store::names::assign(db, container, &ids, &own, &vec!["spelling".to_owned(); ids.len()]);
    }
    entities.iter().for_each(|entity| _ = store::names::set_full_name(db, container, entity, None));
}

/// For entities that have lost a name, which may have been the one that gave them their id.
pub fn mend_entities(writer: &mut Writer, entities: Vec<String>) {
    let (db, container) = (writer.db, writer.container);
    for entity in entities {
        let names = || store::names::of_entity(db, container, &entity);
        if names().is_empty() {
            continue;
        }
        unguess_aliases(writer, std::slice::from_ref(&entity));
        let left: Vec<String> = names().into_iter().map(|name| name.id).collect();
        if left.first().is_some_and(|first| *first != entity) {
            regroup(writer, &left, "caller");
        }
        // A summary's title may hold the name.
        store::edges::drop_all_summaries(db, container);
        writer.changes.is_regrouped = true;
    }
}
