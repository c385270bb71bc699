//! Finds the entries under a path. Readers only locate them; the costly work is a [`Task`], done in parallel.

pub mod entry;
pub mod first_release;
mod front_matter;
mod json;
mod markdown;
mod note;
mod pi_session;
pub mod remark;
mod source_drafts;
mod tags;

use std::{ffi::OsString, fmt, path::Path};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use self::entry::Entry;
use crate::{
    base::{config::CaptureConfig, origin::Origin, text},
    kind::STORED_SIZE_LIMIT,
};

const MARKDOWN: &[&str] = &["md", "markdown", "mdx", "txt"];
const JSON_LINES: &[&str] = &["jsonl", "ndjson"];
const COMPRESSED: &[&str] = &["gz", "zip", "zst", "xz"];

/// A file of one item may have a header beside the longest text, as redaction left it.
const FILE_LIMIT: usize = STORED_SIZE_LIMIT + 64 * 1024;

/// The reading of one named entry.
pub struct Task {
    pub name: EntryName,
    /// About how much memory it holds or will take.
    pub bytes: usize,
    pub read: Box<dyn FnOnce() -> Result<Vec<Entry>> + Send>,
}

#[derive(Clone)]
pub struct EntryName {
    pub file: String,
    /// Such as `line 3`, in a file of several entries.
    place: Option<String>,
}

impl EntryName {
    fn at(file: &str, place: impl ToString) -> Self {
        Self {
            file: file.to_owned(),
            place: Some(place.to_string()),
        }
    }
}

impl From<String> for EntryName {
    fn from(file: String) -> Self {
        Self { file, place: None }
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(out, "{} {place}", self.file),
            None => write!(out, "{}", self.file),
        }
    }
}

pub struct Reader<'a> {
    /// The origin of an entry that names none.
    pub here: &'a Origin,
    pub capture: &'a CaptureConfig,
    pub emit: &'a mut dyn FnMut(Task),
}

/// How a file came to be read.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    ByName,
    /// Such a file is passed over unless it is plainly meant for us.
    InFolder,
}

impl Reader<'_> {
    pub fn path(&mut self, path: &Path) {
        if path.is_dir() {
            self.folder(path);
        } else {
            self.file(path, Reached::ByName);
        }
    }

    fn folder(&mut self, folder: &Path) {
        let mut walk = WalkDir::new(folder)
            .sort_by_key(FolderOrder::of)
            .into_iter()
            .filter_entry(|found| found.depth() == 0 || !is_hidden(found));
        while let Some(found) = walk.next() {
            let found = match found {
                Ok(found) => found,
                Err(error) => {
                    let name = error.path().unwrap_or(folder).display().to_string();
                    self.fail(name, error.into());
                    continue;
                }
            };
            // A link is neither, and is not followed: a cloned folder could point one at any file of the user's.
            if found.file_type().is_file() {
                self.file(found.path(), Reached::InFolder);
            } else if found.file_type().is_dir() && source_drafts::is_store(found.path()) {
                self.source_drafts(found.path());
                walk.skip_current_dir();
            }
        }
    }

    fn file(&mut self, path: &Path, reached: Reached) {
        let name = text::name_of(path);
        if is_note(path) {
            let file = path.to_owned();
            let here = self.here.clone();
            self.task(name, file_size(path), move || markdown::read(&file, &here));
            return;
        }
        if reached == Reached::InFolder && !has_extension(path, JSON_LINES) {
            return;
        }
        if has_extension(path, COMPRESSED) {
            let error = anyhow!("it is compressed; unpack it, or pipe it into `import -`");
            self.fail(name, error);
        } else if let Err(error) = self.json(path, reached) {
            self.fail(name, error);
        }
    }

    fn task(
        &mut self,
        name: impl Into<EntryName>,
        bytes: usize,
        read: impl FnOnce() -> Result<Vec<Entry>> + Send + 'static,
    ) {
        (self.emit)(Task {
            name: name.into(),
            bytes,
            read: Box::new(read),
        });
    }

    fn fail(&mut self, name: impl Into<EntryName>, error: anyhow::Error) {
        self.task(name, 0, || Err(error));
    }
}

/// `2-b.md` before `10-a.md`, so that an exported folder gets its ids back.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct FolderOrder {
    leading_number: Option<u64>,
    name: OsString,
}

impl FolderOrder {
    fn of(found: &DirEntry) -> Self {
        let name = found.file_name().to_string_lossy();
        let first_part = name.split(['-', '.']).next().unwrap_or_default();
        Self {
            leading_number: first_part.parse().ok(),
            name: found.file_name().to_owned(),
        }
    }
}

fn is_hidden(found: &DirEntry) -> bool {
    let name = found.file_name().to_string_lossy();
    name.starts_with('.') || name == "node_modules"
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    let Some(extension) = path.extension() else {
        return false;
    };
    wanted.iter().any(|one| extension.eq_ignore_ascii_case(one))
}

fn file_size(path: &Path) -> usize {
    path.metadata().map_or(0, |file| file.len() as usize)
}

/// A file's one name, however it was reached. Stdin and pipes have none.
fn full_name(path: &Path) -> Option<String> {
    if path == Path::new("-") {
        return None;
    }
    let full = path.canonicalize().ok()?;
    if !full.is_file() {
        return None;
    }
    Some(full.display().to_string())
}

/// Whether a file's name says that it is read as a note.
pub fn is_note(path: &Path) -> bool {
    has_extension(path, MARKDOWN)
}
