//! Reading a container's text again with the present reader, and judging all of it again with the present judge.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use memory_core::chain::{Moment, Relation, Verdict};
use memory_core::document::Incoming;
use memory_core::{OnConflict, Result};
use memory_language::Statement;
use uuid::Uuid;

use super::Writer;
use super::chains::{replay, replay_each};
use super::documents::all_messages;
use super::ingest::Prepared;
use super::judging::judge_again;
use super::replace::{Redo, replace};
use super::unread::{overlap, statement_of};
use crate::pg::{self, record};
use crate::store::{self, Document, StoredMemory};

record! {
    /// `memory.reread`
    #[derive(Default)]
    pub struct Reread { added: i64, withdrawn: i64, retired: i64, revived: i64 }
}

pub fn reread(writer: &mut Writer) -> Result<Reread> {
    let (db, container) = (writer.db, writer.container);
    let states = || store::reread::states(db, container).into_iter();
    let before: HashMap<Uuid, (bool, bool)> =
        states().map(|(id, is_latest, is_gone)| (id, (is_latest, is_gone))).collect();
    store::reread::documents(db, container).into_iter().try_for_each(|document| read_again(writer, document))?;
    judge_all_again(writer, states().map(|(id, ..)| id))?;

    let mut counts = Reread::default();
    for (id, is_latest, is_gone) in states() {
        match before.get(&id) {
            None => counts.added += 1,
            Some((_, false)) if is_gone => counts.withdrawn += 1,
            Some((true, _)) if !is_latest => counts.retired += 1,
            Some((false, _)) if is_latest && !is_gone => counts.revived += 1,
            Some(_) => {}
        }
    }
    let Reread { added, withdrawn, retired, revived } = counts;
    let description = format!(
        "A caller had the text read again: {added} added, {withdrawn} withdrawn, {retired} retired, {revived} revived."
    );
    writer.log("reread", &description, None, &[]);
    Ok(counts)
}

fn read_again(writer: &mut Writer, document: Document) -> Result<()> {
    let incoming = Incoming {
        messages: all_messages(writer, &document),
        custom_id: document.custom_id.clone(),
        said_at: document.said_at,
        speaker: None,
        source: document.source.clone(),
        importance: document.importance,
        metadata: document.metadata.clone(),
        context: document.context.clone(),
        extract_facts: true,
        on_conflict: OnConflict::Replace,
        offsets: HashMap::new(),
    };
    replace(writer, &document, document.clone(), incoming, Redo::Reading)
}

/// Where a caller has acted on words, the statements that were read from them stand, and no others are taken.
/// `prepared` are the document's own messages. Returns the seqs of those sayings.
pub(super) fn spare_callers_actions(writer: &Writer, document: Uuid, prepared: &mut [Prepared]) -> HashSet<i64> {
    let (db, container) = (writer.db, writer.container);
    // For each chunk, its message and where it starts in that.
    let mut starts: HashMap<u32, (usize, usize)> = HashMap::new();
    let mut lengths = vec![0; prepared.len()];
    let mut closed: Vec<Vec<Range<usize>>> = vec![Vec::new(); prepared.len()];
    for chunk in store::documents::chunks(db, container, document) {
        let turn = chunk.turn as usize;
        let Some(length) = lengths.get_mut(turn) else { continue };
        starts.insert(chunk.ord, (turn, *length));
        closed[turn].extend(chunk.forgotten.iter().map(|span| *length + span.start..*length + span.end));
        *length += chunk.content.len();
    }
    let mut kept: Vec<Vec<Statement>> = vec![Vec::new(); prepared.len()];
    let mut pinned = HashSet::new();
    for saying in store::reread::acted_on(db, container, document) {
        let Some((span, (turn, start))) = saying.span.as_ref().and_then(|span| Some((span, *starts.get(&span.chunk)?)))
        else {
            continue;
        };
        let span = start + span.bytes.start..start + span.bytes.end;
        closed[turn].push(span.clone());
        kept[turn].push(Statement { span, content: saying.content.clone(), ..statement_of(writer, &saying) });
        pinned.insert(saying.seq);
    }
    for ((message, closed), kept) in prepared.iter_mut().zip(closed).zip(kept) {
        message.statements.retain(|new| !closed.iter().any(|span| overlap(span, &new.span)));
        message.statements.extend(kept);
        message.statements.sort_by_key(|statement| statement.span.start);
    }
    pinned
}

/// In order of time, so that each memory meets those that are current by the new verdicts.
fn judge_all_again(writer: &mut Writer, memories: impl Iterator<Item = Uuid>) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let mut reattributed: Vec<(Uuid, Moment)> = Vec::new();
    for id in memories {
        pg::poll();
        let Some(StoredMemory { memory, .. }) = store::chains::memory(db, container, id) else { continue };
        let before = store::verdicts::sure(db, container, &[id]);
        store::reread::retract(db, container, id);
        judge_again(writer, &memory, |other| {
            other.memory.first < memory.first || other.memory.first.at < memory.summary.last_said_at
        })?;
        let after = store::verdicts::sure(db, container, &[id]);
        let relations = |verdicts: &[Verdict]| -> BTreeMap<Uuid, Relation> {
            verdicts.iter().map(|verdict| (verdict.older, verdict.judgement.relation)).collect()
        };
        if relations(&before) != relations(&after) {
            let members: Vec<Uuid> = before.iter().chain(&after).map(|verdict| verdict.older).chain([id]).collect();
            replay(writer, &members, memory.first)?;
        } else if after.iter().any(|new| before.iter().all(|old| old.judgement != new.judgement)) {
            reattributed.push((id, memory.first));
        }
    }
    replay_each(writer, reattributed)
}
