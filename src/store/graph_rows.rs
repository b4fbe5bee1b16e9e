//! Rows of names and edges.

use memory_core::{Importance, Json, Time};
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::row::rows;
use crate::pg::CopiedRow;

rows! {
    /// One of an entity's names.
    pub struct Name { id: String, entity: String = entity_id, key: String, name: String, is_declared: bool }

    pub struct TitledName { name: Name, full_name: String }

    /// A name with all that maintenance keeps about it.
    pub struct SurveyedName {
        id: String,
        entity: String = entity_id,
        key: String,
        name: String,
        full_name: Option<String>,
        entity_type: Option<String>,
        joined_by: Option<String>,
        is_declared: bool,
        is_apart: bool,
        is_shown: bool,
        rank: f64,
        community: Option<Uuid> = community_id,
    }

    #[derive(Clone)]
    pub struct MergeableEntity { id: String, name: String, entity_type: Option<String>, is_declared: bool, is_compared: bool }

    pub struct DatedEdge { source_id: String, target_id: String, relation: String, given_from: Option<Time>, hit_id: Option<Uuid> }

    /// A loaded edge with all that its text is made from.
    pub struct WordedEdge {
        id: String,
        ord: u32,
        content: String,
        description: String,
        relation_type: String,
        said_at: Time,
        source_name: String,
        target_name: String,
    }

    /// A loaded edge with every word that its caller gave.
    pub struct SpelledEdge { hit_id: Uuid, source: String, target: String, content: String, words: String }

    pub struct ValidEdge {
        id: String,
        source_id: String,
        relation: String,
        target_id: String,
        memory_id: Option<Uuid>,
        /// It starts with the columns of `memory.edges`.
        whole: CopiedRow,
    }

    pub struct RivalEdge {
        id: String,
        hit_id: Option<Uuid>,
        memory_id: Option<Uuid>,
        source_id: String,
        target_id: String,
        priority: i64,
        importance: Importance,
        given_from: Option<Time>,
        given_until: Option<Time>,
        created_at: Time,
        ruled_from: Option<Time>,
        ruled_until: Option<Time>,
        superseded_by: Option<String>,
        is_hidden: bool,
    }

    pub struct FoundEdge {
        id: String,
        hit_id: Uuid,
        ord: u32,
        content: String,
        properties: Json,
        vitals: Vitals,
        forgotten_at: Option<Time>,
        created_at: Time,
        valid_from: Option<Time>,
        valid_until: Option<Time>,
    }



    pub struct CurrentEdge {
        id: String,
        source_id: String,
        target_id: String,
        weight: f64,
        valid_from: Option<Time>,
        valid_until: Option<Time>,
        is_stated: bool,
        is_episode: bool,
        relation: String,
        /// The start of its statement.
        text: String,
    }
}

/// An edge that a caller loads. Its ends are the ids of names.
pub struct LoadedEdge<'a> {
    pub id: &'a str,
    pub source: &'a str,
    pub target: &'a str,
    pub relation_type: &'a str,
    pub relation: &'a str,
    pub weight: f64,
    pub priority: i64,
    pub valid_from: Option<Time>,
    pub valid_until: Option<Time>,
    pub hit_id: Uuid,
    pub ord: u32,
    pub content: &'a str,
    pub description: &'a str,
    pub importance: Importance,
    pub properties: &'a Json,
    pub record: &'a Json,
}

/// The columns of mentions to store.
#[derive(Default)]
pub struct Mentions {
    pub memories: Vec<Uuid>,
    pub ids: Vec<String>,
    pub keys: Vec<String>,
    pub names: Vec<String>,
    pub types: Vec<String>,
    pub is_speaker: Vec<u32>,
}
