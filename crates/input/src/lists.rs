//! The sections of `data/words.txt`.

use std::collections::HashSet;
use std::sync::LazyLock;

use memory_text::{fold, list};

pub(crate) struct List(LazyLock<HashSet<&'static str>>);

impl List {
    /// Case and accents do not matter, and a space stands for the list's `_`.
    pub fn has(&self, words: &str) -> bool {
        words.len() <= 60 && self.0.contains(fold(words).replace([' ', '-'], "_").as_str())
    }
}

macro_rules! lists {
    ($($name:ident = $heading:literal),* $(,)?) => {
        $(pub(crate) static $name: List = List(LazyLock::new(|| list::set(include_str!("../data/words.txt"), $heading)));)*
    };
}

lists!(
    BLOCK_TAGS = "block tags",
    FIELDS = "fields",
    HARNESS_TAGS = "harness tags",
    INLINE_TAGS = "inline tags",
    MAIL_HEADERS = "mail headers",
    NAME_OPENINGS = "name openings",
    PASTED_TAGS = "pasted tags",
    PERSONAL = "personal",
    PLAIN_HEADINGS = "plain headings",
    RECALL_TAGS = "recall tags",
    SIGN_OFFS = "sign-offs",
    UNFINISHED = "unfinished",
);
