use memory_core::{Access, Code, Error, Json, Result, pattern, time_from_json};
use serde::Deserialize;
use uuid::Uuid;

use crate::jobs::{self, Runner};
use crate::pg::{self, Args, Db, Transactions, citus, export};
use crate::{access, config, store, worker};

export!(mem_work, mem_work_here);
export!(Writes: mem_retry);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorkOptions {
    at: Option<serde_json::Value>,
}

fn mem_work(args: &Args) -> Result<()> {
    work(args, pg::scope())?;
    let options = args.get_or("options", Json::default())?;
    if citus::is_loaded() { Db::read(|db| citus::work_on_workers(db, &options)) } else { Ok(()) }
}

fn mem_work_here(args: &Args) -> Result<()> {
    work(args, args.get("scope")?)
}

fn work(args: &Args, scope: Option<String>) -> Result<()> {
    let WorkOptions { at } = args.options()?;
    let at = at.map(|at| time_from_json("at", &at, memory_core::Settings::default().time_zone.0)).transpose()?;
    if pg::is_read_only() {
        let hint = "Call it on the primary, outside a read-only transaction.";
        return Err(Error::new(Code::ReadOnly, "cannot run jobs in a read-only transaction", hint));
    }
    let patterns = Db::read(|db| {
        if at.is_some() {
            access::owner(db, "run jobs ahead of their time")?;
        }
        Ok(match pg::owns_database(db.caller()) {
            true => vec![pattern::EVERYTHING.to_owned()],
            false => store::access::writable_patterns(db, db.caller()),
        })
    })?;
    let serves = |container: &str| {
        scope.iter().all(|scope| pattern::covers(scope, container))
            && patterns.iter().any(|granted| pattern::covers(granted, container))
    };
    Transactions::of_procedure(args, |transactions| {
        let runner = Runner::new(transactions, &worker::DUTIES, &serves, at);
        while runner.round()? {}
        Ok(())
    })
}

fn mem_retry(args: &Args) -> Result<i64> {
    args.no_options()?;
    let (container, id): (String, Option<Uuid>) = (args.get("container")?, args.get("id")?);
    Db::write(|db| {
        access::container(db, &container, Access::Write)?;
        match (jobs::retry(db, &container, id), id) {
            (0, Some(id)) => Err(Error::new(
                Code::NotFound,
                format!("container \"{container}\" has no failed job {id}"),
                "The view memory.jobs lists them, with the status \"failed\".",
            )),
            (count, _) => Ok(count as i64),
        }
    })
}

/// For `mem_status`.
pub fn worker_status() -> Result<String> {
    let problem = |message: &str, hint: &str| Err(Error::new(Code::WrongState, message, hint));
    if pg::is_standby() {
        Ok("none on a standby: the primary's does the work".to_owned())
    } else if pg::board().is_none() {
        problem(
            "no worker runs",
            "Add memory to shared_preload_libraries and restart the server, or schedule CALL mem_work().",
        )
    } else if config::is_paused() {
        problem("paused", "Turn the server setting memory.paused off.")
    } else if Db::read(|db| Ok(store::jobs::launcher_runs(db)))? {
        Ok("running".to_owned())
    } else {
        problem("not running", "It starts again within seconds. If not, raise max_worker_processes and see the log.")
    }
}

/// For `mem_status`. It counts only the containers that the caller may read.
pub fn backlog_status(db: &Db) -> Result<String> {
    const LATE: chrono::TimeDelta = chrono::TimeDelta::minutes(15);
    let readable = access::Readable::load(db);
    let backlog = jobs::backlog(db, |container| readable.covers(container) && pg::in_scope(container));
    let summary = format!("{} due, {} failed", backlog.due, backlog.failed);
    if backlog.failed > 0 {
        Err(Error::new(Code::WrongState, summary, "See the errors in memory.jobs, then call mem_retry."))
    } else if backlog.since.is_some_and(|since| since < pg::clock() - LATE) {
        Err(Error::new(Code::WrongState, summary, "Jobs are running late. Check the worker, or CALL mem_work()."))
    } else {
        Ok(summary)
    }
}
