use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Result, Time, limits};

/// JSON kept as text, so that a user's numbers pass through with every digit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(String);

impl Json {
    /// `text` must be valid JSON.
    pub fn trusted(text: String) -> Self {
        Json(text)
    }

    pub fn of(value: &impl Serialize) -> Self {
        Json(serde_json::to_string(value).expect("our own types serialise"))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn is_null(&self) -> bool {
        self.0 == "null"
    }

    pub fn parse<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        serde_json::from_str(&self.0).map_err(|error| {
            // The position is in the server's rendering of the value, which the user never saw.
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            let cause: String = cause.chars().take(600).collect();
            Error::invalid(format!("invalid {what}: {cause}"), "Check its keys and their types against docs/sql.md.")
        })
    }

    /// Like `parse`, which would also fill a struct from an array.
    pub fn parse_object<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        self.require_object(what)?;
        self.parse(what)
    }

    pub fn require_object(&self, what: &str) -> Result<()> {
        if self.0.starts_with('{') {
            return Ok(());
        }
        Err(Error::invalid(
            format!("{what} must be a JSON object, not {}", Error::excerpt(&self.0)),
            "Write it as {\"key\": \"value\"}.",
        ))
    }

    /// Both objects' keys. Where they share one, `other` wins.
    #[must_use]
    pub fn merged(&self, other: &Json) -> Json {
        if self == other || *other == Json::default() {
            return self.clone();
        }
        let members = |json| serde_json::from_str::<BTreeMap<String, &RawValue>>(json).unwrap_or_default();
        let (mine, theirs) = (members(&self.0), members(&other.0));
        if theirs.iter().all(|(key, value)| mine.get(key).is_some_and(|mine| mine.get() == value.get())) {
            return self.clone();
        }
        Json::of(&mine.into_iter().chain(theirs).collect::<BTreeMap<_, _>>())
    }
}

/// The empty object.
impl Default for Json {
    fn default() -> Self {
        Json("{}".to_owned())
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|raw| Json(raw.get().to_owned()))
    }
}

impl Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

/// A time inside JSON, in any usual spelling. One without an offset is in `zone`.
pub fn time_from_json(what: &str, value: &serde_json::Value, zone: chrono_tz::Tz) -> Result<Time> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let time = memory_time::parse_timestamp(&text, zone, None).map_err(|cause| {
        Error::invalid(Error::excerpt(&format!("{what}: {cause}")), "Write it as 2026-03-11 or 2026-03-11T10:00:00Z.")
    })?;
    limits::time(what, Some(time))?;
    Ok(time)
}
