//! Reading the key, afresh for each request so that it can be rotated.

use std::fs::{self, File};
use std::io::Read;

use crate::{Endpoint, Failure, Fault};

const MOST_BYTES: u64 = 8192;

/// Has no `Debug` or `Display`, so it cannot reach a message by accident.
#[derive(Clone)]
pub(crate) struct Key(String);

impl Key {
    pub fn of(endpoint: &Endpoint) -> Result<Option<Key>, Failure> {
        let failure = |message: String, hint| Failure::new(Fault::Misconfigured, message, hint);
        let text = match (&endpoint.key_env, &endpoint.options.key_file) {
            (Some(name), _) => std::env::var(name).map_err(|_| {
                let hint = "Set it for the PostgreSQL service and restart the server, or use the option key_file.";
                failure(format!("the variable {name} is not set in the server's environment"), hint)
            })?,
            (_, Some(path)) => read(path).map_err(|cause| {
                let hint = "Let the account that runs the server read the file.";
                failure(format!("cannot read the key file: {}", cause.kind()), hint)
            })?,
            _ => return Ok(None),
        };
        let key = text.trim_start_matches('\u{feff}').trim();
        if key.is_empty() || text.len() as u64 > MOST_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(failure("the key is empty or malformed".to_owned(), "Store the key alone, on one line."));
        }
        Ok(Some(Key(key.to_owned())))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Drops each word that holds a piece of the key: providers quote its two ends.
    pub fn redact(&self, text: &str) -> String {
        let pieces = self.0.as_bytes().windows(self.0.len().min(6));
        let pieces: Vec<&str> = pieces.filter_map(|piece| str::from_utf8(piece).ok()).collect();
        let shown = |word| if pieces.iter().any(|piece| str::contains(word, piece)) { "[key]" } else { word };
        text.split_whitespace().map(shown).collect::<Vec<_>>().join(" ")
    }
}

fn read(path: &str) -> std::io::Result<String> {
    // Opening a pipe could block for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(std::io::ErrorKind::InvalidInput.into());
    }
    let mut text = String::new();
    File::open(path)?.take(MOST_BYTES + 1).read_to_string(&mut text)?;
    Ok(text)
}
