//! JSON and JSON Lines.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use crate::collect::{Collector, NO_TEXT};
use crate::outline::Outline;
use crate::{Contents, Problem};

/// Keys whose value is the list that matters, with nodes before the edges that name them.
const WRAPPERS: [&str; 8] = ["nodes", "edges", "documents", "conversations", "chats", "memories", "results", "data"];
const DEEPEST: usize = 8;

pub fn read(text: &str, collector: &mut Collector) -> Result<(), Problem> {
    let storable = memory_input::storable_json(text.as_bytes());
    let text = &*String::from_utf8_lossy(&storable);
    // Every value of the file, which is all that can hold a date.
    collector.options.day_first = memory_time::day_order(text.split('"')).or(collector.options.day_first);
    let mut reader =
        Reader { text, line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(), collector, export: None };
    for value in Deserializer::from_str(text).into_iter::<&RawValue>() {
        reader.visit(value.map_err(|error| invalid(error.line(), &error))?, 0)?;
    }
    let Contents { items, skipped, is_partial, .. } = &mut collector.contents;
    if !items.is_empty() || *is_partial || skipped.keys().any(|what| *what != NO_TEXT) {
        return Ok(());
    }
    // Nothing in it is a text, so it is data.
    skipped.clear();
    let mut outline = Outline::default();
    for value in Deserializer::from_str(text).into_iter() {
        outline.add_json(&value.map_err(|error| invalid(error.line(), &error))?, "")?;
    }
    collector.add_text(&outline.0)
}

fn invalid(line: usize, error: &serde_json::Error) -> Problem {
    let cause = error.to_string();
    Problem::new(format!("invalid JSON: {}", cause.split(" at line ").next().unwrap_or_default())).at(line)
}

struct Reader<'a, 'c> {
    text: &'a str,
    line_starts: Vec<usize>,
    collector: &'a mut Collector<'c>,
    /// After the header of an export: the container that it names.
    export: Option<Option<String>>,
}

impl Reader<'_, '_> {
    fn visit(&mut self, raw: &RawValue, depth: usize) -> Result<(), Problem> {
        let json = raw.get();
        let offset = json.as_ptr().addr() - self.text.as_ptr().addr();
        let line = 1 + self.line_starts.partition_point(|start| *start <= offset);
        if depth > DEEPEST {
            return Err(Problem::new("lists are nested too deeply").at(line));
        }
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
            return items.into_iter().try_for_each(|item| self.visit(item, depth + 1));
        }
        let Ok(members) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) else {
            self.collector.skip(NO_TEXT);
            return Ok(());
        };
        let text_of = |key: &str| members.get(key).and_then(|value| serde_json::from_str::<String>(value.get()).ok());

        if text_of("type").as_deref() == Some("header") && members.contains_key("format") {
            self.export = Some(text_of("container"));
        }
        if let Some(container) = &self.export {
            self.collector.add_record(line, container.clone(), json);
            return Ok(());
        }

        let object: Value = serde_json::from_str(json).map_err(|error| invalid(line, &error))?;
        if self.collector.add_exported(line, &object)? {
            return Ok(());
        }
        let is_one = members.keys().any(|key| ["content", "text", "messages", "id"].contains(&key.as_str()))
            || object["data"].get("additional_kwargs").is_some();
        let lists: Vec<_> = WRAPPERS.iter().filter_map(|key| Some((*key, *members.get(*key)?))).collect();
        let is_graph = lists.iter().any(|(key, _)| ["nodes", "edges"].contains(key));
        // ShareGPT calls the turns of one conversation "conversations".
        let has_turns = |(key, list): &(&str, &RawValue)| {
            *key == "conversations"
                && serde_json::from_str::<Value>(list.get()).is_ok_and(|turns| turns[0].get("from").is_some())
        };
        if lists.is_empty() || (!is_graph && (is_one || lists.iter().any(has_turns))) {
            return self.collector.add(line, serde_json::from_value(object).unwrap_or_default());
        }
        for (_, list) in lists {
            match serde_json::from_str::<BTreeMap<String, &RawValue>>(list.get()) {
                Ok(by_id) if is_graph => by_id.into_values().try_for_each(|item| self.visit(item, depth + 1))?,
                _ => self.visit(list, depth + 1)?,
            }
        }
        Ok(())
    }
}
