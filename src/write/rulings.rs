//! An LLM's verdicts on a new memory. They are stored with its saying, so that a replay never needs the network.

use memory_core::chain::{Memory, Saying};
use memory_core::{Origin, Result, Task};
use uuid::Uuid;

use super::Writer;
use super::chains::MOST_EXTENDED;
use crate::queries::{chains, llm as sql};
use crate::stored::{self, StoredMemory};

/// The memories as they were shown.
pub struct Ruling<'a> {
    pub contradicts: Vec<&'a Memory>,
    pub repeats: Vec<&'a Memory>,
    pub extends: Vec<&'a Memory>,
}

impl Writer<'_> {
    /// A key or a patch settles a saying's place, and one that has been ruled on needs no second opinion.
    pub(super) fn wants_ruling(&self, saying: &Saying) -> bool {
        self.settings().endpoint_for(Task::Judge).is_some()
            && matches!(saying.origin, Origin::Extracted | Origin::Llm | Origin::Added)
            && saying.key.is_none()
            && saying.repeats.is_empty()
    }

    /// Verdicts about a memory that has been patched or erased since it was shown are dropped.
    pub fn rule(&mut self, shown: &Memory, ruling: &Ruling) -> Result<()> {
        let (db, container) = (self.db, self.container);
        let as_shown =
            |then: &Memory| self.memory(then.id).filter(|now| now.memory.summary.content == then.summary.content);
        let Some(new) = as_shown(shown).filter(|new| new.memory.forgotten == shown.forgotten) else { return Ok(()) };
        let Some(saying) = db.first(&sql::SAYING, &[&container, &shown.born], stored::saying) else { return Ok(()) };
        // A merged memory is judged through its originals, and an inference, which has none, not at all.
        let stated = |now: StoredMemory| match now.derivation {
            None => vec![now.memory.id],
            Some(_) => self.originals(&[now.memory.id]),
        };
        let current = |memories: &[&Memory]| -> Vec<Uuid> {
            let standing = memories.iter().filter_map(|then| as_shown(then)).filter(|now| now.memory.retired.is_none());
            standing.flat_map(stated).collect()
        };
        let (contradicts, repeats) = (current(&ruling.contradicts), current(&ruling.repeats));
        let extends = current(&ruling.extends);

        if let Some(twin) = repeats.first().filter(|_| self.can_dissolve(&new, &saying)) {
            self.dissolve(&saying, new)?;
            self.say(Saying { memory: None, repeats: vec![*twin], contradicts, ..saying })?;
            return Ok(());
        }
        for base in extends.iter().take(MOST_EXTENDED) {
            db.run(&chains::LINK, &[&container, &shown.id, base, &"extends"]);
        }
        if !contradicts.is_empty() {
            db.run(&sql::STORE_CONTRADICTIONS, &[&container, &saying.seq, &contradicts]);
            self.replay(&[&[shown.id], &contradicts[..]].concat(), saying.moment())?;
        }
        Ok(())
    }

    /// Whether a memory can become one more source of another: nothing else rests on it, and no caller chose its words.
    fn can_dissolve(&self, new: &StoredMemory, saying: &Saying) -> bool {
        !saying.is_verbatim()
            && !saying.is_withdrawn
            && self.db.all(&chains::SAYINGS_OF, &[&self.container, &vec![new.memory.id]], |_| ()).len() == 1
            && self.db.value::<i64>(&sql::CHAIN_LENGTH, &[&self.container, &new.root]) == Some(1)
    }
}
