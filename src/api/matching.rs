use memory_core::{Access, Error, Result, Settings, limits};
use serde::Deserialize;
use uuid::Uuid;

use super::{erase, write};
use crate::access;
use crate::matching::{self, Criteria, Forgotten, Purpose, Selection};
use crate::pg::{self, Args, Db, export};
use crate::write::{Erased, ErasedRow};

export!(Writes: mem_forget_matching, mem_erase_matching);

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
    Ok(Selection::new(Criteria { query, purpose, min_score, only_ids: only_ids.map(|ids| ids.into_iter().collect()) }))
}

/// A caller who means the prefix must not take one container's rows for all.
fn is_prefix(name: &str) -> Result<bool> {
    let is_prefix = name.ends_with('*') && Db::read(|db| Ok(access::is_prefix(db, name)))?;
    if name.ends_with('*') && !is_prefix {
        let message = format!("\"{name}\" is the name of a stored container, so only that one is reached");
        pg::warn(Error::invalid(message, "To use it as a prefix, move that container with mem_merge_containers."));
    }
    Ok(is_prefix)
}

fn mem_forget_matching(args: &Args) -> Result<Vec<Forgotten>> {
    let ForgetOptions { min_score } = args.options()?;
    let container: String = args.get("container")?;
    let selection = selection(args, Purpose::Forget, min_score, args.get("only_ids")?)?;
    let most = limits::count("max_forget", args.get_or("max_forget", 100)?, MOST_FORGOTTEN)?;
    let reason: Option<String> = args.get("reason")?;
    if is_prefix(&container)? {
        return matching::forget_across(&container, &selection, most, reason.as_deref(), args.get_or("dry_run", true)?);
    }
    let find = |db: &Db, settings: &Settings| {
        Ok(matching::find(db, &container, settings, &selection)?.into_iter().take(most).collect())
    };
    if args.get_or("dry_run", true)? {
        return Db::read(|db| {
            Ok(matching::preview_forgetting(&container, find(db, &access::container(db, &container, Access::Read)?)?))
        });
    }
    ask_ahead(&container, Access::Write, &selection)?;
    write(&container, Access::Write, |writer| {
        matching::forget(writer, find(writer.db, writer.settings())?, reason.as_deref())
    })
}

fn mem_erase_matching(args: &Args) -> Result<Vec<ErasedRow>> {
    let EraseOptions { min_score, only_ids, allow_resend } = args.options()?;
    let container: String = args.get("container")?;
    let selection = selection(args, Purpose::Erase, min_score, only_ids)?;
    if is_prefix(&container)? {
        return matching::erase_across(&container, &selection, allow_resend, args.get_or("dry_run", true)?);
    }
    let find = |db: &Db, settings: &Settings| matching::find(db, &container, settings, &selection);
    if args.get_or("dry_run", true)? {
        return Db::read(|db| {
            let settings = access::container(db, &container, Access::Read)?;
            Ok(Erased::rows(&container, matching::preview_erasure(db, &container, &selection, find(db, &settings)?)))
        });
    }
    ask_ahead(&container, Access::Admin, &selection)?;
    erase(&container, |writer| matching::erase(writer, &selection, find(writer.db, writer.settings())?, allow_resend))
}

/// Calls any endpoint before the container is locked, so that its other writers do not wait for the network.
fn ask_ahead(container: &str, wanted: Access, selection: &Selection) -> Result<()> {
    Db::read(|db| {
        let settings = access::container(db, container, wanted)?;
        if selection.calls_endpoints(&settings) {
            matching::find(db, container, &settings, selection)?;
        }
        Ok(())
    })
}
