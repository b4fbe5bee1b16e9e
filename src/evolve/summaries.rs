//! A name and a summary for each community, in the words of its most central statements.

use std::collections::{BTreeMap, HashMap, HashSet};

use memory_evolve::merge::closed;
use memory_evolve::names::stable_id;
use uuid::Uuid;

use super::aliases::Name;
use crate::pg::Row;
use crate::queries::evolve as sql;
use crate::write::Writer;

const SMALLEST: usize = 3;
const MOST_STATEMENTS: usize = 6;
const NAMES_IN_TITLE: usize = 3;
/// Longer statements are used only when there are no others.
const LONG_STATEMENT: u32 = 140;

/// An edge between two nodes of the graph.
pub(super) struct Link {
    pub id: String,
    pub source: u32,
    pub target: u32,
    pub weight: f32,
    pub is_episode: bool,
    /// Its statement opens with its source.
    pub is_plain: bool,
    pub length: u32,
}

impl Writer<'_> {
    /// Brings the stored communities up to date, and returns the one that each entity is in.
    pub(super) fn summarise(
        &self,
        entities: &[&Name],
        links: &[Link],
        ranks: &[f64],
        groups: &[u32],
    ) -> Vec<Option<Uuid>> {
        let (db, container) = (self.db, self.container);
        let mut communities: BTreeMap<u32, (Vec<usize>, Vec<&Link>)> = BTreeMap::new();
        (0..entities.len()).for_each(|node| communities.entry(groups[node]).or_default().0.push(node));
        for link in links.iter().filter(|link| groups[link.source as usize] == groups[link.target as usize]) {
            communities.entry(groups[link.source as usize]).or_default().1.push(link);
        }
        let read = |row: &Row| (row.get(c"id"), (row.get(c"name"), row.get(c"size"), row.get(c"edge_ids")));
        let mut stored: HashMap<Uuid, (String, i64, Vec<String>)> =
            db.all(&sql::COMMUNITIES, &[&container], read).into_iter().collect();

        let mut homes = vec![None; entities.len()];
        for (members, inside) in
            communities.into_values().filter(|(members, inside)| members.len() >= SMALLEST && !inside.is_empty())
        {
            let chosen = choose(inside, entities, ranks);
            let mut named: Vec<usize> =
                chosen.iter().flat_map(|link| [link.source as usize, link.target as usize]).collect();
            named.sort_by(|a, b| ranks[*b].total_cmp(&ranks[*a]).then(a.cmp(b)));
            named.dedup();
            let id = stable_id(["community", &entities[named[0]].id]);
            members.iter().for_each(|node| homes[*node] = Some(id));

            let title = named
                .iter()
                .take(NAMES_IN_TITLE)
                .map(|node| entities[*node].full_name.as_deref().unwrap_or(&entities[*node].name));
            let basis = (
                title.collect::<Vec<_>>().join(", "),
                members.len() as i64,
                chosen.iter().map(|link| link.id.clone()).collect(),
            );
            let before = stored.remove(&id);
            if before.as_ref() != Some(&basis) {
                let (name, size, edge_ids) = &basis;
                let mut seen = HashSet::new();
                let mut statements: Vec<String> = db.column(&sql::EDGE_TEXTS, &[&container, edge_ids]);
                statements.retain(|statement| seen.insert(statement.clone()));
                let summary = statements.iter().map(|statement| closed(statement.trim())).collect::<Vec<_>>().join(" ");
                db.run(&sql::SAVE_COMMUNITY, &[&container, &id, &self.clock, size, name, &summary, edge_ids]);
                self.queue_summary(id);
                let verb = if before.is_some() { "Updated the" } else { "Created a" };
                self.log("synthesis", &format!("{verb} summary for a community of {size} entities."), None, &[]);
            }
        }
        if !stored.is_empty() {
            db.run(&sql::DROP_COMMUNITIES, &[&container, &stored.keys().copied().collect::<Vec<_>>()]);
            self.log(
                "synthesis",
                &format!("Removed {} summaries of communities that no longer exist.", stored.len()),
                None,
                &[],
            );
        }
        homes
    }
}

/// Short, lasting statements between well-ranked, named entities, each bringing in an entity that is new.
fn choose<'a>(mut links: Vec<&'a Link>, entities: &[&Name], ranks: &[f64]) -> Vec<&'a Link> {
    let is_named = |node: u32| !entities[node as usize].name.starts_with(char::is_lowercase);
    let drawbacks = |link: &Link| {
        (
            !link.is_plain,
            link.length > LONG_STATEMENT,
            link.is_episode,
            !(is_named(link.source) && is_named(link.target)),
        )
    };
    let centrality = |link: &Link| ranks[link.source as usize] * ranks[link.target as usize];
    links.sort_by(|a, b| {
        drawbacks(a).cmp(&drawbacks(b)).then(centrality(b).total_cmp(&centrality(a))).then(a.length.cmp(&b.length))
    });
    let mut covered = HashSet::new();
    links
        .into_iter()
        .filter(|link| covered.insert(link.source) | covered.insert(link.target))
        .take(MOST_STATEMENTS)
        .collect()
}
