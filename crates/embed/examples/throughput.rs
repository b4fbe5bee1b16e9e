//! Times the embedder on the lines of a text file and prints the result as JSON.
//!
//! `cargo run --release -p memory-embed --example throughput -- <packed model> <texts file> [rounds]`
//!
//! Every figure is the best of the rounds, which discounts other work on the machine.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use memory_embed::Embedder;

const BATCH: usize = 32;
const DEFAULT_ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (model, texts, rounds) = match &arguments[..] {
        [model, texts] => (Path::new(model), texts, DEFAULT_ROUNDS),
        [model, texts, rounds] => (Path::new(model), texts, rounds.parse()?),
        _ => return Err("usage: throughput <packed model> <file with one text per line> [rounds]".into()),
    };
    let contents = std::fs::read_to_string(texts)?;
    let texts: Vec<&str> = contents.lines().filter(|line| !line.trim().is_empty()).collect();
    if texts.is_empty() || rounds == 0 {
        return Err("there must be at least one text and one round".into());
    }

    let embedder = Embedder::open(model)?;
    let embed = |texts: &[&str]| embedder.embed(texts, &mut || ());
    let tokens: usize = texts.iter().map(|text| embed(&[text])[0].spans.len() + 2).sum();
    let mut singles: Vec<f64> = texts.iter().map(|text| best_ms(rounds, || embed(&[text]))).collect();
    singles.sort_by(f64::total_cmp);
    let batched_seconds = texts.chunks(BATCH).map(|batch| best_ms(rounds, || embed(batch))).sum::<f64>() / 1e3;

    let report = serde_json::json!({
        "model": embedder.name(),
        "texts": texts.len(),
        "tokens": tokens,
        "rounds": rounds,
        "open_ms": best_ms(rounds, || Embedder::open(model)),
        "single_median_ms": singles[singles.len() / 2],
        "single_mean_ms": singles.iter().sum::<f64>() / singles.len() as f64,
        "batch_size": BATCH,
        "batch_texts_per_second": texts.len() as f64 / batched_seconds,
        "batch_tokens_per_second": tokens as f64 / batched_seconds,
    });
    println!("{report}");
    Ok(())
}

fn best_ms<T>(rounds: usize, work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..rounds).map(time).fold(f64::INFINITY, f64::min)
}
