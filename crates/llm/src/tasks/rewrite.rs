//! Other ways to put a query.

use serde::Deserialize;
use serde_json::json;

use super::tidy;
use crate::prompt::{clipped, prompt};
use crate::{Failure, Prompt, reply};

const MOST_QUERIES: usize = 3;
const MOST_CHARACTERS: usize = 500;

pub fn prompt(query: &str, room: usize) -> Prompt {
    prompt!("rewrite").with(&json!({"query": clipped(query, (room / 3).min(1000))}))
}

pub fn read(text: &str) -> Result<Vec<String>, Failure> {
    #[derive(Deserialize)]
    struct Reply {
        queries: Vec<String>,
    }
    let Reply { queries } = reply::parse(text)?;
    Ok(queries.iter().filter_map(|query| tidy(query, MOST_CHARACTERS)).take(MOST_QUERIES).collect())
}
