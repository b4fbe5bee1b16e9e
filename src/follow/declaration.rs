//! The arguments of `mem_follow`, each of which may be a column or an SQL expression over the row.

use std::collections::BTreeMap;

use memory_core::{Importance, Json, Result, limits};
use pgrx::pg_sys::Oid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::source::SETTINGS;
use crate::pg::{self, expression};

/// The options of `mem_follow`. This is a stored format, and a row is stored again if its JSON changes.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    pub prefix: Option<String>,
    pub time_column: Option<String>,
    pub speaker_column: Option<String>,
    pub metadata_columns: Option<Vec<String>>,
    pub source: Option<String>,
    pub importance: Option<Importance>,
    pub extract_facts: Option<bool>,
    pub r#where: Option<String>,
    pub on_delete: Option<OnDelete>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role_column: Option<String>,
    /// Expressions, by the key that each gets in the metadata.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing)]
    pub name: Option<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDelete {
    Erase,
    Forget,
}

/// Each expression as it was written, and as it is run.
pub type Expressions = BTreeMap<String, String>;

pub struct Declaration {
    pub source: Oid,
    pub content_column: String,
    pub container_column: String,
    pub options: Json,
    /// What follows the table's name in the label.
    pub(super) name: String,
    pub(super) is_named: bool,
    pub(super) expressions: Expressions,
    pub(super) reads: expression::Reads,
}

impl Declaration {
    /// Call it outside any `Db`, since names are looked up as the caller's session would.
    pub fn new(source: Oid, content_column: String, container_column: String, options: Json) -> Result<Declaration> {
        let parsed: Options = options.parse_object("options")?;
        limits::optional_name("prefix", parsed.prefix.as_deref().filter(|prefix| !prefix.is_empty()))?;
        limits::optional_name("source", parsed.source.as_deref())?;
        limits::optional_name("name", parsed.name.as_deref())?;

        // A lone word that is no column is a mistake, for which the table's columns are the best hint.
        let is_word =
            |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_') && text.parse::<u64>().is_err();
        let is_expression = |text: &&String| !is_word(text) && !expression::has_column(source, text);
        let optional = [&parsed.time_column, &parsed.speaker_column, &parsed.role_column].into_iter().flatten();
        let values = [&content_column, &container_column].into_iter().chain(optional);
        let values = values.chain(parsed.metadata.iter().flat_map(BTreeMap::values)).filter(is_expression);

        let (mut expressions, mut reads) = (Expressions::new(), expression::Reads::new());
        for written in values.chain(&parsed.r#where) {
            limits::note("an expression", Some(written))?;
            let hint = format!("It is in: {}", memory_core::Error::excerpt(written));
            let resolved = pg::with_hint(&hint, || expression::resolve(source, written, &SETTINGS, &mut reads))?;
            expressions.insert(written.clone(), resolved);
        }
        let name = match &parsed.name {
            Some(name) => name.clone(),
            None if is_expression(&&content_column) => format!("{:.8x}", Sha256::digest(&content_column)),
            None => content_column.clone(),
        };
        let is_named = parsed.name.is_some();
        Ok(Declaration { source, content_column, container_column, options, name, is_named, expressions, reads })
    }
}
