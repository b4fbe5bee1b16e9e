use memory_core::{Access, Error, Importance, Result, Settings, Time, limits};
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::write;
use crate::evolve::{self, Action, Review};
use crate::pg::{self, Args, CopiedRow, Db, export};
use crate::{access, store};

export!(Writes: mem_evolve, mem_review);
export!(Reads: mem_inferred, mem_contested);
export!(AnyVersion: mem_strength, mem_importance);

fn mem_evolve(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let (container, at): (String, Time) = (args.get("container")?, args.get_or("at", pg::now())?);
    limits::time("at", Some(at))?;
    Db::write(|db| {
        let settings = access::container(db, &container, Access::Write)?;
        let clock =
            evolve::maintain(db, &container, &settings, |writer, _| evolve::pass(writer, at).map(|()| writer.clock))?;
        Ok(clock.map_or_else(Vec::new, |clock| store::evolve::events(db, &container, clock)))
    })
}

fn mem_inferred(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let container: String = args.get("container")?;
    Db::read(|db| {
        access::container(db, &container, Access::Read)?;
        Ok(store::derived::queue(db, &container))
    })
}

fn mem_contested(args: &Args) -> Result<Vec<CopiedRow>> {
    args.no_options()?;
    let container: String = args.get("container")?;
    Db::read(|db| {
        access::container(db, &container, Access::Read)?;
        Ok(store::verdicts::queue(db, &container))
    })
}

fn mem_review(args: &Args) -> Result<Vec<Review>> {
    args.no_options()?;
    let (id, action): (Uuid, String) = (args.get("id")?, args.get("action")?);
    let action = match action.to_ascii_lowercase().as_str() {
        "approve" => Action::Approve,
        "decline" => Action::Decline,
        "undo" => Action::Undo,
        _ => {
            let message = format!("unknown action \"{}\"", Error::excerpt(&action));
            return Err(Error::invalid(message, "Use one of: approve, decline, undo."));
        }
    };
    write(&args.get::<String>("container")?, Access::Write, |writer| Ok(vec![evolve::review(writer, id, action)?]))
}

/// Measures a row of a view by its container's settings and time, which are kept from one row to the next.
fn measure(args: &Args, measure: impl FnOnce(&Settings, Time) -> f64) -> Result<f64> {
    let container: String = args.get("container")?;
    let load = || {
        Db::read(|db| {
            let at = store::evolve::evolved_at(db, &container).map_or(pg::now(), |at| at.max(pg::now()));
            Ok((container.clone(), access::settings(db, &container)?, at))
        })
    };
    args.cached(|(known, ..)| *known == container, load, |(_, settings, at)| measure(settings, *at))
}

fn mem_strength(args: &Args) -> Result<f64> {
    let vitals = Vitals {
        level: args.get_or("level", Importance::Medium)?,
        is_static: args.get("is_static")?,
        sources: args.get("sources")?,
        last_used: args.get("last_used")?,
        uses: 0,
        hub: args.get("hub")?,
    };
    measure(args, |settings, at| vitals.strength(settings, at))
}

fn mem_importance(args: &Args) -> Result<f64> {
    let (level, last_used, uses) = (args.get("level")?, args.get("last_used")?, args.get("uses")?);
    let (vitals, rank) =
        (Vitals { level, is_static: false, sources: 1, last_used, uses, hub: 0.0 }, args.get_or("rank", 0.0)?);
    measure(args, |settings, at| (vitals.importance(settings, at, rank) * 1000.0).round() / 1000.0)
}
