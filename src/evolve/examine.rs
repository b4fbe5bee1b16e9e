//! Looking at new and changed memories beside the few others that they could bear on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use memory_core::{Importance, Kind, Result, Role};
use memory_evolve::Sentence;
use memory_evolve::infer::{self, Evidence};
use memory_evolve::merge::Gist;
use memory_evolve::vitality::Vitals;
use uuid::Uuid;

use super::pass::Progress;
use crate::pg;
use crate::queries::evolve as sql;
use crate::stored::{self, StoredMemory};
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

impl Writer<'_> {
    fn read_memory(&mut self, stored: &StoredMemory) -> Reading {
        let summary = &stored.memory.summary;
        let claim = self.judge.claim(&summary.wording());
        let sentence = Sentence::new(&summary.content, summary.speaker.as_deref(), &claim.names());
        let jobs =
            claim.relations().into_iter().filter(|relation| relation.holds && relation.relation_type == "works_at");
        let employers: Vec<(String, String)> = jobs.map(|job| (job.source, job.target)).collect();
        let is_witness = summary.role == Role::User && self.settings().infer;
        Reading {
            gist: Gist::new(&sentence),
            evidence: if is_witness { infer::evidence(&sentence, &employers) } else { Vec::new() },
        }
    }

    pub(super) fn examine(&mut self, memories: Vec<StoredMemory>, progress: &mut Progress) -> Result<()> {
        let (db, container) = (self.db, self.container);
        let (mut merge_keys, mut inference_keys) = (BTreeSet::new(), BTreeSet::new());
        let (mut keys, mut births, mut ids): (Vec<i64>, Vec<i64>, Vec<Uuid>) = Default::default();
        let mut readings = HashMap::new();
        for stored in &memories {
            pg::poll();
            progress.next_fading = progress.next_fading.into_iter().chain(self.earliest_fading(stored)).min();
            if stored.derivation.is_some() {
                continue;
            }
            progress.graph_changes += 1;
            let reading = self.read_memory(stored);
            self.find_far_conflicts(stored)?;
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
        db.run(&sql::FILE_CUES, &[&container, &keys, &births, &ids]);

        let sought: Vec<i64> = merge_keys.union(&inference_keys).copied().collect();
        let mut buckets: BTreeMap<i64, Vec<Uuid>> = BTreeMap::new();
        db.each(&sql::CUED, &[&container, &sought, &MOST_CUED], |row| {
            buckets.entry(row.get(c"key")).or_default().push(row.get(c"memory_id"))
        });
        buckets.retain(|_, members| members.len() > 1);
        let wanted: Vec<Uuid> = buckets.values().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let read = |row: &pg::Row| (stored::memory(row), row.get(c"is_current"), row.get(c"is_evidence"));
        let mut cued = HashMap::new();
        for (stored, is_current, is_evidence) in db.all(&sql::WITH_STANDING, &[&container, &wanted], read) {
            let reading = readings.remove(&stored.memory.id).unwrap_or_else(|| self.read_memory(&stored));
            cued.insert(stored.memory.id, Cued { stored, reading, is_current, is_evidence });
        }

        for (key, members) in &buckets {
            pg::poll();
            let mut members: Vec<&Cued> = members.iter().filter_map(|id| cued.get(id)).collect();
            members.sort_by_key(|member| member.stored.memory.first);
            if merge_keys.contains(key) {
                self.consolidate_alike(&members)?;
            } else {
                self.weigh_evidence(*key, &members)?;
            }
        }
        Ok(())
    }

    /// No later than the time at which decay could forget it.
    fn earliest_fading(&self, stored: &StoredMemory) -> Option<memory_core::Time> {
        let summary = &stored.memory.summary;
        let is_current = stored.memory.retired.is_none() && stored.memory.forgotten.is_none();
        let vitals = Vitals {
            level: summary.importance,
            is_static: summary.is_static,
            sources: 1,
            last_used: stored.last_used,
            uses: 0,
            hub: 0.0,
        };
        vitals
            .fades_at(self.settings())
            .filter(|_| is_current && (summary.kind == Kind::Episode || summary.importance == Importance::Low))
    }
}
