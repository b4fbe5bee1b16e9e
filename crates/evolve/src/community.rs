//! Communities by the Louvain method, visiting nodes in order so that the same graph gives the same result.

use std::collections::BTreeMap;

use crate::Graph;

const MOST_SWEEPS: usize = 10;
const MOST_LEVELS: usize = 10;
pub const SMALLEST_COMMUNITY: usize = 3;

/// The community of each node of an undirected graph, numbered from 0. One has fewer than `SMALLEST_COMMUNITY` nodes
/// only if nothing joins it to another.
pub fn communities(graph: &Graph, poll: &mut dyn FnMut()) -> Vec<u32> {
    let mut membership: Vec<u32> = (0..graph.nodes() as u32).collect();
    let mut coarse: Option<Graph> = None;
    for _ in 0..MOST_LEVELS {
        let level = coarse.as_ref().unwrap_or(graph);
        let (groups, count) = renumbered(move_nodes(level, poll));
        if count == level.nodes() {
            break;
        }
        membership.iter_mut().for_each(|group| *group = groups[*group as usize]);
        let groups = &groups;
        let arcs = (0..level.nodes()).flat_map(|to| {
            level.arcs_to(to).iter().map(move |(from, weight)| (groups[*from as usize], groups[to], *weight))
        });
        coarse = Some(Graph::directed(count, arcs));
    }
    absorb_small(coarse.as_ref().unwrap_or(graph), membership)
}

/// Joins each group that is too small to the neighbour it is most tied to. `groups` has a node for each.
fn absorb_small(groups: &Graph, membership: Vec<u32>) -> Vec<u32> {
    let mut sizes = vec![0; groups.nodes()];
    membership.iter().for_each(|group| sizes[*group as usize] += 1);
    let mut leaders: Vec<usize> = (0..groups.nodes()).collect();
    let leader = |leaders: &[usize], mut group: usize| {
        while leaders[group] != group {
            group = leaders[group];
        }
        group
    };
    for group in 0..groups.nodes() {
        let mut ties: BTreeMap<usize, f32> = BTreeMap::new();
        for (other, weight) in groups.arcs_to(group).iter().filter(|_| sizes[group] < SMALLEST_COMMUNITY) {
            *ties.entry(leader(&leaders, *other as usize)).or_default() += weight;
        }
        ties.remove(&group);
        if let Some((nearest, _)) = ties.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            leaders[group] = nearest;
            sizes[nearest] += sizes[group];
        }
    }
    let (numbers, _) = renumbered((0..groups.nodes()).map(|group| leader(&leaders, group) as u32).collect());
    membership.into_iter().map(|group| numbers[group as usize]).collect()
}

/// Moves each node to the neighbouring group that gains most modularity, until none moves.
fn move_nodes(graph: &Graph, poll: &mut dyn FnMut()) -> Vec<u32> {
    let degree = |node| graph.arcs_to(node).iter().map(|(_, weight)| f64::from(*weight)).sum();
    let degrees: Vec<f64> = (0..graph.nodes()).map(degree).collect();
    let total: f64 = degrees.iter().sum();
    let mut groups: Vec<u32> = (0..graph.nodes() as u32).collect();
    let mut masses = degrees.clone();
    let (mut ties, mut near) = (vec![0.0; graph.nodes()], Vec::new());
    for _ in 0..MOST_SWEEPS {
        poll();
        let mut moved = false;
        for node in (0..graph.nodes()).filter(|node| degrees[*node] > 0.0) {
            for (other, weight) in graph.arcs_to(node).iter().filter(|(other, _)| *other as usize != node) {
                let group = groups[*other as usize] as usize;
                if ties[group] == 0.0 {
                    near.push(group);
                }
                ties[group] += f64::from(*weight);
            }
            let own = groups[node] as usize;
            masses[own] -= degrees[node];
            let gain = |group: usize| ties[group] - masses[group] * degrees[node] / total;
            let best =
                near.iter().fold(own, |best, group| if gain(*group) > gain(best) + 1e-12 { *group } else { best });
            masses[best] += degrees[node];
            groups[node] = best as u32;
            moved |= best != own;
            near.drain(..).for_each(|group| ties[group] = 0.0);
        }
        if !moved {
            break;
        }
    }
    groups
}

fn renumbered(mut groups: Vec<u32>) -> (Vec<u32>, usize) {
    let mut numbers = vec![None; groups.len()];
    let mut count = 0;
    for group in &mut groups {
        *group = *numbers[*group as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    (groups, count as usize)
}
