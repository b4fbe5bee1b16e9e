use memory_core::{Json, Result};

use crate::follow;
use crate::jobs::{Lane, wake};
use crate::pg::{self, Args, Db, Regclass, export};

export!(mem_follow, mem_unfollow);
export!(AnyVersion: mem_wake_worker);

fn mem_follow(args: &Args) -> Result<()> {
    let Regclass(source) = args.get("source")?;
    let (content_column, container_column) = (args.get("content_column")?, args.get("container_column")?);
    let options = args.get_or("options", Json::default())?;
    let declaration = follow::Declaration::new(source, content_column, container_column, options)?;
    Db::write(|db| follow::start(db, declaration))
}

fn mem_unfollow(args: &Args) -> Result<()> {
    args.no_options()?;
    let Regclass(source) = args.get("source")?;
    let content_column: Option<String> = args.get("content_column")?;
    Db::write(|db| follow::stop(db, source, content_column.as_deref()))
}

fn mem_wake_worker(_: &Args) -> Result<()> {
    wake(Lane::Local, pg::clock());
    Ok(())
}
