//! Finding all that a container holds about a topic: scan for candidates → pick the true matches → apply.

mod across;
mod apply;
mod scan;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use memory_core::{Result, Settings, Task};
use memory_topics::{Text, Topic};
use scan::{Candidate, Place};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::endpoints::{self, Model};
use crate::model;
use crate::pg::Db;

pub use across::{EraseStep, ForgetStep, erase_across, forget_across};
pub use apply::{Forgotten, erase, forget, preview_erasure, preview_forgetting};

/// The first texts that the picker embeds are the topic's own, which it needs again for each container.
const MOST_KEPT_VECTORS: usize = 256;

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub enum Purpose {
    /// Leaves out what a caller has forgotten already.
    Forget,
    /// Reaches every state and every wording.
    Erase,
}

/// What a caller asks for.
#[derive(Clone, Deserialize, Serialize)]
pub struct Criteria {
    pub query: String,
    pub purpose: Purpose,
    pub min_score: f64,
    pub only_ids: Option<HashSet<Uuid>>,
}

pub struct Selection {
    criteria: Criteria,
    topic: Topic,
    asked: Asked,
}

/// What a first `find` learnt from models, so that a second one, under the container's lock, need not call them.
#[derive(Clone, Default, Deserialize, Serialize)]
struct Asked {
    probes: RefCell<Vec<Probe>>,
    picked: RefCell<Option<HashSet<String>>>,
    #[serde(skip)]
    embedded: Rc<RefCell<HashMap<String, Vec<f32>>>>,
}

/// The topic's vector, if it has a description.
#[derive(Clone, Deserialize, Serialize)]
struct Probe {
    model: i16,
    vector: Option<Vec<f32>>,
}

impl Selection {
    pub fn new(criteria: Criteria) -> Selection {
        Selection { topic: Topic::parse(&criteria.query), criteria, asked: Asked::default() }
    }

    /// For notes, and for entities and edges that were loaded directly. `only_ids` cannot list them, so only an empty
    /// one spares them.
    fn is_spelled_in(&self, words: &str) -> bool {
        !self.criteria.only_ids.as_ref().is_some_and(HashSet::is_empty) && self.topic.is_spelled_in(words)
    }

    pub fn calls_endpoints(&self, settings: &Settings) -> bool {
        settings.has_remote_models || self.has_llm_picker(settings)
    }

    /// What cannot be undone is not done on a model's word.
    fn has_llm_picker(&self, settings: &Settings) -> bool {
        self.criteria.purpose == Purpose::Forget && settings.endpoint_for(Task::Pick).is_some()
    }

    fn probe(&self, db: &Db, model: &Model) -> Result<Probe> {
        if let Some(probe) = self.asked.probes.borrow().iter().find(|probe| probe.model == model.id) {
            return Ok(probe.clone());
        }
        let vector = self.topic.description().map(|description| model.embed(db, &description, true)).transpose()?;
        let probe = Probe { model: model.id, vector: vector.map(|own| model.placed(&own)) };
        self.asked.probes.borrow_mut().push(probe.clone());
        Ok(probe)
    }

    /// `None` leaves the picking to the built-in picker. What a preview showed is not put in doubt again.
    fn llm_scores(
        &self,
        db: &Db,
        container: &str,
        settings: &Settings,
        candidates: &[Candidate],
    ) -> Result<Option<Vec<Option<f32>>>> {
        let endpoint = endpoints::chosen(db, container, settings, Task::Pick)?;
        let Some(endpoint) = endpoint.filter(|_| self.has_llm_picker(settings)) else { return Ok(None) };
        let is_previewed = |candidate: &Candidate| matches!((&candidate.place, &self.criteria.only_ids), (Place::Memory(id) | Place::Edge(id), Some(ids)) if ids.contains(id));
        if self.asked.picked.borrow().is_none() {
            let texts = candidates.iter().filter(|candidate| !is_previewed(candidate)).map(|c| c.text.as_str());
            self.asked.picked.replace(Some(endpoints::reads::pick(
                db,
                &endpoint,
                &self.criteria.query,
                texts.collect(),
            )?));
        }
        let is_picked = |candidate: &Candidate| {
            self.asked.picked.borrow().as_ref().is_some_and(|all| all.contains(&candidate.text))
        };
        Ok(Some(candidates.iter().map(|c| (is_previewed(c) || is_picked(c)).then_some(1.0)).collect()))
    }
}

/// Something that is about the topic.
pub struct Match {
    pub id: Uuid,
    pub content: String,
    pub score: f64,
    pub part: Part,
}

pub enum Part {
    Memory,
    Edge,
    /// A passage's ordinal, and the bytes that go.
    Words(u32, Vec<Range<usize>>),
}

impl Match {
    fn hit(&self) -> &'static str {
        match self.part {
            Part::Memory => "memory",
            Part::Edge => "edge",
            Part::Words(..) => "chunk",
        }
    }
}

/// The surest first.
pub fn find(db: &Db, container: &str, settings: &Settings, selection: &Selection) -> Result<Vec<Match>> {
    let probe = selection.probe(db, &Model::of(db, container, settings))?;
    let candidates = scan::candidates(db, container, selection, &probe, settings.user_name.as_deref());
    // The built-in picker compares only the built-in model's vectors.
    let is_built_in = probe.model == model::ID;
    let texts = candidates.iter().map(|c| Text { text: &c.text, vector: c.vector.as_deref().filter(|_| is_built_in) });
    let scores = match selection.llm_scores(db, container, settings, &candidates)? {
        Some(scores) => scores,
        None => pick_with(&selection.topic, &texts.collect::<Vec<_>>(), &mut selection.asked.embedded.borrow_mut())?,
    };
    let mut matches = gather(db, container, &candidates, scores);
    let Criteria { min_score, only_ids, .. } = &selection.criteria;
    matches.retain(|found| found.score >= *min_score && only_ids.as_ref().is_none_or(|ids| ids.contains(&found.id)));
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(matches)
}

/// The built-in picker: a score for each text that is about the topic.
pub fn pick(topic: &Topic, texts: &[Text]) -> Result<Vec<Option<f32>>> {
    pick_with(topic, texts, &mut HashMap::new())
}

fn pick_with(topic: &Topic, texts: &[Text], kept: &mut HashMap<String, Vec<f32>>) -> Result<Vec<Option<f32>>> {
    let mut failure = None;
    let mut embed = |texts: &[&str]| {
        texts.iter().map(|text| kept.get(*text).cloned()).collect::<Option<Vec<_>>>().unwrap_or_else(|| {
            let Ok(embeddings) = model::embed_all(texts).map_err(|error| failure = Some(error)) else {
                return vec![vec![0.0; model::DIMENSIONS]; texts.len()];
            };
            let vectors: Vec<Vec<f32>> = embeddings.into_iter().map(|embedding| embedding.vector).collect();
            if kept.len() < MOST_KEPT_VECTORS {
                kept.extend(texts.iter().map(|text| (*text).to_owned()).zip(vectors.iter().cloned()));
            }
            vectors
        })
    };
    let scores = topic.pick(texts, &mut embed);
    failure.map_or(Ok(scores), Err)
}

/// One match for each memory and edge, and one for each passage with picked words that no matched memory accounts for.
fn gather(db: &Db, container: &str, candidates: &[Candidate], mut scores: Vec<Option<f32>>) -> Vec<Match> {
    for (at, candidate) in candidates.iter().enumerate() {
        if candidate.is_certain {
            scores[at] = Some(1.0);
        } else if candidate.refers_back && scores[at].is_none() {
            scores[at] = scores[at - 1];
        }
    }
    let picked =
        || candidates.iter().zip(&scores).filter_map(|(candidate, score)| Some((candidate, f64::from((*score)?))));
    let mut matches: Vec<Match> = Vec::new();
    let mut taken: HashSet<Uuid> = HashSet::new();
    let mut take = |id: Uuid, score: f64, matches: &mut Vec<Match>| {
        if taken.insert(id) {
            matches.extend(scan::content(db, container, id).map(|content| Match {
                id,
                content,
                score,
                part: Part::Memory,
            }));
        }
    };
    let mut by_content: HashSet<Uuid> = HashSet::new();
    for (candidate, score) in picked() {
        if let Place::Memory(id) = candidate.place {
            by_content.insert(id);
            take(id, score, &mut matches);
        } else if let Place::Edge(id) = candidate.place {
            matches.push(Match { id, content: candidate.text.clone(), score, part: Part::Edge });
        }
    }
    let mut passages: HashMap<Uuid, usize> = HashMap::new();
    for (candidate, score) in picked() {
        let Place::Words { chunk, ord, span, says } = &candidate.place else { continue };
        match says.as_slice() {
            _ if says.iter().any(|id| by_content.contains(id)) => {}
            [only] => take(*only, score, &mut matches),
            _ => {
                let at = *passages.entry(*chunk).or_insert(matches.len());
                match matches.get_mut(at) {
                    Some(Match { content, score: best, part: Part::Words(_, spans), .. }) => {
                        *content = format!("{content} {}", candidate.text);
                        *best = best.max(score);
                        spans.push(span.clone());
                    }
                    _ => {
                        let part = Part::Words(*ord, vec![span.clone()]);
                        matches.push(Match { id: *chunk, content: candidate.text.clone(), score, part });
                    }
                }
            }
        }
    }
    matches
}
