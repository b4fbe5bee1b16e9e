//! JSON and JSON Lines.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use crate::Problem;
use crate::collect::Collector;

/// Keys whose value is the list that matters, with nodes before the edges that name them.
const WRAPPERS: [&str; 7] = ["nodes", "edges", "documents", "conversations", "chats", "memories", "data"];
const DEEPEST: usize = 8;

pub fn read(text: &str, collector: &mut Collector) -> Result<(), Problem> {
    let mut reader =
        Reader { text, line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(), collector, export: None };
    for value in Deserializer::from_str(text).into_iter::<&RawValue>() {
        reader.visit(value.map_err(|error| invalid(error.line(), &error))?, 0)?;
    }
    Ok(())
}

fn invalid(line: usize, error: &serde_json::Error) -> Problem {
    let cause = error.to_string();
    Problem { line, cause: format!("invalid JSON: {}", cause.split(" at line ").next().unwrap_or_default()) }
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
            return Err(Problem { line, cause: "lists are nested too deeply".to_owned() });
        }
        if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
            return items.into_iter().try_for_each(|item| self.visit(item, depth + 1));
        }
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(json)
            .map_err(|_| Problem { line, cause: "expected an object, such as {\"content\": …}".to_owned() })?;
        let text_of = |key: &str| members.get(key).and_then(|value| serde_json::from_str::<String>(value.get()).ok());

        if text_of("type").as_deref() == Some("header") && members.contains_key("format") {
            self.export = Some(text_of("container"));
        }
        if let Some(container) = &self.export {
            self.collector.add_record(line, container.clone(), json);
            return Ok(());
        }

        let is_one = members.keys().any(|key| ["content", "text", "messages", "id"].contains(&key.as_str()));
        let lists: Vec<_> = WRAPPERS.iter().filter_map(|key| Some((*key, *members.get(*key)?))).collect();
        let is_graph = lists.iter().any(|(key, _)| ["nodes", "edges"].contains(key));
        // ShareGPT calls the turns of one conversation "conversations".
        let has_turns = |(key, list): &(&str, &RawValue)| {
            *key == "conversations"
                && serde_json::from_str::<Value>(list.get()).is_ok_and(|turns| turns[0].get("from").is_some())
        };
        if lists.is_empty() || (!is_graph && (is_one || lists.iter().any(has_turns))) {
            return self.collector.add(line, serde_json::from_str(json).map_err(|error| invalid(line, &error))?);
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
