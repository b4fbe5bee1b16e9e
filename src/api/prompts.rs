use memory_core::{Result, limits};

use crate::pg::{Args, Db, export};
use crate::prompts::answer::{Answer, answer};
use crate::prompts::explain::{Explanation, explain, explain_all};
use crate::prompts::layout::Choice;
use crate::prompts::profile::{Entry, profile};
use crate::prompts::{ReadOptions, context};
use crate::search::Request;

export!(Reads: mem_profile, mem_context, mem_answer, mem_explain);

const MOST_TOKENS: i64 = 1_000_000;

/// `query` names the argument that holds it; `k` and `min_score` are the defaults.
fn request(db: &Db, args: &Args, query: &str, k: i64, min_score: f64) -> Result<Request> {
    args.options::<ReadOptions>()?.request(db, args.get("container")?, args.get(query)?, k, min_score)
}

fn mem_profile(args: &Args) -> Result<Vec<Entry>> {
    let mut options: ReadOptions = args.options()?;
    let (container, buckets) = (args.get("container")?, options.buckets.take().map(Choice::entries));
    Db::read(|db| profile(db, &options.request(db, container, String::new(), 50, 0.0)?, buckets))
}

fn mem_context(args: &Args) -> Result<String> {
    let max_tokens = limits::count("max_tokens", args.get_or("max_tokens", 1000)?, MOST_TOKENS)?;
    let mut options: ReadOptions = args.options()?;
    let (container, query, layout) = (args.get("container")?, args.get_or("query", String::new())?, options.layout()?);
    Db::read(|db| context::context(db, &options.request(db, container, query, 20, 0.3)?, &layout, max_tokens))
}

fn mem_answer(args: &Args) -> Result<Vec<Answer>> {
    Db::read(|db| Ok(vec![answer(db, &request(db, args, "question", 10, 0.4)?)?]))
}

fn mem_explain(args: &Args) -> Result<Vec<Explanation>> {
    Db::read(|db| match (request(db, args, "query", 10, 0.0)?, args.get("id")?) {
        (request, Some(id)) => Ok(vec![explain(db, request, id)?]),
        (request, None) => explain_all(db, request),
    })
}
