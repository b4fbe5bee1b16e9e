//! The hooks that a caller waits for.

use std::collections::{BTreeSet, HashSet};

use memory_core::{Result, Settings, Task};
use memory_llm::tasks::{Item, answer, pick, rewrite};

use super::Stored;
use super::calls::Ask;
use crate::pg::{self, Db};

/// The query, the question beside any paste in it and, with `rewrite`, other ways to put it. A search is of use
/// without those, so a failure only warns.
pub fn wordings(db: &Db, container: &str, settings: &Settings, query: &str, rewrite: bool) -> Result<Vec<String>> {
    let mut wordings = Vec::from_iter([query].into_iter().chain(memory_search::beside_paste(query)).map(String::from));
    if rewrite && let Some(stored) = super::chosen(db, container, settings, Task::Rewrite)? {
        let prompt = rewrite::prompt(query, stored.endpoint.prompt_tokens());
        let asked = stored.ask_now(db, Task::Rewrite.name(), vec![Ask::chat(&stored.endpoint, &prompt, rewrite::read)]);
        let others = asked.map_err(|error| pg::warn(error.about("the query was not rewritten")));
        wordings.extend(others.unwrap_or_default().concat());
    }
    Ok(wordings)
}

/// `None` when the evidence does not answer the question.
pub fn answer(
    db: &Db,
    stored: &Stored,
    question: &str,
    today: &str,
    evidence: &[Item],
) -> Result<Option<answer::Answer>> {
    if evidence.is_empty() {
        return Ok(None);
    }
    let listing = answer::listing(question, today, evidence, stored.endpoint.prompt_tokens());
    let ask = Ask::chat(&stored.endpoint, &listing.prompt, |text| answer::read(&listing, text));
    Ok(stored.ask_now(db, Task::Answer.name(), vec![ask])?.pop().flatten())
}

/// The texts that are about the topic. Any failure is an error: a guess would forget the wrong things.
pub fn pick(db: &Db, stored: &Stored, topic: &str, texts: BTreeSet<&str>) -> Result<HashSet<String>> {
    let items: Vec<Item> = texts.iter().map(|text| Item::new(text, None)).collect();
    let listings = pick::listings(topic, &items, stored.endpoint.prompt_tokens());
    let asks = listings.iter().map(|list| Ask::chat(&stored.endpoint, &list.prompt, |text| pick::read(list, text)));
    let verdicts = stored.ask_now(db, Task::Pick.name(), asks.collect())?.concat();
    Ok(texts.into_iter().zip(verdicts).filter(|(_, is_match)| *is_match).map(|(text, _)| text.to_owned()).collect())
}
