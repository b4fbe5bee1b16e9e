//! `memory-server import`

mod files;
mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use memory_import::{Contents, Encoding, Format, Item, Need, Options, Owner, Payload};

use self::files::File;
use crate::convert::{self, Conversion};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::store::metadata::FILE_ORIGIN;

/// Small enough that an interruption loses little, and that other writers to the container get their turn.
const BATCH: usize = 50;
const BAR_WIDTH: usize = 30;
const RESUME: &str = "What came before is stored. Fix this and run the same command again.";

#[derive(clap::Args)]
pub struct Import {
    /// Files, folders or zip archives: exports, text, Markdown, HTML, PDF, mail, JSON, JSON Lines or CSV
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to put it all. One that ends in * is put before the containers or users that the files name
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
    /// Of text that is neither UTF-8 nor marked, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = convert::encoding)]
    encoding: Option<&'static Encoding>,
    /// The files were imported before from another place, and replace what they gave then
    #[arg(long)]
    moved: bool,
}

/// What a run did besides storing.
#[derive(Default)]
struct Report {
    items: usize,
    removed: usize,
    /// A count and the first file, by reason.
    skipped: BTreeMap<&'static str, (usize, PathBuf)>,
}

impl Report {
    fn skip(&mut self, count: usize, reason: &'static str, path: &Path) {
        self.skipped.entry(reason).or_insert_with(|| (0, path.to_owned())).0 += count;
    }
}

pub async fn run(database: &Database, options: Import) -> Result<()> {
    let (mut report, mut files) = (Report::default(), Vec::new());
    for path in &options.paths {
        files.extend(files::find(path, |path, reason| report.skip(1, reason, path))?);
    }
    for (number, file) in files.iter().enumerate() {
        options.import(database, file, &mut report, |share| (number as f64 + share) / files.len() as f64).await?;
    }
    if std::io::stderr().is_terminal() {
        eprintln!();
    }
    println!("Imported {} item(s) from {} file(s).", report.items, files.len());
    if report.removed > 0 {
        println!("Removed {} document(s) that their files no longer hold.", report.removed);
    }
    for (reason, (count, first)) in &report.skipped {
        println!("Skipped {count} {reason}, first at {}.", first.display());
    }
    if report.items + report.removed == 0 {
        return Err(Error::invalid(
            "there is nothing to import",
            format_args!("The endings that are read are {}.", Format::listed()),
        ));
    }
    Ok(())
}

impl Import {
    async fn import(
        &self,
        database: &Database,
        file: &File,
        report: &mut Report,
        progress: impl Fn(f64) -> f64,
    ) -> Result<()> {
        let (format, mut bytes) = (file.format().unwrap_or(Format::Text), file.bytes()?);
        if format == Format::Pdf {
            let text = Conversion { format, zone: self.time_zone, day_first: None, encoding: None }.run(&bytes).await;
            bytes = text.map_err(|error| unreadable(&file.path, error.to_string().trim_end_matches('.')))?.into();
        }
        let origin = store::origin(&file.whole);
        let parts: Vec<_> = file.whole.iter().skip(1).map(|part| part.to_string_lossy()).collect();
        let mut depth = file.depth.min(parts.len());
        // Another file of the same name keeps its documents, and this one takes its folder's name too.
        let (name, contents, containers) = loop {
            let name = parts[parts.len() - depth..].join("/");
            let contents = self.read(file, &name, format, &bytes)?;
            let containers = self.containers(file, &contents.items)?;
            let distinct: BTreeSet<&String> = containers.iter().collect();
            if self.moved || depth == parts.len() || !store::is_taken(database, &distinct, &name, &origin).await? {
                break (name, contents, containers);
            }
            depth += 1;
        };
        if depth > file.depth {
            println!(
                "{}: another file of this name was imported, so this one is \"{name}\". If it is that file, give --moved.",
                file.path.display()
            );
        }
        let Contents { mut items, skipped, is_partial } = contents;
        for item in &mut items {
            let Payload::Document(document) = &mut item.payload else { continue };
            document["metadata"][FILE_ORIGIN] = origin.as_str().into();
            if document.get("said_at").is_none() {
                document["said_at"] = file.modified.to_rfc3339().into();
            }
        }
        let placed: Vec<(&String, &Item)> = containers.iter().zip(&items).collect();
        let is_alike = |(one, left): &(&String, &Item), (other, right): &(&String, &Item)| {
            one == other && std::mem::discriminant(&left.payload) == std::mem::discriminant(&right.payload)
        };
        let before = report.items;
        for batch in placed.chunk_by(is_alike).flat_map(|run| run.chunks(BATCH)) {
            let items: Vec<&Item> = batch.iter().map(|(_, item)| *item).collect();
            store::send(database, &file.path, batch[0].0, &items).await?;
            report.items += batch.len();
            show_progress(progress((report.items - before) as f64 / placed.len() as f64), report.items);
        }
        if !is_partial {
            let named = self.container.iter().filter(|name| !name.ends_with('*'));
            for container in containers.iter().chain(named).collect::<BTreeSet<_>>() {
                let kept = placed.iter().filter(|(own, _)| *own == container).map(|(_, item)| *item);
                report.removed +=
                    store::prune(database, container, &name, (!self.moved).then_some(&origin), kept).await?;
            }
        }
        if items.is_empty() && skipped.is_empty() {
            report.skip(1, "file(s) without text", &file.path);
        }
        skipped.into_iter().for_each(|(reason, count)| report.skip(count, reason, &file.path));
        Ok(())
    }

    fn read(&self, file: &File, name: &str, format: Format, bytes: &[u8]) -> Result<Contents> {
        let day_first = (self.day_first || self.month_first).then_some(self.day_first);
        let encoding = self.encoding.filter(|_| format != Format::Pdf);
        let options = Options { zone: self.time_zone, day_first, encoding, people: file.people.as_deref() };
        memory_import::read(name, format, bytes, options).map_err(|problem| {
            let option = match problem.needs {
                Some(Need::Encoding) => "; give its encoding, as in --encoding windows-1252",
                Some(Need::DayOrder) => "; give --day-first or --month-first",
                None => "",
            };
            unreadable(&file.path, format_args!("{problem}{option}"))
        })
    }

    /// The container of each item.
    fn containers(&self, file: &File, items: &[Item]) -> Result<Vec<String>> {
        let mut first_user = None;
        let prefix = self.container.as_deref().map_or(Some(""), |name| name.strip_suffix('*'));
        let place = |item: &Item| {
            let refuse = |what: &str, hint| {
                Err(Error::invalid(format_args!("{}: line {} {what}", file.path.display(), item.line), hint))
            };
            match (prefix, &item.owner) {
                (Some(prefix), Some(Owner::Container(name) | Owner::User(name))) => Ok(format!("{prefix}{name}")),
                (Some(_), None) => refuse("names no container", "Give --container with a whole name."),
                (None, Some(Owner::User(user))) if first_user.get_or_insert_with(|| user.clone()) != user => refuse(
                    "belongs to a second user, whose facts would replace the first one's",
                    "Leave --container out, or end it in * to put it before each user's id.",
                ),
                (None, _) => Ok(self.container.clone().unwrap_or_default()),
            }
        };
        items.iter().map(place).collect()
    }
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
