//! A caller's metadata. What the API knows about a file is kept beside it, under keys that replies leave out.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

const FILE_NAME: &str = "_file_name";
const FILE_TYPE: &str = "_file_type";
/// Every folder above the file and then its whole path, so that one filter finds a file or a folder's content.
const FILE_PATHS: &str = "_file_paths";
/// Which file `import` read a document from.
pub const FILE_ORIGIN: &str = "_file_origin";
/// The tags that Claude's memory tool gave a file. The first is its container, and the others only label it.
const FILE_TAGS: &str = "_file_tags";

#[derive(Clone, Default)]
pub struct Metadata(pub Object);

/// 0.1.0 stored numbers and nesting that no JSON library takes. Such a value is served as its text.
impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Metadata, D::Error> {
        let value = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().into());
        let fields = BTreeMap::<String, Box<RawValue>>::deserialize(source)?;
        Ok(Metadata(fields.into_iter().map(|(key, raw)| (key, value(&raw))).collect()))
    }
}

impl Metadata {
    pub fn shown(&self) -> Object {
        let mut shown = self.0.clone();
        shown.retain(|key, _| ![FILE_NAME, FILE_TYPE, FILE_PATHS, FILE_ORIGIN, FILE_TAGS].contains(&key.as_str()));
        shown
    }

    /// Never taken from the text, whose first words may since have been superseded or forgotten.
    pub fn title(&self) -> Option<String> {
        self.text("title").or_else(|| self.text(FILE_NAME))
    }

    pub fn file_type(&self) -> String {
        self.text(FILE_TYPE).unwrap_or_else(|| "text".to_owned())
    }

    pub fn path(&self) -> Option<String> {
        self.0.get(FILE_PATHS)?.as_array()?.last()?.as_str().map(String::from)
    }

    /// Whether Claude's memory tool wrote it, which sends a file whole each time.
    pub fn is_tool_file(&self) -> bool {
        self.0.contains_key("claude_memory_type")
    }

    pub fn tags(&self) -> Option<Vec<String>> {
        serde_json::from_value(self.0.get(FILE_TAGS)?.clone()).ok()
    }

    pub fn set_tags(&mut self, tags: &[&str]) {
        self.0.insert(FILE_TAGS.to_owned(), tags.into());
    }

    pub fn set_file(&mut self, name: &str, file_type: &str) {
        self.0.insert(FILE_NAME.to_owned(), name.into());
        self.0.insert(FILE_TYPE.to_owned(), file_type.into());
    }

    pub fn set_path(&mut self, path: &str) {
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        self.0.insert(FILE_PATHS.to_owned(), folders.chain([path]).collect());
    }

    /// Matches the file with this path, or all below it if it ends in `/`.
    pub fn path_filter(path: &str) -> Value {
        json!({"field": FILE_PATHS, "operator": "arrayContains", "value": path})
    }

    fn text(&self, key: &str) -> Option<String> {
        self.0.get(key)?.as_str().map(String::from)
    }
}
