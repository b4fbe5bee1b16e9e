//! Entities that callers load, merge and split.

use memory_core::{Code, Error, Json, Result, limits};
use memory_evolve::alias::untitled;
use memory_evolve::names::{name_key, stable_id};
use serde::Deserialize;

use super::emerge::name_id;
use crate::pg::{self, Db, Row};
use crate::queries::{edges, names as sql};
use crate::write::Writer;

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

/// One of an entity's names.
pub struct Name {
    pub id: String,
    pub entity: String,
    pub key: String,
    pub name: String,
    pub is_declared: bool,
}

fn name(row: &Row) -> Name {
    Name {
        id: row.get(c"id"),
        entity: row.get(c"entity_id"),
        key: row.get(c"key"),
        name: row.get(c"name"),
        is_declared: row.get(c"is_declared"),
    }
}

/// The name with this id, or else one name of each entity that is called so.
pub fn lookup(db: &Db, container: &str, id_or_name: &str) -> Vec<Name> {
    db.first(&sql::BY_ID, &[&container, &id_or_name], name)
        .map_or_else(|| called(db, container, id_or_name), |found| vec![found])
}

fn called(db: &Db, container: &str, called: &str) -> Vec<Name> {
    let key = name_key(called);
    let mut found: Vec<Name> = Vec::new();
    for name in db.all(&sql::BY_KEY, &[&container, &key], name) {
        if found.iter().all(|known| known.entity != name.entity) {
            found.push(name);
        }
    }
    // A name that memories gave, and that fits several declared entities, is none of them in particular.
    if found.first().is_some_and(|first| first.is_declared) {
        found.retain(|name| name.is_declared);
    }
    if let Some(bare) = untitled(&key).filter(|_| found.is_empty()) {
        let titled =
            db.all(&sql::BY_FULL_NAME, &[&container, &bare], |row| (name(row), row.get::<String>(c"full_name")));
        found.extend(titled.into_iter().filter(|(_, full_name)| name_key(full_name) == key).map(|(name, _)| name));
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

impl Writer<'_> {
    fn require_entity(&self, id_or_name: &str) -> Result<Name> {
        at_most_one(lookup(self.db, self.container, id_or_name), id_or_name)?.ok_or_else(|| {
            let message = format!("container \"{}\" has no entity \"{}\"", self.container, Error::excerpt(id_or_name));
            Error::new(Code::NotFound, message, "The view memory.entities lists their ids, names and aliases.")
        })
    }

    /// The name that an edge ends at. A new one has the same text as its id.
    pub(super) fn edge_end(&mut self, id_or_name: &str) -> Result<Name> {
        match at_most_one(lookup(self.db, self.container, id_or_name), id_or_name)? {
            Some(found) if found.is_declared => Ok(found),
            Some(found) => {
                self.db.run(&sql::HOLD, &[&self.container, &found.id]);
                Ok(found)
            }
            None => {
                self.declare(id_or_name, id_or_name, id_or_name, None, &Json::default());
                let [id, entity, name] = [(); 3].map(|()| id_or_name.to_owned());
                Ok(Name { id, entity, key: name_key(id_or_name), name, is_declared: true })
            }
        }
    }

    fn declare(&mut self, id: &str, entity: &str, name: &str, entity_type: Option<&str>, properties: &Json) {
        let key = name_key(name);
        self.db.run(&sql::DECLARE, &[&self.container, &id, &entity, &key, &name, &pg::now(), &entity_type, properties]);
        self.changes.graph += 1;
    }

    /// Returns the entity's id. Aliases and properties add to those that it has.
    pub fn add_entity(&mut self, given: Entity) -> Result<String> {
        let (db, container) = (self.db, self.container);
        let (aliases, properties) = (given.aliases.unwrap_or_default(), given.properties.unwrap_or_default());
        check_name("name", &given.name)?;
        limits::optional_name("id", given.id.as_deref())?;
        limits::optional_name("entity_type", given.entity_type.as_deref())?;
        limits::at_most("aliases", aliases.len(), MOST_ALIASES, "names")?;
        aliases.iter().try_for_each(|alias| check_name("an alias", alias))?;
        properties.require_object("properties")?;
        limits::at_most("properties", properties.text().len(), limits::METADATA_BYTES, "bytes")?;

        let known = match &given.id {
            Some(id) => db.first(&sql::BY_ID, &[&container, id], name),
            None => at_most_one(called(db, container, &given.name), &given.name)?,
        };
        let entity = match (&known, given.id.clone()) {
            (Some(known), _) => known.entity.clone(),
            (None, Some(id)) => id,
            (None, None) => {
                // The id that goes with the name is taken if its entity has been renamed.
                let id = name_id(&name_key(&given.name));
                if db.first(&sql::BY_ID, &[&container, &id], name).is_some() {
                    crate::write::new_id().to_string()
                } else {
                    id
                }
            }
        };
        let own = db.first(&sql::BY_ID, &[&container, &entity], name);
        let is_renamed = given.id.as_ref() == Some(&entity) && own.as_ref().is_some_and(|own| own.name != given.name);
        let own_name = own.as_ref().filter(|_| !is_renamed).map_or(&given.name, |own| &own.name);
        self.declare(&entity, &entity, own_name, given.entity_type.as_deref(), &properties);
        if is_renamed {
            let edges = self.reword_edges_at(&entity)?;
            db.run(&edges::DROP_SUMMARIES, &[&container, &edges]);
        }

        for alias in aliases.iter().chain([&given.name]) {
            let key = name_key(alias);
            let namesakes = db.all(&sql::BY_KEY, &[&container, &key], name);
            if !namesakes.iter().any(|other| other.entity == entity && other.is_declared) {
                self.declare(&stable_id(["alias", &entity, &key]).to_string(), &entity, alias, None, &Json::default());
            }
            // What memories have said under this name is about this entity, unless another has the name too.
            let others: Vec<&Name> = namesakes.iter().filter(|other| other.entity != entity).collect();
            let is_loose = |other: &Name| other.id == other.entity && (!other.is_declared || other.id == other.name);
            if others.iter().all(|other| is_loose(other)) {
                others.iter().for_each(|other| _ = db.run(&sql::JOIN, &[&container, &entity, &other.id, &"spelling"]));
            }
        }
        Ok(entity)
    }

    pub fn merge_entities(&mut self, keep: &str, other: &str) -> Result<String> {
        let (keep, other) = (self.require_entity(keep)?, self.require_entity(other)?);
        let own = self.db.all(&sql::OF_ENTITY, &[&self.container, &keep.entity], name);
        if keep.id == other.id || own.is_empty() {
            return Err(Error::invalid("keep and other name the same entity", "Name two entities."));
        }
        // The caller vouches for what maintenance had only guessed.
        for entity in [&keep.entity, &other.entity] {
            self.db.run(&sql::JOIN, &[&self.container, &keep.entity, entity, &"caller"]);
        }
        self.changes.graph += 1;
        self.changes.is_regrouped = true;
        self.log("aliased", "A caller merged two entities.", None, &[]);
        Ok(keep.entity)
    }

    pub fn split_entity(&mut self, alias: &str) -> Result<String> {
        let (db, container) = (self.db, self.container);
        let alias = self.require_entity(alias)?;
        let names = db.all(&sql::OF_ENTITY, &[&container, &alias.entity], name);
        let is_only_spelling = names.iter().all(|other| other.key == alias.key) && alias.id != alias.entity;
        let (leaving, staying): (Vec<_>, Vec<_>) = names
            .iter()
            .partition(|other| if is_only_spelling { other.id == alias.id } else { other.key == alias.key });
        if staying.is_empty() {
            let message = format!("entity \"{}\" has no other name", Error::excerpt(&alias.name));
            return Err(Error::new(Code::WrongState, message, "Give one of the aliases that memory.entities lists."));
        }
        self.revive_by_alias(std::slice::from_ref(&alias.entity))?;
        let ids = |names: &[&Name]| names.iter().map(|name| name.id.clone()).collect::<Vec<_>>();
        self.regroup(&ids(&leaving), "spelling");
        if staying.iter().all(|other| other.id != alias.entity) {
            self.regroup(&ids(&staying), "caller");
        }
        db.run(&sql::SET_FULL_NAME, &[&container, &alias.entity, &None::<&str>]);
        db.run(&sql::SET_APART, &[&container, &ids(&leaving)]);
        self.changes.graph += 1;
        self.changes.is_regrouped = true;
        self.log("split", "A caller split an alias from its entity.", None, &[]);
        Ok(leaving[0].id.clone())
    }

    /// Makes these names one entity, with the id of the first.
    fn regroup(&self, ids: &[String], joined_by: &str) {
        let (entities, reasons) = (vec![ids[0].clone(); ids.len()], vec![joined_by.to_owned(); ids.len()]);
        self.db.run(&sql::ASSIGN, &[&self.container, &ids, &entities, &reasons]);
    }

    /// Takes back the merges that maintenance made into these entities. The next pass makes those that still hold.
    pub fn unguess_aliases(&self, entities: &[String]) {
        let read = |row: &Row| (row.get::<String>(c"id"), row.get::<String>(c"own_entity"));
        let (ids, own): (Vec<_>, Vec<_>) =
            self.db.all(&sql::GUESSED, &[&self.container, &entities], read).into_iter().unzip();
        if !ids.is_empty() {
            self.db.run(&sql::ASSIGN, &[&self.container, &ids, &own, &vec!["spelling".to_owned(); ids.len()]]);
        }
        entities
            .iter()
            .for_each(|entity| _ = self.db.run(&sql::SET_FULL_NAME, &[&self.container, entity, &None::<&str>]));
    }

    /// For entities that have lost a name, which may have been the one that gave them their id.
    pub(super) fn mend_entities(&mut self, entities: Vec<String>) {
        for entity in entities {
            let names = || self.db.all(&sql::OF_ENTITY, &[&self.container, &entity], name);
            if names().is_empty() {
                continue;
            }
            self.unguess_aliases(std::slice::from_ref(&entity));
            let left: Vec<String> = names().into_iter().map(|name| name.id).collect();
            if left.first().is_some_and(|first| *first != entity) {
                self.regroup(&left, "caller");
            }
            // A summary's title may hold the name.
            self.db.run(&edges::DROP_ALL_SUMMARIES, &[&self.container]);
            self.changes.is_regrouped = true;
        }
    }
}
