//! Edges that callers load.

use std::collections::BTreeSet;

use memory_core::graphmem::{self, DEFAULT_ID};
use memory_core::{Code, Error, Importance, Json, Result, Settings, Time, limits, time_from_json};
use memory_evolve::names::{relation_key, stable_id};
use memory_evolve::rivalry::End;
use memory_search::ItemKind;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::entities::{check_name, edge_end};
use super::rivals::{contest, contest_of, settle_rivals};
use crate::pg;
use crate::store::{self, DatedEdge, LoadedEdge};
use crate::write::{self, Item, Writer};

const MOST_WEIGHT: f64 = 1e12;

pub struct Edge {
    pub id: Option<String>,
    pub source: String,
    pub relation_type: String,
    pub target: String,
    pub description: String,
    pub weight: f64,
    pub valid_from: Option<Time>,
    pub valid_until: Option<Time>,
    pub priority: i64,
    pub importance: Importance,
    pub properties: Json,
    /// The JSON that it came as. Without one, it is written from the fields above.
    pub record: Option<Json>,
    pub user_id: Option<String>,
    pub memory_id: Option<String>,
}

/// An edge in GraphMem's field names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EdgeRecord {
    id: Option<String>,
    source_id: String,
    target_id: String,
    relation_type: String,
    description: Option<String>,
    weight: Option<f64>,
    valid_from: Option<Value>,
    valid_until: Option<Value>,
    user_id: Option<String>,
    memory_id: Option<String>,
    properties: Option<Json>,
    priority: Option<i64>,
    importance: Option<Importance>,
}

impl EdgeRecord {
    pub fn container(&self) -> String {
        graphmem::container(self.user_id.as_deref().unwrap_or(DEFAULT_ID), self.memory_id.as_deref())
    }

    pub fn into_edge(self, record: Json, settings: &Settings) -> Result<Edge> {
        let zone = settings.time_zone.0;
        let time = |what, value: Option<Value>| value.map(|value| time_from_json(what, &value, zone)).transpose();
        Ok(Edge {
            id: self.id,
            source: self.source_id,
            relation_type: self.relation_type,
            target: self.target_id,
            description: self.description.unwrap_or_default(),
            weight: self.weight.unwrap_or(1.0),
            valid_from: time("valid_from", self.valid_from)?,
            valid_until: time("valid_until", self.valid_until)?,
            priority: self.priority.unwrap_or_default(),
            importance: self.importance.unwrap_or(Importance::Medium),
            properties: self.properties.unwrap_or_default(),
            record: Some(record),
            user_id: self.user_id,
            memory_id: self.memory_id,
        })
    }
}

impl Edge {
    fn check(&self) -> Result<()> {
        check_name("source", &self.source)?;
        check_name("relation_type", &self.relation_type)?;
        check_name("target", &self.target)?;
        limits::optional_name("id", self.id.as_deref())?;
        limits::optional_name("user_id", self.user_id.as_deref())?;
        limits::optional_name("memory_id", self.memory_id.as_deref())?;
        limits::note("description", Some(&self.description))?;
        limits::time("valid_from", self.valid_from)?;
        limits::time("valid_until", self.valid_until)?;
        self.properties.require_object("properties")?;
        limits::at_most("properties", self.properties.text().len(), limits::METADATA_BYTES, "bytes")?;
        if !(0.0..=MOST_WEIGHT).contains(&self.weight) {
            return Err(Error::invalid(format!("weight is {}", self.weight), "Give a number from 0 to 1e12."));
        }
        in_order(self.valid_from, "valid_until", self.valid_until)
    }
}

fn in_order(start: Option<Time>, what: &str, end: Option<Time>) -> Result<()> {
    match start.zip(end) {
        Some((start, end)) if end < start => Err(Error::invalid(
            format!("{what} {end} is before valid_from {start}"),
            "An edge cannot end before it starts.",
        )),
        _ => Ok(()),
    }
}

/// What a search matches and returns.
fn wording(source: &str, relation_type: &str, target: &str, description: &str) -> String {
    let words = |text: &str| relation_key(text).replace('_', " ");
    let plain = format!("{source} {} {target}", words(relation_type));
    let names =
        |end: &str| words(description).contains(words(end).trim_end_matches(|c: char| c.is_numeric() || c == ' '));
    match () {
        () if limits::is_blank(description) => plain,
        () if names(source) && names(target) => description.to_owned(),
        () => format!("{plain}: {description}"),
    }
}

pub fn index_edge(writer: &mut Writer, text: &str, said_at: Time) -> Result<u32> {
    let (kind, text) = (ItemKind::Edge, text.to_owned());
    write::index_item(
        writer,
        Item { kind, text, encoding: None, place: None, speaker: None, assistant: false, said_at, event: None },
    )
}

/// Stores the edges and returns their ids. One with a known id is replaced; so is one that has no id and is
/// given again with the same ends, type and start. An error names the edge by the number that comes with it.
pub fn add_edges(
    writer: &mut Writer,
    edges: impl IntoIterator<Item = (Option<usize>, Result<Edge>)>,
) -> Result<Vec<String>> {
    let mut contests = BTreeSet::new();
    let add = |(number, edge): (Option<usize>, Result<Edge>)| {
        let added = edge.and_then(|edge| add_edge(writer, edge, &mut contests));
        added.map_err(|error| match number {
            Some(number) => error.about(format_args!("edge {number}")),
            None => error,
        })
    };
    let ids = edges.into_iter().map(add).collect::<Result<_>>()?;
    contests.iter().for_each(|(relation, end, entity)| settle_rivals(writer, relation, *end, entity));
    Ok(ids)
}

fn add_edge(writer: &mut Writer, edge: Edge, contests: &mut BTreeSet<(String, End, String)>) -> Result<String> {
    let (db, container) = (writer.db, writer.container);
    edge.check()?;
    let (source, target) = (edge_end(writer, &edge.source)?, edge_end(writer, &edge.target)?);
    let relation = relation_key(&edge.relation_type);
    let start = edge.valid_from.map(|start| start.to_rfc3339()).unwrap_or_default();
    let id = edge
        .id
        .clone()
        .unwrap_or_else(|| stable_id([&source.id, &relation, &target.id, &start].map(String::as_str)).to_string());
    let content = wording(&source.name, &edge.relation_type, &target.name, &edge.description);

    let ord = match store::edges::stored(db, container, &id) {
        Some((None, ..)) => {
            let message = format!("edge \"{id}\" is stated by a memory");
            return Err(Error::new(Code::WrongState, message, "Patch that memory, or give this edge another id."));
        }
        Some((Some(ord), _, old)) => {
            contests.extend(contest_of(writer, &id));
            store::edges::drop_summaries(db, container, std::slice::from_ref(&id));
            (old.as_ref() == Some(&content)).then_some(ord).or_else(|| {
                write::unindex(writer, ord);
                None
            })
        }
        None => None,
    };
    let ord = ord.map_or_else(|| index_edge(writer, &content, edge.valid_from.unwrap_or_else(pg::now)), Ok)?;

    let record = match &edge.record {
        Some(record) if edge.id.is_some() => record.clone(),
        Some(record) => record.merged(&Json::of(&json!({"id": id}))),
        None => Json::of(&json!({
            "id": id, "source_id": source.entity, "target_id": target.entity, "relation_type": edge.relation_type,
            "description": edge.description, "weight": edge.weight, "valid_from": edge.valid_from,
            "valid_until": edge.valid_until, "priority": edge.priority, "importance": edge.importance,
            "user_id": edge.user_id.as_deref().unwrap_or(container),
            "memory_id": edge.memory_id.as_deref().unwrap_or(DEFAULT_ID),
        }))
        .merged(&Json::trusted(format!("{{\"properties\": {}}}", edge.properties.text()))),
    };
    let hit_id: Uuid = id.parse().unwrap_or_else(|_| store::new_id());
    let loaded = LoadedEdge {
        id: &id,
        source: &source.id,
        target: &target.id,
        relation_type: &edge.relation_type,
        relation: &relation,
        weight: edge.weight,
        priority: edge.priority,
        valid_from: edge.valid_from,
        valid_until: edge.valid_until,
        hit_id,
        ord,
        content: &content,
        description: &edge.description,
        importance: edge.importance,
        properties: &edge.properties,
        record: &record,
    };
    store::edges::upsert(db, container, &loaded, pg::now());
    writer.changes.graph += 1;
    writer.changes.may_fade |= edge.importance == Importance::Low;
    contests.extend(contest(writer, relation, source.entity, target.entity));
    Ok(id)
}

pub fn supersede_edge(writer: &mut Writer, id: &str, end: Time) -> Result<()> {
    limits::time("end_time", Some(end))?;
    let DatedEdge { given_from: start, hit_id, .. } =
        store::edges::dated(writer.db, writer.container, id).ok_or_else(|| no_edge(writer, id))?;
    in_order(start, "end_time", Some(end))?;
    store::edges::end(writer.db, writer.container, id, end);
    if let Some((relation, end, entity)) = contest_of(writer, id) {
        settle_rivals(writer, &relation, end, &entity);
    }
    writer.changes.graph += 1;
    writer.log("ended", "A caller ended an edge.", None, hit_id.as_slice());
    Ok(())
}

pub(super) fn no_edge(writer: &Writer, id: &str) -> Error {
    let message = format!("container \"{}\" has no edge with id \"{}\"", writer.container, Error::excerpt(id));
    Error::new(Code::NotFound, message, "The view memory.edges lists them.")
}

/// After a name has changed. Returns the ids of the loaded edges that end at it.
pub(super) fn reword_edges_at(writer: &mut Writer, name: &str) -> Result<Vec<String>> {
    let edges = store::edges::loaded_at(writer.db, writer.container, name);
    for edge in &edges {
        let content = wording(&edge.source_name, &edge.relation_type, &edge.target_name, &edge.description);
        if content != edge.content {
            write::unindex(writer, edge.ord);
            let ord = index_edge(writer, &content, edge.said_at)?;
            store::edges::reword(writer.db, writer.container, &edge.id, ord, &content);
        }
    }
    Ok(edges.into_iter().map(|edge| edge.id).collect())
}
