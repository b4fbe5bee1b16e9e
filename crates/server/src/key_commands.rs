//! `memory-server key …`

use std::io::Write;

use chrono::{TimeDelta, Utc};
use uuid::Uuid;

use crate::database::Database;
use crate::error::Result;
use crate::keys::{self, Access, EVERYTHING, Key, NewKey};
use crate::queries::keys as sql;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new key, which cannot be shown again. It works for servers that connect as the same role
    Create {
        /// What the key is for
        name: String,
        /// A container that it reaches, or a prefix ending in *. May be repeated
        #[arg(long = "container", default_value = EVERYTHING, value_name = "NAME")]
        containers: Vec<String>,
        #[arg(long, value_enum, default_value = "write")]
        access: Access,
        #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u16).range(1..))]
        expires_in_days: Option<u16>,
        /// The most requests a minute, in place of the server's own limit
        #[arg(long, value_name = "N")]
        rate_limit: Option<i64>,
    },
    /// Print each key's id, state, role, access, containers and name
    List,
    /// Stop a key from working, at once
    Revoke { id: Uuid },
}

pub async fn run(database: &Database, command: Command) -> Result<()> {
    let mut out = std::io::stdout();
    match command {
        Command::Create { name, containers, access, expires_in_days, rate_limit } => {
            let expires_at = expires_in_days.map(|days| Utc::now() + TimeDelta::days(days.into()));
            let wanted = NewKey { name, containers, access, expires_at, rate_limit, rate_window_ms: None };
            let created = wanted.create(database).await?;
            eprintln!("Created key {}. Keep the secret: it is stored only as a hash.", created.id);
            writeln!(out, "{}", created.secret)?;
        }
        Command::List => {
            for key in database.ask::<Vec<Key>>(sql::LIST, &[]).await? {
                let state = match (key.revoked_at, key.expires_at) {
                    (Some(_), _) => "revoked",
                    (_, Some(end)) if end <= Utc::now() => "expired",
                    _ => "active",
                };
                let (access, containers) = (key.access.name(), key.containers.join(","));
                writeln!(out, "{}\t{state}\t{}\t{access}\t{containers}\t{}", key.id, key.role, key.name)?;
            }
        }
        Command::Revoke { id } => keys::revoke(database, id).await?,
    }
    Ok(())
}
