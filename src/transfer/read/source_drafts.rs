//! A pi-source-drafts store, in either layout. Its folders are the truth; the journal tells what was deleted.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
    sync::LazyLock,
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{FILE_LIMIT, Reader, entry::Entry, file_size};
use crate::{
    base::{origin::Origin, text},
    kind::{
        self,
        source::{self, Source, SourceType},
    },
    transfer::incoming::{Capture, Incoming},
};

/// The start of `draft.md`. The title and the address may hold line breaks, and the body follows with none.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?sx) \A \s* (?: \# .*? \n )?
        > \s \*\*Source:\*\* .*? \*\*Date:\*\* [^\n]* \n
        (?: > \s \*\*Tags:\*\* .*? \n )?
        ---",
    )
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    title: String,
    source_type: SourceType,
    tags: Vec<String>,
    created_at: Timestamp,
    source_url: Option<String>,
    project_dir: Option<String>,
    session_id: Option<String>,
    session_name: Option<String>,
    model: Option<String>,
}

struct OldDraft {
    meta: Meta,
    content: String,
}

#[derive(Deserialize)]
struct JournalLine {
    op: String,
    id: String,
    content: Option<String>,
    meta: Option<Value>,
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
            let Ok(line) = line else { continue };
            let read = match text::parse_json(&line) {
                Ok(line) => journal.add(line),
                Err(error) if error.is_data() => Err(error.into()),
                // A torn line loses nothing, since the draft's folder was written before it.
                Err(_) => continue,
            };
            if let Err(error) = read {
                self.fail(format!("{} line {number}", path.display()), error);
            }
        }
        journal
    }
}

impl Journal {
    fn add(&mut self, line: JournalLine) -> Result<()> {
        if line.op == "delete" {
            self.deleted.insert(line.id);
        } else if line.op == "save" {
            let draft = OldDraft {
                meta: kind::from_value(line.meta.context("missing field `meta`")?)?,
                content: line.content.context("missing field `content`")?,
            };
            self.saved.insert(line.id, draft);
        }
        Ok(())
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
    let json = text::parse_json(&json).context("meta.json")?;
    let meta: Meta = kind::from_value(json).context("meta.json")?;
    let whole = text::read_file(&folder.join("draft.md"), FILE_LIMIT)?;
    let content = match HEADER.find(&whole) {
        Some(header) => whole[header.end()..].to_owned(),
        None if is_start_of_header(&whole) => bail!("draft.md is cut short"),
        None => whole,
    };
    Ok(OldDraft { meta, content })
}

fn is_start_of_header(whole: &str) -> bool {
    whole.starts_with("# ") && !whole.contains("\n---") && whole.lines().count() <= 3
}

impl OldDraft {
    fn into_incoming(self, here: Origin) -> Result<Incoming> {
        let Self { meta, content } = self;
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
        let mut incoming = Incoming::new(source::KIND, fields, origin, meta.created_at)?;
        if is_captured {
            incoming.capture = Capture::Result;
        }
        Ok(incoming)
    }
}
