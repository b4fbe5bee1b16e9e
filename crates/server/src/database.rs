//! The pool of connections to PostgreSQL.

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::tokio_postgres::Config;
use deadpool_postgres::tokio_postgres::config::SslMode;
use deadpool_postgres::tokio_postgres::types::{Json, ToSql};
use deadpool_postgres::{Client, Hook, HookError, Manager, Pool, PoolError, Runtime};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::time::timeout;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{Error, Result, with_sources};
use crate::queries::connection as sql;
use crate::tls;
use crate::turns::{Turn, Turns};

pub type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

const CONNECTING: Duration = Duration::from_secs(5);
const WAITING: Duration = Duration::from_secs(30);
const RUNNING: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Database {
    pool: Pool,
    tls: MakeRustlsConnect,
    turns: Arc<Turns>,
}

#[derive(Deserialize)]
pub struct Inspection {
    /// Of the extension, if it is installed.
    pub version: Option<String>,
    pub is_superuser: bool,
}

impl Database {
    /// Connects only when first used, so a server can start while the database is away.
    pub fn new(url: &str, size: usize) -> Result<Database> {
        let (url, wishes) = tls::Wishes::take_from(url);
        let mut config: Config = url.parse().map_err(|error| {
            Error::invalid(with_sources(&error), "Write the database's URL as postgresql://role@host:port/database.")
        })?;
        config.ssl_mode(match wishes.mode.as_str() {
            "disable" => SslMode::Disable,
            "allow" | "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            other => return Err(Error::invalid(format_args!("unknown sslmode \"{other}\""), "Try verify-full.")),
        });
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name(env!("CARGO_PKG_NAME"));
        }
        config.keepalives_idle(Duration::from_secs(30)).tcp_user_timeout(WAITING);

        let tls = wishes.connector()?;
        let pool = Pool::builder(Manager::new(config, tls.clone()))
            .max_size(size)
            .runtime(Runtime::Tokio1)
            .create_timeout(Some(CONNECTING))
            .wait_timeout(Some(WAITING))
            .post_create(Hook::async_fn(|client, _| {
                Box::pin(async { client.batch_execute(sql::PREPARE).await.map_err(HookError::Backend) })
            }))
            .build()
            .map_err(Error::internal)?;
        Ok(Database { pool, tls, turns: Arc::new(Turns::new(size)) })
    }

    /// A connection whose `search_path` finds the extension's functions.
    pub async fn client(&self) -> Result<Client> {
        self.pool.get().await.map_err(|error| match error {
            PoolError::Backend(cause) => Error::unavailable(with_sources(&cause)),
            other => Error::unavailable(other),
        })
    }

    pub async fn turn(&self, container: &str) -> Result<Turn<'_>> {
        timeout(RUNNING, self.turns.wait(container))
            .await
            .map_err(|_| Error::unavailable("a container stayed busy too long"))
    }

    /// Runs a query that returns one JSON value. No row reads as `null`.
    pub async fn ask<T: DeserializeOwned>(&self, query: &str, values: Values<'_>) -> Result<T> {
        parse(self.json(query, values).await?.as_deref())
    }

    /// The same with `memory.scope` set for just this statement, which takes no further round trip.
    pub async fn ask_within<T: DeserializeOwned>(&self, scope: &str, query: &str, values: Values<'_>) -> Result<T> {
        let slot = values.len() + 1;
        let fenced = format!("SELECT CASE WHEN set_config('memory.scope', ${slot}, true) <> '' THEN ({query}\n) END");
        parse(self.json(&fenced, &[values, &[&scope]].concat()).await?.as_deref())
    }

    pub async fn inspect(&self) -> Result<Inspection> {
        timeout(CONNECTING, self.ask(sql::INSPECT, &[])).await.map_err(Error::unavailable)?
    }

    async fn json(&self, query: &str, values: Values<'_>) -> Result<Option<Box<RawValue>>> {
        let client = self.client().await?;
        let run = async { client.query_opt(&client.prepare_cached(query).await?, values).await };
        let Ok(row) = timeout(RUNNING, run).await else {
            let cancel = Client::take(client).cancel_token();
            let _ = timeout(CONNECTING, cancel.cancel_query(self.tls.clone())).await;
            return Err(Error::unavailable("a statement took too long"));
        };
        let value = row?.map(|row| row.try_get::<_, Option<Json<Box<RawValue>>>>(0)).transpose();
        Ok(value.map_err(Error::internal)?.flatten().map(|json| json.0))
    }
}

fn parse<T: DeserializeOwned>(json: Option<&RawValue>) -> Result<T> {
    serde_json::from_str(json.map_or("null", RawValue::get))
        .map_err(|_| Error::internal(format_args!("the database's reply is no {}", std::any::type_name::<T>())))
}
