use memory_core::Result;

use crate::pg::{Args, Db, export, record};
use crate::queries::status as sql;
use crate::{llm, model};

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
        Ok(vec![
            Item::checked("version", version),
            Item::fine("postgresql", db.value(&sql::SERVER_VERSION, &[]).unwrap_or_default()),
            Item::fine("pgvector", version_of("vector")),
            Item::checked("model", llm::Model::status(db).map_or(embedder, Ok)),
            Item::checked("reranker", reranker),
            Item::checked("worker", super::jobs::worker_status()),
            Item::checked("endpoints", llm::endpoints::status(db)),
            Item::checked("backlog", super::jobs::backlog_status(db)),
        ])
    })
}
