//! One caller's way into the database. A container's name reaches a query only after passing through here.

use serde::de::DeserializeOwned;

use crate::database::{Database, Values};
use crate::error::{Error, Result};
use crate::keys::{Access, Key};
use crate::queries::containers as sql;

/// Where Supermemory's own tools write when no container is named.
const DEFAULT_CONTAINER: &str = "sm_project_default";

#[derive(Clone)]
pub struct Session {
    pub database: Database,
    pub key: Key,
    /// The calling application, kept as the source of what it writes.
    pub source: Option<String>,
}

impl Session {
    /// The database also holds a scoped key to its containers, should a route forget to.
    pub async fn ask<T: DeserializeOwned>(&self, query: &str, values: Values<'_>) -> Result<T> {
        match self.key.fence() {
            Some(scope) => self.database.ask_within(&scope, query, values).await,
            None => self.database.ask(query, values).await,
        }
    }

    /// The same for a statement that writes to `container`.
    pub async fn change<T: DeserializeOwned>(&self, container: &str, query: &str, values: Values<'_>) -> Result<T> {
        let _turn = self.database.turn(container).await?;
        self.ask(query, values).await
    }

    pub fn require(&self, access: Access) -> Result<()> {
        if access == Access::Write && self.key.access == Access::Read {
            return Err(Error::forbidden("this API key may only read", "Use a key with write access."));
        }
        Ok(())
    }

    pub fn require_unscoped(&self) -> Result<()> {
        if self.key.is_scoped() {
            return Err(Error::forbidden("a scoped API key cannot do this", "Use a key for all containers."));
        }
        Ok(())
    }

    pub fn require_manager(&self, container: &str) -> Result<()> {
        if !self.key.manages(container) {
            let hint = "Use a key for all containers, or for a prefix of this one.";
            return Err(Error::forbidden("this API key cannot delete or merge that container", hint));
        }
        Ok(())
    }

    /// The container that is named, else the key's only one, else the default.
    pub fn container(&self, named: Option<&str>) -> Result<String> {
        let only = self.key.names().next().filter(|_| self.key.containers.len() == 1);
        let container = named.or(only).unwrap_or(DEFAULT_CONTAINER);
        if !self.key.reaches(container) {
            let message = format!("this API key does not reach the container \"{container}\"");
            return Err(Error::forbidden(message, format_args!("It reaches {}.", self.key.containers.join(", "))));
        }
        Ok(container.to_owned())
    }

    /// The containers that are named, else all that the key reaches.
    pub async fn containers(&self, named: &[&str]) -> Result<Vec<String>> {
        if !named.is_empty() {
            return named.iter().map(|name| self.container(Some(name))).collect();
        }
        let prefixes: Vec<&str> = self.key.prefixes().collect();
        let mut all: Vec<String> = match prefixes.is_empty() {
            true => Vec::new(),
            false => self.ask(sql::WITH_PREFIXES, &[&prefixes]).await?,
        };
        all.extend(self.key.names().filter(|name| !self.key.manages(name)).map(String::from));
        Ok(all)
    }
}
