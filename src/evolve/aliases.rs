//! Merging entities by their names. The guesses are made afresh each time, so one that a newcomer puts in doubt is
//! taken back.

use std::collections::{BTreeMap, HashMap};

use memory_core::Result;
use memory_evolve::alias::{self, Named};

use super::conflicts::find_alias_conflicts;
use crate::store;
use crate::write::{self, Writer};

pub(super) use crate::store::SurveyedName as Name;

impl Name {
    fn is_joined_by(&self, who: &str) -> bool {
        self.joined_by.as_deref() == Some(who)
    }
}

/// Merges aliases and settles the conflicts that this reveals. Returns all names as they are then.
pub(super) fn merge_aliases(writer: &mut Writer) -> Result<Vec<Name>> {
    let (db, container) = (writer.db, writer.container);
    let mut names = store::names::all(db, container);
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
        write::revive_by_alias(writer, &doubted)?;
        write::unguess_aliases(writer, &doubted);
    }

    let entity_of: HashMap<&String, &String> = names.iter().map(|name| (&name.id, &name.entity)).collect();
    let mut has_changed = !doubted.is_empty();
    for (entity, (members, full_name)) in &wanted {
        let is_whole = !doubted.contains(entity) && members.iter().all(|member| entity_of[member] == entity);
        if !is_whole {
            members.iter().for_each(|member| _ = store::names::join(db, container, entity, member, Some("evolution")));
            writer.log("consolidation", &format!("Merged {} names into 1 entity.", members.len() + 1), None, &[]);
        }
        has_changed |= store::names::set_full_name(db, container, entity, full_name.as_deref()) > 0 || !is_whole;
    }
    if doubted.iter().any(|entity| !wanted.contains_key(entity)) {
        writer.log("separation", "Separated names that are no longer clearly one entity's.", None, &[]);
    }
    if has_changed {
        names = store::names::all(db, container);
    }

    let mut spellings: BTreeMap<&String, Vec<&Name>> = BTreeMap::new();
    names.iter().for_each(|name| spellings.entry(&name.entity).or_default().push(name));
    for (entity, spellings) in spellings.iter().filter(|(_, all)| all.iter().any(|name| name.key != all[0].key)) {
        let own = spellings.iter().find(|name| name.id == **entity).unwrap_or(&spellings[0]);
        find_alias_conflicts(writer, entity, &own.name)?;
    }
    Ok(names)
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
