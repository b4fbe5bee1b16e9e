use memory_core::{Access, Error, Result, limits};
use memory_topics::Topic;
use serde::Deserialize;
use uuid::Uuid;

use crate::access;
use crate::matching::{self, Forgotten, Purpose, Selection};
use crate::pg::{Args, Db, export};
use crate::write::{Erased, write};

export!(mem_forget_matching, mem_erase_matching);

const MOST_FORGOTTEN: i64 = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ForgetOptions {
    min_score: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EraseOptions {
    min_score: Option<f64>,
    only_ids: Option<Vec<Uuid>>,
    #[serde(default)]
    allow_resend: bool,
}

fn selection(args: &Args, purpose: Purpose, min_score: Option<f64>, only_ids: Option<Vec<Uuid>>) -> Result<Selection> {
    let query: String = args.get("query")?;
    limits::query(&query)?;
    let min_score = min_score.unwrap_or(0.0);
    if !(0.0..=1.0).contains(&min_score) {
        return Err(Error::invalid(format!("min_score is {min_score}"), "Give a number from 0 to 1."));
    }
    Ok(Selection {
        topic: Topic::parse(&query),
        purpose,
        min_score,
        only_ids: only_ids.map(|ids| ids.into_iter().collect()),
    })
}

fn mem_forget_matching(args: &Args) -> Result<Vec<Forgotten>> {
    let ForgetOptions { min_score } = args.options()?;
    let container: String = args.get("container")?;
    let selection = selection(args, Purpose::Forget, min_score, args.get("only_ids")?)?;
    let most = limits::count("max_forget", args.get_or("max_forget", 100)?, MOST_FORGOTTEN)?;
    let reason: Option<String> = args.get("reason")?;
    let find = |db: &Db| Ok(matching::find(db, &container, &selection)?.into_iter().take(most).collect());
    if args.get_or("dry_run", true)? {
        return Db::read(|db| {
            access::container(db, &container, Access::Read)?;
            find(db).map(matching::preview_forgetting)
        });
    }
    write(&container, Access::Write, |writer| matching::forget(writer, find(writer.db)?, reason.as_deref()))
}

fn mem_erase_matching(args: &Args) -> Result<Vec<Erased>> {
    let EraseOptions { min_score, only_ids, allow_resend } = args.options()?;
    let container: String = args.get("container")?;
    let selection = selection(args, Purpose::Erase, min_score, only_ids)?;
    let find = |db: &Db| matching::find(db, &container, &selection);
    if args.get_or("dry_run", true)? {
        return Db::read(|db| {
            access::container(db, &container, Access::Read)?;
            Ok(matching::preview_erasure(db, &container, &selection, find(db)?))
        });
    }
    write(&container, Access::Admin, |writer| matching::erase(writer, &selection, find(writer.db)?, allow_resend))
}
