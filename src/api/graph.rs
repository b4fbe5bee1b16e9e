use std::collections::BTreeMap;

use memory_core::{Access, Importance, Json, Result, limits};
use serde::{Deserialize, Serialize};

use super::{erase, write};
use crate::graph::{self, Edge, EdgeRecord, Entity};
use crate::pg::citus::{self, Step};
use crate::pg::{self, Args, CopiedRow, Db, export};
use crate::write::ErasedRow;
use crate::{access, evolve};

export!(Writes: mem_add_entity, mem_add_entities, mem_add_edge, mem_add_edges, mem_supersede_edge);
export!(Writes: mem_merge_entities, mem_split_entity, mem_erase_edge);
export!(Reads: mem_edges);

const DEEPEST: i64 = 10;

/// An array of objects, or one object.
fn items(args: &Args, name: &str) -> Result<Vec<Json>> {
    let json: Json = args.get(name)?;
    let items = if json.require_object(name).is_ok() { vec![json] } else { json.parse(name)? };
    limits::at_most(name, items.len(), limits::BATCH_ITEMS, "items")?;
    Ok(items)
}

fn mem_add_entity(args: &Args) -> Result<String> {
    args.no_options()?;
    let entity = Entity {
        name: args.get("name")?,
        id: args.get("id")?,
        entity_type: args.get("entity_type")?,
        aliases: args.get("aliases")?,
        properties: args.get("properties")?,
    };
    write(&args.get::<String>("container")?, Access::Write, |writer| graph::add_entity(writer, entity))
}

fn mem_add_entities(args: &Args) -> Result<Vec<String>> {
    args.no_options()?;
    let entities = items(args, "entities")?;
    write(&args.get::<String>("container")?, Access::Write, |writer| {
        let add = |(number, json): (usize, &Json)| {
            let added = json.parse_object("entity").and_then(|entity| graph::add_entity(writer, entity));
            added.map_err(|error| error.about(format_args!("entity {number}")))
        };
        (1..).zip(&entities).map(add).collect()
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EdgeOptions {
    user_id: Option<String>,
    memory_id: Option<String>,
}

fn mem_add_edge(args: &Args) -> Result<String> {
    let EdgeOptions { user_id, memory_id } = args.options()?;
    let edge = Edge {
        id: args.get("id")?,
        source: args.get("source")?,
        relation_type: args.get("relation_type")?,
        target: args.get("target")?,
        description: args.get_or("description", String::new())?,
        weight: args.get_or("weight", 1.0)?,
        valid_from: args.get("valid_from")?,
        valid_until: args.get("valid_until")?,
        priority: args.get_or("priority", 0)?,
        importance: args.get_or("importance", Importance::Medium)?,
        properties: args.get_or("properties", Json::default())?,
        record: None,
        user_id,
        memory_id,
    };
    write(&args.get::<String>("container")?, Access::Write, |writer| {
        Ok(graph::add_edges(writer, [(None, Ok(edge))])?.remove(0))
    })
}

fn mem_add_edges(args: &Args) -> Result<Vec<String>> {
    args.no_options()?;
    let chosen: Option<String> = args.get("container")?;
    let edges = items(args, "edges")?;
    let mut ids = vec![String::new(); edges.len()];
    // In order of name, so that two calls cannot deadlock.
    let mut containers: BTreeMap<String, Vec<(usize, Json)>> =
        chosen.iter().map(|name| (name.clone(), Vec::new())).collect();
    for (number, json) in (1..).zip(edges) {
        let container = match &chosen {
            Some(chosen) => chosen.clone(),
            None => parse_record(number, &json)?.container(),
        };
        containers.entry(container).or_default().push((number, json));
    }
    for (container, records) in containers {
        let numbers: Vec<usize> = records.iter().map(|(number, _)| *number).collect();
        let added = Db::write(|db| citus::take_step(db, &container, AddEdges(records)))?;
        numbers.into_iter().zip(added).for_each(|(number, id)| ids[number - 1] = id);
    }
    Ok(ids)
}

/// Edges as JSON, each with its number in the caller's array.
#[derive(Deserialize, Serialize)]
pub struct AddEdges(Vec<(usize, Json)>);

impl Step for AddEdges {
    const NAME: &str = "add edges";
    /// Their ids, in order.
    type Outcome = Vec<String>;

    fn take(self, db: &Db, container: &str) -> Result<Vec<String>> {
        let records = self.0.iter().map(|(number, json)| parse_record(*number, json)).collect::<Result<Vec<_>>>()?;
        let settings = access::container(db, container, Access::Write)?;
        let edge = |((number, json), record): (_, EdgeRecord)| (Some(number), record.into_edge(json, &settings));
        evolve::write(db, container, &settings, |writer| {
            graph::add_edges(writer, self.0.into_iter().zip(records).map(edge))
        })
    }
}

fn parse_record(number: usize, json: &Json) -> Result<EdgeRecord> {
    json.parse_object("edge").map_err(|error| error.about(format_args!("edge {number}")))
}

fn mem_supersede_edge(args: &Args) -> Result<String> {
    args.no_options()?;
    let (id, end): (String, _) = (args.get("id")?, args.get_or("end_time", pg::now())?);
    write(&args.get::<String>("container")?, Access::Write, |writer| graph::supersede_edge(writer, &id, end))?;
    Ok(id)
}

fn mem_edges(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let container: String = args.get("container")?;
    let (entity, relation_type): (Option<String>, Option<String>) = (args.get("entity")?, args.get("relation_type")?);
    let (at, depth) = (args.get_or("valid_at", pg::now())?, limits::count("depth", args.get_or("depth", 1)?, DEEPEST)?);
    limits::time("valid_at", Some(at))?;
    Db::read(|db| {
        access::container(db, &container, Access::Read)?;
        Ok(graph::edges_at(db, &container, entity.as_deref(), relation_type.as_deref(), at, depth))
    })
}

fn mem_merge_entities(args: &Args) -> Result<String> {
    args.no_options()?;
    let (keep, other): (String, String) = (args.get("keep")?, args.get("other")?);
    write(&args.get::<String>("container")?, Access::Write, |writer| graph::merge_entities(writer, &keep, &other))
}

fn mem_split_entity(args: &Args) -> Result<String> {
    args.no_options()?;
    let alias: String = args.get("alias")?;
    write(&args.get::<String>("container")?, Access::Write, |writer| graph::split_entity(writer, &alias))
}

fn mem_erase_edge(args: &Args) -> Result<Vec<ErasedRow>> {
    args.no_options()?;
    let id: String = args.get("id")?;
    erase(&args.get::<String>("container")?, |writer| graph::erase_edge(writer, &id))
}
