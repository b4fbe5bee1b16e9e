//! A weighted graph in compressed rows, and PageRank over it.

const DAMPING: f64 = 0.85;
/// The sum of all changes in one step at which the ranks count as settled.
const TOLERANCE: f64 = 1e-7;
/// Each step shrinks the error by at least the damping, so the tolerance is always met before this.
const MOST_STEPS: usize = 200;

/// For each node, the arcs that lead to it.
pub struct Graph {
    starts: Vec<usize>,
    arcs: Vec<(u32, f32)>,
    is_undirected: bool,
}

impl Graph {
    /// Arcs are `(from, to, weight)` between nodes below `nodes`. Those with no weight are left out.
    pub fn directed(nodes: usize, arcs: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Graph {
        let arcs = arcs.filter(|(_, _, weight)| *weight > 0.0 && weight.is_finite());
        let mut starts = vec![0; nodes + 1];
        arcs.clone().for_each(|(_, to, _)| starts[to as usize + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let (mut next, mut packed) = (starts.clone(), vec![(0, 0.0); starts[nodes]]);
        arcs.for_each(|(from, to, weight)| {
            packed[next[to as usize]] = (from, weight);
            next[to as usize] += 1;
        });
        Graph { starts, arcs: packed, is_undirected: false }
    }

    pub fn undirected(nodes: usize, edges: &[(u32, u32, f32)]) -> Graph {
        let arcs = edges.iter().flat_map(|&(a, b, weight)| [(a, b, weight), (b, a, weight)]);
        Graph { is_undirected: true, ..Graph::directed(nodes, arcs) }
    }

    pub(crate) fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn arcs_to(&self, node: usize) -> &[(u32, f32)] {
        &self.arcs[self.starts[node]..self.starts[node + 1]]
    }

    /// Whether arcs lead to `node` from at least `count` other nodes.
    pub fn has_neighbours(&self, node: usize, count: usize) -> bool {
        let mut seen = vec![node as u32];
        self.arcs_to(node).iter().any(|(from, _)| {
            if !seen.contains(from) {
                seen.push(*from);
            }
            seen.len() > count
        })
    }

    /// Ranks that sum to 1. A node with no way out shares its rank among all. `poll` is called at each step.
    pub fn pagerank(&self, poll: &mut dyn FnMut()) -> Vec<f64> {
        if self.is_undirected { self.conjugate_gradients(poll) } else { self.power_iteration(poll) }
    }

    fn inflow(&self, node: usize, shares: &[f64]) -> f64 {
        self.arcs_to(node).iter().map(|(from, weight)| shares[*from as usize] * f64::from(*weight)).sum()
    }

    /// Without directions, each node's rank for a unit of its degree solves (degrees - damping * arcs) x = teleport.
    /// That matrix is symmetric, so this needs a fraction of the steps of power iteration.
    fn conjugate_gradients(&self, poll: &mut dyn FnMut()) -> Vec<f64> {
        let nodes = self.nodes();
        let degree = |node| self.arcs_to(node).iter().map(|(_, weight)| f64::from(*weight)).sum::<f64>();
        let degrees: Vec<f64> = (0..nodes).map(degree).map(|degree| if degree > 0.0 { degree } else { 1.0 }).collect();
        let mut residuals = vec![(1.0 - DAMPING) / nodes as f64; nodes];
        let mut direction: Vec<f64> =
            residuals.iter().zip(&degrees).map(|(residual, degree)| residual / degree).collect();
        let mut energy: f64 = residuals.iter().zip(&direction).map(|(residual, scaled)| residual * scaled).sum();
        let (mut ranks, mut image) = (vec![0.0; nodes], vec![0.0; nodes]);
        for _ in 0..MOST_STEPS {
            poll();
            let mut curvature = 0.0;
            for (node, image) in image.iter_mut().enumerate() {
                *image = degrees[node] * direction[node] - DAMPING * self.inflow(node, &direction);
                curvature += direction[node] * *image;
            }
            let (stride, mut next_energy, mut error) = (energy / curvature, 0.0, 0.0);
            for node in 0..nodes {
                ranks[node] += stride * direction[node] * degrees[node];
                residuals[node] -= stride * image[node];
                next_energy += residuals[node] * residuals[node] / degrees[node];
                error += residuals[node].abs();
            }
            if error < TOLERANCE {
                break;
            }
            let kept = next_energy / std::mem::replace(&mut energy, next_energy);
            (0..nodes).for_each(|node| direction[node] = residuals[node] / degrees[node] + kept * direction[node]);
        }
        // What lone nodes would share among all only scales the ranks.
        let total: f64 = ranks.iter().sum();
        ranks.iter().map(|rank| rank / total).collect()
    }

    fn power_iteration(&self, poll: &mut dyn FnMut()) -> Vec<f64> {
        let nodes = self.nodes();
        let mut outflow = vec![0.0; nodes];
        self.arcs.iter().for_each(|(from, weight)| outflow[*from as usize] += f64::from(*weight));
        let mut ranks = vec![1.0 / nodes as f64; nodes];
        let mut shares = vec![0.0; nodes];
        for _ in 0..MOST_STEPS {
            poll();
            let mut stranded = 0.0;
            for ((share, rank), outflow) in shares.iter_mut().zip(&ranks).zip(&outflow) {
                if *outflow > 0.0 {
                    *share = rank / outflow;
                } else {
                    stranded += rank;
                }
            }
            let base = (1.0 - DAMPING + DAMPING * stranded) / nodes as f64;
            let mut change = 0.0;
            for (node, rank) in ranks.iter_mut().enumerate() {
                let next = base + DAMPING * self.inflow(node, &shares);
                change += (next - std::mem::replace(rank, next)).abs();
            }
            if change < TOLERANCE {
                break;
            }
        }
        ranks
    }
}
