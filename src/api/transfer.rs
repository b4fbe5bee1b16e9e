use memory_core::{Access, Error, Json, Result};

use super::write;
use crate::pg::{self, Args, Db, citus, export};
use crate::transfer::{self, IMPORT_HINT};
use crate::{access, store};

export!(Reads: mem_export);
export!(Writes: mem_import);
export!(mem_merge_containers);

fn mem_export(args: &Args) -> Result<()> {
    args.no_options()?;
    let container: String = args.get("container")?;
    args.stream(|emit| {
        Db::read(|db| {
            access::container(db, &container, Access::Read)?;
            transfer::export(db, &container, emit);
            Ok(())
        })
    })
}

/// Needs admin access, because the records set settings and write the event log.
fn mem_import(args: &Args) -> Result<i64> {
    args.no_options()?;
    let records: Vec<Json> = args.get("records")?;
    write(&args.get::<String>("container")?, Access::Admin, |writer| {
        let mut imported = 0;
        for (number, record) in (1..).zip(&records) {
            let is_new = pg::with_hint(IMPORT_HINT, || transfer::import(writer, record));
            imported += i64::from(is_new.map_err(|error| error.about(format_args!("record {number}")))?);
        }
        Ok(imported)
    })
}

fn mem_merge_containers(args: &Args) -> Result<i64> {
    args.no_options()?;
    let (keep, other): (String, String) = (args.get("keep")?, args.get("other")?);
    if keep == other {
        return Err(Error::invalid(format!("cannot merge container \"{keep}\" into itself"), "Name two containers."));
    }
    Db::write(|db| {
        access::container(db, &keep, Access::Admin)?;
        access::container(db, &other, Access::Admin)?;
        citus::require_coordinator(db, "merge containers")?;
        let moved = transfer::merge(db, &keep, &other)?;
        store::follow::move_rows(db, &other, &keep);
        Ok(moved)
    })
}
