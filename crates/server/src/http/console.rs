//! The console's files, which hold no data and need no key, and the routes that its pages call.

use std::sync::Arc;

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::Redirect;
use axum::routing::get;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Server;
use super::fields::Count;
use super::input::{Body, requests};
use super::reply::{Reply, ok};
use super::route::{Call, Route, route};
use crate::database::Values;
use crate::error::{Error, Result};
use crate::keys::Access::{Read, Write};
use crate::queries::console as sql;
use crate::store::memories::{self, Topic};
use crate::store::{Time, Window, containers};

const MOST_MEMORIES: i64 = 20_000;
const MOST_ENTITIES: i64 = 2_000;
const MOST_CONTAINERS: i64 = 50;
const MOST_FORGOTTEN: i64 = 500;
const MOST_CHARACTERS: i32 = 50_000;
const PAGE: i64 = 50;

/// The graph library adds style elements of its own.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../console/", $name)))),*] };
}

pub(super) fn assets() -> Router<Arc<Server>> {
    let files = files![
        "index.html",
        "console.css",
        "icon.svg",
        "main.js",
        "api.js",
        "state.js",
        "changes.js",
        "dom.js",
        "timeline.js",
        "graph.js",
        "detail.js",
        "panels.js",
        "dialogs.js",
        "vendor/force-graph.min.js"
    ];
    // Relative, so that it also works below a proxy's path prefix.
    let to_console = get(Redirect::temporary("console/"));
    let mut router = Router::new().route("/", to_console.clone()).route("/console", to_console);
    for (name, text) in files {
        let media_type = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        let headers = [(CONTENT_TYPE, media_type), (CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "no-referrer")];
        router = router.route(&format!("/console/{}", name.trim_end_matches("index.html")), get((headers, text)));
    }
    router
}

pub fn routes() -> Vec<Route> {
    vec![
        route(Read, "POST /console/api/containers", "Containers by part of their name", list_containers),
        route(Read, "POST /console/api/graph", "The newest memories and their links", graph),
        route(Read, "POST /console/api/entities", "The leading entities and their edges", entities),
        route(Read, "POST /console/api/memory", "A memory's history and sources", memory),
        route(Read, "POST /console/api/search", "Search", search),
        route(Read, "POST /console/api/explain", "Why a result ranks where it does", explain),
        route(Read, "POST /console/api/documents", "A page of documents", documents),
        route(Read, "POST /console/api/document", "A document's text and memories", document),
        route(Read, "POST /console/api/queue", "What awaits review, with its evidence", queue),
        route(Read, "POST /console/api/activity", "Jobs, and a page of events", activity),
        route(Write, "POST /console/api/add", "Add a memory", add),
        route(Write, "POST /console/api/correct", "Write a memory's next version", correct),
        route(Write, "POST /console/api/revive", "Make a retired memory current again", revive),
        route(Write, "POST /console/api/preview", "What forgetting a topic would hide", preview),
        route(Write, "POST /console/api/forget", "Forget a memory, or what a preview showed", forget),
        route(Write, "POST /console/api/restore", "Undo forgetting", restore),
        route(Write, "POST /console/api/review", "Settle an inference or a contest", review),
    ]
}

requests! {
    /// A container made in SQL may have any name, so this one is not a `Tag`.
    struct Asked {
        container: Option<String>, id: Option<Uuid>, #[serde(default)] ids: Vec<Uuid>, #[serde(default)] query: String,
        as_of: Option<Time>, #[serde(default)] action: String, #[serde(default)] content: String,
        page: Option<Count<1_000_000>>,
    }
}

type Answer = Result<Reply<Value>>;

impl Asked {
    fn container(&self, call: &Call) -> Result<String> {
        call.session.container(self.container.as_deref())
    }

    fn id(&self) -> Result<Uuid> {
        self.id.ok_or_else(|| Error::field("id", "is required"))
    }

    /// Runs a query whose first value is the container, and passes its JSON on.
    async fn relay(&self, call: &Call, query: &str, others: Values<'_>) -> Answer {
        let container = self.container(call)?;
        let first: Values = &[&container];
        super::reply::relayed(call.session.ask(query, &[first, others].concat()).await?)
    }

    async fn relay_page(&self, call: &Call, query: &str) -> Answer {
        let window = Window { page: Count::or(self.page, 1), limit: PAGE };
        self.relay(call, query, &[&window.limit, &window.offset()]).await
    }

    /// The same for a statement that writes.
    async fn change(&self, call: &Call, query: &str, others: Values<'_>) -> Answer {
        let container = self.container(call)?;
        let first: Values = &[&container];
        ok(call.session.change(&container, query, &[first, others].concat()).await?)
    }
}

async fn list_containers(call: Call, Body(asked): Body<Asked>) -> Answer {
    let page = containers::list(&call.session, &asked.query, Window { page: 1, limit: MOST_CONTAINERS }).await?;
    let row = |one: &containers::Container| json!({"name": one.name, "memories": one.memories});
    let rows: Value = page.rows.iter().map(row).collect();
    ok(json!({"total": page.total, "containers": rows, "access": call.session.key.access.name()}))
}

async fn graph(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::GRAPH, &[&MOST_MEMORIES]).await
}

async fn entities(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::ENTITIES, &[&MOST_ENTITIES]).await
}

async fn memory(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::MEMORY, &[&asked.id]).await
}

async fn search(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::SEARCH, &[&asked.query, &asked.as_of]).await
}

async fn explain(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::EXPLAIN, &[&asked.query, &asked.id, &asked.as_of]).await
}

async fn documents(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay_page(&call, sql::DOCUMENTS).await
}

async fn document(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::DOCUMENT, &[&asked.id, &MOST_CHARACTERS]).await
}

async fn queue(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay(&call, sql::QUEUE, &[&PAGE]).await
}

async fn activity(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.relay_page(&call, sql::ACTIVITY).await
}

async fn add(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.change(&call, sql::ADD, &[&asked.content]).await
}

async fn correct(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.change(&call, sql::CORRECT, &[&asked.id, &asked.content]).await
}

async fn revive(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.change(&call, sql::REVIVE, &[&asked.id]).await
}

async fn restore(call: Call, Body(asked): Body<Asked>) -> Answer {
    asked.change(&call, sql::RESTORE, &[&asked.id]).await
}

async fn preview(call: Call, Body(asked): Body<Asked>) -> Answer {
    let topic = Topic { container: &asked.container(&call)?, query: &asked.query, most: MOST_FORGOTTEN };
    let found = topic.preview(&call.session).await?;
    let matches: Value = found.iter().map(|one| json!({"id": one.id, "content": one.content})).collect();
    ok(json!({"matches": matches, "isFull": found.len() as i64 == MOST_FORGOTTEN}))
}

/// Returns how much went, and the id that restores it.
async fn forget(call: Call, Body(asked): Body<Asked>) -> Answer {
    let container = asked.container(&call)?;
    if let Some(id) = asked.id {
        memories::forget(&call.session, &container, &id.to_string(), None).await?;
        return ok(json!({"count": 1, "undo": id}));
    }
    let topic = Topic { container: &container, query: &asked.query, most: MOST_FORGOTTEN };
    let gone = topic.forget(&call.session, &asked.ids, None).await?;
    ok(json!({"count": gone.len(), "undo": gone.first().and_then(|one| one.batch_id)}))
}

async fn review(call: Call, Body(asked): Body<Asked>) -> Answer {
    memories::review(&call.session, &asked.container(&call)?, asked.id()?, &asked.action).await?;
    ok(json!({}))
}
