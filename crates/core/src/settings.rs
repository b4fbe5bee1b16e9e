//! What `mem_configure` can set. A narrower pattern overrides a wider one, key by key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use chrono::TimeDelta;
use chrono_tz::Tz;
use memory_time::Anchor;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{AutoEvolve, Error, Json, Result, Task, Time, limits};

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
    /// Whether credentials, passwords, payment cards and <private> blocks become [redacted] before anything is stored.
    redact_secrets: bool = true,
    /// Source labels, the most trusted first. In a conflict the higher one wins; unlisted sources come last.
    source_priority: Vec<String> = Vec::new(),
    /// More attributes or verbs that hold one value at a time, such as "plan" or "reports to".
    single_valued: Vec<String> = Vec::new(),
    /// Extra sections for mem_profile, each a name and a description of what belongs in it.
    buckets: BTreeMap<String, String> = BTreeMap::new(),
    /// A name for people to read, which memory-server shows in lists of containers.
    display_name: Option<String> = None,
    /// Who the container's user is: the name that "I" stands for where no speaker is given.
    user_name: Option<String> = None,
    /// The days after which the worker erases what was said in documents. Without it they are kept.
    erase_after_days: Option<f64> = None,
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
    /// A write with more bytes of text than this is embedded and read by the background worker, if one runs.
    background_bytes: usize = 65_536,
    /// For how many days events, recalls and finished jobs are kept.
    retention_days: f64 = 90.0,
    /// When maintenance passes over a container: "delayed" after its last write, "immediate" within each write, or "off".
    auto_evolve: AutoEvolve = AutoEvolve::Delayed,
    /// For how many seconds a container must be quiet before its delayed pass.
    evolve_delay_seconds: f64 = 300.0,
    /// The hours between passes over a container that nobody writes to.
    evolve_interval_hours: f64 = 24.0,
    /// Whether unused memories and edges lose strength.
    decay_enabled: bool = true,
    /// The days in which an unused memory of medium importance loses half of its strength.
    decay_half_life_days: f64 = 30.0,
    /// The strength, from 0 to 1, under which trivial episodes and memories of low importance are forgotten.
    decay_forget_below: f64 = 0.1,
    /// How alike, from 0 to 1, two memories must be to merge. At 1 none do.
    consolidation_threshold: f64 = 0.85,
    /// Whether maintenance infers new memories from repeated evidence.
    infer: bool = true,
    /// How much "recency", "use", "pagerank" and the caller's "level" each count towards importance_score.
    importance_weights: Weights = Weights::default(),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub recency: f64,
    pub r#use: f64,
    pub pagerank: f64,
    pub level: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Weights { recency: 0.3, r#use: 0.3, pagerank: 0.2, level: 0.2 }
    }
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
        self.check_ranges()?;
        self.source_priority.iter().try_for_each(|source| limits::name("a source in source_priority", source))?;
        self.single_valued.iter().try_for_each(|attribute| limits::name("an attribute in single_valued", attribute))?;
        if let Some(name) = &self.user_name {
            limits::name("user_name", name).and_then(|()| limits::not_blank("user_name", name))?;
        }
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

    fn check_ranges(&self) -> Result<()> {
        let Weights { recency, r#use, pagerank, level } = self.importance_weights;
        let ranges = [
            ("retention_days", self.retention_days, 0.001, 36_500.0),
            ("erase_after_days", self.erase_after_days.unwrap_or(1.0), 0.001, 36_500.0),
            ("evolve_delay_seconds", self.evolve_delay_seconds, 0.0, 86_400.0),
            ("evolve_interval_hours", self.evolve_interval_hours, 0.001, 8_760.0),
            ("decay_half_life_days", self.decay_half_life_days, 0.000_001, 365_000.0),
            ("decay_forget_below", self.decay_forget_below, 0.0, 1.0),
            ("consolidation_threshold", self.consolidation_threshold, 0.0, 1.0),
            ("the least of importance_weights", recency.min(r#use).min(pagerank).min(level), 0.0, 100.0),
            ("the sum of importance_weights", recency + r#use + pagerank + level, 0.001, 100.0),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => {
                Err(Error::invalid(format!("{name} is {value}"), format!("Give a number from {least} to {most}.")))
            }
            None => Ok(()),
        }
    }

    pub fn endpoint_for(&self, task: Task) -> Option<&str> {
        self.llm_tasks.get(&task).or(self.llm.as_ref()).map(String::as_str).filter(|name| *name != BUILT_IN)
    }

    /// Who speaks as the user. Nobody in particular, "User" and `user_name` are one person.
    pub fn speaker<'a>(&'a self, given: Option<&'a str>) -> Option<&'a str> {
        let Some(user) = self.user_name.as_deref().map(str::trim) else { return given };
        let given = memory_language::speaker_name(given);
        let is_user =
            given.eq_ignore_ascii_case("user") || memory_text::fold_case(given) == memory_text::fold_case(user);
        Some(if is_user { user } else { given })
    }

    /// How long what is said in a document is kept, if not for good.
    pub fn lifetime(&self) -> Option<TimeDelta> {
        self.erase_after_days.map(|days| TimeDelta::milliseconds((days * 86_400_000.0) as i64))
    }

    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.redact_secrets { memory_secrets::redact(text) } else { text.into() }
    }

    pub fn json_without_secrets(&self, json: &Json) -> Json {
        if self.redact_secrets { Json::trusted(memory_secrets::redact_json(json.text()).into()) } else { json.clone() }
    }

    pub fn anchor(&self, at: Time) -> Anchor {
        Anchor { at, zone: self.time_zone.0, day_first: self.day_first }
    }
}
