//! What is known about a container without a question being asked.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use memory_core::{Importance, Kind, Result, Settings, Time};
use memory_topics::{Text, Topic};
use uuid::Uuid;

use crate::pg::{Db, record};
use crate::search::contests::contests;
use crate::search::rivals::Rivals;
use crate::search::visible::{believed, filtered, found_memory};
use crate::search::{self, Found, Request, record_read};
use crate::store::{self, Belief};
use crate::{matching, model};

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

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// These four are numbered as `store::prompts::section` numbers them.
    Instructions,
    Safety,
    Identity,
    Recent,
    Static,
    Dynamic,
    Preferences,
    All,
}

/// `asked` names the buckets, each with its size if that is not `k`.
pub fn profile(db: &Db, request: &Request, asked: Option<BTreeMap<String, Option<usize>>>) -> Result<Vec<Entry>> {
    let settings = search::admit(db, request)?;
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
    for (section, part) in [("static", Part::Static), ("dynamic", Part::Dynamic)] {
        newest(db, request, &settings, part, request.k).iter().for_each(|(_, found)| add(section, found));
    }
    let most = |name: &str| match &asked {
        Some(asked) => asked.get(name).map(|size| size.unwrap_or(request.k)),
        None => settings.buckets.contains_key(name).then_some(request.k),
    };
    buckets(db, request, &settings, most)?.iter().for_each(|(name, found)| add(name, found));
    record_read(db, "mem_profile", request, &settings, &logged);
    Ok(entries)
}

/// The members of each bucket to which `most` gives a size.
pub fn buckets(
    db: &Db,
    request: &Request,
    settings: &Settings,
    most: impl Fn(&str) -> Option<usize>,
) -> Result<Vec<(String, Found)>> {
    let mut members = Vec::new();
    if let Some(most) = most(PREFERENCES).filter(|_| !settings.buckets.contains_key(PREFERENCES)) {
        let liked = newest(db, request, settings, Part::Preferences, most);
        members.extend(liked.into_iter().map(|(_, found)| (PREFERENCES.to_owned(), found)));
    }
    let described: Vec<_> = settings.buckets.iter().filter_map(|bucket| Some((bucket, most(bucket.0)?))).collect();
    if !described.is_empty() {
        let pool = newest(db, request, settings, Part::All, BUCKET_POOL);
        let vectors = vectors(db, request, &pool);
        let text = |(_, found): &'_ (u32, Found)| vectors.get(&found.hit.id).map(Vec::as_slice);
        let texts: Vec<Text> = pool.iter().map(|item| Text { text: &item.1.hit.content, vector: text(item) }).collect();
        for ((name, description), most) in described {
            let scores = matching::pick(&Topic::parse(&format!("about {name}, {description}")), &texts)?;
            let picked = pool.iter().zip(scores).filter(|(_, score)| score.is_some());
            members.extend(picked.take(most).map(|((_, found), _)| (name.clone(), found.clone())));
        }
    }
    Ok(members)
}

/// The memories that the request may see, with their ordinals: critical ones first, then the most recently said. Contested
/// ones are left out, but for instructions and what keeps someone safe, which are marked.
/// The caller has checked access to the request's containers.
pub fn newest(db: &Db, request: &Request, settings: &Settings, part: Part, count: usize) -> Vec<(u32, Found)> {
    let (containers, lens) = (request.containers(), &request.lens);
    let mut rivals = (containers.len() > 1).then(|| Rivals::new(db, &containers, settings, *lens));
    let looks_back = lens.as_of.or(lens.known_at).is_some();
    let read_page = |container: &str, page: i64, skip: i64| {
        let (is_static, kind): (&[u32], _) = match part {
            Part::Static => (&[1], None),
            Part::Dynamic => (&[0], None),
            Part::Preferences => (&[0, 1], Some(Kind::Preference)),
            Part::All => (&[0, 1], None),
            section => return store::prompts::section(db, container, section as i32, looks_back, page, skip),
        };
        store::prompts::profile(db, container, is_static, looks_back, kind, page, skip)
    };
    let mut all = Vec::new();
    for container in &containers {
        let (enough, mut skip, mut page) = (all.len() + count, 0, count as i64);
        loop {
            let mut read = 0;
            let rows = read_page(container, page, skip);
            let ids: Vec<Uuid> = rows.iter().map(|row| row.belief.id).collect();
            let contested = contests(db, container, request, &ids);
            for row in rows {
                read += 1;
                let Belief { id, ord, .. } = row.belief;
                if all.len() < enough
                    && (!contested.contains_key(&id) || matches!(part, Part::Instructions | Part::Safety))
                    && let Some(state) = believed(db, container, lens, &row.belief).filter(|state| lens.shows(state))
                    && let Some(row) = filtered(db, container, request.filter.as_ref(), row)
                    && !rivals.as_mut().is_some_and(|rivals| rivals.overrule(container, id))
                {
                    let order = Reverse((row.importance == Importance::Critical, row.last_said_at));
                    let mut found = found_memory(container, lens, &state, row);
                    found.contested.extend(contested.contains_key(&id).then_some(id));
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

pub fn vectors(db: &Db, request: &Request, memories: &[(u32, Found)]) -> HashMap<Uuid, Vec<f32>> {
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
