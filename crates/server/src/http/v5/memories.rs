use super::shapes::{DocumentBrief, Included, Memory, Related};
use crate::error::Result;
use crate::http::fields::{Count, List, Text, Words};
use crate::http::input::{Body, Query, requests};
use crate::http::reply::{ItemError, Reply, ok, replies};
use crate::http::route::Call;
use crate::store::documents;
use crate::store::memories::{self, Topic};

requests! {
    pub struct Include { #[serde(default)] include: Words, related_limit: Option<Count<100>> }
    pub struct Ids { ids: List<String, 500> }
    pub struct Matching { query: Text<1, 2000>, dry_run: bool }
}

replies! {
    pub struct Forgot { count: usize, matches: Vec<Match>, errors: Vec<ItemError> }
    pub struct Match { id: String, memory: String } optional { namespace: String }
}

pub async fn get(call: Call, Query(wanted): Query<Include>) -> Result<Reply<Memory>> {
    let [with_related, with_documents] = wanted.include.included(["related", "documents"])?;
    let (session, container) = (&call.session, call.container()?);
    let memory = memories::find(session, &[container], memories::parse_id(call.path("id"))?).await?;
    let relatives = match with_related {
        true => memories::relatives(session, &[memory.address()], None, false).await?.remove(&memory.id),
        false => None,
    }
    .unwrap_or_default();
    let everyone = relatives.iter().map(|relative| &relative.memory).chain([&memory]);
    let sources: Vec<_> = everyone.filter_map(|memory| memory.document()).filter(|_| with_documents).collect();
    let documents = documents::by_id(session, &sources, false).await?;

    let most = Count::or(wanted.related_limit, 10) as usize;
    let included = (with_related || with_documents).then(|| Included {
        related: with_related.then(|| Related::new(&relatives, most, &documents)),
        document: DocumentBrief::among(&documents, memory.document_id),
    });
    ok(Memory { included, ..Memory::from(&memory) })
}

pub async fn forget(call: Call, Body(Ids { ids }): Body<Ids>) -> Result<Reply<Forgot>> {
    let container = call.container()?;
    let (mut matches, mut errors) = (Vec::new(), Vec::new());
    for id in ids.0 {
        match memories::forget(&call.session, &container, &id, None).await {
            Ok(memory) => matches.push(Match { id, memory, namespace: None }),
            Err(error) if error.is_about_item() => errors.push((id, error).into()),
            Err(error) => return Err(error),
        }
    }
    ok(Forgot { count: matches.len(), matches, errors })
}

pub async fn forget_matching(call: Call, Body(wanted): Body<Matching>) -> Result<Reply<Forgot>> {
    let topic = Topic { container: &call.container_or_prefix()?, query: &wanted.query.0, most: 100 };
    let mut found = topic.preview(&call.session).await?;
    if !wanted.dry_run {
        found = topic.forget(&call.session, &memories::ids(&found), None).await?;
    }
    let show = |one: memories::Match| Match {
        id: one.id.to_string(),
        memory: one.content,
        namespace: Some(one.container).filter(|own| own != topic.container),
    };
    let matches: Vec<_> = found.into_iter().map(show).collect();
    ok(Forgot { count: matches.len(), matches, errors: Vec::new() })
}
