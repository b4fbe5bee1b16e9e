//! `memory-server export`

use std::io::{BufWriter, Write};

use crate::database::Database;
use crate::error::{Error, Result};
use crate::queries::transfer as sql;

const BATCH: i32 = 50;

pub async fn run(database: &Database, container: &str) -> Result<()> {
    let mut client = database.client().await?;
    let transaction = client.transaction().await?;
    let portal = transaction.bind(sql::EXPORT, &[&container]).await?;
    let mut out = BufWriter::new(std::io::stdout());
    let mut records = 0;
    while let rows @ [_, ..] = &transaction.query_portal(&portal, BATCH).await?[..] {
        records += rows.len();
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.get::<_, &str>(0)))?;
    }
    out.flush()?;
    if records < 2 {
        return Err(Error::invalid(format_args!("container \"{container}\" is empty"), "Check its name."));
    }
    Ok(())
}
