//! What kind of file it is, and its bytes as text.

use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8};

use crate::{Need, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The whole file is one document.
    Text,
    Html,
    /// One JSON value, or one a line.
    Json,
    Table,
    /// One message, or a mailbox of them.
    Mail,
    Pdf,
    Archive,
}

/// Each with the endings of its files, the usual one first, and the second half of its media types.
const FORMATS: [(Format, &[&str], &[&str]); 7] = [
    (Format::Text, &["txt", "text", "md", "markdown"], &["markdown"]),
    (Format::Html, &["html", "htm", "xhtml"], &["html", "xhtml+xml"]),
    (Format::Json, &["json", "jsonl", "ndjson"], &["json", "jsonl", "x-ndjson"]),
    (Format::Table, &["csv", "tsv"], &["csv", "tab-separated-values"]),
    (Format::Mail, &["eml", "mbox"], &["rfc822", "mbox"]),
    (Format::Pdf, &["pdf"], &["pdf"]),
    (Format::Archive, &["zip"], &["zip"]),
];

impl Format {
    /// By the name's ending, or else by the media type, which may be empty.
    pub fn of(name: &str, media_type: &str) -> Option<Format> {
        let ending = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = media_type.split(';').next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
        let by_ending = FORMATS.iter().find(|(_, endings, _)| endings.contains(&ending.as_str()));
        let by_type = || FORMATS.iter().find(|(.., kinds)| kinds.contains(&kind.trim().to_lowercase().as_str()));
        by_ending.or_else(by_type).map(|(format, ..)| *format)
    }

    pub fn ending(self) -> &'static str {
        FORMATS.iter().find(|(format, ..)| *format == self).map_or("", |(_, endings, _)| endings[0])
    }

    /// For messages: ".txt, .html, …".
    pub fn listed() -> String {
        FORMATS
            .iter()
            .flat_map(|(_, endings, _)| *endings)
            .map(|ending| format!(".{ending}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// In the encoding that its byte order mark names, else in `encoding`, else in UTF-8. Lines end in `\n`.
pub fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<String, Problem> {
    let mut decoder = encoding.unwrap_or(UTF_8).new_decoder();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or(0));
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let misread = |line| Problem {
        line,
        cause: format!("it is not text in {}", decoder.encoding().name()),
        needs: Some(Need::Encoding),
    };
    if outcome != DecoderResult::InputEmpty {
        return Err(misread(1 + text.matches('\n').count()));
    }
    // A program's output may hold a stray NUL, but UTF-16 without its mark is full of them.
    if text.matches('\0').count() > 1 + text.len() / 20 {
        return Err(misread(1));
    }
    Ok(text.replace('\0', "\u{fffd}"))
}
