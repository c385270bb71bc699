//! Finds the entries under a path. Readers only locate them; the costly work is a [`Task`], done in parallel.

pub mod entry;
mod markdown;
mod pi_session;
mod source_drafts;

use std::{ffi::OsString, path::Path};

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use self::entry::Entry;
use crate::base::{config::CaptureConfig, origin::Origin, text};

/// The reading of one named entry.
pub struct Task {
    pub name: String,
    /// About how much memory it holds or will take.
    pub bytes: usize,
    pub read: Box<dyn FnOnce() -> Result<Vec<Entry>> + Send>,
}

pub struct Reader<'a> {
    /// The origin of an entry that names none.
    pub here: &'a Origin,
    pub capture: &'a CaptureConfig,
    pub emit: &'a mut dyn FnMut(Task),
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| {
        wanted
            .iter()
            .any(|wanted| extension.eq_ignore_ascii_case(wanted))
    })
}

/// A file's one name, however it was reached. Stdin and pipes have none.
fn full_name(path: &Path) -> Option<String> {
    let full = path
        .canonicalize()
        .ok()
        .filter(|full| path != Path::new("-") && full.is_file())?;
    Some(full.display().to_string())
}

/// `2-b.md` before `10-a.md`, so that an exported folder gets its ids back.
fn place_in_folder(found: &DirEntry) -> (Option<u64>, OsString) {
    let name = found.file_name();
    (
        name.to_string_lossy()
            .split(['-', '.'])
            .next()
            .and_then(|number| number.parse().ok()),
        name.to_owned(),
    )
}

const MARKDOWN: &[&str] = &["md", "markdown", "mdx", "txt"];

impl Reader<'_> {
    fn task(
        &mut self,
        name: String,
        bytes: usize,
        read: impl FnOnce() -> Result<Vec<Entry>> + Send + 'static,
    ) {
        (self.emit)(Task {
            name,
            bytes,
            read: Box::new(read),
        });
    }

    fn fail(&mut self, name: String, error: anyhow::Error) {
        self.task(name, 0, || Err(error));
    }

    pub fn path(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.file(path, true);
        }
        let is_hidden = |name: &str| name.starts_with('.') || name == "node_modules";
        let walk = WalkDir::new(path).sort_by_key(place_in_folder).into_iter();
        let mut walk = walk.filter_entry(|found| {
            found.depth() == 0 || !is_hidden(&found.file_name().to_string_lossy())
        });
        while let Some(found) = walk.next() {
            match found {
                Ok(found)
                    if found.file_type().is_dir() && source_drafts::is_store(found.path()) =>
                {
                    self.source_drafts(found.path());
                    walk.skip_current_dir();
                }
                // A link is not followed: a cloned folder could point one at any file of the user's.
                Ok(found) if found.file_type().is_file() => self.file(found.path(), false),
                Ok(_) => {}
                Err(error) => self.fail(
                    error.path().unwrap_or(path).display().to_string(),
                    error.into(),
                ),
            }
        }
    }

    /// A file that was not `named` is passed over unless it is plainly one of ours.
    fn file(&mut self, path: &Path, named: bool) {
        if has_extension(path, MARKDOWN) {
            let (file, here) = (path.to_owned(), self.here.clone());
            let bytes = path.metadata().map_or(0, |file| file.len() as usize);
            self.task(text::name_of(path), bytes, move || {
                Ok(vec![markdown::read(&file, &here)?])
            });
        } else if named && has_extension(path, &["gz", "zip", "zst", "xz"]) {
            self.fail(
                text::name_of(path),
                anyhow!("it is compressed; unpack it, or pipe it into `import -`"),
            );
        } else if (named || has_extension(path, &["jsonl", "ndjson"]))
            && let Err(error) = self.json_lines(path, named)
        {
            self.fail(text::name_of(path), error);
        }
    }

    fn json_lines(&mut self, path: &Path, named: bool) -> Result<()> {
        let (name, file) = (text::name_of(path), full_name(path));
        let mut lines = text::lines(text::open(path)?);
        // More than one, so that a broken first line does not hide a file of ours.
        let head: Vec<_> = lines.by_ref().take(2).collect();
        let texts = || head.iter().filter_map(|(_, line)| line.as_deref().ok());
        let parsed: Vec<_> = texts()
            .map(|line| text::parse_json_line(line).unwrap_or_default())
            .collect();
        let opening = texts().next().unwrap_or_default().trim();
        if let Some(header) = parsed.first().filter(|first| first["type"] == "session") {
            self.pi_session(&name, header, head.into_iter().chain(lines));
        } else if named
            && (opening.starts_with('[') || opening == "{")
            && !parsed.iter().any(Value::is_object)
        {
            bail!(
                "it is not JSON Lines, which has one whole object a line; `jq -c '.[]'` turns an array into that"
            );
        } else if named || parsed.iter().any(|line| line.get("title").is_some()) {
            for (number, line) in head.into_iter().chain(lines) {
                let (here, file, bytes) = (
                    self.here.clone(),
                    file.clone(),
                    line.as_ref().map_or(0, String::len),
                );
                self.task(format!("{name} line {number}"), bytes, move || {
                    Ok(vec![entry::read(
                        text::parse_json_line(&line?)?,
                        &here,
                        file.as_deref(),
                    )?])
                });
            }
        }
        Ok(())
    }
}
