use memory_core::Result;

use crate::pg::{Args, Db, export, record};
use crate::queries::status as sql;
use crate::{cluster, llm, model};

export!(mem_status);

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
    Db::read(|db| {
        let version_of =
            |extension: &str| db.value::<String>(&sql::EXTENSION_VERSION, &[&extension]).unwrap_or_default();
        let installed = version_of("memory");
        let version =
            if installed == env!("CARGO_PKG_VERSION") { Ok(installed) } else { Err(crate::pg::out_of_date()) };
        let embedder = model::embedder().map(|model| format!("{}, {} dimensions", model.name(), model.dimensions()));
        let reranker = model::reranker().map(|_| memory_embed::RERANKER_FILE.trim_end_matches(".int8").to_owned());
        let nodes = db.is_distributed().then(|| cluster::status(db));
        // These two read from every node.
        let is_whole = nodes.as_ref().is_none_or(Result::is_ok);
        let backlog = is_whole.then(|| super::jobs::backlog_status(db));
        let remote_model = is_whole.then(|| llm::Model::status(db)).flatten();
        let mut items = vec![
            Item::checked("version", version),
            Item::fine("postgresql", db.value(&sql::SERVER_VERSION, &[]).unwrap_or_default()),
            Item::fine("pgvector", version_of("vector")),
            Item::checked("model", remote_model.map_or(embedder, Ok)),
            Item::checked("reranker", reranker),
            Item::checked("worker", super::jobs::worker_status()),
            Item::checked("endpoints", llm::endpoints::status(db)),
        ];
        items.extend(backlog.map(|backlog| Item::checked("backlog", backlog)));
        items.extend(nodes.map(|nodes| Item::checked("nodes", nodes)));
        Ok(items)
    })
}
