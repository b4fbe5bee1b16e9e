//! The stages that need the whole graph: aliases, conflicts between edges, PageRank and communities.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use memory_core::{Result, Time};
use memory_evolve::{Graph, communities};
use uuid::Uuid;

use super::aliases::{Name, merge_aliases};
use super::summaries::{Link, summarise};
use crate::jobs::schedule;
use crate::store::{self, Progress};
use crate::write::Writer;
use crate::{graph, pg};

/// An entity linked to this many others is a hub.
const HUB_NEIGHBOURS: usize = 3;
/// Ranks are rounded to this many parts, so that entities in the same position have the very same rank.
const PRECISION: f64 = 1e9;

pub(super) fn survey_graph(writer: &mut Writer, progress: &mut Progress, at: Time) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let names = merge_aliases(writer)?;
    schedule::alias_search(db, container, writer.settings());
    graph::settle_all_rivals(writer);

    let shown: HashSet<&String> = names.iter().filter(|name| name.is_shown).map(|name| &name.entity).collect();
    let entities: Vec<&Name> = names.iter().filter(|name| name.id == name.entity && shown.contains(&name.id)).collect();
    let (links, next_boundary) = current_links(writer, &entities, at);
    let edges: Vec<(u32, u32, f32)> = links.iter().map(|link| (link.source, link.target, link.weight)).collect();
    let graph = Graph::undirected(entities.len(), &edges);

    let mut ranks = graph.pagerank(&mut pg::poll);
    let top = ranks.iter().copied().fold(0.0, f64::max);
    ranks
        .iter_mut()
        .for_each(|rank| *rank = if links.is_empty() { 0.0 } else { (*rank / top * PRECISION).round() / PRECISION });
    let homes = summarise(writer, &entities, &links, &ranks, &communities(&graph, &mut pg::poll));

    let (mut ids, mut new_ranks, mut new_homes): (Vec<String>, Vec<f64>, Vec<Uuid>) = Default::default();
    let mut reranked = 0;
    for ((entity, rank), home) in entities.iter().zip(&ranks).zip(homes) {
        let has_moved = (entity.rank - rank).abs() > 1e-6 * rank;
        reranked += usize::from(has_moved);
        if has_moved || entity.community != home {
            ids.push(entity.id.clone());
            new_ranks.push(*rank);
            new_homes.push(home.unwrap_or_default());
        }
    }
    store::evolve::save_ranks(db, container, &ids, &new_ranks, &new_homes);
    let hubs = (0..entities.len()).filter(|node| graph.has_neighbours(*node, HUB_NEIGHBOURS));
    let (hubs, hub_ranks): (Vec<String>, Vec<f64>) = hubs.map(|node| (entities[node].id.clone(), ranks[node])).unzip();
    let mut moved = store::evolve::save_hubs(db, container, &hubs, &hub_ranks);
    if links.iter().any(|link| link.is_loaded) {
        moved += store::evolve::save_edge_hubs(db, container, &hubs, &hub_ranks);
    }
    if moved > 0 {
        progress.next_fading = progress.next_fading.map(|fading| fading.min(at));
    }
    if reranked > 0 {
        writer.log("ranking", &format!("Ranked {reranked} of {} entities anew.", entities.len()), None, &[]);
    }
    (progress.ranked_at, progress.ranked_edges) = (Some(at), links.len() as i64);
    (progress.graph_changes, progress.next_boundary) = (0, next_boundary);
    Ok(())
}

/// The edges that hold, and the next time at which one starts or ends.
fn current_links(writer: &Writer, entities: &[&Name], at: Time) -> (Vec<Link>, Option<Time>) {
    let nodes: HashMap<&str, u32> = entities.iter().zip(0..).map(|(entity, node)| (entity.id.as_str(), node)).collect();
    let (mut links, mut next_boundary): (Vec<Link>, Option<Time>) = Default::default();
    for row in store::evolve::current_edges(writer.db, writer.container) {
        // A current memory counts whenever it was said.
        let start = row.valid_from.filter(|start| *start > at && !row.is_stated);
        let end = row.valid_until.map(|until| until + TimeDelta::microseconds(1));
        next_boundary = [next_boundary, start, end.filter(|end| *end > at)].into_iter().flatten().min();
        let node = |id: &str| nodes.get(id).copied();
        if let (Some(source), Some(target), None) = (node(&row.source_id), node(&row.target_id), start)
            && end.is_none_or(|end| end > at)
            && source != target
        {
            let (id, weight) = (row.id, row.weight as f32);
            links.push(Link {
                id,
                source,
                target,
                weight,
                is_episode: row.is_episode,
                is_loaded: !row.is_stated,
                relation: row.relation,
                text: row.text,
            });
        }
    }
    (links, next_boundary)
}
