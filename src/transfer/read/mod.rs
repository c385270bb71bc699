//! Finds the entries under a path. Readers only locate them; the costly work is a [`Task`], done in parallel.

pub mod entry;
mod markdown;
mod pi_session;
mod source_drafts;

use std::path::Path;

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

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
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

const MARKDOWN: &[&str] = &["md", "markdown", "mdx", "txt"];

impl Reader<'_> {
    fn task(&mut self, name: String, bytes: usize, read: impl FnOnce() -> Result<Vec<Entry>> + Send + 'static) {
        (self.emit)(Task { name, bytes, read: Box::new(read) });
    }

    fn fail(&mut self, name: String, error: anyhow::Error) {
        self.task(name, 0, || Err(error));
    }

    pub fn path(&mut self, path: &Path) {
        if !path.is_dir() {
            return self.file(path, true);
        }
        let is_hidden = |name: &str| name.starts_with('.') || name == "node_modules";
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        let mut walk =
            walk.filter_entry(|found| found.depth() == 0 || !is_hidden(&found.file_name().to_string_lossy()));
        while let Some(found) = walk.next() {
            match found {
                Ok(found) if found.file_type().is_dir() && source_drafts::is_store(found.path()) => {
                    self.source_drafts(found.path());
                    walk.skip_current_dir();
                }
                // A link is not followed: a cloned folder could point one at any file of the user's.
                Ok(found) if found.file_type().is_file() => self.file(found.path(), false),
                Ok(_) => {}
                Err(error) => self.fail(error.path().unwrap_or(path).display().to_string(), error.into()),
            }
        }
    }

    /// A file that was not `named` is passed over unless it is plainly one of ours.
    fn file(&mut self, path: &Path, named: bool) {
        if has_extension(path, MARKDOWN) {
            let (file, here) = (path.to_owned(), self.here.clone());
            let bytes = path.metadata().map_or(0, |file| file.len() as usize);
            self.task(text::name_of(path), bytes, move || Ok(vec![markdown::read(&file, &here)?]));
        } else if named && has_extension(path, &["gz", "zip", "zst", "xz"]) {
            self.fail(text::name_of(path), anyhow!("it is compressed; unpack it, or pipe it into `import -`"));
        } else if (named || has_extension(path, &["jsonl", "ndjson"]))
            && let Err(error) = self.json_lines(path, named)
        {
            self.fail(text::name_of(path), error);
        }
    }

    fn json_lines(&mut self, path: &Path, named: bool) -> Result<()> {
        let name = text::name_of(path);
        let mut lines = text::lines(text::open(path)?).peekable();
        let first =
            lines.peek().and_then(|(_, line)| text::parse_json_line(line.as_ref().ok()?).ok()).unwrap_or_default();
        if first["type"] == "session" {
            self.pi_session(&name, &first, lines);
        } else if named || first.get("title").is_some() {
            for (number, line) in lines {
                let (here, bytes) = (self.here.clone(), line.as_ref().map_or(0, String::len));
                self.task(format!("{name} line {number}"), bytes, move || {
                    Ok(vec![entry::read(text::parse_json_line(&line?)?, &here)?])
                });
            }
        }
        Ok(())
    }
}
