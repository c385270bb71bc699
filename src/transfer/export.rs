//! Export: Markdown with front matter, and a JSON Lines backup of the library and the pending drafts.

use std::{
    collections::{BTreeMap, HashSet},
    fs::DirBuilder,
    io::{self, BufWriter, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    base::{id::Id, origin::Origin, text},
    kind::{self, Fields, FieldsExt, Kind, Op},
    store::{Bodies, Draft, Item, Revision, Store, Unsent},
};

/// A pending draft in a backup. Other records are named by uid, since their ids may differ where it is restored.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DraftRecord {
    pub uid: String,
    pub id: Id,
    pub kind: Kind,
    pub op: Op,
    pub title: String,
    pub target_uid: Option<String>,
    /// A hash of the target, unless the draft is in conflict with it.
    pub target_state: Option<String>,
    /// The uid of each `parentId` in the revisions.
    pub parent_uids: BTreeMap<String, String>,
    pub session_uid: String,
    pub original_prompt: String,
    pub created_at: Timestamp,
    pub skipped: bool,
    pub revision: u32,
    pub revisions: Vec<Revision>,
    pub unsent_correction: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

/// A hash of what an operation would change, the same in any store.
pub(super) fn state_of(store: &Store, item: &Item, op: Op) -> Result<String> {
    let below = if op == Op::Delete {
        store.descendants(item.id)?
    } else {
        Vec::new()
    };
    let portable = |item: &Item| {
        item.fields
            .patched(&Fields::from_iter([("parentId".into(), 0.into())]))
    };
    let all: Vec<Fields> = std::iter::once(item).chain(&below).map(portable).collect();
    Ok(blake3::hash(serde_json::to_string(&all)?.as_bytes()).to_string())
}

fn draft_record(store: &Store, draft: Draft) -> Result<DraftRecord> {
    let (op, target, revisions) = (
        draft.operation.op,
        draft.operation.target,
        store.revisions(&draft, Bodies::With)?,
    );
    let is_current = target
        .map(|target| store.target_digest(target, op))
        .transpose()?
        == draft.base.digest;
    let item = target
        .filter(|_| is_current)
        .map(|target| store.item(target, Bodies::With))
        .transpose()?
        .flatten();
    let parents = revisions
        .iter()
        .filter_map(|revision| revision.input.parent());
    Ok(DraftRecord {
        uid: store.uid(draft.id)?,
        id: draft.id,
        kind: draft.operation.kind,
        op,
        title: draft.title,
        target_uid: target.map(|target| store.uid(target)).transpose()?,
        target_state: item.map(|item| state_of(store, &item, op)).transpose()?,
        parent_uids: parents
            .map(|parent| Ok((parent.0.to_string(), store.uid(parent)?)))
            .collect::<Result<_>>()?,
        session_uid: format!("{}-s{}", store.identity()?, draft.session_id),
        original_prompt: draft.original_prompt,
        created_at: draft.created_at,
        skipped: draft.state.skipped,
        revision: draft.state.revision,
        revisions,
        unsent_correction: store.unsent(Unsent::Correction(draft.id))?,
        origin: draft.origin,
    })
}

fn item_record(store: &Store, item: &Item) -> Result<Fields> {
    let mut record = kind::to_fields(item);
    record.insert("uid".into(), store.uid(item.id)?.into());
    if let Some(parent) = item.fields.parent() {
        record.insert("parentUid".into(), store.uid(parent)?.into());
    }
    Ok(record)
}

/// Visits the named items, or with none named all of them, a page at a time.
fn each_item(
    store: &Store,
    ids: &[Id],
    bodies: Bodies,
    mut visit: impl FnMut(&Item) -> Result<()>,
) -> Result<()> {
    if !ids.is_empty() {
        let mut seen = HashSet::new();
        let distinct = ids.iter().filter(|id| seen.insert(**id));
        return distinct
            .map(|id| store.existing_item(*id))
            .collect::<Result<Vec<_>>>()?
            .iter()
            .try_for_each(visit);
    }
    let mut after = Id(0);
    while let page = store.items_after(None, after, 64, bodies)?
        && let Some(last) = page.last()
    {
        after = last.id;
        page.iter().try_for_each(&mut visit)?;
    }
    Ok(())
}

/// Writes one record a line, in the order of their ids, and gives their number. With no ids it is a whole backup.
pub fn json_lines(store: &Store, ids: &[Id], out: &mut dyn Write) -> Result<usize> {
    let mut written = 0;
    let mut line = |json: String| {
        written += 1;
        anyhow::Ok(writeln!(out, "{}", text::safe_json(&json))?)
    };
    store.read(|| {
        let mut drafts = if ids.is_empty() {
            store.pending_ids()?
        } else {
            Vec::new()
        }
        .into_iter()
        .peekable();
        let draft_line = |id: Id| {
            anyhow::Ok(serde_json::to_string(&draft_record(
                store,
                store.existing_draft(id)?,
            )?)?)
        };
        each_item(store, ids, Bodies::With, |item| {
            while let Some(id) = drafts.next_if(|id| *id < item.id) {
                line(draft_line(id)?)?;
            }
            line(serde_json::to_string(&item_record(store, item)?)?)
        })?;
        drafts.try_for_each(|id| line(draft_line(id)?))
    })?;
    Ok(written)
}

/// Each value of the front matter is written as JSON, which is YAML that no parser can misread.
fn document(store: &Store, item: &Item) -> Result<String> {
    let record = item_record(store, item)?;
    let front = record
        .iter()
        .filter(|(name, value)| *name != item.kind.body && !value.is_null());
    let front: String = front
        .map(|(name, value)| format!("{name}: {}\n", text::safe_json(&value.to_string())))
        .collect();
    Ok(format!(
        "---\n{front}---\n{}\n",
        item.fields.text(item.kind.body)
    ))
}

pub fn markdown(
    store: &Store,
    ids: &[Id],
    mut write: impl FnMut(String) -> Result<()>,
) -> Result<()> {
    store.read(|| {
        each_item(store, ids, Bodies::With, |item| {
            write(document(store, item)?)
        })
    })
}

/// The id keeps names apart, and nothing of a title but its letters and digits gets into one.
fn file_name(item: &Item) -> String {
    let title = item.fields.title().to_lowercase();
    let words: Vec<&str> = title
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    format!(
        "{}.md",
        format!("{}-{}", item.id.0, text::head(&words.join("-"), 60)).trim_end_matches('-')
    )
}

/// Writes a file for each item, and gives their paths. If any is in the way, none is written.
pub fn markdown_files(
    store: &Store,
    ids: &[Id],
    folder: &Path,
    overwrite: bool,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    store.read(|| {
        each_item(store, ids, Bodies::Without, |item| {
            ensure_free(&folder.join(file_name(item)), overwrite)
        })?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.with_context(|| format!("cannot make {}", folder.display()))?;
        each_item(store, ids, Bodies::With, |item| {
            paths.push(folder.join(file_name(item)));
            put(&folder.join(file_name(item)), overwrite, false, |out| {
                Ok(out.write_all(document(store, item)?.as_bytes())?)
            })
        })
    })?;
    Ok(paths)
}

fn ensure_free(path: &Path, overwrite: bool) -> Result<()> {
    ensure!(
        overwrite || path.symlink_metadata().is_err(),
        "{} exists already; --force overwrites it",
        path.display()
    );
    Ok(())
}

/// Writes a private file whole or not at all, and syncs it.
pub fn to_file<T>(
    path: &Path,
    overwrite: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    put(path, overwrite, true, write)
}

fn put<T>(
    path: &Path,
    overwrite: bool,
    sync: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    ensure_free(path, overwrite)?;
    let cannot_write = || format!("cannot write {}", path.display());
    ensure!(
        !path.metadata().is_ok_and(|found| !found.is_file()),
        "{} is not a regular file",
        path.display()
    );
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let file = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let mut out = BufWriter::new(file.as_file());
    let result = write(&mut out).map_err(|error| {
        if error.is::<io::Error>() {
            error.context(cannot_write())
        } else {
            error
        }
    })?;
    out.flush()
        .and_then(|()| {
            if sync {
                file.as_file().sync_all()
            } else {
                Ok(())
            }
        })
        .with_context(cannot_write)?;
    drop(out);
    if overwrite {
        file.persist(path)
    } else {
        file.persist_noclobber(path)
    }
    .with_context(cannot_write)?;
    Ok(result)
}
