//! A name and a summary for each community, in the words of its most telling statements.

use std::collections::{BTreeMap, HashMap, HashSet};

use memory_evolve::SMALLEST_COMMUNITY;
use memory_evolve::merge::closed;
use memory_evolve::names::stable_id;
use memory_evolve::summary::{self, Statement};
use uuid::Uuid;

use super::aliases::Name;
use crate::jobs::schedule;
use crate::write::Writer;
use crate::{pg, store};

const NAMES_IN_TITLE: usize = 3;

/// An edge between two nodes of the graph.
pub(super) struct Link {
    pub id: String,
    pub source: u32,
    pub target: u32,
    pub weight: f32,
    pub is_episode: bool,
    pub is_loaded: bool,
    pub relation: String,
    /// The start of its statement.
    pub text: String,
}

/// Brings the stored communities up to date, and returns the one that each entity is in.
pub(super) fn summarise(
    writer: &Writer,
    entities: &[&Name],
    links: &[Link],
    ranks: &[f64],
    groups: &[u32],
) -> Vec<Option<Uuid>> {
    let (db, container) = (writer.db, writer.container);
    let mut communities: BTreeMap<u32, (Vec<usize>, Vec<&Link>)> = BTreeMap::new();
    (0..entities.len()).for_each(|node| communities.entry(groups[node]).or_default().0.push(node));
    for link in links.iter().filter(|link| groups[link.source as usize] == groups[link.target as usize]) {
        communities.entry(groups[link.source as usize]).or_default().1.push(link);
    }
    let stored = store::evolve::communities(db, container).into_iter();
    let mut stored: HashMap<_, _> = stored.map(|(id, name, size, edges)| (id, (name, size, edges))).collect();

    let mut homes = vec![None; entities.len()];
    for (members, inside) in communities.into_values().filter(|(members, _)| members.len() >= SMALLEST_COMMUNITY) {
        let chosen = choose(inside, entities, ranks);
        // One statement needs no summary.
        if chosen.len() < summary::FEWEST_STATEMENTS {
            continue;
        }
        let mut named: Vec<usize> =
            chosen.iter().flat_map(|link| [link.source as usize, link.target as usize]).collect();
        let mut seen = HashSet::new();
        named.retain(|node| seen.insert(*node));
        named.sort_by(|a, b| ranks[*b].total_cmp(&ranks[*a]));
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
            let mut statements: Vec<String> = store::evolve::edge_texts(db, container, edge_ids);
            statements.retain(|statement| seen.insert(statement.clone()));
            let summary = statements.iter().map(|statement| closed(statement.trim())).collect::<Vec<_>>().join(" ");
            store::evolve::save_community(db, container, id, writer.clock, *size, name, &summary, edge_ids);
            schedule::summary(db, container, writer.settings(), id);
            let verb = if before.is_some() { "Updated the" } else { "Created a" };
            writer.log("synthesis", &format!("{verb} summary for a community of {size} entities."), None, &[]);
        }
    }
    if !stored.is_empty() {
        store::evolve::drop_communities(db, container, &stored.keys().copied().collect::<Vec<_>>());
        writer.log(
            "synthesis",
            &format!("Removed {} summaries of communities that no longer exist.", stored.len()),
            None,
            &[],
        );
    }
    homes
}

fn choose<'a>(links: Vec<&'a Link>, entities: &[&Name], ranks: &[f64]) -> Vec<&'a Link> {
    let statement = |link: &&'a Link| {
        let (source, target) = (link.source as usize, link.target as usize);
        Statement {
            text: &link.text,
            source: &entities[source].name,
            relation: &link.relation,
            target: &entities[target].name,
            centrality: ranks[source] * ranks[target],
            is_episode: link.is_episode,
            is_loaded: link.is_loaded,
        }
    };
    let statements: Vec<Statement> = links.iter().map(statement).collect();
    summary::choose(&statements, &mut pg::poll).into_iter().map(|at| links[at]).collect()
}
