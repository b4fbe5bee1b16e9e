//! A caller's metadata. What the API knows about a file is kept beside it, under keys that replies leave out.

use serde::Deserialize;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

const FILE_NAME: &str = "_file_name";
const FILE_TYPE: &str = "_file_type";
/// Every folder above the file and then its whole path, so that one filter finds a file or a folder's content.
const FILE_PATHS: &str = "_file_paths";

#[derive(Clone, Default, Deserialize)]
pub struct Metadata(pub Object);

impl Metadata {
    pub fn shown(&self) -> Object {
        let mut shown = self.0.clone();
        shown.retain(|key, _| ![FILE_NAME, FILE_TYPE, FILE_PATHS].contains(&key.as_str()));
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
