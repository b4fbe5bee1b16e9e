//! Files to text: plain text, Markdown, HTML, CSV, JSON, and PDF with a text layer.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use clap::ValueEnum;
use encoding_rs::{Encoding, WINDOWS_1252};
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

const FORMATS: &str = "Send text, Markdown, HTML, CSV, JSON, or a PDF that has a text layer.";
const MEDIA_ENDINGS: [&str; 18] = [
    "aac", "avi", "bmp", "flac", "gif", "heic", "jpeg", "jpg", "m4a", "mov", "mp3", "mp4", "ogg", "png", "svg", "wav",
    "webm", "webp",
];
const PATIENCE: Duration = Duration::from_secs(60);
/// Twice what the extension takes as one document. Repeating a long heading or key could make far more.
const MOST_TEXT_BYTES: usize = 20 << 20;
static CONVERSIONS: Semaphore = Semaphore::const_new(4);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Html,
    Csv,
    Tsv,
    Json,
    Pdf,
}

impl Format {
    /// Goes by the first bytes, then the name's ending, then the media type, which may be empty.
    pub fn of(name: &str, media_type: &str, bytes: &[u8]) -> Result<Format> {
        let ending = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let media_type = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let (family, kind) = media_type.split_once('/').unwrap_or((&media_type, ""));
        Ok(match (ending.as_str(), kind) {
            _ if bytes.starts_with(b"%PDF-") => Format::Pdf,
            ("txt" | "md" | "markdown", _) => Format::Text,
            _ if MEDIA_ENDINGS.contains(&ending.as_str()) || ["image", "audio", "video"].contains(&family) => {
                return Err(Error::unsupported("images, audio and video", FORMATS));
            }
            ("pdf", _) | (_, "pdf") => Format::Pdf,
            ("html" | "htm" | "xhtml", _) | (_, "html" | "xhtml+xml") => Format::Html,
            ("csv", _) | (_, "csv") => Format::Csv,
            ("tsv", _) | (_, "tab-separated-values") => Format::Tsv,
            ("json", _) | (_, "json") => Format::Json,
            _ => Format::Text,
        })
    }

    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// Parsers run in a child process, so that a file which makes one crash or hang costs only its own request.
pub async fn to_text(format: Format, bytes: &[u8]) -> Result<String> {
    let text = match format {
        Format::Text => decode(bytes)?,
        _ => in_child(format, bytes).await?,
    };
    if text.trim().is_empty() {
        return Err(Error::invalid("the file holds no text", FORMATS));
    }
    Ok(text)
}

async fn in_child(format: Format, bytes: &[u8]) -> Result<String> {
    let _turn = CONVERSIONS.acquire().await.map_err(Error::internal)?;
    // This path stays good after an upgrade has replaced the file.
    let program = if cfg!(target_os = "linux") { PathBuf::from("/proc/self/exe") } else { std::env::current_exe()? };
    let mut child = tokio::process::Command::new(program)
        .args(["convert", &format.name()])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let finish = async {
        if let Some(mut input) = child.stdin.take() {
            input.write_all(bytes).await?;
        }
        child.wait_with_output().await
    };
    let unreadable = format!("the file cannot be read as {}", format.name().to_uppercase());
    let output = tokio::time::timeout(PATIENCE, finish)
        .await
        .map_err(|_| Error::invalid(&unreadable, "It took too long. Split it into smaller files."))??;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let why = complaint.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or(FORMATS);
        return Err(Error::invalid(unreadable, why));
    }
    Ok(String::from_utf8_lossy(&output.stdout).replace('\0', ""))
}

/// What the child does: standard input to standard output.
pub fn filter(format: Format) -> Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let text = match format {
        Format::Text => decode(&bytes)?,
        Format::Html => html(&decode(&bytes)?)?,
        Format::Csv => table(&decode(&bytes)?, b",;")?,
        Format::Tsv => table(&decode(&bytes)?, b"\t")?,
        Format::Json => json(&decode(&bytes)?)?,
        Format::Pdf => pdf_extract::extract_text_from_mem(&bytes).map_err(malformed)?,
    };
    Ok(std::io::stdout().write_all(text.trim().as_bytes())?)
}

fn malformed(problem: impl std::fmt::Display) -> Error {
    Error::invalid(problem, FORMATS)
}

/// UTF-8, or what a byte order mark says, or else what Windows programs save.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let text = match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode(bytes).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => WINDOWS_1252.decode(bytes).0,
    };
    if text.contains('\0') {
        return Err(Error::unsupported("this binary format", FORMATS));
    }
    Ok(text.replace("\r\n", "\n"))
}

fn html(text: &str) -> Result<String> {
    // Wide enough that no sentence is broken across lines.
    const WIDTH: usize = 100_000;
    html2text::config::with_decorator(html2text::render::TrivialDecorator::new())
        .raw_mode(true)
        .no_table_borders()
        .string_from_read(text.as_bytes(), WIDTH)
        .map_err(malformed)
}

fn add_line(text: &mut String, line: &str) -> Result<()> {
    if text.len() + line.len() > MOST_TEXT_BYTES {
        return Err(Error::invalid("it holds too much text", "Split it into smaller files."));
    }
    text.push_str(line);
    text.push('\n');
    Ok(())
}

/// One line for each row, with every value after its column's heading, so that a passage reads on its own.
fn table(text: &str, separators: &[u8]) -> Result<String> {
    let first_line = text.lines().next().unwrap_or_default();
    let count = |separator: &&u8| first_line.bytes().filter(|byte| byte == *separator).count();
    let separator = separators.iter().rev().max_by_key(count).copied().unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(text.as_bytes());
    let headings = reader.headers().map_err(malformed)?.clone();
    let cell = |(column, value): (usize, &str)| match headings.get(column).map(str::trim) {
        Some(heading) if !heading.is_empty() => format!("{heading}: {value}"),
        _ => value.to_owned(),
    };
    let mut lines = String::new();
    for row in reader.records() {
        let row = row.map_err(malformed)?;
        let filled = row.iter().map(str::trim).enumerate().filter(|(_, value)| !value.is_empty());
        add_line(&mut lines, &filled.map(cell).collect::<Vec<_>>().join("; "))?;
    }
    Ok(if lines.is_empty() { text.to_owned() } else { lines })
}

/// One line for each object, with every value after its key.
fn json(text: &str) -> Result<String> {
    fn scalar(value: &Value) -> Option<String> {
        match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        }
    }
    fn visit(value: &Value, path: &str, lines: &mut String) -> Result<()> {
        let child = |key: &str| format!("{path} {key}").trim().to_owned();
        let labelled = |label: &str, text: String| if label.is_empty() { text } else { format!("{label}: {text}") };
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| visit(item, path, lines)),
            Value::Object(fields) => {
                let flat: Vec<_> = fields.iter().filter_map(|(key, v)| Some(labelled(key, scalar(v)?))).collect();
                if !flat.is_empty() {
                    add_line(lines, &labelled(path, flat.join("; ")))?;
                }
                let mut nested = fields.iter().filter(|(_, value)| value.is_array() || value.is_object());
                nested.try_for_each(|(key, value)| visit(value, &child(key), lines))
            }
            _ => scalar(value).map_or(Ok(()), |text| add_line(lines, &labelled(path, text))),
        }
    }
    let mut lines = String::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        visit(&value.map_err(malformed)?, "", &mut lines)?;
    }
    Ok(lines)
}
