//! Looking at new and changed memories beside the few others that they could bear on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use memory_core::{Importance, Kind, Result, Role};
use memory_evolve::Sentence;
use memory_evolve::infer::{self, Evidence};
use memory_evolve::merge::Gist;
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::conflicts::refile;
use super::consolidate::consolidate_alike;
use super::inferences::weigh_evidence;
use crate::pg;
use crate::store::{self, Progress, Standing, StoredMemory};
use crate::write::Writer;

/// Only the newest under each cue, so that a common one cannot slow every pass.
const MOST_CUED: u32 = 32;

/// What is read from a memory's words.
pub(super) struct Reading {
    pub gist: Gist,
    pub evidence: Vec<Evidence>,
}

/// A memory that shares a cue with one being examined.
pub(super) struct Cued {
    pub stored: StoredMemory,
    pub reading: Reading,
    pub is_current: bool,
    /// Current or decayed: an episode that has faded still happened.
    pub is_evidence: bool,
}

fn read_memory(writer: &mut Writer, stored: &StoredMemory) -> Reading {
    let summary = &stored.memory.summary;
    let claim = writer.judge.claim(&summary.wording());
    let sentence =
        Sentence::new(&summary.content, writer.settings().speaker(summary.speaker.as_deref()), claim.names());
    let jobs = claim.relations().iter().filter(|relation| relation.holds && relation.relation_type == "works_at");
    let employers: Vec<(String, String)> = jobs.map(|job| (job.source.clone(), job.target.clone())).collect();
    let is_witness = summary.role == Role::User && writer.settings().infer;
    Reading {
        gist: Gist::new(&sentence),
        evidence: if is_witness { infer::evidence(&sentence, &employers) } else { Vec::new() },
    }
}

pub(super) fn examine(writer: &mut Writer, memories: Vec<StoredMemory>, progress: &mut Progress) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let (mut merge_keys, mut inference_keys) = (BTreeSet::new(), BTreeSet::new());
    let (mut keys, mut births, mut ids): (Vec<i64>, Vec<i64>, Vec<Uuid>) = Default::default();
    let mut readings = HashMap::new();
    for stored in &memories {
        pg::poll();
        progress.next_fading = progress.next_fading.into_iter().chain(earliest_fading(writer, stored)).min();
        if stored.derivation.is_some() {
            continue;
        }
        progress.graph_changes += 1;
        let reading = read_memory(writer, stored);
        refile(writer, stored)?;
        let (own_merge_keys, own_inference_keys) =
            (reading.gist.keys(), reading.evidence.iter().map(|evidence| evidence.key));
        for key in own_merge_keys.iter().copied().chain(own_inference_keys.clone()) {
            keys.push(key);
            births.push(stored.memory.born);
            ids.push(stored.memory.id);
        }
        merge_keys.extend(own_merge_keys);
        inference_keys.extend(own_inference_keys);
        readings.insert(stored.memory.id, reading);
    }
    store::evolve::file_cues(db, container, &keys, &births, &ids);

    let sought: Vec<i64> = merge_keys.union(&inference_keys).copied().collect();
    let mut buckets: BTreeMap<i64, Vec<Uuid>> = BTreeMap::new();
    for (key, memory) in store::evolve::cued(db, container, &sought, MOST_CUED) {
        buckets.entry(key).or_default().push(memory);
    }
    buckets.retain(|_, members| members.len() > 1);
    let wanted: Vec<Uuid> = buckets.values().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();

    let mut cued = HashMap::new();
    for Standing { stored, is_current, is_evidence } in store::evolve::with_standing(db, container, &wanted) {
        let reading = readings.remove(&stored.memory.id).unwrap_or_else(|| read_memory(writer, &stored));
        cued.insert(stored.memory.id, Cued { stored, reading, is_current, is_evidence });
    }

    for (key, members) in &buckets {
        pg::poll();
        let mut members: Vec<&Cued> = members.iter().filter_map(|id| cued.get(id)).collect();
        members.sort_by_key(|member| member.stored.memory.first);
        if merge_keys.contains(key) {
            consolidate_alike(writer, &members)?;
        } else {
            weigh_evidence(writer, *key, &members)?;
        }
    }
    Ok(())
}

/// No later than the time at which decay could forget it.
fn earliest_fading(writer: &Writer, stored: &StoredMemory) -> Option<memory_core::Time> {
    let summary = &stored.memory.summary;
    let is_current = stored.memory.retired.is_none() && stored.memory.forgotten.is_none();
    let vitals = Vitals {
        level: summary.importance,
        is_static: summary.is_static,
        sources: 1,
        last_used: stored.used_at.unwrap_or(stored.created_at),
        uses: 0,
        hub: 0.0,
    };
    let is_trivial = summary.kind == Kind::Episode && summary.weight == 0 && summary.importance == Importance::Medium;
    vitals.fades_at(writer.settings()).filter(|_| is_current && (is_trivial || summary.importance == Importance::Low))
}
