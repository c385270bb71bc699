//! A pi-source-drafts store, in either layout. Its folders are the truth; the journal tells what was deleted.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use super::{Reader, entry::Entry};
use crate::{
    base::{origin::Origin, text},
    kind::{
        self, SIZE_LIMIT,
        source::{self, Source, SourceType},
    },
    transfer::admit::{Capture, Incoming},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    title: String,
    source_type: SourceType,
    #[serde(default)]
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
struct JournalLine {
    op: String,
    id: String,
    content: Option<String>,
    meta: Option<Meta>,
}

fn draft_folders(root: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|found| found.is_dir()));
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.starts_with("src-"))
}

pub fn is_store(root: &Path) -> bool {
    ["index.format", "search.idx"]
        .iter()
        .any(|name| root.join(name).exists())
        || draft_folders(root).any(|name| root.join(name).join("draft.md").exists())
}

impl Reader<'_> {
    pub(super) fn source_drafts(&mut self, root: &Path) {
        let (mut saved, mut deleted) = (HashMap::new(), HashSet::new());
        let journal = text::open(&root.join("journal.jsonl"))
            .into_iter()
            .flat_map(text::lines);
        // A torn line loses nothing, since the draft's folder was written before it.
        for line in
            journal.filter_map(|(_, line)| text::parse_json::<JournalLine>(&line.ok()?).ok())
        {
            if line.op == "delete" {
                deleted.insert(line.id);
            } else if let Some(copy) = line.meta.zip(line.content) {
                saved.insert(line.id, copy);
            }
        }
        let mut names: Vec<String> = draft_folders(root)
            .filter(|name| !deleted.contains(name))
            .collect();
        // A name is `src-<type>-<time>-…`, and the oldest should get the lowest id.
        names.sort_by_cached_key(|name| name.splitn(3, '-').last().map(str::to_owned));
        for name in names {
            let (folder, here, copy) = (root.join(&name), self.here.clone(), saved.remove(&name));
            let bytes = folder
                .join("draft.md")
                .metadata()
                .map_or(0, |file| file.len() as usize);
            self.task(folder.display().to_string(), bytes, move || {
                let (meta, content) = match (read_folder(&folder), copy) {
                    // A kill can leave the file cut short; any other difference is an edit by hand.
                    (Ok((_, content)), Some(copy)) if copy.1.starts_with(&content) => copy,
                    (Ok(found), _) | (Err(_), Some(found)) => found,
                    (Err(error), None) => return Err(error),
                };
                Ok(vec![Entry::Item(
                    incoming(meta, content, here)?.found_in(&name).into(),
                )])
            });
        }
    }
}

fn read_folder(folder: &Path) -> Result<(Meta, String)> {
    let meta: Meta = text::parse_json(&text::read_file(&folder.join("meta.json"), text::MIB)?)
        .context("meta.json")?;
    let whole = text::read_file(&folder.join("draft.md"), SIZE_LIMIT + 64 * 1024)?;
    // The header ends with the date, any tags, and a `---` that the body follows with no line break.
    let after_date = whole
        .split_once(&format!("**Date:** {}\n", meta.created_at))
        .map(|(_, rest)| rest);
    let body = after_date.and_then(|rest| match rest.strip_prefix("> **Tags:**") {
        Some(tagged) => Some(tagged.split_once("\n---")?.1),
        None => rest.strip_prefix("---"),
    });
    anyhow::ensure!(
        body.is_some()
            || whole.contains("\n---")
            || !whole.starts_with("# ")
            || whole.lines().count() > 3,
        "draft.md is cut short"
    );
    let content = body.unwrap_or(&whole).to_owned();
    Ok((meta, content))
}

fn incoming(meta: Meta, content: String, here: Origin) -> Result<Incoming> {
    let created_at: Timestamp = meta.created_at.parse().context("createdAt")?;
    let is_captured = matches!(
        meta.source_type,
        SourceType::WebSearch | SourceType::FetchContent
    ) || meta.tags.iter().any(|tag| tag == "ctx-exec");
    let place = meta
        .project_dir
        .map_or(here, |folder| Origin::of_folder(Path::new(&folder)));
    let origin = Origin {
        session: meta.session_id,
        session_name: meta.session_name,
        model: meta.model,
        ..place
    };
    let title = if meta.title.trim().is_empty() {
        source::title_from(&content)
    } else {
        meta.title
    };
    let source_url = meta.source_url.filter(|url| url != "(unknown URL)");
    let source = Source {
        title,
        content,
        source_type: meta.source_type,
        source_url,
        tags: meta.tags,
        ..Source::default()
    };
    let incoming = Incoming::new(source::KIND, kind::to_fields(source), origin, created_at)?;
    Ok(Incoming {
        capture: if is_captured {
            Capture::Result
        } else {
            Capture::No
        },
        ..incoming
    })
}
