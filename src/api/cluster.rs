use memory_core::{Json, Result, limits};
use pgrx::pg_sys::Oid;
use serde::Deserialize;

use super::graph::AddEdges;
use crate::access::{self, roles};
use crate::follow::RowStep;
use crate::matching::{EraseStep, ForgetStep};
use crate::pg::citus::{self, Relay, SentStep, Step};
use crate::pg::{self, Args, Db, Regrole, export};
use crate::transfer::MergeStep;

export!(mem_take_step);
export!(AnyVersion: mem_distribute, mem_view_rows, mem_grantee);

const MOST_SHARDS: i64 = 64_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DistributeOptions {
    shard_count: Option<i64>,
}

fn mem_distribute(args: &Args) -> Result<()> {
    access::superuser("distribute memory")?;
    let DistributeOptions { shard_count } = args.options()?;
    let shard_count = shard_count.map(|count| limits::count("shard_count", count, MOST_SHARDS)).transpose()?;
    Db::write(|db| {
        pg::check_version(db)?;
        roles::reconcile(db);
        citus::distribute(db, shard_count.map(|count| count as i32));
        Ok(())
    })
}

/// Only the storage's owner may call it, since it acts for any role.
fn mem_take_step(args: &Args) -> Result<String> {
    citus::check_arrival()?;
    let (container, role): (String, String) = (args.get("container")?, args.get("role")?);
    let step: SentStep = Json::trusted(args.get("step")?).parse("step")?;
    let role = access::role(&role)?;
    let take = match step.name.as_str() {
        RowStep::NAME => SentStep::take::<RowStep>,
        MergeStep::NAME => SentStep::take::<MergeStep>,
        ForgetStep::NAME => SentStep::take::<ForgetStep>,
        EraseStep::NAME => SentStep::take::<EraseStep>,
        AddEdges::NAME => SentStep::take::<AddEdges>,
        _ => return Err(pg::out_of_date()),
    };
    Db::write(|db| Ok(take(&step, &db.acting_for(role), &container)?.text().to_owned()))
}

fn mem_view_rows(args: &Args) -> Result<Relay> {
    Ok(Relay { query: args.get("query")?, first: 3, settings: &[] })
}

fn mem_grantee(args: &Args) -> Result<Oid> {
    let Regrole(role) = args.get("role")?;
    if !citus::is_loaded() {
        return Ok(role);
    }
    let name: String = args.get("name")?;
    args.cached(
        |_| true,
        || Db::read(|db| Ok(db.is_worker_node())),
        |is_worker| citus::grantee(*is_worker, role, &name),
    )
}
