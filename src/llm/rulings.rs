//! An LLM's verdicts on a new memory. They are stored, so that a replay never needs the network.

use memory_core::Result;
use memory_core::chain::{Judgement, Memory, Relation, Saying, Verdict, judges};
use uuid::Uuid;

use crate::store::{self, StoredMemory};
use crate::write::{self, Writer};

/// The memories as they were shown.
pub struct Ruling<'a> {
    pub contradicts: Vec<&'a Memory>,
    pub repeats: Vec<&'a Memory>,
    pub extends: Vec<&'a Memory>,
    pub shown: &'a [Memory],
}

/// Verdicts about a memory that has been patched or erased since it was shown are dropped.
pub(super) fn rule(writer: &mut Writer, shown: &Memory, ruling: &Ruling) -> Result<()> {
    let (db, container) = (writer.db, writer.container);
    let as_shown = |then: &Memory| {
        store::chains::memory(writer.db, writer.container, then.id)
            .filter(|now| now.memory.summary.content == then.summary.content)
    };
    let Some(new) = as_shown(shown).filter(|new| new.memory.forgotten == shown.forgotten) else { return Ok(()) };
    let Some(saying) = store::chains::saying(db, container, shown.born) else { return Ok(()) };
    // A merged memory is judged through its originals, and an inference, which has none, not at all.
    let stated = |now: StoredMemory| match now.derivation {
        None => vec![now.memory.id],
        Some(_) => write::originals(writer, &[now.memory.id]),
    };
    let current = |memories: &[&Memory]| -> Vec<Uuid> {
        let standing = memories.iter().filter_map(|then| as_shown(then)).filter(|now| now.memory.retired.is_none());
        standing.flat_map(stated).collect()
    };
    let (contradicts, repeats) = (current(&ruling.contradicts), current(&ruling.repeats));
    let extends = current(&ruling.extends);

    let answered = current(&ruling.shown.iter().collect::<Vec<_>>());
    let judged = |relation, reason| Judgement::sure(relation, judges::LLM, reason);
    let conflict = judged(Relation::Updates, "an LLM judged that both cannot be true now");

    if let Some(twin) = repeats.first().filter(|_| can_dissolve(writer, &new, &saying)) {
        let conflicts = contradicts.iter().map(|other| (*other, conflict.clone()));
        let judged: Vec<_> = conflicts.chain([(*twin, judged(Relation::Same, ""))]).collect();
        write::dissolve(writer, &saying, new)?;
        return write::say_judged(writer, saying, &judged).map(drop);
    }
    let verdict =
        |older, newer, relation| Verdict { older, newer, since: shown.first.at, judgement: judged(relation, "") };
    write::record(writer, extends.iter().map(|base| verdict(*base, shown.id, Relation::Extends)));
    let mut contests = store::verdicts::contests_of(db, container, &[shown.id]);
    contests.extend(store::verdicts::contested_by(db, container, shown.id).into_iter().map(|older| (older, shown.id)));
    contests.retain(|(older, newer)| answered.contains(older) || answered.contains(newer));
    write::record(writer, contests.into_iter().map(|(older, newer)| verdict(older, newer, Relation::Unrelated)));

    let rivals = store::chains::memories(db, container, &contradicts);
    if let Some(from) = rivals.iter().map(|rival| write::bind(writer, &rival.memory, &new.memory, &conflict)).min() {
        write::replay(writer, &[&[shown.id], &contradicts[..]].concat(), from)?;
    }
    Ok(())
}

/// Whether a memory can become one more source of another: nothing else rests on it, and no caller chose its words.
fn can_dissolve(writer: &Writer, new: &StoredMemory, saying: &Saying) -> bool {
    !saying.is_verbatim()
        && !saying.is_withdrawn
        && store::chains::sayings_of(writer.db, writer.container, &[new.memory.id]).len() == 1
        && store::llm::chain_length(writer.db, writer.container, new.root) == Some(1)
}
