//! Merging entities by their names. The guesses are made afresh each time, so one that a newcomer puts in doubt is
//! taken back.

use std::collections::{BTreeMap, HashMap};

use memory_core::Result;
use memory_evolve::alias::{self, Named};
use uuid::Uuid;

use crate::pg::Row;
use crate::queries::names as sql;
use crate::write::Writer;

/// A row of `memory_store.names`.
pub(super) struct Name {
    pub id: String,
    pub entity: String,
    key: String,
    pub name: String,
    pub full_name: Option<String>,
    entity_type: Option<String>,
    joined_by: Option<String>,
    is_declared: bool,
    is_apart: bool,
    pub is_shown: bool,
    pub rank: f64,
    pub community: Option<Uuid>,
}

impl Name {
    fn is_joined_by(&self, who: &str) -> bool {
        self.joined_by.as_deref() == Some(who)
    }
}

impl Writer<'_> {
    fn names(&self) -> Vec<Name> {
        self.db.all(&sql::ALL, &[&self.container], |row: &Row| Name {
            id: row.get(c"id"),
            entity: row.get(c"entity_id"),
            key: row.get(c"key"),
            name: row.get(c"name"),
            full_name: row.get(c"full_name"),
            entity_type: row.get(c"entity_type"),
            joined_by: row.get(c"joined_by"),
            is_declared: row.get(c"is_declared"),
            is_apart: row.get(c"is_apart"),
            is_shown: row.get(c"is_shown"),
            rank: row.get(c"rank"),
            community: row.get(c"community_id"),
        })
    }

    /// Merges aliases and settles the conflicts that this reveals. Returns all names as they are then.
    pub(super) fn merge_aliases(&mut self) -> Result<Vec<Name>> {
        let (db, container) = (self.db, self.container);
        let mut names = self.names();
        let wanted = guess(&names);
        let mut doubted: Vec<String> = names
            .iter()
            .filter(|name| {
                name.is_joined_by("evolution")
                    && wanted.get(&name.entity).is_none_or(|(members, _)| !members.contains(&name.id))
            })
            .map(|name| name.entity.clone())
            .collect();
        doubted.sort();
        doubted.dedup();
        if !doubted.is_empty() {
            self.revive_by_alias(&doubted)?;
            self.unguess_aliases(&doubted);
        }

        let entity_of: HashMap<&String, &String> = names.iter().map(|name| (&name.id, &name.entity)).collect();
        let mut has_changed = !doubted.is_empty();
        for (entity, (members, full_name)) in &wanted {
            let is_whole = !doubted.contains(entity) && members.iter().all(|member| entity_of[member] == entity);
            if !is_whole {
                members.iter().for_each(|member| _ = db.run(&sql::JOIN, &[&container, entity, member, &"evolution"]));
                self.log("consolidation", &format!("Merged {} names into 1 entity.", members.len() + 1), None, &[]);
            }
            has_changed |= db.run(&sql::SET_FULL_NAME, &[&container, entity, full_name]) > 0 || !is_whole;
        }
        if doubted.iter().any(|entity| !wanted.contains_key(entity)) {
            self.log("separation", "Separated names that are no longer clearly one entity's.", None, &[]);
        }
        if has_changed {
            names = self.names();
        }

        let mut spellings: BTreeMap<&String, Vec<&Name>> = BTreeMap::new();
        names.iter().for_each(|name| spellings.entry(&name.entity).or_default().push(name));
        for (entity, spellings) in spellings.iter().filter(|(_, all)| all.iter().any(|name| name.key != all[0].key)) {
            let own = spellings.iter().find(|name| name.id == **entity).unwrap_or(&spellings[0]);
            self.find_alias_conflicts(entity, &own.name)?;
        }
        Ok(names)
    }
}

/// For each entity that should take others in: their ids, and the name to show for it.
fn guess(names: &[Name]) -> BTreeMap<String, (Vec<String>, Option<String>)> {
    let mut has_vouched: HashMap<&String, bool> = HashMap::new();
    names.iter().for_each(|name| {
        *has_vouched.entry(&name.entity).or_default() |= name.is_joined_by("caller") || name.is_joined_by("llm")
    });
    let heads: Vec<&Name> = names
        .iter()
        .filter(|name| name.is_shown && (name.id == name.entity || name.is_joined_by("evolution")))
        .collect();
    let named: Vec<Named> =
        heads.iter().map(|head| Named { name: &head.name, entity_type: head.entity_type.as_deref() }).collect();

    let mut wanted = BTreeMap::new();
    for group in alias::groups(&named) {
        let fullest = heads[group.members[0]];
        let is_whole = group.members.iter().all(|at| !heads[*at].is_apart);
        let mut members: Vec<&Name> = group.members.iter().map(|at| heads[*at]).filter(|head| !head.is_apart).collect();
        // An entity that a caller has given aliases, or an id, keeps its id.
        let is_vouched = |head: &Name| head.id == head.entity && has_vouched[&head.entity];
        members.sort_by_key(|head| (!is_vouched(head), !head.is_declared));
        if members.len() > 1 && !is_vouched(members[1]) {
            let keeper = members.remove(0);
            let full_name = group.full_name.filter(|_| is_whole && keeper.id == fullest.id);
            wanted.insert(keeper.id.clone(), (members.into_iter().map(|head| head.id.clone()).collect(), full_name));
        }
    }
    wanted
}
