use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::named;
use crate::error::{Error, Result};
use crate::http::fields::{BucketName, Context, Tag, Text, nullable};
use crate::http::input::{Body, requests};
use crate::http::reply::{Reply, ok, replies};
use crate::http::route::Call;
use crate::store::containers::{self, Buckets, Container, Merge};
use crate::store::metadata::Object;
use crate::store::{Time, Window, memories};

const MOST_INFERRED: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Approve,
    Decline,
    Undo,
}

requests! {
    pub struct Named { container_tag: Tag }
    pub struct NewBucket { key: BucketName, description: Option<Text<0, 2000>> }
    pub struct Changes {
        name: Option<Text<1, 100>>, profile_buckets: Option<Vec<NewBucket>>,
        #[serde(default, deserialize_with = "nullable")] entity_context: Option<Option<Context>>,
    }
    pub struct MergeWanted { container_tags: [Tag; 2], target_container_tag: Tag }
    pub struct Review { action: Action }
}

replies! {
    pub struct Bucket { key: String, description: String }
    pub struct AllBuckets { buckets: Vec<Bucket> }
    pub struct Summary {
        id: String, name: String, container_tag: String, description: Option<String>, created_at: Time,
        updated_at: Time, is_experimental: bool, is_nova: bool, document_count: i64, memory_count: i64,
        last_activity_at: Time,
    }
    pub struct Details {
        container_tag: String, name: Option<String>, entity_context: Option<String>,
        memory_filesystem_paths: Option<Vec<String>>, profile_buckets: Vec<Bucket>, created_at: Time, updated_at: Time,
    }
    pub struct Deleted {
        success: bool, container_tag: String, deleted_documents_count: i64, deleted_memories_count: i64,
    }
    pub struct MergeStarted {
        success: bool, status: &'static str, merge_id: String, target_tag: String, source_tags: Vec<String>,
    }
    pub struct MergeState {
        id: String, source_tags: Vec<String>, target_tag: String, progress: Option<Object>,
        last_error: Option<String>, status: &'static str,
    }
    pub struct Queue { total: usize, memories: Vec<Inference> }
    pub struct Inference {
        id: Uuid, memory: String, parent_count: i64, created_at: Time, updated_at: Time, metadata: Object,
    }
    pub struct Reviewed { id: Uuid, is_inference: bool, is_forgotten: bool, review_status: Option<&'static str> }
}

impl Bucket {
    pub fn all(buckets: Buckets) -> Vec<Bucket> {
        buckets.into_iter().map(|(key, description)| Bucket { key, description }).collect()
    }
}

impl NewBucket {
    pub fn all(buckets: Vec<NewBucket>) -> Buckets {
        buckets.into_iter().map(|new| (new.key.0, new.description.map(|text| text.0).unwrap_or_default())).collect()
    }
}

pub async fn buckets(call: Call, Body(Named { container_tag }): Body<Named>) -> Result<Reply<AllBuckets>> {
    let container = call.session.container(Some(&container_tag.0))?;
    ok(AllBuckets { buckets: Bucket::all(containers::buckets(&call.session, &container).await?) })
}

pub async fn list(call: Call, (): ()) -> Result<Reply<Vec<Summary>>> {
    let summary = |container: Container| Summary {
        id: container.name.clone(),
        name: container.settings.display_name.unwrap_or_else(|| container.name.clone()),
        container_tag: container.name,
        description: None,
        created_at: container.created_at,
        updated_at: container.updated_at,
        is_experimental: false,
        is_nova: false,
        document_count: container.documents,
        memory_count: container.memories,
        last_activity_at: container.updated_at,
    };
    ok(containers::list(&call.session, "", Window::ALL).await?.rows.into_iter().map(summary).collect())
}

pub async fn get(call: Call, (): ()) -> Result<Reply<Details>> {
    let Container { name, mut settings, created_at, updated_at, .. } =
        containers::get(&call.session, &call.container()?).await?;
    let shared = containers::shared_settings(&call.session).await?.buckets;
    settings.buckets.retain(|name, _| !shared.contains_key(name));
    ok(Details {
        container_tag: name,
        name: settings.display_name,
        entity_context: settings.context,
        memory_filesystem_paths: None,
        profile_buckets: Bucket::all(settings.buckets),
        created_at,
        updated_at,
    })
}

pub async fn update(call: Call, Body(sent): Body<Changes>) -> Result<Reply<Details>> {
    let (session, container) = (&call.session, call.container()?);
    containers::get(session, &container).await?;
    if let Some(buckets) = sent.profile_buckets {
        containers::set_buckets(session, &container, NewBucket::all(buckets)).await?;
    }
    let mut changes = json!({});
    if let Some(name) = sent.name {
        changes["display_name"] = name.0.into();
    }
    if let Some(context) = sent.entity_context {
        changes["context"] = json!(context.map(|text| text.0));
    }
    containers::configure(session, &container, &changes).await?;
    get(call, ()).await
}

pub async fn delete(call: Call, (): ()) -> Result<Reply<Deleted>> {
    let container_tag = call.container()?;
    let containers::Erased { document, memory } = containers::erase(&call.session, &container_tag).await?;
    ok(Deleted { success: true, container_tag, deleted_documents_count: document, deleted_memories_count: memory })
}

pub async fn merge(call: Call, Body(wanted): Body<MergeWanted>) -> Result<Reply<MergeStarted>> {
    let target = call.session.container(Some(&wanted.target_container_tag.0))?;
    let mut sources = call.session.containers(&named(None, Some(&wanted.container_tags))?).await?;
    sources.retain(|source| *source != target);
    if sources.is_empty() {
        return Err(Error::field("containerTags", "must name a tag other than the target"));
    }
    let merge = Merge::run(&call.session, target, sources).await?;
    let merge_id = merge.id();
    ok(MergeStarted { success: true, status: "queued", merge_id, target_tag: merge.target, source_tags: merge.sources })
}

pub async fn merge_state(call: Call, (): ()) -> Result<Reply<MergeState>> {
    let merge = Merge::find(&call.session, call.path("id")).await?;
    let (id, source_tags, target_tag) = (merge.id(), merge.sources, merge.target);
    ok(MergeState { id, source_tags, target_tag, progress: None, last_error: None, status: "completed" })
}

pub async fn inferred(call: Call, (): ()) -> Result<Reply<Queue>> {
    let queue = memories::inferred(&call.session, &call.container()?).await?;
    let show = |memories::Inferred { memory, parent_count }| Inference {
        id: memory.id,
        parent_count,
        created_at: memory.created_at,
        updated_at: memory.updated_at(),
        metadata: memory.metadata.shown(),
        memory: memory.content,
    };
    ok(Queue { total: queue.len(), memories: queue.into_iter().take(MOST_INFERRED).map(show).collect() })
}

pub async fn review(call: Call, Body(Review { action }): Body<Review>) -> Result<Reply<Reviewed>> {
    let (action, review_status) = match action {
        Action::Approve => ("approve", Some("approved")),
        Action::Decline => ("decline", Some("declined")),
        Action::Undo => ("undo", None),
    };
    let container = call.container()?;
    let memory = memories::review(&call.session, &container, memories::parse_id(call.path("id"))?, action).await?;
    ok(Reviewed { id: memory.id, is_inference: memory.is_inference, is_forgotten: memory.is_forgotten, review_status })
}
