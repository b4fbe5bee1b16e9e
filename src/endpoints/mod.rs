//! LLM endpoints: who may use which, when one is paused, and calling one.

mod calls;
pub mod models;
pub mod reads;

use chrono::TimeDelta;
use memory_core::{BUILT_IN, Code, Error, Json, Result, Settings, Task, Time, pattern};
use memory_llm::tasks::Item;
use memory_llm::{Endpoint, Failure, Fault, Invalid};

use crate::jobs::{self, Lane};
use crate::pg::{self, Db};
use crate::store;

pub use calls::{Answer, Ask, Calls, add_up_calls};
pub use models::Model;

/// A key may be put right without a word to the database, so even a bad one is tried again now and then.
const MISCONFIGURED_PAUSE: TimeDelta = TimeDelta::minutes(15);
const SHORTEST_PAUSE: TimeDelta = TimeDelta::seconds(2);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(5);

pub struct Stored {
    pub endpoint: Endpoint,
    /// Kept after it has run out, until a call succeeds.
    pub pause: Option<Pause>,
}

#[derive(Clone)]
pub struct Pause {
    since: Time,
    pub until: Time,
    pub reason: String,
    pub is_misconfigured: bool,
}

pub fn invalid(cause: Invalid) -> Error {
    Error::invalid(cause.message, cause.hint)
}

pub fn find(db: &Db, name: &str) -> Result<Option<Stored>> {
    let Some(row) = store::endpoints::named(db, name) else { return Ok(None) };
    let endpoint = Endpoint {
        name: name.to_owned(),
        provider: row.provider.parse().map_err(invalid)?,
        url: row.url,
        model: row.model,
        key_env: row.key_env,
        options: row.options.parse("options")?,
        hides_secrets: true,
    };
    let pause = row.paused_at.zip(row.paused_until).map(|(since, until)| Pause {
        since,
        until,
        reason: row.pause_reason.unwrap_or_default(),
        is_misconfigured: row.is_misconfigured,
    });
    Ok(Some(Stored { endpoint, pause }))
}

pub fn named(db: &Db, name: &str) -> Result<Stored> {
    find(db, name)?.ok_or_else(|| {
        let message = format!("there is no endpoint \"{}\"", Error::excerpt(name));
        Error::new(Code::NoSuchObject, message, "A superuser defines one with mem_set_endpoint.")
    })
}

/// The endpoint that does `task` for a container. `None` leaves the task to the built-in step.
pub fn chosen(db: &Db, container: &str, settings: &Settings, task: Task) -> Result<Option<Stored>> {
    let Some(name) = settings.endpoint_for(task) else { return Ok(None) };
    let mut stored = find(db, name)?.filter(|stored| stored.admits(|allowed| pattern::covers(allowed, container)));
    stored.iter_mut().for_each(|stored| stored.endpoint.hides_secrets = settings.redact_secrets);
    Ok(stored)
}

/// Checks the endpoints that a change of settings names.
pub fn check_choice(db: &Db, containers: &str, changes: &Json) -> Result<()> {
    let Settings { llm, llm_tasks, .. } = Settings::changed(&Json::default(), changes)?.parse("settings")?;
    for name in llm.iter().chain(llm_tasks.values()).filter(|name| *name != BUILT_IN) {
        if !named(db, name)?.admits(|allowed| pattern::includes(allowed, containers)) {
            let message = format!("endpoint \"{name}\" is not open to \"{containers}\"");
            return Err(Error::new(
                Code::Denied,
                message,
                "A superuser can add it to the endpoint's option containers.",
            ));
        }
    }
    Ok(())
}

/// Ends a pause, and lets the jobs that were waiting for it go at once.
pub fn resume(db: &Db, name: &str) {
    if store::endpoints::resume(db, name) > 0 {
        let (kinds, now) = (jobs::kinds_in(&[Lane::Network]), pg::clock());
        for container in store::endpoints::waiting_containers(db, &kinds, now) {
            store::endpoints::release_jobs(db, &container, &kinds, now);
        }
        jobs::wake(Lane::Network, pg::clock());
    }
}

/// For `mem_status`.
pub fn status(db: &Db) -> Result<String> {
    let paused: Vec<String> = store::endpoints::paused(db).iter().map(|(name, why)| format!("{name}: {why}")).collect();
    if paused.is_empty() {
        return Ok(format!("{} defined", store::endpoints::count(db).unwrap_or(0)));
    }
    let message = if pg::owns_database(db.caller()) { paused.join("; ") } else { format!("{} paused", paused.len()) };
    Err(Error::new(Code::WrongState, message, "A superuser can run mem_test_endpoint to see what to fix."))
}

impl Stored {
    fn admits(&self, reaches: impl Fn(&str) -> bool) -> bool {
        self.endpoint.options.containers.as_ref().is_none_or(|patterns| patterns.iter().any(|allowed| reaches(allowed)))
    }

    pub fn paused_at(&self, now: Time) -> Option<&Pause> {
        self.pause.as_ref().filter(|pause| pause.until > now)
    }

    /// The pause that an outage calls for. Unless the provider names a time, it grows with the outage.
    pub fn pause_for(&self, failure: &Failure, now: Time) -> Pause {
        let since = self.pause.as_ref().map_or(now, |pause| pause.since);
        let is_misconfigured = failure.fault == Fault::Misconfigured;
        let wait = match failure.retry_after.and_then(|wait| TimeDelta::from_std(wait).ok()) {
            _ if is_misconfigured => MISCONFIGURED_PAUSE,
            Some(wait) => wait.max(TimeDelta::milliseconds(250)),
            None => (now - since).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
        };
        let jitter = wait / 10_000 * (pg::clock().timestamp_subsec_micros() % 1000) as i32;
        Pause { since, until: now + wait + jitter, reason: failure.message.clone(), is_misconfigured }
    }

    /// Calls the endpoint from inside the caller's statement.
    pub fn ask_now<T>(&self, db: &Db, task: &str, asks: Vec<Ask<T>>) -> Result<Vec<T>> {
        if let Some(pause) = self.paused_at(pg::clock()).filter(|pause| pause.is_misconfigured) {
            let message = format!("endpoint \"{}\" is paused: {}", self.endpoint.name, pause.reason);
            return Err(Error::new(Code::Endpoint, message, "A superuser can fix it, then run mem_test_endpoint."));
        }
        let mut calls = Calls::new(&self.endpoint, task);
        let answers = calls.ask(asks, &mut pg::poll);
        calls.record(db);
        answers.into_iter().map(|answer| answer.map_err(|failure| self.error(&failure))).collect()
    }

    pub fn error(&self, failure: &Failure) -> Error {
        Error::new(Code::Endpoint, format!("endpoint \"{}\": {failure}", self.endpoint.name), failure.hint)
    }
}

/// A text to show a model, with the day on which it was said.
pub fn dated(text: &str, said_at: Time, settings: &Settings) -> Item {
    Item::new(text, Some(day(said_at, settings)))
}

pub fn day(at: Time, settings: &Settings) -> String {
    at.with_timezone(&settings.time_zone.0).date_naive().to_string()
}
