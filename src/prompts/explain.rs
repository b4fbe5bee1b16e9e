//! Why a row ranks where it does, or why it is not returned.

use std::collections::BTreeMap;

use memory_core::visibility::Standing;
use memory_core::{ForgetCause, Json, Mode, Result, Settings, Time, limits};
use uuid::Uuid;

use crate::pg::{Db, record};
use crate::search::rivals::Rivals;
use crate::search::visible::{believed, passes};
use crate::search::{self, Found, Request};
use crate::store::{self, LabelledChunk, StoredMemory};

const FILTERED: &str = "Filtered out: its metadata does not pass the filter.";

record! {
    /// `memory.explanation`
    pub struct Explanation {
        returned: bool,
        rank: Option<i64>,
        score: Option<f64>,
        reason: String,
        signals: Json,
        id: Uuid,
    }
}

/// The row that is asked about.
struct Subject {
    /// Why no search with these arguments can return it.
    hidden: Option<String>,
    /// For a passage, the memories that it says.
    says: Option<Vec<Uuid>>,
    is_partly_hidden: bool,
}

/// Each row that the search returns, in order.
pub fn explain_all(db: &Db, mut request: Request) -> Result<Vec<Explanation>> {
    request.record_use = false;
    let (hits, settings) = search::search(db, &request)?;
    search::record_read(db, "mem_explain", &request, &settings, &hits);
    Ok(hits.iter().enumerate().map(|(at, found)| returned(at, found)).collect())
}

pub fn explain(db: &Db, mut request: Request, id: Uuid) -> Result<Explanation> {
    request.record_use = false;
    let (hits, settings) = search::search(db, &request)?;
    search::record_read(db, "mem_explain", &request, &settings, &hits);
    if let Some(at) = hits.iter().position(|found| found.hit.id == id) {
        return Ok(returned(at, &hits[at]));
    }
    let subject =
        request.containers().into_iter().find_map(|container| subject(db, &request, &settings, container, id));
    let subject = subject.ok_or_else(|| store::not_found("memory or passage", &request.container, id))?;
    let unranked =
        |reason| Explanation { returned: false, rank: None, score: None, reason, signals: Json::default(), id };
    if let Some(reason) = subject.hidden {
        return Ok(unranked(reason));
    }
    let covers = |found: &Found| match &subject.says {
        Some(memories) => memories.contains(&found.hit.id),
        None => found.memories.contains(&id),
    };
    if let Some(at) = hits.iter().position(covers) {
        let hit = &hits[at].hit;
        return Ok(unranked(format!("Covered by {} {} at rank {}, which says the same.", hit.hit, hit.id, at + 1)));
    }

    let (k, min_score) = (request.k, request.min_score);
    (request.k, request.min_score, request.related, request.rerank) = (limits::RESULTS as usize, 0.0, false, false);
    let (all, _) = search::search(db, &request)?;
    let place = all.iter().position(|found| found.hit.id == id).or_else(|| all.iter().position(covers));
    Ok(match place.map(|at| (at, all[at].hit.score)) {
        Some((at, score)) if score < min_score => {
            ranked(false, at, &all[at], format!("Its score of {score:.2} is below min_score {min_score}."))
        }
        Some((at, _)) if at >= k => ranked(false, at, &all[at], format!("Its rank is {}, and k is {k}.", at + 1)),
        Some((at, _)) => {
            let reason = format!("A wider search gives it rank {}, but this one did not shortlist it.", at + 1);
            ranked(false, at, &all[at], reason)
        }
        None if subject.is_partly_hidden => {
            unranked("Its matching words are superseded, expired or forgotten.".to_owned())
        }
        None => unranked(format!("It does not rank among the best {} rows.", limits::RESULTS)),
    })
}

fn returned(at: usize, found: &Found) -> Explanation {
    ranked(true, at, found, format!("Returned at rank {}.", at + 1))
}

fn ranked(returned: bool, at: usize, found: &Found, reason: String) -> Explanation {
    let mut signals: Vec<_> = found.signals.iter().filter(|(_, points)| *points > 0.0).collect();
    signals.sort_by(|a, b| b.1.total_cmp(&a.1));
    let strongest: Vec<&str> = signals.iter().take(3).map(|(name, _)| *name).collect();
    let reason =
        if strongest.is_empty() { reason } else { format!("{reason} Strongest signals: {}.", strongest.join(", ")) };
    let rounded = found.signals.iter().map(|(name, points)| (*name, (f64::from(*points) * 1e3).round() / 1e3));
    let signals = Json::of(&rounded.collect::<BTreeMap<_, _>>());
    Explanation { returned, rank: Some(at as i64 + 1), score: Some(found.hit.score), reason, signals, id: found.hit.id }
}

fn subject(db: &Db, request: &Request, settings: &Settings, container: &str, id: Uuid) -> Option<Subject> {
    let memory = |stored: StoredMemory| {
        let is_overruled = || Rivals::new(db, &request.containers(), settings, request.lens).overrule(container, id);
        let is_past = search::shows_as_past(db, container, request, settings, &stored);
        let hidden = hidden_memory(db, request, container, &stored).filter(|_| !is_past).or_else(|| {
            is_overruled().then(|| "Overruled by a conflicting memory in another container of this search.".to_owned())
        });
        Subject { hidden, says: None, is_partly_hidden: false }
    };
    let passage = |LabelledChunk { chunk, metadata, .. }| {
        let lens = &request.lens;
        let hidden = if request.mode == Mode::Memories {
            Some("It is a passage, and mode is memories.")
        } else if !lens.shows_passage(chunk.said_at, chunk.created_at) {
            Some("It had not been said or stored yet at that time.")
        } else {
            request.filter.as_ref().filter(|filter| !filter.matches(&metadata)).map(|_| FILTERED)
        };
        let said = store::forget::said_in_chunk(db, container, chunk.ord);
        Subject {
            hidden: hidden.map(str::to_owned),
            is_partly_hidden: !chunk.forgotten.is_empty()
                || said.iter().any(|stored| !lens.shows(&stored.memory.state())),
            says: Some(said.into_iter().map(|stored| stored.memory.id).collect()),
        }
    };
    let found = store::chains::memory(db, container, id).map(memory);
    found.or_else(|| store::prompts::passage(db, container, id).map(passage))
}

fn hidden_memory(db: &Db, request: &Request, container: &str, stored: &StoredMemory) -> Option<String> {
    let lens = &request.lens;
    let Some(state) = believed(db, container, lens, &stored.belief()) else {
        return Some("It had not been stored yet at known_at.".to_owned());
    };
    let time = |time: Option<Time>| time.map_or_else(String::new, |time| format!(" at {}", time.format("%F %R UTC")));
    Some(match lens.standing(&state) {
        Standing::Superseded => {
            let successor = stored.place().replaced_by.and_then(|by| store::chains::memory(db, container, by));
            let successor = successor.map(|by| format!("memory {}: {}", by.memory.id, by.memory.grounds.reason));
            let successor = successor.unwrap_or_else(|| "a memory that has been erased".to_owned());
            format!("Superseded{} by {}.", time(state.valid_until), successor.trim_end_matches('.'))
        }
        Standing::NotYetTrue => format!("Not yet true at as_of: it became true{}.", time(Some(state.valid_from))),
        Standing::Expired if !lens.include_forgotten => format!("Expired{}.", time(state.forget_after)),
        Standing::Forgotten(cause) if !lens.include_forgotten => {
            let how = match cause {
                ForgetCause::Caller => "by a caller",
                ForgetCause::Replaced => "because the text that said it was replaced",
                ForgetCause::Expired | ForgetCause::Decayed => "through decay",
            };
            format!("Forgotten {how}{}.", time(stored.memory.forgotten.as_ref().map(|forgotten| forgotten.at)))
        }
        _ if request.mode == Mode::Documents => "It is a memory, and mode is documents.".to_owned(),
        _ if !passes(db, container, request.filter.as_ref(), &stored.labels()) => FILTERED.to_owned(),
        _ => return None,
    })
}
