//! What each tool does, and what the model reads afterwards. `tools.json` describes them to it.

use std::fmt::Write;

use ring::digest::{Context, SHA256};
use serde::Deserialize;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::keys::Access;
use crate::session::Session;
use crate::store::Time;
use crate::store::documents::{self, Draft, Stored};
use crate::store::memories::{self, Effect, Match, Memory, Topic};
use crate::store::search::{self, Profile, Search, one_line};

/// Unrelated text scores below this.
const THRESHOLD: f64 = 0.3;
const NO_FACT: &str = "It states no lasting fact, so memory_search finds it but no profile shows it. \
    If it should be there, forget this id and store it again with pin.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    #[serde(alias = "containerTag", alias = "namespace")]
    pub container: Option<String>,
    content: Option<String>,
    key: Option<String>,
    pin: Option<bool>,
    query: Option<String>,
    limit: Option<i64>,
    id: Option<String>,
    topic: Option<String>,
    confirm: Option<String>,
    reason: Option<String>,
}

pub struct Call {
    pub session: Session,
    pub container: String,
    pub arguments: Arguments,
}

fn required<'a>(name: &str, value: &'a Option<String>) -> Result<&'a str> {
    value.as_deref().ok_or_else(|| Error::invalid(format_args!("{name} is missing"), "It is required."))
}

impl Call {
    pub async fn store(&self) -> Result<String> {
        self.session.require(Access::Write)?;
        let (content, since) = (self.content()?, memories::clock(&self.session).await?);
        let (key, is_pinned) = (self.arguments.key.as_deref(), self.arguments.pin == Some(true));
        if key.is_some() || is_pinned {
            let id = memories::add_one(&self.session, &self.container, &content, key, is_pinned).await?;
            return self.report(id, since).await;
        }
        let draft = Draft { content: Some(content), ..Draft::default() };
        let Stored { id, status } = documents::add(&self.session, &self.container, draft).await?;
        let report = match self.report(id, since).await? {
            _ if status != "done" => "Its facts are being read in the background.".to_owned(),
            report if report.is_empty() => NO_FACT.to_owned(),
            report => report,
        };
        Ok(format!("Stored, with the id {id}.\n{report}"))
    }

    pub async fn correct(&self) -> Result<String> {
        self.session.require(Access::Write)?;
        let (old, since) = (self.memory_id()?, memories::clock(&self.session).await?);
        self.report(memories::correct(&self.session, &self.container, old, &self.content()?).await?, since).await
    }

    pub async fn history(&self) -> Result<String> {
        let line = |version: &Memory| {
            let state = if version.is_current() { "current" } else { "no longer true" };
            let (text, day) = (one_line(&version.content), version.said_at.date_naive());
            format!("- {text} (said {day}, {state}, id {})\n", version.id)
        };
        let lines: String =
            memories::history(&self.session, &self.container, self.memory_id()?).await?.iter().map(line).collect();
        Ok(if lines.is_empty() { "That memory has been forgotten.".to_owned() } else { lines })
    }

    fn content(&self) -> Result<String> {
        Ok(required("content", &self.arguments.content)?.replace('\0', "\u{fffd}"))
    }

    fn memory_id(&self) -> Result<Uuid> {
        memories::parse_id(required("id", &self.arguments.id)?)
    }

    /// What writing the memory or document `id` has done since then.
    async fn report(&self, id: Uuid, since: Time) -> Result<String> {
        let line = |Effect { effect, id, content }: &Effect| format!("{effect}: {} (id {id})\n", one_line(content));
        Ok(memories::effects(&self.session, &self.container, id, since).await?.iter().map(line).collect())
    }

    pub async fn search(&self) -> Result<String> {
        let search = Search {
            container: &self.container,
            query: required("query", &self.arguments.query)?,
            limit: self.arguments.limit.unwrap_or(10),
            mode: "hybrid",
            threshold: THRESHOLD,
            ..Search::default()
        };
        let line = |hit: &search::Hit| {
            let guess = if hit.is_inference { ", inferred" } else { "" };
            let (text, day) = (one_line(&hit.content), hit.said_at.date_naive());
            // To the other tools, the id of a fact's first version means its current one.
            let id = if hit.is_latest { format!(", id {}", hit.id) } else { String::new() };
            format!("- {text} (said {day}{guess}, score {:.2}{id})\n", hit.score)
        };
        let lines: String = search.run(&self.session).await?.iter().map(line).collect();
        Ok(if lines.is_empty() { "Nothing is remembered about that.".to_owned() } else { lines })
    }

    pub async fn profile(&self) -> Result<String> {
        let text = Profile::load(&self.session, &self.container, None, Some(&[])).await?.markdown();
        Ok(if text.is_empty() { "Nothing is remembered yet.".to_owned() } else { text })
    }

    pub async fn forget(&self) -> Result<String> {
        self.session.require(Access::Write)?;
        match (&self.arguments.id, &self.arguments.topic) {
            (Some(id), None) => {
                let reason = self.arguments.reason.as_deref();
                let text = memories::forget(&self.session, &self.container, id, reason).await?;
                Ok(format!("Forgot: {}", one_line(&text)))
            }
            (None, Some(query)) => self.forget_topic(&Topic { container: &self.container, query, most: 100 }).await,
            _ => Err(Error::invalid("give either id or topic", "memory_search shows ids.")),
        }
    }

    /// The code stands for exactly what a preview showed, so nothing unseen is forgotten, and no state is kept.
    async fn forget_topic(&self, topic: &Topic<'_>) -> Result<String> {
        let found = topic.preview(&self.session).await?;
        if found.is_empty() {
            return Ok("Nothing is remembered about that topic.".to_owned());
        }
        let mut ids = memories::ids(&found);
        ids.sort();
        let mut hash = Context::new(&SHA256);
        ids.iter().for_each(|id| hash.update(id.as_bytes()));
        let code: String = hash.finish().as_ref()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        if self.arguments.confirm.as_ref() == Some(&code) {
            let gone = topic.forget(&self.session, &ids, self.arguments.reason.as_deref()).await?;
            return Ok(format!("Forgot {} item(s).", gone.len()));
        }
        let mut text = format!("Preview only: nothing is forgotten yet. These {} item(s) would be:\n", found.len());
        for Match { id, content, .. } in &found {
            let _ = writeln!(text, "- {} (id {id})", one_line(content));
        }
        Ok(format!("{text}If the user agrees, call again with the same topic and confirm=\"{code}\"."))
    }

    pub async fn context(&self) -> Result<String> {
        search::context(&self.session, &self.container, self.arguments.query.as_deref().unwrap_or_default()).await
    }
}
