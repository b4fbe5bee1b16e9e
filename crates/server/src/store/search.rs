use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::metadata::Metadata;
use super::{Address, Time, containers};
use crate::error::Result;
use crate::queries::search as sql;
use crate::session::Session;

#[derive(Default)]
pub struct Search<'a> {
    pub container: &'a str,
    pub also: &'a [String],
    pub query: &'a str,
    pub limit: i64,
    /// As `mem_search` names them.
    pub mode: &'static str,
    pub filter: Option<&'a Value>,
    pub threshold: f64,
    pub with_forgotten: bool,
    pub rerank: bool,
    pub rewrite: bool,
}

#[derive(Deserialize)]
pub struct Hit {
    pub container: String,
    pub id: Uuid,
    hit: String,
    pub content: String,
    pub score: f64,
    pub document_id: Option<Uuid>,
    pub said_at: Time,
    pub created_at: Time,
    pub is_latest: bool,
    pub is_inference: bool,
    pub is_forgotten: bool,
    pub metadata: Metadata,
    pub version: Option<i64>,
    pub root_id: Option<Uuid>,
    pub position: Option<i64>,
}

impl Hit {
    pub fn address(&self) -> Address {
        Address::new(&self.container, self.id)
    }

    pub fn document(&self) -> Option<Address> {
        self.document_id.map(|id| Address::new(&self.container, id))
    }

    /// The text of a memory, or of an edge, which the API has no other place for.
    pub fn memory(&self) -> Option<String> {
        (self.hit != "chunk").then(|| self.content.clone())
    }

    pub fn chunk(&self) -> Option<String> {
        (self.hit == "chunk").then(|| self.content.clone())
    }
}

impl Search<'_> {
    pub async fn run(&self, session: &Session) -> Result<Vec<Hit>> {
        let Search { container, also, query, limit, mode, filter, threshold, with_forgotten, rerank, rewrite } = self;
        session
            .ask(
                sql::SEARCH,
                &[container, query, limit, mode, filter, threshold, also, with_forgotten, rerank, rewrite],
            )
            .await
    }
}

#[derive(Deserialize)]
pub struct Fact {
    section: String,
    pub id: Uuid,
    pub content: String,
}

pub struct Profile {
    facts: Vec<Fact>,
    buckets: Vec<String>,
}

impl Profile {
    /// With the buckets that are `wanted`, or all of them.
    pub async fn load(
        session: &Session,
        container: &str,
        filter: Option<&Value>,
        wanted: Option<&[String]>,
    ) -> Result<Profile> {
        let mut buckets: Vec<String> = containers::buckets(session, container).await?.into_keys().collect();
        buckets.retain(|name| wanted.is_none_or(|wanted| wanted.contains(name)));
        Ok(Profile { facts: session.ask(sql::PROFILE, &[&container, &filter, &buckets]).await?, buckets })
    }

    pub fn section<T>(&self, name: &str, show: impl Fn(&Fact) -> T) -> Vec<T> {
        self.facts.iter().filter(|fact| fact.section == name).map(show).collect()
    }

    pub fn buckets<T>(&self, show: impl Fn(&Fact) -> T) -> BTreeMap<String, Vec<T>> {
        self.buckets.iter().map(|name| (name.clone(), self.section(name, &show))).collect()
    }

    /// Empty if nothing is known.
    pub fn markdown(&self) -> String {
        let bullet = |fact: &Fact| format!("- {}\n", one_line(&fact.content));
        let built_in = ["static", "dynamic"].map(|name| (name.to_owned(), self.section(name, bullet)));
        let sections = built_in.into_iter().chain(self.buckets(bullet)).filter(|(_, facts)| !facts.is_empty());
        sections.map(|(name, facts)| format!("## {name}\n{}", facts.concat())).collect::<Vec<_>>().join("\n")
    }
}

/// Keeps stored text from posing as a heading, or as another item of the list that it stands in.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub async fn context(session: &Session, container: &str, query: &str) -> Result<String> {
    Ok(session.ask::<Option<String>>(sql::CONTEXT, &[&container, &query]).await?.unwrap_or_default())
}
