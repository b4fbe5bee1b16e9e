use memory_core::Result;
use memory_read::Language;

use crate::endpoints::{self, Model};
use crate::pg::{self, Args, Db, citus, export, record};
use crate::{model, store};

export!(AnyVersion: mem_status);

record! {
    /// `memory.status_item`
    pub struct Item { item: &'static str, value: String, ok: bool, hint: Option<String> }
}

impl Item {
    fn fine(item: &'static str, value: String) -> Item {
        Item { item, value, ok: true, hint: None }
    }

    pub fn checked(item: &'static str, outcome: Result<String>) -> Item {
        match outcome {
            Ok(value) => Item::fine(item, value),
            Err(error) => Item { item, value: error.message, ok: false, hint: Some(error.hint) },
        }
    }
}

fn mem_status(args: &Args) -> Result<Vec<Item>> {
    args.no_options()?;
    if let Err(error) = pg::check_schema() {
        return Ok(vec![Item::checked("version", Err(error))]);
    }
    Db::read(|db| {
        let version_of = |extension: &str| store::status::extension_version(db, extension).unwrap_or_default();
        let embedder = model::embedder(Language::English).and_then(|english| {
            let other = model::embedder(Language::Other)?;
            Ok(format!("{}, {} dimensions; {} for other languages", english.name(), english.dimensions(), other.name()))
        });
        let reranker = model::reranker().map(|_| memory_embed::RERANKER_FILE.trim_end_matches(".int8").to_owned());
        let nodes = db.is_distributed().then(|| citus::status(db));
        // These two read from every node.
        let is_whole = nodes.as_ref().is_none_or(Result::is_ok);
        let backlog = is_whole.then(|| super::jobs::backlog_status(db));
        let remote_model = is_whole.then(|| Model::status(db)).flatten();
        let mut items = vec![
            Item::fine("version", version_of("memory")),
            Item::fine("postgresql", store::status::server_version(db).unwrap_or_default()),
            Item::fine("pgvector", version_of("vector")),
            Item::checked("model", remote_model.map_or(embedder, Ok)),
            Item::checked("readers and judges", model::trained_names()),
            Item::checked("reranker", reranker),
            Item::checked("worker", super::jobs::worker_status()),
            Item::checked("endpoints", endpoints::status(db)),
        ];
        items.extend(backlog.map(|backlog| Item::checked("backlog", backlog)));
        items.extend(crate::follow::status(db).map(|follows| Item::checked("follows", follows)));
        items.extend(nodes.map(|nodes| Item::checked("nodes", nodes)));
        Ok(items)
    })
}
