//! `mem_answer`: find the evidence, then let a method answer from it.

use memory_core::{Result, Settings, Task};
use uuid::Uuid;

use crate::endpoints::{self, dated, day};
use crate::pg::{self, Db, record};
use crate::search::{self, Found, Hit, Request};

const NOTHING: &str = "Nothing in memory answers that.";

record! {
    /// `memory.answer`
    pub struct Answer {
        pub answer: String,
        pub memory_ids: Vec<Uuid>,
        pub method: &'static str,
    }
}

pub fn answer(db: &Db, request: &Request) -> Result<Answer> {
    let (mut evidence, settings) = search::search(db, request)?;
    let today = day(request.lens.moment(), &settings);
    let items = || {
        evidence
            .iter()
            .map(|Found { hit, .. }| dated(&marked(hit, &settings), hit.said_at, &settings))
            .collect::<Vec<_>>()
    };
    let answer = match endpoints::chosen(db, &request.container, &settings, Task::Answer)? {
        Some(endpoint) => match endpoints::reads::answer(db, &endpoint, &request.query, &today, &items()) {
            Ok(written) => cited(written, &evidence),
            Err(error) => {
                pg::warn(error.about("answering with the best match"));
                best_match(&evidence, &settings)
            }
        },
        None => best_match(&evidence, &settings),
    };
    evidence.retain(|found| answer.memory_ids.contains(&found.hit.id));
    search::record_read(db, "mem_answer", request, &settings, &evidence);
    Ok(answer)
}

fn cited(written: Option<memory_llm::tasks::answer::Answer>, evidence: &[Found]) -> Answer {
    let (answer, cited) = written.map_or((NOTHING.to_owned(), Vec::new()), |written| (written.text, written.cited));
    Answer { answer, memory_ids: cited.into_iter().map(|at| evidence[at].hit.id).collect(), method: "llm" }
}

fn marked(hit: &Hit, settings: &Settings) -> String {
    hit.past_period(settings).map_or_else(|| hit.content.clone(), |period| format!("{} ({period})", hit.content))
}

fn best_match(evidence: &[Found], settings: &Settings) -> Answer {
    let best = evidence.first().map(|found| &found.hit);
    Answer {
        answer: best.map_or(NOTHING.to_owned(), |hit| marked(hit, settings)),
        memory_ids: best.map(|hit| hit.id).into_iter().collect(),
        method: "best_match",
    }
}
