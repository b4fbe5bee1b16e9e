//! Data that has no text of its own, as lines that each read alone.

use serde_json::Value;

use crate::Problem;

/// Twice what the extension takes as one document. Repeating a long heading or key could make far more.
const MOST_BYTES: usize = 20 << 20;

#[derive(Default)]
pub struct Outline(pub String);

fn labelled(label: &str, text: &str) -> String {
    if label.is_empty() { text.to_owned() } else { format!("{label}: {text}") }
}

/// "name: Ada; city: Leeds"
pub fn pairs<'a>(pairs: impl Iterator<Item = (&'a str, String)>) -> String {
    pairs
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| labelled(name, &value))
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

impl Outline {
    pub fn add_line(&mut self, line: &str) -> Result<(), Problem> {
        if self.0.len() + line.len() > MOST_BYTES {
            return Err(Problem::new("it holds too much text; split it into smaller files"));
        }
        self.0.extend([line, "\n"].into_iter().filter(|_| !line.is_empty()));
        Ok(())
    }

    /// One line for each object, after the keys that lead to it.
    pub fn add_json(&mut self, value: &Value, path: &str) -> Result<(), Problem> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.add_json(item, path)),
            Value::Object(fields) => {
                let flat = pairs(fields.iter().filter_map(|(key, value)| Some((key.as_str(), scalar(value)?))));
                self.add_line(&if flat.is_empty() { flat } else { labelled(path, &flat) })?;
                let mut nested = fields.iter().filter(|(_, value)| value.is_array() || value.is_object());
                nested.try_for_each(|(key, value)| self.add_json(value, format!("{path} {key}").trim()))
            }
            _ => scalar(value).map_or(Ok(()), |text| self.add_line(&labelled(path, &text))),
        }
    }
}
