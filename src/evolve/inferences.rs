//! Storing, withdrawing and reviewing inferences.

use memory_core::chain::Saying;
use memory_core::{Code, Error, ForgetCause, Kind, Origin, Result, Role, Time};
use memory_evolve::infer::{Witness, conclude};
use uuid::Uuid;

use super::examine::Cued;
use crate::pg::{Row, record};
use crate::queries::{derived as sql, forget};
use crate::stored::{self, StoredMemory};
use crate::write::{Target, Writer};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Approve,
    Decline,
    Undo,
}

record! {
    /// `memory.review`
    pub struct Review { id: Uuid, is_inference: bool, is_forgotten: bool, review_status: Option<String> }
}

fn cause(stored: &StoredMemory) -> Option<ForgetCause> {
    stored.memory.state().forget_cause
}

impl Writer<'_> {
    /// `members` are filed under `key`, and come oldest first.
    pub(super) fn weigh_evidence(&mut self, key: i64, members: &[&Cued]) -> Result<()> {
        let witness = |member: &&'_ Cued| {
            member
                .is_evidence
                .then(|| member.reading.evidence.iter().position(|evidence| evidence.key == key))
                .flatten()
        };
        let members: Vec<(&Cued, usize)> =
            members.iter().filter_map(|member| Some((*member, witness(member)?))).collect();
        let witnesses: Vec<Witness> = members
            .iter()
            .map(|(member, at)| {
                let summary = &member.stored.memory.summary;
                Witness {
                    evidence: &member.reading.evidence[*at],
                    said_at: summary.last_said_at,
                    document: summary.document.map(|id| id.as_u128()),
                }
            })
            .collect();
        match conclude(&witnesses) {
            Some(inference) => {
                let support: Vec<&StoredMemory> = inference.support.iter().map(|at| &members[*at].0.stored).collect();
                self.infer(key, &inference.content, &support, inference.needed)
            }
            None => {
                self.inferences(key)
                    .iter()
                    .filter(|(_, is_open)| *is_open)
                    .for_each(|(stored, _)| self.withdraw(stored));
                Ok(())
            }
        }
    }

    /// Those under `key`, newest first, each with whether it still awaits review.
    fn inferences(&self, key: i64) -> Vec<(StoredMemory, bool)> {
        self.db.all(&sql::INFERENCE, &[&self.container, &key], |row| {
            let stored = stored::memory(row);
            let is_open = row.get(c"is_inference") && stored.memory.retired.is_none() && cause(&stored).is_none();
            (stored, is_open)
        })
    }

    /// Stores a guess, or adds support to it. `key` names the question that it answers: one that a caller has settled
    /// is not asked again. It is withdrawn when fewer than `needed` of its supports are left.
    pub fn infer(&mut self, key: i64, content: &str, support: &[&StoredMemory], needed: usize) -> Result<()> {
        let (db, container) = (self.db, self.container);
        let known = self.inferences(key);
        let is_settled =
            |(stored, is_open): &(StoredMemory, bool)| !is_open && cause(stored) != Some(ForgetCause::Replaced);
        if known.iter().any(is_settled) || db.value::<bool>(&sql::IS_REFUSED, &[&container, &key]).is_some() {
            return Ok(());
        }
        let ids: Vec<Uuid> = support.iter().map(|stored| stored.memory.id).collect();
        let is_same = |stored: &StoredMemory| stored.memory.summary.content == content;
        known
            .iter()
            .filter(|(stored, is_open)| *is_open && !is_same(stored))
            .for_each(|(stored, _)| self.withdraw(stored));

        let (id, is_news) = match known.iter().find(|(stored, _)| is_same(stored)) {
            Some((stored, true)) => (stored.memory.id, false),
            Some((stored, false)) => {
                self.remember_state(stored);
                db.run(&sql::SET_WITHDRAWN, &[&container, &stored.memory.id, &None::<Time>]);
                db.run(&forget::CLEAR_FORGOTTEN, &[&container, &stored.memory.id, &self.clock]);
                (stored.memory.id, true)
            }
            None => {
                let Some(latest) =
                    support.iter().map(|stored| &stored.memory.summary).max_by_key(|summary| summary.last_said_at)
                else {
                    return Ok(());
                };
                let shared = support.iter().all(|stored| stored.memory.summary.metadata == latest.metadata);
                let saying = Saying {
                    kind: Kind::Fact,
                    role: Role::Assistant,
                    is_static: false,
                    marker: false,
                    as_of: None,
                    valid_from: None,
                    event_at: None,
                    event_until: None,
                    forget_after: None,
                    metadata: if shared { latest.metadata.clone() } else { Default::default() },
                    ..self.describe(content, None, Origin::Inferred, latest.last_said_at)
                };
                let id = self.derive(saying)?;
                db.run(&sql::MARK_INFERRED, &[&container, &id, &key, &(needed as u32)]);
                (id, true)
            }
        };
        let added = db.run(&sql::SUPPORT, &[&container, &id, &ids]);
        if is_news {
            self.log(
                "inference",
                &format!("Inferred a memory from {} others.", ids.len()),
                None,
                &[&[id], &ids[..]].concat(),
            );
        } else if added > 0 {
            self.log("inference", &format!("An inference gained {added} supporting memories."), None, &[id]);
        }
        Ok(())
    }

    fn withdraw(&self, inference: &StoredMemory) {
        self.set_forgotten(inference, self.clock, ForgetCause::Replaced, Some("its support is gone"));
        self.db.run(&sql::SET_WITHDRAWN, &[&self.container, &inference.memory.id, &Some(self.clock)]);
        self.log("withdrawal", "An inference lost its support.", None, &[inference.memory.id]);
    }

    /// Those that rest on `memories` and would have too little support without `going`, and whether each is a guess still.
    fn unsupported(&self, memories: &[Uuid], going: &[Uuid]) -> Vec<(StoredMemory, bool)> {
        let read =
            |row: &Row| (!row.get::<bool>(c"is_supported")).then(|| (stored::memory(row), row.get(c"is_inference")));
        self.db.all(&sql::DEPENDANTS, &[&self.container, &memories, &going], read).into_iter().flatten().collect()
    }

    pub(super) fn withdraw_unsupported(&self, changed: &[Uuid]) {
        for (inference, is_guess) in self.unsupported(changed, &[]) {
            if is_guess && inference.memory.retired.is_none() && cause(&inference).is_none() {
                self.withdraw(&inference);
            }
        }
    }

    /// Call it before `memories` are erased. An erased inference is not made again.
    pub fn erase_inferences_from(&mut self, memories: &[Uuid]) -> Result<()> {
        if memories.is_empty() {
            return Ok(());
        }
        self.db.run(&sql::REFUSE, &[&self.container, &memories, &true]);
        for (inference, _) in self.unsupported(memories, memories) {
            let id = inference.memory.id;
            if !memories.contains(&id) {
                self.db.run(&sql::REFUSE, &[&self.container, &vec![id], &false]);
                self.remove_derived(&inference)?;
            }
        }
        Ok(())
    }

    pub fn review(&mut self, id: Uuid, action: Action) -> Result<Review> {
        let (db, container) = (self.db, self.container);
        let Some(Target::Memory(stored)) = self.find(id, false)? else {
            return Err(stored::not_found("memory", container, id));
        };
        let id = stored.memory.id;
        let read = |row: &Row| {
            let (is_inference, is_forgotten) = (row.get(c"is_inference"), row.get(c"is_forgotten"));
            row.get::<bool>(c"is_derived").then(|| Review {
                id,
                is_inference,
                is_forgotten,
                review_status: row.get(c"review_status"),
            })
        };
        let state = || {
            let hint = "mem_inferred lists the inferences that await review.";
            let review = db.first(&sql::REVIEW_STATE, &[&container, &id], read).flatten();
            review.ok_or_else(|| Error::new(Code::WrongState, format!("memory {id} is not an inference"), hint))
        };
        let before = state()?;
        let (status, description) = match action {
            Action::Approve => (Some("approved"), "A caller approved an inference."),
            Action::Decline => (Some("declined"), "A caller declined an inference."),
            Action::Undo if before.review_status.is_some() => (None, "A caller took back the review of an inference."),
            Action::Undo => {
                let message = format!("inference {id} has not been reviewed");
                return Err(Error::new(Code::WrongState, message, "There is nothing to undo: approve or decline it."));
            }
        };
        if before.review_status.as_deref() == status {
            return Ok(before);
        }
        self.remember_state(&stored);
        db.run(&sql::SET_WITHDRAWN, &[&container, &id, &None::<Time>]);
        match action {
            Action::Decline => self.set_forgotten(&stored, self.clock, ForgetCause::Caller, Some("declined")),
            _ => _ = db.run(&forget::CLEAR_FORGOTTEN, &[&container, &id, &self.clock]),
        }
        db.run(&sql::REVIEW, &[&container, &id, &status, &self.clock]);
        self.log("reviewed", description, None, &[id]);
        if action == Action::Undo {
            self.withdraw_unsupported(&db.column(&sql::SUPPORTS_OF, &[&container, &id]));
        }
        state()
    }
}
