//! Choosing what goes into `mem_context`.

use std::collections::HashSet;

use memory_core::{Result, Settings, Time};
use memory_language::Weight;
use memory_topics::context::{Context, Section};
use serde::Deserialize;
use uuid::Uuid;

use super::layout::{Detail, Layout};
use super::profile::{Part, buckets, newest, vectors};
use crate::endpoints::day;
use crate::pg::Db;
use crate::search::{self, Found, Request};
use crate::{model, store};

/// From this score on a row answers the query. Below it, only a row that holds something worth knowing is shown.
const ANSWERS: f64 = 0.6;
/// The lines of the profile that go before what is relevant.
const CORE_OF_PROFILE: usize = 10;

/// A section that is always shown chooses from this many times as many of its newest memories as it has lines.
const POOL: usize = 4;

/// An item of a hit's `related` column.
#[derive(Deserialize)]
struct Related {
    id: Uuid,
    content: String,
    said_at: Time,
}

struct Block<'a> {
    db: &'a Db,
    settings: &'a Settings,
    layout: &'a Layout,
    context: Context,
    /// The memories that some line already says.
    said: HashSet<Uuid>,
    shown: Vec<Found>,
}

/// The budget goes to instructions and safety, the core of the profile, the hits, the rest of the profile, the buckets and
/// what is recent. Those before the hits leave a quarter of it to them, and get back what they do not use.
pub fn context(db: &Db, request: &Request, layout: &Layout, max_tokens: usize) -> Result<String> {
    let has_query = !request.query.trim().is_empty();
    let (mut hits, settings) = match has_query && layout.lines(&Section::Relevant) > 0 {
        true => search::search(db, request)?,
        false => (Vec::new(), search::admit(db, request)?),
    };
    let Some(context) = Context::new(max_tokens) else { return Ok(String::new()) };
    let is_worth_knowing = |found: &Found| found.weight > Some(Weight::Trivia as i16) || found.hit.hit == "edge";
    hits.retain(|found| found.hit.score >= ANSWERS || is_worth_knowing(found) || layout.has_own_min_score);
    hits.truncate(layout.lines(&Section::Relevant));
    let used: HashSet<Uuid> = hits.iter().flat_map(|found| found.memories.clone()).collect();

    let pool = |section: &Section, part| newest(db, request, &settings, part, POOL * layout.lines(section));
    let mut vital = [(Section::Instructions, Part::Instructions), (Section::Safety, Part::Safety)]
        .map(|(section, part)| (pool(&section, part), section));
    let reserve = if hits.is_empty() { 0 } else { context.tokens_left() / 4 };
    let needed: usize = vital.iter().flat_map(|(rows, _)| rows).map(|(_, it)| Context::cost(&it.hit.content)).sum();
    let are_too_many = vital.iter().any(|(rows, section)| rows.len() > layout.lines(section));
    if has_query && (are_too_many || needed + reserve > context.tokens_left()) {
        let query = model::embed(&request.query)?.vector;
        vital.iter_mut().for_each(|(rows, _)| nearest_first(db, request, &query, rows));
    }
    vital.iter_mut().for_each(|(rows, section)| rows.truncate(layout.lines(section)));
    let mut profile = pool(&Section::Profile, Part::Identity);
    // A name, a home or a job takes few words.
    profile.sort_by_key(|(_, found)| found.hit.content.len());
    profile.truncate(layout.lines(&Section::Profile));
    let rest_of_profile = profile.split_off(profile.len().min(CORE_OF_PROFILE));

    let lines = |section: Section, rows: Vec<(u32, Found)>| rows.into_iter().map(move |(_, it)| (section.clone(), it));
    let mut by_turns: Vec<_> = vital.into_iter().flat_map(|(rows, section)| lines(section, rows).enumerate()).collect();
    by_turns.sort_by_key(|(turn, _)| *turn);
    let mut hits = hits.into_iter().map(|found| (Section::Relevant, found));
    let mut block = Block { db, settings: &settings, layout, context, said: HashSet::new(), shown: Vec::new() };
    let waiting_vital = block.add_all(by_turns.into_iter().map(|(_, line)| line), reserve);
    let waiting_profile = block.add_all(lines(Section::Profile, profile), reserve);
    block.add_all(hits.next().into_iter().chain(waiting_vital).chain(hits).chain(waiting_profile), 0);
    block.add_all(lines(Section::Profile, rest_of_profile), 0);
    if !layout.buckets.is_empty() {
        let most = |name: &str| layout.buckets.get(name).copied();
        let members = buckets(db, request, &settings, most)?;
        block.add_all(members.into_iter().map(|(name, found)| (Section::Bucket(name), found)), 0);
    }
    let recent = newest(db, request, &settings, Part::Recent, layout.lines(&Section::Recent));
    block.add_all(lines(Section::Recent, recent), 0);
    // Otherwise whatever is always listed would never decay.
    block.shown.iter_mut().for_each(|found| found.memories.retain(|id| used.contains(id)));
    search::record_read(db, "mem_context", request, &settings, &block.shown);
    Ok(block.context.finish())
}

fn nearest_first(db: &Db, request: &Request, query: &[f32], rows: &mut [(u32, Found)]) {
    let vectors = vectors(db, request, rows);
    let nearness = |found: &Found| vectors.get(&found.hit.id).map_or(0.0, |own| memory_topics::cosine(query, own));
    rows.sort_by(|a, b| nearness(&b.1).total_cmp(&nearness(&a.1)));
}

impl Block<'_> {
    /// Hands back the rows that were left out for want of room.
    fn add_all(&mut self, rows: impl Iterator<Item = (Section, Found)>, reserve: usize) -> Vec<(Section, Found)> {
        rows.filter_map(|(section, found)| self.add(&section, found, reserve).map(|found| (section, found))).collect()
    }

    fn add(&mut self, section: &Section, found: Found, reserve: usize) -> Option<Found> {
        let is_said = !found.memories.is_empty() && found.memories.iter().all(|id| self.said.contains(id));
        if !is_said || found.hit.hit == "chunk" && found.hit.score >= ANSWERS {
            let content = self.settings.without_secrets(&found.hit.content);
            if !self.context.add(section, &self.label(&found), &content, reserve) {
                return Some(found);
            }
            self.said.extend(&found.memories);
            self.shown.push(found.clone());
        }
        let related = found.hit.related.as_ref().and_then(|related| related.parse::<Vec<Related>>("related").ok());
        for Related { id, content, said_at } in related.unwrap_or_default() {
            let content = self.settings.without_secrets(&content);
            let label = [Some(day(said_at, self.settings)), self.layout.shows(Detail::Id).then(|| format!("id {id}"))];
            if !self.said.contains(&id) && self.context.add(section, &joined(label), &content, reserve) {
                self.said.insert(id);
            }
        }
        None
    }

    fn label(&self, Found { hit, contested, .. }: &Found) -> String {
        let speaker = (hit.hit == "chunk").then(|| store::prompts::speaker(self.db, &hit.container, hit.id));
        let source = hit.source.as_ref().or(hit.custom_id.as_ref()).filter(|_| self.layout.shows(Detail::Source));
        let past = hit.past_period(self.settings);
        joined([
            Some(day(hit.said_at, self.settings)),
            speaker.flatten().map(|speaker| format!("{speaker} said")),
            (!contested.is_empty()).then(|| "possibly outdated".to_owned()),
            hit.is_inference.then(|| "inferred".to_owned()),
            (hit.is_forgotten && past.is_none()).then(|| "expired or forgotten".to_owned()),
            past,
            source.map(|source| format!("from {source}")),
            self.layout.shows(Detail::Id).then(|| format!("id {}", hit.id)),
        ])
    }
}

fn joined<const N: usize>(notes: [Option<String>; N]) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
