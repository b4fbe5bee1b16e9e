//! The files under a path, in folders and archives alike.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chrono::{DateTime, Utc};
use memory_import::{Bundle, Format};
use zip::ZipArchive;

use super::unreadable;
use crate::error::Result;

/// An archive may claim any size for a file, or hide it.
const LARGEST_MEMBER: u64 = 2 << 30;

pub struct File {
    /// As the user knows it.
    pub path: PathBuf,
    /// From the root of the file system, with an archive as one more folder.
    pub whole: PathBuf,
    /// How many of the last parts of `whole` name it: those from the imported folder's own name down.
    pub depth: usize,
    pub modified: DateTime<Utc>,
    pub people: Option<Arc<HashMap<String, String>>>,
    member: Option<(Arc<Mutex<ZipArchive<std::fs::File>>>, usize)>,
}

impl File {
    pub fn format(&self) -> Option<Format> {
        Format::of(&self.whole.to_string_lossy(), "").filter(|format| *format != Format::Archive)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let Some((archive, index)) = &self.member else {
            return std::fs::read(&self.path).map_err(|error| unreadable(&self.path, error));
        };
        let (mut archive, mut bytes) = (archive.lock().expect("no thread panics with it"), Vec::new());
        let member = archive.by_index(*index).map_err(|error| unreadable(&self.path, error))?;
        match member.take(LARGEST_MEMBER).read_to_end(&mut bytes) {
            Ok(length) if length as u64 == LARGEST_MEMBER => Err(unreadable(&self.path, "it is larger than 2 GB")),
            outcome => outcome.map(|_| bytes).map_err(|error| unreadable(&self.path, error)),
        }
    }
}

/// The files to read, in order of name. Each of the others is given to `skip`, with the reason.
pub fn find(path: &Path, mut skip: impl FnMut(&Path, &'static str)) -> Result<Vec<File>> {
    let whole = path.canonicalize().map_err(|error| unreadable(path, error))?;
    let mut files = Vec::new();
    list(path, &whole, 1, &mut files)?;

    let mut folders: BTreeMap<&Path, Vec<&str>> = BTreeMap::new();
    for file in &files {
        let name = file.whole.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        folders.entry(file.whole.parent().unwrap_or(&whole)).or_default().push(name);
    }
    let mut bundles = HashMap::new();
    for (folder, bundle) in folders.iter().filter_map(|(folder, names)| Some((*folder, Bundle::of(names)?))) {
        let listed = files.iter().find(|file| bundle == Bundle::Slack && file.whole == folder.join(Bundle::PEOPLE));
        let people =
            listed.map(File::bytes).transpose()?.map(|json| Arc::new(Bundle::people(&String::from_utf8_lossy(&json))));
        bundles.insert(folder.to_owned(), (bundle, people));
    }
    files.retain_mut(|file| {
        let bundle = file
            .whole
            .ancestors()
            .find_map(|folder| Some((file.whole.strip_prefix(folder).ok()?, bundles.get(folder)?)));
        let reason = match bundle {
            Some((within, (bundle, _))) if !bundle.wants(&within.to_string_lossy()) => {
                "file(s) of an export that hold no chat"
            }
            _ if file.format().is_none() => "file(s) of a kind that is not read",
            _ => {
                file.people = bundle.and_then(|(_, (_, people))| people.clone());
                return true;
            }
        };
        skip(&file.path, reason);
        false
    });
    Ok(files)
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

fn list(path: &Path, whole: &Path, depth: usize, files: &mut Vec<File>) -> Result<()> {
    if path.is_dir() {
        let entries = path.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unreadable(path, error))?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        // A link to a folder could lead back here.
        entries.retain(|entry| {
            !(is_hidden(&entry.file_name().to_string_lossy()) || entry.path().is_symlink() && !entry.path().is_file())
        });
        return entries
            .iter()
            .try_for_each(|entry| list(&entry.path(), &whole.join(entry.file_name()), depth + 1, files));
    }
    let modified = path.metadata().and_then(|about| about.modified()).map_err(|error| unreadable(path, error))?.into();
    if Format::of(&path.to_string_lossy(), "") != Some(Format::Archive) {
        files.push(File { path: path.into(), whole: whole.into(), depth, modified, people: None, member: None });
        return Ok(());
    }
    let archive = ZipArchive::new(std::fs::File::open(path).map_err(|error| unreadable(path, error))?);
    let mut archive = archive.map_err(|error| unreadable(path, error))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(|error| unreadable(path, error))?;
        let name = member.name().map_err(|error| unreadable(path, error))?.replace('\\', "/");
        let saved = member.last_modified().and_then(|at| {
            let day = chrono::NaiveDate::from_ymd_opt(at.year().into(), at.month().into(), at.day().into())?;
            Some(day.and_hms_opt(at.hour().into(), at.minute().into(), 0)?.and_utc()).filter(|_| at.year() > 1980)
        });
        if !member.is_dir() && !name.split('/').any(|part| part != "." && is_hidden(part)) {
            members.push((PathBuf::from(name.trim_start_matches(['/', '.'])), index, saved.unwrap_or(modified)));
        }
    }
    members.sort();
    let archive = Arc::new(Mutex::new(archive));
    files.extend(members.into_iter().map(|(name, index, modified)| File {
        path: path.join(&name),
        whole: whole.join(&name),
        depth: depth + name.iter().count(),
        modified,
        people: None,
        member: Some((archive.clone(), index)),
    }));
    Ok(())
}
