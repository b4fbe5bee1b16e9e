//! Stored endpoints: who may use which, and when one is paused.

use chrono::TimeDelta;
use memory_core::{BUILT_IN, Code, Error, Json, Result, Settings, Task, Time, pattern};
use memory_llm::{Endpoint, Failure, Fault, Invalid};

use super::calls::{Ask, Calls};
use crate::jobs::{self, Lane};
use crate::pg::{self, Db};
use crate::queries::endpoints as sql;

/// A key may be put right without a word to the database, so even a bad one is tried again now and then.
const MISCONFIGURED_PAUSE: TimeDelta = TimeDelta::minutes(15);
const SHORTEST_PAUSE: TimeDelta = TimeDelta::seconds(2);
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(5);

pub struct Stored {
    pub endpoint: Endpoint,
    /// Kept after it has run out, until a call succeeds.
    pub(super) pause: Option<Pause>,
}

#[derive(Clone)]
pub(super) struct Pause {
    since: Time,
    pub until: Time,
    pub reason: String,
    pub is_misconfigured: bool,
}

pub fn invalid(cause: Invalid) -> Error {
    Error::invalid(cause.message, cause.hint)
}

pub fn find(db: &Db, name: &str) -> Result<Option<Stored>> {
    let read = |row: &pg::Row| {
        let endpoint = Endpoint {
            name: name.to_owned(),
            provider: row.get::<String>(c"provider").parse().map_err(invalid)?,
            url: row.get(c"url"),
            model: row.get(c"model"),
            key_env: row.get(c"key_env"),
            options: row.get::<Json>(c"options").parse("options")?,
        };
        let pause = row.get::<Option<Time>>(c"paused_at").map(|since| Pause {
            since,
            until: row.get(c"paused_until"),
            reason: row.get(c"pause_reason"),
            is_misconfigured: row.get(c"is_misconfigured"),
        });
        Ok(Stored { endpoint, pause })
    };
    db.first(&sql::NAMED, &[&name], read).transpose()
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
    Ok(find(db, name)?.filter(|stored| stored.admits(|allowed| pattern::covers(allowed, container))))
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
    if db.run(&sql::RESUME, &[&name]) > 0 {
        let (kinds, now) = (jobs::kinds_in(&[Lane::Network]), pg::clock());
        for container in db.column::<String>(&sql::WAITING_CONTAINERS, &[&kinds, &now]) {
            db.run(&sql::RELEASE_JOBS, &[&container, &kinds, &now]);
        }
        jobs::wake(Lane::Network, pg::clock());
    }
}

/// For `mem_status`.
pub fn status(db: &Db) -> Result<String> {
    let describe = |row: &pg::Row| format!("{}: {}", row.get::<String>(c"name"), row.get::<String>(c"pause_reason"));
    let paused = db.all(&sql::PAUSED, &[], describe);
    if paused.is_empty() {
        return Ok(format!("{} defined", db.value::<i64>(&sql::COUNT, &[]).unwrap_or(0)));
    }
    let message = if pg::owns_database(db.caller()) { paused.join("; ") } else { format!("{} paused", paused.len()) };
    Err(Error::new(Code::WrongState, message, "A superuser can run mem_test_endpoint to see what to fix."))
}

impl Stored {
    fn admits(&self, reaches: impl Fn(&str) -> bool) -> bool {
        self.endpoint.options.containers.as_ref().is_none_or(|patterns| patterns.iter().any(|allowed| reaches(allowed)))
    }

    pub(super) fn paused_at(&self, now: Time) -> Option<&Pause> {
        self.pause.as_ref().filter(|pause| pause.until > now)
    }

    /// The pause that an outage calls for. Unless the provider names a time, it grows with the outage.
    pub(super) fn pause_for(&self, failure: &Failure, now: Time) -> Pause {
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
