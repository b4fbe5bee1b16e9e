//! What a read may see of a chunk: the one place where stale and forgotten words are masked.

use std::collections::HashMap;
use std::ops::Range;

use memory_core::document::ERASED;
use memory_core::visibility::{Cut, Lens, MASK, Standing, State};
use uuid::Uuid;

use super::visible::believed;
use crate::pg::{self, Db};
use crate::store::{self, Chunk, SaidMemory};

/// What the sayings in one chunk mean for it.
#[derive(Default)]
pub struct Said {
    stale: Vec<Range<usize>>,
    /// The ordinals and the ids of the memories that may be shown.
    pub facts: Vec<u32>,
    pub memories: Vec<Uuid>,
    /// The greatest among them.
    pub weight: Option<i16>,
    pub has_forgotten: bool,
}

impl Said {
    /// By chunk. `is_overruled` says whether another container's memory hides this one.
    pub fn load(
        db: &Db,
        container: &str,
        lens: &Lens,
        as_written: bool,
        chunks: &[u32],
        mut is_overruled: impl FnMut(Uuid) -> bool,
    ) -> HashMap<u32, Said> {
        let mut said: HashMap<u32, Said> = HashMap::new();
        for row in store::search::said_in(db, container, chunks) {
            let (Some(span), Some((id, ord, state))) = (row.span.clone(), meant(db, container, lens, &row)) else {
                continue;
            };
            let said = said.entry(span.chunk).or_default();
            if lens.masks(&state, as_written) || (!as_written && is_overruled(id)) {
                said.stale.push(span.bytes);
            } else if lens.shows(&state) {
                said.facts.push(ord);
                said.memories.push(id);
                said.weight = said.weight.max(Some(row.weight));
                said.has_forgotten |= lens.standing(&state) != Standing::Current;
            }
        }
        said
    }

    /// The chunk's text without its stale sayings and what a caller forgot. `None` if no word is left.
    pub fn mask(&self, chunk: &Chunk, lens: &Lens) -> Option<Cut> {
        let cut = self.cut(chunk, lens);
        let is_cut = !cut.removed.is_empty() || cut.text.contains(ERASED);
        (!is_cut || cut.text.split(ERASED).flat_map(str::chars).any(char::is_alphanumeric)).then_some(cut)
    }

    fn cut(&self, chunk: &Chunk, lens: &Lens) -> Cut {
        let forgotten = chunk.forgotten.iter().filter(|span| lens.hides(span)).map(|span| span.start..span.end);
        Cut::new(&chunk.content, self.stale.iter().cloned().chain(forgotten), MASK)
    }
}

/// A chunk or a whole document as it was written, but for what a caller forgot.
pub fn text_as_written(db: &Db, container: &str, id: Uuid) -> Option<String> {
    let (chunks, messages) = match store::documents::chunk(db, container, id) {
        Some(chunk) => (vec![chunk], None),
        None => {
            store::documents::by_id(db, container, id)?;
            (store::documents::chunks(db, container, id), Some(store::documents::frames(db, container, id)))
        }
    };
    let (lens, ords) = (Lens::now(pg::now()), chunks.iter().map(|chunk| chunk.ord).collect::<Vec<_>>());
    let mut said = Said::load(db, container, &lens, true, &ords, |_| false);
    let mut masked = |chunk: &Chunk| said.remove(&chunk.ord).unwrap_or_default().cut(chunk, &lens).text;
    let Some(messages) = messages else { return Some(masked(&chunks[0])) };
    let (mut text, mut chunks) = (String::new(), chunks.iter().peekable());
    for (turn, opening, closing) in messages {
        text += &opening;
        text.extend(std::iter::from_fn(|| chunks.next_if(|chunk| chunk.turn == turn)).map(&mut masked));
        text += &closing;
    }
    Some(text)
}

/// The id, ordinal and state of the memory that a saying stands for. The words of a merged original, or of a version
/// that was only relabelled, are as true as their successor.
fn meant(db: &Db, container: &str, lens: &Lens, row: &SaidMemory) -> Option<(Uuid, u32, State)> {
    let (id, state) = (row.belief.id, believed(db, container, lens, &row.belief)?);
    let successor = (lens.standing(&state) == Standing::Superseded).then(|| {
        let merged = row.merged_into;
        let relabelled: Option<Uuid> = store::search::same_words_successor(db, container, merged.unwrap_or(id));
        let successor = relabelled.filter(|_| state.forget_cause.is_none()).or(merged)?;
        let belief = store::chains::memory(db, container, successor)?.belief();
        Some((successor, belief.ord, believed(db, container, lens, &belief).unwrap_or(state)))
    });
    Some(successor.flatten().unwrap_or((id, row.belief.ord, state)))
}
