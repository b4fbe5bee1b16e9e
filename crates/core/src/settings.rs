//! What `mem_configure` can set. A narrower pattern overrides a wider one, key by key.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use memory_time::Anchor;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Json, Result, Task, Time, limits};

/// In the place of an endpoint's name, stands for none.
pub const BUILT_IN: &str = "builtin";

/// Declares each setting once: its name, type, default and, in the doc comment, its meaning for users.
macro_rules! settings {
    ($($(#[doc = $line:literal])+ $name:ident: $type:ty = $default:expr),* $(,)?) => {
        #[derive(Clone, Debug, Deserialize, Serialize)]
        #[serde(default)]
        pub struct Settings {
            $($(#[doc = $line])+ pub $name: $type,)*
            /// No setting, but read with them, which saves every search a query: whether the database has ever
            /// embedded through an endpoint.
            #[serde(skip_serializing)]
            pub has_remote_models: bool,
        }

        impl Default for Settings {
            fn default() -> Self {
                Settings { $($name: $default,)* has_remote_models: false }
            }
        }

        impl Settings {
            /// Each setting's name, default and meaning.
            pub fn known() -> Vec<(&'static str, Json, &'static str)> {
                let defaults = Settings::default();
                vec![$((stringify!($name), Json::of(&defaults.$name), concat!($($line),+).trim_start())),*]
            }
        }
    };
}

settings! {
    /// The IANA time zone in which words like "tomorrow" are resolved.
    time_zone: Zone = Zone(Tz::UTC),
    /// Whether 01/02/2026 in a text is the first of February.
    day_first: bool = false,
    /// Source labels, the most trusted first. In a conflict the higher one wins; unlisted sources come last.
    source_priority: Vec<String> = Vec::new(),
    /// More attributes or verbs that hold one value at a time, such as "plan" or "reports to".
    single_valued: Vec<String> = Vec::new(),
    /// Extra sections for mem_profile, each a name and a description of what belongs in it.
    buckets: BTreeMap<String, String> = BTreeMap::new(),
    /// A name for people to read, which memory-server shows in lists of containers.
    display_name: Option<String> = None,
    /// Whether memory.recalls keeps what each read returned.
    log_recalls: bool = false,
    /// The endpoint that takes over the steps that an LLM can do, or "builtin".
    llm: Option<String> = None,
    /// Another endpoint, or "builtin", by task: extract, judge, infer, merge, summarise, pick, rewrite or answer.
    llm_tasks: BTreeMap<Task, String> = BTreeMap::new(),
    /// What an LLM should keep and what it should skip when it extracts facts.
    filter_prompt: Option<String> = None,
    /// What the container is about, for an LLM that extracts facts from a document with no context of its own.
    context: Option<String> = None,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone(pub Tz);

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        Tz::from_str_insensitive(&name).map(Zone).map_err(|_| format!("\"{name}\" is not an IANA time zone"))
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> String {
        zone.0.name().to_owned()
    }
}

const MOST_BUCKETS: usize = 50;
const MOST_BYTES: usize = 256 * 1024;

impl Settings {
    /// Combines stored objects, from the widest pattern to the narrowest.
    pub fn layered<'a>(layers: impl IntoIterator<Item = &'a Json>) -> Result<Settings> {
        let mut layers = layers.into_iter();
        match layers.next() {
            Some(widest) => layers.fold(widest.clone(), |all, layer| all.merged(layer)).parse("settings"),
            None => Ok(Settings::default()),
        }
    }

    /// What to store for one pattern after `changes`, in which a null takes a key away.
    pub fn changed(stored: &Json, changes: &Json) -> Result<Json> {
        limits::at_most("settings", changes.text().len(), MOST_BYTES, "bytes")?;
        let known = Settings::known();
        let mut layer: Map<String, Value> = stored.parse("settings")?;
        for (name, value) in changes.parse_object::<Map<String, Value>>("settings")? {
            let Some((_, _, meaning)) = known.iter().find(|(known, ..)| *known == name) else {
                let message = format!("unknown setting \"{}\"", Error::excerpt(&name));
                return Err(Error::invalid(message, "The view memory.settings lists them all."));
            };
            if value.is_null() {
                layer.remove(&name);
                continue;
            }
            Json::of(&BTreeMap::from([(&name, &value)]))
                .parse::<Settings>(&format!("setting {name}"))
                .map_err(|error| Error { hint: (*meaning).to_owned(), ..error })?
                .check()?;
            layer.insert(name, value);
        }
        Ok(Json::of(&layer))
    }

    /// What the types alone cannot say.
    fn check(&self) -> Result<()> {
        self.source_priority.iter().try_for_each(|source| limits::name("a source in source_priority", source))?;
        self.single_valued.iter().try_for_each(|attribute| limits::name("an attribute in single_valued", attribute))?;
        limits::note("filter_prompt", self.filter_prompt.as_deref())?;
        limits::note("context", self.context.as_deref())?;
        limits::at_most("buckets", self.buckets.len(), MOST_BUCKETS, "entries")?;
        for name in self.buckets.keys() {
            limits::name("a bucket's name", name)?;
            if name == "static" || name == "dynamic" {
                return Err(Error::invalid(
                    format!("\"{name}\" is a built-in section"),
                    "Give the bucket another name.",
                ));
            }
        }
        Ok(())
    }

    pub fn endpoint_for(&self, task: Task) -> Option<&str> {
        self.llm_tasks.get(&task).or(self.llm.as_ref()).map(String::as_str).filter(|name| *name != BUILT_IN)
    }

    pub fn anchor(&self, at: Time) -> Anchor {
        Anchor { at, zone: self.time_zone.0, day_first: self.day_first }
    }
}
