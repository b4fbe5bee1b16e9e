//! The steps that a model can take over. Each shows stored text under small local numbers, and accepts only those
//! numbers back, so a reply can touch nothing that it was not shown.

pub mod answer;
pub mod extract;
mod grounding;
pub mod infer;
pub mod judge;
pub mod merge;
pub mod pick;
pub mod rewrite;
pub mod summarise;

use serde::Serialize;

use crate::prompt::clipped;
use crate::{Failure, Prompt};

/// Longer than any passage.
const ITEM_TOKENS: usize = 700;
/// The JSON around one item.
const FRAME_TOKENS: usize = 32;

/// A memory, passage or name to show.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// The day on which it was said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub said: Option<String>,
    pub text: String,
}

impl Item {
    pub fn new(text: &str, said: Option<String>) -> Item {
        Item { said, text: clipped(text, ITEM_TOKENS).to_owned() }
    }
}

#[derive(Serialize)]
struct Numbered<'a, T> {
    id: usize,
    #[serde(flatten)]
    item: &'a T,
}

fn numbered<T>(items: &[T]) -> Vec<Numbered<'_, T>> {
    (1..).zip(items).map(|(id, item)| Numbered { id, item }).collect()
}

/// As many of the first items as can be added to `empty` within `room` tokens, and at least one.
fn fitting<'a>(items: &'a [Item], empty: &Prompt, room: usize) -> &'a [Item] {
    let mut used = empty.tokens();
    let fits = |item: &&Item| {
        used += FRAME_TOKENS + memory_text::estimate_tokens(&serde_json::Value::from(item.text.as_str()).to_string());
        used <= room
    };
    &items[..items.iter().take_while(fits).count().max(1).min(items.len())]
}

/// A prompt that lists items, and how many of them it had room for.
#[derive(Clone, Debug)]
pub struct Listing {
    pub prompt: Prompt,
    pub shown: usize,
}

impl Listing {
    fn new(items: &[Item], room: usize, write: impl Fn(Vec<Numbered<Item>>) -> Prompt) -> Listing {
        let shown = fitting(items, &write(Vec::new()), room);
        Listing { prompt: write(numbered(shown)), shown: shown.len() }
    }

    /// Turns the numbers in a reply into distinct positions among the items.
    fn positions(&self, ids: &[i64]) -> Result<Vec<usize>, Failure> {
        let mut positions = Vec::new();
        for id in ids {
            let position = usize::try_from(*id).ok().filter(|id| (1..=self.shown).contains(id));
            let position =
                position.ok_or_else(|| Failure::bad_reply("the reply names an item that it was not shown"))? - 1;
            if !positions.contains(&position) {
                positions.push(position);
            }
        }
        Ok(positions)
    }
}

/// A model's sentence, fit to store.
fn tidy(text: &str, most_characters: usize) -> Option<String> {
    let text = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    (memory_text::has_words(&text) && text.chars().count() <= most_characters).then_some(text)
}
