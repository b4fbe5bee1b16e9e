//! Choosing what goes into `mem_context`.

use std::collections::HashSet;

use memory_core::{Result, Settings, Time};
use memory_topics::context::{Context, Section};
use serde::Deserialize;
use uuid::Uuid;

use super::profile::{Part, newest};
use crate::pg::Db;
use crate::search::{self, Found, Request};
use crate::store;

const MOST_STATIC: usize = 50;
const MOST_RECENT: usize = 10;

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
    context: Context,
    /// The memories that some line already says.
    said: HashSet<Uuid>,
    shown: Vec<Found>,
}

/// The best hit comes first in the budget, then the other hits, the lasting profile and what is recent. The other hits
/// leave a quarter of the budget to the profile, and get back what it does not use.
pub fn context(db: &Db, request: &Request, max_tokens: usize) -> Result<String> {
    let (hits, settings) = search::search(db, request)?;
    let Some(context) = Context::new(max_tokens) else { return Ok(String::new()) };
    let reserve = context.tokens_left() / 4;
    let mut block = Block { db, settings: &settings, context, said: HashSet::new(), shown: Vec::new() };

    let mut waiting = Vec::new();
    for (rank, found) in hits.into_iter().enumerate() {
        waiting.extend(block.add(Section::Relevant, found, if rank == 0 { 0 } else { reserve }));
    }
    for (_, found) in newest(db, request, &settings, Part::Static, MOST_STATIC) {
        block.add(Section::Profile, found, 0);
    }
    for found in waiting {
        block.add(Section::Relevant, found, 0);
    }
    for (_, found) in newest(db, request, &settings, Part::Dynamic, MOST_RECENT) {
        block.add(Section::Recent, found, 0);
    }
    search::record_read(db, "mem_context", request, &settings, &block.shown);
    Ok(block.context.finish())
}

impl Block<'_> {
    /// Hands the row back if it was left out for want of room.
    fn add(&mut self, section: Section, mut found: Found, reserve: usize) -> Option<Found> {
        if self.said.contains(&found.hit.id) {
            return None;
        }
        let content = self.settings.without_secrets(&found.hit.content);
        if !self.context.add(section, &self.label(&found), &content, reserve) {
            return Some(found);
        }
        self.said.extend(&found.memories);
        let related = found.hit.related.as_ref().and_then(|related| related.parse::<Vec<Related>>("related").ok());
        for Related { id, content, said_at } in related.unwrap_or_default() {
            let content = self.settings.without_secrets(&content);
            if !self.said.contains(&id) && self.context.add(section, &self.day(said_at), &content, reserve) {
                self.said.insert(id);
            }
        }
        if section != Section::Relevant {
            // Otherwise whatever is in the profile would never decay.
            found.memories.clear();
        }
        self.shown.push(found);
        None
    }

    fn day(&self, time: Time) -> String {
        time.with_timezone(&self.settings.time_zone.0).date_naive().to_string()
    }

    fn label(&self, Found { hit, contested, .. }: &Found) -> String {
        let speaker = (hit.hit == "chunk").then(|| store::prompts::speaker(self.db, &hit.container, hit.id));
        let notes = [
            Some(self.day(hit.said_at)),
            speaker.flatten().map(|speaker| format!("{speaker} said")),
            (!contested.is_empty()).then(|| "possibly outdated".to_owned()),
            hit.is_inference.then(|| "inferred".to_owned()),
            hit.is_forgotten.then(|| "expired or forgotten".to_owned()),
        ];
        notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
