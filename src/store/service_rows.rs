//! Rows of grants, keys, endpoints, jobs, logs and followed tables.

use memory_core::{Access, Json, Time};
use pgrx::pg_sys::Oid;
use uuid::Uuid;

use super::row::rows;

rows! {
    /// A grant or a layer of settings.
    pub struct PatternRow { pattern: String, access: Option<Access>, settings: Option<Json> }

    pub struct EndpointRow {
        provider: String,
        url: String,
        model: String,
        key_env: Option<String>,
        options: Json,
        paused_at: Option<Time>,
        paused_until: Option<Time>,
        pause_reason: Option<String>,
        is_misconfigured: bool,
    }

    #[derive(Clone, Default)]
    pub struct CallCounts {
        calls: i64,
        failures: i64,
        input_tokens: i64,
        output_tokens: i64,
        milliseconds: f64,
        called_at: Option<Time>,
        failed_at: Option<Time>,
        error: Option<String>,
    }

    pub struct ModelRow { id: i16, dimensions: u32, endpoint: Option<String>, name: String, centre: Option<Vec<f64>> }

    pub struct ClaimedJob { id: Uuid, subject: Uuid, payload: Json, attempts: u32, claims: u32, created_at: Time }

    /// How far maintenance has got with a container.
    #[derive(Default)]
    pub struct Progress {
        next_ord: u32,
        settings: i64,
        ranked_at: Option<Time>,
        ranked_edges: i64,
        graph_changes: i64,
        next_boundary: Option<Time>,
        next_fading: Option<Time>,
    }

    /// A caller's own words in a log, and the rows that they are about.
    pub struct Note { id: Uuid, note: String, ids: Vec<Uuid> }

    /// An application's table, as the catalog describes it.
    pub struct SourceTable {
        name: String,
        qualified_name: String,
        is_followable: bool,
        may_trigger: bool,
        columns: Vec<String>,
        key_columns: Vec<String>,
        key_types: Vec<String>,
    }

    #[derive(Clone)]
    pub struct FollowRow {
        id: Uuid,
        source: Oid,
        content_column: String,
        container_column: String,
        role: Oid,
        label: String,
        options: Json,
        expressions: Json,
        is_stopped: bool,
    }

    /// A container, its embedding model, and how many ordinals it has given out.
    pub struct Listed { container: String, model: i16, ordinals: u32 }

    pub struct CallersFollow { follow: FollowRow, is_callers: bool, was_dropped: bool }

    pub struct RowChange { due: Time, id: Uuid, follow: Uuid = follow_id, attempts: u32, key: Option<Vec<String>> }

    /// What was ingested of a followed row.
    pub struct KnownRow { target: String, document_id: Uuid, content_digest: Vec<u8>, labels_digest: Vec<u8> }
}

pub struct ApiKey {
    pub id: Uuid,
    pub digest: Vec<u8>,
    pub role: Oid,
    pub role_name: String,
    pub name: String,
    pub containers: Vec<String>,
    pub access: Access,
    pub rate_limit: Option<i64>,
    pub rate_window_ms: i64,
    pub expires_at: Option<Time>,
}

pub struct Recall<'a> {
    pub id: Uuid,
    pub at: Time,
    pub function: &'a str,
    pub actor: String,
    pub query: Option<&'a str>,
    pub request_id: Option<&'a str>,
    pub ids: Vec<Uuid>,
    pub scores: Vec<f64>,
}
