//! One statement of a pair.

use std::rc::Rc;

use memory_core::chain::{Saying, Summary};
use memory_core::{Kind, Role, Time};
use memory_language::{Claim, Setting};

#[derive(Clone)]
pub struct Side<'a> {
    pub content: &'a str,
    pub claim: Rc<Claim>,
    /// Known only while it is being written.
    pub setting: Option<&'a Setting>,
    pub speaker: Option<&'a str>,
    pub by_assistant: bool,
    pub kind: Kind,
    pub weight: i16,
    pub stands_alone: bool,
    pub marker: bool,
    pub said_at: Time,
    pub event_at: Option<Time>,
}

impl<'a> Side<'a> {
    pub(crate) fn of_saying(saying: &'a Saying, claim: Rc<Claim>) -> Self {
        let &Saying { kind, weight, stands_alone, marker, said_at, event_at, .. } = saying;
        let (content, speaker, by_assistant) =
            (&saying.content, saying.speaker.as_deref(), saying.role == Role::Assistant);
        let setting = saying.setting.as_deref();
        Side { content, claim, setting, speaker, by_assistant, kind, weight, stands_alone, marker, said_at, event_at }
    }

    pub(crate) fn of_memory(summary: &'a Summary, claim: Rc<Claim>) -> Self {
        let &Summary { kind, weight, stands_alone, marker, said_at, event_at, .. } = summary;
        let (content, speaker, by_assistant) =
            (&summary.content, summary.speaker.as_deref(), summary.role == Role::Assistant);
        Side {
            content,
            claim,
            setting: None,
            speaker,
            by_assistant,
            kind,
            weight,
            stands_alone,
            marker,
            said_at,
            event_at,
        }
    }

    /// An event that was over when it was told of. It stays true whatever follows, unless it was told wrongly.
    pub(crate) fn has_happened(&self) -> bool {
        self.kind == Kind::Episode && self.event_at.is_none_or(|at| at <= self.said_at)
    }
}
