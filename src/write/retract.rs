//! What a speaker takes back in the conversation itself. It is forgotten as if by a caller, so it can be restored.

use memory_core::chain::{Forgotten, Relation, Saying};
use memory_core::visibility::ForgottenSpan;
use memory_core::{ForgetCause, Result, Role};

use super::{Writer, candidates, set_forgotten};
use crate::store::{self, Chunk, StoredMemory};
use crate::{model, pg};

/// "Forget that I have psoriasis." `asked` holds what is to go, and its span the words that asked.
pub(super) fn forget_asked(writer: &mut Writer, asked: &Saying) -> Result<()> {
    let (ours, mut meant) = (writer.judge.saying(asked), Vec::new());
    for candidate in candidates::find(writer, asked, None)?.candidates {
        let summary = &candidate.stored.memory.summary;
        let theirs = writer.judge.memory(summary);
        let is_meant = summary.last_said_at <= asked.said_at
            && theirs.speaker() == ours.speaker()
            && (ours.claim.is_within(&theirs.claim)
                || candidate.is_neighbour && model::compare(&writer.judge, &theirs, &ours)?.relation == Relation::Same);
        if is_meant {
            meant.push(candidate.stored);
        }
    }
    let batch = forget(writer, &meant, "The speaker asked for it to be forgotten.");
    let chunk = asked
        .span
        .as_ref()
        .and_then(|span| Some((store::documents::chunk_at(writer.db, writer.container, span.chunk)?, span)));
    if let Some((mut chunk, span)) = chunk {
        chunk.forgotten.push(ForgottenSpan { start: span.bytes.start, end: span.bytes.end, batch, at: writer.clock });
        store::forget::set_forgotten_words(
            writer.db,
            writer.container,
            chunk.ord,
            store::forgotten_spans(&chunk.forgotten),
        );
    }
    Ok(())
}

/// "No, that's wrong", said in `reply`. What rests on the assistant's turn before it alone goes.
pub(super) fn forget_denied(writer: &mut Writer, reply: &Chunk) {
    let (db, container) = (writer.db, writer.container);
    let Some((before, _)) = store::llm::passage_before(db, container, reply.document, reply.turn, reply.position)
    else {
        return;
    };
    let mut denied = store::forget::said_in_chunk(db, container, before.ord);
    denied.retain(|stored| stored.memory.summary.role == Role::Assistant && stored.memory.summary.source_count == 1);
    forget(writer, &denied, "The user said that it was wrong.");
}

fn forget(writer: &Writer, memories: &[StoredMemory], reason: &str) -> uuid::Uuid {
    let batch = store::new_id();
    let forgotten =
        Forgotten { at: pg::now(), cause: ForgetCause::Caller, batch: Some(batch), reason: Some(reason.to_owned()) };
    let held = memories.iter().filter(|stored| stored.memory.state().forget_cause != Some(ForgetCause::Caller));
    let ids: Vec<_> =
        held.inspect(|stored| set_forgotten(writer, stored, &forgotten)).map(|stored| stored.memory.id).collect();
    if !ids.is_empty() {
        writer.log(
            "forgotten",
            &format!("A message took back {} item(s), in batch {batch}.", ids.len()),
            Some(reason),
            &ids,
        );
    }
    batch
}
