//! Export: Markdown with front matter, and a JSON Lines backup of the library and the pending drafts.
//!
//! A damaged record is left out, and the store notes its id for the front end to name.

use std::{
    collections::HashSet,
    fs::DirBuilder,
    io::{self, BufWriter, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use tempfile::NamedTempFile;

use super::backup::{self, DeletionRecord, DraftRecord};
use crate::{
    base::{id::Id, text},
    kind::{FieldsExt, SIZE_LIMIT},
    store::{Bodies, Item, Presence, Store},
};

/// What to do about a file that is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Existing {
    Keep,
    Overwrite,
}

impl Existing {
    /// As the `--force` flag has it.
    pub fn if_forced(is_forced: bool) -> Self {
        if is_forced {
            Self::Overwrite
        } else {
            Self::Keep
        }
    }
}

/// Visits the named items, or with none named all of them. An unknown id is an error before any is visited.
fn each_item(
    store: &Store,
    ids: &[Id],
    bodies: Bodies,
    mut visit: impl FnMut(Item) -> Result<()>,
) -> Result<()> {
    // What the connection met before this export is not left out of it.
    store.take_damaged();
    if ids.is_empty() {
        return store.for_each_item(bodies, visit);
    }
    for id in ids {
        if store.presence(*id)? != Presence::Item {
            bail!(store.why_missing(*id)?);
        }
    }
    let mut seen = HashSet::new();
    for id in ids {
        if seen.insert(id)
            && let Some(item) = store.item(*id, bodies)?
        {
            visit(item)?;
        }
    }
    Ok(())
}

/// Writes one record a line, and gives the number of items and drafts. With no ids it is a whole backup.
pub fn json_lines(store: &Store, ids: &[Id], out: &mut dyn Write) -> Result<usize> {
    store.read(|| {
        let is_whole = ids.is_empty();
        let with_a_past = store.ids_with_a_past()?;
        let drafts = if is_whole {
            store.pending_ids()?
        } else {
            Vec::new()
        };
        let mut drafts = drafts.into_iter().peekable();
        let mut written = 0;
        // Items and drafts go in the order of their ids, so that another store can give them the same order.
        each_item(store, ids, Bodies::With, |item| {
            while let Some(id) = drafts.next_if(|id| *id < item.id) {
                written += write_draft(store, id, out)?;
            }
            let mut record = backup::item_record(store, &item)?;
            backup::add_note_link(store, &item, &mut record)?;
            if with_a_past.contains(&item.id) {
                backup::add_replaced_values(store, &item, &mut record)?;
            }
            written += 1;
            write_line(&record, out)
        })?;
        for id in drafts {
            written += write_draft(store, id, out)?;
        }
        if is_whole {
            for deletion in store.deletions()? {
                write_line(&DeletionRecord::of(store, &deletion)?, out)?;
            }
            for rule in store.rules_of_all_projects()? {
                write_line(&rule, out)?;
            }
        }
        Ok(written)
    })
}

/// Gives 1, or 0 for a draft that is left out.
fn write_draft(store: &Store, id: Id, out: &mut dyn Write) -> Result<usize> {
    let Some(draft) = store.draft(id)?.filter(|draft| !draft.is_damaged) else {
        return Ok(0);
    };
    // Nobody would wait for a gated text in the store that it is restored to. A plan needs nobody to.
    if draft.operation.kind == crate::kind::text::KIND && store.plan(id)?.is_none() {
        return Ok(0);
    }
    let mut record = DraftRecord::of(store, draft)?;
    let json = serde_json::to_string(&record)?;
    if json.len() <= SIZE_LIMIT {
        writeln!(out, "{}", text::safe_json(&json))?;
        return Ok(1);
    }
    // An import takes a line as long as the longest item can be, and no longer.
    let revisions = record.split_off_revisions();
    write_line(&record, out)?;
    for revision in &revisions {
        write_line(revision, out)?;
    }
    Ok(1)
}

fn write_line(record: &impl Serialize, out: &mut dyn Write) -> Result<()> {
    let json = serde_json::to_string(record)?;
    Ok(writeln!(out, "{}", text::safe_json(&json))?)
}

/// Each value of the front matter is written as JSON, which is YAML that no parser can misread.
fn document(store: &Store, item: &Item) -> Result<String> {
    let mut front = String::new();
    for (name, value) in backup::item_record(store, item)? {
        if name != item.kind.body && !value.is_null() {
            let json = value.to_string();
            front.push_str(&format!("{name}: {}\n", text::safe_json(&json)));
        }
    }
    let body = item.fields.text(item.kind.body);
    Ok(format!("---\n{front}---\n{body}\n"))
}

pub fn markdown(
    store: &Store,
    ids: &[Id],
    mut write: impl FnMut(String) -> Result<()>,
) -> Result<()> {
    store.read(|| {
        each_item(store, ids, Bodies::With, |item| {
            write(document(store, &item)?)
        })
    })
}

/// The id keeps names apart, and nothing of a title but its letters and digits gets into one.
fn file_name(item: &Item) -> String {
    let title = item.fields.title().to_lowercase();
    let mut words: Vec<&str> = title
        .split(|character: char| !character.is_alphanumeric())
        .collect();
    words.retain(|word| !word.is_empty());
    let stem = format!("{}-{}", item.id.0, text::head(&words.join("-"), 60));
    format!("{}.md", stem.trim_end_matches('-'))
}

/// Writes a file for each item, and gives their paths. If any is in the way, none is written.
pub fn markdown_files(
    store: &Store,
    ids: &[Id],
    folder: &Path,
    existing: Existing,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    store.read(|| {
        each_item(store, ids, Bodies::Without, |item| {
            ensure_free(&folder.join(file_name(&item)), existing)
        })?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.with_context(|| format!("cannot make {}", folder.display()))?;
        each_item(store, ids, Bodies::With, |item| {
            let path = folder.join(file_name(&item));
            // Syncing each of thousands of files would take minutes.
            let mut file = temporary_beside(&path, existing)?;
            let text = document(store, &item)?;
            file.write_all(text.as_bytes())
                .with_context(|| cannot_write(&path))?;
            put_in_place(file, &path, existing)?;
            paths.push(path);
            Ok(())
        })
    })?;
    Ok(paths)
}

/// Writes a private file whole or not at all, and syncs it.
pub fn to_file<T>(
    path: &Path,
    existing: Existing,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let file = temporary_beside(path, existing)?;
    let mut out = BufWriter::new(file.as_file());
    let result = match write(&mut out) {
        Ok(result) => result,
        Err(error) if error.is::<io::Error>() => return Err(error.context(cannot_write(path))),
        Err(error) => return Err(error),
    };
    out.flush().with_context(|| cannot_write(path))?;
    drop(out);
    file.as_file()
        .sync_all()
        .with_context(|| cannot_write(path))?;
    put_in_place(file, path, existing)?;
    Ok(result)
}

fn ensure_free(path: &Path, existing: Existing) -> Result<()> {
    ensure!(
        existing == Existing::Overwrite || path.symlink_metadata().is_err(),
        "{} exists already; --force overwrites it",
        path.display()
    );
    Ok(())
}

fn temporary_beside(path: &Path, existing: Existing) -> Result<NamedTempFile> {
    ensure_free(path, existing)?;
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        bail!("{} is not a regular file", path.display());
    }
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    NamedTempFile::new_in(folder).with_context(|| cannot_write(path))
}

fn put_in_place(file: NamedTempFile, path: &Path, existing: Existing) -> Result<()> {
    let renamed = match existing {
        Existing::Overwrite => file.persist(path),
        Existing::Keep => file.persist_noclobber(path),
    };
    renamed.with_context(|| cannot_write(path))?;
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
