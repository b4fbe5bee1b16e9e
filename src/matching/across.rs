//! A topic in every container under a prefix. All are read first, and only those with matches are then locked.

use std::collections::{BTreeMap, HashSet};

use memory_core::{Access, Result, Settings};
use memory_topics::Topic;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Asked, Criteria, Forgotten, Purpose, Selection, erase, find, forget, preview_erasure, preview_forgetting};
use crate::pg::citus::{self, Step};
use crate::pg::{self, Db};
use crate::write::{Erased, ErasedRow};
use crate::{access, evolve};

/// A selection on its way to one container's writer.
#[derive(Deserialize, Serialize)]
struct Sent(Criteria, Asked);

impl Sent {
    fn open(self) -> Selection {
        Selection { asked: self.1, ..Selection::new(self.0) }
    }
}

#[derive(Deserialize, Serialize)]
pub struct ForgetStep {
    selection: Sent,
    reason: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct EraseStep {
    selection: Sent,
    allow_resend: bool,
}

/// The `most` surest matches of all the containers. Those of each container are one batch.
pub fn forget_across(
    prefix: &str,
    selection: &Selection,
    most: usize,
    reason: Option<&str>,
    is_preview: bool,
) -> Result<Vec<Forgotten>> {
    let (mut rows, mut asked): (Vec<Forgotten>, BTreeMap<String, Asked>) = Default::default();
    let surest_first = |rows: &mut Vec<Forgotten>| rows.sort_by(|one, other| other.score.total_cmp(&one.score));
    survey(prefix, selection, |db, container, settings| {
        let matches = find(db, container, settings, selection)?;
        if !matches.is_empty() {
            rows.extend(preview_forgetting(container, matches));
            surest_first(&mut rows);
            rows.truncate(most);
            asked.insert(container.to_owned(), selection.asked.clone());
        }
        Ok(())
    })?;
    if is_preview {
        return Ok(rows);
    }
    let steps = asked.into_iter().filter_map(|(container, asked)| {
        let ids: HashSet<Uuid> = rows.iter().filter(|row| row.container == container).map(|row| row.id).collect();
        let only_ids = Some(Some(ids).filter(|ids| !ids.is_empty())?);
        let selection = Sent(Criteria { only_ids, ..selection.criteria.clone() }, asked);
        Some((container, ForgetStep { selection, reason: reason.map(String::from) }))
    });
    let mut forgotten = take_steps(Access::Write, steps.collect())?;
    surest_first(&mut forgotten);
    Ok(forgotten)
}

pub fn erase_across(
    prefix: &str,
    selection: &Selection,
    allow_resend: bool,
    is_preview: bool,
) -> Result<Vec<ErasedRow>> {
    let (mut rows, mut steps) = (Vec::new(), Vec::new());
    survey(prefix, selection, |db, container, settings| {
        let report = preview_erasure(db, container, selection, find(db, container, settings, selection)?);
        if is_preview {
            rows.extend(Erased::rows(container, report));
        } else if !report.is_empty() {
            let selection = Sent(selection.criteria.clone(), selection.asked.clone());
            steps.push((container.to_owned(), EraseStep { selection, allow_resend }));
        }
        Ok(())
    })?;
    if is_preview { Ok(rows) } else { take_steps(Access::Admin, steps) }
}

/// Visits the containers in order of name. Among many people, "Omar" stands for Omar Haddad only in a container that
/// also has his name in full, so the others are passed over.
fn survey(
    prefix: &str,
    selection: &Selection,
    mut visit: impl FnMut(&Db, &str, &Settings) -> Result<()>,
) -> Result<()> {
    let in_full = Topic::parse(&selection.criteria.query).with_names_in_full().map(|topic| {
        let criteria =
            Criteria { purpose: Purpose::Erase, min_score: 0.0, only_ids: None, ..selection.criteria.clone() };
        Selection { criteria, topic, asked: selection.asked.clone() }
    });
    Db::read(|db| {
        for container in access::reached(db, prefix)?.into_iter().map(|listed| listed.container) {
            pg::poll();
            let settings = access::settings(db, &container)?;
            if let Some(in_full) = &in_full {
                if preview_erasure(db, &container, in_full, find(db, &container, &settings, in_full)?).is_empty() {
                    continue;
                }
                selection.asked.probes.replace(in_full.asked.probes.borrow().clone());
            }
            // An LLM picks among one container's texts at a time.
            selection.asked.picked.take();
            visit(db, &container, &settings)?;
        }
        Ok(())
    })
}

/// A match that the caller can see and may not take is an error, since leaving it would pass for success. The steps
/// are in order of name, so two such calls cannot deadlock.
fn take_steps<Row, S: Step<Outcome = Vec<Row>>>(wanted: Access, steps: Vec<(String, S)>) -> Result<Vec<Row>> {
    Db::write(|db| {
        citus::require_coordinator(db, "forget or erase under a prefix")?;
        steps.iter().try_for_each(|(container, _)| access::container(db, container, wanted).map(drop))?;
        let mut rows = Vec::new();
        for (container, step) in steps {
            rows.extend(citus::take_step(db, &container, step)?);
        }
        Ok(rows)
    })
}

impl Step for ForgetStep {
    const NAME: &str = "forget a topic";
    type Outcome = Vec<Forgotten>;

    fn take(self, db: &Db, container: &str) -> Result<Vec<Forgotten>> {
        let (selection, settings) = (self.selection.open(), access::container(db, container, Access::Write)?);
        evolve::write(db, container, &settings, |writer| {
            forget(writer, find(db, container, &settings, &selection)?, self.reason.as_deref())
        })
    }
}

impl Step for EraseStep {
    const NAME: &str = "erase a topic";
    type Outcome = Vec<ErasedRow>;

    fn take(self, db: &Db, container: &str) -> Result<Vec<ErasedRow>> {
        let (selection, settings) = (self.selection.open(), access::container(db, container, Access::Admin)?);
        let report = evolve::write(db, container, &settings, |writer| {
            erase(writer, &selection, find(db, container, &settings, &selection)?, self.allow_resend)
        })?;
        Ok(Erased::rows(container, report))
    }
}
