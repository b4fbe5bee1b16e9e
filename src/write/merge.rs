//! Taking in another container's contents.

use std::collections::BTreeSet;

use memory_core::chain::{Judge, Relation};
use memory_core::{Json, Result};
use serde_json::json;
use uuid::Uuid;

use super::Writer;
use super::import::{DocumentRecord, Typed};
use crate::queries::chains;
use crate::{export, stored};

impl Writer<'_> {
    /// Copies all that `other` holds but its settings, and returns how many records that was.
    pub fn absorb(&mut self, other: &str) -> Result<i64> {
        let mut outcome = Ok(0);
        let mut arrived = BTreeSet::new();
        export::records(self.db, other, &mut |record| {
            if let Ok(moved) = outcome {
                outcome = self.absorb_record(&record, &mut arrived).map(|is_new| moved + i64::from(is_new));
            }
        });
        let moved = outcome?;

        for id in &arrived {
            self.reconcile(*id, &arrived)?;
        }
        self.log("merged", &format!("A caller merged another container into this one: {moved} record(s)."), None, &[]);
        Ok(moved)
    }

    fn absorb_record(&mut self, record: &Json, arrived: &mut BTreeSet<Uuid>) -> Result<bool> {
        match record.parse::<Typed>("record")?.r#type.as_str() {
            "settings" => Ok(false),
            "document" => {
                let DocumentRecord { id, custom_id, .. } = record.parse("document")?;
                // The document that was here keeps the caller's id.
                match custom_id.filter(|custom_id| self.document_called(custom_id).is_some()) {
                    Some(taken) => {
                        let custom_id = format!("{}~{id}", &taken[..taken.floor_char_boundary(200)]);
                        self.import_document(&record.merged(&Json::of(&json!({"custom_id": custom_id}))))
                    }
                    None => self.import_document(record),
                }
            }
            "chain" => {
                let places = self.import_chain(record)?;
                arrived.extend(places.iter().map(|place| place.id));
                Ok(!places.is_empty())
            }
            _ => self.import(record),
        }
    }

    /// Replays a version that has just arrived together with those already here that it repeats or contradicts.
    fn reconcile(&mut self, id: Uuid, arrived: &BTreeSet<Uuid>) -> Result<()> {
        let Some(own) = self.memory(id) else { return Ok(()) };
        let sought: Vec<i64> = own.claim_keys.iter().copied().map(Judge::partner).collect();
        let (mut members, mut from) = (vec![id], own.memory.first);
        for theirs in self.db.all(&chains::CANDIDATES, &[&self.container, &sought], stored::memory) {
            if arrived.contains(&theirs.memory.id)
                || theirs.root == own.root
                || theirs.derivation.or(own.derivation).is_some()
            {
                continue;
            }
            let mut pair = [&own.memory, &theirs.memory];
            pair.sort_by_key(|memory| memory.first);
            let [older, newer] = pair.map(|memory| &memory.summary);
            let relation = self.judge.compare(&older.wording(), &newer.wording());
            if (older.key.is_some() && older.key == newer.key)
                || matches!(relation, Relation::Same | Relation::Conflicts { .. })
            {
                members.push(theirs.memory.id);
                from = from.min(theirs.memory.first);
            }
        }
        if members.len() > 1 {
            self.replay(&members, from)?;
        }
        Ok(())
    }
}
