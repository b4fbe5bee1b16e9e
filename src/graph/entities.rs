//! Entities that callers load, merge and split.

use memory_core::{Code, Error, Json, Result, limits};
use memory_evolve::alias::untitled;
use memory_evolve::names::{name_key, stable_id};
use serde::Deserialize;

use super::edges::reword_edges_at;
use crate::pg::{self, Db};
use crate::store::{self, Name};
use crate::write::{self, Writer, name_id};

const MOST_ALIASES: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entity {
    pub name: String,
    pub id: Option<String>,
    pub entity_type: Option<String>,
    pub aliases: Option<Vec<String>>,
    pub properties: Option<Json>,
}

/// The name with this id, or else one name of each entity that is called so.
pub fn lookup(db: &Db, container: &str, id_or_name: &str) -> Vec<Name> {
    store::names::by_id(db, container, id_or_name)
        .map_or_else(|| called(db, container, id_or_name), |found| vec![found])
}

fn called(db: &Db, container: &str, called: &str) -> Vec<Name> {
    let key = name_key(called);
    let mut found: Vec<Name> = Vec::new();
    let mut named = store::names::by_key(db, container, &key);
    if named.is_empty() && store::rules::is_stale(db, container, store::RULES) {
        let alike = store::names::all(db, container).into_iter().find(|name| name_key(&name.name) == key);
        named.extend(alike.into_iter().flat_map(|alike| store::names::by_key(db, container, &alike.key)));
    }
    for name in named {
        if found.iter().all(|known| known.entity != name.entity) {
            found.push(name);
        }
    }
    // A name that memories gave, and that fits several declared entities, is none of them in particular.
    if found.first().is_some_and(|first| first.is_declared) {
        found.retain(|name| name.is_declared);
    }
    if let Some(bare) = untitled(&key).filter(|_| found.is_empty()) {
        let titled = store::names::by_full_name(db, container, bare).into_iter();
        found.extend(titled.filter(|titled| name_key(&titled.full_name) == key).map(|titled| titled.name));
    }
    found
}

fn at_most_one(mut found: Vec<Name>, asked: &str) -> Result<Option<Name>> {
    if found.len() > 1 {
        let message = format!("{} entities are called \"{}\"", found.len(), Error::excerpt(asked));
        return Err(Error::invalid(message, "Give its id instead: the view memory.entities lists them."));
    }
    Ok(found.pop())
}

pub(super) fn check_name(what: &str, name: &str) -> Result<()> {
    limits::name(what, name)?;
    limits::not_blank(what, name)
}

fn require_entity(writer: &Writer, id_or_name: &str) -> Result<Name> {
    at_most_one(lookup(writer.db, writer.container, id_or_name), id_or_name)?.ok_or_else(|| {
        let message = format!("container \"{}\" has no entity \"{}\"", writer.container, Error::excerpt(id_or_name));
        Error::new(Code::NotFound, message, "The view memory.entities lists their ids, names and aliases.")
    })
}

/// The name that an edge ends at. A new one has the same text as its id.
pub(super) fn edge_end(writer: &mut Writer, id_or_name: &str) -> Result<Name> {
    match at_most_one(lookup(writer.db, writer.container, id_or_name), id_or_name)? {
        Some(found) if found.is_declared => Ok(found),
        Some(found) => {
            store::names::hold(writer.db, writer.container, &found.id);
            Ok(found)
        }
        None => {
            declare(writer, id_or_name, id_or_name, id_or_name, None, &Json::default());
            let [id, entity, name] = [(); 3].map(|()| id_or_name.to_owned());
            Ok(Name { id, entity, key: name_key(id_or_name), name, is_declared: true })
        }
    }
}

fn declare(writer: &mut Writer, id: &str, entity: &str, name: &str, entity_type: Option<&str>, properties: &Json) {
    let key = name_key(name);
    store::names::declare(writer.db, writer.container, id, entity, &key, name, pg::now(), entity_type, properties);
    writer.changes.graph += 1;
}

/// Returns the entity's id. Aliases and properties add to those that it has.
pub fn add_entity(writer: &mut Writer, given: Entity) -> Result<String> {
    let (db, container) = (writer.db, writer.container);
    let (aliases, properties) = (given.aliases.unwrap_or_default(), given.properties.unwrap_or_default());
    check_name("name", &given.name)?;
    limits::optional_name("id", given.id.as_deref())?;
    limits::optional_name("entity_type", given.entity_type.as_deref())?;
    limits::at_most("aliases", aliases.len(), MOST_ALIASES, "names")?;
    aliases.iter().try_for_each(|alias| check_name("an alias", alias))?;
    properties.require_object("properties")?;
    limits::at_most("properties", properties.text().len(), limits::METADATA_BYTES, "bytes")?;

    let known = match &given.id {
        Some(id) => store::names::by_id(db, container, id),
        None => at_most_one(called(db, container, &given.name), &given.name)?,
    };
    let entity = match (&known, given.id.clone()) {
        (Some(known), _) => known.entity.clone(),
        (None, Some(id)) => id,
        (None, None) => {
            // The id that goes with the name is taken if its entity has been renamed.
            let id = name_id(&name_key(&given.name));
            if store::names::by_id(db, container, &id).is_some() { store::new_id().to_string() } else { id }
        }
    };
    let own = store::names::by_id(db, container, &entity);
    let is_renamed = given.id.as_ref() == Some(&entity) && own.as_ref().is_some_and(|own| own.name != given.name);
    let own_name = own.as_ref().filter(|_| !is_renamed).map_or(&given.name, |own| &own.name);
    declare(writer, &entity, &entity, own_name, given.entity_type.as_deref(), &properties);
    if is_renamed {
        let edges = reword_edges_at(writer, &entity)?;
        store::edges::drop_summaries(db, container, &edges);
    }

    for alias in aliases.iter().chain([&given.name]) {
        let key = name_key(alias);
        let namesakes = store::names::by_key(db, container, &key);
        if !namesakes.iter().any(|other| other.entity == entity && other.is_declared) {
            declare(writer, &stable_id(["alias", &entity, &key]).to_string(), &entity, alias, None, &Json::default());
        }
        // What memories have said under this name is about this entity, unless another has the name too.
        let others: Vec<&Name> = namesakes.iter().filter(|other| other.entity != entity).collect();
        let is_loose = |other: &Name| other.id == other.entity && (!other.is_declared || other.id == other.name);
        if others.iter().all(|other| is_loose(other)) {
            others.iter().for_each(|other| _ = store::names::join(db, container, &entity, &other.id, Some("spelling")));
        }
    }
    Ok(entity)
}

pub fn merge_entities(writer: &mut Writer, keep: &str, other: &str) -> Result<String> {
    let (keep, other) = (require_entity(writer, keep)?, require_entity(writer, other)?);
    let own = store::names::of_entity(writer.db, writer.container, &keep.entity);
    if keep.id == other.id || own.is_empty() {
        return Err(Error::invalid("keep and other name the same entity", "Name two entities."));
    }
    // The caller vouches for what maintenance had only guessed.
    for entity in [&keep.entity, &other.entity] {
        store::names::join(writer.db, writer.container, &keep.entity, entity, Some("caller"));
    }
    writer.changes.graph += 1;
    writer.changes.is_regrouped = true;
    writer.log("aliased", "A caller merged two entities.", None, &[]);
    Ok(keep.entity)
}

pub fn split_entity(writer: &mut Writer, alias: &str) -> Result<String> {
    let (db, container) = (writer.db, writer.container);
    let alias = require_entity(writer, alias)?;
    let names = store::names::of_entity(db, container, &alias.entity);
    let is_only_spelling = names.iter().all(|other| other.key == alias.key) && alias.id != alias.entity;
    let (leaving, staying): (Vec<_>, Vec<_>) =
        names.iter().partition(|other| if is_only_spelling { other.id == alias.id } else { other.key == alias.key });
    if staying.is_empty() {
        let message = format!("entity \"{}\" has no other name", Error::excerpt(&alias.name));
        return Err(Error::new(Code::WrongState, message, "Give one of the aliases that memory.entities lists."));
    }
    write::revive_by_alias(writer, std::slice::from_ref(&alias.entity))?;
    let ids = |names: &[&Name]| names.iter().map(|name| name.id.clone()).collect::<Vec<_>>();
    write::regroup(writer, &ids(&leaving), "spelling");
    if staying.iter().all(|other| other.id != alias.entity) {
        write::regroup(writer, &ids(&staying), "caller");
    }
    store::names::set_full_name(db, container, &alias.entity, None);
    store::names::set_apart(db, container, &ids(&leaving));
    writer.changes.graph += 1;
    writer.changes.is_regrouped = true;
    writer.log("split", "A caller split an alias from its entity.", None, &[]);
    Ok(leaving[0].id.clone())
}
