//! Ranks a graph read from standard input, for `./dev bench evolve`. Each line is an edge: two node numbers.
//! Prints the best CPU time in seconds to build the graph and rank it, then each node's rank.

use std::io::{BufWriter, Write};
use std::time::Instant;

use memory_evolve::Graph;

const RUNS: usize = 5;

/// The seconds of CPU that this thread has used, where the system says.
fn cpu_seconds() -> Option<f64> {
    let counters = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(counters.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let is_directed = std::env::args().any(|argument| argument == "--directed");
    let mut edges: Vec<(u32, u32, f32)> = Vec::new();
    for line in std::io::stdin().lines() {
        let line = line?;
        let (from, to) = line.split_once(' ').ok_or("a line must hold two numbers")?;
        edges.push((from.parse()?, to.parse()?, 1.0));
    }
    let nodes = edges.iter().map(|(from, to, _)| *from.max(to) as usize + 1).max().unwrap_or(0);

    let (mut best, mut ranks) = (f64::INFINITY, Vec::new());
    for _ in 0..RUNS {
        let (started, cpu_before) = (Instant::now(), cpu_seconds());
        let graph =
            if is_directed { Graph::directed(nodes, edges.iter().copied()) } else { Graph::undirected(nodes, &edges) };
        ranks = graph.pagerank(&mut || {});
        let cpu = cpu_seconds().zip(cpu_before).map(|(after, before)| after - before);
        best = best.min(cpu.unwrap_or(started.elapsed().as_secs_f64()));
    }
    let mut out = BufWriter::new(std::io::stdout());
    writeln!(out, "{best}")?;
    Ok(ranks.iter().try_for_each(|rank| writeln!(out, "{rank}"))?)
}
