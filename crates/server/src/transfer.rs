//! `memory-server import` and `export`.

use std::io::{BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use memory_import::{Format, Item, Payload};
use serde_json::Value;

use crate::convert;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::queries::transfer as sql;

/// Small enough that an interruption loses little, and that other writers to the container get their turn.
const BATCH: usize = 50;
const BAR_WIDTH: usize = 30;
const RESUME: &str = "What came before is stored. Fix this and run the same command again.";

#[derive(clap::Args)]
pub struct Import {
    /// Files or folders: exports, text, Markdown, JSON, JSON Lines or CSV
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to put it all, in place of the containers that the files name
    #[arg(long, value_name = "NAME")]
    container: Option<String>,
    /// For times that have no offset
    #[arg(long, default_value = "UTC", value_name = "ZONE")]
    time_zone: Tz,
    /// Read 01/02/2026 as the first of February
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// Read 01/02/2026 as the second of January
    #[arg(long)]
    month_first: bool,
}

struct File {
    path: PathBuf,
    /// From the imported folder's own name down, so that it is the same wherever the command runs.
    name: String,
    format: Format,
}

pub async fn export(database: &Database, container: &str) -> Result<()> {
    let mut client = database.client().await?;
    let transaction = client.transaction().await?;
    let portal = transaction.bind(sql::EXPORT, &[&container]).await?;
    let mut out = BufWriter::new(std::io::stdout());
    let mut records = 0;
    while let rows @ [_, ..] = &transaction.query_portal(&portal, BATCH as i32).await?[..] {
        records += rows.len();
        rows.iter().try_for_each(|row| writeln!(out, "{}", row.get::<_, &str>(0)))?;
    }
    out.flush()?;
    if records < 2 {
        return Err(Error::invalid(format_args!("container \"{container}\" is empty"), "Check its name."));
    }
    Ok(())
}

pub async fn import(database: &Database, options: Import) -> Result<()> {
    let mut files = Vec::new();
    for path in &options.paths {
        let whole = path.canonicalize().map_err(|error| unreadable(path, error))?;
        let found = files.len();
        list(path, Path::new(whole.file_name().unwrap_or_default()), &mut files)?;
        if files.len() == found {
            let hint = "The endings that are read are .txt, .md, .json, .jsonl, .csv and .tsv.";
            return Err(Error::invalid(format_args!("{} has nothing to import", path.display()), hint));
        }
    }
    let mut total = 0;
    for (number, file) in files.iter().enumerate() {
        let items = read(file, &options)?;
        let mut done = 0;
        let is_alike = |a: &Item, b: &Item| {
            a.container == b.container && std::mem::discriminant(&a.payload) == std::mem::discriminant(&b.payload)
        };
        for batch in items.chunk_by(is_alike).flat_map(|run| run.chunks(BATCH)) {
            send(database, file, batch).await?;
            done += batch.len();
            show_progress((number as f64 + done as f64 / items.len() as f64) / files.len() as f64, total + done);
        }
        total += done;
    }
    if std::io::stderr().is_terminal() {
        eprintln!();
    }
    println!("Imported {total} item(s) from {} file(s).", files.len());
    Ok(())
}

fn show_progress(share: f64, items: usize) {
    if std::io::stderr().is_terminal() {
        let filled = "#".repeat((share * BAR_WIDTH as f64) as usize);
        eprint!("\r[{filled:-<BAR_WIDTH$}] {:3.0}%, {items} item(s)", share * 100.0);
    }
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::invalid(format_args!("{}: {error}", path.display()), RESUME)
}

fn list(path: &Path, name: &Path, files: &mut Vec<File>) -> Result<()> {
    if !path.is_dir() {
        let format = Format::of_extension(&path.extension().unwrap_or_default().to_string_lossy());
        files.extend(format.map(|format| File { path: path.into(), name: name.to_string_lossy().into(), format }));
        return Ok(());
    }
    let entries = path.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| unreadable(path, error))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        // A link to a folder could lead back here.
        let is_linked_folder = entry.path().is_symlink() && entry.path().is_dir();
        if !entry.file_name().to_string_lossy().starts_with('.') && !is_linked_folder {
            list(&entry.path(), &name.join(entry.file_name()), files)?;
        }
    }
    Ok(())
}

fn read(file: &File, options: &Import) -> Result<Vec<Item>> {
    let bytes = std::fs::read(&file.path).map_err(|error| unreadable(&file.path, error))?;
    let text = convert::decode(&bytes).map_err(|_| unreadable(&file.path, "it is not text in UTF-8 or UTF-16"))?;
    let day_first = (options.day_first || options.month_first).then_some(options.day_first);
    let reading = memory_import::Options { zone: options.time_zone, day_first };
    let mut items = memory_import::read(&file.name, file.format, &text, reading)
        .map_err(|problem| unreadable(&file.path, problem))?;
    for item in &mut items {
        if let (Format::Text, Payload::Document(document)) = (file.format, &mut item.payload) {
            document["said_at"] = DateTime::<Utc>::from(file.path.metadata()?.modified()?).to_rfc3339().into();
        }
        item.container = options.container.clone().or(item.container.take());
        if item.container.is_none() {
            let message = format!("{}: line {} names no container", file.path.display(), item.line);
            return Err(Error::invalid(message, "Give --container."));
        }
    }
    Ok(items)
}

/// `batch` is of one container and one kind.
async fn send(database: &Database, file: &File, batch: &[Item]) -> Result<()> {
    match store(database, batch).await {
        Err(error) if error.cause().is_none() => {}
        outcome => return outcome,
    }
    // One at a time, to find the line.
    for item in batch {
        store(database, std::slice::from_ref(item)).await.map_err(|error| {
            let complaint = format!("{}. {}", error.message, error.hint);
            unreadable(&file.path, format_args!("line {}: {}", item.line, complaint.trim_end_matches(['.', ' '])))
        })?;
    }
    Ok(())
}

async fn store(database: &Database, batch: &[Item]) -> Result<()> {
    let (mut records, mut values) = (Vec::new(), Vec::new());
    for item in batch {
        match &item.payload {
            Payload::Record(record) => records.push(record),
            Payload::Document(value) | Payload::Entity(value) | Payload::Edge(value) => values.push(value.clone()),
        }
    }
    let (container, values) = (&batch[0].container, Value::from(values));
    match batch[0].payload {
        Payload::Record(_) => database.ask::<Value>(sql::RECORDS, &[container, &records]).await.map(drop),
        Payload::Entity(_) => database.ask::<Value>(sql::ENTITIES, &[container, &values]).await.map(drop),
        Payload::Edge(_) => database.ask::<Value>(sql::EDGES, &[container, &values]).await.map(drop),
        Payload::Document(_) => {
            let errors: Vec<Option<String>> = database.ask(sql::DOCUMENTS, &[container, &values]).await?;
            errors.into_iter().flatten().next().map_or(Ok(()), |error| Err(Error::invalid(error, "")))
        }
    }
}
