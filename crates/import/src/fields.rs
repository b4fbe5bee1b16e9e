//! Finding a field under any of its usual names, and reading its value.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use crate::{Need, Options, Problem};

/// Each field with all its names, the best first.
static NAMES: LazyLock<Vec<(&str, Vec<String>)>> = LazyLock::new(|| {
    let names = |(field, others): (&'static str, &str)| {
        (field, [field].into_iter().chain(others.split(',')).map(plain).filter(|name| !name.is_empty()).collect())
    };
    memory_text::list::rows(include_str!("fields.txt"), ':').map(names).collect()
});

fn plain(name: &str) -> String {
    memory_text::fold(name).replace(|c: char| !c.is_alphanumeric(), "")
}

/// Our field that a heading or key stands for.
pub fn field_of(name: &str) -> Option<&'static str> {
    let name = plain(name);
    NAMES.iter().find(|(_, names)| names.contains(&name)).map(|(field, _)| *field)
}

/// A JSON object or a table's row.
pub struct Fields(pub Map<String, Value>);

impl Fields {
    fn key(&self, field: &str) -> Option<String> {
        let (_, names) = NAMES.iter().find(|(known, _)| *known == field)?;
        let filled = || self.0.iter().filter(|(_, value)| !value.is_null()).map(|(key, _)| key);
        let keys = || names.iter().filter_map(|name| filled().find(|key| plain(key) == *name));
        keys().find(|key| self.0[*key] != "").or_else(|| keys().next()).cloned()
    }

    pub fn get(&self, field: &str) -> Option<&Value> {
        self.0.get(&self.key(field)?)
    }

    pub fn take(&mut self, field: &str) -> Option<Value> {
        self.0.remove(&self.key(field)?)
    }

    /// A number serves as text too.
    pub fn take_text(&mut self, field: &str) -> Result<Option<String>, Problem> {
        match self.take(field) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.trim().is_empty())),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(_) => Err(Problem::new(format!("{field} is not text"))),
        }
    }

    pub fn take_time(&mut self, options: Options) -> Result<Option<String>, Problem> {
        // Tables often have the date and the time of day in two columns.
        let clock = self.0.iter().find(|(key, _)| plain(key) == "time").map(|(key, _)| key.clone());
        let has_date = self.0.keys().any(|key| plain(key) == "date");
        let clock = clock.filter(|_| has_date).and_then(|key| self.0.remove(&key));
        let Some(mut text) = self.take_text("said_at")? else { return Ok(None) };
        if let Some(Value::String(clock)) = clock {
            text = format!("{text} {clock}");
        }
        time(&text, options).map(Some)
    }

    /// Whatever has not been taken, under what the file itself calls metadata.
    pub fn into_metadata(mut self) -> Result<Value, Problem> {
        let given = match self.take("metadata") {
            Some(Value::String(text)) => serde_json::from_str(&text).unwrap_or(Value::Null),
            given => given.unwrap_or_else(|| Map::new().into()),
        };
        let Value::Object(given) = given else { return Err(Problem::new("metadata is not a JSON object")) };
        self.0.retain(|_, value| !value.is_null());
        self.0.extend(given);
        Ok(self.0.into())
    }
}

/// In RFC 3339, with the offset that it was written in.
pub fn time(text: &str, options: Options) -> Result<String, Problem> {
    let time = memory_time::parse_timestamp(text, options.zone, options.day_first).map_err(|cause| {
        let needs = matches!(cause, memory_time::TimestampError::Ambiguous(_)).then_some(Need::DayOrder);
        Problem { needs, ..Problem::new(cause.to_string()) }
    })?;
    Ok(time.with_timezone(&memory_input::messages::zone_of(text).unwrap_or(options.zone)).to_rfc3339())
}
