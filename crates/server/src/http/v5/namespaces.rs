use std::collections::BTreeMap;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::shapes::Times;
use crate::error::{Error, Result};
use crate::http::fields::{BucketName, Context, Count, List, PageNumber, Tag, Text, nullable, window};
use crate::http::input::{Body, Query, requests};
use crate::http::reply::{Pagination, Reply, ok, replies, with_status};
use crate::http::route::Call;
use crate::keys::EVERYTHING;
use crate::session::Session;
use crate::store::Window;
use crate::store::containers::{self, Buckets, Container, Merge};

requests! {
    pub struct Paging { page: Option<PageNumber>, limit: Option<Count<100>>, q: Option<String> }
    pub struct Changes { #[serde(default, deserialize_with = "nullable")] supporting_context: Option<Option<Context>> }
    pub struct Destination { move_to: Option<Tag> }
    pub struct NewBuckets { buckets: BTreeMap<BucketName, Text<0, 2000>> }
    pub struct BucketNames { buckets: List<String, 50> }
    pub struct OrganizationChanges {
        #[serde(default, deserialize_with = "nullable")]
        organizational_context: Option<Option<String>>,
    }
}

replies! {
    pub struct Listed { namespaces: Vec<Summary>, pagination: Pagination }
    pub struct Summary {
        id: String, namespace: String, document_count: i64, memory_count: i64, description: Option<String>,
        system: Times,
    }
    pub struct Namespace { namespace: String, supporting_context: Option<String>, system: Times }
    pub struct AllBuckets { buckets: Buckets }
    pub struct Organization { organizational_context: Option<String>, namespace_count: i64 }
}

#[derive(JsonSchema, Serialize)]
#[serde(tag = "status", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Removal {
    Deleted { namespace: String, deleted_documents_count: i64, deleted_memories_count: i64 },
    Queued { operation_id: String, namespace: String, move_to: String },
}

fn times(container: &Container) -> Times {
    Times { created_at: container.created_at, updated_at: container.updated_at }
}

pub async fn list(call: Call, Query(paging): Query<Paging>) -> Result<Reply<Listed>> {
    let window = window(paging.page, paging.limit);
    let page = containers::list(&call.session, paging.q.as_deref().unwrap_or_default(), window).await?;
    let summary = |container: Container| Summary {
        system: times(&container),
        id: container.name.clone(),
        namespace: container.name,
        document_count: container.documents,
        memory_count: container.memories,
        description: container.settings.display_name,
    };
    let pagination = Pagination::new(window, page.total);
    ok(Listed { namespaces: page.rows.into_iter().map(summary).collect(), pagination })
}

pub async fn get(call: Call, (): ()) -> Result<Reply<Namespace>> {
    let container = containers::get(&call.session, &call.container()?).await?;
    let system = times(&container);
    ok(Namespace { namespace: container.name, supporting_context: container.settings.context, system })
}

pub async fn update(call: Call, Body(changes): Body<Changes>) -> Result<Reply<Namespace>> {
    let name = call.container()?;
    let context = changes.supporting_context.ok_or_else(|| Error::field("supportingContext", "give text or null"))?;
    containers::get(&call.session, &name).await?;
    containers::configure(&call.session, &name, &json!({"context": context.map(|text| text.0)})).await?;
    get(call, ()).await
}

pub async fn delete(call: Call, Query(Destination { move_to }): Query<Destination>) -> Result<Reply<Removal>> {
    let (session, namespace) = (&call.session, call.container()?);
    match move_to {
        None => {
            let containers::Erased { document, memory } = containers::erase(session, &namespace).await?;
            ok(Removal::Deleted { namespace, deleted_documents_count: document, deleted_memories_count: memory })
        }
        Some(Tag(target)) if target == namespace => Err(Error::field("moveTo", "must differ from the namespace")),
        Some(Tag(target)) => {
            let merge = Merge::run(session, session.container(Some(&target))?, vec![namespace.clone()]).await?;
            with_status(StatusCode::ACCEPTED, Removal::Queued { operation_id: merge.id(), namespace, move_to: target })
        }
    }
}

pub async fn buckets(call: Call, (): ()) -> Result<Reply<AllBuckets>> {
    ok(AllBuckets { buckets: containers::buckets(&call.session, &call.container()?).await? })
}

/// The namespace's buckets, provided that none of those to be changed is the organisation's.
async fn changeable(session: &Session, container: &str, names: &[&String]) -> Result<Buckets> {
    let shared = containers::shared_settings(session).await?.buckets;
    if let Some(name) = names.iter().find(|name| shared.contains_key(**name)) {
        let message = format!("the bucket \"{name}\" belongs to the organization");
        return Err(Error::new(StatusCode::CONFLICT, message, "Change it with PATCH /v3/settings."));
    }
    Ok(containers::settings(session, container).await?.buckets)
}

pub async fn set_buckets(call: Call, Body(new): Body<NewBuckets>) -> Result<Reply<AllBuckets>> {
    let container = call.container()?;
    if new.buckets.is_empty() {
        return Err(Error::field("buckets", "must have at least one bucket"));
    }
    let names: Vec<_> = new.buckets.keys().map(|name| &name.0).collect();
    let mut buckets = changeable(&call.session, &container, &names).await?;
    buckets.extend(new.buckets.into_iter().map(|(name, description)| (name.0, description.0)));
    ok(AllBuckets { buckets: containers::set_buckets(&call.session, &container, buckets).await? })
}

pub async fn delete_buckets(call: Call, Body(old): Body<BucketNames>) -> Result<Reply<AllBuckets>> {
    let (container, names) = (call.container()?, old.buckets.0.iter().collect::<Vec<_>>());
    let mut buckets = changeable(&call.session, &container, &names).await?;
    buckets.retain(|name, _| !names.contains(&name));
    ok(AllBuckets { buckets: containers::set_buckets(&call.session, &container, buckets).await? })
}

pub async fn organization(call: Call, (): ()) -> Result<Reply<Organization>> {
    call.session.require_unscoped()?;
    ok(Organization {
        organizational_context: containers::shared_settings(&call.session).await?.filter_prompt,
        namespace_count: containers::list(&call.session, "", Window { page: 1, limit: 0 }).await?.total,
    })
}

pub async fn update_organization(call: Call, Body(changes): Body<OrganizationChanges>) -> Result<Reply<Organization>> {
    call.session.require_unscoped()?;
    let missing = || Error::field("organizationalContext", "give text or null");
    let prompt = changes.organizational_context.ok_or_else(missing)?;
    containers::configure(&call.session, EVERYTHING, &json!({"filter_prompt": prompt})).await?;
    organization(call, ()).await
}
