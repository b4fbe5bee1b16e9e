//! An LLM's verdicts on a new memory. They are stored with its saying, so that a replay never needs the network.

use memory_core::Result;
use memory_core::chain::{Memory, Saying};
use uuid::Uuid;

use crate::store::{self, StoredMemory};
use crate::write::{self, MOST_EXTENDED, Writer};

/// The memories as they were shown.
pub struct Ruling<'a> {
    pub contradicts: Vec<&'a Memory>,
    pub repeats: Vec<&'a Memory>,
    pub extends: Vec<&'a Memory>,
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

    if let Some(twin) = repeats.first().filter(|_| can_dissolve(writer, &new, &saying)) {
        write::dissolve(writer, &saying, new)?;
        write::say(writer, Saying { memory: None, repeats: vec![*twin], contradicts, ..saying })?;
        return Ok(());
    }
    for base in extends.iter().take(MOST_EXTENDED) {
        store::chains::link(db, container, shown.id, *base, "extends");
    }
    if !contradicts.is_empty() {
        store::llm::store_contradictions(db, container, saying.seq, &contradicts);
        write::replay(writer, &[&[shown.id], &contradicts[..]].concat(), saying.moment())?;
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
