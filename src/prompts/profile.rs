//! What is known about a container without a question being asked.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use memory_core::{Access, Importance, Kind, Result, Settings, Time, limits};
use memory_topics::{Text, Topic};
use uuid::Uuid;

use crate::pg::{Db, record};
use crate::search::contests::contests;
use crate::search::rivals::Rivals;
use crate::search::visible::{believed, filtered, memory_hit};
use crate::search::{Found, Request, record_read};
use crate::store::{self, Belief};
use crate::{access, matching, model};

/// The bucket that needs no setting.
const PREFERENCES: &str = "preferences";
/// Buckets are filled from this many of the newest memories.
const BUCKET_POOL: usize = 2_000;

record! {
    /// `memory.profile_entry`
    pub struct Entry {
        section: String,
        id: Uuid,
        content: String,
        said_at: Time,
    }
}

#[derive(Clone, Copy)]
pub enum Part {
    Static,
    Dynamic,
    Preferences,
    All,
}

pub fn profile(db: &Db, request: &Request, buckets: Option<Vec<String>>) -> Result<Vec<Entry>> {
    limits::at_most("also", request.also.len(), limits::OTHER_CONTAINERS, "containers")?;
    limits::optional_name("request_id", request.request_id.as_deref())?;
    let settings = access::container(db, &request.container, Access::Read)?;
    request.also.iter().try_for_each(|other| access::container(db, other, Access::Read).map(drop))?;

    let mut entries = Vec::new();
    let mut logged: Vec<Found> = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |section: &str, Found { hit, .. }: &Found| {
        entries.push(Entry {
            section: section.to_owned(),
            id: hit.id,
            content: settings.without_secrets(&hit.content).into(),
            said_at: hit.said_at,
        });
        // Being listed is not being used, so no memory is strengthened.
        logged.extend(seen.insert(hit.id).then(|| Found::new(hit.clone(), Vec::new())));
    };
    let newest = |part, count| newest(db, request, &settings, part, count);
    for (section, part) in [("static", Part::Static), ("dynamic", Part::Dynamic)] {
        newest(part, request.k).iter().for_each(|(_, found)| add(section, found));
    }
    let is_asked = |name: &str| buckets.as_ref().map(|names| names.iter().any(|asked| asked == name));
    if is_asked(PREFERENCES) == Some(true) && !settings.buckets.contains_key(PREFERENCES) {
        newest(Part::Preferences, request.k).iter().for_each(|(_, found)| add(PREFERENCES, found));
    }
    let described: Vec<_> = settings.buckets.iter().filter(|(name, _)| is_asked(name) != Some(false)).collect();
    if !described.is_empty() {
        let pool = newest(Part::All, BUCKET_POOL);
        let vectors = vectors(db, request, &pool);
        let text = |(_, found): &'_ (u32, Found)| vectors.get(&found.hit.id).map(Vec::as_slice);
        let texts: Vec<Text> = pool.iter().map(|item| Text { text: &item.1.hit.content, vector: text(item) }).collect();
        for (name, description) in described {
            let scores = matching::pick(&Topic::parse(&format!("about {name}, {description}")), &texts)?;
            let members = pool.iter().zip(scores).filter(|(_, score)| score.is_some());
            members.take(request.k).for_each(|((_, found), _)| add(name, found));
        }
    }
    record_read(db, "mem_profile", request, &settings, &logged);
    Ok(entries)
}

/// The uncontested memories that the request may see, with their ordinals: critical ones first, then the most recently said.
/// The caller has checked access to the request's containers.
pub fn newest(db: &Db, request: &Request, settings: &Settings, part: Part, count: usize) -> Vec<(u32, Found)> {
    let (containers, lens) = (request.containers(), &request.lens);
    let mut rivals = (containers.len() > 1).then(|| Rivals::new(db, &containers, settings, *lens));
    let (is_static, kind): (Vec<u32>, _) = match part {
        Part::Static => (vec![1], None),
        Part::Dynamic => (vec![0], None),
        Part::Preferences => (vec![0, 1], Some(Kind::Preference)),
        Part::All => (vec![0, 1], None),
    };
    let looks_back = lens.as_of.or(lens.known_at).is_some();
    let mut all = Vec::new();
    for container in &containers {
        let (enough, mut skip, mut page) = (all.len() + count, 0, count as i64);
        loop {
            let mut read = 0;
            let rows = store::prompts::profile(db, container, &is_static, looks_back, kind, page, skip);
            let ids: Vec<Uuid> = rows.iter().map(|row| row.belief.id).collect();
            let contested = contests(db, container, request, &ids);
            for row in rows {
                read += 1;
                let Belief { id, ord, .. } = row.belief;
                if all.len() < enough
                    && !contested.contains_key(&id)
                    && let Some(state) = believed(db, container, lens, &row.belief).filter(|state| lens.shows(state))
                    && let Some(row) = filtered(db, container, request.filter.as_ref(), row)
                    && !rivals.as_mut().is_some_and(|rivals| rivals.overrule(container, id))
                {
                    let order = Reverse((row.importance == Importance::Critical, row.last_said_at));
                    let found = Found::new(memory_hit(container, lens, &state, row), vec![id]);
                    all.push((order, (ord, found)));
                }
            }
            if read < page || all.len() >= enough {
                break;
            }
            (skip, page) = (skip + page, (page * 8).min(BUCKET_POOL as i64 * 5));
        }
    }
    all.sort_by_key(|(order, _)| *order);
    all.into_iter().take(count).map(|(_, item)| item).collect()
}

fn vectors(db: &Db, request: &Request, memories: &[(u32, Found)]) -> HashMap<Uuid, Vec<f32>> {
    let mut vectors = HashMap::new();
    for container in request.containers() {
        let own = memories.iter().filter(|(_, found)| found.hit.container == container);
        let ids: HashMap<u32, Uuid> = own.map(|(ord, found)| (*ord, found.hit.id)).collect();
        let ords: Vec<u32> = ids.keys().copied().collect();
        for (ord, vector) in store::models::vectors(db, container, &ords, model::ID) {
            vectors.extend(ids.get(&ord).copied().zip(vector.0));
        }
    }
    vectors
}
