//! `memory-server serve`

mod console;
mod fields;
mod filter;
mod input;
mod legacy;
mod openapi;
mod reply;
mod route;
mod v5;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Json, Response};
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

pub use self::input::from_value;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::keys::Key;
use crate::mcp;
use crate::rate::RateLimiter;
use crate::session::Session;

/// How long requests that are under way may take to finish at shutdown.
const GRACE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// Where to listen. The server speaks plain HTTP: beyond loopback, put a TLS proxy in front
    #[arg(long, env = "MEMORY_LISTEN", default_value = "127.0.0.1:6767", value_name = "ADDRESS")]
    listen: SocketAddr,

    /// The most requests a minute for a key that has no limit of its own
    #[arg(long, env = "MEMORY_RATE_LIMIT", default_value_t = 30_000, value_name = "N",
          value_parser = clap::value_parser!(u64).range(1..))]
    rate_limit: u64,

    /// The largest request body
    #[arg(long, env = "MEMORY_MAX_BODY_BYTES", default_value_t = 50 << 20, value_name = "N")]
    max_body_bytes: usize,

    /// A web page that may call /mcp, besides those on loopback, as https://app.example.org
    #[arg(long, env = "MEMORY_MCP_ORIGINS", value_delimiter = ',', value_name = "ORIGIN")]
    mcp_origin: Vec<String>,
}

struct Server {
    database: Database,
    limiter: RateLimiter,
    max_body_bytes: usize,
    mcp_origins: Vec<String>,
}

impl Server {
    /// Only browsers send an origin. MCP wants it checked, since a page can rebind its own name to this address.
    fn check_origin(&self, headers: &HeaderMap) -> Result<()> {
        let Some(origin) = headers.get(ORIGIN).map(|origin| origin.to_str().unwrap_or_default()) else { return Ok(()) };
        let is_loopback =
            origin.parse::<Uri>().is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")));
        if is_loopback
            || self.mcp_origins.iter().any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin))
        {
            return Ok(());
        }
        Err(Error::forbidden("this origin may not call MCP", "Allow it with --mcp-origin."))
    }

    /// The one door. It comes before the body is read.
    async fn admit(&self, headers: &HeaderMap) -> Result<Session> {
        let header = |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let authorization = header(AUTHORIZATION.as_str()).unwrap_or_default();
        let secret = authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let key = Key::check(&self.database, secret.map_or("", |(_, secret)| secret.trim())).await?;
        self.limiter.admit(&key)?;
        let source = header("x-sm-source").map(String::from).filter(|source| !source.is_empty());
        Ok(Session { database: self.database.clone(), key, source })
    }
}

type Shared = State<Arc<Server>>;

pub async fn serve(database: Database, options: Options) -> Result<()> {
    let Options { listen, rate_limit, max_body_bytes, mcp_origin: mcp_origins } = options;
    let listener = TcpListener::bind(listen).await.map_err(|error| {
        Error::invalid(format_args!("cannot listen on {listen}: {error}"), "Choose another address with --listen.")
    })?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    match database.inspect().await {
        Ok(found) if found.version.is_none() => eprintln!("warning: the database lacks the memory extension"),
        Ok(found) if found.is_superuser => eprintln!("warning: connected as a superuser; an ordinary role is safer"),
        Ok(_) => {}
        Err(error) => eprintln!("warning: {error}"),
    }
    let router = router(Server { database, limiter: RateLimiter::new(rate_limit), max_body_bytes, mcp_origins });
    println!("listening on http://{}", listener.local_addr()?);

    let stopping = Arc::new(Notify::new());
    let stop = stopping.clone();
    let serving = axum::serve(listener.tap_io(|socket| drop(socket.set_nodelay(true))), router)
        .with_graceful_shutdown(async move { stop.notified().await });
    let signalled = async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        stopping.notify_one();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        finished = serving => finished?,
        () = signalled => eprintln!("warning: stopping with requests still open"),
    }
    Ok(())
}

fn router(server: Server) -> Router {
    let api: Vec<_> = v5::routes().into_iter().chain(legacy::routes()).collect();
    let description = Json(openapi::document(&api));
    let tools = mcp::http_service(server.max_body_bytes);
    let call_tools = |State(server): Shared, request: Request| async move {
        server.check_origin(request.headers())?;
        let session = server.admit(request.headers()).await?;
        let (mut parts, body) = request.into_parts();
        let body = input::body(Request::from_parts(parts.clone(), body)).await?;
        parts.extensions.insert(session);
        let body = axum::body::Body::from(memory_input::storable_json(&body).into_owned());
        Result::Ok(tools.handle(Request::from_parts(parts, body)).await)
    };

    let mut router = console::assets()
        .route("/health", get(health))
        .route("/openapi.json", get(description))
        .route("/mcp", any(call_tools))
        .fallback(|server, request| refuse(server, request, StatusCode::NOT_FOUND))
        .route("/feedback", any(|server, request| not_offered(server, request, "feedback to the vendor")));
    for path in ["/connectors", "/ns/{namespace}/connectors", "/v3/connections"] {
        let handler = any(|server, request| not_offered(server, request, "OAuth connectors"));
        router = router.route(path, handler.clone()).route(&format!("{path}/{{*rest}}"), handler);
    }
    api.into_iter()
        .chain(console::routes())
        .fold(router, |router, route| route.add_to(router))
        .method_not_allowed_fallback(|server, request| refuse(server, request, StatusCode::METHOD_NOT_ALLOWED))
        .layer(DefaultBodyLimit::max(server.max_body_bytes))
        .layer(middleware::from_fn(log))
        .with_state(Arc::new(server))
}

async fn health(State(server): Shared) -> Result<Response> {
    let version = server.database.inspect().await?.version;
    let version = version.ok_or_else(|| Error::unavailable("the database lacks the memory extension"))?;
    Ok(Json(json!({"status": "ok", "server": env!("CARGO_PKG_VERSION"), "extension": version})).into_response())
}

async fn refuse(State(server): Shared, headers: HeaderMap, status: StatusCode) -> Result<()> {
    server.admit(&headers).await?;
    Err(Error::new(status, "there is no such route", "/openapi.json lists the routes."))
}

async fn not_offered(State(server): Shared, headers: HeaderMap, what: &str) -> Result<()> {
    server.admit(&headers).await?;
    Err(Error::unsupported(what, "This server reaches nothing but its database. Send text as documents."))
}

/// Names the route's pattern rather than the path, which holds containers' names and callers' ids.
async fn log(request: Request, next: Next) -> Response {
    let (method, route) = (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let started = Instant::now();
    let mut response = next.run(request).await;
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let line = format!(
        "{} {method} {} {} {:.1}ms{}\n",
        chrono::Utc::now().format("%FT%T%.3fZ"),
        route.as_ref().map_or("-", MatchedPath::as_str),
        response.status().as_u16(),
        started.elapsed().as_secs_f64() * 1000.0,
        response.extensions().get::<reply::Cause>().map_or_else(String::new, |cause| format!(" {}", cause.0)),
    );
    // A log that cannot be written must not fail the request.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    response
}
