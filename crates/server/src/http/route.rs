//! A route is declared once. The router and the OpenAPI document are both made from that.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use schemars::JsonSchema;
use serde_json::Value;

use super::fields::Tag;
use super::input::Input;
use super::reply::Reply;
use super::{Server, Shared, openapi};
use crate::error::{Error, Result};
use crate::keys::Access;
use crate::session::Session;

/// What a handler knows of a request, besides its input.
pub struct Call {
    pub session: Session,
    pub headers: HeaderMap,
    path: HashMap<String, String>,
}

impl Call {
    pub fn path(&self, name: &str) -> &str {
        self.path.get(name).map_or("", String::as_str)
    }

    /// The container that the path names, if the key reaches it.
    pub fn container(&self) -> Result<String> {
        let name = if self.path.contains_key("tag") { "tag" } else { "namespace" };
        Tag::check(self.path(name)).map_err(|problem| Error::field(name, problem))?;
        self.session.container(Some(self.path(name)))
    }

    /// The same for a route that also takes a prefix ending in `*`.
    pub fn container_or_prefix(&self) -> Result<String> {
        match self.path("namespace").strip_suffix('*') {
            Some(start) if start.is_empty() || Tag::check(start).is_ok() => {
                self.session.container(Some(self.path("namespace")))
            }
            _ => self.container(),
        }
    }
}

type Answer = Pin<Box<dyn Future<Output = Result<Response>> + Send>>;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub access: Access,
    /// The first is the usual one.
    pub statuses: &'static [StatusCode],
    pub describe_input: fn(&mut Value),
    pub output_schema: fn() -> Value,
    handler: Box<dyn Fn(Call, Request) -> Answer + Send + Sync>,
}

/// `line` is a method and a path, as in `GET /ns/{namespace}`.
pub fn route<I, O, F>(access: Access, line: &'static str, summary: &'static str, handler: fn(Call, I) -> F) -> Route
where
    I: Input + 'static,
    O: JsonSchema + 'static,
    F: Future<Output = Result<Reply<O>>> + Send + 'static,
{
    let (method, path) = line.split_once(' ').expect("a route has a method and a path");
    Route {
        method: method.parse().expect("a route starts with its method"),
        path,
        summary,
        access,
        statuses: &[StatusCode::OK],
        describe_input: I::describe,
        output_schema: openapi::output_schema::<O>,
        handler: Box::new(move |call, request| {
            Box::pin(async move {
                let input = I::read(request).await?;
                Ok(handler(call, input).await?.response)
            })
        }),
    }
}

impl Route {
    #[must_use]
    pub fn answering(self, statuses: &'static [StatusCode]) -> Route {
        Route { statuses, ..self }
    }

    pub(super) fn add_to(self, router: Router<Arc<Server>>) -> Router<Arc<Server>> {
        let (path, method) = (self.path, MethodFilter::try_from(self.method.clone()).expect("a standard method"));
        let route = Arc::new(self);
        // In a task of its own, so that a client who hangs up does not leave a connection in the middle of a query.
        let handler = |State(server): Shared, request: Request| async move {
            let task = tokio::spawn(async move { route.answer(&server, request).await });
            task.await.unwrap_or_else(|_| Err(Error::internal("a handler panicked")))
        };
        router.route(path, on(method, handler))
    }

    async fn answer(&self, server: &Server, request: Request) -> Result<Response> {
        let (mut parts, body) = request.into_parts();
        let session = server.admit(&parts.headers).await?;
        session.require(self.access)?;
        let Path(path) = Path::from_request_parts(&mut parts, &())
            .await
            .map_err(|_| Error::invalid("the path is not UTF-8", "Percent-encode its parts as UTF-8."))?;
        let call = Call { session, headers: parts.headers.clone(), path };
        let mut response = (self.handler)(call, Request::from_parts(parts, body)).await?;
        if response.status() == StatusCode::OK {
            *response.status_mut() = self.statuses[0];
        }
        Ok(response)
    }
}
