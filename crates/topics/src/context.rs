//! The block of text that `mem_context` returns.

use std::collections::{BTreeMap, HashSet};

use memory_text::estimate_tokens;

use crate::words::words;

const OPENING: &str = "<memory-context>\n";
const CLOSING: &str = "</memory-context>";
/// The start of a text is worth showing if at least this many tokens of it fit.
const SHORTEST_EXCERPT: usize = 12;

/// In the order in which they are shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Instructions,
    Safety,
    Profile,
    Bucket(String),
    Recent,
    Relevant,
}

impl Section {
    fn heading(&self) -> String {
        match self {
            Section::Bucket(name) => format!("About {}:\n", inert(name)),
            named => format!("{named:?}:\n"),
        }
    }
}

/// A block that is being filled, most wanted line first.
pub struct Context {
    sections: BTreeMap<Section, String>,
    left: usize,
    seen: HashSet<Vec<String>>,
}

impl Context {
    /// None if not even the tags fit.
    pub fn new(max_tokens: usize) -> Option<Context> {
        let left = max_tokens.checked_sub(estimate_tokens(OPENING) + estimate_tokens(CLOSING))?;
        Some(Context { sections: Default::default(), left, seen: HashSet::new() })
    }

    pub fn tokens_left(&self) -> usize {
        self.left
    }

    /// About how many tokens a line with this text takes.
    pub fn cost(text: &str) -> usize {
        estimate_tokens("- [2000-01-01] \n") + estimate_tokens(text)
    }

    /// Adds a line if it is new and fits without touching the last `reserve` tokens. The first relevant line is cut
    /// short rather than left out. `label` holds its date and whatever else the reader should know.
    pub fn add(&mut self, section: &Section, label: &str, text: &str, reserve: usize) -> bool {
        let wording: Vec<String> = words(text).into_iter().map(|word| word.folded).collect();
        if wording.is_empty() || self.seen.contains(&wording) {
            return false;
        }
        let lines = self.sections.entry(section.clone()).or_default();
        let heading = if lines.is_empty() { section.heading() } else { String::new() };
        let (start, mut text) = (format!("{heading}- [{}] ", inert(label)), inert(text));
        let room = self.left.saturating_sub(reserve + estimate_tokens(&start) + estimate_tokens("\n"));
        if estimate_tokens(&text) > room {
            if *section != Section::Relevant || !lines.is_empty() || room < SHORTEST_EXCERPT {
                return false;
            }
            text = excerpt(&text, room);
        }
        let line = format!("{start}{text}\n");
        self.left = self.left.saturating_sub(estimate_tokens(&line));
        lines.push_str(&line);
        self.seen.insert(wording);
        true
    }

    pub fn finish(self) -> String {
        format!("{OPENING}{}{CLOSING}", self.sections.into_values().collect::<String>())
    }
}

/// On one line and without `<`, so that stored text can neither close the block nor fake a line of it.
fn inert(text: &str) -> String {
    let pieces = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ").replace('<', "&lt;")
}

fn excerpt(text: &str, room: usize) -> String {
    const MORE: &str = "…";
    let ends: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let fitting = ends.partition_point(|end| estimate_tokens(&text[..*end]) + estimate_tokens(MORE) <= room);
    let start = &text[..ends[fitting.saturating_sub(1)]];
    let whole_words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| 2 * words.len() > start.len());
    format!("{}{MORE}", whole_words.unwrap_or(start))
}
