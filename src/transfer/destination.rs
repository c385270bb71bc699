//! Exporting to a path. Its name says whether it is a backup, one document or a folder of them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::export::{self, Existing};
use crate::{base::id::Id, store::Store};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Jsonl,
}

pub struct Destination<'a> {
    pub path: &'a Path,
    /// By default the path's extension decides.
    pub format: Option<Format>,
    pub existing: Existing,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    #[serde(rename = "exported")]
    pub count: usize,
    /// The file if one was written, else the folder.
    pub path: String,
}

/// A `.md` file was named for something other than one item.
#[derive(Debug)]
pub struct NeedsFolder;

impl Destination<'_> {
    /// With no ids, exports everything.
    pub fn export(&self, store: &Store, ids: &[Id]) -> Result<Exported> {
        let extension = self
            .path
            .extension()
            .and_then(|extension| extension.to_str());
        let format = self.format.unwrap_or(match extension {
            Some("jsonl" | "json" | "ndjson") => Format::Jsonl,
            _ => Format::Markdown,
        });
        match (format, extension) {
            (Format::Jsonl, _) => {
                let count = export::to_file(self.path, self.existing, |out| {
                    export::json_lines(store, ids, out)
                })?;
                Ok(Exported::new(count, self.path))
            }
            (Format::Markdown, Some("md")) => {
                ensure!(ids.len() == 1, NeedsFolder);
                export::to_file(self.path, self.existing, |out| {
                    export::markdown(store, ids, |document| {
                        Ok(out.write_all(document.as_bytes())?)
                    })
                })?;
                Ok(Exported::new(1, self.path))
            }
            (Format::Markdown, _) => {
                let files: Vec<PathBuf> =
                    export::markdown_files(store, ids, self.path, self.existing)?;
                Ok(match files.as_slice() {
                    [only] => Exported::new(1, only),
                    _ => Exported::new(files.len(), self.path),
                })
            }
        }
    }
}

impl Exported {
    fn new(count: usize, path: &Path) -> Self {
        let path = path.display().to_string();
        Self { count, path }
    }
}
