//! The stages that need the whole graph: aliases, conflicts between edges, PageRank and communities.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use memory_core::{Result, Time};
use memory_evolve::{Graph, communities};
use uuid::Uuid;

use super::aliases::Name;
use super::pass::Progress;
use super::summaries::Link;
use crate::pg;
use crate::queries::evolve as sql;
use crate::write::Writer;

/// An entity linked to this many others is a hub.
const HUB_NEIGHBOURS: usize = 3;
/// Ranks are rounded to this many parts, so that entities in the same position have the very same rank.
const PRECISION: f64 = 1e9;

impl Writer<'_> {
    pub(super) fn survey_graph(&mut self, progress: &mut Progress, at: Time) -> Result<()> {
        let (db, container) = (self.db, self.container);
        let names = self.merge_aliases()?;
        self.queue_alias_search();
        self.settle_all_rivals();

        let shown: HashSet<&String> = names.iter().filter(|name| name.is_shown).map(|name| &name.entity).collect();
        let entities: Vec<&Name> =
            names.iter().filter(|name| name.id == name.entity && shown.contains(&name.id)).collect();
        let (links, next_boundary) = self.current_links(&entities, at);
        let edges: Vec<(u32, u32, f32)> = links.iter().map(|link| (link.source, link.target, link.weight)).collect();
        let graph = Graph::undirected(entities.len(), &edges);

        let mut ranks = graph.pagerank(&mut pg::poll);
        let top = ranks.iter().copied().fold(0.0, f64::max);
        ranks.iter_mut().for_each(|rank| {
            *rank = if links.is_empty() { 0.0 } else { (*rank / top * PRECISION).round() / PRECISION }
        });
        let homes = self.summarise(&entities, &links, &ranks, &communities(&graph, &mut pg::poll));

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
        db.run(&sql::SAVE_RANKS, &[&container, &ids, &new_ranks, &new_homes]);
        let hubs = (0..entities.len()).filter(|node| graph.has_neighbours(*node, HUB_NEIGHBOURS));
        let (hubs, hub_ranks): (Vec<String>, Vec<f64>) =
            hubs.map(|node| (entities[node].id.clone(), ranks[node])).unzip();
        let mut moved = db.run(&sql::SAVE_HUBS, &[&container, &hubs, &hub_ranks]);
        if links.iter().any(|link| link.is_loaded) {
            moved += db.run(&sql::SAVE_EDGE_HUBS, &[&container, &hubs, &hub_ranks]);
        }
        if moved > 0 {
            progress.next_fading = progress.next_fading.map(|fading| fading.min(at));
        }
        if reranked > 0 {
            self.log("ranking", &format!("Ranked {reranked} of {} entities anew.", entities.len()), None, &[]);
        }
        (progress.ranked_at, progress.ranked_edges) = (Some(at), links.len() as i64);
        (progress.graph_changes, progress.next_boundary) = (0, next_boundary);
        Ok(())
    }

    /// The edges that hold, and the next time at which one starts or ends.
    fn current_links(&self, entities: &[&Name], at: Time) -> (Vec<Link>, Option<Time>) {
        let nodes: HashMap<&str, u32> =
            entities.iter().zip(0..).map(|(entity, node)| (entity.id.as_str(), node)).collect();
        let (mut links, mut next_boundary): (Vec<Link>, Option<Time>) = Default::default();
        self.db.each(&sql::CURRENT_EDGES, &[&self.container], |row| {
            // A current memory counts whenever it was said.
            let start =
                row.get::<Option<Time>>(c"valid_from").filter(|start| *start > at && !row.get::<bool>(c"is_stated"));
            let end = row.get::<Option<Time>>(c"valid_until").map(|until| until + TimeDelta::microseconds(1));
            next_boundary = [next_boundary, start, end.filter(|end| *end > at)].into_iter().flatten().min();
            let node = |column| nodes.get(row.get::<String>(column).as_str()).copied();
            if let (Some(source), Some(target), None) = (node(c"source_id"), node(c"target_id"), start)
                && end.is_none_or(|end| end > at)
                && source != target
            {
                let (id, weight) = (row.get(c"id"), row.get::<f64>(c"weight") as f32);
                links.push(Link {
                    id,
                    source,
                    target,
                    weight,
                    is_episode: row.get(c"is_episode"),
                    is_loaded: !row.get::<bool>(c"is_stated"),
                    relation: row.get(c"relation"),
                    text: row.get(c"text"),
                });
            }
        });
        (links, next_boundary)
    }
}
