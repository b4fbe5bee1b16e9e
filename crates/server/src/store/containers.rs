use std::collections::BTreeMap;

use axum::http::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Page, Time, Window};
use crate::error::{Error, Result};
use crate::keys::EVERYTHING;
use crate::queries::containers as sql;
use crate::session::Session;

pub type Buckets = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub display_name: Option<String>,
    pub context: Option<String>,
    pub filter_prompt: Option<String>,
    pub buckets: Buckets,
    pub time_zone: Option<String>,
    pub day_first: bool,
}

#[derive(Deserialize)]
pub struct Container {
    pub name: String,
    pub created_at: Time,
    pub updated_at: Time,
    pub settings: Settings,
    pub documents: i64,
    pub memories: i64,
}

#[derive(Deserialize)]
pub struct Erased {
    pub document: i64,
    pub memory: i64,
}

/// Newest first, of those with `part` in their name.
pub async fn list(session: &Session, part: &str, window: Window) -> Result<Page<Container>> {
    describe(session, &session.containers(&[]).await?, part, window).await
}

pub async fn get(session: &Session, container: &str) -> Result<Container> {
    let mut found = describe(session, &[container.to_owned()], "", Window::ALL).await?;
    found.rows.pop().ok_or_else(|| Error::not_found("container", container))
}

async fn describe(session: &Session, names: &[String], part: &str, window: Window) -> Result<Page<Container>> {
    session.ask(sql::LIST, &[&names, &part, &window.limit, &window.offset()]).await
}

pub async fn settings(session: &Session, container: &str) -> Result<Settings> {
    session.ask(sql::SETTINGS, &[&container]).await
}

/// Those that are set, and the one that `mem_profile` has built in.
pub async fn buckets(session: &Session, container: &str) -> Result<Buckets> {
    let mut buckets = settings(session, container).await?.buckets;
    buckets.entry("preferences".to_owned()).or_insert_with(|| "Likes, dislikes and habits.".to_owned());
    Ok(buckets)
}

/// What is set for the whole database, which the API calls the organisation. Every container inherits it.
pub async fn shared_settings(session: &Session) -> Result<Settings> {
    session.database.ask(sql::OWN_SETTINGS, &[&EVERYTHING]).await
}

pub async fn configure(session: &Session, containers: &str, changes: &Value) -> Result<Settings> {
    session.change(containers, sql::CONFIGURE, &[&containers, changes]).await
}

/// A container's setting takes the place of the database's, so the shared buckets are stored with its own.
pub async fn set_buckets(session: &Session, container: &str, mut own: Buckets) -> Result<Buckets> {
    let shared = shared_settings(session).await?.buckets;
    own.extend(shared.clone());
    let buckets = (own != shared).then_some(own);
    configure(session, container, &json!({"buckets": buckets})).await?;
    self::buckets(session, container).await
}

/// A context that came with a document stays for the container, if the server's role may configure it.
pub async fn keep_context(session: &Session, container: &str, context: Option<&str>) -> Result<()> {
    let Some(context) = context else { return Ok(()) };
    match session.change::<IgnoredAny>(container, sql::KEEP_CONTEXT, &[&container, &context]).await {
        Err(error) if error.status != StatusCode::FORBIDDEN => Err(error),
        _ => Ok(()),
    }
}

pub async fn erase(session: &Session, container: &str) -> Result<Erased> {
    session.require_manager(container)?;
    session.change(container, sql::ERASE, &[&container]).await
}

/// A merge is over before its request is answered, so its id need only say what was merged.
pub struct Merge {
    pub target: String,
    pub sources: Vec<String>,
    /// When the youngest source was made.
    at: Time,
}

impl Merge {
    pub async fn run(session: &Session, target: String, sources: Vec<String>) -> Result<Merge> {
        sources.iter().chain([&target]).try_for_each(|container| session.require_manager(container))?;
        let mut at = Time::MIN_UTC;
        for source in &sources {
            at = at.max(get(session, source).await?.created_at);
        }
        session.change::<i64>(&target, sql::MERGE, &[&target, &sources]).await?;
        Ok(Merge { target, sources, at })
    }

    pub fn id(&self) -> String {
        format!("{}~{}~{}", self.at.timestamp_micros(), self.target, self.sources.join("~"))
    }

    /// Finds it only if the target exists and the sources are gone, or have been made again since.
    pub async fn find(session: &Session, id: &str) -> Result<Merge> {
        let unknown = || Error::not_found("merge", id);
        let parts: Vec<&str> = id.split('~').collect();
        let [at, target, _, ..] = parts[..] else { return Err(unknown()) };
        let at = at.parse().ok().and_then(Time::from_timestamp_micros).ok_or_else(unknown)?;
        let (target, sources) = (session.container(Some(target))?, session.containers(&parts[2..]).await?);
        get(session, &target).await?;
        if describe(session, &sources, "", Window::ALL).await?.rows.iter().any(|source| source.created_at <= at) {
            return Err(unknown());
        }
        Ok(Merge { target, sources, at })
    }
}
