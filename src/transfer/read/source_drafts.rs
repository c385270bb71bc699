//! A pi-source-drafts store, in either layout. Its folders are the truth; the journal tells what was deleted.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::Deserialize;

use super::{FILE_LIMIT, Reader, entry::Entry, file_size};
use crate::{
    base::{origin::Origin, text},
    kind::{
        self,
        source::{self, Source, SourceType},
    },
    transfer::admit::{Capture, Incoming},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    title: String,
    source_type: SourceType,
    tags: Vec<String>,
    /// As written, since the header of `draft.md` repeats it.
    created_at: String,
    source_url: Option<String>,
    project_dir: Option<String>,
    session_id: Option<String>,
    session_name: Option<String>,
    model: Option<String>,
}

#[derive(Deserialize)]
struct OldDraft {
    meta: Meta,
    content: String,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum JournalLine {
    Save {
        id: String,
        #[serde(flatten)]
        draft: Box<OldDraft>,
    },
    Delete {
        id: String,
    },
    #[serde(other)]
    Other,
}

/// What the journal says of each draft, by the name of its folder.
#[derive(Default)]
struct Journal {
    saved: HashMap<String, OldDraft>,
    deleted: HashSet<String>,
}

pub fn is_store(root: &Path) -> bool {
    if root.join("index.format").exists() || root.join("search.idx").exists() {
        return true;
    }
    draft_folders(root)
        .iter()
        .any(|name| root.join(name).join("draft.md").exists())
}

fn draft_folders(root: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(root) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        if let Ok(name) = entry.file_name().into_string()
            && name.starts_with("src-")
            && entry.file_type().is_ok_and(|found| found.is_dir())
        {
            names.push(name);
        }
    }
    names
}

impl Reader<'_> {
    pub(super) fn source_drafts(&mut self, root: &Path) {
        let mut journal = self.journal(&root.join("journal.jsonl"));
        let mut names = draft_folders(root);
        names.retain(|name| !journal.deleted.contains(name));
        // A name is `src-<type>-<time>-…`, and the oldest should get the lowest id.
        names.sort_by_cached_key(|name| name.splitn(3, '-').last().map(str::to_owned));
        for name in names {
            let folder = root.join(&name);
            let here = self.here.clone();
            let journal_copy = journal.saved.remove(&name);
            let bytes = file_size(&folder.join("draft.md"));
            self.task(folder.display().to_string(), bytes, move || {
                let draft = best_copy(read_folder(&folder), journal_copy)?;
                let incoming = draft.into_incoming(here)?.found_in(&name);
                Ok(vec![Entry::Item(Box::new(incoming))])
            });
        }
    }

    fn journal(&mut self, path: &Path) -> Journal {
        let mut journal = Journal::default();
        // The first layout has none.
        let Ok(file) = text::open(path) else {
            return journal;
        };
        for (number, line) in text::lines(file) {
            // A torn line loses nothing, since the draft's folder was written before it.
            let Ok(json) = line.and_then(|line| text::parse_json_line(&line)) else {
                continue;
            };
            match kind::from_value(json) {
                Ok(JournalLine::Save { id, draft }) => {
                    journal.saved.insert(id, *draft);
                }
                Ok(JournalLine::Delete { id }) => {
                    journal.deleted.insert(id);
                }
                Ok(JournalLine::Other) => {}
                Err(error) => self.fail(format!("{} line {number}", path.display()), error),
            }
        }
        journal
    }
}

fn best_copy(in_folder: Result<OldDraft>, in_journal: Option<OldDraft>) -> Result<OldDraft> {
    let Some(in_journal) = in_journal else {
        return in_folder;
    };
    match in_folder {
        // A kill can leave the file cut short. Any other difference is an edit by hand.
        Ok(in_folder) if !in_journal.content.starts_with(&in_folder.content) => Ok(in_folder),
        _ => Ok(in_journal),
    }
}

fn read_folder(folder: &Path) -> Result<OldDraft> {
    let json = text::read_file(&folder.join("meta.json"), text::MIB)?;
    let meta: Meta = text::parse_json(&json).context("meta.json")?;
    let whole = text::read_file(&folder.join("draft.md"), FILE_LIMIT)?;
    let content = match body_after_header(&whole, &meta) {
        Some(body) => body.to_owned(),
        None if is_start_of_header(&whole) => bail!("draft.md is cut short"),
        None => whole,
    };
    Ok(OldDraft { meta, content })
}

/// The header ends with the date, any tags, and a `---` that the body follows with no line break.
fn body_after_header<'a>(whole: &'a str, meta: &Meta) -> Option<&'a str> {
    let date = format!("**Date:** {}\n", meta.created_at);
    let (_, after_date) = whole.split_once(&date)?;
    if !after_date.starts_with("> **Tags:**") {
        return after_date.strip_prefix("---");
    }
    let (_tags, body) = after_date.split_once("\n---")?;
    Some(body)
}

fn is_start_of_header(whole: &str) -> bool {
    whole.starts_with("# ") && !whole.contains("\n---") && whole.lines().count() <= 3
}

impl OldDraft {
    fn into_incoming(self, here: Origin) -> Result<Incoming> {
        let Self { meta, content } = self;
        let created_at: Timestamp = meta.created_at.parse().context("createdAt")?;
        let is_captured = match meta.source_type {
            SourceType::WebSearch | SourceType::FetchContent => true,
            _ => meta.tags.iter().any(|tag| tag == "ctx-exec"),
        };
        let mut origin = match meta.project_dir {
            Some(folder) => Origin::of_folder(Path::new(&folder)),
            None => here,
        };
        origin.session = meta.session_id;
        origin.session_name = meta.session_name;
        origin.model = meta.model;
        let title = if meta.title.trim().is_empty() {
            source::title_from(&content)
        } else {
            meta.title
        };
        let source = Source {
            title,
            content,
            source_type: meta.source_type,
            source_url: meta.source_url.filter(|url| url != "(unknown URL)"),
            tags: meta.tags,
            ..Source::default()
        };
        let fields = kind::to_fields(source);
        let mut incoming = Incoming::new(source::KIND, fields, origin, created_at)?;
        if is_captured {
            incoming.capture = Capture::Result;
        }
        Ok(incoming)
    }
}
