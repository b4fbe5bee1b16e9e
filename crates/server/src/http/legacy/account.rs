//! Settings for the whole database, and keys.

use chrono::{TimeDelta, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::ORGANIZATION;
use super::tags::{Bucket, NewBucket};
use crate::error::{Error, Result};
use crate::http::fields::{Count, Tag, Text, nullable};
use crate::http::input::{Body, requests};
use crate::http::reply::{Reply, ok, replies};
use crate::http::route::Call;
use crate::keys::{self, Access, EVERYTHING, NewKey};
use crate::queries::keys as sql;
use crate::store::{Time, containers};

const SCOPED_ENDPOINTS: [&str; 7] =
    ["/ns", "/v3/documents", "/v3/search", "/v4/conversations", "/v4/memories", "/v4/profile", "/v4/search"];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[serde(default, deserialize_with = "nullable")]
    filter_prompt: Option<Option<String>>,
    #[serde(rename = "shouldLLMFilter")]
    should_llm_filter: Option<bool>,
    profile_buckets: Option<Vec<NewBucket>>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    filter_prompt: Option<String>,
    #[serde(rename = "shouldLLMFilter")]
    should_llm_filter: bool,
    profile_buckets: Vec<Bucket>,
}

requests! {
    pub struct KeyWanted {
        container_tag: Tag, name: Option<Text<1, 255>>, expires_in_days: Option<Count<365>>,
        rate_limit_max: Option<Count<10_000>>, rate_limit_time_window: Option<Count<3_600_000>>,
    }
}

replies! {
    pub struct Updated { org_id: &'static str, org_slug: &'static str, updated: Settings }
    pub struct ScopedKey {
        key: String, id: Uuid, name: String, container_tag: String, expires_at: Option<Time>,
        allowed_endpoints: Vec<&'static str>,
    }
    pub struct Success { success: bool }
    pub struct Session {
        user: User, org: Organization, role: &'static str, access_type: &'static str,
        container_tags: Option<Vec<Grant>>, scope: Scope,
    }
    pub struct User { id: Uuid, name: String }
    pub struct Organization { id: &'static str }
    pub struct Grant { container_tag: String, permission: &'static str }
    pub struct Scope { r#type: &'static str, permission: &'static str } optional { tag: String, tags: Vec<String> }
}

impl From<containers::Settings> for Settings {
    fn from(containers::Settings { filter_prompt, buckets, .. }: containers::Settings) -> Settings {
        Settings { should_llm_filter: filter_prompt.is_some(), filter_prompt, profile_buckets: Bucket::all(buckets) }
    }
}

pub async fn settings(call: Call, (): ()) -> Result<Reply<Settings>> {
    call.session.require_unscoped()?;
    ok(containers::shared_settings(&call.session).await?.into())
}

pub async fn update_settings(call: Call, Body(sent): Body<Changes>) -> Result<Reply<Updated>> {
    call.session.require_unscoped()?;
    let mut changes = json!({});
    // A prompt applies for as long as it is set, so to turn it off is to take it away.
    if let Some(prompt) = if sent.should_llm_filter == Some(false) { Some(None) } else { sent.filter_prompt } {
        changes["filter_prompt"] = json!(prompt);
    }
    if let Some(buckets) = sent.profile_buckets {
        changes["buckets"] = json!(NewBucket::all(buckets));
    }
    let updated = containers::configure(&call.session, EVERYTHING, &changes).await?.into();
    ok(Updated { org_id: ORGANIZATION, org_slug: ORGANIZATION, updated })
}

pub async fn reset(call: Call, (): ()) -> Result<Reply<()>> {
    call.session.require_unscoped()?;
    Err(Error::unsupported("wiping the whole database", "Delete each container with DELETE /v3/container-tags/{tag}."))
}

pub async fn suggest_buckets(call: Call, (): ()) -> Result<Reply<()>> {
    call.session.require_unscoped()?;
    Err(Error::unsupported("suggesting buckets", "Set your own with PATCH /v3/settings."))
}

pub async fn create_key(call: Call, Body(wanted): Body<KeyWanted>) -> Result<Reply<ScopedKey>> {
    call.session.require_unscoped()?;
    let Tag(container_tag) = wanted.container_tag;
    let asked_end = wanted.expires_in_days.map(|days| Utc::now() + TimeDelta::days(days.0));
    let new = NewKey {
        name: wanted.name.map_or_else(|| format!("scoped_{container_tag}"), |name| name.0),
        containers: vec![container_tag.clone()],
        access: Access::Write,
        // A key that expires cannot make one that outlives it.
        expires_at: asked_end.into_iter().chain(call.session.key.expires_at).min(),
        rate_limit: Some(Count::or(wanted.rate_limit_max, 500)),
        rate_window_ms: wanted.rate_limit_time_window.map(|window| window.0),
    };
    let keys::Created { id, secret } = new.create(&call.session.database).await?;
    let NewKey { name, expires_at, .. } = new;
    ok(ScopedKey { key: secret, id, name, container_tag, expires_at, allowed_endpoints: SCOPED_ENDPOINTS.to_vec() })
}

pub async fn revoke_key(call: Call, (): ()) -> Result<Reply<Success>> {
    call.session.require_unscoped()?;
    let unknown = || Error::not_found("scoped key", call.path("id"));
    let id: Uuid = call.path("id").parse().map_err(|_| unknown())?;
    if !call.session.ask::<bool>(sql::IS_SCOPED, &[&id]).await? {
        return Err(unknown());
    }
    keys::revoke(&call.session.database, id).await?;
    ok(Success { success: true })
}

pub async fn session(call: Call, (): ()) -> Result<Reply<Session>> {
    let key = call.session.key;
    let (permission, is_scoped) = (key.access.name(), key.is_scoped());
    let grant = |container: &String| Grant { container_tag: container.clone(), permission };
    ok(Session {
        org: Organization { id: ORGANIZATION },
        role: if is_scoped { "member" } else { "owner" },
        access_type: if is_scoped { "restricted" } else { "full" },
        container_tags: is_scoped.then(|| key.containers.iter().map(grant).collect()),
        scope: Scope {
            r#type: if is_scoped { "scoped" } else { "full" },
            permission,
            tag: key.containers.first().filter(|_| is_scoped).cloned(),
            tags: is_scoped.then(|| key.containers.clone()),
        },
        user: User { id: key.id, name: key.name },
    })
}
