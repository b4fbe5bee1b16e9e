//! Storing, withdrawing and reviewing inferences.

use memory_core::chain::{Forgotten, Saying};
use memory_core::{Code, Error, ForgetCause, Kind, Origin, Result, Role};
use memory_evolve::infer::{Witness, conclude};
use uuid::Uuid;

use super::examine::Cued;
use crate::pg::record;
use crate::store::{self, ReviewState, StoredMemory};
use crate::write::{self, Target, Writer};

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

/// `members` are filed under `key`, and come oldest first.
pub(super) fn weigh_evidence(writer: &mut Writer, key: i64, members: &[&Cued]) -> Result<()> {
    let witness = |member: &&'_ Cued| {
        member.is_evidence.then(|| member.reading.evidence.iter().position(|evidence| evidence.key == key)).flatten()
    };
    let members: Vec<(&Cued, usize)> = members.iter().filter_map(|member| Some((*member, witness(member)?))).collect();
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
            infer(writer, key, &inference.content, &support, inference.needed)
        }
        None => {
            inferences(writer, key)
                .iter()
                .filter(|(_, is_open)| *is_open)
                .for_each(|(stored, _)| write::withdraw_inference(writer, stored));
            Ok(())
        }
    }
}

/// Those under `key`, newest first, each with whether it still awaits review.
fn inferences(writer: &Writer, key: i64) -> Vec<(StoredMemory, bool)> {
    let with_openness = |stored: StoredMemory| {
        let is_open = stored.is_inference && stored.memory.retired.is_none() && cause(&stored).is_none();
        (stored, is_open)
    };
    store::derived::inference(writer.db, writer.container, key).into_iter().map(with_openness).collect()
}

/// Stores a guess, or adds support to it. `key` names the question that it answers: one that a caller has settled
/// is not asked again. It is withdrawn when fewer than `needed` of its supports are left.
pub fn infer(writer: &mut Writer, key: i64, content: &str, support: &[&StoredMemory], needed: usize) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let known = inferences(writer, key);
    let is_settled =
        |(stored, is_open): &(StoredMemory, bool)| !is_open && cause(stored) != Some(ForgetCause::Replaced);
    if known.iter().any(is_settled) || store::derived::is_refused(db, container, key) {
        return Ok(());
    }
    let ids: Vec<Uuid> = support.iter().map(|stored| stored.memory.id).collect();
    let is_same = |stored: &StoredMemory| stored.memory.summary.content == content;
    known
        .iter()
        .filter(|(stored, is_open)| *is_open && !is_same(stored))
        .for_each(|(stored, _)| write::withdraw_inference(writer, stored));

    let (id, is_news) = match known.iter().find(|(stored, _)| is_same(stored)) {
        Some((stored, true)) => (stored.memory.id, false),
        Some((stored, false)) => {
            write::remember_state(writer, stored);
            store::derived::set_withdrawn(db, container, stored.memory.id, None);
            store::forget::clear_forgotten(db, container, stored.memory.id, writer.clock);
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
                ..write::describe(writer, content, None, Origin::Inferred, latest.last_said_at)?
            };
            let id = write::derive(writer, saying, None)?;
            store::derived::mark_inferred(db, container, id, key, needed as u32);
            (id, true)
        }
    };
    let added = store::derived::support(db, container, id, &ids);
    if is_news {
        writer.log(
            "inference",
            &format!("Inferred a memory from {} others.", ids.len()),
            None,
            &[&[id], &ids[..]].concat(),
        );
    } else if added > 0 {
        writer.log("inference", &format!("An inference gained {added} supporting memories."), None, &[id]);
    }
    Ok(())
}

/// `None` unless this very version is contested, or was until a review.
fn review_contest(writer: &mut Writer, id: Uuid, action: Action) -> Result<Option<Review>> {
    let (db, container) = (writer.db, writer.container);
    let open: Vec<Uuid> =
        store::verdicts::contests_of(db, container, &[id]).into_iter().map(|(_, newer)| newer).collect();
    let reviewed: Vec<Uuid> = store::verdicts::reviewed(db, container, id);
    let (newer, status) = match action {
        Action::Undo if reviewed.is_empty() && !open.is_empty() => {
            let message = format!("the contest of memory {id} has not been reviewed");
            return Err(Error::new(Code::WrongState, message, "There is nothing to undo: approve or decline it."));
        }
        Action::Undo => (reviewed, None),
        Action::Approve => (if open.is_empty() { reviewed } else { open }, Some("approved")),
        Action::Decline => (if open.is_empty() { reviewed } else { open }, Some("declined")),
    };
    if newer.is_empty() {
        return Ok(None);
    }
    write::review_contests(writer, id, &newer, status)?;
    let is_forgotten = store::chains::memory(db, container, id).is_some_and(|stored| stored.memory.forgotten.is_some());
    Ok(Some(Review { id, is_inference: false, is_forgotten, review_status: status.map(String::from) }))
}

pub fn review(writer: &mut Writer, id: Uuid, action: Action) -> Result<Review> {
    let (db, container) = (writer.db, writer.container);
    let Some(Target::Memory(stored)) = write::find(writer, id, false)? else {
        return Err(store::not_found("memory", container, id));
    };
    if let Some(review) = review_contest(writer, id, action)? {
        return Ok(review);
    }
    let id = stored.memory.id;
    let state = || {
        let hint = "mem_inferred and mem_contested list what awaits review.";
        let state = store::derived::review_state(db, container, id).filter(|state| state.is_derived);
        let review = state.map(|ReviewState { is_inference, is_forgotten, review_status, .. }| Review {
            id,
            is_inference,
            is_forgotten,
            review_status,
        });
        review.ok_or_else(|| {
            Error::new(Code::WrongState, format!("memory {id} is not an inference, nor contested"), hint)
        })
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
    write::remember_state(writer, &stored);
    store::derived::set_withdrawn(db, container, id, None);
    match action {
        Action::Decline => {
            let reason = Some("declined".to_owned());
            write::set_forgotten(
                writer,
                &stored,
                &Forgotten { at: writer.clock, cause: ForgetCause::Caller, batch: None, reason },
            );
        }
        _ => store::forget::clear_forgotten(db, container, id, writer.clock),
    }
    store::derived::review(db, container, id, status, writer.clock);
    writer.log("reviewed", description, None, &[id]);
    if action == Action::Undo {
        write::withdraw_unsupported(writer, &store::derived::supports_of(db, container, id));
    }
    state()
}
