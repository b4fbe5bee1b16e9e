//! Reading a file that someone sent. Parsers run in a child process with little time and memory, so that a file which
//! makes one crash, hang or swell costs only its own request.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use chrono_tz::Tz;
use memory_import::{Encoding, Format, Need, Options, Problem};
use rlimit::Resource;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

pub const FORMATS: &str = "Send text, Markdown, HTML, CSV, JSON, a mail, or a PDF that has a text layer.";
const PATIENCE: Duration = Duration::from_secs(60);
/// A child may have this much memory, and so many times the size of its file besides.
const MEMORY: (u64, u64) = (128 << 20, 16);
static CONVERSIONS: Semaphore = Semaphore::const_new(4);

/// How to read one file. The child gets it as its arguments.
#[derive(clap::Args)]
pub struct Conversion {
    #[arg(value_parser = |ending: &str| Format::of(&format!("file.{ending}"), "").ok_or("unknown"))]
    pub format: Format,
    #[arg(long)]
    pub zone: Tz,
    #[arg(long)]
    pub day_first: Option<bool>,
    #[arg(long, value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

pub fn encoding(label: &str) -> std::result::Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.trim_matches([' ', '"']).as_bytes())
        .ok_or_else(|| "it is not the name of an encoding, such as windows-1252 or utf-16le".to_owned())
}

impl Conversion {
    /// The file as the text of one document.
    pub async fn run(&self, bytes: &[u8]) -> Result<String> {
        let _turn = CONVERSIONS.acquire().await.map_err(Error::internal)?;
        // This path stays good after an upgrade has replaced the file.
        let program =
            if cfg!(target_os = "linux") { PathBuf::from("/proc/self/exe") } else { std::env::current_exe()? };
        let mut child = tokio::process::Command::new(program)
            .args(["convert", self.format.ending(), "--zone", self.zone.name()])
            .args(self.day_first.map(|day_first| format!("--day-first={day_first}")))
            .args(self.encoding.map(|encoding| format!("--encoding={}", encoding.name())))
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
        let unreadable = format!("the file cannot be read as {}", self.format.ending().to_uppercase());
        let output = tokio::time::timeout(PATIENCE, finish)
            .await
            .map_err(|_| Error::invalid(&unreadable, "It took too long. Split it into smaller files."))??;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let why = match complaint.lines().find_map(|line| line.strip_prefix("error: ")) {
            None if complaint.contains("memory allocation") => "It needs too much memory. Split it into smaller files.",
            why => why.unwrap_or(FORMATS),
        };
        Err(Error::invalid(unreadable, why))
    }

    /// What the child does: standard input to standard output.
    pub fn filter(&self) -> Result<()> {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        let memory = MEMORY.0 + MEMORY.1 * bytes.len() as u64;
        for (resource, most) in [(Resource::DATA, memory), (Resource::CORE, 0)] {
            let most = most.min(resource.get_hard()?);
            resource.set(most, most)?;
        }
        let options = Options { zone: self.zone, day_first: self.day_first, encoding: self.encoding, people: None };
        let text = match self.format {
            Format::Pdf => crate::pdf::text(&bytes).map_err(|cause| Error::invalid(cause, FORMATS))?,
            format => memory_import::read("", format, &bytes, options)
                .and_then(memory_import::as_one_text)
                .map_err(refused)?,
        };
        Ok(std::io::stdout().write_all(text.replace('\0', "").trim().as_bytes())?)
    }
}

fn refused(problem: Problem) -> Error {
    let hint = match problem.needs {
        Some(Need::Encoding) => {
            "Name its encoding in the form field charset, or in its type: text/plain; charset=windows-1252."
        }
        Some(Need::DayOrder) => "Set the form field dayFirst to true or false.",
        None => "Fix this and send it again.",
    };
    Error::invalid(problem, hint)
}
