//! Closed sets of words, as callers write them and as they are stored.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $what:literal, { $($(#[$note:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type { $($(#[$note])* $variant),* }

        impl $type {
            pub fn name(self) -> &'static str {
                match self { $($type::$variant => $name),* }
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self, Error> {
                $(if word.eq_ignore_ascii_case($name) { return Ok($type::$variant); })*
                Err(Error::invalid(
                    format!("unknown {} \"{}\"", $what, Error::excerpt(word)),
                    format!("Use one of: {}.", [$($name),*].join(", ")),
                ))
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = String::deserialize(deserializer)?;
                word.parse().map_err(|_| serde::de::Error::unknown_variant(&word, &[$($name),*]))
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}

named!(
    /// Each level includes those before it.
    Access, "access level", { Read = "read", Write = "write", Admin = "admin" }
);

named!(Importance, "importance", {
    Low = "low",
    Medium = "medium",
    High = "high",
    VeryHigh = "very_high",
    Critical = "critical",
});

named!(Kind, "kind", { Fact = "fact", Preference = "preference", Episode = "episode", Instruction = "instruction" });

named!(Mode, "mode", { Hybrid = "hybrid", Memories = "memories", Documents = "documents" });

named!(OnConflict, "conflict action", { Append = "append", Replace = "replace" });

named!(Role, "role", {
    User = "user",
    Assistant = "assistant",
    System = "system",
    Developer = "developer",
    Tool = "tool",
    Function = "function",
});

named!(
    /// How a saying came to be.
    Origin, "origin", { Extracted = "extracted", Llm = "llm", Added = "added", Patched = "patched", Merged = "merged", Inferred = "inferred" }
);

named!(
    /// A step that an LLM endpoint can take over.
    Task, "task", {
    Extract = "extract",
    Judge = "judge",
    Infer = "infer",
    Merge = "merge",
    Summarise = "summarise",
    Pick = "pick",
    Rewrite = "rewrite",
    Answer = "answer",
});

named!(
    /// How a newer statement bears on an older one.
    Relation, "relation", { Same = "same", Updates = "updates", Extends = "extends", Unrelated = "unrelated" }
);

named!(AutoEvolve, "auto_evolve mode", { Delayed = "delayed", Immediate = "immediate", Off = "off" });

named!(ForgetCause, "cause", {
    Caller = "caller",
    /// All the text that said it was replaced.
    Replaced = "replaced",
    /// Only a note that maintenance saw it: reads go by `forget_after`.
    Expired = "expired",
    Decayed = "decayed",
});

impl From<memory_language::Kind> for Kind {
    fn from(kind: memory_language::Kind) -> Self {
        match kind {
            memory_language::Kind::Fact => Kind::Fact,
            memory_language::Kind::Preference => Kind::Preference,
            memory_language::Kind::Episode => Kind::Episode,
            memory_language::Kind::Instruction => Kind::Instruction,
        }
    }
}

impl From<Role> for memory_language::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::User => memory_language::Role::User,
            Role::Assistant => memory_language::Role::Assistant,
            _ => memory_language::Role::Other,
        }
    }
}
