//! API keys, and which containers each reaches.

use axum::http::StatusCode;
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use crate::database::Database;
use crate::error::{Error, Result};
use crate::queries::keys as sql;
use crate::store::Time;

pub const EVERYTHING: &str = "*";

#[derive(Clone, Copy, Deserialize, PartialEq, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Access::Read => "read",
            Access::Write => "write",
        }
    }
}

#[derive(Clone, Deserialize)]
pub struct Key {
    pub id: Uuid,
    pub role: String,
    pub name: String,
    /// Names, and prefixes that end in `*`.
    pub containers: Vec<String>,
    pub access: Access,
    pub rate_limit: Option<u64>,
    pub rate_window_ms: u64,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

impl Key {
    /// Asks the database each time, so that a revoked key stops working at once on every server.
    pub async fn check(database: &Database, secret: &str) -> Result<Key> {
        let key: Option<Key> = match secret.starts_with("sm_") {
            true => database.ask(sql::CHECK, &[&digest(&SHA256, secret.as_bytes()).as_ref()]).await?,
            false => None,
        };
        key.ok_or_else(|| {
            let hint = "Send \"Authorization: Bearer sm_…\" with a key from `memory-server key create`.";
            Error::new(StatusCode::UNAUTHORIZED, "the API key is missing, wrong, expired or revoked", hint)
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.containers.iter().map(String::as_str).filter(|pattern| !pattern.ends_with('*'))
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.containers.iter().filter_map(|pattern| pattern.strip_suffix('*'))
    }

    /// For a prefix, whether it reaches all that is under it.
    pub fn reaches(&self, container: &str) -> bool {
        self.names().any(|name| name == container) || self.manages(container.strip_suffix('*').unwrap_or(container))
    }

    /// A key for named containers works inside them. One for a prefix may also delete and merge them.
    pub fn manages(&self, container: &str) -> bool {
        self.prefixes().any(|prefix| container.starts_with(prefix))
    }

    pub fn is_scoped(&self) -> bool {
        !self.prefixes().any(str::is_empty)
    }

    /// The narrowest value of `memory.scope` that includes all its containers.
    pub fn fence(&self) -> Option<String> {
        let (first, others) = self.containers.split_first()?;
        let shared = others.iter().fold(first.as_str(), |shared, other| {
            let length = shared.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            &shared[..length]
        });
        let fence = if others.is_empty() { first.clone() } else { format!("{}*", shared.trim_end_matches('*')) };
        (fence != EVERYTHING).then_some(fence)
    }
}

pub struct NewKey {
    pub name: String,
    pub containers: Vec<String>,
    pub access: Access,
    pub expires_at: Option<Time>,
    pub rate_limit: Option<i64>,
    pub rate_window_ms: Option<i64>,
}

#[derive(Deserialize)]
pub struct Created {
    pub id: Uuid,
    pub secret: String,
}

impl NewKey {
    pub async fn create(&self, database: &Database) -> Result<Created> {
        let options = json!({"rate_limit": self.rate_limit, "rate_window_ms": self.rate_window_ms});
        let access = self.access.name();
        database.ask(sql::CREATE, &[&self.name, &self.containers, &access, &self.expires_at, &options]).await
    }
}

pub async fn revoke(database: &Database, id: Uuid) -> Result<()> {
    database.ask(sql::REVOKE, &[&id]).await
}
