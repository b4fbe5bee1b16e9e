//! One statement of a pair.

use std::rc::Rc;

use memory_core::chain::{Saying, Summary};
use memory_core::{Kind, Role, Settings, Time};
use memory_language::{Claim, Setting, speaker_name};

#[derive(Clone)]
pub struct Side<'a> {
    pub content: &'a str,
    pub claim: Rc<Claim>,
    /// Known only while it is being written.
    pub setting: Option<&'a Setting>,
    speaker: Option<Rc<str>>,
    pub by_assistant: bool,
    pub kind: Kind,
    pub weight: i16,
    pub stands_alone: bool,
    pub marker: bool,
    pub said_at: Time,
    pub event_at: Option<Time>,
}

impl<'a> Side<'a> {
    pub(crate) fn of_saying(saying: &'a Saying, claim: Rc<Claim>, settings: &Settings) -> Self {
        let &Saying { kind, weight, stands_alone, marker, said_at, event_at, .. } = saying;
        let (content, speaker, by_assistant) = (
            &saying.content,
            settings.speaker(saying.speaker.as_deref()).map(Rc::from),
            saying.role == Role::Assistant,
        );
        // The model would not know that a name in the text is the "User" of the other side.
        let names_user =
            |setting: &Setting| settings.user_name.as_ref().is_some_and(|name| setting.text.contains(name));
        let setting = saying.setting.as_deref().filter(|setting| !names_user(setting));
        Side { content, claim, setting, speaker, by_assistant, kind, weight, stands_alone, marker, said_at, event_at }
    }

    pub(crate) fn of_memory(summary: &'a Summary, claim: Rc<Claim>, settings: &Settings) -> Self {
        let &Summary { kind, weight, stands_alone, marker, said_at, event_at, .. } = summary;
        let (content, speaker, by_assistant) = (
            &summary.content,
            settings.speaker(summary.speaker.as_deref()).map(Rc::from),
            summary.role == Role::Assistant,
        );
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

    pub fn speaker(&self) -> &str {
        speaker_name(self.speaker.as_deref())
    }

    /// An event that was over when it was told of. It stays true whatever follows, unless it was told wrongly.
    pub(crate) fn has_happened(&self) -> bool {
        self.kind == Kind::Episode && self.event_at.is_none_or(|at| at <= self.said_at)
    }
}
