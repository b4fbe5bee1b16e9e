//! The options that choose and size the sections of a context block.

use std::collections::BTreeMap;

use memory_core::{Error, Result, limits};
use memory_topics::context::Section;
use serde::Deserialize;

/// Each section's name, and the most lines that it has by default.
const SECTIONS: [(&str, Section, usize); 5] = [
    ("instructions", Section::Instructions, 50),
    ("safety", Section::Safety, 50),
    ("profile", Section::Profile, 50),
    ("relevant", Section::Relevant, limits::RESULTS as usize),
    ("recent", Section::Recent, 5),
];
const BUCKET_LINES: usize = 10;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of names, or an object that gives each name a number of lines")]
pub enum Choice {
    Only(Vec<String>),
    Sized(BTreeMap<String, u16>),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    Source,
    Id,
}

pub struct Layout {
    sections: BTreeMap<Section, usize>,
    pub buckets: BTreeMap<String, usize>,
    details: Vec<Detail>,
    pub has_own_min_score: bool,
}

impl Choice {
    /// Each name, with its number of lines if one is given.
    pub fn entries(self) -> BTreeMap<String, Option<usize>> {
        match self {
            Choice::Only(names) => names.into_iter().map(|name| (name, None)).collect(),
            Choice::Sized(sizes) => sizes.into_iter().map(|(name, lines)| (name, Some(lines.into()))).collect(),
        }
    }
}

impl Layout {
    pub fn new(
        sections: Option<Choice>,
        buckets: Option<Choice>,
        details: Vec<Detail>,
        has_own_min_score: bool,
    ) -> Result<Layout> {
        let is_whole_list = matches!(sections, Some(Choice::Only(_)));
        let mut chosen = sections.map(Choice::entries).unwrap_or_default();
        let sections = SECTIONS.map(|(name, section, usual)| match chosen.remove(name) {
            None if is_whole_list => (section, 0),
            lines => (section, lines.flatten().unwrap_or(usual)),
        });
        if let Some(unknown) = chosen.keys().next() {
            let hint = format!("The sections are {}.", SECTIONS.map(|(name, ..)| name).join(", "));
            return Err(Error::invalid(format!("invalid options: unknown section `{unknown}`"), hint));
        }
        let buckets = buckets.map(Choice::entries).unwrap_or_default();
        let buckets = buckets.into_iter().map(|(name, lines)| (name, lines.unwrap_or(BUCKET_LINES))).collect();
        Ok(Layout { sections: sections.into(), buckets, details, has_own_min_score })
    }

    pub fn lines(&self, section: &Section) -> usize {
        self.sections[section]
    }

    pub fn shows(&self, detail: Detail) -> bool {
        self.details.contains(&detail)
    }
}
